//! Telling a background job's owner of its events.

use std::io::{PipeWriter, Write};
use xjob_common::inbox::{Inbox, News, Notice};
use xjob_common::state::{Status, Stopper};
use xjob_common::{Home, Job};

pub struct Herald {
    inbox: Inbox,
    /// To the process that runs `--notify`. It does not block.
    notifier: Option<PipeWriter>,
    unsent: Vec<Notice>,
}

impl Herald {
    pub fn new(home: &Home, job: &Job, notifier: Option<PipeWriter>) -> Self {
        Self { inbox: Inbox::of(home, &job.spec.owner), notifier, unsent: Vec::new() }
    }

    pub fn announce_start(&self) {
        self.inbox.ring();
    }

    /// Call it before the state is saved, so that whoever sees the state finds the event too.
    pub fn post(&mut self, job: &Job, news: News) {
        let was_asked_for = match job.status() {
            Status::Stopped(end) => match end.stopped_by {
                Some(Stopper::Request) => true,
                // That is how an enclosing job passes on its own stop.
                Some(Stopper::Signal) => !job.spec.parents.is_empty(),
                _ => false,
            },
            _ => false,
        };
        let is_in_sight =
            job.spec.terminal.as_ref().is_some_and(|part| part.typed || part.host.is_none());
        if job.state.background && !was_asked_for && !is_in_sight {
            self.unsent.extend(self.inbox.post(job.id(), news).ok());
        }
    }

    /// Call it once the state has been saved.
    pub fn send(&mut self) {
        for notice in self.unsent.drain(..) {
            if let Some(notifier) = &mut self.notifier {
                let _ = notifier.write(format!("{notice}\n").as_bytes());
            }
        }
    }
}
