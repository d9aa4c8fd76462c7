//! A named terminal's shell. It runs one command at a time, each for a job of its own.
//!
//! The shell's integration prints [marks](marks) around every command. What lies between them is
//! relayed to that command's job, which is then told how the command ended.

mod interrupting;
mod keys;
mod marks;
mod variables;

use super::{Ready, Started, Workload, open_tty, signal_children, view};
use crate::activity::ActivityWatch;
use crate::child::{self, LaunchFailure};
use crate::clients::{Asker, ClientId};
use crate::context::Context;
use crate::life::{self, Event};
use crate::relay::Relay;
use crate::tty::{READS_A_TURN, Tty};
use crate::{Plan, ShellPlan, stages};
use interrupting::{Interrupting, Order};
use keys::PendingKeys;
use marks::{Mark, Marks, Piece};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};
use variables::Variables;
use xjob_common::control::{Acceptance, Reply, Request, TerminalOrder};
use xjob_common::log::{LogWriter, Stream};
use xjob_common::sandbox::Method;
use xjob_common::secrets::assignments;
use xjob_common::state::{Activity, exit_status};
use xjob_common::terminal::{CommandEnd, ShellState, TypedCommand};
use xjob_common::units::Delay;
use xjob_common::{Job, JobId, store};
use xjob_sys::StatusCode;
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable, earliest, is_due};
use xjob_sys::pty::END_OF_INPUT;
use xjob_sys::tree::{Lineage, Nested, Process, Table};
use xjob_sys::{Exit, Ignore, Pid, Signal};
use xjob_text::Offset;
use xjob_text::terminal::{LEAVE_FULL_SCREEN, Trail};

/// Goes to the end of the line and clears it. The space keeps what follows out of the history.
const CLEAR_LINE: &[u8] = b"\x05\x15 ";
/// The shell's integration binds these to set the line aside, and to put it back.
const KEEP_LINE: &[u8] = b"\x1ek";
const RESTORE_LINE: &[u8] = b"\x1er";
const INTERRUPT: &[u8] = b"\x03";
const OVER_THE_TRIGGER: &str = "\x1b[A\r\x1b[K";
const SHOW_CURSOR: &[u8] = b"\x1b[?25h";
/// What a job has for the text of a command that was typed privately.
const NOT_RECORDED: &str = "(not recorded)";
const HALF_TYPED: &str =
    "someone has typed half a command at the terminal's prompt; finish it, or clear it with Ctrl-C";
const BUSY_WITH_TYPED: &str = "the terminal is busy with a typed command";
/// With its folder and escapes, it fits an empty pipe.
const LONGEST_TYPED: usize = 8000;
/// Each takes a descriptor in the command's supervisor.
const MOST_SUSPENDED: usize = 100;

const PROMPT_TIMEOUT: Duration = Duration::from_millis(300);
const EDITOR_TIMEOUT: Duration = Duration::from_secs(1);
const KEEPING_TIMEOUT: Duration = Duration::from_secs(5);
const START_TIMEOUT: Duration = Duration::from_secs(15);
const RECORDING_TIMEOUT: Duration = Duration::from_secs(3);

/// Where the shell stands between two prompts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    /// The shell has shown no prompt yet.
    Starting,
    AtPrompt,
    /// A prompt is due. If none has come by then, the shell is taken to be reading all the same.
    BeforePrompt(Instant),
    /// The prompt is being made, and what is typed before the line editor runs is echoed twice.
    /// A shell that has started no editor by then has none.
    Prompting(Instant),
    /// The shell has been asked to set a half-typed line aside, and must have done so by then.
    Keeping(Instant),
    /// The line that runs the job's command has been typed, and must start by then.
    Triggered(Instant),
    /// A person has entered a command. Its output is held until its job comes, or until then.
    AwaitingJob(Instant),
    Running,
    OutputOver,
}

/// The command that the shell runs for a job, or is about to.
struct Command {
    /// Absent once the job's supervisor has gone.
    asker: Option<Asker>,
    job: JobId,
    text: String,
    expect_quiet: bool,
    /// Where its output will go, until that starts.
    feed: Option<pipe::Writer>,
    /// Input that was sent before it had started.
    early_input: Vec<u8>,
    /// It has been sent input, some of which it may leave unread.
    has_input: bool,
    /// The grace, once it has been asked to stop.
    stop: Option<Delay>,
    interrupting: Option<Interrupting>,
    /// The activity and its reason, as its job last heard them.
    activity: (Activity, Option<String>),
    /// Its job hears this once it has all the output, and after a stop once the processes have gone.
    end: Option<CommandEnd>,
}

impl Command {
    fn is_waiting(&self) -> bool {
        self.feed.is_some()
    }
}

pub struct Shell {
    /// The shell itself, or bubblewrap above it.
    pub child: Option<Pid>,
    /// The shell, if it runs below bubblewrap.
    wrapped: Option<Pid>,
    /// The shell has been killed, to make way for a new one.
    is_restarting: bool,
    tty: Tty,
    trigger: String,
    marks: Marks,
    step: Step,
    command: Option<Command>,
    cwd: Option<String>,
    /// It leads to the process that makes jobs of typed commands, and does not block.
    recorder: Option<pipe::Writer>,
    keys: PendingKeys,
    variables: Variables,
    /// Where in the log the echo of the command that is being typed begins.
    echo_start: Option<Offset>,
    /// The running command's text must not be stored.
    is_private: bool,
    /// The statuses of the running command's last pipeline, if one failed.
    stages: Vec<u8>,
    /// What the running command's output has left on the screen.
    trail: Trail,
    /// What ran in the background when the last command ended.
    older: Vec<Process>,
}

/// What the loop calls.
impl Shell {
    pub fn start(
        job: &Job,
        plan: &Plan,
        own: &ShellPlan,
        log: &mut LogWriter,
        recorder: Option<pipe::Writer>,
    ) -> Result<Started, LaunchFailure> {
        let variables = Variables::open(&job.dir.shell_variables(), plan.secret_names.clone());
        let variables =
            variables.map_err(|error| LaunchFailure::own("cannot make a pipe", &error))?;
        let tty = open_tty(own.window)?;
        let child = child::start(&job.spec, &plan.program, &[], child::Stdin::Pty(&tty.pty))?.pid;
        own.scrollback.chunks(64 << 10).for_each(|chunk| log.append(Stream::Stdout, chunk));

        let input = tty.pty.input();
        let shell = Self {
            child: Some(child),
            wrapped: None,
            is_restarting: false,
            tty,
            trigger: own.trigger.clone(),
            marks: Marks::new(&own.secret),
            step: Step::Starting,
            command: None,
            cwd: None,
            recorder,
            keys: PendingKeys::default(),
            variables,
            echo_start: None,
            is_private: false,
            stages: Vec::new(),
            trail: Trail::default(),
            older: Vec::new(),
        };
        let (workload, lineage) = (Workload::Shell(shell.into()), lineage_of(child));
        Ok(Started { workload, outputs: Vec::new(), input, lineage, window: Some(own.window) })
    }

    pub fn enlist<'a, Label: From<Ready>>(&'a self, context: &Context, poll: &mut Poll<'a, Label>) {
        if self.may_read(context) {
            poll.readable(Ready::Readable.into(), self.tty.pty.source());
        }
        self.tty.input.enlist(poll, Ready::Writable.into());
        poll.readable(Ready::Variables.into(), self.variables.source());
    }

    pub fn deadline(&self) -> Option<Instant> {
        let step = match self.step {
            Step::BeforePrompt(at)
            | Step::Prompting(at)
            | Step::Keeping(at)
            | Step::Triggered(at)
            | Step::AwaitingJob(at) => Some(at),
            Step::Starting | Step::AtPrompt | Step::Running | Step::OutputOver => None,
        };
        let interrupting = self.command.as_ref().and_then(|command| command.interrupting.as_ref());
        earliest([step, interrupting.filter(|_| self.child.is_some()).map(Interrupting::deadline)])
    }

    pub fn handle(&mut self, context: &mut Context, ready: Ready) {
        match ready {
            Ready::Writable => self.tty.input.flush(),
            Ready::Variables => self.learn_secrets(context),
            _ => self.read_tty(context, false),
        }
    }

    pub fn keep_time(&mut self, context: &mut Context) {
        match self.step {
            Step::Prompting(at) if is_due(Some(at)) || !self.tty.pty.input_mode().reads_lines => {
                self.step = Step::AtPrompt
            }
            Step::BeforePrompt(at) if is_due(Some(at)) => self.step = Step::AtPrompt,
            Step::AwaitingJob(at) if is_due(Some(at)) => self.step = Step::Running,
            Step::Triggered(at) if is_due(Some(at)) => {
                self.step = Step::AtPrompt;
                self.tty.input.send_instead(INTERRUPT);
                let reason =
                    "the terminal's shell did not take it; close the terminal with `xstop --term`";
                self.turn_away(context, reason);
            }
            Step::Keeping(at) if is_due(Some(at)) => {
                self.step = Step::AtPrompt;
                self.turn_away(context, HALF_TYPED);
            }
            _ => {}
        }
        self.follow_output(context);
        self.trigger(context);
        self.interrupt_command();
        self.report_end(context);
        self.record_state(context);
    }

    /// The shell takes its command with it. `None` if a new shell runs in its place.
    pub fn on_exit(&mut self, context: &mut Context, exit: Exit) -> Option<Event> {
        self.read_tty(context, true);
        self.child = None;
        if std::mem::take(&mut self.is_restarting)
            && context.phase.is_working()
            && self.restart(context)
        {
            return None;
        }
        let terminal_closed = matches!(context.phase, life::Phase::Stopping(_));
        let exit_code = Some(match exit {
            Exit::Code(code) => code,
            Exit::Signal(signal) => signal.shell_status(),
        });
        self.end_command(
            context,
            CommandEnd { exit_code, terminal_closed, ..CommandEnd::default() },
        );
        Some(Event::CommandEnded(Some(exit)))
    }

    /// An interactive shell ignores TERM.
    pub fn hang_up(&self) {
        self.pid()
            .inspect(|shell| shell.signal(Signal::HANG_UP).ignore("the stop goes on to KILL"));
    }

    pub fn on_request(
        &mut self,
        context: &mut Context,
        asker: Asker,
        request: Request,
    ) -> Option<Reply> {
        let is_commands = self.runs_for(asker.client);
        Some(match request {
            Request::RunCommand(order) => match self.accept(context, asker, order) {
                Ok(acceptance) => Reply::Accepted(acceptance),
                Err(error) => Reply::refusal(error.to_string()),
            },
            Request::StopCommand { grace } => {
                is_commands.then(|| self.stop_command(grace));
                return None;
            }
            Request::Input { bytes, eof } => match self.on_input(context, is_commands, &bytes, eof)
            {
                Ok(log_end) => Reply::Sent { log_end },
                Err(reason) => Reply::refusal(reason),
            },
            Request::InputMode => Reply::InputMode(self.tty.pty.input_mode()),
            Request::View { size } => {
                view(&mut self.tty, context, asker.client, Some(size));
                return None;
            }
            Request::Signal { signal } if is_commands => {
                self.command_processes(&Table::read()).iter().for_each(|it| it.signal(signal));
                Reply::Done
            }
            Request::Signal { signal } => {
                signal_children(context, signal);
                Reply::Done
            }
            _ => Reply::refusal("a named terminal cannot do that"),
        })
    }

    pub fn on_departure(&mut self, context: &mut Context, client: ClientId) {
        view(&mut self.tty, context, client, None);
        if self.runs_for(client) {
            // Its job is lost, and nothing else would free the terminal.
            self.command.iter_mut().for_each(|command| command.asker = None);
            self.stop_command(context.job().spec.grace);
        }
    }

    pub fn minds_silence(&self) -> bool {
        self.is_command_reading() && self.command.iter().all(|command| !command.expect_quiet)
    }

    pub fn report_activity(
        &mut self,
        context: &mut Context,
        activity: Activity,
        reason: Option<String>,
        is_news: bool,
    ) {
        let is_due = |command: &&mut Command| {
            is_news || (command.activity.0, &command.activity.1) != (activity, &reason)
        };
        if let Some(command) = self.command.as_mut().filter(is_due) {
            command.activity = (activity, reason.clone());
            if let Some(asker) = command.asker {
                context.clients.reply(asker, Reply::Activity { activity, reason, is_news });
            }
        }
    }

    pub fn older_groups(&self) -> Vec<Pid> {
        self.older.iter().filter_map(|process| process.group).collect()
    }
}

/// Where things stand.
impl Shell {
    /// Absent once the shell has ended.
    fn pid(&self) -> Option<Pid> {
        self.child.map(|child| self.wrapped.unwrap_or(child))
    }

    fn is_running_command(&self) -> bool {
        matches!(self.step, Step::AwaitingJob(_) | Step::Running | Step::OutputOver)
    }

    fn is_busy(&self) -> bool {
        self.command.is_some() || self.is_running_command()
    }

    fn is_awaiting_job(&self) -> bool {
        matches!(self.step, Step::AwaitingJob(_))
    }

    fn may_read(&self, context: &Context) -> bool {
        !context.attempt.capture.is_held_up() && !self.is_awaiting_job()
    }

    fn runs_for(&self, client: ClientId) -> bool {
        self.command.iter().flat_map(|command| command.asker).any(|asker| asker.client == client)
    }

    /// At any other time, the shell itself would read the command's input.
    fn is_command_reading(&self) -> bool {
        self.step == Step::Running
            && self.command.as_ref().is_some_and(|command| command.end.is_none())
    }

    fn record_state(&self, context: &mut Context) {
        let (busy, command) = (self.is_busy(), self.command.as_ref().map(|command| command.job));
        let now = self.cwd.clone().map(|cwd| ShellState { cwd, busy, command });
        if context.job().state.shell != now {
            context.change_state().shell = now;
        }
    }

    fn learn_secrets(&mut self, context: &mut Context) {
        context.log.keep_secret(&self.variables.secrets());
    }

    /// All the terminal's processes, but for bubblewrap's own.
    fn processes(&self, table: &Table) -> Vec<Process> {
        let mut processes = table.below(Pid::current(), Nested::SupervisorsOnly);
        processes.retain(|process| self.wrapped.is_none() || process.group != self.child);
        processes
    }

    fn note_older(&mut self, table: &Table) {
        let (mut older, shell) = (self.processes(table), self.pid());
        older.retain(|process| process.group != shell);
        self.older = older;
    }

    /// The current command's processes. Background processes of earlier commands are left out.
    fn command_processes(&self, table: &Table) -> Vec<Process> {
        let Some(shell) = self.pid() else { return Vec::new() };
        let is_older = |process: &&Process| {
            self.older.iter().any(|older| (older.pid, older.birth) == (process.pid, process.birth))
        };
        let with_descendants = |older: &Process| {
            table.below(older.pid, Nested::Enter).into_iter().map(|it| it.pid).chain([older.pid])
        };
        let mut processes = self.processes(table);
        let others: Vec<Pid> =
            processes.iter().filter(is_older).flat_map(with_descendants).chain([shell]).collect();
        // With no command left, the shell's own group is its prompt's helpers.
        let has_ended = self.command.as_ref().is_some_and(|command| command.end.is_some());
        processes.retain(|it| !(others.contains(&it.pid) || has_ended && it.group == Some(shell)));
        processes
    }
}

/// A command, from its job's request to its start.
impl Shell {
    fn accept(
        &mut self,
        context: &mut Context,
        asker: Asker,
        order: TerminalOrder,
    ) -> io::Result<Acceptance> {
        context.log.keep_secret(&order.secrets);
        self.variables.secret_names.include(order.secret_names);
        self.learn_secrets(context);

        let refuse = |reason: &str| Err(io::Error::other(reason));
        let Some(shell) = self.pid().filter(|_| context.phase.is_working()) else {
            return refuse("the terminal is closing");
        };
        let job = Job::load(&context.home, order.job).map_err(io::Error::other)?;
        let is_typed = job.spec.terminal.as_ref().is_some_and(|part| part.typed);
        if let Some(command) = &self.command {
            return refuse(&format!("the terminal is busy with job {}", command.job));
        } else if is_typed != self.is_awaiting_job() || !is_typed && self.is_busy() {
            return refuse(BUSY_WITH_TYPED);
        } else if !is_typed {
            // The command was judged in that folder.
            if self.cwd.as_ref() != job.spec.terminal.as_ref().map(|part| &part.cwd) {
                return refuse("the terminal has changed its folder meanwhile; try again");
            }
            let text = std::fs::read(job.dir.script())?;
            store::replace(&context.job().dir.shell_files().join("command"), &text)?;
            store::remove(&job.dir.script()).ignore("its supervisor removes it at the end");
        }
        self.command = Some(Command {
            asker: Some(asker),
            job: order.job,
            text: job.spec.command,
            expect_quiet: job.spec.expect_quiet,
            feed: Some(xjob_sys::bell::fifo_to_write(&job.dir.feed())?),
            early_input: Vec::new(),
            has_input: false,
            stop: None,
            interrupting: None,
            activity: Default::default(),
            end: None,
        });
        context.attempt.activity = ActivityWatch::new(order.silences, self.tty.pty.input());
        if is_typed {
            self.start_output(context);
        }
        self.record_state(context);
        context.publish();
        let (older_groups, secrets) = (self.older_groups(), context.log.secrets().clone());
        Ok(Acceptance { shell, supervisor: Pid::current(), older_groups, secrets })
    }

    /// At a prompt, types what comes next: a waiting command's trigger, or a line that was set aside.
    fn trigger(&mut self, context: &mut Context) {
        if self.step != Step::AtPrompt {
            return;
        }
        match self.command.as_ref().filter(|command| command.is_waiting()) {
            None if self.keys.held.is_none() => {}
            Some(Command { stop: Some(_), .. }) => self.end_command(context, CommandEnd::default()),
            _ if self.keys.take_line_ends() => {
                self.step = Step::BeforePrompt(Instant::now() + PROMPT_TIMEOUT)
            }
            None => {
                let keys = [RESTORE_LINE, &self.keys.held.take().unwrap_or_default()].concat();
                self.keys.press(&keys);
                self.tty
                    .input
                    .send(&keys)
                    .ignore("a shell at its prompt has read all earlier input");
            }
            Some(_) if self.keys.is_continued => self.turn_away(context, HALF_TYPED),
            Some(_) if self.keys.is_inside_line() => {
                self.step = Step::Keeping(Instant::now() + KEEPING_TIMEOUT);
                self.tty
                    .input
                    .send(KEEP_LINE)
                    .ignore("the command is turned away if no mark follows");
            }
            Some(_) => {
                self.step = Step::Triggered(Instant::now() + START_TIMEOUT);
                self.tty.input.send_instead(&[CLEAR_LINE, self.trigger.as_bytes(), b"\r"].concat());
            }
        }
    }

    /// Ends a job whose command has not started.
    fn turn_away(&mut self, context: &mut Context, reason: &str) {
        if self.command.as_ref().is_some_and(Command::is_waiting) {
            let (exit_code, launch_error) = (Some(exit_status::OWN_FAILURE), Some(reason.into()));
            self.end_command(
                context,
                CommandEnd { exit_code, launch_error, ..CommandEnd::default() },
            );
        }
    }

    fn start_output(&mut self, context: &mut Context) {
        (self.step, self.trail) = (Step::Running, Trail::default());
        let Some(command) = &mut self.command else { return };
        if let Some(Ok(relay)) = command.feed.take().map(Relay::new) {
            context.attempt.capture.relay_to(relay);
        }
        let early_input = std::mem::take(&mut command.early_input);
        // The shell may have removed the note of it, at the prompt before.
        command.has_input = false;
        if !early_input.is_empty() && self.note_input(context).is_ok() {
            self.tty.input.send(&early_input).ignore("the trigger has emptied the queue");
        }
        context.attempt.activity.restart();
    }

    /// Returns where in the log the answer begins.
    fn on_input(
        &mut self,
        context: &mut Context,
        is_commands: bool,
        bytes: &[u8],
        eof: bool,
    ) -> Result<Offset, &'static str> {
        // Before the look at the shell, which checks for this note after marking the command's end.
        if is_commands {
            self.note_input(context)
                .map_err(|_| "its terminal cannot write to the job directory")?;
        }
        // What it printed before the input must not pass for its answer.
        self.read_tty(context, false);
        context.attempt.activity.restart();
        let log_end = context.log.end();
        let with_end = || bytes.iter().chain(END_OF_INPUT.iter().filter(|_| eof));

        if is_commands && !self.is_command_reading() {
            let waiting = self.command.as_mut().filter(|command| command.is_waiting());
            waiting.ok_or("it has ended")?.early_input.extend(with_end());
            return Ok(log_end);
        } else if !is_commands {
            if !self.is_running_command()
                && let Some(held) = &mut self.keys.held
            {
                held.extend(with_end());
                return Ok(log_end);
            } else if self.step == Step::AtPrompt && self.keys.is_empty() {
                // The prompt itself, and what was printed in the background, is no echo.
                self.echo_start = Some(log_end);
            }
            self.keys.press(bytes);
        }
        self.tty.type_in(bytes, eof).map(|()| log_end).map_err(|why| why.reason())
    }

    /// Has the shell drop what the command leaves unread, since no policy has judged that.
    fn note_input(&mut self, context: &Context) -> io::Result<()> {
        if let Some(command) = self.command.as_mut().filter(|command| !command.has_input) {
            store::replace(&context.job().dir.shell_files().join("input"), b"")?;
            command.has_input = true;
        }
        Ok(())
    }
}

/// The shell's output, and the marks in it.
impl Shell {
    /// With `to_the_end`, a slow reader is no reason to stop.
    pub fn read_tty(&mut self, context: &mut Context, to_the_end: bool) {
        for _ in 0..READS_A_TURN {
            let output =
                if to_the_end || self.may_read(context) { self.tty.read() } else { Vec::new() };
            if output.is_empty() {
                return;
            }
            self.marks.feed(&output);
            self.follow_output(context);
        }
    }

    fn follow_output(&mut self, context: &mut Context) {
        while !self.is_awaiting_job() {
            match self.marks.next() {
                Some(Piece::Output(mut output)) => {
                    if self.is_private {
                        xjob_text::blot_titles(&mut output);
                    }
                    self.trail.follow(&output);
                    context.take_output(&output);
                }
                Some(Piece::Mark(mark)) => self.on_mark(context, mark),
                None => return,
            }
        }
    }

    fn on_mark(&mut self, context: &mut Context, mark: Mark) {
        let (is_triggered, now) = (matches!(self.step, Step::Triggered(_)), Instant::now());
        match mark {
            Mark::Start if is_triggered => {
                // The shell has read the text, which may hold a secret.
                let stored = context.job().dir.shell_files().join("command");
                store::remove(&stored).ignore("the next command replaces it");
                if let Some(Command { job, text, .. }) = &self.command {
                    let lines =
                        text.lines().map(xjob_text::printable).collect::<Vec<_>>().join("\r\n");
                    let heading =
                        format!("{OVER_THE_TRIGGER}\x1b[2m[{job}]\x1b[m \x1b[1m{lines}\x1b[m\r\n");
                    context.take_output(heading.as_bytes());
                }
                self.start_output(context);
            }
            Mark::Typed(text) if !is_triggered => self.on_typed(context, &text, false),
            Mark::TypedPrivately(text) if !is_triggered => self.on_typed(context, &text, true),
            Mark::Continuation => self.keys.is_continued = true,
            Mark::Kept => {
                self.keys.held.get_or_insert_default();
                if matches!(self.step, Step::Keeping(_)) {
                    self.keys.forget();
                    self.step = Step::BeforePrompt(now + PROMPT_TIMEOUT);
                    // This also ends a search of the history, or vi's command mode.
                    self.tty.input.send_instead(INTERRUPT);
                }
            }
            Mark::Stages(answer) => self.stages = stages::parse(&answer),
            Mark::OutputOver if self.step == Step::Running => {
                self.step = Step::OutputOver;
                self.end_output(context);
            }
            Mark::Done { status, cwd } if !is_triggered => {
                self.on_done(context, status, cwd, Step::BeforePrompt(now + PROMPT_TIMEOUT));
            }
            Mark::Prompt { status, cwd } if !is_triggered => {
                self.on_done(context, status, cwd, Step::Prompting(now + EDITOR_TIMEOUT));
            }
            _ => {}
        }
    }

    fn on_typed(&mut self, context: &mut Context, text: &str, is_private: bool) {
        if self.is_running_command() {
            return;
        }
        self.keys.account_for(text);
        let (log, echo_start) = (&mut context.log, self.echo_start.take());
        log.keep_secret(&self.variables.secret_names.values_in(assignments(text)));
        self.is_private = is_private;
        let text = if is_private {
            echo_start.into_iter().for_each(|start| log.blot_out_from(start));
            NOT_RECORDED.into()
        } else {
            xjob_text::clip(&log.secrets().mask(text.trim()), LONGEST_TYPED)
        };

        // The person was first, though a command from xjob may have been let in meanwhile.
        self.turn_away(context, BUSY_WITH_TYPED);
        self.report_end(context);
        let typed = TypedCommand { text, cwd: self.cwd.clone().unwrap_or_default() };
        let tell = |pipe: &mut pipe::Writer| {
            store::json_line(&typed).and_then(|line| pipe.write_all(&line))
        };
        self.step = match self.recorder.as_mut().map(tell) {
            Some(Ok(())) => Step::AwaitingJob(Instant::now() + RECORDING_TIMEOUT),
            _ => Step::Running,
        };
    }

    fn on_done(&mut self, context: &mut Context, status: StatusCode, cwd: String, next: Step) {
        let sandbox = context.job().spec.sandbox.as_ref();
        if self.step == Step::Starting && sandbox.is_some_and(|it| it.method == Method::Bubblewrap)
        {
            // At its first prompt, a shell has its terminal's foreground.
            self.wrapped = self.tty.pty.foreground();
        }
        self.learn_secrets(context);
        if self.child.is_none() {
            return;
        }
        let before = std::mem::replace(&mut self.step, next);
        // After a command, keys that were typed ahead may be on the line by now.
        if matches!(before, Step::AtPrompt | Step::Prompting(_)) {
            self.keys.forget();
        }
        self.keys.is_continued = false;
        (self.echo_start, self.is_private, self.cwd) = (Some(context.log.end()), false, Some(cwd));

        if matches!(before, Step::Running | Step::OutputOver) {
            // What has come since the output ended is the shell's own.
            if before == Step::OutputOver {
                self.trail = Trail::default();
            }
            let stages = std::mem::take(&mut self.stages);
            self.end_command(
                context,
                CommandEnd { exit_code: Some(status), stages, ..CommandEnd::default() },
            );
        } else if before == Step::Starting && self.command.is_none() {
            self.note_older(&Table::read());
        }
    }
}

/// A command's end.
impl Shell {
    fn end_output(&mut self, context: &mut Context) {
        context.attempt.capture.close_relays();
        let (trail, command) = (std::mem::take(&mut self.trail), self.command.as_ref());
        if trail.is_full_screen && command.is_some_and(|command| command.stop.is_some()) {
            context.take_output(&[LEAVE_FULL_SCREEN, SHOW_CURSOR].concat());
        } else if trail.is_inside_line() {
            // Or the prompt would be drawn over it, and hide it in the scrollback.
            context.take_output(b"\r\n");
        }
        if command.is_some_and(|command| command.has_input) {
            self.tty.input.send_instead(b"");
        }
    }

    fn end_command(&mut self, context: &mut Context, end: CommandEnd) {
        self.end_output(context);
        if let Some(command) = &mut self.command {
            command.feed = None;
            command.end.get_or_insert(end);
        }
    }

    /// Tells the command's job of the end, once nothing more is to come.
    fn report_end(&mut self, context: &mut Context) {
        // If the shell has ended, the next command must find that on record.
        let is_closing = self.child.is_none() && context.job().is_running();
        let is_over = |command: &Command| {
            command.end.is_some() && (command.interrupting.is_none() || self.child.is_none())
        };
        if is_closing
            || context.attempt.capture.is_relaying()
            || !self.command.as_ref().is_some_and(is_over)
        {
            return;
        }
        let table = Table::read();
        let processes = self.command_processes(&table).into_iter();
        let suspended =
            processes.filter(|it| it.is_suspended).map(|it| it.pid).take(MOST_SUSPENDED).collect();
        self.note_older(&table);
        let command = self.command.take();

        // Whoever hears of the end may send the next command at once.
        self.record_state(context);
        context.publish();
        if let Some(Command { asker: Some(asker), end: Some(end), .. }) = command {
            context.clients.reply(asker, Reply::Ended(CommandEnd { suspended, ..end }));
        }
    }

    fn stop_command(&mut self, grace: Delay) {
        if let Some(command) = &mut self.command {
            command.interrupting.iter_mut().for_each(|interrupting| interrupting.hurry(grace));
            command.stop = Some(grace);
        }
    }

    fn interrupt_command(&mut self) {
        let (Some(shell), Some(command)) = (self.pid(), &mut self.command) else { return };
        if command.is_waiting() {
            return;
        } else if command.interrupting.is_none() && command.end.is_none() {
            command.interrupting = command.stop.map(Interrupting::begin);
        }
        let is_at_prompt = command.end.is_some();
        let Some(mut interrupting) = command.interrupting.take_if(|it| is_due(Some(it.deadline())))
        else {
            return;
        };
        match interrupting.advance(shell, &self.command_processes(&Table::read()), is_at_prompt) {
            Order::Over => return,
            Order::Wait => {}
            Order::Interrupt => {
                // A shell goes on with its list after a program that survives or handles Ctrl-C,
                // unless it has been interrupted itself.
                if self.tty.pty.foreground() != Some(shell) {
                    shell.signal(Signal::INTERRUPT).ignore("the shell may have ended");
                }
                self.tty.input.send_instead(INTERRUPT);
            }
            Order::RestartShell => {
                self.is_restarting = true;
                shell.signal_group(Signal::KILL).ignore("the shell may have ended");
            }
        }
        self.command.as_mut().map(|command| command.interrupting.insert(interrupting));
    }

    /// Returns whether a new shell runs in the place of the one that has just been reaped.
    fn restart(&mut self, context: &mut Context) -> bool {
        self.end_command(context, CommandEnd { shell_restarted: true, ..CommandEnd::default() });
        context
            .take_output(b"\r\n[xjob restarted this shell, since its command would not end]\r\n");
        (self.step, self.wrapped, self.keys) = (Step::Starting, None, PendingKeys::default());
        if let Some(cwd) = self.cwd.as_ref().filter(|cwd| Path::new(cwd).is_dir()) {
            context.plan.program.cwd = cwd.into();
            context.plan.program.environment.push(("XJOB_START".into(), cwd.into()));
        }
        let started = child::start(
            &context.job().spec,
            &context.plan.program,
            &[],
            child::Stdin::Pty(&self.tty.pty),
        );
        self.child = started.ok().map(|shell| shell.pid);
        self.child
            .inspect(|&shell| context.change_state().process = Some(lineage_of(shell)))
            .is_some()
    }
}

fn lineage_of(shell: Pid) -> Lineage {
    Lineage { has_own_session: true, ..Lineage::of_child(shell, None) }
}
