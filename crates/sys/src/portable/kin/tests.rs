use super::*;
use crate::Signal;
use crate::tree::{Nested, Table};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const SUPERVISOR: i32 = 100;

/// Born in the order of its pid.
fn process([pid, parent, session]: [i32; 3]) -> Process {
    Process {
        pid: Pid(pid),
        parent: parent.try_into().ok(),
        group: Some(Pid(pid)),
        session: session.try_into().ok(),
        birth: Birth(pid as u64),
        is_zombie: false,
        is_suspended: false,
        is_supervisor: pid % SUPERVISOR == 0,
    }
}

/// Each row is a pid, its parent and its session. They join init, a login shell and the supervisor.
fn table(rows: &[[i32; 3]]) -> Vec<Process> {
    let usual = [[1, 0, 1], [50, 1, 50], [SUPERVISOR, 1, SUPERVISOR]];
    usual.iter().chain(rows).copied().map(process).collect()
}

fn below(table: Vec<Process>, nested: Nested) -> Vec<i32> {
    let found = Table::of(table).below(Pid(SUPERVISOR), nested);
    let mut pids: Vec<i32> = found.iter().map(|process| process.pid.into()).collect();
    pids.sort();
    pids
}

struct Watcher {
    kin: Kin,
    now: Instant,
    marked: Vec<Pid>,
}

impl Watcher {
    fn new() -> Self {
        let kin = Kin::of(&process([SUPERVISOR, 1, SUPERVISOR]));
        Self { kin, now: Instant::now(), marked: Vec::new() }
    }

    fn finds(&mut self, mut table: Vec<Process>) -> Vec<i32> {
        let has_live = self.kin.adopt(&mut table, |pid| self.marked.contains(&pid), self.now);
        let found = below(table, Nested::Enter);
        assert_eq!(has_live, !found.is_empty());
        found
    }
}

#[test]
fn an_orphan_in_the_supervisors_session_is_found_with_all_below_it() {
    let rows = [[103, 1, 102], [102, 101, 102], [101, 1, 100], [104, 50, 50], [105, 1, 105]];
    assert_eq!(Watcher::new().finds(table(&rows)), [101, 102, 103]);
}

#[test]
fn a_descendant_that_was_seen_once_is_followed_into_any_new_session() {
    let mut watcher = Watcher::new();
    assert_eq!(watcher.finds(table(&[[101, 100, 100], [102, 101, 100]])), [101, 102]);
    watcher.now += SESSION_MEMORY * 100;
    assert_eq!(watcher.finds(table(&[[102, 1, 102], [103, 1, 102]])), [102, 103]);
    assert_eq!(watcher.finds(table(&[[104, 1, 102]])), [104]);
}

#[test]
fn a_session_outlives_its_leader_whether_or_not_that_was_reaped() {
    let mut watcher = Watcher::new();
    watcher.kin.note_reaped(Pid(101), watcher.now);
    assert_eq!(watcher.finds(table(&[[102, 1, 101]])), [102]);

    let mut with_zombie = table(&[[102, 1, 101]]);
    with_zombie.push(Process { is_zombie: true, ..process([101, 100, 0]) });
    assert_eq!(Watcher::new().finds(with_zombie), [102]);
}

#[test]
fn a_reused_pid_or_session_id_is_not_the_jobs() {
    let mut watcher = Watcher::new();
    assert_eq!(watcher.finds(table(&[[101, 100, 101]])), [101]);
    watcher.now += SESSION_MEMORY;
    let mut later = table(&[[102, 1, 101]]);
    later.push(Process { birth: Birth(999), ..process([101, 1, 101]) });
    assert_eq!(watcher.finds(later), []);
}

#[test]
fn the_variable_claims_a_daemon_but_nothing_in_an_older_session() {
    let mut watcher = Watcher { marked: [102, 104, 105].map(Pid).into(), ..Watcher::new() };
    let rows = [[102, 1, 101], [103, 1, 101], [104, 1, 1], [105, 50, 50], [106, 1, 1]];
    assert_eq!(watcher.finds(table(&rows)), [102, 103]);
}

#[test]
fn with_no_history_an_orphan_goes_to_the_supervisor_above_its_session() {
    let on_a_pty = [[101, 100, 101], [102, 1, 101]];
    let nested = [[200, 101, 200], [201, 1, 200]];
    let unrelated = [[103, 1, 50], [104, 105, 104], [105, 104, 104], [106, 1, 104]];
    let mut table = table(&[&on_a_pty[..], &nested, &unrelated].concat());
    adopt_by_session(&mut table);
    assert_eq!(below(table.clone(), Nested::Enter), [101, 102, 200, 201]);
    assert_eq!(below(table, Nested::SupervisorsOnly), [101, 102, 200]);
}

#[test]
fn a_real_orphan_is_found() {
    let mut command = Command::new("sh");
    command.args(["-c", "echo $(sleep 600 >/dev/null & echo $!); read end"]);
    crate::pty::start_session(command.stdin(Stdio::piped()).stdout(Stdio::piped()), false);
    let mut leader = command.spawn().unwrap();
    let said = BufReader::new(leader.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (root, orphan) = (Pid::of(&leader), said.parse().unwrap());

    let mut table = Table::read().all().to_vec();
    let pids_below = |table: &[Process]| -> Vec<Pid> {
        Table::of(table.to_vec()).below(root, Nested::Enter).iter().map(|it| it.pid).collect()
    };
    let before = pids_below(&table);
    Kin::of(&Process::find(root).unwrap()).adopt(&mut table, |_| false, Instant::now());
    root.signal_group(Signal::KILL).unwrap();
    leader.wait().unwrap();
    assert_eq!((before, pids_below(&table)), (vec![], vec![orphan]));
}
