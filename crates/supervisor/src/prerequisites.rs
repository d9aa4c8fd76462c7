//! What must come true before the command starts: the delay after a failure has passed, the jobs
//! that it waits for are ready, and its turn in its queue has come. Nothing here polls.

use crate::child::LaunchFailure;
use std::time::Instant;
use xjob_common::queue::Ticket;
use xjob_common::spec::Spec;
use xjob_common::state::{Hindrance, Skip, Status};
use xjob_common::subscription::Subscription;
use xjob_common::{Error, Home, Job, JobId};
use xjob_ledger::failures::{self, Readiness};
use xjob_sys::poll::{Poll, earliest, is_due};

/// What a poll reports for a pending job.
#[derive(Clone, Copy)]
pub enum Change {
    /// The awaited job at this position may have changed.
    Job(usize),
    Queue,
}

pub enum Verdict {
    Start,
    Wait(Hindrance),
    Skip(Skip),
    Fail(LaunchFailure),
}

#[derive(Default)]
pub struct Prerequisites {
    /// Each is watched until the command starts, since one that was ready may yet fail.
    after: Vec<Subscription>,
    /// It stays for as long as the command runs.
    ticket: Option<Ticket>,
    /// When the next attempt may start, unless the delay has no end.
    delay: Option<(Option<Instant>, Hindrance)>,
    trouble: Option<LaunchFailure>,
}

impl Prerequisites {
    pub fn of(home: &Home, spec: &Spec) -> Self {
        let mut all = Self::default();
        for &id in &spec.after {
            match Job::load(home, id).and_then(|job| Subscription::open(job, false)) {
                Ok(subscription) => all.after.push(subscription),
                Err(error) => all.trouble = Some(unknown(id, &error)),
            }
        }
        all
    }

    /// The job goes to the back of its queue once the delay is over.
    pub fn delay(&mut self, until: Option<Instant>, hindrance: Hindrance) {
        (self.delay, self.ticket) = (Some((until, hindrance)), None);
    }

    /// Frees the job's slot, or its place.
    pub fn let_go(&mut self) {
        *self = Self::default();
    }

    pub fn enlist<'a, Label: From<Change>>(&'a self, poll: &mut Poll<'a, Label>) {
        for (position, subscription) in self.after.iter().enumerate() {
            subscription.enlist(poll, || Change::Job(position).into());
        }
        self.ticket.iter().for_each(|ticket| ticket.enlist(poll, || Change::Queue.into()));
    }

    pub fn deadline(&self) -> Option<Instant> {
        let delay = self.delay.as_ref().and_then(|(until, _)| *until);
        earliest(self.after.iter().map(Subscription::deadline).chain([delay]))
    }

    pub fn handle(&mut self, change: Change) {
        let failure = match change {
            Change::Job(position) => self.after.get_mut(position).and_then(|subscription| {
                subscription.refresh().err().map(|error| unknown(subscription.job.id(), &error))
            }),
            Change::Queue => self.ticket.as_mut().and_then(|it| it.look().err().map(no_turn)),
        };
        self.trouble = self.trouble.take().or(failure);
    }

    pub fn verdict(&mut self, home: &Home, spec: &Spec) -> Verdict {
        if let Some(failure) = self.trouble.take() {
            return Verdict::Fail(failure);
        }
        self.delay.take_if(|(until, _)| is_due(*until));
        if let Some((_, hindrance)) = &self.delay {
            return Verdict::Wait(hindrance.clone());
        }
        let mut unready = Vec::new();
        for subscription in &mut self.after {
            if let Err(error) = subscription.keep_time() {
                return Verdict::Fail(unknown(subscription.job.id(), &error));
            }
            match failures::readiness(&subscription.job) {
                Readiness::Ready => {}
                Readiness::NotYet => unready.push(subscription.job.id()),
                Readiness::Never => return Verdict::Skip(skip(&subscription.job, spec)),
            }
        }
        // With a ticket in hand, it would hold up a job of the same queue that it waits for.
        if !unready.is_empty() {
            self.ticket = None;
            return Verdict::Wait(Hindrance::Jobs(unready));
        }
        if let (None, Some(queue)) = (&self.ticket, spec.own_queue()) {
            match Ticket::take(home, spec.id, queue) {
                Ok(ticket) => self.ticket = Some(ticket),
                Err(error) => return Verdict::Fail(no_turn(error)),
            }
        }
        if self.ticket.as_ref().is_some_and(|ticket| !ticket.has_turn()) {
            return Verdict::Wait(Hindrance::Turn);
        }
        self.after.clear();
        Verdict::Start
    }
}

fn no_turn(error: std::io::Error) -> LaunchFailure {
    LaunchFailure::own("cannot wait in its queue", &error)
}

fn unknown(id: JobId, error: &Error) -> LaunchFailure {
    let attempt = format!("cannot tell whether job {id} is ready");
    LaunchFailure::own(&attempt, &std::io::Error::other(error.message.clone()))
}

fn skip(awaited: &Job, own: &Spec) -> Skip {
    let fate = match awaited.status() {
        Status::Pending(_) | Status::Running => "matched its --fail-on".into(),
        Status::Exited(_) if awaited.status().is_failure() => {
            format!("exited {}", awaited.status().exit_status())
        }
        Status::Exited(_) if failures::has_failed(awaited) => {
            "hid a failure behind status 0".into()
        }
        Status::Exited(_) if awaited.spec.expect_quiet => "is a server, and has ended".into(),
        Status::Exited(_) => "ended without getting ready".into(),
        Status::TimedOut(_) => "timed out".into(),
        Status::Stopped(end) if end.is_out_of_memory() => "used too much memory".into(),
        Status::Stopped(_) => "was stopped".into(),
        Status::Skipped(_) => "was skipped".into(),
        Status::Lost => "is lost".into(),
    };
    let name = awaited.spec.name.as_ref().map_or(String::new(), |name| format!(" ({name})"));
    Skip {
        reason: format!("job {}{name} {fate}", awaited.id()),
        is_for_anothers: awaited.spec.owner != own.owner,
    }
}
