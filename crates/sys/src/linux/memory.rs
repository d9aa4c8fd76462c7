//! A process's memory, from `/proc`.

use super::table::read_text;
use crate::Pid;

/// `getrusage` counts in kibibytes here.
pub const PEAK_UNIT: u64 = 1024;

pub fn held(pid: Pid) -> Option<u64> {
    sum(&read_text(&format!("/proc/{pid}/status"))?, ["RssAnon:", "RssShmem:", "VmSwap:"])
}

pub fn share(pid: Pid) -> Option<u64> {
    sum(&read_text(&format!("/proc/{pid}/smaps_rollup"))?, ["Pss_Anon:", "Pss_Shmem:", "SwapPss:"])
}

/// `None` unless the text has every label. Each is followed by a number of kibibytes.
fn sum(text: &str, labels: [&str; 3]) -> Option<u64> {
    let bytes = |label| {
        let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
        rest.split_whitespace().next()?.parse::<u64>().ok()?.checked_mul(1024)
    };
    labels.into_iter().map(bytes).sum()
}
