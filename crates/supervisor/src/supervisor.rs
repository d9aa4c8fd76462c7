//! The supervisor's loop, and the order in which a job ends.

use crate::Plan;
use crate::capture::{Capture, Flow};
use crate::child::{self, LaunchFailure};
use crate::clients::{Call, ClientId, Clients};
use crate::markers::MarkerWatch;
use crate::record::Record;
use crate::relay::Relay;
use crate::stopping::Stopping;
use std::io::{self, PipeWriter};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use xjob_common::control::{Inspection, Reply, Request, Survivor};
use xjob_common::draft::{self, NewJob};
use xjob_common::log::LogWriter;
use xjob_common::state::{End, State, Status, Stopper};
use xjob_common::units::Delay;
use xjob_common::{Home, Job, failures, retention};
use xjob_sys::poll::{Poll, earliest, is_due};
use xjob_sys::process::{ExitWatch, Reaped, reap};
use xjob_sys::signals::Inbox;
use xjob_sys::tree::{Lineage, Nested, Process, descendants, signal_groups};
use xjob_sys::{Exit, Pid, Signal, descriptors};

/// Children that end just after the command, as in `cmd > >(tee log)`, are not survivors.
const SETTLING: Duration = Duration::from_millis(25);

/// The last two are caught only to be survived: ignoring them would pass to the command.
const CAUGHT: [Signal; 6] = [
    Signal::CHILD,
    Signal::TERMINATE,
    Signal::INTERRUPT,
    Signal::QUIT,
    Signal::HANG_UP,
    Signal::FILE_TOO_LARGE,
];

#[derive(Clone, Copy)]
enum Command {
    Running(Pid),
    /// Reaped; the end is recorded once the other processes have gone, or at `settle_by`.
    Exited {
        exit: Exit,
        settle_by: Instant,
    },
    /// The job's end is on record. Only survivors and nested jobs may be left.
    Recorded,
}

#[derive(Clone, Copy)]
enum Cause {
    Timeout,
    Stop(Stopper),
}

enum Ready {
    Signals,
    TieEnded,
    Flow(Flow),
    Call(Call),
}

impl From<Flow> for Ready {
    fn from(flow: Flow) -> Self {
        Self::Flow(flow)
    }
}

impl From<Call> for Ready {
    fn from(call: Call) -> Self {
        Self::Call(call)
    }
}

struct Supervisor {
    record: Record,
    capture: Capture,
    clients: Clients,
    signals: Inbox,
    command: Command,
    has_children: bool,
    /// Held so that the job's stdin never ends.
    _input: Option<PipeWriter>,
    tie: Option<ExitWatch>,
    timeout_at: Option<Instant>,
    timeout_is_foreground_only: bool,
    /// Why the command is being ended, if it had not ended by itself.
    cause: Option<Cause>,
    stopping: Option<Stopping>,
    stoppers: Vec<ClientId>,
}

pub fn supervise(
    home: &Home,
    job: NewJob,
    plan: Plan,
    launcher: UnixStream,
    relays: Vec<PipeWriter>,
) -> io::Result<()> {
    xjob_sys::signals::hold(&CAUGHT);
    xjob_sys::process::become_supervisor()?;
    xjob_sys::signals::restore_defaults();
    let signals = Inbox::open(&CAUGHT)?;
    let NewJob { dir, spec, lock, log, state_reserve, listener } = job;
    let relays = relays.into_iter().map(Relay::new).collect::<io::Result<_>>()?;
    let clients = Clients::new(listener, launcher)?;

    if !plan.inherit_descriptors {
        descriptors::close_inherited()?;
    }
    let started = child::start(&spec, &plan.program);
    // From here the command runs, so nothing may end the supervisor early.
    if plan.inherit_descriptors {
        let _ = descriptors::close_inherited();
    }
    let _ = descriptors::release_standard_streams();
    let _ = std::env::set_current_dir("/");

    let (command, outputs, input, failure) = match started {
        Ok(child) => (Command::Running(child.pid), child.outputs, child.input, None),
        Err(failure) => (Command::Recorded, Vec::new(), None, Some(failure)),
    };
    let mut state = State { background: plan.background && failure.is_none(), ..State::default() };
    if let Command::Running(pid) = command {
        state.process = Some(Lineage::of_child(pid, outputs.first().and_then(descriptors::inode)));
    }
    if let Some(LaunchFailure { status, message }) = failure {
        let end = End::now(Some(Exit::Code(status)), spec.log.start, None);
        state.status = Status::Exited(End { launch_error: Some(message), ..end });
    }
    let log = LogWriter::new(log, dir.clone(), spec.started_at, plan.max_log);
    let mut supervisor = Supervisor {
        record: Record::new(Job { dir, spec, state }, state_reserve),
        capture: Capture::new(
            log,
            MarkerWatch::new(plan.markers, plan.wake_patterns),
            outputs,
            relays,
        ),
        clients,
        signals,
        command,
        has_children: matches!(command, Command::Running(_)),
        _input: input,
        tie: plan.tie,
        timeout_at: plan.timeout.and_then(|timeout| Instant::now().checked_add(timeout.after)),
        timeout_is_foreground_only: plan.timeout.is_some_and(|timeout| timeout.foreground_only),
        cause: None,
        stopping: None,
        stoppers: Vec::new(),
    };
    supervisor.record.save();
    supervisor.clients.reply(ClientId::LAUNCHER, &Reply::Done);
    supervisor.run();

    let Supervisor { record, clients, .. } = supervisor;
    let _ = failures::settle(home, &record.job);
    record.remove_spare_files();
    // The lock goes before the connections, so that a client who sees them close finds it free.
    drop(lock);
    drop(clients);
    let _ = draft::leave_spare(home, record.job.id());
    record.sync();
    retention::collect_if_due(home, plan.retention, record.job.id())
}

impl Supervisor {
    fn run(&mut self) {
        while self.has_children || self.capture.is_relaying() {
            let log_end = self.capture.log.end();
            for ready in self.wait() {
                self.handle(ready);
            }
            self.keep_time();
            if self.take_met() {
                self.publish();
            } else if self.capture.log.end() != log_end {
                self.clients.notify_of_output();
            }
        }
    }

    fn wait(&self) -> Vec<Ready> {
        let mut poll = Poll::new();
        poll.readable(Ready::Signals, self.signals.as_fd());
        if let Some(tie) = &self.tie {
            poll.readable(Ready::TieEnded, tie.as_fd());
        }
        self.capture.enlist(&mut poll);
        self.clients.enlist(&mut poll);
        let stopping = self.stopping.as_ref().and_then(Stopping::deadline);
        let deadline =
            earliest([self.timeout_at, self.settle_by(), stopping, self.capture.deadline()]);
        poll.wait(deadline).unwrap_or_default()
    }

    /// A job that is being ended has no survivors: its end waits for the whole tree.
    fn settle_by(&self) -> Option<Instant> {
        match self.command {
            Command::Exited { settle_by, .. } if self.cause.is_none() => Some(settle_by),
            _ => None,
        }
    }

    fn handle(&mut self, ready: Ready) {
        match ready {
            Ready::Signals => {
                self.signals.take().into_iter().for_each(|signal| self.on_signal(signal))
            }
            Ready::TieEnded => {
                self.tie = None;
                self.stop(Cause::Stop(Stopper::Tie), None);
            }
            Ready::Flow(flow) => self.capture.handle(flow),
            Ready::Call(Call::Connecting) => self.clients.accept(),
            Ready::Call(Call::From(client)) => {
                for request in self.clients.requests(client) {
                    self.on_request(client, request);
                }
                if client == ClientId::LAUNCHER && !self.clients.is_connected(client) {
                    self.go_to_background();
                }
            }
        }
    }

    fn on_signal(&mut self, signal: Signal) {
        match signal {
            Signal::CHILD => self.reap_children(),
            Signal::TERMINATE | Signal::INTERRUPT => self.stop(Cause::Stop(Stopper::Signal), None),
            Signal::QUIT => self.stop(Cause::Stop(Stopper::Signal), Some(Delay::ZERO)),
            _ => {}
        }
    }

    fn on_request(&mut self, client: ClientId, request: Request) {
        let reply = match request {
            Request::WatchOutput => return self.clients.watch_output(client),
            Request::Stop { by, grace } => {
                self.stoppers.push(client);
                return self.stop(Cause::Stop(by), grace);
            }
            Request::Detach => {
                self.go_to_background();
                Reply::Done
            }
            Request::Release => {
                self.record.job.state.releases += 1;
                self.go_to_background();
                self.publish();
                Reply::Done
            }
            Request::Inspect => Reply::Inspection(self.inspect()),
            Request::Signal { signal } => {
                let processes = own_processes();
                signal_groups(processes.iter().filter(|process| !process.is_supervisor), signal);
                Reply::Done
            }
        };
        self.clients.reply(client, &reply);
    }

    fn inspect(&self) -> Inspection {
        let has_ended = !self.record.job.is_running();
        Inspection {
            survivors: if has_ended { Survivor::list(&own_processes()) } else { Vec::new() },
        }
    }

    fn go_to_background(&mut self) {
        self.capture.close_relays();
        if self.timeout_is_foreground_only {
            self.timeout_at = None;
        }
        if self.record.job.is_running() && !self.record.job.state.background {
            self.record.job.state.background = true;
            self.record.save();
        }
    }

    fn keep_time(&mut self) {
        self.capture.keep_time();
        if is_due(self.timeout_at) {
            self.timeout_at = None;
            self.stop(Cause::Timeout, None);
        }
        if is_due(self.settle_by()) {
            self.record_end();
        }
        if let Some(remaining) = self.stopping.as_mut().and_then(Stopping::advance) {
            self.record_end();
            self.finish_stop(&remaining);
        }
    }

    fn reap_children(&mut self) {
        while self.has_children {
            match (reap(), self.command) {
                (Reaped::Child(pid, exit), Command::Running(command)) if pid == command => {
                    self.command = Command::Exited { exit, settle_by: Instant::now() + SETTLING };
                }
                (Reaped::Child(..), _) => {}
                (Reaped::AllRunning, _) => return,
                (Reaped::NoChildren, _) => {
                    self.has_children = false;
                    self.record_end();
                    if std::mem::take(&mut self.record.job.state.has_survivors) {
                        self.capture.drain();
                        self.publish();
                    }
                }
            }
        }
        self.finish_stop(&[]);
    }

    fn stop(&mut self, cause: Cause, grace: Option<Delay>) {
        // A command that has already ended keeps its own status.
        self.reap_children();
        let grace = grace.unwrap_or(self.record.job.spec.grace);
        if let Some(stopping) = &mut self.stopping {
            stopping.hurry(grace);
        } else if let Command::Running(pid) = self.command {
            self.cause = Some(cause);
            self.stopping = Some(Stopping::begin(Some(pid), grace));
        } else if self.has_children {
            self.stopping = Some(Stopping::begin(None, grace));
        }
    }

    fn finish_stop(&mut self, remaining: &[Process]) {
        self.stopping = None;
        for client in std::mem::take(&mut self.stoppers) {
            self.clients.reply(client, &Reply::Stopped { remaining: Survivor::list(remaining) });
        }
    }

    /// Reap, drain, write the state, tell the waiters: in that order, and only once.
    fn record_end(&mut self) {
        let exit = match std::mem::replace(&mut self.command, Command::Recorded) {
            Command::Recorded => return,
            Command::Exited { exit, .. } => Some(exit),
            Command::Running(_) => None,
        };
        self.capture.drain();
        self.capture.markers.test_unfinished();
        self.take_met();
        self.capture.markers = MarkerWatch::new(None, Vec::new());
        let end = End::now(exit, self.capture.log.end(), self.capture.log.gap());
        let state = &mut self.record.job.state;
        state.has_survivors = self.has_children;
        state.status = match self.cause {
            None => Status::Exited(end),
            Some(Cause::Timeout) => Status::TimedOut(end),
            Some(Cause::Stop(by)) => Status::Stopped(End { stopped_by: Some(by), ..end }),
        };
        self.publish();
        self.capture.close_relays();
    }

    fn take_met(&mut self) -> bool {
        let met = self.capture.markers.take_met();
        let is_news = !met.is_empty();
        self.record.job.state.met.extend(met);
        is_news
    }

    fn publish(&mut self) {
        self.record.save();
        self.clients.notify_all();
    }
}

fn own_processes() -> Vec<Process> {
    descendants(Pid::current(), Nested::SupervisorsOnly)
}
