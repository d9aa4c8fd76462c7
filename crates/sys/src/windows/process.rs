//! Single processes: ending them, waiting for them, and becoming a supervisor.

use super::poll::Awaitable;
use super::table::Open;
use super::win32::{self, check, raw};
use super::{adoption, console, security, signals};
use crate::poll::{Pollable, Source};
use crate::process::Forked;
use crate::{Pid, Signal, StatusCode};
use std::io;
use std::os::windows::io::{AsHandle, OwnedHandle};
use std::time::Instant;
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{PROCESS_TERMINATE, TerminateProcess};

pub use super::adoption::reap;

impl Pid {
    pub(super) fn from_system(id: u32) -> Option<Self> {
        id.cast_signed().try_into().ok()
    }

    pub(super) fn to_system(self) -> u32 {
        self.0.cast_unsigned()
    }

    /// Only xjob's own processes can catch a signal that is for them alone. Any other is ended.
    pub fn signal(self, signal: Signal) -> io::Result<()> {
        if ![Signal::INTERRUPT, Signal::TERMINATE, Signal::QUIT, Signal::KILL].contains(&signal) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        let process = Open::with(self, PROCESS_TERMINATE)?;
        match signals::post(self, process.birth()?, signal) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            posted => return posted,
        }
        // SAFETY: the handle is open.
        check(unsafe { TerminateProcess(raw(&process.0), signal.shell_status()) })
    }

    /// Ends the group that [`spawn_group`](crate::command::CommandOptions::spawn_group) has made.
    pub fn signal_group(self, signal: Signal) -> io::Result<()> {
        match signal {
            Signal::KILL => super::command::end_group(self),
            _ => Err(io::ErrorKind::Unsupported.into()),
        }
    }
}

/// Leaves a child to [`reap`].
pub fn adopt(child: std::process::Child) -> Pid {
    let pid = Pid::of(&child);
    adoption::adopt(pid, child.into());
    pid
}

pub(crate) fn has_ended(child: Pid) -> io::Result<bool> {
    Open::new(child).map(|child| child.has_ended())
}

pub fn fork() -> io::Result<Option<Forked>> {
    Ok(None)
}

/// A process that was spawned has a command line of its own already.
pub fn set_title(_title: &str) {}

/// Waits for a child until the deadline. It leaves nothing to collect.
pub fn reap_by(child: Pid, deadline: Instant) -> io::Result<()> {
    Open::new(child).map(|child| _ = win32::is_signalled_by(&child.0, Some(deadline)))
}

pub fn orphans_are_reaped() -> bool {
    true
}

/// No key suspends a process here.
pub fn shares_group_with_parent() -> bool {
    false
}

pub use stand_in_as_supervisor as become_supervisor;

/// For a process with a console of its own. Its descendants share that, and stay in its job object.
pub fn stand_in_as_supervisor() -> io::Result<()> {
    // SAFETY: it takes a number. A missing library or a crash then opens no dialog that nobody would close.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    console::use_utf_8();
    signals::leave_ctrl_c_to_others();
    adoption::begin()
}

pub fn exit_now(code: StatusCode) -> ! {
    std::process::exit(code.cast_signed())
}

/// What `main` returns in order to exit with this status. For a larger one, this exits at once.
pub fn exit_code(code: StatusCode) -> std::process::ExitCode {
    u8::try_from(code).unwrap_or_else(|_| exit_now(code)).into()
}

/// Becomes readable when a process ends, whoever its parent is.
pub struct ExitWatch(OwnedHandle);

impl ExitWatch {
    pub fn new(pid: Pid) -> io::Result<Self> {
        Open::new(pid).map(|process| Self(process.0))
    }
}

impl Pollable for ExitWatch {
    fn source(&self) -> Source<'_> {
        Source(Awaitable::Object(self.0.as_handle()))
    }
}

/// The last number of the user's SID. No user has 0, which is root's elsewhere.
pub fn user_id() -> u32 {
    security::user().ok().and_then(|sid| sid.rsplit('-').next()?.parse().ok()).unwrap_or(u32::MAX)
}

/// No group owns files here.
pub use user_id as group_id;
