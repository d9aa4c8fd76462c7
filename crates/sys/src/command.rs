//! Starting other programs: their process groups, their names, and the handles that they are given.

use crate::platform;
use rustix::io::{FdFlags, fcntl_setfd};
use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::Command;

pub trait CommandOptions {
    /// A signal to the caller's process group then does not reach it.
    fn in_own_group(&mut self) -> &mut Self;

    /// Sets the name by which the program sees itself called.
    fn called(&mut self, name: impl AsRef<OsStr>) -> &mut Self;

    /// Runs it in the place of this process. It returns only if that fails.
    fn replace_this_process(&mut self) -> io::Error;

    /// Gives it these handles, and adds the argument from which [`receive_handles`] takes them.
    fn pass_handles(&mut self, handles: Vec<Handle>) -> &mut Self;
}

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

    fn pass_handles(&mut self, handles: Vec<Handle>) -> &mut Self {
        let numbers: Vec<String> = handles.iter().map(|it| it.0.as_raw_fd().to_string()).collect();
        let keep_open =
            move || Ok(handles.iter().try_for_each(|it| fcntl_setfd(&it.0, FdFlags::empty()))?);
        // SAFETY: between fork and exec it only makes system calls, and neither allocates nor locks.
        unsafe { self.arg(numbers.join(",")).pre_exec(keep_open) }
    }
}

/// Runs this program again, even if an upgrade has replaced its file meanwhile.
pub fn own_program() -> io::Result<Command> {
    let mut command = Command::new(platform::own_program()?);
    command.arg0("xjob");
    Ok(command)
}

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

/// Takes over the handles that [`CommandOptions::pass_handles`] has named in this argument.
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
