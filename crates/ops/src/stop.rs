//! Ending jobs: through their supervisors, or directly for those that have none.

use crate::gate::{self, Asking};
use crate::{Caller, Report, events, list};
use std::os::fd::AsFd;
use std::time::{Duration, Instant};
use xjob_common::control::{Link, REPLY_PATIENCE, Reply, Request, Survivor};
use xjob_common::inbox::Inbox;
use xjob_common::seen::Seen;
use xjob_common::state::{Status, Stopper};
use xjob_common::units::Delay;
use xjob_common::{Job, JobDir, JobId, JobName, Result};
use xjob_ledger::failures;
use xjob_policy::Command;
use xjob_settings::Settings;
use xjob_supervisor::{GROUP_HEAD_START, LONGEST_KILL};
use xjob_sys::Signal;
use xjob_sys::poll::{Poll, is_due};
use xjob_sys::process::ExitWatch;
use xjob_sys::tree::{self, Process};

const USUAL_GRACE: Delay = Delay::seconds(5);
const SWEEP_INTERVAL: Duration = Duration::from_millis(10);
/// A supervisor whose command is slow to end reads the whole process table. If a thousand were
/// asked at once, every command would be slow for want of a processor.
const ABREAST: usize = 8;

#[derive(Clone, Copy)]
pub enum Manner {
    /// TERM, then KILL after this grace or the job's own.
    Graceful(Option<Delay>),
    /// Only send this signal.
    Signal(Signal),
}

pub struct Stopped {
    pub id: JobId,
    /// A job whose record cannot be read is stopped all the same.
    pub report: Result<Report>,
    pub had_processes: bool,
    /// What could not be ended.
    pub remaining: Vec<Survivor>,
}

pub(crate) fn may_have_processes(job: &Job) -> bool {
    job.status().end().is_none() || job.state.has_survivors
}

/// When a supervisor that was asked to stop now must have answered.
pub(crate) fn deadline(grace: Delay) -> Option<Instant> {
    grace.deadline()?.checked_add(LONGEST_KILL + REPLY_PATIENCE)
}

/// What `xstop --all` covers.
#[derive(Default)]
pub struct AllJobs {
    pub ids: Vec<JobId>,
    /// The owner's other jobs, which were started outside the job that the caller runs in.
    pub spared: Vec<JobId>,
}

/// The owner's running and lost jobs, and those with survivors. A script that cleans up inside a
/// job means the jobs that it started, and not those of whoever ran it.
pub fn all_of_owner(caller: &Caller) -> Result<AllJobs> {
    let is_script = |&id: &JobId| !Job::load(&caller.home, id).is_ok_and(|job| job.spec.wrapped);
    let (scope, mut all) = (caller.enclosing.last().copied().filter(is_script), AllJobs::default());
    for id in list::unsettled_of_owner(caller)? {
        let job = Job::load(&caller.home, id);
        let has_processes = match &job {
            // An ended job may only be holding jobs that were started inside it, perhaps by others.
            Ok(job) => {
                job.status().end().is_none() || !Report::of(caller, job).survivors.is_empty()
            }
            Err(_) => caller.home.job(id).exists(),
        };
        let is_covered =
            scope.is_none_or(|scope| job.is_ok_and(|job| job.spec.parents.contains(&scope)));
        if is_covered { &mut all.ids } else { &mut all.spared }.extend(has_processes.then_some(id));
    }
    Ok(all)
}

/// The terminal's newest shell, and any earlier one that has left processes.
pub fn of_terminal(caller: &Caller, name: &JobName) -> Vec<Result<JobId>> {
    let earlier = caller.terminals(name).unwrap_or_default().into_iter().filter(may_have_processes);
    earlier.map(Ok).chain([caller.terminal(name)]).map(|job| job.map(|job| job.id())).collect()
}

/// Stops the jobs side by side, and returns once nothing is left of any.
pub fn stop(
    caller: &Caller,
    settings: &Settings,
    asking: Asking,
    ids: &[JobId],
    manner: Manner,
) -> Result<Vec<Stopped>> {
    if !ids.is_empty() {
        let words = ["xstop".into()].into_iter().chain(ids.iter().map(JobId::to_string));
        gate::admit(caller, settings, asking, None, || Command::Argv(words.collect()).into())?;
    }
    Ok(without_asking(caller, ids, manner))
}

/// For a stop that is part of a call that has been let through.
pub(crate) fn without_asking(caller: &Caller, ids: &[JobId], manner: Manner) -> Vec<Stopped> {
    xjob_sys::descriptors::raise_limit();
    let mut stops: Vec<Stop> = Vec::new();
    for &id in ids {
        stops.iter().nth_back(ABREAST - 1).inspect(|earlier| earlier.allow_head_start());
        stops.push(Stop::begin(caller, id, manner));
    }
    stops.iter_mut().for_each(|stop| stop.await_supervisor(manner));
    stops.into_iter().map(|stop| stop.finish(caller, manner)).collect()
}

struct Stop {
    dir: JobDir,
    job: Option<Job>,
    link: Option<Link>,
    began: Instant,
    grace: Delay,
    answer_by: Option<Instant>,
    /// The processes that no supervisor answers for, and when they were asked to end.
    asked: Option<(Vec<Process>, Instant)>,
    had_processes: bool,
    /// The supervisor's answer.
    remaining: Option<Vec<Survivor>>,
}

impl Stop {
    fn begin(caller: &Caller, id: JobId, manner: Manner) -> Self {
        let (dir, job) = (caller.home.job(id), Job::load(&caller.home, id).ok());
        let (request, grace) = match manner {
            Manner::Graceful(grace) => (Request::Stop { by: Stopper::Request, grace }, grace),
            Manner::Signal(signal) => (Request::Signal { signal }, Some(Delay::ZERO)),
        };
        let grace = grace.or(job.as_ref().map(|job| job.spec.grace)).unwrap_or(USUAL_GRACE);
        let had_processes = job.as_ref().is_none_or(may_have_processes);
        let mut link = Link::connect(&dir).ok().flatten();
        if let Some(link) = &mut link {
            link.send(&request);
            // A suspended supervisor would never answer. CONT harms no other supervisor.
            supervisor_of(job.as_ref()).inspect(|process| process.signal(Signal::CONTINUE));
        }
        let remaining = (!had_processes).then(Vec::new);
        let answer_by = deadline(grace);
        let began = Instant::now();
        let mut stop =
            Self { dir, job, link, began, grace, answer_by, asked: None, had_processes, remaining };
        if stop.link.is_none() {
            stop.ask_strays(manner);
        }
        stop
    }

    fn allow_head_start(&self) {
        if let Some(link) = &self.link {
            let mut poll = Poll::new();
            poll.readable((), link.as_fd());
            let _ = poll.wait(Some(self.began + GROUP_HEAD_START));
        }
    }

    fn await_supervisor(&mut self, manner: Manner) {
        match self.link.take().map(|mut link| link.await_reply(self.answer_by)) {
            Some(Some(Reply::Stopped { remaining })) => self.remaining = Some(remaining),
            Some(Some(Reply::Done)) => self.remaining = Some(Vec::new()),
            Some(_) => self.ask_strays(manner),
            None => {}
        }
    }

    fn strays(&self) -> Vec<Process> {
        let lineage = self.job.as_ref().and_then(|job| job.state.process.as_ref());
        tree::strays(lineage, JobDir::VARIABLE, self.dir.path().as_os_str())
    }

    fn ask_strays(&mut self, manner: Manner) {
        if self.remaining.is_some() {
            return;
        }
        let signals = match manner {
            Manner::Signal(signal) => vec![signal],
            Manner::Graceful(_) if self.grace == Delay::ZERO => Vec::new(),
            Manner::Graceful(_) => vec![Signal::TERMINATE, Signal::CONTINUE],
        };
        let strays = self.strays();
        for process in &strays {
            signals.iter().for_each(|&signal| process.signal(signal));
        }
        self.asked = matches!(manner, Manner::Graceful(_)).then(|| (strays, Instant::now()));
    }

    /// Waits out the grace, then kills until a look finds nothing. What was found once stays
    /// known, since the process that proved it to be the job's may be the first to go.
    fn end_strays(&self, mut known: Vec<Process>, kill_at: Option<Instant>) -> Vec<Process> {
        let mut give_up_at = None;
        loop {
            known.retain(Process::is_alive);
            let found = self.strays();
            known.retain(|process: &Process| found.iter().all(|other| other.pid != process.pid));
            known.extend(found);
            if known.is_empty() || is_due(give_up_at) {
                return known;
            } else if !is_due(kill_at) {
                await_exit(&known[0], kill_at);
                continue;
            }
            give_up_at = give_up_at.or(Instant::now().checked_add(LONGEST_KILL));
            for process in &known {
                // To a nested job's supervisor, QUIT means "stop your job with no grace".
                process.signal(if process.is_supervisor { Signal::QUIT } else { Signal::KILL });
            }
            await_exit(&known[0], Instant::now().checked_add(SWEEP_INTERVAL));
        }
    }

    fn finish(mut self, caller: &Caller, manner: Manner) -> Stopped {
        let remaining = match self.asked.take() {
            Some((known, at)) => {
                Survivor::list(&self.end_strays(known, self.grace.after(at)), &Default::default())
            }
            None => self.remaining.unwrap_or_default(),
        };
        let job = Job::load(&caller.home, self.dir.id);
        if let (Ok(job), Manner::Graceful(_)) = (&job, manner)
            && self.had_processes
            && remaining.is_empty()
            && (matches!(job.status(), Status::Lost) || job.state.has_survivors)
        {
            // No supervisor is left to say that the job is over.
            let _ = failures::settle(&caller.home, job);
            let reader = caller.reader_of(job);
            let _ = Seen { end: true, ..Seen::default() }.record(&job.dir, &reader);
            // Readers look for lost jobs only among the unsettled, and its owner may not know yet.
            let _ =
                events::post_for_lost(&Inbox::of(&caller.home, &job.spec.owner), [job].into_iter());
        }
        if let (Some(before), Manner::Graceful(_)) = (self.job.filter(Job::is_running), manner) {
            // Closing a terminal stops its command too.
            let command = before.state.shell.and_then(|shell| shell.guest);
            let command = command.and_then(|id| Job::load(&caller.home, id).ok());
            job.iter().chain(&command).for_each(|job| events::post_for_stopped(caller, job));
        }
        let report = job.map(|job| Report::of(caller, &job));
        Stopped { id: self.dir.id, report, had_processes: self.had_processes, remaining }
    }
}

fn supervisor_of(job: Option<&Job>) -> Option<Process> {
    let pid = job?.state.process.as_ref()?.supervisor_pid;
    Process::find(pid).filter(|process| process.is_supervisor)
}

fn await_exit(process: &Process, deadline: Option<Instant>) {
    let watch = ExitWatch::new(process.pid);
    let mut poll = Poll::new();
    let deadline = match &watch {
        _ if !process.is_alive() => return,
        Ok(watch) => {
            poll.readable((), watch.as_fd());
            deadline
        }
        Err(_) => Instant::now().checked_add(SWEEP_INTERVAL),
    };
    let _ = poll.wait(deadline);
}
