//! Named terminals: their jobs, their scrollback and their ends.

use crate::support::{World, assert_has, json, needs};

/// Also gives the id of terminal `t`'s own job.
fn world_with_terminal() -> (World, String) {
    let world = World::new();
    world.sh("xrun --term t --shell bash echo first").ok();
    let id = world.sh("xlog --term t --json").json()["id"].as_str().unwrap().to_owned();
    (world, id)
}

#[test]
fn a_busy_terminal_names_its_job() {
    let (world, _) = world_with_terminal();
    let id = world.bg("--term t 'read <go'");
    world.sh("xrun --term t touch made").exits(125).says(format!("busy with job {id} (read <go)"));
    world.go();
    world.sh(&format!("xcheck {id} --wait && xrun --term t ls")).ok().hides("made");
}

#[test]
fn callers_that_race_share_one_terminal() {
    let world = World::new();
    let ran = world.sh("for n in 1 2 3 4; do xrun --term t --shell bash 'echo $$' & done; wait");
    let shells = ran.lines();
    assert!(!shells.is_empty() && shells.iter().all(|pid| *pid == shells[0]), "{shells:?}");
    assert_eq!(shells.len() + ran.stderr.matches("busy").count(), 4, "{}", ran.stderr);
}

#[test]
fn closing_ends_the_command_and_the_background() {
    let (world, _) = world_with_terminal();
    world.sh("xrun --term t 'nohup sleep 300 >/dev/null &'").ok();
    let id = world.bg("--term t --wake up 'echo up; sleep 300'");
    world.sh("xstop --term t").ok();
    world.sh(&format!("xcheck {id} --wait")).exits(143);
    assert!(!world.processes().iter().any(|process| process == "sleep 300"));
    world.sh("xlog --term t").ok().shows("\nfirst\n");
    world.sh("xstop --term other").exits(125).says("no terminal");
}

#[test]
fn scrollback_outlasts_a_killed_supervisor() {
    let (world, terminal) = world_with_terminal();
    let id = world.bg("--term t --wake '^second' 'echo second; read'");
    world.lose(&terminal);
    world.sh(&format!("xcheck --json {id} --wait")).reports(json!({ "state": "lost" }));
    world.sh("xlog --term t").ok().shows("\nfirst\n").shows("\nsecond\n");
    world.sh("xrun --term t --shell bash echo third").ok().prints("third\n");
    world.sh("xlog --term t").shows("\nfirst\n").shows("\nsecond\n").shows("\nthird\n");
}

#[test]
fn a_lost_command_frees_its_terminal() {
    let (world, _) = world_with_terminal();
    world.lose(&world.bg("--term t --wake up 'echo up; sleep 300'"));
    crate::support::eventually("it is free", || world.sh("xrun --term t true").status == 0);
}

#[test]
fn a_command_has_markers_events_and_failures() {
    let (world, _) = world_with_terminal();
    let id = world.bg("--term t --no-wait --wake ready 'echo ready; read <go; false'");
    let next = || world.sh("xcheck --json --events --watch").ok();
    next().reports(json!({ "event": "marker", "job": { "id": id } }));
    world.go();
    next().reports(json!({ "event": "exit", "job": { "id": id, "exit_code": 1 } }));
    world.sh("xcheck --green").exits(1).shows(&id);
}

#[test]
fn a_command_that_asks_is_answered_through_its_terminal() {
    let (world, _) = world_with_terminal();
    let ran = world.sh("xrun --json --bg-after never --term t 'read -p Name: a; echo \"<$a>\"'");
    ran.exits(75).reports(json!({ "woke": "input" }));
    world.sh("xsend --term t Ada --max-wait never").ok().shows("<Ada>");
}

#[test]
fn a_silent_command_is_reported() {
    let (world, _) = world_with_terminal();
    let id = world.bg("--term t --quiet-after 200ms sleep 300");
    let event = world.sh("xcheck --json --events --watch").ok().json();
    assert_has(&event, json!({ "event": "quiet", "job": { "id": id } }));
}

#[test]
fn a_server_is_awaited_by_its_port_and_its_url() {
    needs("python3");
    let (world, _) = world_with_terminal();
    for condition in ["--wake-port any", "--wake-url"] {
        let server = "python3 -m http.server --bind 127.0.0.1 0";
        let id = world.bg(&format!("--term t -n web --replace {condition} {server}"));
        assert_eq!(world.report(&id)["ports"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn a_typed_failure_is_no_event_and_leaves_all_green() {
    let (world, _) = world_with_terminal();
    world.sh("xsend --term t 'sh -c \"exit 3\"'").ok();
    crate::support::eventually("it has ended", || world.report("last")["exit_code"] == 3);
    world.sh("xcheck --events && xcheck --green").ok().prints("");
}
