//! Pseudo-terminals, and the caller's own terminal.

use crate::activity::Input;
use crate::poll::Source;
use crate::{Ignore, Pid};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, Termios, Winsize};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowSize {
    pub rows: u16,
    pub columns: u16,
}

impl WindowSize {
    /// For a terminal that nobody looks at. Wide, so that few lines are wrapped or cut.
    pub const UNATTENDED: Self = Self { rows: 40, columns: 120 };

    pub fn of(terminal: impl AsFd) -> Option<Self> {
        let size = termios::tcgetwinsize(terminal).ok()?;
        (size.ws_row > 0 && size.ws_col > 0)
            .then_some(Self { rows: size.ws_row, columns: size.ws_col })
    }

    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self { rows: self.rows.min(other.rows), columns: self.columns.min(other.columns) }
    }
}

pub struct Pty {
    /// It does not block.
    pub master: File,
    /// Held open, so that the terminal outlasts any one program on it.
    slave: OwnedFd,
    first_settings: Termios,
    size: WindowSize,
}

impl Pty {
    pub fn open(size: WindowSize) -> io::Result<Self> {
        crate::faults::before_descriptor()?;
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY)?;
        rustix::io::fcntl_setfd(&master, rustix::io::FdFlags::CLOEXEC)?;
        grantpt(&master)?;
        unlockpt(&master)?;
        let slave = open_slave(&master)?;
        crate::descriptors::set_nonblocking(&master)?;
        let mut first_settings = termios::tcgetattr(&slave)?;
        first_settings.input_modes |= InputModes::IUTF8;
        let mut pty = Self { master: master.into(), slave, first_settings, size };
        pty.resize(size);
        Ok(pty)
    }

    /// Returns 0 if there is no output for now.
    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        let length = (&self.master).read(buffer);
        // When a session's leader ends, macOS revokes every descriptor of its terminal, and the
        // master stays readable until one is opened again.
        if matches!(length, Ok(0))
            && let Ok(slave) = open_slave(&self.master)
        {
            self.slave = slave;
        }
        length.unwrap_or(0)
    }

    pub fn resize(&mut self, size: WindowSize) {
        self.size = size;
        self.apply_size();
    }

    fn apply_size(&self) {
        let size = Winsize {
            ws_row: self.size.rows,
            ws_col: self.size.columns,
            ws_xpixel: 0,
            ws_ypixel: 0,
        };
        termios::tcsetwinsize(&self.master, size).ignore("the window keeps its old size");
    }

    /// Makes it the command's three streams, and the controlling terminal of a new session.
    /// Whatever an earlier program set or left unread is forgotten.
    pub fn lend_to(&self, command: &mut Command) -> io::Result<()> {
        // It may have been revoked since the last read.
        let slave = self.slave.try_clone().ok().filter(|held| termios::isatty(held));
        let slave = slave.map_or_else(|| open_slave(&self.master), Ok)?;
        termios::tcflush(&slave, termios::QueueSelector::IFlush)?;
        termios::tcsetattr(&slave, OptionalActions::Now, &self.first_settings)?;
        // macOS forgets the size of a terminal that it has revoked.
        self.apply_size();
        command.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave);
        start_session(command, true);
        Ok(())
    }

    pub fn input(&self) -> Option<Input> {
        Some(Input::of(&self.slave)?.with_terminal(self.master.try_clone().ok()?.into()))
    }

    /// The process group that Ctrl-C would reach.
    pub fn foreground(&self) -> Option<Pid> {
        termios::tcgetpgrp(&self.master).ok().map(|group| Pid(group.as_raw_pid()))
    }

    pub fn input_mode(&self) -> InputMode {
        let modes =
            termios::tcgetattr(&self.master).map_or(LocalModes::empty(), |it| it.local_modes);
        InputMode {
            reads_lines: modes.contains(LocalModes::ICANON),
            echoes: modes.contains(LocalModes::ECHO),
            has_unread: crate::descriptors::bytes_waiting(&self.slave) > 0,
        }
    }
}

/// How a terminal treats what is typed, at one moment.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct InputMode {
    /// It hands its reader whole lines.
    pub reads_lines: bool,
    /// It prints what is typed. A line editor turns that off, and prints the text itself.
    pub echoes: bool,
    pub has_unread: bool,
}

/// A terminal that reads whole lines drops what a line has beyond this many bytes.
pub const LONGEST_LINE: usize = if cfg!(target_os = "macos") { 1023 } else { 4095 };

fn open_slave(master: impl AsFd) -> io::Result<OwnedFd> {
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    Ok(rustix::fs::open(ptsname(master, [])?, flags, Mode::empty())?)
}

/// With `on_stdin`, its stdin becomes its controlling terminal; otherwise it has none.
pub fn start_session(command: &mut Command, on_stdin: bool) {
    let start = move || {
        rustix::process::setsid()?;
        if on_stdin {
            rustix::process::ioctl_tiocsctty(rustix::stdio::stdin())?;
        }
        Ok(())
    };
    // SAFETY: between fork and exec it makes two system calls, and neither allocates nor locks.
    unsafe { command.pre_exec(start) };
}

/// While it lives, every key on a terminal is passed on as it is typed.
pub struct RawMode {
    terminal: Source<'static>,
    before: Termios,
}

impl RawMode {
    pub fn enter(terminal: Source<'static>) -> io::Result<Self> {
        let before = termios::tcgetattr(terminal)?;
        let mut raw = before.clone();
        raw.make_raw();
        termios::tcsetattr(terminal, OptionalActions::Now, &raw)?;
        Ok(Self { terminal, before })
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        termios::tcsetattr(self.terminal, OptionalActions::Now, &self.before)
            .ignore("it fails only if the terminal has gone");
    }
}
