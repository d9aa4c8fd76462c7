//! Whether a process runs. Only a debugger may ask what a sleeping one waits for.

use super::libproc;
use crate::Pid;
use crate::activity::{Doing, Input};
use std::os::fd::BorrowedFd;
use std::time::Duration;

/// No wait can be traced to a file, so files need no names.
#[derive(Debug)]
pub struct FileName;

impl FileName {
    pub fn of_own(_descriptor: BorrowedFd) -> Option<Self> {
        Some(Self)
    }
}

// libc's own declaration is deprecated.
unsafe extern "C" {
    /// Gives a tick's length in nanoseconds, as a numerator and a denominator.
    safe fn mach_timebase_info(ratio: &mut [u32; 2]) -> libc::c_int;
}

pub fn cpu_time(pid: Pid) -> Option<Duration> {
    let task = libproc::task(pid)?;
    let mut ratio = [0; 2];
    mach_timebase_info(&mut ratio);
    let ticks = u128::from(task.pti_total_user) + u128::from(task.pti_total_system);
    let nanoseconds = (ticks * u128::from(ratio[0])).checked_div(ratio[1].into())?;
    Some(Duration::from_nanos(nanoseconds.try_into().ok()?))
}

pub fn program_name(pid: Pid) -> String {
    libproc::summary(pid).map(|summary| libproc::text(&summary.pbsi_comm)).unwrap_or_default()
}

pub fn doings(pid: Pid, _input: Option<&Input>) -> Vec<Doing> {
    if libproc::summary(pid).is_some_and(|summary| summary.pbsi_status == libc::SSTOP) {
        vec![Doing::Stopped]
    } else if libproc::task(pid).is_some_and(|task| task.pti_numrunning > 0) {
        vec![Doing::Running]
    } else {
        vec![Doing::Hidden]
    }
}
