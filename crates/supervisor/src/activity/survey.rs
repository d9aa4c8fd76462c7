//! The latest look at a job's processes. One that has not run since is not inspected again.

use std::collections::HashMap;
use std::time::Duration;
use xjob_sys::activity::{Doing, Input, cpu_time, doings};
use xjob_sys::family::Family;
use xjob_sys::tree::Process;
use xjob_sys::{Pid, ports};

pub struct Member {
    pub process: Process,
    pub doings: Vec<Doing>,
    pub has_children: bool,
    /// It belongs to a job that was started inside this one.
    is_nested: bool,
    cpu: Option<Duration>,
    listens: Option<bool>,
}

impl Member {
    fn reads_input(&self) -> bool {
        self.doings.contains(&Doing::ReadingInput)
    }

    /// Whether only something from outside could make it go on.
    fn is_blocked(&self) -> bool {
        self.doings.iter().all(|doing| match doing {
            Doing::Running | Doing::ReadingInput | Doing::Sleeping => false,
            Doing::WaitingWithTimeout | Doing::InOtherCall | Doing::Hidden => false,
            // A child that cannot even be listed may be at work.
            Doing::WaitingForChild => self.has_children,
            _ => true,
        })
    }
}

/// What has happened since the look before.
#[derive(Default)]
pub struct Change {
    pub has_progressed: bool,
    /// The processor time that the job's own processes have used.
    pub cpu: Duration,
}

pub struct Survey {
    family: Family,
    input: Option<Input>,
    members: Vec<Member>,
    /// False after finding a new member, which may have forked just before its clock was read.
    is_complete: bool,
}

impl Survey {
    pub fn new(root: Pid, input: Option<Input>) -> Self {
        Self { family: Family::new(root), input, members: Vec::new(), is_complete: false }
    }

    pub fn has_input(&self) -> bool {
        self.input.is_some()
    }

    /// Without the supervisors of nested jobs, which wake only to look at those.
    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.process.is_supervisor)
    }

    pub fn update(&mut self, ignored_groups: &[Pid]) -> Change {
        let clocks = self.clocks();
        let is_still = |(member, &now): (&Member, &Option<Duration>)| {
            now.is_some() && member.cpu == now && !member.doings.contains(&Doing::Running)
        };
        if self.is_complete && self.members.iter().zip(&clocks).all(is_still) {
            self.family.note_stillness();
            return Change::default();
        }
        let processes = self.family.look().to_vec();
        self.replace_members(processes, clocks, ignored_groups)
    }

    /// Like `update`, but reads the whole process table.
    pub fn update_thoroughly(&mut self, ignored_groups: &[Pid]) -> Change {
        let clocks = self.clocks();
        let processes = self.family.look_everywhere().to_vec();
        self.replace_members(processes, clocks, ignored_groups)
    }

    /// Read before all else, so that whatever a process does during a look shows in the next.
    fn clocks(&self) -> Vec<Option<Duration>> {
        self.members.iter().map(|member| cpu_time(member.process.pid)).collect()
    }

    fn replace_members(
        &mut self,
        processes: Vec<Process>,
        clocks: Vec<Option<Duration>>,
        ignored_groups: &[Pid],
    ) -> Change {
        let mut known: HashMap<_, _> = (self.members.drain(..).zip(clocks))
            .map(|(member, cpu)| (member.process.pid, (member, cpu)))
            .collect();
        let mut places: HashMap<Pid, usize> = HashMap::new();
        let mut change = Change::default();
        self.is_complete = !processes.is_empty();
        for process in without_groups(processes, ignored_groups) {
            let pid = process.pid;
            let parent = process.parent.and_then(|parent| places.get(&parent));
            let is_nested = parent.is_some_and(|&place| {
                let parent = &mut self.members[place];
                parent.has_children = true;
                parent.is_nested || parent.process.is_supervisor
            });
            let old = known.remove(&pid).filter(|(old, _)| old.process.birth == process.birth);
            self.is_complete &= old.is_some();
            let (old, cpu) =
                old.map_or_else(|| (None, cpu_time(pid)), |(old, cpu)| (Some(old), cpu));
            let used_before = old.as_ref().and_then(|old| old.cpu).unwrap_or_default();
            let still = old.filter(|old| {
                cpu.is_some() && old.cpu == cpu && !old.doings.contains(&Doing::Running)
            });
            let (doings, listens) = match still {
                Some(old) => (old.doings, old.listens),
                None if process.is_supervisor => (Vec::new(), None),
                None => {
                    change.has_progressed = true;
                    if !is_nested {
                        change.cpu += cpu.unwrap_or_default().saturating_sub(used_before);
                    }
                    (doings(pid, self.input.as_ref()), None)
                }
            };
            places.insert(pid, self.members.len());
            self.members.push(Member {
                process,
                doings,
                has_children: false,
                is_nested,
                cpu,
                listens,
            });
        }
        change.has_progressed |= !known.is_empty();
        change
    }

    pub fn is_asking_for_password(&self) -> bool {
        self.members().any(|member| member.doings == [Doing::Hidden])
            && self.input.as_ref().is_some_and(Input::is_hiding_a_line)
    }

    /// Whether some process waits for the job's input, while none works or serves.
    pub fn awaits_input(&mut self) -> bool {
        if !self.members().any(Member::reads_input) && !self.is_asking_for_password() {
            return false;
        }
        // A script that has started a server as a job of its own may still ask a question.
        let has_nested_reader = self.members().any(|m| m.is_nested && m.reads_input());
        let matters = |member: &Member| has_nested_reader || !member.is_nested;
        !self.members().any(|member| matters(member) && member.doings.contains(&Doing::Running))
            && !self.listens(matters)
    }

    pub fn is_blocked(&mut self) -> bool {
        self.members().next().is_some()
            && self.members().all(Member::is_blocked)
            && !self.listens(|_| true)
    }

    fn listens(&mut self, matters: impl Fn(&Member) -> bool) -> bool {
        let is_known_to = |member: &Member| matters(member) && member.listens == Some(true);
        if !self.members.iter().any(is_known_to) {
            let unknown = self.members.iter().filter(|member| member.listens.is_none());
            let listeners =
                ports::listeners(&unknown.map(|m| m.process.clone()).collect::<Vec<_>>());
            for member in &mut self.members {
                let pid = member.process.pid;
                member.listens.get_or_insert_with(|| listeners.iter().any(|each| each.pid == pid));
            }
        }
        self.members.iter().any(is_known_to)
    }
}

/// Drops the members of some process groups, and all below them. Parents must come first.
fn without_groups(mut processes: Vec<Process>, groups: &[Pid]) -> Vec<Process> {
    let mut dropped = Vec::new();
    processes.retain(|process| {
        let is_dropped = process.group.is_some_and(|group| groups.contains(&group))
            || process.parent.is_some_and(|parent| dropped.contains(&parent));
        dropped.extend(is_dropped.then_some(process.pid));
        !is_dropped
    });
    processes
}
