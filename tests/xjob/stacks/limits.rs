//! `--max-memory`, and what a job has used.

use crate::support::{World, json, needs};

/// It holds this many mebibytes, and forks that many times, before it runs the Python text after it.
const HOLD: &str = "import os, sys, time
held = b'x' * (int(sys.argv[1]) << 20)
for _ in range(int(sys.argv[2])):
    if os.fork() == 0: os.setsid(); time.sleep(300)
print('holding', flush=True)
exec(sys.argv[3])";

fn world() -> World {
    needs("python3");
    let world = World::new();
    world.write("hold.py", HOLD);
    world
}

#[test]
fn a_tree_that_passes_the_limit_together_is_killed_and_has_failed() {
    let world = world();
    let three =
        "'for i in 1 2 3; do setsid python3 hold.py 60 0 time.sleep\\(300\\) & done; sleep 300'";
    let ran = world.sh(&format!("xrun --json --max-memory 150M {three}")).exits(137);
    let report = ran.reports(json!({ "stopped_by": "memory", "open_failure": true })).json();
    assert!(report["usage"]["peak_memory_bytes"].as_u64().unwrap() > 150 << 20);
    assert!(report["hints"][0]["message"].as_str().unwrap().contains("--max-memory"));
    world.assert_nothing_is_left();
    world.sh("xcheck --green").exits(1);
}

#[test]
fn pages_that_forked_workers_share_count_once() {
    let world = world();
    let ran = world.sh("xrun -t 1s --max-memory 150M python3 hold.py 60 5 'time.sleep(300)'");
    ran.exits(124).shows("holding");
}

#[test]
fn the_lowest_setting_holds_and_too_much_memory_is_retried() {
    let world = world();
    world.write(&world.config, "max_memory = '40M'");
    world.write(".xjob.toml", "max_memory = '4G'");
    let ran =
        world.sh("xrun --json --retry 1 --retry-delay 0 python3 hold.py 80 0 'time.sleep(300)'");
    ran.exits(137).reports(json!({ "attempt": 2 }));
}

#[test]
fn the_report_has_what_an_ended_job_has_used() {
    let world = world();
    let busy = "'while time.process_time() < 0.2: pass'";
    let usage = &world.sh(&format!("xrun --json python3 hold.py 50 0 {busy}")).ok().json()["usage"];
    assert!(usage["cpu_ms"].as_u64().unwrap() >= 190, "{usage}");
    assert!(
        (50 << 20..100 << 20).contains(&usage["peak_memory_bytes"].as_u64().unwrap()),
        "{usage}"
    );
}
