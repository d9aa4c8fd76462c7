//! `xcheck`: listing jobs and waiting for them.

use crate::support::{World, json};

fn listed(world: &World, flags: &str) -> Vec<String> {
    world.sh(&format!("xcheck -q {flags}")).ok().stdout.lines().map(String::from).collect()
}

#[test]
fn the_table_has_a_row_for_each_job() {
    let world = World::new();
    world.sh("xcheck").ok().prints("").says("no jobs");
    let (failed, running) = (world.run("'exit 3'"), world.bg("-n web sleep 300"));
    let ran = world.sh("xcheck").ok().says_nothing();
    let rows: Vec<Vec<&str>> =
        ran.stdout.lines().map(|row| row.split_whitespace().collect()).collect();
    assert_eq!(rows[0][..3], ["ID", "NAME", "STATUS"]);
    assert_eq!(rows[1][..4], [&failed, "-", "exited", "3,"]);
    assert_eq!(rows[2][..3], [&running, "web", "running"]);
    assert!(rows[2].ends_with(&["sleep", "300"]));
}

#[test]
fn a_listing_can_be_narrowed_to_running_or_failed_jobs() {
    let world = World::new();
    let (running, failed) = (world.bg("sleep 300"), world.run("false"));
    let timed_out = world.run("-t 10ms sleep 300");
    world.sh("xrun true && xstop $(xbg sleep 300)").ok();
    assert_eq!(listed(&world, "--running"), [running]);
    assert_eq!(listed(&world, "--failed"), [failed, timed_out]);
    world.sh("xcheck last --running").exits(125);
}

#[test]
fn old_jobs_are_listed_only_with_all_unless_they_still_run() {
    let world = World::new();
    let (running, old) = (world.bg("sleep 300"), world.run("true"));
    world.await_supervisor(&old);
    world.sh("for i in {1..15}; do xrun true; done").ok();
    let recent = listed(&world, "");
    assert!(recent.contains(&running) && !recent.contains(&old));
    world.sh("xcheck").ok().says("--all");
    assert_eq!(listed(&world, "--all").len(), 17);
}

#[test]
fn a_wait_for_several_gives_the_first_failure_in_argument_order() {
    let world = World::new();
    world
        .sh("xbg -n slow 'read <go; echo s; exit 4'; xbg -n quick 'exit 5'; xbg -n fine true")
        .ok();
    let waiter = world.spawn("xcheck fine slow quick --wait");
    world.sh("xcheck quick --wait").exits(5);
    world.go();
    waiter.finish().exits(4).shows("(slow) <==\ns\n");
    world.sh("xcheck quick slow --wait").exits(5);
}

#[test]
fn any_returns_with_the_first_to_end() {
    let world = World::new();
    world.sh("xbg -n slow sleep 300; xbg -n quick 'exit 5'").ok();
    let reports = world.sh("xcheck --json slow quick --wait --any").exits(5).json_lines();
    assert_eq!([&reports[0]["state"], &reports[1]["state"]], ["running", "exited"]);
}

#[test]
fn a_wait_with_no_job_is_for_the_owners_running_jobs() {
    let world = World::new();
    world.sh("xrun false; xbg --owner other sleep 300; xcheck --wait").ok();
    world.bg("'echo waiting; read <go; exit 6'");
    let mut waiter = world.spawn("xcheck --wait --follow");
    waiter.await_output("waiting");
    world.go();
    waiter.finish().exits(6);
}

#[test]
fn max_wait_gives_up_and_the_job_runs_on() {
    let world = World::new();
    world.bg("sleep 300");
    for wait in ["--wait", "--any", "--wake never"] {
        let ran = world.sh(&format!("xcheck --json last {wait} --max-wait 20ms"));
        ran.exits(75).reports(json!({ "state": "running", "woke": "deadline" }));
    }
    world.sh("xcheck last --follow --max-wait 0").exits(75);
    world.sh("xcheck last --wait --timeout 1").exits(125).says("--max-wait");
}

#[test]
fn follow_streams_unread_output_and_exits_with_the_jobs_status() {
    let world = World::new();
    world.sh("mkfifo end").ok();
    world.run("--wake one 'echo one; read <go; echo two; read <end; echo three; exit 3'");
    let mut follower = world.spawn("xcheck last --follow");
    world.go();
    follower.await_output("two");
    world.sh("echo >end").ok();
    follower.finish().exits(3).prints("two\nthree\n");
    world.sh("xcheck last").exits(3).prints("");
    world.sh("xcheck last --follow --from-start").exits(3).prints("one\ntwo\nthree\n");
}

#[test]
fn a_closed_stdout_does_not_turn_a_failure_into_a_success() {
    let world = World::new();
    let closed = |call: &str| world.sh(&format!("exec 3> >(:); wait $!; {call} >&3"));
    closed("xrun -p agent 'echo text; exit 3'").exits(3);
    closed("xcheck --wait --owner other $(xcheck -q)").exits(3);
    closed("xcheck").ok().says_nothing();
}
