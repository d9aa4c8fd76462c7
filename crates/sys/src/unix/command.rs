//! Process groups, sessions and inherited descriptors.

use crate::command::{CommandOptions, Detached, Inherits};
use crate::{Pid, platform};
use rustix::io::{FdFlags, fcntl_setfd};
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

impl CommandOptions for Command {
    fn in_own_group(&mut self) -> &mut Self {
        self.process_group(0)
    }

    fn called(&mut self, name: impl AsRef<OsStr>) -> &mut Self {
        self.arg0(name)
    }

    fn replace_this_process(&mut self) -> io::Error {
        self.exec()
    }

    fn spawn_group(&mut self) -> io::Result<Child> {
        self.in_own_group().spawn()
    }

    fn arguments(&mut self, words: &[impl AsRef<OsStr>]) -> &mut Self {
        self.args(words)
    }
}

/// Runs this program again in a session of its own, even if an upgrade has replaced its file.
/// Its arguments are `flag` and the one from which [`receive_handles`] takes the handles.
pub fn start_detached(
    flag: &str,
    handles: Vec<Handle>,
    inherits: Inherits,
) -> io::Result<Detached> {
    let mut command = Command::new(platform::own_program()?);
    let numbers: Vec<String> = handles.iter().map(|it| it.0.as_raw_fd().to_string()).collect();
    command.arg0("xjob").arg(flag).arg(numbers.join(","));
    if inherits == Inherits::Nothing {
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).current_dir("/");
    }
    crate::pty::start_session(&mut command, false);
    let keep_open =
        move || Ok(handles.iter().try_for_each(|it| fcntl_setfd(&it.0, FdFlags::empty()))?);
    // SAFETY: between fork and exec it only makes system calls, and neither allocates nor locks.
    let child = unsafe { command.pre_exec(keep_open) }.spawn()?;
    Ok(Detached { pid: Pid::of(&child), is_bound: false })
}

/// Windows runs this program again for some work on consoles. There is none here.
pub fn run_if_console_helper(_arguments: &[OsString]) {}

/// An open file, pipe or socket on its way to another process.
pub struct Handle(OwnedFd);

impl Handle {
    pub fn of(open: impl Into<OwnedFd>) -> Self {
        Self(open.into())
    }

    pub fn open<T: From<OwnedFd>>(self) -> T {
        self.0.into()
    }
}

/// Takes over the handles that [`start_detached`] has named in this argument.
pub fn receive_handles(argument: &str) -> io::Result<Vec<Handle>> {
    let receive = |number: &str| {
        let number: RawFd = number.parse().map_err(io::Error::other)?;
        // SAFETY: no Rust value owns a descriptor above stderr that lacks the close-on-exec flag,
        // and setting the flag keeps it from being taken twice.
        unsafe {
            let is_inherited = number > 2
                && libc::fcntl(number, libc::F_GETFD) == 0
                && libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) == 0;
            is_inherited.then(|| Handle(OwnedFd::from_raw_fd(number)))
        }
        .ok_or_else(|| io::Error::other("a handle was not passed on"))
    };
    argument.split(',').map(receive).collect()
}

/// Whether a start failed for want of descriptors, processes or memory, whatever the program.
pub fn is_out_of_resources(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE | libc::EAGAIN | libc::ENOMEM))
}
