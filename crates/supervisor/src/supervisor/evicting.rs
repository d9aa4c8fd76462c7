//! A named terminal's side of a stop: ending its guest's command, and if need be its own shell.

use super::hosting::INTERRUPT;
use super::{Command, Supervisor};
use crate::terminal::Phase;
use crate::terminal::interrupting::{Interrupting, Step};
use xjob_common::terminal::GuestEnd;
use xjob_common::units::Delay;
use xjob_sys::Signal;
use xjob_sys::poll::is_due;
use xjob_sys::tree::Lineage;

impl Supervisor {
    pub(super) fn stop_guest(&mut self, grace: Delay) {
        if let Some(guest) = self.terminal.as_mut().and_then(|terminal| terminal.guest.as_mut()) {
            guest.interrupting.iter_mut().for_each(|interrupting| interrupting.hurry(grace));
            guest.stop = Some(grace);
        }
    }

    pub(super) fn interrupt_guest(&mut self) {
        let (Some(shell), Some(terminal)) = (self.shell(), &mut self.terminal) else { return };
        let Some(guest) = terminal.guest.as_mut().filter(|guest| guest.feed.is_none()) else {
            return;
        };
        if guest.interrupting.is_none() && guest.end.is_none() {
            guest.interrupting = guest.stop.map(Interrupting::begin);
        }
        let is_at_prompt = guest.end.is_some();
        let Some(mut interrupting) = guest.interrupting.take_if(|it| is_due(Some(it.deadline())))
        else {
            return;
        };
        let step = interrupting.advance(shell, &terminal.command_processes(shell), is_at_prompt);
        if let Some(guest) = terminal.guest.as_mut().filter(|_| !matches!(step, Step::Over)) {
            guest.interrupting = Some(interrupting);
        }
        match step {
            Step::Wait | Step::Over => {}
            Step::Interrupt => {
                // A shell goes on with its list after a program that survives or handles Ctrl-C,
                // unless it has been interrupted itself.
                if self.tty.as_ref().is_some_and(|tty| tty.pty.foreground() != Some(shell)) {
                    let _ = shell.signal(Signal::INTERRUPT);
                }
                self.type_keys(INTERRUPT);
            }
            Step::RestartShell => {
                self.restarts_shell = true;
                let _ = shell.signal_group(Signal::KILL);
            }
        }
    }

    /// Returns whether a new shell runs in the place of the one that has just been reaped.
    pub(super) fn restart_shell(&mut self) -> bool {
        if !std::mem::take(&mut self.restarts_shell) || self.stopping.is_some() {
            return false;
        }
        self.read_tty(true);
        self.end_guest(GuestEnd { shell_restarted: true, ..GuestEnd::default() });
        self.capture.take(b"\r\n[xjob restarted this shell, since its command would not end]\r\n");
        let Some(terminal) = &mut self.terminal else { return false };
        (terminal.phase, terminal.wrapped) = (Phase::Starting, None);
        terminal.keys = Default::default();
        if let Some(cwd) = terminal.cwd.as_ref().filter(|cwd| std::path::Path::new(cwd).is_dir()) {
            self.program.cwd = cwd.into();
            self.program.environment.push(("XJOB_START".into(), cwd.into()));
        }
        let pty = self.tty.as_ref().map(|tty| &tty.pty);
        let Ok(shell) = crate::child::start(&self.record.job.spec, &self.program, &[], pty) else {
            return false;
        };
        self.command = Command::Running(shell.pid);
        self.record.job.state.process =
            Some(Lineage { has_own_session: true, ..Lineage::of_child(shell.pid, None) });
        true
    }
}
