//! The owner's inbox, and `--notify`.

use crate::support::{Value, World, assert_has, json};
use rustix::process::Signal;

fn events(world: &World, flags: &str) -> Vec<Value> {
    world.sh(&format!("xcheck --events --json {flags}")).ok().json_lines()
}

fn ended(world: &World, arguments: &str) -> String {
    let id = world.bg(arguments);
    world.await_supervisor(&id);
    id
}

#[test]
fn an_exit_waits_for_its_reader_and_is_told_once() {
    let world = World::new();
    let id = ended(&world, "'echo boom; exit 3'");
    let job = json!({ "id": id, "exit_code": 3, "output": "boom\n", "woke": "exit" });
    world
        .sh("xcheck --events --json --peek")
        .ok()
        .reports(json!({ "event": "exit", "seq": 1, "job": job }));
    world.sh("xcheck --events").ok().shows(format!("[exit] job {id} exited 3")).shows("  boom\n");
    world.sh("xcheck --events").ok().prints("").says("no unread events");
    world.sh("xcheck last").exits(3).prints("");
    ended(&world, "true");
    assert_has(&events(&world, "")[0], json!({ "seq": 2 }));
}

#[test]
fn there_is_no_event_for_an_end_that_was_shown_or_asked_for() {
    let world = World::new();
    world.sh("xrun false; xcheck $(xbg false) --wait; xbg --wake never false; xstop $(xbg sleep 300)").ok();
    world.sh("xstop $(xbg --wake in 'xbg sleep 300; echo in; sleep 300')").ok();
    world.sh("xrun true").ok().says_nothing();
    assert_eq!(events(&world, "--watch"), [Value::Null; 0]);
}

#[test]
fn a_job_that_was_handed_off_sends_events_and_xrun_mentions_them() {
    let world = World::new();
    let id = world.run("--bg-after 0 'read <go'");
    world.go();
    world.await_supervisor(&id);
    world.sh("xrun true").ok().says("xcheck --events");
    world.sh("xrun -p stream true; xrun --owner other true").ok().says_nothing();
    assert_has(&events(&world, "")[0], json!({ "event": "exit", "job": { "id": id } }));
    world.sh("xrun true").ok().says_nothing();
}

#[test]
fn events_belong_to_the_owner() {
    let world = World::new();
    let id = ended(&world, "--owner a true");
    world.sh(&format!("xcheck --owner b {id}")).ok();
    assert_eq!(events(&world, "--owner b").len(), 0);
    assert_eq!(events(&world, "--owner a").len(), 1);
}

#[test]
fn racing_readers_get_each_event_once() {
    let world = World::new();
    world.sh("for n in $(seq 40); do xbg echo $n; done").ok();
    let reader = "while xcheck --events --watch --json >part$n && [ -s part$n ]; do cat part$n >>all$n; done";
    let ran = world.sh(&format!("for n in 1 2 3 4; do ({reader}) & done; wait; cat all?"));
    let mut numbers: Vec<u64> =
        ran.json_lines().iter().map(|event| event["seq"].as_u64().unwrap()).collect();
    numbers.sort_unstable();
    assert_eq!(numbers, Vec::from_iter(1..=40));
}

#[test]
fn an_event_that_could_not_be_printed_stays_unread() {
    let world = World::new();
    ended(&world, "echo kept");
    world.sh("xcheck --events >/dev/full").exits(125);
    assert_has(&events(&world, "")[0], json!({ "job": { "output": "kept\n" } }));
}

#[test]
fn an_unmet_condition_stays_armed() {
    let world = World::new();
    let job = "--expect-quiet --wake ready 'read <go; echo ready; sleep 300'";
    for start in ["xbg --no-wait", "xbg --max-wait 0", "xrun --bg-after 0"] {
        world.sh(&format!("{start} {job}"));
        let watcher = world.spawn("xcheck --events --watch --json");
        world.go();
        let job = json!({ "woke": "marker", "match": "ready", "state": "running" });
        watcher.finish().ok().reports(json!({ "event": "marker", "job": job }));
        assert_eq!(events(&world, "--watch").len(), 0, "nothing is armed any more");
    }
}

#[test]
fn a_condition_that_the_launcher_reported_is_no_event_but_a_later_one_is() {
    let world = World::new();
    world.bg("--wake ready --fail-on ERROR 'echo ready; read <go; echo ERROR; sleep 300'");
    assert_eq!(events(&world, "").len(), 0);
    world.go();
    assert_has(
        &events(&world, "--watch")[0],
        json!({ "event": "marker", "job": { "woke": "fail_marker" } }),
    );
}

#[test]
fn a_watch_is_bounded_by_max_wait() {
    let world = World::new();
    world.bg("sleep 300");
    world.sh("xcheck --events --watch --max-wait 0.05").exits(75).prints("");
}

#[test]
fn follow_streams_the_events_of_jobs_that_start_later() {
    let world = World::new();
    ended(&world, "echo first");
    let mut follower = world.spawn("xcheck --events --follow | sed -u '/third/q'");
    follower.await_output("  first");
    world.bg("echo second");
    follower.await_output("  second");
    world.bg("echo third");
    follower.finish().ok();
}

#[test]
fn a_killed_supervisor_gives_one_exit_event() {
    let world = World::new();
    let id = world.bg("sleep 300");
    let watcher = world.spawn("xcheck --events --watch --json");
    world.signal_supervisor(&id, Signal::KILL);
    watcher.finish().ok().reports(json!({ "event": "exit", "job": { "state": "lost" } }));
    assert_eq!(events(&world, "").len(), 0);
}

#[test]
fn watching_a_job_returns_for_its_own_news_only() {
    let world = World::new();
    ended(&world, "true");
    let id = world.bg("--no-wait --wake ready 'echo ready; read <go; exit 4'");
    world
        .sh(&format!("xcheck {id} --watch --json"))
        .ok()
        .reports(json!({ "woke": "marker", "output": "ready\n" }));
    let watcher = world.spawn(&format!("xcheck {id} --watch --json"));
    world.go();
    watcher.finish().exits(4).reports(json!({ "woke": "exit" }));
    assert_eq!(events(&world, "").len(), 1, "only the other job's exit is left");
}

#[test]
fn notify_gets_each_event_in_the_jobs_folder_and_leaves_it_unread() {
    let world = World::new();
    world.sh("mkdir sub; mkfifo sub/told").ok();
    let job = "'echo ready; read <../go; echo bye; exit 2'";
    world.bg(&format!("-C sub --no-wait --wake ready --notify 'cat >told' {job}"));
    world.sh("cat sub/told").reports(json!({ "event": "marker", "seq": 1 }));
    world.go();
    let job = json!({ "exit_code": 2, "output": "ready\nbye\n", "survivors": [] });
    world.sh("cat sub/told").reports(json!({ "event": "exit", "seq": 2, "job": job }));
    assert_has(&events(&world, "")[1], json!({ "seq": 2, "job": job }));
}

#[test]
fn notify_tells_of_a_lost_job() {
    let world = World::new();
    world.lose(&world.bg("--notify 'cat >go' sleep 300"));
    world.sh("cat go").reports(json!({ "event": "exit", "job": { "state": "lost" } }));
    assert_eq!(events(&world, "").len(), 1);
}
