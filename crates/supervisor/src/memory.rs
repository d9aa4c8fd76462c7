//! Holding a job to `--max-memory`. The kernel announces nothing here, so its processes are sampled.

use std::time::{Duration, Instant};
use xjob_common::units::Size;
use xjob_sys::family::Family;
use xjob_sys::poll::is_due;
use xjob_sys::{Pid, usage};

/// About as many bytes as a program can fill in a second. The next sample is due by the time that
/// this could use up the room that is left.
const GROWTH: f64 = 2e9;
const SHORTEST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
/// Sampling takes no more than one part in this many of a core.
const SAMPLING_SHARE: u32 = 20;

pub struct MemoryWatch {
    limit: Size,
    family: Family,
    next_sample: Instant,
    pub peak: u64,
}

impl MemoryWatch {
    pub fn new(limit: Size) -> Self {
        let next_sample = Instant::now() + SHORTEST_PAUSE;
        Self { limit, family: Family::new(Pid::current()), next_sample, peak: 0 }
    }

    pub fn deadline(&self) -> Instant {
        self.next_sample
    }

    /// Takes a sample if one is due, and says whether that is over the limit.
    pub fn is_exceeded(&mut self) -> bool {
        if !is_due(Some(self.next_sample)) {
            return false;
        }
        let (began, processes) = (Instant::now(), self.family.look());
        let total = |measure: fn(Pid) -> u64| processes.iter().map(|it| measure(it.pid)).sum();
        let mut used: u64 = total(usage::memory_held);
        // Forked workers share most of their pages, which the quick measure counts for each.
        if used > self.peak.min(self.limit.0) && processes.len() > 1 {
            used = total(usage::memory_share);
        }
        self.peak = self.peak.max(used);
        let room = Duration::from_secs_f64(self.limit.0.saturating_sub(used) as f64 / GROWTH);
        let pause = room.max(began.elapsed() * SAMPLING_SHARE);
        self.next_sample = Instant::now() + pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        used > self.limit.0
    }
}
