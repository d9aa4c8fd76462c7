//! A command in a named terminal. The terminal runs it and ends it, and passes its output on a pipe.

use super::{Ready, Started, Workload};
use crate::Plan;
use crate::child::LaunchFailure;
use crate::clients::Asker;
use crate::context::Context;
use crate::life::{Cause, Event, Phase};
use std::io;
use std::time::Instant;
use xjob_common::control::{
    Acceptance, Connection, Numbered, REPLY_TIMEOUT, Reply, Request, RequestId, TerminalOrder,
};
use xjob_common::log::LogWriter;
use xjob_common::state::{End, Stopper, exit_status};
use xjob_common::terminal::CommandEnd;
use xjob_common::units::Delay;
use xjob_common::{Job, JobDir, store};
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::process::ExitWatch;
use xjob_sys::tree::{Lineage, Nested, Process, Table};
use xjob_sys::{Exit, Ignore, Pid, descriptors};
use xjob_text::Offset;

pub struct TerminalCommand {
    /// Absent once the command has ended.
    terminal: Option<Connection>,
    acceptance: Acceptance,
    /// Input that has been passed to the terminal, with who waits to hear of it, and how far the
    /// log reached before it.
    unconfirmed: Vec<(RequestId, Asker, Offset)>,
    end: CommandEnd,
    /// What Ctrl-Z has left of it. These are its survivors.
    suspended: Vec<(Process, ExitWatch)>,
}

impl TerminalCommand {
    pub fn start(
        job: &Job,
        plan: &Plan,
        terminal: &JobDir,
        log: &mut LogWriter,
    ) -> Result<Started, LaunchFailure> {
        let feed = store::open_fifo(&job.dir.feed())
            .map_err(|error| LaunchFailure::own("cannot make a pipe", &error))?;
        let order = TerminalOrder {
            job: job.id(),
            silences: plan.silences,
            secrets: plan.secrets.clone(),
            secret_names: plan.secret_names.clone(),
        };
        let accepted = Self::ask_to_run(terminal, order);
        store::remove(&job.dir.feed()).ignore("it goes with the job");
        let (connection, acceptance) = accepted.map_err(|error| LaunchFailure {
            status: exit_status::OWN_FAILURE,
            message: xjob_common::error::cause(&error),
        })?;

        log.keep_secret(&acceptance.secrets);
        let lineage = Lineage::of_child(acceptance.shell, descriptors::inode(&feed));
        let (unconfirmed, end, suspended) = Default::default();
        let command = Self { terminal: Some(connection), acceptance, unconfirmed, end, suspended };
        let workload = Workload::TerminalCommand(command.into());
        Ok(Started { workload, outputs: vec![feed], input: None, lineage, window: None })
    }

    fn ask_to_run(terminal: &JobDir, order: TerminalOrder) -> io::Result<(Connection, Acceptance)> {
        let silent =
            || io::Error::other("the terminal does not answer; close it with `xstop --term`");
        let mut connection = Connection::open(terminal)?.ok_or_else(silent)?;
        let request = connection.send(Request::RunCommand(order));
        match connection.await_reply(request, Instant::now().checked_add(REPLY_TIMEOUT)) {
            Ok(Reply::Accepted(acceptance)) => Ok((connection, acceptance)),
            Ok(Reply::Refused { reason }) => Err(io::Error::other(reason)),
            _ => Err(silent()),
        }
    }

    pub fn is_running(&self) -> bool {
        self.terminal.is_some()
    }

    pub fn has_processes(&self) -> bool {
        self.is_running() || !self.suspended.is_empty()
    }

    pub fn terminal_supervisor(&self) -> Pid {
        self.acceptance.supervisor
    }

    pub fn older_groups(&self) -> Vec<Pid> {
        self.acceptance.older_groups.clone()
    }

    pub fn suspended_processes(&self, nested: Nested) -> Vec<Process> {
        let mut all: Vec<Process> =
            self.suspended.iter().map(|(process, _)| process.clone()).collect();
        all.retain(Process::is_alive);
        if !all.is_empty() {
            let table = Table::read();
            let below: Vec<Process> =
                all.iter().flat_map(|it| table.below(it.pid, nested)).collect();
            all.extend(below);
            all.sort_by_key(|process| process.pid);
            all.dedup_by_key(|process| process.pid);
        }
        all
    }

    pub fn enlist<'a, Label: From<Ready>>(&'a self, poll: &mut Poll<'a, Label>) {
        self.terminal.iter().for_each(|it| it.enlist(poll, || Ready::Readable.into()));
        for (_, exit) in &self.suspended {
            poll.readable(Ready::SuspendedEnded.into(), exit.source());
        }
    }

    pub fn handle(&mut self, context: &mut Context) -> Vec<Event> {
        self.suspended.retain(|(process, _)| process.is_alive());
        let Some(mut terminal) = self.terminal.take() else { return Vec::new() };
        terminal.exchange();
        let mut end = None;
        while let Some(Numbered { request_id, message }) = terminal.next_reply() {
            let waiting = self.unconfirmed.iter().position(|(id, ..)| *id == request_id);
            match (message, waiting.map(|position| self.unconfirmed.remove(position))) {
                (Reply::Sent { .. }, Some((_, asker, log_end))) => {
                    context.clients.reply(asker, Reply::Sent { log_end })
                }
                (refusal, Some((_, asker, _))) => context.clients.reply(asker, refusal),
                (Reply::Ended(told), None) => end = Some(told),
                (Reply::Activity { activity, reason, is_news }, None)
                    if !context.job().spec.expect_quiet =>
                {
                    context.record_activity(activity, reason, is_news);
                }
                _ => {}
            }
        }
        let Some(end) = end else {
            let is_lost = terminal.is_closed();
            self.terminal = Some(terminal).filter(|_| !is_lost);
            return Vec::from_iter(is_lost.then_some(Event::ContactLost));
        };

        for (_, asker, _) in self.unconfirmed.drain(..) {
            context.clients.reply(asker, Reply::refusal("it has ended"));
        }
        let watch = |&pid: &Pid| Some((Process::find(pid)?, ExitWatch::new(pid).ok()?));
        self.suspended = end.suspended.iter().filter_map(watch).collect();
        let closed = end.terminal_closed.then_some(Event::Stop(Cause::Stop(Stopper::Request)));
        let ended = Event::CommandEnded(end.exit_code.map(Exit::Code));
        self.end = end;
        closed.into_iter().chain([ended]).collect()
    }

    pub fn keep_time(&self, context: &mut Context) {
        // A terminal that cannot pass on its output cannot see its command end.
        if matches!(context.phase, Phase::Stopping(_)) && context.attempt.capture.is_held_up() {
            context.attempt.capture.close_relays();
        }
    }

    pub fn stop(&mut self, grace: Delay) {
        self.terminal.as_mut().map(|terminal| terminal.send(Request::StopCommand { grace }));
    }

    pub fn describe_end(&mut self, end: &mut End) {
        let told = std::mem::take(&mut self.end);
        (end.launch_error, end.shell_restarted, end.stages) =
            (told.launch_error, told.shell_restarted, told.stages);
    }

    pub fn on_request(
        &mut self,
        context: &mut Context,
        asker: Asker,
        request: Request,
    ) -> Option<Reply> {
        match (request, &mut self.terminal) {
            (request @ Request::Input { .. }, Some(terminal)) => {
                self.unconfirmed.push((terminal.send(request), asker, context.log.end()));
                None
            }
            (request @ Request::View { .. }, Some(terminal)) => {
                terminal.send(request);
                None
            }
            (request @ Request::Signal { .. }, Some(terminal)) => {
                terminal.send(request);
                Some(Reply::Done)
            }
            (Request::Signal { signal }, None) => {
                self.suspended_processes(Nested::SupervisorsOnly)
                    .iter()
                    .for_each(|it| it.signal(signal));
                Some(Reply::Done)
            }
            (_, Some(_)) => Some(Reply::refusal("only its terminal can answer that")),
            (_, None) => Some(Reply::refusal("it has ended")),
        }
    }
}
