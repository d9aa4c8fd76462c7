//! Processor time from a job object's accounts, and the memory that processes have committed.

use super::table::{self, Open};
use super::win32::{self, raw};
use crate::Pid;
use crate::usage::Spent;
use windows_sys::Win32::System::ProcessStatus::{K32GetProcessMemoryInfo, PROCESS_MEMORY_COUNTERS};

pub fn of_reaped_children() -> Spent {
    let job = super::adoption::own_job();
    let accounts = job.and_then(|job| job.accounts().ok()).unwrap_or_default();
    let all =
        table::from_ticks((accounts.TotalUserTime + accounts.TotalKernelTime).cast_unsigned());
    Spent {
        // The supervisor is in the job object too.
        cpu: all.saturating_sub(table::cpu_time(Pid::current()).unwrap_or_default()),
        largest: job
            .and_then(|job| job.limits().ok())
            .map_or(0, |it| it.PeakProcessMemoryUsed as u64),
    }
}

pub fn held(pid: Pid) -> Option<u64> {
    let (process, mut counters) = (Open::new(pid).ok()?, PROCESS_MEMORY_COUNTERS::default());
    let size = win32::size::<PROCESS_MEMORY_COUNTERS>();
    // SAFETY: it writes no more than the record's size.
    let is_read = unsafe { K32GetProcessMemoryInfo(raw(&process.0), &mut counters, size) } != 0;
    is_read.then_some(counters.PagefileUsage as u64)
}

/// What a process has committed is shared with no other.
pub use held as share;
