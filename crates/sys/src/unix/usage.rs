//! What a process's children have used.

use crate::platform;
use crate::usage::Spent;
use std::time::Duration;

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
