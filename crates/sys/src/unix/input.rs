//! Naming a job's stdin as the kernel does.

use crate::platform::FileName;
use rustix::fs::{Dev, FileType, fstat};
use rustix::termios::{LocalModes, isatty, tcgetattr};
use std::os::fd::{AsFd, OwnedFd};

/// A job's stdin, by which to know the processes that wait for it.
#[derive(Debug)]
#[cfg_attr(target_os = "macos", expect(dead_code, reason = "no wait can be traced to a file"))]
pub struct Input {
    pub(crate) name: FileName,
    /// Its device number, if it is a terminal.
    pub(crate) terminal: Option<Dev>,
    master: Option<OwnedFd>,
}

impl Input {
    /// From either end of a pipe, or the job's own end of a socket or terminal. Nothing else
    /// keeps a reader waiting. The descriptor is not held.
    pub fn of(descriptor: impl AsFd) -> Option<Self> {
        let status = fstat(&descriptor).ok()?;
        let terminal = match FileType::from_raw_mode(status.st_mode) {
            FileType::Fifo | FileType::Socket => None,
            FileType::CharacterDevice if isatty(&descriptor) => Some(status.st_rdev),
            _ => return None,
        };
        Some(Self { name: FileName::of_own(descriptor.as_fd())?, terminal, master: None })
    }

    #[must_use]
    pub fn with_terminal(self, master: OwnedFd) -> Self {
        Self { master: Some(master), ..self }
    }

    /// Whether the terminal reads whole lines without showing them, as for a password.
    pub fn is_hiding_a_line(&self) -> bool {
        let settings = self.master.as_ref().and_then(|master| tcgetattr(master).ok());
        settings.is_some_and(|settings| {
            settings.local_modes & (LocalModes::ICANON | LocalModes::ECHO) == LocalModes::ICANON
        })
    }
}
