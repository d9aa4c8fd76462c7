//! Delivering an owner's events: each once, and none lost while nobody listens.

use crate::caller::Caller;
use crate::list;
use crate::preview::PreviewOptions;
use crate::show::{Output, Shown};
use crate::subscription::{Alarm, Subscription, block};
use crate::survey::Survey;
use crate::wait::{Outcome, reason_to_wake};
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use xjob_common::inbox::{Inbox, News, Notice};
use xjob_common::seen::Seen;
use xjob_common::state::{Status, exit_status};
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_report::Event;
use xjob_sys::Ignore;
use xjob_sys::StatusCode;
use xjob_sys::poll::{Pollable, is_due};

/// How long a reader waits for events.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waiting {
    /// It takes only those that are there.
    No,
    /// Until there is one, unless none can come.
    Watch,
    /// Like `Watch`, for a caller that wakes someone. A stop is no reason to, and stays unread.
    Wake,
    Follow,
}

pub struct EventRequest {
    pub waiting: Waiting,
    pub max_wait: Delay,
    pub preview: PreviewOptions,
    /// Leave them unread.
    pub peek: bool,
    /// Any more stay unread.
    pub most: usize,
}

#[derive(Default)]
pub struct Delivered {
    pub count: usize,
    /// One for each job that has or may have news, and whose record cannot be read.
    pub unreadable: BTreeMap<JobId, Error>,
    pub exit_status: StatusCode,
}

/// It returns whether it has delivered the event. If not, that stays unread and the reading ends.
pub type Recipient<'r> = dyn FnMut(&Event) -> bool + 'r;

/// An alarm abandons the wait.
pub fn read(
    caller: &Caller,
    request: &EventRequest,
    alarms: &[Alarm],
    recipient: &mut Recipient,
) -> Result<Delivered> {
    xjob_sys::descriptors::raise_limit();
    let mut reader = Reader {
        caller,
        request,
        inbox: Inbox::of(&caller.home, &caller.owner()?),
        jobs: BTreeMap::new(),
        takes_stops: request.waiting != Waiting::Wake,
        delivered: Delivered::default(),
    };
    let exit_status = match reader.read(alarms, recipient)? {
        Ending::Deadline => exit_status::RUNNING,
        Ending::Abandoned if reader.delivered.count == 0 => exit_status::OUTPUT_CLOSED,
        _ if !reader.delivered.unreadable.is_empty() => exit_status::OWN_FAILURE,
        Ending::Over | Ending::Abandoned => 0,
    };
    Ok(Delivered { exit_status, ..reader.delivered })
}

enum Ending {
    Over,
    Deadline,
    Abandoned,
}

struct Reader<'a> {
    caller: &'a Caller,
    request: &'a EventRequest,
    inbox: Inbox,
    /// The owner's jobs that may yet have news.
    jobs: BTreeMap<JobId, Subscription>,
    takes_stops: bool,
    delivered: Delivered,
}

impl Reader<'_> {
    fn read(&mut self, alarms: &[Alarm], recipient: &mut Recipient) -> Result<Ending> {
        let (home, waiting, deadline) =
            (&self.caller.home, self.request.waiting, self.request.max_wait.deadline());
        loop {
            // Listening comes before looking, so that no new job is missed.
            let listen = || home.prepare().and_then(|()| self.inbox.listen());
            let bell = (waiting != Waiting::No)
                .then(listen)
                .transpose()
                .map_err(|it| home.unusable(&it))?;
            self.subscribe()?;
            let mut all_alarms =
                Vec::from_iter(bell.as_ref().map(|bell| Alarm::Readable(bell.source())));
            all_alarms.extend_from_slice(alarms);
            loop {
                post_for_lost(&self.inbox, self.jobs.values().map(|it| &it.job))
                    .map_err(|it| home.unusable(&it))?;
                if !self.deliver(recipient)? {
                    return Ok(Ending::Abandoned);
                }
                self.takes_stops &= waiting == Waiting::Follow;
                self.jobs.retain(|_, subscription| subscription.job.is_running());
                if self.is_over() {
                    return Ok(Ending::Over);
                } else if is_due(deadline) {
                    return Ok(Ending::Deadline);
                }
                match block(&mut self.jobs.values_mut().collect::<Vec<_>>(), deadline, &all_alarms)?
                {
                    None => {}
                    Some(0) => break,
                    Some(_) => return Ok(Ending::Abandoned),
                }
            }
        }
    }

    fn is_over(&self) -> bool {
        let may_have_news = |job: &Job| !job.spec.expect_quiet || job.state.armed;
        match self.request.waiting {
            Waiting::No => true,
            Waiting::Watch | Waiting::Wake => {
                self.delivered.count > 0 || !self.jobs.values().any(|it| may_have_news(&it.job))
            }
            Waiting::Follow => self.delivered.count >= self.request.most,
        }
    }

    /// `None` for a job that has gone, or that is noted as unreadable.
    fn load(&mut self, id: JobId) -> Result<Option<Job>> {
        Job::load_if_kept(&self.caller.home, id)
            .or_else(|error| self.note_unreadable(id, error).map(|()| None))
    }

    fn note_unreadable(&mut self, id: JobId, error: Error) -> Result<()> {
        match error.kind {
            ErrorKind::BadRecord => drop(self.delivered.unreadable.insert(id, error)),
            ErrorKind::UnknownJob => {}
            _ => return Err(error),
        }
        Ok(())
    }

    /// Adds the owner's new jobs, and takes in what `xjob set` has changed.
    fn subscribe(&mut self) -> Result<()> {
        for id in list::unsettled_of_owner(self.caller)? {
            if let Some(Subscription { job, .. }) = self.jobs.get_mut(&id) {
                xjob_common::job::read_changes(&job.dir)?.apply_to(&mut job.spec);
            } else if let Some(job) = self.load(id)? {
                let waits = self.request.waiting != Waiting::No;
                self.jobs.insert(
                    id,
                    if waits {
                        Subscription::open(job, false)?
                    } else {
                        Subscription::over(job, None)
                    },
                );
            }
        }
        Ok(())
    }

    /// Returns whether the recipient has taken all that it was given.
    fn deliver(&mut self, recipient: &mut Recipient) -> Result<bool> {
        if !self.inbox.has_unread() {
            return Ok(true);
        }
        let (caller, request) = (self.caller, self.request);
        let unusable = |error: io::Error| caller.home.unusable(&error);
        let (mut ready, mut done) = (Vec::new(), BTreeSet::new());
        for notice in self.inbox.unread().map_err(unusable)? {
            let is_exit = notice.news == News::Exit;
            match self
                .load(notice.id)?
                .filter(|job| !(is_exit && Seen::read(&job.dir, &job.spec.owner).end))
            {
                // There is nothing to tell, or no way to.
                None => drop(done.insert(notice.seq)),
                Some(job) if is_exit && !self.takes_stops && job.was_stopped_on_request() => {}
                Some(job) => ready.extend(reason_to_wake(notice, &job).map(|_| (notice, job))),
            }
        }

        let wanted = ready.iter().map(|(notice, _)| notice.seq).collect();
        let claim =
            (!request.peek).then(|| self.inbox.claim(wanted)).transpose().map_err(unusable)?;
        ready.retain(|(notice, _)| {
            claim.as_ref().is_none_or(|claim| claim.events.contains(&notice.seq))
        });
        let (survey, claimed) = (Survey::new(caller), ready.len());
        let output = if request.peek { Output::Peek } else { Output::Unread }(&request.preview);
        let (mut outcome, mut told) = (Ok(true), 0);
        for (notice, job) in
            ready.into_iter().take(request.most.saturating_sub(self.delivered.count))
        {
            outcome = match event(&survey, notice, job, output) {
                Ok(Some((event, shown))) => Ok(recipient(&event)
                    .then(|| {
                        shown.mark_seen();
                        self.delivered.count += 1;
                    })
                    .is_some()),
                Ok(None) => Ok(true),
                Err(error) => self.note_unreadable(notice.id, error).map(|()| true),
            };
            if !matches!(outcome, Ok(true)) {
                break;
            }
            done.insert(notice.seq);
            told += 1;
        }

        if let Some(claim) = claim {
            self.inbox.remove(|notice| done.contains(&notice.seq)).map_err(unusable)?;
            drop(claim);
            // Other readers have passed over what is left.
            (told < claimed).then(|| self.inbox.ring());
        }
        outcome
    }
}

/// `None` while the job's record does not show it yet.
pub(crate) fn event(
    survey: &Survey,
    notice: Notice,
    job: Job,
    output: Output,
) -> Result<Option<(Event, Shown)>> {
    let Some((woke, line)) = reason_to_wake(notice, &job) else { return Ok(None) };
    let output = if notice.news == News::Exit { output } else { Output::None };
    let shown = Shown::surveyed(
        survey,
        Outcome { woke: Some(woke), line, ..Outcome::without_waiting(job) },
        output,
    )?;
    Ok(Some((
        Event { kind: notice.news.into(), seq: notice.seq, job: shown.report.clone() },
        shown,
    )))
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
        inbox
            .post(job.id(), News::Exit)
            .ignore("the stop has happened whether or not it can be told");
        inbox.ring();
    }
}

/// Cheap enough to ask after every command. It does not look for lost jobs.
pub fn are_waiting(caller: &Caller) -> bool {
    caller.owner().is_ok_and(|owner| Inbox::of(&caller.home, &owner).has_unread())
}
