//! Ending every process of the job: TERM, the grace, then KILL until none is left.
//!
//! The supervisor adopts orphans, so "none is left" is simply "it has no children".

use std::time::{Duration, Instant};
use xjob_common::units::Delay;
use xjob_sys::poll::{earliest, is_due};
use xjob_sys::tree::{Nested, Process, descendants, signal_groups};
use xjob_sys::{Pid, Signal};

/// Most jobs are one process group and end at once, which saves reading the process table.
pub const GROUP_HEAD_START: Duration = Duration::from_millis(20);
const SWEEP_INTERVAL: Duration = Duration::from_millis(10);
/// How long a nested job's supervisor gets to kill its own processes and record that.
const NESTED_PATIENCE: Duration = Duration::from_millis(2500);
/// A process that outlasts KILL this long is another user's, or is stuck in the kernel.
pub const LONGEST_KILL: Duration = Duration::from_secs(3);

enum Stage {
    /// The command's own group has had TERM; the others get it at `until`.
    Group {
        group: Pid,
        until: Instant,
    },
    Grace,
    Killing {
        since: Instant,
        next_sweep: Instant,
    },
}

pub struct Stopping {
    stage: Stage,
    kill_at: Option<Instant>,
}

impl Stopping {
    /// `command` is the command's pid if it has not been reaped, and so still names its group.
    pub fn begin(command: Option<Pid>, grace: Delay) -> Self {
        xjob_sys::orphans::expect();
        let stage = match command {
            _ if grace == Delay::ZERO => Stage::Grace,
            Some(group) => {
                for signal in ASK_TO_END {
                    let _ = group.signal_group(signal);
                }
                Stage::Group { group, until: Instant::now() + GROUP_HEAD_START }
            }
            None => {
                ask_to_end(None);
                Stage::Grace
            }
        };
        Self { stage, kill_at: grace.deadline() }
    }

    /// A second stop may shorten the grace, but not lengthen it.
    pub fn hurry(&mut self, grace: Delay) {
        self.kill_at = earliest([self.kill_at, grace.deadline()]);
    }

    pub fn deadline(&self) -> Option<Instant> {
        match self.stage {
            Stage::Group { until, .. } => earliest([Some(until), self.kill_at]),
            Stage::Grace => self.kill_at,
            Stage::Killing { next_sweep, .. } => Some(next_sweep),
        }
    }

    /// Does what is due. Returns the processes that cannot be ended, once it gives up on them.
    pub fn advance(&mut self) -> Option<Vec<Process>> {
        if !is_due(self.deadline()) {
            return None;
        }
        let now = Instant::now();
        self.stage = match self.stage {
            Stage::Group { group, .. } => {
                ask_to_end(Some(group));
                Stage::Grace
            }
            Stage::Grace => Stage::Killing { since: now, next_sweep: now },
            Stage::Killing { since, .. } if now - since > LONGEST_KILL => {
                return Some(descendants(Pid::current(), Nested::Enter));
            }
            Stage::Killing { since, .. } => {
                kill(now - since < NESTED_PATIENCE);
                Stage::Killing { since, next_sweep: Instant::now() + SWEEP_INTERVAL }
            }
        };
        None
    }
}

/// A suspended process acts on TERM only once it is continued.
const ASK_TO_END: [Signal; 2] = [Signal::TERMINATE, Signal::CONTINUE];

/// Each group is asked once: what a TERM trap starts, to clean up, must be left to run.
fn ask_to_end(already_asked: Option<Pid>) {
    let mut processes = descendants(Pid::current(), Nested::SupervisorsOnly);
    processes.retain(|process| process.group != already_asked);
    ASK_TO_END.into_iter().for_each(|signal| signal_groups(&processes, signal));
}

fn kill(spare_nested_supervisors: bool) {
    let nested = if spare_nested_supervisors { Nested::SupervisorsOnly } else { Nested::Enter };
    let (supervisors, others): (Vec<_>, Vec<_>) = descendants(Pid::current(), nested)
        .into_iter()
        .partition(|process| process.is_supervisor && spare_nested_supervisors);
    signal_groups(&others, Signal::KILL);
    // To a supervisor, QUIT means "stop your job with no grace".
    signal_groups(&supervisors, Signal::QUIT);
}
