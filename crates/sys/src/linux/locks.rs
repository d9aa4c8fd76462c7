//! Who holds the file lock that a process waits for.

use crate::Pid;
use crate::tree::Process;

/// `None` for a lock that belongs to an open file whose opener is unknown or gone.
pub fn holder_blocking(waiter: Pid) -> Option<Pid> {
    let table = std::fs::read_to_string("/proc/locks").ok()?;
    // Each lock's line is followed by one for each of its waiters, marked with an arrow.
    let mut holder = None;
    for line in table.lines() {
        match line.split_ascii_whitespace().collect::<Vec<_>>()[..] {
            [_, "->", _, _, _, pid, ..] if pid.parse() == Ok(waiter) => {
                return holder.filter(|&pid| Process::find(pid).is_some());
            }
            [_, "->", ..] => {}
            [_, _, _, _, pid, ..] => holder = pid.parse().ok(),
            _ => {}
        }
    }
    None
}
