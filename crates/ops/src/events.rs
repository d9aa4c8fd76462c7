//! Delivering an owner's events: each once, and none lost while nobody listens.

use crate::report::Woke;
use crate::show::{Output, PreviewOptions, Shown};
use crate::wait::{Alarm, Outcome, Subscription, block};
use crate::{Caller, Report, Survey, list};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::os::fd::AsFd;
use xjob_common::inbox::{Inbox, News, Notice, Seq};
use xjob_common::seen::Seen;
use xjob_common::state::{Status, exit_status};
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_sys::poll::is_due;

pub struct Event {
    notice: Notice,
    pub shown: Shown,
}

#[derive(Serialize)]
pub struct EventJson<'e> {
    event: &'static str,
    seq: Seq,
    job: &'e Report,
}

impl Event {
    /// `None` while the job's record does not show it yet.
    pub(crate) fn of(
        survey: &Survey,
        notice: Notice,
        job: Job,
        output: Output,
    ) -> Result<Option<Self>> {
        let Some((woke, line)) = reason_to_wake(notice, &job) else { return Ok(None) };
        let output = if notice.news == News::Exit { output } else { Output::None };
        let outcome = Outcome { woke: Some(woke), line, ..Outcome::without_waiting(job) };
        Ok(Some(Self { notice, shown: Shown::surveyed(survey, outcome, output)? }))
    }

    pub fn kind(&self) -> &'static str {
        match self.notice.news {
            News::Exit => "exit",
            News::Met(_) => "marker",
            News::Silence(activity) => activity.word(),
        }
    }

    pub fn json(&self) -> EventJson<'_> {
        EventJson { event: self.kind(), seq: self.notice.seq, job: &self.shown.report }
    }
}

/// With the line that matched.
pub(crate) fn reason_to_wake(notice: Notice, job: &Job) -> Option<(Woke, Option<String>)> {
    match notice.news {
        News::Exit => (!job.is_running()).then_some((Woke::Exit, None)),
        News::Met(position) => {
            job.state.met.get(position).map(|met| (met.condition.into(), Some(met.line.clone())))
        }
        News::Silence(activity) => Some((activity.into(), None)),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patience {
    /// Only those that are waiting.
    None,
    /// Until there is one, unless none can come.
    Watch,
    /// Like `Watch`, for a caller that wakes someone. A stop is no reason to, and stays unread.
    Wake,
    Follow,
}

pub struct EventRequest {
    pub patience: Patience,
    pub max_wait: Delay,
    pub preview: PreviewOptions,
    /// Leave them unread.
    pub peek: bool,
}

pub struct Delivered {
    pub count: usize,
    pub exit_status: u8,
}

/// It must have delivered the event when it returns.
pub type Recipient<'r> = dyn FnMut(&Event) -> io::Result<()> + 'r;

/// An alarm abandons the wait, with [`ErrorKind::OutputClosed`].
pub fn read(
    caller: &Caller,
    request: &EventRequest,
    alarms: &[Alarm],
    recipient: &mut Recipient,
) -> Result<Delivered> {
    xjob_sys::descriptors::raise_limit();
    let inbox = Inbox::of(&caller.home, &caller.owner()?);
    let (waits, deadline) = (request.patience != Patience::None, request.max_wait.deadline());
    let (mut jobs, mut count) = (BTreeMap::new(), 0);
    let mut takes_stops = request.patience != Patience::Wake;
    loop {
        // Listening comes before looking, so that no new job is missed.
        let listen = || caller.home.prepare().and_then(|()| inbox.listen());
        let bell = waits.then(listen).transpose().map_err(|error| caller.home.unusable(&error))?;
        subscribe(caller, &mut jobs, waits)?;
        let mut all_alarms =
            Vec::from_iter(bell.as_ref().map(|bell| Alarm::Readable(bell.as_fd())));
        all_alarms.extend_from_slice(alarms);
        loop {
            let lost = jobs.values().map(|subscription: &Subscription| &subscription.job);
            post_for_lost(&inbox, lost).map_err(|error| caller.home.unusable(&error))?;
            count += deliver(caller, &inbox, request, takes_stops, recipient)?;
            takes_stops &= request.patience == Patience::Follow;
            jobs.retain(|_, subscription| subscription.job.is_running());
            let may_have_news = |job: &Job| !job.spec.expect_quiet || job.state.armed;
            let is_over = match request.patience {
                Patience::None => true,
                Patience::Watch | Patience::Wake => {
                    count > 0 || !jobs.values().any(|it| may_have_news(&it.job))
                }
                Patience::Follow => false,
            };
            if is_over || is_due(deadline) {
                let exit_status = if is_over { 0 } else { exit_status::RUNNING };
                return Ok(Delivered { count, exit_status });
            }
            match block(&mut jobs.values_mut().collect::<Vec<_>>(), deadline, &all_alarms)? {
                None => {}
                Some(0) => break,
                Some(_) => {
                    return Err(Error::new(ErrorKind::OutputClosed, "the wait was given up"));
                }
            }
        }
    }
}

/// Adds the owner's new jobs, and takes in what `xjob set` has changed.
fn subscribe(caller: &Caller, jobs: &mut BTreeMap<JobId, Subscription>, waits: bool) -> Result<()> {
    for id in list::unsettled_of_owner(caller)? {
        if let Some(Subscription { job, .. }) = jobs.get_mut(&id) {
            xjob_common::job::read_changes(&job.dir).unwrap_or_default().apply_to(&mut job.spec);
        } else if let Ok(job) = Job::load(&caller.home, id) {
            let subscription = if waits {
                Subscription::open(job, false)?
            } else {
                Subscription::over(job, None, false)
            };
            jobs.insert(id, subscription);
        }
    }
    Ok(())
}

/// A killed supervisor posts nothing, so whoever finds its job lost does.
pub(crate) fn post_for_lost<'j>(
    inbox: &Inbox,
    jobs: impl Iterator<Item = &'j Job>,
) -> io::Result<()> {
    let is_untold = |job: &&Job| {
        matches!(job.status(), Status::Lost)
            && !job.spec.is_terminal()
            && !Seen::read(&job.dir, &job.spec.owner).end
    };
    for job in jobs.filter(is_untold) {
        let _turn = inbox.take_turn()?;
        let is_its_exit = |notice: &Notice| notice.id == job.id() && notice.news == News::Exit;
        if is_untold(&job) && !inbox.unread()?.iter().any(is_its_exit) {
            inbox.post(job.id(), News::Exit)?;
        }
    }
    Ok(())
}

/// Tells a job's owner that someone else has stopped it. The supervisor does not know who asked.
pub(crate) fn post_for_stopped(caller: &Caller, job: &Job) {
    if job.was_stopped_on_request() && job.has_events() && !caller.owns(job) {
        let inbox = Inbox::of(&caller.home, &job.spec.owner);
        // The stop has happened whether or not there is room to tell of it.
        let _ = inbox.post(job.id(), News::Exit);
        inbox.ring();
    }
}

fn deliver(
    caller: &Caller,
    inbox: &Inbox,
    request: &EventRequest,
    takes_stops: bool,
    recipient: &mut Recipient,
) -> Result<usize> {
    if !inbox.has_unread() {
        return Ok(0);
    }
    let unusable = |error: io::Error| caller.home.unusable(&error);
    let _turn = inbox.take_turn().map_err(unusable)?;
    let (survey, mut told, mut count) = (Survey::new(caller), BTreeSet::new(), 0);
    let output = if request.peek { Output::Peek } else { Output::Unread }(request.preview);
    let outcome = inbox.unread().map_err(unusable)?.into_iter().try_for_each(|notice| {
        let is_known =
            |job: &Job| notice.news == News::Exit && Seen::read(&job.dir, &job.spec.owner).end;
        let event = Job::load(&caller.home, notice.id).and_then(|job| match is_known(&job) {
            true => Err(Error::new(ErrorKind::UnknownJob, "its end has been shown")),
            false if !takes_stops && notice.news == News::Exit && job.was_stopped_on_request() => {
                Ok(None)
            }
            false => Event::of(&survey, notice, job, output),
        });
        match event {
            Ok(Some(event)) => {
                recipient(&event)?;
                event.shown.mark_seen();
                count += 1;
            }
            Ok(None) => return Ok(()),
            // There is nothing to tell, or no way to. A listing names an unreadable job.
            Err(error) if matches!(error.kind, ErrorKind::UnknownJob | ErrorKind::BadRecord) => {}
            Err(error) => return Err(error),
        }
        told.insert(notice.seq);
        Ok(())
    });
    if !request.peek {
        inbox.remove(|notice| told.contains(&notice.seq)).map_err(unusable)?;
    }
    outcome.map(|()| count)
}

/// Like [`read`], for a recipient with room for only so many. The others stay unread.
pub fn read_at_most(
    caller: &Caller,
    request: &EventRequest,
    most: usize,
    alarms: &[Alarm],
    recipient: &mut Recipient,
) -> Result<()> {
    let mut offered = 0;
    let outcome = read(caller, request, alarms, &mut |event| {
        offered += 1;
        if offered > most { Err(io::ErrorKind::QuotaExceeded.into()) } else { recipient(event) }
    });
    if offered > most { Ok(()) } else { outcome.map(drop) }
}

/// Cheap enough to ask after every command. It does not look for lost jobs.
pub fn are_waiting(caller: &Caller) -> bool {
    caller.owner().is_ok_and(|owner| Inbox::of(&caller.home, &owner).has_unread())
}
