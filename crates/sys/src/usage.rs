//! How much processor time and memory processes use.

use crate::{Pid, platform};
use std::time::Duration;

/// What the children that this process has reaped have used, with the children that they reaped.
pub struct Spent {
    pub cpu: Duration,
    /// The most resident memory of any one of them, in bytes.
    pub largest: u64,
}

pub fn of_reaped_children() -> Spent {
    // SAFETY: the record is plain numbers, for which zeroes are valid, and the call only fills it.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    let time = |time: libc::timeval| {
        Duration::from_secs(time.tv_sec.try_into().unwrap_or(0))
            + Duration::from_micros(time.tv_usec.try_into().unwrap_or(0))
    };
    Spent {
        cpu: time(usage.ru_utime) + time(usage.ru_stime),
        largest: u64::try_from(usage.ru_maxrss).unwrap_or(0) * platform::memory::PEAK_UNIT,
    }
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
