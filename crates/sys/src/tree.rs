//! The process table, and which of its processes belong to a job.

use crate::system::host_name;
use crate::{Ignore, Pid, Signal, inspect, platform};
use serde::{Deserialize, Serialize};
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ffi::{OsStr, OsString};

pub use platform::boot_id;

/// How `ps` shows a supervisor on Linux, and how an enclosing job's supervisor knows it.
#[cfg(unix)]
pub(crate) const SUPERVISOR_NAME: &std::ffi::CStr = c"xjob-supervisor";

/// When a process started, in the system's own unit. With its pid, it names one process of one boot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Birth(pub(crate) u64);

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: Pid,
    pub parent: Option<Pid>,
    pub group: Option<Pid>,
    pub session: Option<Pid>,
    pub birth: Birth,
    /// It has ended, and waits only to be reaped.
    pub is_zombie: bool,
    pub is_suspended: bool,
    pub is_supervisor: bool,
}

impl Process {
    pub fn find(pid: Pid) -> Option<Self> {
        platform::process(pid)
    }

    /// This process's parent, that one's parent and so on, as far as they can be seen.
    pub fn ancestors() -> impl Iterator<Item = Self> {
        Self::above(platform::own_pid())
    }

    /// The same for any process.
    pub fn above(pid: Pid) -> impl Iterator<Item = Self> {
        let mut next = Self::find(pid).and_then(|process| process.parent);
        // Each is read only when it is asked for, since most callers stop at the first.
        let all =
            std::iter::from_fn(move || Self::find(next.take()?).inspect(|it| next = it.parent));
        // A pid that is reused meanwhile could make a cycle.
        all.take(1000)
    }

    pub fn command(&self) -> String {
        platform::command_line(self.pid)
    }

    /// False once it has ended, even if another process has its pid by now.
    pub fn is_alive(&self) -> bool {
        Self::find(self.pid).is_some_and(|now| now.birth == self.birth && !now.is_zombie)
    }

    pub fn signal(&self, signal: Signal) {
        if self.is_alive() {
            self.pid.signal(signal).ignore("whoever needs it to end looks again");
        }
    }
}

/// Whether a walk enters the jobs that were started inside a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nested {
    Enter,
    /// List their supervisors, but nothing below those.
    SupervisorsOnly,
}

/// The live processes below `root`, parents first.
pub fn descendants(root: Pid, nested: Nested) -> Vec<Process> {
    Table::read().below(root, nested)
}

/// Every process, at one moment.
pub struct Table {
    processes: Vec<Process>,
    /// For each parent, the places of its children in `processes`.
    children: HashMap<Pid, Vec<usize>>,
}

impl Table {
    pub fn read() -> Self {
        Self::of(platform::processes())
    }

    pub(crate) fn of(processes: Vec<Process>) -> Self {
        let mut children: HashMap<Pid, Vec<usize>> = HashMap::new();
        for (place, process) in processes.iter().enumerate() {
            if let Some(parent) = process.parent {
                children.entry(parent).or_default().push(place);
            }
        }
        Self { processes, children }
    }

    pub fn all(&self) -> &[Process] {
        &self.processes
    }

    /// The live processes below `root`, parents first.
    pub fn below(&self, root: Pid, nested: Nested) -> Vec<Process> {
        let mut found = Vec::new();
        let mut parents = vec![root];
        // A pid reused while the table was being read could make a cycle.
        let mut visited = HashSet::from([root]);
        while let Some(parent) = parents.pop() {
            let places = self.children.get(&parent).into_iter().flatten();
            let children = places.filter_map(|&place| self.processes.get(place));
            for child in children.filter(|child| visited.insert(child.pid)) {
                if nested == Nested::Enter || !child.is_supervisor {
                    parents.push(child.pid);
                }
                if !child.is_zombie {
                    found.push(child.clone());
                }
            }
        }
        found
    }
}

/// What identifies a job's processes after its supervisor has gone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    pub pid: Pid,
    pub supervisor_pid: Pid,
    /// The command leads the job's session, as on a pty. Otherwise the supervisor does.
    #[serde(default)]
    pub has_own_session: bool,
    pub birth: Option<Birth>,
    pub boot: Option<String>,
    /// The inode of the pipe that the job writes to.
    pub output_pipe: Option<u64>,
    /// The name of the machine that it runs on.
    #[serde(default)]
    pub host: Option<String>,
    /// Its process ids mean nothing in another namespace.
    #[serde(default)]
    pub pid_namespace: Option<u64>,
}

impl Lineage {
    pub fn of_child(pid: Pid, output_pipe: Option<u64>) -> Self {
        let birth = Process::find(pid).map(|process| process.birth);
        Self {
            pid,
            supervisor_pid: Pid::current(),
            has_own_session: false,
            birth,
            boot: platform::boot_id(),
            output_pipe,
            host: Some(host_name()),
            pid_namespace: platform::pid_namespace(),
        }
    }

    /// The supervisor, if it still lives and its id means the same here.
    pub fn supervisor(&self) -> Option<Process> {
        let is_here = || {
            self.boot == platform::boot_id()
                && self.pid_namespace.is_none_or(|it| Some(it) == platform::pid_namespace())
        };
        // A later process with its id would be younger than its command.
        let is_old_enough = |it: &Process| self.birth.is_none_or(|command| it.birth <= command);
        Process::find(self.supervisor_pid)
            .filter(|it| it.is_supervisor && is_old_enough(it) && is_here())
    }

    fn session(&self) -> Pid {
        if self.has_own_session { self.pid } else { self.supervisor_pid }
    }

    fn proves(&self, process: &Process) -> bool {
        process.session == Some(self.session())
            && (process.pid == self.pid && Some(process.birth) == self.birth
                || self.output_pipe.is_some_and(|pipe| platform::holds_pipe(process.pid, pipe)))
    }
}

/// Why a job may have processes that cannot be seen from here.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BlindSpot {
    NoProcessTable,
    OtherHost(String),
    OtherNamespace,
}

/// With `None`, a job of which [`Census::strays`] finds nothing in this table has nothing left.
pub fn blind_spot(table: &Table, lineage: Option<&Lineage>) -> Option<BlindSpot> {
    let own = platform::own_pid();
    if table.all().iter().all(|process| process.pid != own) {
        return Some(BlindSpot::NoProcessTable);
    }
    let lineage = lineage?;
    if lineage.boot != platform::boot_id() {
        // On this same machine, a restart has ended them all.
        return lineage.host.clone().filter(|host| *host != host_name()).map(BlindSpot::OtherHost);
    }
    let is_elsewhere =
        lineage.pid_namespace.is_some_and(|it| Some(it) != platform::pid_namespace());
    (is_elsewhere && !platform::sees_whole_machine()).then_some(BlindSpot::OtherNamespace)
}

/// Every process, with its value of one variable. One census serves any number of jobs.
pub struct Census {
    table: Table,
    variable: &'static str,
    /// For each process of the table. Only those that are young enough for some job are read.
    values: Vec<OnceCell<Option<OsString>>>,
    boot: Option<String>,
}

impl Census {
    pub fn take(variable: &'static str) -> Self {
        let table = Table::read();
        let values = vec![OnceCell::new(); table.all().len()];
        Self { table, variable, values, boot: platform::boot_id() }
    }

    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The live processes of a job that has no supervisor: those that have its value in the variable,
    /// those in its session, and all below them. A session id is a pid and can be reused, so the
    /// session counts only once one member is proved to be the job's.
    pub fn strays(
        &self,
        lineage: Option<&Lineage>,
        is_its_value: impl Fn(&OsStr) -> bool,
    ) -> Vec<Process> {
        if lineage.is_some_and(|lineage| lineage.boot != self.boot) {
            return Vec::new();
        }
        let not_before = lineage.and_then(|lineage| lineage.birth);
        let all = || self.table.all().iter().zip(&self.values);
        let candidates = || all().filter(|(it, _)| !it.is_zombie && Some(it.birth) >= not_before);
        let read = |pid| {
            let mut variables = inspect::environment(pid)?.into_iter();
            variables.find(|(name, _)| name == self.variable).map(|(_, value)| value)
        };
        let mut found: Vec<Process> = candidates()
            .filter(|(process, value)| {
                lineage.is_some_and(|lineage| lineage.proves(process))
                    || value.get_or_init(|| read(process.pid)).as_deref().is_some_and(&is_its_value)
            })
            .map(|(process, _)| process.clone())
            .collect();
        let session = lineage.map(Lineage::session);
        if session.is_some() && found.iter().any(|process| process.session == session) {
            let members = candidates().filter(|(process, _)| process.session == session);
            found.extend(members.map(|(process, _)| process.clone()));
        }
        let roots: Vec<Pid> = found.iter().filter(|p| !p.is_supervisor).map(|p| p.pid).collect();
        found
            .extend(roots.into_iter().flat_map(|it| self.table.below(it, Nested::SupervisorsOnly)));
        let mut listed = HashSet::from([Pid::current()]);
        found.retain(|process| listed.insert(process.pid));
        found
    }
}

/// Signals descendants of this process by group, which also reaches a child forked since they
/// were listed. Every such group but our own holds descendants alone, because groups do not
/// cross sessions.
pub fn signal_groups<'a>(descendants: impl IntoIterator<Item = &'a Process>, signal: Signal) {
    let (mut signalled, mut ungrouped) = (HashSet::new(), Vec::new());
    // Windows can only end a group.
    let reaches_groups = !cfg!(windows) || signal == Signal::KILL;
    for process in descendants {
        match process.group.filter(|&group| reaches_groups && group != Pid::current()) {
            Some(group) if signalled.insert(group) => {
                group.signal_group(signal).ignore("whoever needs them to end looks again")
            }
            Some(_) => {}
            None => ungrouped.push(process),
        }
    }
    crate::signals::send_to_each(&ungrouped, &[], signal);
}
