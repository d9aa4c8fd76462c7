//! Forking, reaping and signalling single processes.

use crate::poll::{Poll, Pollable};
use crate::process::{Forked, Reaped};
use crate::{Exit, Pid, Signal, StatusCode, platform};
use rustix::io::Errno;
use rustix::process::{WaitId, WaitIdOptions, WaitOptions, wait, waitid, waitpid};
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

impl Pid {
    pub fn signal(self, signal: Signal) -> io::Result<()> {
        kill(self.0, signal)
    }

    /// Signals the process group that has this id.
    pub fn signal_group(self, signal: Signal) -> io::Result<()> {
        // `kill(-1)` would reach every process of the user.
        if self.0 == 1 {
            return Err(io::ErrorKind::InvalidInput.into());
        }
        kill(-self.0, signal)
    }
}

fn kill(target: i32, signal: Signal) -> io::Result<()> {
    // SAFETY: `kill` takes two integers and touches no memory.
    match unsafe { libc::kill(target, signal.number()) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Leaves a child to [`reap`].
pub fn adopt(child: std::process::Child) -> Pid {
    Pid::of(&child)
}

/// For a child, which is left to be reaped.
pub(crate) fn has_ended(child: Pid) -> io::Result<bool> {
    let pid = rustix::process::Pid::from_raw(child.0).ok_or(io::ErrorKind::InvalidInput)?;
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(waitid(WaitId::Pid(pid), options)?.is_some())
}

/// Collects one ended child without blocking.
pub fn reap() -> Reaped {
    platform::adoption::counting_orphans(match wait(WaitOptions::NOHANG) {
        Ok(Some((pid, status))) => {
            let exit = match status.terminating_signal() {
                Some(number) => Exit::Signal(Signal::from_kernel(number)),
                None => Exit::Code(status.exit_status().map_or(255, i32::cast_unsigned)),
            };
            Reaped::Child(Pid(pid.as_raw_pid()), exit)
        }
        Err(Errno::CHILD) => Reaped::NoChildren,
        Ok(None) | Err(_) => Reaped::AllRunning,
    })
}

/// Forks, unless that is not known to be safe. It is safe only in a process with one thread, since
/// the child goes on to allocate and to take locks that another thread may hold.
pub fn fork() -> io::Result<Option<Forked>> {
    crate::faults::before_fork();
    if !platform::may_fork() {
        return Ok(None);
    }
    // SAFETY: this is the only thread, so no other can have started since the check.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => Ok(Some(Forked::Child)),
        child => Ok(Some(Forked::Parent(Pid(child)))),
    }
}

/// Replaces the command line that `ps` shows, which a forked child has from its parent.
/// The title is cut to the length of that. [`std::env::args`] is of no use afterwards.
pub fn set_title(title: &str) {
    platform::set_title(title);
}

/// Collects a child if it ends by the deadline.
pub fn reap_by(child: Pid, deadline: Instant) -> io::Result<()> {
    let exit = ExitWatch::new(child)?;
    let mut poll = Poll::new();
    poll.readable((), exit.source());
    poll.wait(Some(deadline))?;
    waitpid(rustix::process::Pid::from_raw(child.0), WaitOptions::NOHANG)?;
    Ok(())
}

/// False where a process that outlives its parent may stay a zombie, as in many containers.
pub fn orphans_are_reaped() -> bool {
    platform::orphans_are_reaped()
}

/// Whether the parent is suspended along with this process, as a script is and a prompt is not.
pub fn shares_group_with_parent() -> bool {
    // SAFETY: these take and return integers. An id is 0 if it lies outside the pid namespace.
    unsafe { libc::getppid() > 0 && libc::getpgid(libc::getppid()) == libc::getpgrp() }
}

/// Leaves the caller's session and terminal, and adopts every orphaned descendant from now on.
pub fn become_supervisor() -> io::Result<()> {
    rustix::process::setsid()?;
    platform::become_supervisor()
}

/// Ends a forked process without flushing buffers that belong to its parent.
pub fn exit_now(code: StatusCode) -> ! {
    // SAFETY: `_exit` takes an integer and does not return.
    unsafe { libc::_exit(code.min(255).cast_signed()) }
}

/// Becomes readable when a process ends, whoever its parent is.
pub struct ExitWatch(platform::ExitDescriptor);

impl ExitWatch {
    pub fn new(pid: Pid) -> io::Result<Self> {
        crate::faults::before_descriptor()?;
        platform::watch_exit(pid).map(Self)
    }
}

impl AsFd for ExitWatch {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

pub fn user_id() -> u32 {
    rustix::process::geteuid().as_raw()
}

pub fn group_id() -> u32 {
    rustix::process::getegid().as_raw()
}

/// For a process that already leads a session: a stop signals it, and leaves its children to it.
pub fn stand_in_as_supervisor() -> io::Result<()> {
    platform::become_supervisor()
}

/// With no new privileges allowed, root cannot get them back by running a program.
#[cfg(target_os = "linux")]
pub fn drop_capabilities() -> io::Result<()> {
    use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};
    let none = CapabilitySet::empty();
    set_no_new_privs(true)?;
    Ok(set_capabilities(
        None,
        CapabilitySets { effective: none, permitted: none, inheritable: none },
    )?)
}

/// What `main` returns in order to exit with this status.
pub fn exit_code(code: StatusCode) -> std::process::ExitCode {
    u8::try_from(code).unwrap_or(u8::MAX).into()
}
