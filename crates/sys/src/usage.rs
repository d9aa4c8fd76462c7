//! How much processor time and memory processes use.

use crate::{Pid, platform};
use std::time::Duration;

pub use crate::system::usage::of_reaped_children;

/// What the children that this process has reaped have used, with the children that they reaped.
pub struct Spent {
    pub cpu: Duration,
    /// The most resident memory of any one of them, in bytes.
    pub largest: u64,
}

/// The bytes of a process that the system cannot simply drop, so without the files that it maps.
/// A page that it shares with other processes counts in full. It is 0 for one that has gone.
pub fn memory_held(pid: Pid) -> u64 {
    platform::memory::held(pid).unwrap_or(0)
}

/// The same, with each shared page divided among its holders. It takes longer to find out.
pub fn memory_share(pid: Pid) -> u64 {
    platform::memory::share(pid).unwrap_or_else(|| memory_held(pid))
}
