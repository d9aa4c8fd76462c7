//! Silent jobs: quiet, waiting for input, or stuck.

use crate::support::{Value, World, assert_has, eventually, json, needs, needs_that};

const SOON_STUCK: &str = "--quiet-after never --stuck-after 200ms";
/// A job that is going to be called stuck or waiting for input is called so before it is quiet.
const QUIET_LAST: &str = "--stdin open --stuck-after 200ms --quiet-after 3s";

/// Starts shell text in the background.
fn start(world: &World, options: &str, text: &str) -> String {
    world.write("job", text);
    world.bg(&format!("{options} --script job"))
}

#[track_caller]
fn next_news(world: &World, id: &str, activity: &str) -> Value {
    let report = world.sh(&format!("xcheck --json {id} --watch")).exits(75).json();
    assert_has(&report, json!({ "woke": activity, "activity": activity, "state": "running" }));
    report
}

#[track_caller]
fn reason_has(report: &Value, parts: &[&str]) {
    let reason = report["reason"].as_str().unwrap_or_default();
    assert!(parts.iter().all(|part| reason.contains(part)), "expected {parts:?} in {report:#}");
}

fn events(world: &World) -> Vec<Value> {
    let events = world.sh("xcheck --json --events").ok().json_lines();
    events.iter().map(|event| event["event"].clone()).collect()
}

/// Each job's first news is that it is quiet.
#[track_caller]
fn are_only_quiet(world: &World, jobs: &[&str]) -> Vec<Value> {
    let ids: Vec<String> = jobs.iter().map(|text| start(world, QUIET_LAST, text)).collect();
    let reports = ids.iter().map(|id| next_news(world, id, "quiet")).collect();
    assert_eq!(events(world), [""; 0]);
    reports
}

#[test]
fn a_job_is_active_until_it_has_been_silent_for_a_while() {
    let world = World::new();
    let report = world.report(&world.bg("sleep 300"));
    assert_has(&report, json!({ "activity": "active", "reason": null }));
    let id = world.bg("--quiet-after 100ms 'sleep 300; echo done'");
    world.sh(&format!("xcheck {id} --watch")).exits(75).says("quiet").says("is sleeping");
    reason_has(&world.report(&id), &["sleep (pid "]);
    assert!(!world.report(&id)["reason"].as_str().unwrap().contains("bash"));
}

#[test]
fn each_silence_is_told_once() {
    let world = World::new();
    let text = "exec <>go; read; echo on; read";
    let id = start(&world, "--quiet-after 100ms --stuck-after 200ms", text);
    for _ in 0..2 {
        let mut told = Vec::new();
        eventually("it is stuck", || {
            told.extend(events(&world));
            told.contains(&json!("stuck"))
        });
        assert_eq!(told, ["quiet", "stuck"]);
        world.sh(&format!("xcheck {id} --watch --max-wait 300ms")).exits(75);
        assert_eq!(events(&world), [""; 0]);
        world.go();
    }
    let report = json!({ "state": "exited", "reason": null });
    world.sh(&format!("xcheck --json {id} --wait")).ok().reports(report);
}

#[test]
fn a_silence_is_not_told_before_the_report_shows_it() {
    let world = World::new();
    let id = world.bg("--quiet-after never sleep 300");
    // This is how the inbox stands between the supervisor's post and its save.
    world
        .sh(&format!("cd $XJOB_HOME/owners/* && printf '\\nevent {id} 1 quiet;' >events.index"))
        .ok();
    assert_eq!(events(&world), [""; 0]);
    world.sh(&format!("xstop {id}")).ok();
    assert_eq!(events(&world), ["quiet"]);
}

#[test]
fn work_and_timed_waits_are_quiet_at_most() {
    let jobs = [
        "sleep 600",
        "while :; do :; done",
        "while sleep .05; do :; done",
        "read -t 600 <>go",
        "while :; do :; done & read answer",
    ];
    let reports = are_only_quiet(&World::new(), &jobs);
    reason_has(&reports[0], &["sleep (pid ", "is sleeping"]);
    reason_has(&reports[1], &["bash (pid ", "is running on the CPU"]);
}

#[test]
fn a_server_is_quiet_at_most_even_if_it_watches_its_input() {
    needs("python3");
    let world = World::new();
    let listen = "import socket, select, sys; server = socket.create_server(('127.0.0.1', 0))";
    world.write("plain.py", format!("{listen}; server.accept()"));
    world.write("keys.py", format!("{listen}; select.select([server, sys.stdin], [], [])"));
    world.write("timed.py", "import threading; threading.Event().wait(600)");
    are_only_quiet(&world, &["python3 plain.py", "python3 keys.py", "python3 timed.py"]);
}

#[test]
fn a_job_that_waits_for_a_working_job_inside_it_is_not_stuck() {
    let world = World::new();
    let id = start(&world, QUIET_LAST, "xrun -p stream sleep 600");
    reason_has(&next_news(&world, &id, "quiet"), &["sleep (pid "]);
}

#[test]
fn a_job_that_waits_for_a_stuck_job_inside_it_is_stuck() {
    let world = World::new();
    let id = start(&world, SOON_STUCK, "xrun -p stream --stuck-after 200ms cat go");
    reason_has(&next_news(&world, &id, "stuck"), &["cat (pid ", "opening FIFO"]);
}

#[test]
fn a_blocked_job_is_stuck_with_the_reason() {
    let world = World::new();
    let fifo = format!("opening FIFO {}/go that nobody writes", world.project.display());
    for (text, parts) in [
        ("lines=$(cat ./go); echo never", ["cat (pid ", &fifo]),
        ("mkfifo unread; echo >unread", ["bash (pid ", "/unread that nobody reads"]),
        ("kill -STOP $$", ["bash (pid ", "stopped by a signal"]),
        ("mkfifo $'a\\nb'; cat $'a\\nb'", ["cat (pid ", "/a\\nb that"]),
    ] {
        reason_has(&next_news(&world, &start(&world, SOON_STUCK, text), "stuck"), &parts);
    }
}

#[test]
fn a_wait_for_a_lock_names_its_holder() {
    needs("flock");
    let world = World::new();
    let holder = world.bg("--wake held flock lock sh -c 'echo held; sleep 300'");
    let holder = &world.report(&holder)["pid"];
    let report = next_news(&world, &start(&world, SOON_STUCK, "flock lock true"), "stuck");
    let lock =
        format!("waiting for a lock on {}/lock held by pid {holder}", world.project.display());
    reason_has(&report, &["flock (pid ", &lock]);
}

#[test]
fn a_silent_peer_and_a_deadlock_are_stuck() {
    needs("python3");
    let world = World::new();
    for (program, reason) in [
        ("import socket; a, b = socket.socketpair(); a.recv(1)", "reading a socket"),
        ("import threading; threading.Event().wait()", "waiting for another thread"),
    ] {
        let id = start(&world, SOON_STUCK, &format!("python3 -c '{program}'"));
        reason_has(&next_news(&world, &id, "stuck"), &[reason]);
    }
}

#[test]
fn a_probe_is_no_sign_of_life() {
    let world = World::new();
    let options = format!("{SOON_STUCK} --no-wait --wake-cmd 'sleep .05; false'");
    reason_has(&next_news(&world, &start(&world, &options, "cat go"), "stuck"), &["cat (pid "]);
}

#[test]
fn a_stuck_job_that_moves_on_in_silence_is_no_longer_stuck() {
    let world = World::new();
    let id = start(&world, SOON_STUCK, "read <go; sleep 300");
    next_news(&world, &id, "stuck");
    world.go();
    eventually("it is active", || world.report(&id)["activity"] == "active");
    assert_has(&world.report(&id), json!({ "reason": null }));
}

#[test]
fn a_read_of_open_input_is_told_with_its_prompt() {
    let world = World::new();
    for text in [
        "printf 'Go on? '; read answer",
        "printf 'Go on? '; sleep 1; read answer",
        "printf 'Go on? '; read -t 600 answer",
        "printf 'Go on? '; answer=$(head -1 /dev/stdin)",
        "xbg 'while sleep .05; do :; done' >/dev/null; printf 'Go on? '; read answer",
    ] {
        let report = next_news(&world, &start(&world, "--stdin open", text), "input");
        reason_has(&report, &["reading its input", "Go on?"]);
    }
}

#[test]
fn python_and_node_are_seen_to_wait_for_input() {
    let world = World::new();
    for (program, arguments) in [
        ("python3", "-c 'input()'"),
        ("node", r#"-e 'require("readline").createInterface(process.stdin).question("", _ => _)'"#),
    ] {
        needs(program);
        next_news(&world, &world.bg(&format!("--stdin open {program} {arguments}")), "input");
    }
}

#[test]
fn a_read_of_another_pipe_is_not_a_wait_for_input() {
    are_only_quiet(&World::new(), &["sleep 600 | cat"]);
}

#[test]
fn a_job_that_cannot_be_inspected_is_quiet_and_no_more() {
    needs("python3");
    needs("setpriv");
    let world = World::new();
    // PR_SET_DUMPABLE, which is how setuid programs and key agents come to be closed.
    world.write("closed.py", "import ctypes; ctypes.CDLL(None).prctl(4, 0); open('go')");
    let is_root = rustix::process::geteuid().is_root();
    let unprivileged = if is_root { "setpriv --bounding-set -all" } else { "" };
    needs_that(&format!("{unprivileged} true"));
    let id = world.sh(&format!("{unprivileged} xbg {QUIET_LAST} python3 closed.py")).ok().text();
    reason_has(&next_news(&world, &id, "quiet"), &["not open to inspection"]);
}

#[test]
fn a_job_that_is_expected_to_be_quiet_keeps_its_input_and_is_never_told_of() {
    let world = World::new();
    let limits = "--quiet-after 100ms --stuck-after 200ms";
    let from_the_start = world.bg(&format!("{limits} --expect-quiet cat"));
    let later = world.bg(&format!("{limits} 'exec <>go; read; echo on; read'"));
    eventually("it is stuck", || world.report(&later)["activity"] == "stuck");
    world.sh(&format!("xjob set {later} --expect-quiet")).ok();
    assert_has(&world.report(&later), json!({ "activity": "active", "reason": null }));
    events(&world);
    world.go();
    // By the time a later job is quiet, these two would have been told of.
    are_only_quiet(&world, &["sleep 600"]);
    for id in [from_the_start, later] {
        assert_has(&world.report(&id), json!({ "state": "running", "activity": "active" }));
    }
}
