//! Jobs that wait for each other, take turns and run again, and the stacks that are made of them.

mod after;
mod files;
mod limits;
mod queues;
mod restarting;
mod retries;
mod soak;
mod up;

use crate::support::{Value, World, eventually};

impl World {
    /// Returns the job's report once this field has this value.
    #[track_caller]
    fn await_field(&self, job: &str, field: &str, value: impl Into<Value>) -> Value {
        let value = value.into();
        eventually(&format!("{field} of {job} is {value}"), || self.report(job)[field] == value);
        self.report(job)
    }
}
