//! What a job runs. Each kind owns its state, and the loop knows only this enum.

mod process;
pub mod remote;
mod shell;
mod terminal_command;

use crate::WorkloadPlan;
use crate::child::LaunchFailure;
use crate::clients::{Asker, ClientId};
use crate::context::Context;
use crate::lent::Lent;
use crate::life::Event;
use crate::record::Record;
use crate::spool::Spool;
use crate::stopping::{Manner, Stopping, Targets};
use crate::tty::Tty;
use process::Process;
use remote::Remote;
use shell::Shell;
use std::io::ErrorKind;
use std::time::Instant;
use terminal_command::TerminalCommand;
use xjob_common::control::{Reply, Request};
use xjob_common::spec::Spec;
use xjob_common::state::{Activity, End};
use xjob_sys::activity::Input;
use xjob_sys::pipe;
use xjob_sys::poll::Poll;
use xjob_sys::pty::WindowSize;
use xjob_sys::tree::{self, Lineage, Nested, descendants};
use xjob_sys::{Exit, Pid};

pub enum Workload {
    /// It could not be started.
    Failed(LaunchFailure),
    Process(Box<Process>),
    /// The interactive shell of a named terminal.
    Shell(Box<Shell>),
    /// A command that such a shell runs. It is no child of this supervisor.
    TerminalCommand(Box<TerminalCommand>),
    Remote(Box<Remote>),
}

pub struct Started {
    pub workload: Workload,
    /// The job's stdout and, if it is split, its stderr. A pty is read by its workload.
    pub outputs: Vec<pipe::Reader>,
    /// What its processes block on when they wait for input.
    pub input: Option<Input>,
    pub lineage: Lineage,
    pub window: Option<WindowSize>,
}

/// What a poll reports for a workload.
#[derive(Clone, Copy)]
pub enum Ready {
    /// Its pty has output, or its terminal or its driver has something to say.
    Readable,
    /// There is room for input that is waiting.
    Writable,
    /// Its piped input has more.
    Producer,
    /// Its shell has written its variables.
    Variables,
    /// A suspended process of a terminal's command has ended.
    SuspendedEnded,
}

impl Workload {
    /// What a pending job has.
    pub fn waiting(spool: Option<Spool>) -> Self {
        Self::Process(Process::waiting(spool).into())
    }

    /// Starts what is to take the place of this one, which is [waiting](Self::waiting).
    pub fn start_next(
        &mut self,
        context: &mut Context,
        lent: &mut Lent,
        is_first: bool,
    ) -> Result<Started, LaunchFailure> {
        let Context { home, plan, log, events, record: Record { job, .. }, .. } = context;
        let started = match (&plan.workload, self) {
            (WorkloadPlan::Process(process), Self::Process(waiting)) => {
                let stdin = lent.stdin(is_first);
                let stdin = stdin.map_err(|it| LaunchFailure::own("cannot pass on stdin", &it))?;
                waiting.start(job, &plan.program, process, stdin)
            }
            (WorkloadPlan::Shell(shell), _) => {
                Shell::start(job, plan, shell, log, events.take_helper())
            }
            (WorkloadPlan::TerminalCommand(terminal), _) => {
                TerminalCommand::start(job, plan, &home.job(*terminal), log)
            }
            (WorkloadPlan::Remote(remote), _) => {
                let remote = remote.clone();
                return Remote::start(context, remote);
            }
            (WorkloadPlan::Process(_), _) => {
                Err(LaunchFailure::own("cannot start again", &ErrorKind::Unsupported.into()))
            }
        };
        if let WorkloadPlan::Shell(shell) = &mut plan.workload {
            shell.scrollback = Vec::new();
        }
        started
    }

    pub fn enlist<'a, Label: From<Ready>>(&'a self, context: &Context, poll: &mut Poll<'a, Label>) {
        match self {
            Self::Failed(_) => {}
            Self::Process(process) => process.enlist(context, poll),
            Self::Shell(shell) => shell.enlist(context, poll),
            Self::TerminalCommand(command) => command.enlist(poll),
            Self::Remote(remote) => remote.enlist(context, poll),
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        match self {
            Self::Shell(shell) => shell.deadline(),
            Self::Remote(remote) => remote.deadline(),
            Self::Failed(_) | Self::Process(_) | Self::TerminalCommand(_) => None,
        }
    }

    pub fn handle(&mut self, context: &mut Context, ready: Ready) -> Vec<Event> {
        match self {
            Self::Failed(_) => Vec::new(),
            Self::Process(process) => Vec::from_iter(process.handle(context, ready)),
            Self::Shell(shell) => {
                shell.handle(context, ready);
                Vec::new()
            }
            Self::TerminalCommand(command) => command.handle(context),
            Self::Remote(remote) => remote.handle(context, ready),
        }
    }

    /// Does what is due. Call it in every turn of the loop.
    pub fn keep_time(&mut self, context: &mut Context) {
        match self {
            Self::Failed(_) | Self::Process(_) | Self::Remote(_) => {}
            Self::Shell(shell) => shell.keep_time(context),
            Self::TerminalCommand(command) => command.keep_time(context),
        }
    }

    /// The command's id, for as long as it is a child that has not been reaped.
    pub fn child(&self) -> Option<Pid> {
        match self {
            Self::Process(process) => process.child,
            Self::Shell(shell) => shell.child,
            Self::Failed(_) | Self::TerminalCommand(_) | Self::Remote(_) => None,
        }
    }

    /// Call it when [`Self::child`] has been reaped.
    pub fn on_exit(&mut self, context: &mut Context, exit: Exit) -> Option<Event> {
        match self {
            Self::Process(process) => process.on_exit(context),
            Self::Shell(shell) => return shell.on_exit(context, exit),
            Self::Failed(_) | Self::TerminalCommand(_) | Self::Remote(_) => {}
        }
        Some(Event::CommandEnded(Some(exit)))
    }

    /// Whether the job has processes that are not below this supervisor.
    pub fn runs_elsewhere(&self) -> bool {
        match self {
            Self::TerminalCommand(command) => command.has_processes(),
            Self::Remote(remote) => remote.is_driven(),
            Self::Failed(_) | Self::Process(_) | Self::Shell(_) => false,
        }
    }

    /// The processes that a stop must end, and those that it leaves alone.
    pub fn processes(&self, spec: &Spec, nested: Nested) -> Targets {
        // What a client leaves running, such as ssh's shared connection, is the user's.
        if spec.remote.is_some() {
            return Targets::default();
        }
        let mut to_end = descendants(Pid::current(), nested);
        if let Self::TerminalCommand(command) = self {
            to_end.extend(command.suspended_processes(nested));
        }
        Targets { spared: spec.spare.take_from(&mut to_end, self.child()), to_end }
    }

    /// `None` if ending the command is the work of its terminal or its engine.
    pub fn begin_stop(&mut self, context: &mut Context, manner: Manner) -> Option<Stopping> {
        match self {
            Self::Remote(remote) => {
                remote.stop(context, manner);
                return None;
            }
            Self::TerminalCommand(command) if command.is_running() => {
                command.stop(manner.grace);
                return None;
            }
            Self::Shell(shell) => shell.hang_up(),
            _ => {}
        }
        Some(Stopping::begin(self.child(), &context.job().spec, manner))
    }

    /// Takes in what the job has written by now.
    pub fn drain(&mut self, context: &mut Context) {
        match self {
            Self::Process(process) => process.read_tty(context, true),
            Self::Shell(shell) => shell.read_tty(context, true),
            Self::Failed(_) | Self::TerminalCommand(_) | Self::Remote(_) => {}
        }
        context.attempt.capture.drain(&mut context.log);
    }

    /// Adds what only the workload knows of the end.
    pub fn describe_end(&mut self, context: &Context, end: &mut End) {
        match self {
            Self::Failed(failure) => {
                end.launch_error = Some(context.log.secrets().mask(&failure.message))
            }
            Self::Process(process) => end.stages = process.stages(context),
            Self::Shell(_) => {}
            Self::TerminalCommand(command) => command.describe_end(end),
            Self::Remote(_) => remote::describe_end(context, end),
        }
    }

    /// For the requests whose meaning depends on the workload. `None` if no reply is due now.
    pub fn on_request(
        &mut self,
        context: &mut Context,
        asker: Asker,
        request: Request,
    ) -> Option<Reply> {
        match self {
            Self::Failed(_) => Some(Reply::refusal("it could not start")),
            Self::Process(process) => process.on_request(context, asker, request),
            Self::Shell(shell) => shell.on_request(context, asker, request),
            Self::TerminalCommand(command) => command.on_request(context, asker, request),
            Self::Remote(remote) => Some(remote.on_request(context, request)),
        }
    }

    pub fn on_departure(&mut self, context: &mut Context, client: ClientId) {
        match self {
            Self::Process(process) => process.on_departure(context, client),
            Self::Shell(shell) => shell.on_departure(context, client),
            Self::Failed(_) | Self::TerminalCommand(_) | Self::Remote(_) => {}
        }
    }

    /// A shell's relay leads to its current command's job, and not to a launcher.
    pub fn relays_to_launcher(&self) -> bool {
        !matches!(self, Self::Shell(_))
    }

    /// The job's processes are those below this one, but for [`Self::foreign_groups`].
    pub fn root(&self) -> Pid {
        if let Self::TerminalCommand(command) = self {
            command.terminal_supervisor()
        } else {
            Pid::current()
        }
    }

    /// The process groups that a terminal's earlier commands left in the background.
    pub fn foreign_groups(&self) -> Vec<Pid> {
        match self {
            Self::Failed(_) | Self::Process(_) | Self::Remote(_) => Vec::new(),
            Self::Shell(shell) => shell.older_groups(),
            Self::TerminalCommand(command) => command.older_groups(),
        }
    }

    /// A terminal looks at its command's processes for it, since only an ancestor may.
    pub fn minds_silence(&self, context: &Context) -> bool {
        context.phase.is_working()
            && match self {
                Self::Process(_) => !context.job().spec.expect_quiet,
                Self::Shell(shell) => shell.minds_silence(),
                Self::Remote(_) => remote::minds_silence(context),
                Self::Failed(_) | Self::TerminalCommand(_) => false,
            }
    }

    pub fn report_activity(
        &mut self,
        context: &mut Context,
        activity: Activity,
        reason: Option<String>,
        is_news: bool,
    ) {
        match self {
            Self::Process(_) => context.record_activity(activity, reason, is_news),
            Self::Shell(shell) => shell.report_activity(context, activity, reason, is_news),
            // That reason would tell of the driver's processes.
            Self::Remote(_) if remote::minds_silence(context) => {
                context.record_activity(activity, None, is_news)
            }
            Self::Failed(_) | Self::TerminalCommand(_) | Self::Remote(_) => {}
        }
    }
}

fn open_tty(size: WindowSize) -> Result<Tty, LaunchFailure> {
    Tty::open(size).map_err(|error| LaunchFailure::own("cannot open a pseudo-terminal", &error))
}

/// `None` is a viewer that has left.
fn view(tty: &mut Tty, context: &mut Context, viewer: ClientId, size: Option<WindowSize>) {
    tty.view(viewer, size);
    if context.job().state.window != Some(tty.size) {
        context.change_state().window = Some(tty.size);
    }
}

/// Sends a signal to the processes below this supervisor. A nested job is a job of its own.
fn signal_children(context: &Context, signal: xjob_sys::Signal) {
    let mut processes = descendants(Pid::current(), Nested::SupervisorsOnly);
    // A container's stand-in passes for a supervisor, and passes signals on.
    processes.retain(|process| !process.is_supervisor || context.job().spec.is_in_container());
    tree::signal_groups(&processes, signal);
}
