//! Telling a background job's owner of its events.

use std::io::Write;
use xjob_common::inbox::{Inbox, News, Notice, Seq};
use xjob_common::state::Stopper;
use xjob_common::{Home, Job, JobId};
use xjob_sys::Ignore;
use xjob_sys::pipe;

pub struct EventSender {
    home: Home,
    inbox: Inbox,
    /// To the process that runs `--notify`. It does not block.
    notifier: Option<pipe::Writer>,
    unsent: Vec<Notice>,
}

impl EventSender {
    pub fn new(home: &Home, job: &Job, notifier: Option<pipe::Writer>) -> Self {
        Self {
            home: home.clone(),
            inbox: Inbox::of(home, &job.spec.owner),
            notifier,
            unsent: Vec::new(),
        }
    }

    /// A terminal's shell has another use for the process at the end of this pipe.
    pub fn take_helper(&mut self) -> Option<pipe::Writer> {
        self.notifier.take()
    }

    /// Takes back the unread events of an attempt that is over.
    pub fn withdraw(&self, job: JobId) {
        self.inbox.remove(|notice| notice.id == job).ignore("they then tell of the next attempt");
    }

    pub fn announce_start(&self) {
        self.inbox.ring();
    }

    /// Call it before the state is saved, so that whoever sees the state finds the event too.
    pub fn post(&mut self, job: &Job, news: News) {
        if !job.has_events() {
            return;
        }
        if !job.was_stopped_on_request() {
            self.unsent.extend(self.inbox.post(job.id(), news).ok());
        } else if self.is_stopped_with_anothers(job) {
            // A stop runs no `--notify`.
            self.inbox
                .post(job.id(), news)
                .ignore("the stop has happened whether or not it can be told");
        }
    }

    pub fn latest_unsent(&self) -> Option<Seq> {
        self.unsent.last().map(|notice| notice.seq)
    }

    /// Whoever stops a job tells that job's owner, but does not know of the jobs inside it.
    fn is_stopped_with_anothers(&self, job: &Job) -> bool {
        let by_signal =
            job.status().end().is_some_and(|end| end.stopped_by == Some(Stopper::Signal));
        let mut parents = job.spec.parents.iter().flat_map(|&id| Job::load(&self.home, id));
        by_signal && parents.any(|parent| parent.spec.owner != job.spec.owner)
    }

    /// Call it once the state has been saved.
    pub fn send(&mut self) {
        for notice in self.unsent.drain(..) {
            if let Some(notifier) = &mut self.notifier {
                notifier
                    .write(format!("{notice}\n").as_bytes())
                    .ignore("the event is in the inbox all the same");
            }
        }
    }
}
