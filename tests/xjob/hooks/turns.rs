//! Claude Code's hooks at the start of a conversation and the end of a turn.

use super::{answer, send};
use crate::support::{Value, World, json};

fn stop(world: &World, is_held_already: bool) -> Value {
    json!({ "session_id": "talk-1", "cwd": world.project, "hook_event_name": "Stop", "stop_hook_active": is_held_already })
}

#[test]
fn the_conversation_becomes_the_owner_of_its_shells_calls() {
    let mut world = World::new();
    world.write("variables", "export KEPT=1\n");
    world.variables.push(("CLAUDE_ENV_FILE", world.project.join("variables").into()));
    let start = json!({ "session_id": "it's $1", "cwd": world.project, "hook_event_name": "SessionStart", "source": "startup" });
    answer(send(&world, "claude", &start)).is_silent();
    world.sh(r#". ./variables; echo "$KEPT $XJOB_OWNER""#).prints("1 it's $1\n");
}

#[test]
fn a_turn_is_held_once_while_the_conversation_has_an_open_failure() {
    let world = World::new();
    world.run("--owner other false");
    world.bg("--owner talk-1 sleep 300");
    answer(send(&world, "claude", &stop(&world, false))).is_silent();
    let job = world.run("--owner talk-1 $'false\\n#\\e[2J'");
    answer(send(&world, "claude", &stop(&world, false)))
        .is("block", &format!("job {job} exited 1: false\\n#\\x1b[2J"));
    answer(send(&world, "claude", &stop(&world, true))).is_silent();
    world.sh("xcheck --owner talk-1 --ack").ok();
    answer(send(&world, "claude", &stop(&world, false))).is_silent();
}

#[test]
fn a_fault_at_the_end_of_a_turn_holds_nothing() {
    let world = World::new();
    let mut event = stop(&world, false);
    world.write("file", "");
    event["cwd"] = json!(world.project.join("file"));
    send(&world, "claude", &event).exits(1).says("cannot enter");
    send(&world, "claude --wake", &event).exits(1).says("cannot enter");
}

#[test]
fn an_event_wakes_the_conversation_once() {
    let world = World::new();
    send(&world, "claude --wake", &stop(&world, false)).ok().says_nothing();
    let job = world.bg("--owner talk-1 'read <go; echo broke; exit 3'");
    let waiting = world.spawn("xjob hook claude --wake <~/event.json");
    world.go();
    waiting.finish().exits(2).says(format!("[exit] job {job} exited 3")).says("\n  broke\n");
    send(&world, "claude --wake", &stop(&world, false)).ok().says_nothing();
}

#[test]
fn the_wait_ends_with_the_harness() {
    let world = World::new();
    world.bg("--owner talk-1 sleep 300");
    world.write("event.json", stop(&world, false).to_string());
    world
        .sh("xjob hook claude --wake <event.json 2>&1 | true; echo ${PIPESTATUS[0]}")
        .prints("1\n");
}
