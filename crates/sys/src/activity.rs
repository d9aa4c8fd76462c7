//! What a process is doing, as the kernel sees it.

use crate::{Pid, platform};
use std::time::Duration;

pub use crate::system::input::Input;

/// What one thread is doing. Those that explain a silence best come first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doing {
    Running,
    ReadingInput,
    Stopped,
    Locking {
        path: String,
        holder: Option<Pid>,
    },
    OpeningFifo {
        path: String,
        to_write: bool,
    },
    Opening {
        path: String,
    },
    Connecting,
    Sleeping,
    Writing(Target),
    Reading(Target),
    Accepting,
    /// Any wait that ends by itself.
    WaitingWithTimeout,
    /// In a call that is not understood here, and so may end by itself.
    InOtherCall,
    /// It may not be inspected.
    Hidden,
    WaitingForEvents,
    WaitingForChild,
    WaitingForSignal,
    WaitingForThread,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    File(String),
    Socket,
    Pipe,
    /// A queue of notices from the kernel.
    Events,
}

/// What a process's threads are doing, in order and without repeats. Never empty.
pub fn doings(pid: Pid, input: Option<&Input>) -> Vec<Doing> {
    let mut doings = platform::doings(pid, input);
    doings.sort();
    doings.dedup();
    if doings.is_empty() { vec![Doing::Hidden] } else { doings }
}

/// The processor time of all its threads, exact enough to show whether any has run at all.
pub fn cpu_time(pid: Pid) -> Option<Duration> {
    platform::cpu_time(pid)
}

pub fn program_name(pid: Pid) -> String {
    platform::program_name(pid)
}
