//! A process's memory, as the kernel charges it.

use crate::Pid;

/// `getrusage` counts in bytes here.
pub const PEAK_UNIT: u64 = 1;

pub fn held(pid: Pid) -> Option<u64> {
    // SAFETY: the record is plain numbers, and is the one that this flavour fills.
    unsafe {
        let mut usage: libc::rusage_info_v0 = std::mem::zeroed();
        let status =
            libc::proc_pid_rusage(pid.into(), libc::RUSAGE_INFO_V0, (&raw mut usage).cast());
        (status == 0).then_some(usage.ri_phys_footprint)
    }
}

/// The system gives no finer measure.
pub use held as share;
