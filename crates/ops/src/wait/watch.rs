//! One job in a wait, and what it is watched for.

use super::scan::Scan;
use super::{Conditions, Outcome, Subscription};
use crate::Caller;
use crate::events::reason_to_wake;
use crate::log::{Cursor, Sink};
use crate::report::Woke;
use std::time::Instant;
use xjob_common::control::{Checks, Link, Reply, Request};
use xjob_common::inbox::{Inbox, Notice};
use xjob_common::log::Log;
use xjob_common::state::{Activity, Met};
use xjob_common::{Error, Home, Job, Result};
use xjob_ledger::failures;
use xjob_sys::poll::is_due;
use xjob_text::Offset;

enum Detection {
    /// Only the job's end wakes.
    End,
    /// The supervisor was given the conditions, and records them in the state.
    Supervisor,
    Scan(Box<(Scan, Log)>),
    /// An unread event of the job wakes.
    Events(Inbox),
}

pub(crate) struct Watch {
    pub subscription: Subscription,
    detection: Detection,
    wants_wake: bool,
    /// For a foreground caller: how many releases the job had before it came.
    earlier_releases: Option<u32>,
    follower: Option<Cursor<'static>>,
    /// The supervisor tries conditions for this caller, and this is the first that passed.
    checked: Option<Option<Met>>,
    wakes_on_input: bool,
    woke: Option<Woke>,
    line: Option<String>,
    notice: Option<Notice>,
    /// The marker that this caller has found for itself.
    scanned: Option<Met>,
}

impl Watch {
    fn new(subscription: Subscription, detection: Detection, conditions: &Conditions) -> Self {
        Self {
            subscription,
            detection,
            wants_wake: conditions.wants_wake(),
            earlier_releases: None,
            follower: None,
            checked: None,
            wakes_on_input: false,
            woke: None,
            line: None,
            notice: None,
            scanned: None,
        }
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
        let scan = Scan::new(conditions, start.max(job.spec.log.start), &job.spec)?;
        let subscription = Subscription::open(job, scan.is_some() || follower.is_some())?;
        let detection = match scan {
            Some(scan) => {
                Detection::Scan(Box::new((scan, Log::open(home, &subscription.job)?.unmasked())))
            }
            None => Detection::End,
        };
        let mut watch = Self { follower, ..Self::new(subscription, detection, conditions) };
        conditions.refuse_hidden(watch.subscription.job.spec.sandbox.as_ref())?;
        watch.ask_to_check(conditions.checks(None)?)?;
        Ok(watch)
    }

    fn ask_to_check(&mut self, checks: Checks) -> Result<()> {
        let id = self.job().id();
        let Some(link) = self.subscription.link().filter(|_| !checks.is_empty()) else {
            return Ok(());
        };
        self.checked = Some(match link.ask(&Request::Await { checks }) {
            Some(Reply::Met(met)) => Some(met),
            Some(Reply::Refused { reason }) => {
                return Err(Error::usage(format!("job {id}: {reason}")));
            }
            _ => None,
        });
        // Asking has used up the notices that came meanwhile.
        self.subscription.refresh()
    }

    /// Makes the job's unread events in this inbox end the wait.
    pub fn until_event(self, inbox: Inbox) -> Self {
        Self { detection: Detection::Events(inbox), ..self }
    }

    /// Makes a prompt that can be answered end the wait.
    pub fn wake_on_input(&mut self) {
        self.wakes_on_input = self.job().spec.takes_input();
    }

    fn take_checked(&mut self) -> Option<Met> {
        let checked = self.checked.as_mut()?;
        while let Some(reply) = self.subscription.link().and_then(Link::next_message) {
            if let Ok(Reply::Met(met)) = reply {
                checked.get_or_insert(met);
            }
        }
        checked.take()
    }

    /// Makes `xjob release` end this wait.
    pub fn in_foreground(mut self) -> Self {
        self.earlier_releases = Some(self.job().state.releases);
        self
    }

    /// From now on only the job's end wakes.
    pub fn await_only_the_end(&mut self) {
        (self.detection, self.earlier_releases) = (Detection::End, None);
        (self.checked, self.wakes_on_input) = (None, false);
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
            Detection::End | Detection::Supervisor | Detection::Events(_) => None,
        }
    }

    pub fn look(&mut self, deadline: Option<Instant>, sink: &mut Sink) -> Result<()> {
        if self.woke.is_some() {
            return Ok(());
        }
        let checked = self.take_checked();
        let is_fresh = std::mem::take(&mut self.subscription.is_fresh);
        let job = &self.subscription.job;
        let (met, is_behind) = match &mut self.detection {
            Detection::Events(inbox) => {
                let unread =
                    if is_fresh && job.is_running() { inbox.unread()? } else { Vec::new() };
                let mut own = unread.into_iter().filter(|notice| notice.id == job.id());
                if let Some((notice, (woke, line))) =
                    own.find_map(|it| Some((it, reason_to_wake(it, job)?)))
                {
                    (self.notice, self.woke, self.line) = (Some(notice), Some(woke), line);
                }
                (None, false)
            }
            Detection::End => (None, false),
            Detection::Supervisor => (job.state.met.first().cloned(), false),
            Detection::Scan(scanning) => {
                let (scan, log) = &mut **scanning;
                self.scanned = scan.advance(log, !job.is_running() || is_due(deadline))?;
                (self.scanned.clone(), scan.is_behind())
            }
        };
        if let Some(follower) = &mut self.follower {
            follower.advance(job, sink)?;
        }
        if let Some(Met { condition, line, .. }) = met.or(checked) {
            (self.woke, self.line) = (Some(condition.into()), Some(line));
        } else if !job.is_running() && !is_behind {
            self.woke = Some(Woke::Exit);
        } else if self.earlier_releases.is_some_and(|earlier| job.state.releases > earlier) {
            self.woke = Some(Woke::Released);
        } else if self.wakes_on_input && job.state.activity == Activity::Input {
            self.woke = Some(Woke::Input);
        }
        Ok(())
    }

    /// Ends the wait. `otherwise` is why, if this job gave no reason of its own.
    pub fn finish(
        mut self,
        caller: &Caller,
        otherwise: Option<Woke>,
        sink: &mut Sink,
    ) -> Result<Outcome> {
        // The job may have failed since its condition was met, while others were waited for.
        if self.job().is_running() {
            self.subscription.refresh()?;
        }
        let job = self.subscription.job;
        if let Some(met) = &self.scanned {
            let entered = failures::enter_match(&caller.home, &caller.reader_of(&job), &job, met);
            entered.map_err(|error| caller.home.unusable(&error))?;
        }
        let scanned_to = match &self.detection {
            Detection::Scan(scanning) if job.spec.expect_quiet => Some(scanning.0.position()),
            _ => None,
        };
        let followed_to = self.follower.map(|mut follower| follower.finish(&job, sink));
        Ok(Outcome {
            followed_to: followed_to.transpose()?.map(|summary| summary.next_offset),
            scanned_to,
            job,
            woke: self.woke.or(otherwise),
            line: self.line,
            wants_wake: self.wants_wake,
            notice: self.notice,
        })
    }
}
