//! A named terminal's side: running one guest's command at a time, and telling it how that went.

use super::{Command, Supervisor};
use crate::activity::ActivityWatch;
use crate::clients::ClientId;
use crate::relay::Relay;
use crate::stages;
use crate::terminal::marks::{Mark, Piece};
use crate::terminal::{Guest, Phase, Wrapped};
use std::io::{self, Write};
use std::time::{Duration, Instant};
use xjob_common::control::Reply;
use xjob_common::sandbox::Method;
use xjob_common::secrets::assignments;
use xjob_common::state::exit_status;
use xjob_common::terminal::{GuestEnd, ShellState, TypedCommand};
use xjob_common::units::Delay;
use xjob_common::{Job, JobId, store};
use xjob_sys::Pid;
use xjob_sys::poll::is_due;
use xjob_text::terminal::{LEAVE_FULL_SCREEN, Trail};

/// Goes to the end of the line and clears it, then runs the command. The shell's integration
/// defines both functions, and the space keeps the line out of its history.
const TRIGGER: &[u8] = b"\x05\x15 eval \"$(xjob_job)\"; xjob_done\r";
/// The shell's integration binds these to set the line aside, and to put it back.
const KEEP_LINE: &[u8] = b"\x1ek";
const RESTORE_LINE: &[u8] = b"\x1er";
/// What a job has for the text of a command that was typed privately.
const NOT_RECORDED: &str = "(not recorded)";
const HALF_TYPED: &str =
    "someone has typed half a command at the terminal's prompt; finish it, or clear it with Ctrl-C";
const KEEPING_PATIENCE: Duration = Duration::from_secs(5);
const OVER_THE_TRIGGER: &str = "\x1b[A\r\x1b[K";
const SHOW_CURSOR: &[u8] = b"\x1b[?25h";
pub(super) const INTERRUPT: &[u8] = b"\x03";
const PROMPT_PATIENCE: Duration = Duration::from_millis(300);
const EDITOR_PATIENCE: Duration = Duration::from_secs(1);
const START_PATIENCE: Duration = Duration::from_secs(15);
const ADOPTION_PATIENCE: Duration = Duration::from_secs(3);
/// With its folder and escapes, it fits an empty pipe.
const LONGEST_TYPED: usize = 8000;

impl Supervisor {
    pub(super) fn shell(&self) -> Option<Pid> {
        let Command::Running(child) = self.command else { return None };
        let wrapped = self.terminal.as_ref().and_then(|terminal| terminal.wrapped);
        Some(wrapped.map_or(child, |wrapped| wrapped.shell))
    }

    /// At its first prompt, a shell has its terminal's foreground.
    fn find_wrapped_shell(&mut self) {
        let sandbox = self.record.job.spec.sandbox.as_ref();
        if let (Command::Running(wrapper), Some(terminal)) = (self.command, &mut self.terminal)
            && terminal.phase == Phase::Starting
            && sandbox.is_some_and(|sandbox| sandbox.method == Method::Bubblewrap)
        {
            let shell = self.tty.as_ref().and_then(|tty| tty.pty.foreground());
            terminal.wrapped = shell.map(|shell| Wrapped { shell, wrapper });
        }
    }

    pub(super) fn type_keys(&mut self, keys: &[u8]) {
        self.keyboard.iter_mut().for_each(|keyboard| keyboard.send_instead(keys));
    }

    pub(super) fn admit(
        &mut self,
        client: ClientId,
        id: JobId,
        silences: (Delay, Delay),
    ) -> io::Result<Reply> {
        let refuse = |reason: &str| Err(io::Error::other(reason));
        let (shell, is_working) = (self.shell(), self.is_working());
        let (Some(terminal), Some(shell), true) = (&mut self.terminal, shell, is_working) else {
            return refuse("the terminal is closing");
        };
        let job = Job::load(&self.home, id).map_err(io::Error::other)?;
        let is_typed = job.spec.terminal.as_ref().is_some_and(|part| part.typed);
        if let Some(guest) = &terminal.guest {
            return refuse(&format!("the terminal is busy with job {}", guest.id));
        } else if is_typed != terminal.is_holding() || !is_typed && terminal.is_busy() {
            return refuse("the terminal is busy with a typed command");
        } else if !is_typed {
            // The command was judged in that folder.
            if terminal.cwd.as_ref() != job.spec.terminal.as_ref().map(|part| &part.cwd) {
                return refuse("the terminal has changed its folder meanwhile; try again");
            }
            let text = std::fs::read(job.dir.script())?;
            store::replace(&self.record.job.dir.shell_files().join("command"), &text)?;
            let _ = store::remove(&job.dir.script());
        }
        terminal.guest = Some(Guest {
            client: Some(client),
            id,
            command: job.spec.command,
            expect_quiet: job.spec.expect_quiet,
            feed: Some(xjob_sys::bell::fifo_to_write(&job.dir.feed())?.into()),
            early_input: Vec::new(),
            has_input: false,
            stop: None,
            interrupting: None,
            end: None,
        });
        terminal.told_activity = Default::default();
        let older_groups = terminal.older_groups();
        self.activity = ActivityWatch::new(
            silences.0,
            silences.1,
            self.tty.as_ref().and_then(|tty| tty.pty.input()),
        );
        if is_typed {
            self.start_output();
        }
        self.note_shell_state();
        self.publish();
        let secrets = self.capture.log.secrets().clone();
        Ok(Reply::Admitted { shell, supervisor: Pid::current(), older_groups, secrets })
    }

    pub(super) fn learn_secrets(&mut self) {
        if let Some(terminal) = &mut self.terminal {
            self.capture.log.keep_secret(&terminal.variables.secrets());
        }
    }

    fn start_output(&mut self) {
        let Some(terminal) = &mut self.terminal else { return };
        (terminal.phase, terminal.trail) = (Phase::Running, Trail::default());
        let Some(guest) = &mut terminal.guest else { return };
        if let Some(Ok(relay)) = guest.feed.take().map(Relay::new) {
            self.capture.relay_to(relay);
        }
        let early_input = std::mem::take(&mut guest.early_input);
        // The shell may have removed the note of it, at the prompt before.
        guest.has_input = false;
        if !early_input.is_empty() && self.note_guest_input().is_ok() {
            self.keyboard.iter_mut().for_each(|keyboard| _ = keyboard.send(&early_input));
        }
        self.activity.restart();
    }

    /// Deals with what the shell has written.
    pub(super) fn follow_shell(&mut self) {
        while let Some(terminal) = self.terminal.as_mut().filter(|terminal| !terminal.is_holding())
        {
            match terminal.marks.next() {
                Some(Piece::Output(mut output)) => {
                    if terminal.is_private {
                        xjob_text::blot_titles(&mut output);
                    }
                    terminal.trail.follow(&output);
                    self.capture.take(&output);
                }
                Some(Piece::Mark(mark)) => self.on_mark(mark),
                None => return,
            }
        }
    }

    fn on_mark(&mut self, mark: Mark) {
        let Some(terminal) = &mut self.terminal else { return };
        let is_triggered = matches!(terminal.phase, Phase::Triggered(_));
        match mark {
            Mark::Start if is_triggered => {
                // The shell has read the text, which may hold a secret.
                let _ = store::remove(&self.record.job.dir.shell_files().join("command"));
                if let Some(guest) = &terminal.guest {
                    let lines = guest.command.lines().map(xjob_text::printable).collect::<Vec<_>>();
                    let heading = format!(
                        "{OVER_THE_TRIGGER}\x1b[2m[{}]\x1b[m \x1b[1m{}\x1b[m\r\n",
                        guest.id,
                        lines.join("\r\n")
                    );
                    self.capture.take(heading.as_bytes());
                }
                self.start_output();
            }
            Mark::Typed(text) if !is_triggered => self.on_typed(&text, false),
            Mark::TypedPrivately(text) if !is_triggered => self.on_typed(&text, true),
            Mark::Continuation => terminal.keys.is_continued = true,
            Mark::Kept => {
                terminal.keys.held.get_or_insert_default();
                if matches!(terminal.phase, Phase::Keeping(_)) {
                    // This also ends a search of the history, or vi's command mode.
                    terminal.keys.forget();
                    terminal.phase = Phase::BeforePrompt(Instant::now() + PROMPT_PATIENCE);
                    self.type_keys(INTERRUPT);
                }
            }
            Mark::Stages(answer) => terminal.stages = stages::parse(&answer),
            Mark::OutputOver if terminal.phase == Phase::Running => {
                terminal.phase = Phase::OutputOver;
                self.end_output();
            }
            Mark::Done { status, cwd } if !is_triggered => {
                self.on_done(status, cwd, Phase::BeforePrompt(Instant::now() + PROMPT_PATIENCE))
            }
            Mark::Prompt { status, cwd } if !is_triggered => {
                self.on_done(status, cwd, Phase::Prompting(Instant::now() + EDITOR_PATIENCE))
            }
            _ => {}
        }
    }

    fn on_typed(&mut self, text: &str, is_private: bool) {
        let Some(terminal) = self.terminal.as_mut().filter(|it| !it.is_running_command()) else {
            return;
        };
        terminal.keys.account_for(text);
        let (log, echo_start) = (&mut self.capture.log, terminal.echo_start.take());
        log.keep_secret(&terminal.variables.secret_names.values_in(assignments(text)));
        terminal.is_private = is_private;
        let text = if is_private {
            echo_start.into_iter().for_each(|start| log.blot_out_from(start));
            NOT_RECORDED.into()
        } else {
            xjob_text::clip(&log.secrets().mask(text.trim()), LONGEST_TYPED)
        };
        // The person was first, though a command from xjob may have been let in meanwhile.
        self.turn_away_guest("the terminal is busy with a typed command");
        self.see_guest_off();
        let Some(terminal) = &mut self.terminal else { return };
        let typed = TypedCommand { text, cwd: terminal.cwd.clone().unwrap_or_default() };
        let is_told =
            store::json_line(&typed).and_then(|line| terminal.clerk.write_all(&line)).is_ok();
        terminal.phase = if is_told {
            Phase::Adopting(Instant::now() + ADOPTION_PATIENCE)
        } else {
            Phase::Running
        };
    }

    /// Ends a guest whose command has not started.
    fn turn_away_guest(&mut self, reason: &str) {
        if self.terminal.iter().flat_map(|it| &it.guest).any(|guest| guest.feed.is_some()) {
            let (exit_code, launch_error) = (Some(exit_status::OWN_FAILURE), Some(reason.into()));
            self.end_guest(GuestEnd { exit_code, launch_error, ..GuestEnd::default() });
        }
    }

    fn on_done(&mut self, status: u8, cwd: String, next: Phase) {
        self.find_wrapped_shell();
        self.learn_secrets();
        let (Some(shell), Some(terminal)) = (self.shell(), &mut self.terminal) else { return };
        let phase = std::mem::replace(&mut terminal.phase, next);
        // After a command, keys that were typed ahead may be on the line by now.
        if matches!(phase, Phase::AtPrompt | Phase::Prompting(_)) {
            terminal.keys.forget();
        }
        terminal.keys.is_continued = false;
        (terminal.echo_start, terminal.is_private) = (Some(self.capture.log.end()), false);
        terminal.cwd = Some(cwd);
        if matches!(phase, Phase::Running | Phase::OutputOver) {
            // What has come since the output ended is the shell's own.
            if phase == Phase::OutputOver {
                terminal.trail = Trail::default();
            }
            let stages = std::mem::take(&mut terminal.stages);
            self.end_guest(GuestEnd { exit_code: Some(status), stages, ..GuestEnd::default() });
        } else if phase == Phase::Starting && terminal.guest.is_none() {
            terminal.note_older(shell);
        }
    }

    fn end_output(&mut self) {
        self.capture.close_relays();
        let Some(terminal) = &mut self.terminal else { return };
        let (trail, guest) = (std::mem::take(&mut terminal.trail), terminal.guest.as_ref());
        if trail.is_full_screen && guest.is_some_and(|guest| guest.stop.is_some()) {
            self.capture.take(&[LEAVE_FULL_SCREEN, SHOW_CURSOR].concat());
        } else if trail.is_inside_line() {
            // Or the prompt would be drawn over it, and hide it in the scrollback.
            self.capture.take(b"\r\n");
        }
        if guest.is_some_and(|guest| guest.has_input) {
            self.type_keys(b"");
        }
    }

    pub(super) fn end_guest(&mut self, end: GuestEnd) {
        self.end_output();
        if let Some(guest) = self.terminal.as_mut().and_then(|terminal| terminal.guest.as_mut()) {
            guest.feed = None;
            guest.end.get_or_insert(end);
        }
    }

    /// Does what is due. Call it after every turn of the loop.
    pub(super) fn host(&mut self) {
        let Some(terminal) = &mut self.terminal else { return };
        let is_editing = || self.tty.as_ref().is_some_and(|tty| !tty.pty.reads_lines());
        match terminal.phase {
            Phase::Prompting(at) if is_due(Some(at)) || is_editing() => {
                terminal.phase = Phase::AtPrompt
            }
            Phase::BeforePrompt(at) if is_due(Some(at)) => terminal.phase = Phase::AtPrompt,
            Phase::Adopting(at) if is_due(Some(at)) => terminal.phase = Phase::Running,
            Phase::Triggered(at) if is_due(Some(at)) => {
                terminal.phase = Phase::AtPrompt;
                self.type_keys(INTERRUPT);
                self.turn_away_guest(
                    "the terminal's shell did not take it; close the terminal with `xstop --term`",
                );
            }
            Phase::Keeping(at) if is_due(Some(at)) => {
                terminal.phase = Phase::AtPrompt;
                self.turn_away_guest(HALF_TYPED);
            }
            _ => {}
        }
        self.follow_shell();
        self.trigger();
        self.interrupt_guest();
        self.see_guest_off();
        self.note_shell_state();
    }

    fn trigger(&mut self) {
        let Some(terminal) =
            self.terminal.as_mut().filter(|terminal| terminal.phase == Phase::AtPrompt)
        else {
            return;
        };
        let waiting = terminal.guest.as_ref().filter(|guest| guest.feed.is_some());
        match waiting {
            None if terminal.keys.held.is_none() => {}
            Some(Guest { stop: Some(_), .. }) => self.end_guest(GuestEnd::default()),
            _ if terminal.keys.take_line_ends() => {
                terminal.phase = Phase::BeforePrompt(Instant::now() + PROMPT_PATIENCE);
            }
            None => {
                let keys = [RESTORE_LINE, &terminal.keys.held.take().unwrap_or_default()].concat();
                terminal.keys.press(&keys);
                self.keyboard.iter_mut().for_each(|keyboard| _ = keyboard.send(&keys));
            }
            Some(_) if terminal.keys.is_continued => self.turn_away_guest(HALF_TYPED),
            Some(_) if terminal.keys.is_inside_line() => {
                terminal.phase = Phase::Keeping(Instant::now() + KEEPING_PATIENCE);
                self.keyboard.iter_mut().for_each(|keyboard| _ = keyboard.send(KEEP_LINE));
            }
            Some(_) => {
                terminal.phase = Phase::Triggered(Instant::now() + START_PATIENCE);
                self.type_keys(TRIGGER);
            }
        }
    }

    fn see_guest_off(&mut self) {
        // If the shell has ended, the next command must find that on record.
        let is_closing = self.shell().is_none() && self.record.job.is_running();
        let (shell, is_relaying) = (self.shell(), self.capture.is_relaying() || is_closing);
        let Some(terminal) = &mut self.terminal else { return };
        let is_over = |guest: &mut Guest| {
            guest.end.is_some() && !is_relaying && (guest.interrupting.is_none() || shell.is_none())
        };
        let Some(Guest { client, end: Some(end), .. }) = terminal.guest.take_if(is_over) else {
            return;
        };
        // Whoever hears of the end may send the next command at once.
        self.note_shell_state();
        self.publish();
        client
            .into_iter()
            .for_each(|client| self.clients.reply(client, &Reply::Ended(end.clone())));
        if let (Some(shell), Some(terminal)) = (shell, &mut self.terminal) {
            terminal.note_older(shell);
        }
    }

    fn note_shell_state(&mut self) {
        let Some(terminal) = &self.terminal else { return };
        let (busy, guest) = (terminal.is_busy(), terminal.guest.as_ref().map(|guest| guest.id));
        let now = terminal.cwd.clone().map(|cwd| ShellState { cwd, busy, guest });
        self.has_news |= self.record.job.state.shell != now;
        self.record.job.state.shell = now;
    }
}
