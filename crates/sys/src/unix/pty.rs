//! Pseudo-terminals, and the modes of the caller's own terminal.

use crate::activity::Input;
use crate::poll::Source;
use crate::pty::{InputMode, WindowSize};
use crate::{Ignore, Pid};
use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, Termios, Winsize};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

/// What a person types to end the input.
pub const END_OF_INPUT: &[u8] = b"\x04";

impl WindowSize {
    pub fn of(terminal: impl AsFd) -> Option<Self> {
        let size = termios::tcgetwinsize(terminal).ok()?;
        (size.ws_row > 0 && size.ws_col > 0)
            .then_some(Self { rows: size.ws_row, columns: size.ws_col })
    }
}

pub struct Pty {
    /// It does not block.
    master: File,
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

    /// Takes what is typed. It does not block.
    pub fn keyboard(&self) -> io::Result<crate::pipe::Writer> {
        Ok(OwnedFd::from(self.master.try_clone()?).into())
    }

    /// Call it when the program has ended. It returns the output that cannot simply be read, and here there is none.
    pub fn flush(&mut self) -> Vec<u8> {
        Vec::new()
    }

    /// Starts a child with this as its three streams, and as the controlling terminal of a new
    /// session. Whatever an earlier program set or left unread is forgotten.
    pub fn start(&self, command: &mut Command) -> io::Result<Pid> {
        // It may have been revoked since the last read.
        let slave = self.slave.try_clone().ok().filter(|held| termios::isatty(held));
        let slave = slave.map_or_else(|| open_slave(&self.master), Ok)?;
        termios::tcflush(&slave, termios::QueueSelector::IFlush)?;
        termios::tcsetattr(&slave, OptionalActions::Now, &self.first_settings)?;
        // macOS forgets the size of a terminal that it has revoked.
        self.apply_size();
        command.stdin(slave.try_clone()?).stdout(slave.try_clone()?).stderr(slave);
        start_session(command, true);
        command.spawn().map(crate::process::adopt)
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

/// It is readable when there is output.
impl AsFd for Pty {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.master.as_fd()
    }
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
