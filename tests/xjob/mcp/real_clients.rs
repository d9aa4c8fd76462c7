//! What models and clients really send, and what a result costs them.

use super::client::{Client, Protocol, text};
use crate::support::{World, assert_has, json};
use std::io::Write;
use std::process::Stdio;

#[test]
fn empty_and_stringly_typed_arguments_are_understood() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let sent = json!({ "command": "test -t 1", "cwd": "", "timeout": "", "tty": "true", "wait_for_previous": true });
    assert_has(&client.call("run_command", sent), json!({ "exit_code": 0 }));
    client.refusal("run_command", json!({ "command": "true", "tty": "perhaps" }));
}

#[test]
fn a_number_that_may_mean_milliseconds_is_explained_or_refused() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let result = client.result("run_command", json!({ "command": "true", "timeout": 120_000 }));
    assert!(text(&result).contains("120000ms"), "{result}");
    client.refusal("check_command", json!({ "wait": 30_000 }));
}

#[test]
fn half_a_character_is_answered() {
    let world = World::new();
    let mut client = Client::trusted(&world);
    let call = r#"{"name": "run_command", "arguments": {"command": "echo 'a\ud83d'"}}"#;
    client.write_line(&format!(
        r#"{{"jsonrpc": "2.0", "id": 9, "method": "tools/call", "params": {call}}}"#
    ));
    assert_eq!(client.read()["result"]["structuredContent"]["output"], "a\u{fffd}\n");
}

#[test]
fn a_plain_result_has_only_what_tells_something() {
    let world = World::new();
    let result = Client::trusted(&world).call("run_command", json!({ "command": "echo hi" }));
    let mut fields: Vec<&str> = result.as_object().unwrap().keys().map(String::as_str).collect();
    fields.sort_unstable();
    assert_eq!(fields, ["command", "duration_ms", "exit_code", "id", "notes", "output", "state"]);
}

#[test]
fn codexs_decline_leaves_the_request_open() {
    let world = World::new();
    crate::support::needs_to_be_outside_jobs();
    let mut client = Client::named(
        "codex-mcp-client",
        &world,
        &[],
        Protocol::Handshake,
        json!({ "elicitation": {} }),
    );
    client.begin("run_command", json!({ "command": "echo >made" }));
    let question = client.read();
    client.write(json!({ "id": question["id"], "result": { "action": "decline" } }));
    assert_eq!(client.read()["result"]["structuredContent"]["error"]["request"], "req1");
    world.sh("xgate pending").shows("req1");
}

#[test]
fn the_server_follows_its_harness_into_a_new_conversation() {
    let mut world = World::new();
    world.variables.push(("TALK", "before".into()));
    let mut client = Client::connect(
        &world,
        &["--mode", "full", "--owner-from", "TALK"],
        Protocol::Handshake,
        json!({}),
    );
    let mut hook =
        world.command("xjob").args(["hook", "claude"]).stdin(Stdio::piped()).spawn().unwrap();
    let event =
        json!({ "hook_event_name": "SessionStart", "source": "clear", "session_id": "after" });
    write!(hook.stdin.take().unwrap(), "{event}").unwrap();
    assert!(hook.wait().unwrap().success());
    client.call("run_command", json!({ "command": "exit 1" }));
    world.sh("xcheck --green --owner after").exits(1);
}
