//! Single processes: ids, forking, reaping and signalling.

use crate::Signal;
use crate::poll::{Poll, Pollable, earliest, is_due};
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};
use std::{fmt, io};

pub use crate::system::process::*;

/// Always positive, because `kill` reads 0 and negative numbers as "many processes".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "i32", into = "i32")]
pub struct Pid(pub(crate) i32);

impl Pid {
    pub fn current() -> Self {
        Self(std::process::id().cast_signed())
    }

    pub fn of(child: &std::process::Child) -> Self {
        Self(child.id().cast_signed())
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

/// What a process exits with. It is at most 255, except on Windows.
pub type StatusCode = u32;

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(StatusCode),
    Signal(Signal),
}

pub enum Reaped {
    Child(Pid, Exit),
    AllRunning,
    NoChildren,
}

pub enum Forked {
    /// With the child's id.
    Parent(Pid),
    Child,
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
        Ok(is_announced || self.exit.is_none() && has_ended(self.pid)?)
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
