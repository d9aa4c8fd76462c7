//! One job in a wait, and what it is watched for.

use super::Outcome;
use super::scan::Scan;
use crate::caller::Caller;
use crate::log::{Cursor, Sink};
use crate::subscription::Subscription;
use std::time::Instant;
use xjob_common::control::{Checks, REPLY_TIMEOUT, Reply, Request, RequestId};
use xjob_common::inbox::{Inbox, News, Notice};
use xjob_common::log::Log;
use xjob_common::recipe::Conditions;
use xjob_common::state::{Activity, Condition, Met, exit_status};
use xjob_common::{Error, ErrorKind, Job, Result};
use xjob_ledger::failures;
use xjob_report::Woke;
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
    /// The request by which the supervisor tries conditions for this caller.
    checking: Option<RequestId>,
    /// The first of those that passed.
    checked: Option<Met>,
    wakes_on_input: bool,
    wakes_if_stuck: bool,
    woke: Option<Woke>,
    line: Option<String>,
    matched_to: Option<Offset>,
    notice: Option<Notice>,
    /// The marker that this caller has found for itself.
    scanned: Option<Met>,
}

impl Watch {
    fn new(subscription: Subscription, detection: Detection, wants_wake: bool) -> Self {
        Self {
            subscription,
            detection,
            wants_wake,
            earlier_releases: None,
            follower: None,
            checking: None,
            checked: None,
            wakes_on_input: false,
            wakes_if_stuck: false,
            woke: None,
            line: None,
            matched_to: None,
            notice: None,
            scanned: None,
        }
    }

    /// For the caller that started the job, and gave the supervisor its conditions.
    pub fn of_launcher(subscription: Subscription, wants_wake: bool) -> Self {
        let watch = Self::new(subscription, Detection::Supervisor, wants_wake);
        Self { earlier_releases: Some(0), ..watch }
    }

    /// For a later caller, whose markers are looked for from `start` on.
    pub fn of_reader(
        job: Job,
        conditions: &Conditions,
        checks: Checks,
        start: Offset,
        follower: Option<Cursor<'static>>,
    ) -> Result<Self> {
        let scan = Scan::new(conditions, start, &job.spec)?;
        let subscription = Subscription::open(job, scan.is_some() || follower.is_some())?;
        let detection = match scan {
            Some(scan) => {
                Detection::Scan(Box::new((scan, Log::open(&subscription.job)?.unmasked())))
            }
            None => Detection::End,
        };
        let mut watch =
            Self { follower, ..Self::new(subscription, detection, conditions.wants_wake()) };
        super::refuse_hidden(&checks, watch.job().spec.sandbox.as_ref())?;
        super::refuse_remote(&checks, watch.job().spec.remote.is_some())?;
        watch.ask_to_check(checks)?;
        Ok(watch)
    }

    fn ask_to_check(&mut self, checks: Checks) -> Result<()> {
        if checks.is_empty() || !self.job().is_running() {
            return Ok(());
        }
        let id = self.job().id();
        let Some(connection) = self.subscription.connection() else {
            let message = format!(
                "the supervisor of job {id} cannot be reached, so it can try no port, URL or probe"
            );
            return Err(Error::new(ErrorKind::Busy, message));
        };
        let request = *self.checking.insert(connection.send(Request::Await { checks }));
        match connection.await_reply(request, Instant::now().checked_add(REPLY_TIMEOUT)) {
            Ok(Reply::Met(met)) => self.checked = Some(met),
            Ok(Reply::Refused { reason }) => {
                return Err(Error::usage(format!("job {id}: {reason}")));
            }
            _ => {}
        }
        // Asking has used up the notices that came meanwhile.
        self.subscription.refresh()
    }

    /// Keeps the line that ends at `end` from being tested.
    pub fn skipping_line(mut self, end: Offset) -> Result<Self> {
        if let Detection::Scan(scanning) = &mut self.detection {
            let (scan, log) = &mut **scanning;
            scan.skip_line(log, end)?;
        }
        Ok(self)
    }

    /// Makes the job's unread events in this inbox end the wait.
    pub fn until_event(self, inbox: Inbox) -> Self {
        Self { detection: Detection::Events(inbox), ..self }
    }

    /// Makes a prompt that can be answered end the wait.
    pub fn wake_on_input(&mut self) {
        self.wakes_on_input = self.job().spec.takes_input();
    }

    /// Makes it end the wait that the job needs input or is stuck, unless that is `known`.
    pub fn wake_on_trouble(&mut self, known: Option<Activity>) {
        // A server may well be idle.
        let is_news = |activity| !self.job().spec.expect_quiet && known != Some(activity);
        (self.wakes_on_input, self.wakes_if_stuck) =
            (is_news(Activity::Input), is_news(Activity::Stuck));
    }

    fn take_checked(&mut self) -> Option<Met> {
        let (request, connection) = self.checking.zip(self.subscription.connection())?;
        while let Some(reply) = connection.take_reply(request) {
            if let Reply::Met(met) = reply {
                self.checked.get_or_insert(met);
            }
        }
        self.checked.take()
    }

    /// Makes `xjob release` end this wait.
    pub fn in_foreground(mut self) -> Self {
        self.earlier_releases = Some(self.job().state.releases);
        self
    }

    /// From now on only the job's end wakes.
    pub fn await_only_the_end(&mut self) {
        // A remote job's supervisor releases its callers if the engine does not confirm the stop.
        let releases = self.job().spec.remote.as_ref().map(|_| self.job().state.releases);
        (self.detection, self.earlier_releases) = (Detection::End, releases);
        (self.checking, self.checked, self.wakes_on_input) = (None, None, false);
        self.woke.take_if(|woke| *woke != Woke::Exit);
    }

    pub fn job(&self) -> &Job {
        &self.subscription.job
    }

    pub fn has_woken(&self) -> bool {
        self.woke.is_some()
    }

    /// Whether the wait is over for this job, and has not gone well.
    pub fn has_failed(&self) -> bool {
        let Some(woke) = self.woke else { return false };
        let outcome = Outcome::without_waiting(self.job().clone());
        let status =
            Outcome { woke: Some(woke), wants_wake: self.wants_wake, ..outcome }.exit_status();
        ![0, exit_status::RUNNING].contains(&status)
    }

    pub fn is_sink_closed(&self) -> bool {
        self.follower.as_ref().is_some_and(|follower| follower.summary().is_cut)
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
                if log.is_outdated() {
                    *log = Log::open(job)?.unmasked();
                }
                // All that a pending job has printed is a failed attempt's.
                let failed_end = job.status().pending().map(|pending| pending.log_end);
                scan.begin_attempt(failed_end.unwrap_or(job.state.attempt_start.text));
                self.scanned = scan.advance(log, !job.is_running() || is_due(deadline))?;
                (self.scanned.clone(), scan.is_behind())
            }
        };
        if let Some(follower) = &mut self.follower {
            follower.advance(job, sink)?;
        }
        if let Some(Met { condition, line, offset, .. }) = met.or(checked) {
            self.matched_to = (condition == Condition::Marker).then_some(offset);
            (self.woke, self.line) = (Some(condition.into()), Some(line));
        } else if !job.is_running() && !is_behind {
            self.woke = Some(Woke::Exit);
        } else if self.earlier_releases.is_some_and(|earlier| job.state.releases > earlier) {
            self.woke = Some(Woke::Released);
        } else if self.wakes_on_input && job.state.activity == Activity::Input {
            self.woke = Some(Woke::Input);
        } else if self.wakes_if_stuck && job.state.activity == Activity::Stuck {
            self.woke = Some(Woke::Stuck);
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
            failures::enter_match(&caller.home, &caller.reader_of(&job), &job, met)?;
        }
        let is_behind = self.woke.is_none()
            && matches!(&self.detection, Detection::Scan(it) if it.0.is_behind());
        let scanned_to = match &self.detection {
            Detection::Scan(scanning) if job.spec.expect_quiet || is_behind => {
                Some(scanning.0.position())
            }
            _ => None,
        };
        let followed_to = self.follower.map(|mut follower| follower.finish(&job, sink));
        Ok(Outcome {
            followed_to: followed_to.transpose()?.map(|summary| summary.next_offset),
            scanned_to,
            is_behind,
            job,
            woke: self.woke.or(otherwise),
            line: self.line,
            matched_to: self.matched_to,
            wants_wake: self.wants_wake,
            notice: self.notice,
        })
    }
}

/// Why an event wakes, with the line that matched. `None` while the job's record does not show it yet.
pub(crate) fn reason_to_wake(notice: Notice, job: &Job) -> Option<(Woke, Option<String>)> {
    match notice.news {
        News::Exit => (!job.is_running()).then_some((Woke::Exit, None)),
        News::Met(position) => {
            job.state.met.get(position).map(|met| (met.condition.into(), Some(met.line.clone())))
        }
        News::Silence(activity) => {
            let is_shown = !job.is_running() || job.state.silence_event >= Some(notice.seq);
            is_shown.then_some((activity.into(), None))
        }
    }
}
