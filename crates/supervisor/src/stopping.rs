//! Ending every process of the job: TERM, the grace, then KILL until none is left.
//!
//! The supervisor adopts orphans, so it learns that none is left from having no children.

use std::time::{Duration, Instant};
use xjob_common::units::Delay;
use xjob_sys::poll::{earliest, is_due};
use xjob_sys::tree::{Nested, Process, signal_groups};
use xjob_sys::{Ignore, Pid, Signal};

/// Most jobs are one process group and end at once, which saves reading the process table.
pub const GROUP_HEAD_START: Duration = Duration::from_millis(20);
const SWEEP_INTERVAL: Duration = Duration::from_millis(10);
/// How long a nested job's supervisor gets to kill its own processes and record that.
const NESTED_TIME_TO_STOP: Duration = Duration::from_millis(2500);
/// A process that outlasts KILL this long is another user's, or is stuck in the kernel.
pub const LONGEST_KILL: Duration = Duration::from_secs(3);

/// A suspended process acts on TERM only once it is continued.
const ASK_TO_END: [Signal; 2] = [Signal::TERMINATE, Signal::CONTINUE];

/// Lists the processes that are to end.
pub type Targets<'a> = &'a dyn Fn(Nested) -> Vec<Process>;

#[derive(Clone, Copy)]
pub struct Manner {
    pub grace: Delay,
    /// The command gets this first, and half of the grace to act on it.
    pub first_signal: Option<Signal>,
}

enum Stage {
    /// The command's own group has had a signal. At `until`, every group but `asked` gets TERM.
    Group {
        asked: Option<Pid>,
        until: Option<Instant>,
    },
    Grace,
    Killing {
        since: Instant,
        next_sweep: Instant,
    },
}

pub struct Stopping {
    stage: Stage,
    /// The command's id still names its group, for as long as it has not been reaped.
    command: Option<Pid>,
    kill_at: Option<Instant>,
}

impl Stopping {
    pub fn begin(command: Option<Pid>, Manner { grace, first_signal }: Manner) -> Self {
        xjob_sys::orphans::expect();
        let now = Instant::now();
        let stage = match (command, first_signal) {
            _ if grace == Delay::ZERO => Stage::Grace,
            (Some(group), Some(first)) => {
                signal_group(group, &[first, Signal::CONTINUE]);
                Stage::Group {
                    asked: None,
                    until: grace.duration().and_then(|it| now.checked_add(it / 2)),
                }
            }
            (Some(group), None) => {
                signal_group(group, &ASK_TO_END);
                Stage::Group { asked: Some(group), until: Some(now + GROUP_HEAD_START) }
            }
            (None, _) => Stage::Group { asked: None, until: Some(now) },
        };
        Self { stage, command, kill_at: grace.deadline() }
    }

    /// A second stop may shorten the grace, but not lengthen it.
    pub fn hurry(&mut self, grace: Delay) {
        self.kill_at = earliest([self.kill_at, grace.deadline()]);
    }

    pub fn note_command_ended(&mut self) {
        self.command = None;
        if let Stage::Group { until, .. } = &mut self.stage {
            *until = earliest([*until, Some(Instant::now() + GROUP_HEAD_START)]);
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        match self.stage {
            Stage::Group { until, .. } => earliest([until, self.kill_at]),
            Stage::Grace => self.kill_at,
            Stage::Killing { next_sweep, .. } => Some(next_sweep),
        }
    }

    /// Does what is due. Returns true once it gives up on the processes that are left.
    pub fn advance(&mut self, targets: Targets) -> bool {
        if !is_due(self.deadline()) {
            return false;
        }
        let now = Instant::now();
        self.stage = match self.stage {
            Stage::Group { asked, .. } => {
                // Each group is asked once: what a TERM trap starts, to clean up, must be left to run.
                let mut processes = targets(Nested::SupervisorsOnly);
                processes.retain(|process| asked.is_none() || process.group != asked);
                ASK_TO_END.into_iter().for_each(|signal| signal_groups(&processes, signal));
                Stage::Grace
            }
            Stage::Grace => Stage::Killing { since: now, next_sweep: now },
            Stage::Killing { since, .. } if now - since > LONGEST_KILL => return true,
            Stage::Killing { since, .. } => {
                self.kill(targets, now - since < NESTED_TIME_TO_STOP);
                Stage::Killing { since, next_sweep: Instant::now() + SWEEP_INTERVAL }
            }
        };
        false
    }

    fn kill(&self, targets: Targets, spares_supervisors: bool) {
        let all = targets(if spares_supervisors { Nested::SupervisorsOnly } else { Nested::Enter });
        // Where processes cannot be listed, the command's own group can still be reached.
        self.command
            .filter(|_| all.is_empty())
            .inspect(|&group| signal_group(group, &[Signal::KILL]));
        let (supervisors, others): (Vec<_>, Vec<_>) =
            all.into_iter().partition(|process| process.is_supervisor && spares_supervisors);
        signal_groups(&others, Signal::KILL);
        // To a supervisor, QUIT means "stop your job with no grace".
        signal_groups(&supervisors, Signal::QUIT);
    }
}

fn signal_group(group: Pid, signals: &[Signal]) {
    for &signal in signals {
        group.signal_group(signal).ignore("the stop goes on until no process is left");
    }
}
