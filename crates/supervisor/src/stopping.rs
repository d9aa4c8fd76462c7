//! Ending every process of the job: TERM, the grace, then KILL until none is left.
//!
//! TERM goes from the top down, so that a server can let its workers finish. A process gets it once
//! its parent has ended, or at once if that parent is only a shell. Halfway through the grace, the
//! rest get it anyway. The supervisor adopts orphans, so it learns that none is left from having no
//! children.
//!
//! Windows can ask only a whole console to end, with Ctrl-C. A second one often means "quit at
//! once", so there everything is asked at the same time, and only once.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};
use xjob_common::spec::Spec;
use xjob_common::units::Delay;
use xjob_sys::activity::program_name;
use xjob_sys::poll::{earliest, is_due};
use xjob_sys::signals::send_to_each;
use xjob_sys::tree::{Nested, Process, signal_groups};
use xjob_sys::{Ignore, Pid, Signal};

/// Most commands end within this, which saves reading the process table.
pub const HEAD_START: Duration = Duration::from_millis(20);
/// Nothing tells of the end of a grandchild, so its orphans are looked for at least this often.
const SLOWEST_LOOK: Duration = Duration::from_millis(500);
/// How long a parent has its children to itself when the grace has no end.
const ENDLESS_GRACE_SHARE: Duration = Duration::from_secs(5);
const SWEEP_INTERVAL: Duration = Duration::from_millis(10);
/// How long a nested job's supervisor gets to kill its own processes and record that.
const NESTED_TIME_TO_STOP: Duration = Duration::from_millis(2500);
/// A process that outlasts KILL this long is another user's, or is stuck in the kernel.
pub const LONGEST_KILL: Duration = Duration::from_secs(3);
/// Each signal for a container is a call to its engine, which takes seconds on a busy machine.
const LONGEST_KILL_IN_CONTAINER: Duration = Duration::from_secs(20);
/// An engine takes several calls and some seconds to confirm that a job is gone.
const LONGEST_REMOTE_KILL: Duration = Duration::from_secs(40);
/// These pass no signal on to what they run. Each has the name that the system shows for it.
const LAUNCHERS: [&str; 9] = ["sh", "bash", "dash", "ash", "ksh", "zsh", "fish", "pwsh", "bwrap"];

/// How long a stop of this job goes on killing before it gives up.
pub fn longest_kill(spec: &Spec) -> Duration {
    match (spec.remote.is_some(), spec.is_in_container()) {
        (true, _) => LONGEST_REMOTE_KILL,
        (_, true) => LONGEST_KILL_IN_CONTAINER,
        _ => LONGEST_KILL,
    }
}

/// A job's processes, parents first.
#[derive(Default)]
pub struct Targets {
    pub to_end: Vec<Process>,
    pub spared: Vec<Process>,
}

impl Targets {
    /// A group is signalled as a whole where possible, which also reaches a child that is being forked.
    fn signal(&self, chosen: &[&Process], signal: Signal) {
        let pids: HashSet<Pid> = chosen.iter().map(|process| process.pid).collect();
        let others = self.to_end.iter().filter(|it| !pids.contains(&it.pid)).chain(&self.spared);
        let mixed: HashSet<_> = others.map(|process| process.group).collect();
        let (singly, by_group): (Vec<&Process>, Vec<_>) =
            chosen.iter().partition(|process| mixed.contains(&process.group));
        signal_groups(by_group, signal);
        singly.iter().for_each(|process| process.signal(signal));
    }
}

pub type Lister<'a> = &'a dyn Fn(Nested) -> Targets;

#[derive(Clone, Copy)]
pub struct Manner {
    pub grace: Delay,
    /// The command's group gets this first, as from a terminal, and half of the grace to act on it.
    pub first_signal: Option<Signal>,
}

enum Stage {
    Interrupted,
    /// It stands in for the two stages around it on Windows.
    OnConsoles {
        next_look: Instant,
        has_asked: bool,
    },
    Asking {
        next_look: Instant,
    },
    Grace,
    Killing {
        since: Instant,
        next_sweep: Instant,
    },
}

pub struct Stopping {
    stage: Stage,
    /// The command's id still names it and its group, for as long as it has not been reaped.
    command: Option<Pid>,
    /// What the first round sends. Later ones send TERM.
    signal: Signal,
    asked: Asked,
    began: Instant,
    halfway: Option<Instant>,
    kill_at: Option<Instant>,
    longest_kill: Duration,
    /// Only the container's stand-in can end what is inside, so it is never killed.
    is_in_container: bool,
}

impl Stopping {
    pub fn begin(
        command: Option<Pid>,
        spec: &Spec,
        Manner { grace, first_signal }: Manner,
    ) -> Self {
        xjob_sys::orphans::expect();
        let began = Instant::now();
        let mut stopping = Self {
            stage: Stage::Asking { next_look: began },
            command,
            signal: spec.stop_signal.unwrap_or(Signal::TERMINATE),
            asked: Asked::default(),
            began,
            halfway: began.checked_add(grace.duration().map_or(ENDLESS_GRACE_SHARE, |it| it / 2)),
            kill_at: grace.deadline(),
            longest_kill: longest_kill(spec),
            is_in_container: spec.is_in_container(),
        };
        match (command, first_signal.filter(|_| spec.stop_signal.is_none())) {
            _ if grace == Delay::ZERO => stopping.stage = Stage::Grace,
            _ if cfg!(windows) => {
                stopping.stage = Stage::OnConsoles { next_look: began, has_asked: false };
            }
            (Some(group), Some(first)) if spec.spare.is_empty() => {
                for signal in [first, Signal::CONTINUE] {
                    group.signal_group(signal).ignore("the stop goes on until no process is left");
                }
                stopping.stage = Stage::Interrupted;
            }
            // A daemon that is to be spared may be in the command's group.
            (Some(_), Some(first)) => stopping.signal = first,
            (Some(command), None) if !is_launcher(command) => {
                for signal in [stopping.signal, Signal::CONTINUE] {
                    command.signal(signal).ignore("the stop goes on until no process is left");
                }
                stopping.asked.processes.insert(command);
                stopping.signal = Signal::TERMINATE;
                stopping.stage = Stage::Asking { next_look: began + HEAD_START };
            }
            _ => {}
        }
        stopping
    }

    /// A second stop may shorten the grace, but not lengthen it.
    pub fn hurry(&mut self, grace: Delay) {
        self.kill_at = earliest([self.kill_at, grace.deadline()]);
    }

    pub fn note_command_ended(&mut self) {
        self.command = None;
        let now = Instant::now();
        match self.stage {
            Stage::Interrupted => self.halfway = earliest([self.halfway, Some(now + HEAD_START)]),
            Stage::Asking { .. } => self.stage = Stage::Asking { next_look: now },
            Stage::OnConsoles { .. } | Stage::Grace | Stage::Killing { .. } => {}
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        match self.stage {
            Stage::Interrupted => earliest([self.halfway, self.kill_at]),
            Stage::Asking { next_look } => earliest([Some(next_look), self.halfway, self.kill_at]),
            Stage::OnConsoles { next_look, .. } => earliest([Some(next_look), self.kill_at]),
            Stage::Grace => self.kill_at,
            Stage::Killing { next_sweep, .. } => Some(next_sweep),
        }
    }

    /// Does what is due. Returns true once it gives up on the processes that are left.
    pub fn advance(&mut self, list: Lister) -> bool {
        if !is_due(self.deadline()) {
            return false;
        }
        let now = Instant::now();
        self.stage = match self.stage {
            Stage::Interrupted | Stage::Asking { .. } => self.ask(&list(Nested::SupervisorsOnly)),
            Stage::OnConsoles { has_asked, .. } if !is_due(self.kill_at) => {
                ask_consoles(&list(Nested::SupervisorsOnly), has_asked);
                Stage::OnConsoles { next_look: self.next_look(), has_asked: true }
            }
            Stage::OnConsoles { .. } | Stage::Grace => {
                Stage::Killing { since: now, next_sweep: now }
            }
            Stage::Killing { since, .. } if now - since > self.longest_kill => return true,
            Stage::Killing { since, .. } => {
                self.kill(list, self.is_in_container || now - since < NESTED_TIME_TO_STOP);
                Stage::Killing { since, next_sweep: Instant::now() + SWEEP_INTERVAL }
            }
        };
        false
    }

    fn ask(&mut self, targets: &Targets) -> Stage {
        let is_overdue = is_due(self.halfway) || is_due(self.kill_at);
        let signal = std::mem::replace(&mut self.signal, Signal::TERMINATE);
        // Where processes cannot be listed, the command's own group can still be reached.
        let is_unseen = |it: &Pid| targets.to_end.is_empty() && !self.asked.processes.contains(it);
        if let Some(group) = self.command.filter(is_unseen) {
            group.signal_group(signal).ignore("the stop goes on until no process is left");
        }
        let due = self.asked.next_round(targets, is_overdue, is_launcher);
        // A supervisor gives other signals meanings of its own.
        let (supervisors, others): (Vec<_>, Vec<_>) = due.iter().partition(|it| it.is_supervisor);
        targets.signal(&supervisors, Signal::TERMINATE);
        targets.signal(&others, signal);
        // A suspended process acts on a signal only once it is continued.
        targets.signal(&due, Signal::CONTINUE);
        // A process may have left its group while that was being signalled, so one more look follows.
        if is_overdue || due.is_empty() && self.asked.covers_by_groups(&targets.to_end) {
            return Stage::Grace;
        }
        Stage::Asking { next_look: self.next_look() }
    }

    fn next_look(&self) -> Instant {
        Instant::now() + (self.began.elapsed() / 2).clamp(HEAD_START, SLOWEST_LOOK)
    }

    fn kill(&self, list: Lister, spares_supervisors: bool) {
        let all = list(if spares_supervisors { Nested::SupervisorsOnly } else { Nested::Enter });
        if let Some(group) = self.command.filter(|_| all.to_end.is_empty()) {
            group.signal_group(Signal::KILL).ignore("the stop goes on until no process is left");
        }
        let (supervisors, others): (Vec<_>, Vec<_>) =
            all.to_end.iter().partition(|process| process.is_supervisor && spares_supervisors);
        all.signal(&others, Signal::KILL);
        // To a supervisor, QUIT means "stop your job with no grace".
        all.signal(&supervisors, Signal::QUIT);
    }
}

fn ask_consoles(Targets { to_end, spared }: &Targets, has_asked: bool) {
    if !has_asked {
        return send_to_each(&Vec::from_iter(to_end), spared, Signal::TERMINATE);
    }
    // Once a batch file's program has ended, cmd asks "Terminate batch job?" and waits for an answer.
    let parents: HashSet<_> = to_end.iter().filter_map(|process| process.parent).collect();
    let is_asking = |it: &&Process| !parents.contains(&it.pid) && program_name(it.pid) == "cmd";
    signal_groups(to_end.iter().filter(is_asking), Signal::KILL);
}

/// A shell that runs a script has the script's name, and its own program among its arguments.
fn is_launcher(pid: Pid) -> bool {
    let program = xjob_sys::inspect::arguments(pid).into_iter().next().unwrap_or_default();
    let program = std::path::Path::new(&program).file_name().unwrap_or_default();
    LAUNCHERS.iter().any(|name| program == *name) || LAUNCHERS.contains(&&*program_name(pid))
}

/// Who has been asked to end. Nobody is asked twice, and what a process starts in order to clean up
/// is left to run.
#[derive(Default)]
struct Asked {
    processes: HashSet<Pid>,
    /// The groups that were signalled as a whole. Any later member is cleaning up.
    groups: HashSet<Option<Pid>>,
}

impl Asked {
    /// Chooses the processes whose turn has come, and counts them as asked.
    fn next_round<'t>(
        &mut self,
        targets: &'t Targets,
        is_overdue: bool,
        is_launcher: impl Fn(Pid) -> bool,
    ) -> Vec<&'t Process> {
        // For each process, whether its children are due.
        let mut passes_on: HashMap<Pid, bool> = HashMap::new();
        let (mut due, mut mixed) = (Vec::new(), HashSet::new());
        for process in &targets.to_end {
            let was_asked =
                self.processes.contains(&process.pid) || self.groups.contains(&process.group);
            let is_free = process.parent.and_then(|it| passes_on.get(&it)).is_none_or(|&free| free);
            let is_due = !was_asked && is_free;
            passes_on.insert(
                process.pid,
                match (was_asked, is_due) {
                    (true, _) => is_overdue && !is_launcher(process.pid),
                    (false, true) => is_overdue || is_launcher(process.pid),
                    (false, false) => false,
                },
            );
            due.extend(is_due.then_some(process));
            mixed.extend((!is_due).then_some(process.group));
        }
        mixed.extend(targets.spared.iter().map(|process| process.group));
        self.processes.extend(due.iter().map(|process| process.pid));
        self.groups.extend(due.iter().map(|it| it.group).filter(|group| !mixed.contains(group)));
        due
    }

    fn covers_by_groups(&self, processes: &[Process]) -> bool {
        processes.iter().all(|process| self.groups.contains(&process.group))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHELL: i32 = 10;

    /// Each is a process and its parent, in one group. Process 1 is the supervisor.
    fn round(asked: &mut Asked, tree: &[(i32, i32)], is_overdue: bool) -> Vec<i32> {
        let model = Process::find(xjob_sys::inspect::own_pid()).unwrap();
        let process = |&(pid, parent): &(i32, i32)| Process {
            pid: pid.try_into().unwrap(),
            parent: parent.try_into().ok(),
            ..model.clone()
        };
        let targets = Targets { to_end: tree.iter().map(process).collect(), spared: Vec::new() };
        let due = asked.next_round(&targets, is_overdue, |pid| i32::from(pid) == SHELL);
        due.iter().map(|process| process.pid.into()).collect()
    }

    #[test]
    fn a_shells_children_are_asked_with_it_and_their_own_once_they_are_orphans() {
        let mut asked = Asked::default();
        assert_eq!(round(&mut asked, &[(SHELL, 1), (20, SHELL), (30, 20)], false), [SHELL, 20]);
        assert_eq!(round(&mut asked, &[(20, 1), (30, 20)], false), [0; 0]);
        assert_eq!(round(&mut asked, &[(30, 1)], false), [30]);
    }

    #[test]
    fn halfway_the_workers_are_asked_but_not_what_a_trap_has_started() {
        let (mut asked, tree) = (Asked::default(), [(SHELL, 1), (20, SHELL), (30, 20), (40, 30)]);
        round(&mut asked, &tree, false);
        assert_eq!(round(&mut asked, &[&tree[..], &[(50, SHELL)]].concat(), true), [30, 40]);
    }

    #[test]
    fn a_group_that_was_asked_as_a_whole_is_left_to_clean_up() {
        let mut asked = Asked::default();
        assert_eq!(round(&mut asked, &[(SHELL, 1), (20, SHELL)], false), [SHELL, 20]);
        assert_eq!(round(&mut asked, &[(50, 1)], true), [0; 0]);
    }
}
