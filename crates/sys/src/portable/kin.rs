//! Recognising a supervisor's descendants on a system that gives every orphan to process 1.
//!
//! A descendant is in the supervisor's session, or in one that another descendant began. Such a
//! session holds descendants alone, so to recognise one member is to recognise them all.

use crate::Pid;
use crate::tree::{Birth, Process};
use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

/// A session's id is a pid, and is free once the session is empty. Pids cannot wrap round this fast.
const SESSION_MEMORY: Duration = Duration::from_secs(5);
const INIT: Pid = Pid(1);

pub struct Kin {
    supervisor: Pid,
    birth: Birth,
    /// As of the last look.
    members: HashSet<(Pid, Birth)>,
    /// With when each was last known to be the job's.
    sessions: HashMap<Pid, Instant>,
}

impl Kin {
    /// The supervisor must lead its session.
    pub fn of(supervisor: &Process) -> Self {
        let (members, sessions) = Default::default();
        Self { supervisor: supervisor.pid, birth: supervisor.birth, members, sessions }
    }

    /// A child that has just been reaped may have led a session that goes on.
    pub fn note_reaped(&mut self, child: Pid, now: Instant) {
        self.sessions.insert(child, now);
    }

    /// Makes the supervisor the parent of each orphan that it recognises, and returns whether it
    /// has any live descendant. `is_marked` says whether a process carries the job's variable.
    pub fn adopt(
        &mut self,
        table: &mut [Process],
        is_marked: impl Fn(Pid) -> bool,
        now: Instant,
    ) -> bool {
        let found = self.recognise(table, is_marked, now);
        self.members.clear();
        self.sessions.clear();
        let mut has_live = false;
        for process in table.iter_mut().filter(|process| found.contains(&process.pid)) {
            if !process.parent.is_some_and(|parent| found.contains(&parent)) {
                process.parent = Some(self.supervisor);
            }
            has_live |= !process.is_zombie;
            self.members.insert((process.pid, process.birth));
            self.sessions.extend(process.session.map(|session| (session, now)));
        }
        has_live
    }

    fn recognise(
        &self,
        table: &[Process],
        is_marked: impl Fn(Pid) -> bool,
        now: Instant,
    ) -> HashSet<Pid> {
        // A daemon that starts a program for the job may pass on its variable, but no descendant
        // shares a session with a process that is older than the supervisor.
        let older = table.iter().filter(|process| process.birth < self.birth);
        let foreign: HashSet<Pid> = older.filter_map(|it| it.session).chain([INIT]).collect();
        let mut rest: Vec<&Process> = (table.iter())
            .filter(|process| process.birth >= self.birth && process.pid != self.supervisor)
            .filter(|process| !process.session.is_some_and(|session| foreign.contains(&session)))
            .collect();
        let recent = self.sessions.iter().filter(|&(_, &at)| now - at < SESSION_MEMORY);
        let mut sessions: HashSet<Pid> =
            recent.map(|(&id, _)| id).chain([self.supervisor]).collect();
        let is_known =
            |it: &Process| self.members.contains(&(it.pid, it.birth)) || is_marked(it.pid);
        let mut new: Vec<&Process> = rest.extract_if(.., |process| is_known(process)).collect();
        let mut found = HashSet::new();
        loop {
            found.extend(new.iter().map(|process| process.pid));
            // A zombie may not show its session, but still holds the id of any that it led.
            sessions.extend(new.iter().map(|process| process.session.unwrap_or(process.pid)));
            let is_related = |process: &mut &Process| {
                process.session.is_some_and(|session| sessions.contains(&session))
                    || process.parent.is_some_and(|it| it == self.supervisor || found.contains(&it))
            };
            new = rest.extract_if(.., is_related).collect();
            if new.is_empty() {
                return found;
            }
        }
    }
}

/// What any process can tell with no history: an orphan belongs to the nearest supervisor at or
/// above the leader of its session.
pub fn adopt_by_session(table: &mut [Process]) {
    let by_pid: HashMap<Pid, &Process> = table.iter().map(|it| (it.pid, it)).collect();
    let guardian = |orphan: &Process| {
        let leader = by_pid.get(&orphan.session.filter(|&leader| leader != orphan.pid)?);
        // A pid reused while the table was being read could make a cycle.
        let line = std::iter::successors(leader, |each| by_pid.get(&each.parent?));
        line.take(by_pid.len()).find(|each| each.is_supervisor).map(|each| each.pid)
    };
    let guardians: Vec<_> =
        table.iter().map(|it| if it.parent == Some(INIT) { guardian(it) } else { None }).collect();
    for (process, guardian) in table.iter_mut().zip(guardians) {
        process.parent = guardian.or(process.parent);
    }
}

#[cfg(test)]
mod tests;
