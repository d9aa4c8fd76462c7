//! One job in a wait: what it is watched for, and how the wait came out.

use super::scan::Scan;
use super::{Conditions, Subscription};
use crate::log::{Cursor, Sink};
use crate::report::Woke;
use std::time::Instant;
use xjob_common::log::Log;
use xjob_common::state::{Met, exit_status};
use xjob_common::{Home, Job, Result};
use xjob_sys::poll::is_due;
use xjob_text::Offset;

enum Detection {
    /// Only the job's end wakes.
    End,
    /// The supervisor was given the conditions, and records them in the state.
    Supervisor,
    Scan(Box<(Scan, Log)>),
}

pub(crate) struct Watch {
    pub subscription: Subscription,
    detection: Detection,
    wants_wake: bool,
    /// For a foreground caller: how many releases the job had before it came.
    earlier_releases: Option<u32>,
    follower: Option<Cursor<'static>>,
    woke: Option<Woke>,
    line: Option<String>,
}

impl Watch {
    fn new(subscription: Subscription, detection: Detection, conditions: &Conditions) -> Self {
        let wants_wake = conditions.wants_wake();
        let (earlier_releases, follower, woke, line) = (None, None, None, None);
        Self { subscription, detection, wants_wake, earlier_releases, follower, woke, line }
    }

    /// For the caller that started the job with these conditions.
    pub fn of_launcher(subscription: Subscription, conditions: &Conditions) -> Self {
        let watch = Self::new(subscription, Detection::Supervisor, conditions);
        Self { earlier_releases: Some(0), ..watch }
    }

    /// For a later caller, whose markers are looked for from `start` on.
    pub fn of_reader(
        home: &Home,
        job: Job,
        conditions: &Conditions,
        start: Offset,
        follower: Option<Cursor<'static>>,
    ) -> Result<Self> {
        let scan = Scan::new(conditions, start.max(job.spec.log.start), job.spec.split)?;
        let subscription = Subscription::open(job, scan.is_some() || follower.is_some())?;
        let detection = match scan {
            Some(scan) => Detection::Scan(Box::new((scan, Log::open(home, &subscription.job)?))),
            None => Detection::End,
        };
        Ok(Self { follower, ..Self::new(subscription, detection, conditions) })
    }

    /// Makes `xjob release` end this wait.
    pub fn in_foreground(mut self) -> Self {
        self.earlier_releases = Some(self.job().state.releases);
        self
    }

    /// From now on only the job's end wakes.
    pub fn await_only_the_end(&mut self) {
        (self.detection, self.earlier_releases) = (Detection::End, None);
        self.woke.take_if(|woke| *woke != Woke::Exit);
    }

    pub fn job(&self) -> &Job {
        &self.subscription.job
    }

    pub fn has_woken(&self) -> bool {
        self.woke.is_some()
    }

    pub fn next_look(&self) -> Option<Instant> {
        match &self.detection {
            Detection::Scan(scanning) => scanning.0.next_look(),
            Detection::End | Detection::Supervisor => None,
        }
    }

    pub fn look(&mut self, deadline: Option<Instant>, sink: &mut Sink) -> Result<()> {
        if self.woke.is_some() {
            return Ok(());
        }
        let job = &self.subscription.job;
        let (met, is_behind) = match &mut self.detection {
            Detection::End => (None, false),
            Detection::Supervisor => (job.state.met.first().cloned(), false),
            Detection::Scan(scanning) => {
                let (scan, log) = &mut **scanning;
                (scan.advance(log, !job.is_running() || is_due(deadline))?, scan.is_behind())
            }
        };
        if let Some(follower) = &mut self.follower {
            follower.advance(job, sink)?;
        }
        if let Some(Met { condition, line, .. }) = met {
            (self.woke, self.line) = (Some(condition.into()), Some(line));
        } else if !job.is_running() && !is_behind {
            self.woke = Some(Woke::Exit);
        } else if self.earlier_releases.is_some_and(|earlier| job.state.releases > earlier) {
            self.woke = Some(Woke::Released);
        }
        Ok(())
    }

    /// Ends the wait. `otherwise` is why, if this job gave no reason of its own.
    pub fn finish(mut self, otherwise: Option<Woke>, sink: &mut Sink) -> Result<Outcome> {
        // The job may have failed since its condition was met, while others were waited for.
        if self.job().is_running() {
            self.subscription.refresh()?;
        }
        let job = self.subscription.job;
        let followed_to = self.follower.map(|mut follower| follower.finish(&job, sink));
        Ok(Outcome {
            followed_to: followed_to.transpose()?.map(|summary| summary.next_offset),
            job,
            woke: self.woke.or(otherwise),
            line: self.line,
            wants_wake: self.wants_wake,
        })
    }
}

pub(crate) struct Outcome {
    pub job: Job,
    pub woke: Option<Woke>,
    pub line: Option<String>,
    pub wants_wake: bool,
    pub followed_to: Option<Offset>,
}

impl Outcome {
    pub fn without_waiting(job: Job) -> Self {
        Self { job, woke: None, line: None, wants_wake: false, followed_to: None }
    }

    pub fn has_failed(&self) -> bool {
        self.woke == Some(Woke::FailMarker) || self.job.status().is_failure()
    }

    pub fn exit_status(&self) -> u8 {
        match (self.woke, self.job.status().exit_status()) {
            // Whether or not the job has ended by now, so that the status is no race.
            (Some(Woke::FailMarker), _) => exit_status::UNMET,
            (Some(Woke::Marker), _) if self.job.is_running() => 0,
            (Some(Woke::Marker), status) => status,
            (_, 0) if self.wants_wake => exit_status::UNMET,
            (_, status) => status,
        }
    }
}
