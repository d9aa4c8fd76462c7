//! The status says whether the command started, and how it ended.

use super::await_logged;
use crate::support::{World, eventually, json};

#[test]
fn with_few_descriptors_xbg_succeeds_only_if_the_command_starts() {
    let world = World::new();
    let call = |limit: &u32| world.sh(&format!("ulimit -n {limit}; xbg mkdir made{limit}"));
    let accepted: Vec<u32> = (5..=32).filter(|limit| call(limit).status == 0).collect();
    assert!(accepted.contains(&32) && !accepted.contains(&5), "{accepted:?}");
    for limit in accepted {
        let what = format!("the command runs with {limit} descriptors");
        eventually(&what, || world.has(format!("made{limit}")));
    }
}

#[test]
fn xrun_that_can_start_no_thread_leaves_no_job_unnamed() {
    let world = World::new();
    // No machine has room for such a stack.
    let ran = world.sh("RUST_MIN_STACK=$((1 << 58)) xrun -p stream --bg-after 100ms sleep 300");
    let running = world.sh("xcheck --running -q").ok().text();
    if running.is_empty() {
        ran.exits(125);
        world.assert_nothing_is_left();
    } else {
        ran.says(running);
    }
}

fn xrun_tells_the_truth_after(change: &str) {
    for (profile, status) in [("agent", 4), ("stream", 0)] {
        let world = World::new();
        let job = format!("echo first; read <go; echo second; exit {status}");
        let call = world.spawn(&format!("xrun -p {profile} '{job}'"));
        await_logged(&world, "last", "first");
        eventually("its start is recorded", || world.report("last")["pid"].is_number());
        world.sh(change).ok();
        world.go();
        call.finish().exits(status).prints("first\nsecond\n");
    }
}

#[test]
fn xrun_outlasts_the_deletion_of_the_job_directory() {
    xrun_tells_the_truth_after("rm -rf $XJOB_HOME");
}

#[test]
fn xrun_outlasts_a_move_of_the_job_directory() {
    xrun_tells_the_truth_after("mv $XJOB_HOME ~/elsewhere");
}

#[test]
fn xsend_fails_if_the_job_has_closed_its_input() {
    for text in ["hello", "--key enter"] {
        let world = World::new();
        world.bg("--stdin open --wake deaf 'exec </dev/null; echo deaf; sleep 300'");
        world.sh(&format!("xsend last {text}")).exits(125);
    }
}

#[test]
fn a_name_finds_the_callers_own_job_before_a_later_one_of_another_owner() {
    let world = World::new();
    let own = world.run("--owner ann -n lint 'echo mine; exit 4'");
    let other = world.run("--owner ben -n lint echo theirs");
    world.sh("xcheck --json --owner ann lint").exits(4).reports(json!({ "id": own }));
    world.sh("XJOB_OWNER=ann xlog lint").ok().prints("mine\n");
    world.sh("xcheck --json --owner ben lint").ok().reports(json!({ "id": other }));
}
