//! The supervisor's loop.

mod ending;
mod evicting;
mod hosting;
mod launch;
mod requests;
mod typing;
mod visiting;
mod watching;

pub use launch::supervise;

use crate::Program;
use crate::activity::ActivityWatch;
use crate::capture::{Capture, Flow};
use crate::clients::{Call, ClientId, Clients};
use crate::herald::Herald;
use crate::keyboard::Keyboard;
use crate::readiness::Readiness;
use crate::record::Record;
use crate::stopping::Stopping;
use crate::terminal::Terminal;
use crate::tty::Tty;
use std::os::fd::AsFd;
use std::path::PathBuf;
use std::time::Instant;
use visiting::Host;
use xjob_common::Home;
use xjob_common::state::Stopper;
use xjob_common::units::Delay;
use xjob_sys::poll::{Poll, earliest, is_due};
use xjob_sys::process::ExitWatch;
use xjob_sys::signals::Inbox;
use xjob_sys::tree::{Nested, Process, descendants};
use xjob_sys::{Exit, Pid, Signal, orphans};

#[derive(Clone, Copy)]
enum Command {
    Running(Pid),
    /// It runs in a named terminal.
    Hosted,
    /// Reaped; the end is recorded once the other processes have gone, or at `settle_by`.
    Exited {
        exit: Option<Exit>,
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
    Tty,
    InputRoom,
    Variables,
    Host,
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
    home: Home,
    keyboard: Option<Keyboard>,
    tty: Option<Tty>,
    /// If the job is a named terminal's shell.
    terminal: Option<Terminal>,
    /// That shell has been killed, to make way for a new one.
    restarts_shell: bool,
    /// If the job is a command in a named terminal.
    host: Option<Host>,
    tie: Option<ExitWatch>,
    timeout_at: Option<Instant>,
    timeout_is_foreground_only: bool,
    /// Why the command is being ended, if it had not ended by itself.
    cause: Option<Cause>,
    stopping: Option<Stopping>,
    stoppers: Vec<ClientId>,
    herald: Herald,
    /// Its launcher does not stay to report the end, so that is always an event.
    announces_end: bool,
    reports_stages: bool,
    forbidden: Option<PathBuf>,
    /// Probes run in its folder, with its environment.
    program: Program,
    readiness: Vec<Readiness>,
    activity: ActivityWatch,
    /// When a URL at the very end of the output is taken to be whole.
    flush_urls_at: Option<Instant>,
    /// The state has changed since it was saved.
    has_news: bool,
}

impl Supervisor {
    fn run(&mut self) {
        while self.has_children || self.capture.is_relaying() {
            let log_end = self.capture.log.end();
            for ready in self.wait() {
                self.handle(ready);
            }
            self.keep_time();
            self.host();
            let has_output = self.capture.log.end() != log_end;
            self.watch(has_output);
            if self.has_news {
                self.publish();
            } else if has_output {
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
        if let Some(tty) = self.tty.as_ref().filter(|_| self.may_read_tty()) {
            poll.readable(Ready::Tty, tty.pty.master.as_fd());
        }
        if let Some(keyboard) = self.keyboard.as_ref().filter(|keyboard| keyboard.has_waiting()) {
            poll.writable(Ready::InputRoom, keyboard.as_fd());
        }
        if let Some(terminal) = &self.terminal {
            poll.readable(Ready::Variables, terminal.variables.as_fd());
        }
        if let (Some(host), Command::Hosted) = (&self.host, self.command) {
            poll.readable(Ready::Host, host.link.as_fd());
        }
        self.capture.enlist(&mut poll);
        self.clients.enlist(&mut poll);
        let stopping = self.stopping.as_ref().and_then(Stopping::deadline);
        let deadline = earliest([
            self.timeout_at,
            self.record.retry_at,
            self.settle_by(),
            orphans::next_reap(),
            stopping,
            self.capture.deadline(),
            self.next_watch(),
            self.terminal.as_ref().and_then(Terminal::deadline),
        ]);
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
            Ready::Tty => self.read_tty(false),
            Ready::InputRoom => self.flush_input(),
            Ready::Variables => self.learn_secrets(),
            Ready::Host => self.hear_host(),
            Ready::Flow(flow) => self.capture.handle(flow),
            Ready::Call(Call::Connecting) => {
                self.clients.accept();
                self.has_news |= self.record.retry_at.is_some();
            }
            Ready::Call(Call::From(client)) => {
                for request in self.clients.requests(client) {
                    self.on_request(client, request);
                }
                if !self.clients.is_connected(client) {
                    self.on_departure(client);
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

    fn keep_time(&mut self) {
        self.capture.keep_time();
        // A terminal that cannot pass on its output cannot see its command end.
        if self.host.is_some() && self.cause.is_some() && self.capture.is_held_up() {
            self.capture.close_relays();
        }
        self.has_news |= is_due(self.record.retry_at);
        if is_due(self.timeout_at) {
            self.timeout_at = None;
            self.stop(Cause::Timeout, None);
        }
        if is_due(orphans::next_reap()) {
            self.reap_children();
        }
        if is_due(self.settle_by()) {
            self.record_end();
        }
        if let Some(remaining) = self.stopping.as_mut().and_then(Stopping::advance) {
            self.record_end();
            self.finish_stop(&remaining);
        }
    }

    fn publish(&mut self) {
        self.has_news = false;
        self.record.save();
        if self.record.has_ever_failed {
            self.clients.tell_all(&self.record.job.state);
        } else {
            self.clients.notify_all();
        }
        self.herald.send();
    }
}

fn own_processes() -> Vec<Process> {
    descendants(Pid::current(), Nested::SupervisorsOnly)
}
