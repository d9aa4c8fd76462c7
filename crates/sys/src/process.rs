//! Single processes: ids, forking, reaping and signalling.

use crate::poll::{Poll, Pollable, earliest, is_due};
use crate::{Signal, platform};
use rustix::io::Errno;
use rustix::process::{WaitId, WaitIdOptions, WaitOptions, wait, waitid, waitpid};
use serde::{Deserialize, Serialize};
use std::os::fd::{AsFd, BorrowedFd};
use std::time::{Duration, Instant};
use std::{fmt, io};

/// Always positive, because `kill` reads 0 and negative numbers as "many processes".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "i32", into = "i32")]
pub struct Pid(pub(crate) i32);

impl Pid {
    pub fn current() -> Self {
        Self(rustix::process::getpid().as_raw_pid())
    }

    pub fn of(child: &std::process::Child) -> Self {
        Self(child.id().cast_signed())
    }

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

impl TryFrom<i32> for Pid {
    type Error = &'static str;
    fn try_from(number: i32) -> Result<Self, Self::Error> {
        if number > 0 { Ok(Self(number)) } else { Err("a process id is a positive number") }
    }
}

impl From<Pid> for i32 {
    fn from(pid: Pid) -> Self {
        pid.0
    }
}

impl std::str::FromStr for Pid {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().unwrap_or(0).try_into()
    }
}

impl fmt::Display for Pid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(u8),
    Signal(Signal),
}

pub enum Reaped {
    Child(Pid, Exit),
    AllRunning,
    NoChildren,
}

/// Collects one ended child without blocking.
pub fn reap() -> Reaped {
    platform::adoption::counting_orphans(match wait(WaitOptions::NOHANG) {
        Ok(Some((pid, status))) => {
            let exit = match status.terminating_signal() {
                Some(number) => Exit::Signal(Signal::from_kernel(number)),
                None => Exit::Code(status.exit_status().map_or(u8::MAX, |code| code as u8)),
            };
            Reaped::Child(Pid(pid.as_raw_pid()), exit)
        }
        Err(Errno::CHILD) => Reaped::NoChildren,
        Ok(None) | Err(_) => Reaped::AllRunning,
    })
}

pub enum Forked {
    /// With the child's id.
    Parent(Pid),
    Child,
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
pub fn exit_now(code: u8) -> ! {
    // SAFETY: `_exit` takes an integer and does not return.
    unsafe { libc::_exit(code.into()) }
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

/// Tells when a child has ended, and leaves it to be reaped. Where the system has no
/// [`ExitWatch`], as before Linux 5.3, it looks again and again.
pub struct ChildWatch {
    pid: Pid,
    exit: Option<ExitWatch>,
}

impl ChildWatch {
    const INTERVAL: Duration = Duration::from_millis(10);

    pub fn new(child: &std::process::Child) -> Self {
        Self { pid: Pid::of(child), exit: ExitWatch::new(Pid::of(child)).ok() }
    }

    /// Waits for the child, for what else is in `poll`, or until the deadline. Says whether it has ended.
    pub fn wait_with<'a>(
        &'a self,
        mut poll: Poll<'a, bool>,
        deadline: Option<Instant>,
    ) -> io::Result<bool> {
        self.exit.iter().for_each(|exit| poll.readable(true, exit.source()));
        let next_look = self.exit.is_none().then(|| Instant::now() + Self::INTERVAL);
        let is_announced = poll.wait(earliest([deadline, next_look]))?.contains(&true);
        let pid = rustix::process::Pid::from_raw(self.pid.0).ok_or(io::ErrorKind::InvalidInput)?;
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(is_announced || self.exit.is_none() && waitid(WaitId::Pid(pid), options)?.is_some())
    }

    pub fn ends_within(&self, limit: Duration) -> io::Result<bool> {
        let deadline = Instant::now().checked_add(limit);
        while !is_due(deadline) {
            if self.wait_with(Poll::new(), deadline)? {
                return Ok(true);
            }
        }
        Ok(false)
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
