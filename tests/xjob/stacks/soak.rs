//! Callers race to add jobs to queues, stop them and kill their supervisors. `SOAK_SECONDS` makes it
//! long, and `SOAK_SEED` varies it.

use crate::soak::{Random, setting};
use crate::support::{World, needs};
use rustix::process::{Pid, Signal, kill_process};
use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

const CALLERS: u64 = 4;
const FEWEST_CALLS: u32 = 40;
/// With more unfinished jobs than this, a caller waits for one in the place of adding another.
const LONGEST_BACKLOG: usize = 20;

/// It holds a lock for as long as it runs, and first notes which other jobs of its queue hold theirs.
/// That shares no method with the queue itself, so it can judge that.
const JOB: &str = r#"exec 8>>$1/trace 9>$1/live.$XJOB_ID; flock 8; line=$XJOB_ID
for other in $1/live.*; do
    if [[ $other != *.$XJOB_ID ]]; then flock -n -s $other rm $other || line+=" ${other#*.}"; fi
done
flock 9; echo $line >&8; exec 8>&-; flock -s gate true; sleep $2"#;

struct Added {
    id: String,
    slots: usize,
    /// When its call began and returned, by a counter that all callers share.
    began: usize,
    returned: usize,
}

#[derive(Default)]
struct Record {
    added: Vec<Added>,
    stopped: HashSet<String>,
    killed: HashSet<String>,
}

#[test]
fn no_queue_runs_more_than_its_slots_and_no_turn_is_lost_or_jumped() {
    needs("flock");
    let until = Instant::now() + Duration::from_secs(setting("SOAK_SECONDS"));
    let (world, record, clock) = (World::new(), Mutex::new(Record::default()), AtomicUsize::new(0));
    world.write("job", JOB);
    world.sh("mkdir q1 q2 q3").ok();
    // No job ends while this is locked, so the queues fill however slow the callers are.
    let gate = File::create(world.project.join("gate")).unwrap();
    gate.lock().unwrap();
    std::thread::scope(|scope| {
        for caller in 1..=CALLERS {
            let (world, record, clock, gate) = (&world, &record, &clock, &gate);
            let mut random = Random::new(setting("SOAK_SEED") * CALLERS + caller);
            scope.spawn(move || {
                let mut calls = 0..FEWEST_CALLS;
                let has_killed = || !record.lock().unwrap().killed.is_empty();
                while calls.next().is_some() || Instant::now() < until || !has_killed() {
                    act(world, record, clock, gate, &mut random);
                }
                gate.unlock().unwrap();
            });
        }
    });
    world.spawn("xcheck --wait").with_patience().finish();
    world.sh("xcheck --running -q; xjob queues").ok().prints("");
    world.sh("xstop --all").ok();

    let record = record.into_inner().unwrap();
    let reports = world.spawn("xcheck --all --json").with_patience().finish().ok().json_lines();
    let states: HashMap<&str, _> =
        reports.iter().map(|it| (it["id"].as_str().unwrap(), it)).collect();
    for Added { id, .. } in &record.added {
        let is_spoilt = record.stopped.contains(id) || record.killed.contains(id);
        assert!(is_spoilt || states[id.as_str()]["exit_code"] == 0, "{}", states[id.as_str()]);
    }
    let fullest = [1, 2, 3].map(|slots| judge_queue(&world, &record, slots));
    assert!(fullest[2] > 1 && !record.stopped.is_empty(), "{fullest:?}");
    if setting("SOAK_SECONDS") > 0 {
        let counts = [record.added.len(), record.stopped.len(), record.killed.len()];
        println!("added, stopped, killed: {counts:?}; most at once: {fullest:?}");
    }
}

fn act(
    world: &World,
    record: &Mutex<Record>,
    clock: &AtomicUsize,
    gate: &File,
    random: &mut Random,
) {
    let newest =
        |back: usize| record.lock().unwrap().added.iter().nth_back(back).map(|it| it.id.clone());
    match (random.below(10), newest(random.below(LONGEST_BACKLOG))) {
        (0, Some(id)) => {
            record.lock().unwrap().stopped.insert(id.clone());
            world.sh(&format!("xstop {id}")).ok();
        }
        (1, Some(id)) => {
            let report = world.report(&id);
            if let Some(pid) =
                report["supervisor_pid"].as_i64().filter(|_| report["ended_at"].is_null())
                && world.owns(format!("/proc/{pid}").as_ref())
            {
                record.lock().unwrap().killed.insert(id);
                let _ = kill_process(Pid::from_raw(pid as i32).unwrap(), Signal::KILL);
            }
        }
        (2, _) => drop(gate.try_lock()),
        _ => {
            let is_unfinished = |id: &String| world.report(id)["ended_at"].is_null();
            if let Some(id) = newest(LONGEST_BACKLOG).filter(is_unfinished) {
                gate.unlock().unwrap();
                world.sh(&format!("xcheck --wait {id}"));
            }
            let (slots, pause) = (1 + random.below(3), random.below(8) * 2);
            let began = clock.fetch_add(1, Ordering::SeqCst);
            let id = world.bg(&format!(
                "--queue q{slots}:{slots} bash job q{slots} {}",
                (pause * slots) as f64 / 100.0
            ));
            let returned = clock.fetch_add(1, Ordering::SeqCst);
            record.lock().unwrap().added.push(Added { id, slots, began, returned });
        }
    }
}

/// Returns the most jobs that ran at once.
fn judge_queue(world: &World, record: &Record, slots: usize) -> usize {
    let trace = std::fs::read_to_string(world.project.join(format!("q{slots}/trace"))).unwrap();
    let (mut turns, mut fullest) = (HashMap::new(), 0);
    for (turn, line) in trace.lines().enumerate() {
        let ids: Vec<&str> = line.split(' ').collect();
        assert_eq!(turns.insert(ids[0], turn), None, "it ran twice: {line}");
        // A killed supervisor's command runs on without a slot.
        let at_once = ids.iter().filter(|id| !record.killed.contains(**id)).count();
        assert!(at_once <= slots, "too many ran in {slots} slots: {line}");
        fullest = fullest.max(at_once);
    }
    let jobs =
        record.added.iter().filter(|it| it.slots == slots && !record.killed.contains(&it.id));
    let jobs: Vec<_> = jobs.map(|job| (job, turns.get(job.id.as_str()))).collect();
    for (job, turn) in &jobs {
        assert!(turn.is_some() || record.stopped.contains(&job.id), "{} never ran", job.id);
        // Those that have the other slots may be a moment slower to start.
        let is_jumped = |other: &&(&Added, _)| {
            other.0.returned < job.began && turn.is_some() && other.1 > *turn
        };
        assert!(jobs.iter().filter(is_jumped).count() < slots, "{} jumped the queue", job.id);
    }
    fullest
}
