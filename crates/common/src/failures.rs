//! Which failures are open: those whose work has not passed since, and that nobody acknowledged.

use crate::index::{Entry, Verdict};
use crate::spec::Spec;
use crate::state::{Condition, State, Status, Stopper};
use crate::time::Timestamp;
use crate::{Home, Job};
use std::io;

/// What a job, as far as it has got, says about its work.
pub fn verdict(spec: &Spec, state: &State, ended_at: Option<Timestamp>) -> Option<Entry> {
    let verdict = Verdict { id: spec.id, work: spec.work_key(), at: ended_at? };
    let matched_failure = state.met.iter().any(|met| met.condition == Condition::FailMarker);
    let interrupted =
        state.status.end().is_some_and(|end| end.stopped_by == Some(Stopper::Interrupt));
    if state.status.is_failure() || matched_failure || interrupted {
        Some(Entry::Failed(verdict))
    } else {
        matches!(state.status, Status::Exited(_)).then_some(Entry::Passed(verdict))
    }
}

/// Tells the indexes that a job is over and has no process left.
pub fn settle(home: &Home, job: &Job) -> io::Result<()> {
    let done = Entry::Done(job.id());
    let entries: Vec<Entry> =
        verdict(&job.spec, &job.state, job.ended_at()).into_iter().chain([done]).collect();
    home.owner_index(&job.spec.owner).append(&entries)?;
    home.project_index(&job.spec.project).append(&[done])
}
