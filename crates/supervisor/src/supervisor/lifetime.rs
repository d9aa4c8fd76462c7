//! The supervisor's own process: what it sets up before its loop, and what it tidies after it.

use super::{Ready, Supervisor};
use crate::attempt::Attempt;
use crate::capture::Capture;
use crate::child::LaunchFailure;
use crate::clients::{Asker, Call, Clients};
use crate::context::Context;
use crate::events::EventSender;
use crate::lent::Lent;
use crate::life::Phase;
use crate::prerequisites::Prerequisites;
use crate::record::Record;
use crate::relay::Relay;
use crate::spool::Spool;
use crate::workload::Workload;
use crate::{Launcher, Plan};
use std::io::{self, Read};
use xjob_common::control::Reply;
use xjob_common::draft::{self, NewJob};
use xjob_common::error::cause;
use xjob_common::log::LogWriter;
use xjob_common::remote::{Contact, Placement};
use xjob_common::state::State;
use xjob_common::{Home, Job, JobDir};
use xjob_ledger::{failures, retention};
use xjob_sys::StatusCode;
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::process::{self, ExitWatch, Reaped};
use xjob_sys::signals::{self, Held, Inbox};
use xjob_sys::socket::Stream;
use xjob_sys::{Ignore, Signal, descriptors, orphans};
use xjob_text::Markers;

/// The last two are caught only to be survived: ignoring them would pass to the command.
const CAUGHT: [Signal; 6] = [
    Signal::CHILD,
    Signal::TERMINATE,
    Signal::INTERRUPT,
    Signal::QUIT,
    Signal::HANG_UP,
    Signal::FILE_TOO_LARGE,
];
const NO_SPARE: &str = "the next start makes its own files";

/// What leads from a supervisor to the processes that its launcher has set up.
pub struct Connections {
    pub launcher: Stream,
    pub relays: Vec<pipe::Writer>,
    pub helper: Option<pipe::Writer>,
}

/// Sees a job through, and returns the supervisor's own exit status. `detached` says whether this
/// process has managed to leave its caller's session.
pub fn supervise(
    home: &Home,
    job: NewJob,
    plan: Plan,
    connections: Connections,
    detached: io::Result<()>,
) -> StatusCode {
    let NewJob { dir, spec, lock, log, state_reserve, listener } = job;
    let Connections { launcher, relays, helper } = connections;
    let (retention, is_foreground) = (plan.retention, plan.launcher.is_foreground());
    let log = LogWriter::new(log, dir.clone(), spec.started_at, plan.max_log);
    let earlier = plan.remote().and_then(|remote| remote.earlier.clone());
    let state = earlier.map_or_else(State::default, |state| *state);
    let record = Record::new(Job::new(dir, spec, state), state_reserve);
    let parts = Parts { record, log, clients: Clients::new(listener, launcher), relays, helper };

    let mut supervisor = Supervisor::start(home, plan, parts, detached);
    // Behind a backlog, no job ends in time to leave one.
    if supervisor.context.job().is_pending() {
        draft::leave_spare(home, supervisor.context.job().id()).ignore(NO_SPARE);
    }
    supervisor.run();

    let Supervisor {
        context: Context { mut record, mut clients, attempt, log, .. },
        mut signals,
        ..
    } = supervisor;
    if record.retry_at.is_some() {
        record.save();
    }
    // A caller that has just been told of the end may be waiting for this core, and nothing below is urgent.
    std::thread::yield_now();
    // With no end on record the job reads as lost, and the indexes must keep it in view.
    let is_detached = record.job.state.open_placement().is_some();
    if record.retry_at.is_none() && !record.job.is_running() && !is_detached {
        failures::settle(home, &record.job).ignore("readers then go by the job's own record");
    }
    record.remove_spare_files();
    if !record.job.state.spared.is_empty() {
        orphans::end_with_supervisor(false).ignore("a daemon is started again when it is needed");
    }
    // The lock goes before the connections, so that a client who sees them close finds it free.
    drop((log, lock));
    send_last_messages(&mut clients, &mut signals);

    draft::leave_spare(home, record.job.id()).ignore(NO_SPARE);
    // Where orphans stay zombies, the launcher waits for this process, and must not wait for the disk.
    if !is_foreground || record.job.state.background || process::orphans_are_reaped() {
        record.sync();
    }
    // On Windows, the job's folder cannot be removed while a file in it is open.
    let (id, has_spared) = (record.job.id(), !record.job.state.spared.is_empty());
    drop(record);
    let collected = retention::collect_if_due(home, retention, id);
    if has_spared {
        discard_output(attempt.capture.into_pipes(), signals);
    }
    StatusCode::from(collected.is_err())
}

/// What a supervisor has before its command starts.
struct Parts {
    record: Record,
    log: LogWriter,
    clients: Clients,
    relays: Vec<pipe::Writer>,
    helper: Option<pipe::Writer>,
}

/// What must work before the command may start.
#[derive(Default)]
struct Means {
    signals: Option<Inbox>,
    tie: Option<ExitWatch>,
    relays: Vec<Relay>,
    lent: Lent,
    spool: Option<Spool>,
}

impl Means {
    fn set_up(&mut self, job: &Job, plan: &mut Plan, relays: Vec<pipe::Writer>) -> io::Result<()> {
        let held = Held::new(&CAUGHT);
        signals::restore_defaults();
        self.signals = Some(held.catch()?);
        orphans::end_with_supervisor(true)?;
        self.tie = plan.tie.map(ExitWatch::new).transpose()?;
        self.relays = relays.into_iter().map(Relay::new).collect::<io::Result<_>>()?;
        if plan.markers.is_none() {
            plan.markers = Markers::new(&plan.wake, &plan.fail_on)
                .map_err(|it| io::Error::other(it.to_string()))?;
        }
        (self.lent, self.spool) = Lent::take(job, plan)?;
        Ok(())
    }
}

impl Supervisor {
    fn start(home: &Home, mut plan: Plan, parts: Parts, detached: io::Result<()>) -> Self {
        let Parts { mut record, mut log, clients, relays, helper } = parts;
        orphans::recognise_by(JobDir::VARIABLE, record.job.dir.path().as_os_str());
        log.keep_secret(&plan.secrets);
        let mut means = Means::default();
        let is_set_up = means.set_up(&record.job, &mut plan, relays).and(detached);
        record.job.state.wants_wake |= plan.wants_wake();
        let resumed = plan.remote().filter(|remote| remote.earlier.is_some()).cloned();

        let capture = Capture::new(plan.encoding, record.job.spec.split, means.relays);
        let (attempt, events) =
            (Attempt::new(capture, &plan), EventSender::new(home, &record.job, helper));
        let prerequisites = match resumed {
            Some(_) => Prerequisites::default(),
            None => Prerequisites::of(home, &record.job.spec),
        };
        let (home, phase) = (home.clone(), Phase::Pending);
        let mut supervisor = Self {
            context: Context { home, phase, record, log, clients, events, attempt, plan },
            workload: Workload::waiting(means.spool),
            prerequisites,
            lent: means.lent,
            signals: means.signals,
            tie: means.tie,
            settling: None,
            stopping: None,
            stoppers: Vec::new(),
            restarters: Vec::new(),
            awaited: Vec::new(),
            skip: None,
            has_run: false,
            announces_end: false,
            is_launch_confirmed: false,
        };
        match (is_set_up, resumed) {
            (is_set_up, Some(plan)) => {
                if let Err(error) = is_set_up.and_then(|()| supervisor.resume(&plan)) {
                    // The job stays detached, with its record as it was.
                    let context = &mut supervisor.context;
                    context.clients.reply(Asker::LAUNCH, Reply::refusal(cause(&error)));
                    context.phase = Phase::Lost;
                    return supervisor;
                }
            }
            (Ok(()), None) => supervisor.start_if_due(),
            (Err(error), None) => {
                supervisor.fail_to_start(LaunchFailure::own("cannot start its supervisor", &error))
            }
        }
        let_go_of_caller(supervisor.context.job());
        supervisor.confirm_launch();
        supervisor
    }

    /// Answers the launcher, once. One that is about to leave must first learn whether an engine has
    /// taken the job.
    pub(super) fn confirm_launch(&mut self) {
        let (job, launcher) = (self.context.job(), self.context.plan.launcher);
        let is_unanswered = |it: &Placement| {
            it.address.id.is_none() && !matches!(it.contact, Contact::Reconnecting(_))
        };
        let is_resumed = self.context.plan.remote().is_some_and(|plan| plan.earlier.is_some());
        let is_submitting = job.is_running()
            && job.state.remote.as_deref().is_some_and(is_unanswered)
            && !is_resumed;
        if self.is_launch_confirmed || launcher == Launcher::Leaves && is_submitting {
            return;
        }
        self.is_launch_confirmed = true;
        // An end that has come already is the launcher's to report.
        if job.is_running() {
            self.announces_end = !launcher.is_foreground();
            self.context.change_state().background = launcher == Launcher::Leaves;
        }
        if self.context.record.has_news {
            self.context.publish();
        }
        self.context.clients.reply(Asker::LAUNCH, Reply::Done);
        self.context.events.announce_start();
    }
}

/// Whoever reads the caller's output must not wait for the job, and `ps` must not show the call.
fn let_go_of_caller(job: &Job) {
    descriptors::release_standard_streams();
    std::env::set_current_dir("/").ignore("it only keeps a folder in use");
    process::set_title(&format!("xjob-supervisor {}", job.id()));
}

/// A spared daemon that still has the job's pipe would die if it wrote there with nobody reading.
fn discard_output(mut pipes: Vec<pipe::Reader>, mut signals: Option<Inbox>) {
    while !pipes.is_empty() {
        let mut poll = Poll::new();
        pipes.iter().for_each(|pipe| poll.readable((), pipe.source()));
        signals.iter().for_each(|signals| poll.readable((), signals.source()));
        let waited = poll.wait(None);
        if waited.is_err() || signals.iter_mut().flat_map(Inbox::take).any(|it| it != Signal::CHILD)
        {
            return;
        }
        while let Reaped::Child(..) = process::reap() {}
        pipes.retain(|mut pipe| !matches!(pipe.read(&mut [0; 16 << 10]), Ok(0)));
    }
}

/// A client that is slow or suspended still gets its replies, unless the supervisor is told to end.
fn send_last_messages(clients: &mut Clients, signals: &mut Option<Inbox>) {
    while !clients.close_finished() {
        let mut poll = Poll::new();
        clients.enlist(&mut poll);
        signals.iter().for_each(|signals| poll.readable(Ready::Signals, signals.source()));
        for ready in poll.wait(None).unwrap_or_default() {
            match ready {
                Ready::Call(Call::From(client)) => drop(clients.requests(client)),
                _ if signals.iter_mut().flat_map(Inbox::take).any(|it| it != Signal::CHILD) => {
                    return;
                }
                _ => {}
            }
        }
    }
}
