//! A job's input, and the output of its pseudo-terminal.

use super::Supervisor;
use crate::clients::ClientId;
use crate::terminal::Phase;
use xjob_common::control::{Reply, Request};
use xjob_sys::pty::WindowSize;

/// A pty holds far less than this many reads' worth.
const READS_A_TURN: usize = 64;
const END_OF_INPUT: &[u8] = b"\x04";

impl Supervisor {
    pub(super) fn may_read_tty(&self) -> bool {
        !self.capture.is_held_up()
            && !self.terminal.as_ref().is_some_and(|terminal| terminal.is_holding())
    }

    /// With `to_the_end`, a slow reader is no reason to stop.
    pub(super) fn read_tty(&mut self, to_the_end: bool) {
        for _ in 0..READS_A_TURN {
            let may_read = to_the_end || self.may_read_tty();
            let Some(tty) = self.tty.as_mut().filter(|_| may_read) else { return };
            let (output, answers) = tty.read();
            if output.is_empty() {
                return;
            } else if let Some(keyboard) = self.keyboard.as_mut().filter(|_| !answers.is_empty()) {
                keyboard.send(answers.as_bytes());
            }
            match &mut self.terminal {
                Some(terminal) => terminal.marks.feed(&output),
                None => self.capture.take(&output),
            }
            self.follow_shell();
        }
    }

    /// Takes in what the job has written by now.
    pub(super) fn drain(&mut self) {
        self.read_tty(true);
        self.capture.drain();
    }

    pub(super) fn on_input(&mut self, client: ClientId, bytes: Vec<u8>, eof: bool) -> Reply {
        let refuse = |reason: &str| Reply::Refused { reason: reason.into() };
        let is_guest = self.terminal.as_ref().is_some_and(|terminal| terminal.is_guest(client));
        // Before the look at the shell, which checks for this note after marking the command's end.
        if is_guest && self.note_guest_input().is_err() {
            return refuse("its terminal cannot write to the job directory");
        }
        // What it printed before the input must not pass for its answer.
        self.read_tty(false);
        let sent = Reply::Sent { log_end: self.capture.log.end() };
        self.activity.restart();
        if let Some(host) = &mut self.host {
            host.link.send(&Request::Input { bytes, eof });
            return sent;
        } else if let Some(terminal) = &mut self.terminal {
            if is_guest && !terminal.takes_guest_input() {
                terminal
                    .guest
                    .iter_mut()
                    .filter(|guest| guest.end.is_none())
                    .for_each(|guest| guest.early_input.extend(&bytes));
                return sent;
            } else if !is_guest {
                if !terminal.is_running_command()
                    && let Some(held) = &mut terminal.keys.held
                {
                    held.extend(bytes.iter().chain(END_OF_INPUT.iter().filter(|_| eof)));
                    return sent;
                } else if terminal.phase == Phase::AtPrompt && terminal.keys.is_empty() {
                    // The prompt itself, and what was printed in the background, is no echo.
                    terminal.echo_start = Some(self.capture.log.end());
                }
                terminal.keys.press(&bytes);
            }
        }
        let is_open = |keyboard: &&mut crate::keyboard::Keyboard| !keyboard.closes_when_sent;
        let Some(keyboard) = self.keyboard.as_mut().filter(is_open) else {
            return refuse("its stdin is closed");
        };
        if !keyboard.send(&bytes) {
            return refuse("it has not read the 4 MiB that it was sent before");
        } else if let Some(tty) = self.tty.as_ref().filter(|_| eof) {
            // The first one only hands over an unfinished line.
            let is_inside_line =
                bytes.last().is_some_and(|last| !b"\r\n".contains(last)) && tty.pty.reads_lines();
            keyboard.send(&END_OF_INPUT.repeat(1 + usize::from(is_inside_line)));
        } else {
            keyboard.closes_when_sent = eof;
        }
        self.flush_input();
        sent
    }

    /// Has the shell drop what the command leaves unread, since no policy has judged that.
    pub(super) fn note_guest_input(&mut self) -> std::io::Result<()> {
        let guest = self.terminal.as_mut().and_then(|terminal| terminal.guest.as_mut());
        if let Some(guest) = guest.filter(|guest| !guest.has_input) {
            xjob_common::store::replace(&self.record.job.dir.shell_files().join("input"), b"")?;
            guest.has_input = true;
        }
        Ok(())
    }

    pub(super) fn flush_input(&mut self) {
        self.keyboard
            .iter_mut()
            .filter(|keyboard| keyboard.has_waiting())
            .for_each(|keyboard| keyboard.flush());
        self.keyboard.take_if(|keyboard| keyboard.closes_when_sent && !keyboard.has_waiting());
    }

    pub(super) fn on_view(&mut self, client: ClientId, size: Option<WindowSize>) {
        if let (Some(host), Some(size)) = (&mut self.host, size) {
            host.link.send(&Request::View { size });
        }
        if let Some(tty) = &mut self.tty {
            tty.view(client, size);
            self.has_news |= self.record.job.state.window.replace(tty.size) != Some(tty.size);
        }
    }
}
