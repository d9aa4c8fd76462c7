//! A queue, as `xjob queues` reports it.

use crate::Report;
use serde::Serialize;
use xjob_common::queue::{QueueName, Slots};

#[derive(Serialize)]
pub struct Queue {
    pub name: QueueName,
    pub slots: Slots,
    pub running: Vec<Report>,
    /// In order of arrival.
    pub pending: Vec<Report>,
}

impl Queue {
    pub fn heading(&self) -> String {
        let (name, slots) = (&self.name, self.slots.0);
        let (running, pending) = (self.running.len(), self.pending.len());
        let noun = if slots == 1 { "slot" } else { "slots" };
        format!("queue {name}: {slots} {noun}, {running} running, {pending} pending")
    }
}
