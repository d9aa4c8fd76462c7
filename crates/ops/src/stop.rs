//! Ending jobs: through their supervisors, or directly for those that have none.

use crate::caller::Caller;
use crate::gate::{self, Asking};
use crate::survey::Survey;
use crate::{describe, events, list};
use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, Instant};
use xjob_common::control::{
    Connection, NoAnswer, REPLY_TIMEOUT, Reply, Request, RequestId, Survivor,
};
use xjob_common::error::cause;
use xjob_common::inbox::Inbox;
use xjob_common::seen::Seen;
use xjob_common::state::{Status, Stopper};
use xjob_common::units::Delay;
use xjob_common::{ErrorKind, Home, Job, JobDir, JobId, JobName, Result};
use xjob_ledger::failures;
use xjob_policy::Command;
use xjob_report::{Doubt, Left, Stopped};
use xjob_settings::Settings;
use xjob_supervisor::{HEAD_START, LONGEST_KILL, longest_kill};
use xjob_sys::poll::{Poll, Pollable, is_due};
use xjob_sys::process::ExitWatch;
use xjob_sys::signals::send_to_each;
use xjob_sys::tree::{self, Census, Lineage, Process};
use xjob_sys::{Ignore, Signal};

const USUAL_GRACE: Delay = Delay::seconds(5);
const TIME_TO_CANCEL: Duration = Duration::from_secs(1);
const SWEEP_INTERVAL: Duration = Duration::from_millis(10);
/// How many supervisors are asked at a time, which bounds the descriptors in use too. One whose
/// command is slow to end reads the whole process table, so a thousand at once would starve them all.
const ABREAST: usize = 8;

#[derive(Clone, Copy)]
pub enum Manner {
    /// TERM, then KILL after this grace or the job's own.
    Graceful(Option<Delay>),
    /// Only send this signal.
    Signal(Signal),
}

/// When a supervisor that was asked to stop now must have answered.
pub(crate) fn deadline(job: Option<&Job>, grace: Delay) -> Option<Instant> {
    grace.deadline()?.checked_add(time_to_kill(job) + REPLY_TIMEOUT)
}

fn time_to_kill(job: Option<&Job>) -> Duration {
    job.map_or(LONGEST_KILL, |job| longest_kill(&job.spec))
}

/// What `xstop --all` covers.
#[derive(Default)]
pub struct AllJobs {
    pub ids: Vec<JobId>,
    /// The other jobs, which were started outside the job that the caller runs in.
    pub spared: Vec<JobId>,
}

/// The owner's running and lost jobs, and those with survivors. A script that cleans up inside a
/// job means the jobs that it started, and not those of whoever ran it.
pub fn all_of_owner(caller: &Caller) -> Result<AllJobs> {
    all_among(caller, list::unsettled_of_owner(caller)?)
}

/// The same for every owner's jobs, in every worktree of the caller's repository.
pub fn all_of_repository(caller: &Caller) -> Result<AllJobs> {
    all_among(caller, list::unsettled_of_repository(caller)?)
}

fn all_among(caller: &Caller, unsettled: Vec<JobId>) -> Result<AllJobs> {
    let is_script = |&id: &JobId| !Job::load(&caller.home, id).is_ok_and(|job| job.spec.wrapped);
    let (scope, mut all) = (caller.enclosing.last().copied().filter(is_script), AllJobs::default());
    let survey = Survey::new(caller);
    for id in unsettled {
        let job = Job::load(&caller.home, id);
        let has_processes = match &job {
            Ok(job) => {
                job.status().end().is_none()
                    || job.state.has_survivors && !holds_only_jobs(&survey, job)
            }
            Err(error) if error.kind == ErrorKind::Io => return Err(error.clone()),
            Err(error) => error.kind != ErrorKind::UnknownJob,
        };
        let is_covered =
            scope.is_none_or(|scope| job.is_ok_and(|job| job.spec.parents.contains(&scope)));
        if is_covered { &mut all.ids } else { &mut all.spared }.extend(has_processes.then_some(id));
    }
    Ok(all)
}

/// An ended job may be holding nothing but jobs that were started inside it, perhaps by others.
fn holds_only_jobs(survey: &Survey, job: &Job) -> bool {
    job.state.open_placement().is_none()
        && describe::survivors(survey, job).is_empty()
        && tree::blind_spot(survey.table(), job.state.process.as_ref()).is_none()
}

/// The terminal's newest shell, and any earlier one that has left processes.
pub fn of_terminal(caller: &Caller, name: &JobName) -> Vec<Result<JobId>> {
    let earlier = match caller.terminals(name) {
        Ok(all) => all.into_iter().filter(Job::may_have_processes),
        Err(error) => return vec![Err(error)],
    };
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
    admit(caller, settings, asking, ids).map(|()| without_asking(caller, ids, manner))
}

/// Returns only if the policy lets these jobs be stopped.
pub(crate) fn admit(
    caller: &Caller,
    settings: &Settings,
    asking: Asking,
    ids: &[JobId],
) -> Result<()> {
    if !ids.is_empty() {
        let words = ["xstop".into()].into_iter().chain(ids.iter().map(JobId::to_string));
        gate::admit(caller, settings, asking, None, || Command::Argv(words.collect()).into())?;
    }
    Ok(())
}

/// For a stop that is part of a call that has been let through.
pub fn without_asking(caller: &Caller, ids: &[JobId], manner: Manner) -> Vec<Stopped> {
    let looks = Looks::default();
    // The pending jobs go first, or the end of the others would start them or have them skipped.
    // A job is newer than those that it waits for.
    let is_pending = |&id: &JobId| Job::load(&caller.home, id).is_ok_and(|job| job.is_pending());
    let pending: BTreeSet<JobId> =
        ids.iter().copied().filter(|id| ids.len() > 1 && is_pending(id)).collect();
    let cancel = |&id: &JobId| {
        let mut stop = Stop::begin(&caller.home, &looks, id, manner);
        // One that has started meanwhile must not hold up the others for its whole grace. Nor must one
        // that waits on an engine, which is slow to confirm.
        stop.let_go_by(stop.began + if stop.is_remote() { Duration::ZERO } else { TIME_TO_CANCEL });
        (id, stop)
    };
    let mut cancelled: HashMap<JobId, Stop> = pending.iter().rev().map(cancel).collect();
    let mut stops: Vec<Stop> = Vec::new();
    for &id in ids {
        stops.iter_mut().nth_back(ABREAST - 1).map(Stop::let_go);
        let begin = || Stop::begin(&caller.home, &looks, id, manner);
        let mut stop = cancelled.remove(&id).unwrap_or_else(begin);
        if let Progress::Done(Left::Unknown(Doubt::Unreachable(_))) = stop.progress {
            // Descriptors may have run out.
            stops.iter_mut().for_each(Stop::let_go);
            stop = Stop::begin(&caller.home, &looks, id, manner);
        }
        stops.push(stop);
    }
    // The newest come first, since they have their connections still.
    stops.iter_mut().rev().for_each(Stop::await_supervisor);
    let ends: Vec<(Left, Result<Job>)> = stops.iter_mut().map(|stop| stop.finish(caller)).collect();
    // It is taken after the last stop, so that no report names a process that has gone since.
    let survey = Survey::new(caller);
    let signal = if let Manner::Signal(signal) = manner { Some(signal) } else { None };
    let stopped = |(stop, (left, job)): (&Stop, (Left, Result<Job>))| Stopped {
        id: stop.dir.id,
        report: job.map(|job| survey.report(&job)),
        had_processes: stop.had_processes(),
        signal,
        left,
    };
    stops.iter().zip(ends).map(stopped).collect()
}

/// The last two readings of the process table, the newest first. A call's stops share them, since
/// reading it anew for each of many lost jobs would take quadratic time.
type Looks = RefCell<[Option<Census>; 2]>;

struct Stop<'h> {
    home: &'h Home,
    looks: &'h Looks,
    dir: JobDir,
    /// As it was before the stop. Absent if its record cannot be read.
    job: Option<Job>,
    manner: Manner,
    began: Instant,
    grace: Delay,
    answer_by: Option<Instant>,
    progress: Progress,
}

enum Progress {
    Asked(Connection, RequestId),
    /// The supervisor has the request. It must be asked again for the answer, which changes nothing.
    LetGo,
    /// No supervisor answers for these processes, which were asked to end at this time.
    Direct(Vec<Process>, Instant),
    Done(Left),
}

impl<'h> Stop<'h> {
    fn begin(home: &'h Home, looks: &'h Looks, id: JobId, manner: Manner) -> Self {
        let mut job = Job::load(home, id).ok();
        let attached = job.as_mut().map_or(Ok(()), Job::attach);
        let grace = match manner {
            Manner::Graceful(grace) => {
                grace.or(job.as_ref().map(|job| job.spec.grace)).unwrap_or(USUAL_GRACE)
            }
            Manner::Signal(_) => Delay::ZERO,
        };
        let (dir, began, answer_by) = (home.job(id), Instant::now(), deadline(job.as_ref(), grace));
        let mut stop = Self {
            home,
            looks,
            dir,
            job,
            manner,
            began,
            grace,
            answer_by,
            progress: Progress::Done(Left::Nothing),
        };
        if let Err(error) = attached {
            stop.progress = unconfirmed(error.message);
        } else if stop.had_processes() {
            stop.progress = stop.ask();
        }
        stop
    }

    fn had_processes(&self) -> bool {
        self.job.as_ref().is_none_or(Job::may_have_processes)
    }

    /// Its engine may hold something of it, which no look at this machine would show.
    fn is_remote(&self) -> bool {
        let is_open = |job: Job| job.state.open_placement().is_some();
        self.job.as_ref().is_some_and(|job| job.spec.remote.is_some())
            && Job::load(self.home, self.dir.id).ok().is_none_or(is_open)
    }

    fn lineage(&self) -> Option<&Lineage> {
        self.job.as_ref()?.state.process.as_ref()
    }

    /// What must be ended without a supervisor's help.
    fn processes_in(&self, census: &Census) -> Vec<Process> {
        let mut all = self.dir.processes(census, self.lineage());
        let command = self.lineage().map(|lineage| lineage.pid);
        self.job.as_ref().map(|job| job.spec.spare.take_from(&mut all, command));
        all
    }

    fn look(&self) -> Vec<Process> {
        let [newest, earlier] = &mut *self.looks.borrow_mut();
        *earlier = newest.take();
        self.processes_in(newest.insert(JobDir::census()))
    }

    /// One look misses a process that forks and exits while the table is being read, so it takes two.
    fn was_seen_gone(&self) -> bool {
        let is_empty = |census: &Census| self.processes_in(census).is_empty();
        self.looks.borrow().iter().all(|look| look.as_ref().is_some_and(is_empty))
    }

    fn has_ended(&self) -> bool {
        Job::load(self.home, self.dir.id).is_ok_and(|job| !job.may_have_processes())
    }

    fn ask(&self) -> Progress {
        let request = match self.manner {
            Manner::Graceful(grace) => {
                Request::Stop { by: Stopper::Request, grace, first_signal: None }
            }
            Manner::Signal(signal) => Request::Signal { signal },
        };
        // A suspended supervisor would never answer.
        let supervisor = self.job.as_ref().and_then(Job::supervisor);
        supervisor.and_then(Lineage::supervisor).inspect(|it| it.signal(Signal::CONTINUE));
        match Connection::open(&self.dir) {
            Ok(Some(mut connection)) => {
                let request = connection.send(request);
                Progress::Asked(connection, request)
            }
            Ok(None) => self.ask_processes(),
            Err(error) => unreachable(cause(&error)),
        }
    }

    /// Gives the supervisor a head start, and then frees its connection for another job.
    fn let_go(&mut self) {
        self.let_go_by(self.began + HEAD_START);
    }

    fn let_go_by(&mut self, deadline: Instant) {
        let Progress::Asked(connection, request) = &mut self.progress else { return };
        let is_repeatable = matches!(self.manner, Manner::Graceful(_));
        let until = if is_repeatable { Some(deadline) } else { self.answer_by };
        self.progress = match connection.await_reply(*request, until) {
            Err(NoAnswer::TimedOut) if is_repeatable => Progress::LetGo,
            answer => self.after(answer),
        };
    }

    fn await_supervisor(&mut self) {
        if let Progress::LetGo = self.progress {
            self.progress = self.ask();
        }
        if let Progress::Asked(connection, request) = &mut self.progress {
            // The time may have gone on waiting for other jobs.
            let until = self.answer_by.map(|by| by.max(Instant::now() + REPLY_TIMEOUT));
            let answer = connection.await_reply(*request, until);
            self.progress = self.after(answer);
        }
    }

    fn after(&self, answer: Result<Reply, NoAnswer>) -> Progress {
        match (answer, self.manner) {
            (Ok(Reply::Stopped | Reply::Done), _) => Progress::Done(Left::Nothing),
            (Ok(Reply::NotStopped { remaining }), _) if remaining.is_empty() => {
                Progress::Done(Left::Unknown(Doubt::Hidden))
            }
            (Ok(Reply::NotStopped { remaining }), _) => Progress::Done(Left::Processes(remaining)),
            (Ok(Reply::Unconfirmed { reason }), _) => unconfirmed(reason),
            (Ok(Reply::Refused { reason }), Manner::Signal(_)) if self.is_remote() => {
                Progress::Done(Left::Unknown(Doubt::Unsent(reason)))
            }
            (Ok(Reply::Refused { reason }), Manner::Signal(_)) if !self.has_ended() => {
                unreachable(reason)
            }
            // It may yet send the signal, which must not come twice.
            (Err(NoAnswer::TimedOut), Manner::Signal(_)) => {
                unreachable("it does not answer".into())
            }
            _ => {
                // The job has had a supervisor since the last looks, and so may have new processes.
                self.looks.take();
                self.ask_processes()
            }
        }
    }

    fn ask_processes(&self) -> Progress {
        if self.has_ended() {
            return Progress::Done(Left::Nothing);
        } else if self.is_remote() {
            return unconfirmed("its supervisor does not answer".into());
        }
        let signals = match self.manner {
            Manner::Signal(signal) => vec![signal],
            Manner::Graceful(_) if self.grace == Delay::ZERO => Vec::new(),
            Manner::Graceful(_) => {
                let first = self.job.as_ref().and_then(|job| job.spec.stop_signal);
                vec![first.unwrap_or(Signal::TERMINATE), Signal::CONTINUE]
            }
        };
        let seen = self.looks.borrow()[0].as_ref().map(|census| self.processes_in(census));
        let strays = seen.unwrap_or_else(|| self.look());
        signals.iter().for_each(|&signal| send_to_each(&Vec::from_iter(&strays), &[], signal));
        match self.manner {
            Manner::Graceful(_) => Progress::Direct(strays, Instant::now()),
            Manner::Signal(_) if strays.is_empty() => {
                Progress::Done(self.doubt().map_or(Left::Nothing, Left::Unknown))
            }
            Manner::Signal(_) => Progress::Done(Left::Nothing),
        }
    }

    /// Waits out the grace, then kills until a look finds nothing. What was found once stays
    /// known, since the process that proved it to be the job's may be the first to go.
    fn end_processes(&self, mut known: Vec<Process>, kill_at: Option<Instant>) -> Left {
        let mut give_up_at = None;
        loop {
            known.retain(Process::is_alive);
            if known.is_empty() && self.was_seen_gone() {
                return self.doubt().map_or(Left::Nothing, Left::Unknown);
            }
            let found = self.look();
            known.retain(|process: &Process| found.iter().all(|other| other.pid != process.pid));
            known.extend(found);
            let Some(first) = known.first() else { continue };
            if is_due(give_up_at) {
                return Left::Processes(Survivor::list(&known, &Default::default()));
            } else if !is_due(kill_at) {
                await_exit(first, kill_at);
                continue;
            }
            give_up_at = give_up_at.or(Instant::now().checked_add(time_to_kill(self.job.as_ref())));
            for process in &known {
                // To a nested job's supervisor, QUIT means "stop your job with no grace".
                process.signal(if process.is_supervisor { Signal::QUIT } else { Signal::KILL });
            }
            await_exit(first, Instant::now().checked_add(SWEEP_INTERVAL));
        }
    }

    /// Why finding no process may not mean that there is none.
    fn doubt(&self) -> Option<Doubt> {
        let blind_spot = tree::blind_spot(
            self.looks.borrow_mut()[0].get_or_insert_with(JobDir::census).table(),
            self.lineage(),
        );
        let give_up_at = Instant::now().checked_add(REPLY_TIMEOUT);
        // A supervisor that lives records the end a moment after its last process has gone.
        while self.dir.is_supervised().unwrap_or(true) && !self.has_ended() {
            if blind_spot.is_some() || is_due(give_up_at) {
                return Some(
                    blind_spot
                        .map_or(Doubt::Unreachable("it does not answer".into()), Doubt::Unseen),
                );
            }
            std::thread::sleep(SWEEP_INTERVAL);
        }
        blind_spot.filter(|_| !self.has_ended()).map(Doubt::Unseen)
    }

    /// Returns what is left, and the job as it is now.
    fn finish(&mut self, caller: &Caller) -> (Left, Result<Job>) {
        let left = match std::mem::replace(&mut self.progress, Progress::LetGo) {
            Progress::Direct(known, since) => self.end_processes(known, self.grace.after(since)),
            Progress::Done(left) => left,
            Progress::Asked(..) | Progress::LetGo => {
                Left::Unknown(Doubt::Unreachable("it has not answered".into()))
            }
        };
        let (job, had_processes) = (Job::load(self.home, self.dir.id), self.had_processes());
        if let (Ok(job), Manner::Graceful(_), Left::Nothing) = (&job, self.manner, &left)
            && had_processes
            && (matches!(job.status(), Status::Lost) || job.state.has_survivors)
        {
            settle_unsupervised(caller, job);
        }
        let before = self.job.as_ref().filter(|job| job.is_running());
        if let (Some(before), Manner::Graceful(_)) = (before, self.manner) {
            // Closing a terminal stops its command too.
            let command = before.state.shell.as_ref().and_then(|shell| shell.command);
            let command = command.and_then(|id| Job::load(self.home, id).ok());
            job.iter().chain(&command).for_each(|job| events::post_for_stopped(caller, job));
        }
        (left, job)
    }
}

fn unreachable(cause: String) -> Progress {
    Progress::Done(Left::Unknown(Doubt::Unreachable(cause)))
}

fn unconfirmed(cause: String) -> Progress {
    Progress::Done(Left::Unknown(Doubt::Unconfirmed(cause)))
}

/// No supervisor is left to say that the job is over.
fn settle_unsupervised(caller: &Caller, job: &Job) {
    failures::settle(&caller.home, job).ignore("readers then go by the job's own record");
    let seen = Seen { end: true, ..Seen::default() };
    seen.record(&job.dir, &caller.reader_of(job)).ignore("the end is told again");
    // Readers look for lost jobs only among the unsettled, and its owner may not know yet.
    let inbox = Inbox::of(&caller.home, &job.spec.owner);
    events::post_for_lost(&inbox, [job].into_iter()).ignore("its failure is open all the same");
}

fn await_exit(process: &Process, deadline: Option<Instant>) {
    let watch = ExitWatch::new(process.pid);
    let mut poll = Poll::new();
    let deadline = match &watch {
        _ if !process.is_alive() => return,
        Ok(watch) => {
            poll.readable((), watch.source());
            deadline
        }
        Err(_) => Instant::now().checked_add(SWEEP_INTERVAL),
    };
    poll.wait(deadline).ignore("the caller looks again");
}
