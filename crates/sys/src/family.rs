//! Follows one process's descendants over time, without reading the whole table each time.
//!
//! Pids are given out in rising order, so a new descendant is among those given since the last look.

use crate::tree::{Nested, Process, Table};
use crate::{Pid, platform};
use std::time::{Duration, Instant};

/// Pids are taken to be given no faster than this, so that they cannot wrap round unnoticed.
const PIDS_A_SECOND: u32 = 10_000;
/// Past this many new pids, the table is the shorter list.
const MOST_TRIED: i32 = 20_000;
/// A process has its pid a moment before it can be found, so searches overlap.
const OVERLAP: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
struct Mark {
    newest: Option<Pid>,
    at: Instant,
}

pub struct Family {
    root: Pid,
    members: Vec<Process>,
    /// Two recent looks, at least `OVERLAP` apart. A search starts at the older.
    marks: [Mark; 2],
    wrap_time: Option<Duration>,
}

impl Family {
    /// For a root that has just started. Reads nothing yet.
    pub fn new(root: Pid) -> Self {
        Self::since(root, Some(root))
    }

    /// For a root of any age. The first looks read the whole table.
    pub fn established(root: Pid) -> Self {
        Self::since(root, None)
    }

    fn since(root: Pid, newest: Option<Pid>) -> Self {
        let mark = Mark { newest, at: Instant::now() };
        Self { root, members: Vec::new(), marks: [mark; 2], wrap_time: None }
    }

    /// The live descendants, nested jobs included, parents first.
    pub fn look(&mut self) -> &[Process] {
        let (since, now) = self.mark();
        match self.pids_between(since, now) {
            Some(new) => {
                let known = self.members.iter().map(|member| member.pid);
                let mut pids: Vec<Pid> = known.chain(new).collect();
                pids.sort();
                pids.dedup();
                self.adopt(&Table::of(pids.into_iter().filter_map(Process::find).collect()))
            }
            None => self.look_everywhere(),
        }
    }

    /// Like `look`, but assumes nothing about pids.
    pub fn look_everywhere(&mut self) -> &[Process] {
        self.adopt(&Table::read())
    }

    /// In place of a look, when no member has run and so none can have forked.
    pub fn note_stillness(&mut self) {
        self.mark();
    }

    fn adopt(&mut self, table: &Table) -> &[Process] {
        self.members = table.below(self.root, Nested::Enter);
        &self.members
    }

    fn mark(&mut self) -> (Mark, Mark) {
        let [older, last] = self.marks;
        let now = Mark { newest: platform::newest_pid(), at: Instant::now() };
        if now.at - last.at >= OVERLAP {
            self.marks = [last, now];
        }
        (older, now)
    }

    fn pids_between(&mut self, since: Mark, now: Mark) -> Option<Vec<Pid>> {
        let wrap_time = *self.wrap_time.get_or_insert_with(|| {
            Duration::from_secs(platform::pid_limit().unwrap_or(0).into()) / PIDS_A_SECOND
        });
        // The root has had a child, so a system that says otherwise is making the number up.
        let last = i32::from(now.newest.filter(|&newest| newest != self.root)?);
        let first = i32::from(since.newest?);
        if now.at - since.at >= wrap_time || !(0..MOST_TRIED).contains(&(last - first)) {
            return None;
        }
        let pids = (first..=last).filter_map(|number| Pid::try_from(number).ok());
        // Only a process has this clock: not a thread, and not an unused pid.
        Some(pids.filter(|&pid| platform::cpu_time(pid).is_some()).collect())
    }
}
