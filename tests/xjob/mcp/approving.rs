//! The policy, and asking through the client.

use super::client::{Client, PROTOCOLS, Protocol};
use crate::support::{Value, World, assert_has, json, needs_that, needs_to_be_outside_jobs};

fn touch() -> Value {
    json!({ "command": "echo >>ran" })
}

fn accept(answer: &str) -> Value {
    json!({ "action": "accept", "content": { "answer": answer } })
}

fn with_forms(world: &World, protocol: Protocol) -> Client {
    Client::connect(world, &[], protocol, json!({ "elicitation": {} }))
}

/// Runs a command that must be asked about. Returns the question and the result.
fn run_and_answer(client: &mut Client, arguments: Value, response: Value) -> (Value, Value) {
    client.begin("run_command", arguments.clone());
    let mut message = client.read();
    if message["method"] == "elicitation/create" {
        client.write(json!({ "id": message["id"], "result": response }));
        return (message["params"].take(), client.read()["result"]["structuredContent"].take());
    }
    assert_eq!(message["result"]["resultType"], "input_required", "{message}");
    let (key, question) =
        message["result"]["inputRequests"].as_object().unwrap().iter().next().unwrap();
    let retry = json!({ "name": "run_command", "arguments": arguments, "inputResponses": { key: response } });
    (
        question["params"].clone(),
        client.ask("tools/call", retry)["result"]["structuredContent"].take(),
    )
}

#[test]
fn the_mode_is_smart_and_a_client_without_forms_gets_a_request_to_pass_on() {
    needs_to_be_outside_jobs();
    for protocol in PROTOCOLS {
        let world = World::new();
        let mut client =
            Client::connect(&world, &[], protocol, json!({ "elicitation": { "url": {} } }));
        assert_eq!(client.call("run_command", json!({ "command": "mkdir made" }))["exit_code"], 0);
        assert_has(
            &client.refusal("run_command", touch()),
            json!({ "kind": "needs_approval", "request": "req1" }),
        );
        assert!(!world.has("ran"));
        world.sh("xgate approve req1").ok();
        assert_eq!(client.call("run_command", touch())["exit_code"], 0);
        assert_eq!(client.refusal("start_command", touch())["request"], "req2");
    }
}

#[test]
fn a_mode_from_any_source_takes_the_place_of_smart_and_the_strictest_wins() {
    needs_to_be_outside_jobs();
    let world = World::new();
    world.write(&world.config, "mode = 'off'\ndeny = ['git push']");
    let mut client = with_forms(&world, Protocol::Handshake);
    assert_eq!(client.call("run_command", touch())["exit_code"], 0);
    assert_eq!(client.refusal("run_command", json!({ "command": "git push" }))["kind"], "denied");
    world.write(&world.config, "mode = 'ask'");
    assert_eq!(Client::trusted(&world).refusal("run_command", touch())["kind"], "needs_approval");
}

#[test]
fn a_project_cannot_loosen_the_mode_that_applies_by_default() {
    let world = World::new();
    let mut client = Client::connect(&world, &[], Protocol::Handshake, json!({}));
    for mode in ["off", "full"] {
        world.write(".xjob.toml", format!("mode = '{mode}'"));
        assert_eq!(client.refusal("run_command", touch())["kind"], "needs_approval");
    }
}

#[test]
fn no_argument_changes_the_mode_the_sandbox_or_the_owner() {
    let world = World::new();
    let mut client = Client::connect(&world, &[], Protocol::Handshake, json!({}));
    for name in ["mode", "sandbox", "owner", "env", "approve"] {
        let error = client.refusal("run_command", json!({ "command": "echo >>ran", name: "off" }));
        assert!(error["message"].as_str().unwrap().contains("unknown field"), "{error}");
    }
    assert_eq!(
        client.refusal("run_command", json!({ "command": "--mode=off" }))["kind"],
        "needs_approval"
    );
    assert_eq!(
        client.refusal("run_command", json!({ "command": "ls", "cwd": "/" }))["kind"],
        "needs_approval"
    );
    assert!(!world.has("ran"));
}

#[test]
fn a_yes_is_good_for_one_run_unless_it_is_remembered() {
    needs_to_be_outside_jobs();
    for protocol in PROTOCOLS {
        let world = World::new();
        let mut client = with_forms(&world, protocol);
        let command = json!({ "command": "rm -f '\x1b[2J'\nuname" });
        let (question, _) = run_and_answer(&mut client, command, accept("no"));
        assert!(
            question["message"].as_str().unwrap().contains("\\x1b[2J'\n  | uname"),
            "{question}"
        );
        let command = json!({ "command": "rm -f absent" });
        for answer in ["once", "once", "owner"] {
            assert_eq!(
                run_and_answer(&mut client, command.clone(), accept(answer)).1["exit_code"],
                0
            );
        }
        assert_eq!(client.call("run_command", command)["exit_code"], 0);
    }
}

#[test]
fn anything_but_a_yes_runs_nothing() {
    needs_to_be_outside_jobs();
    for protocol in PROTOCOLS {
        let world = World::new();
        let mut client = with_forms(&world, protocol);
        for (response, kind) in [
            (json!({ "action": "decline" }), "denied"),
            (accept("no"), "denied"),
            (json!({ "action": "cancel", "content": { "answer": "once" } }), "needs_approval"),
            (json!({ "action": "accept", "content": {} }), "needs_approval"),
            (accept("maybe"), "needs_approval"),
            (json!({}), "needs_approval"),
        ] {
            assert_eq!(run_and_answer(&mut client, touch(), response).1["error"]["kind"], kind);
        }
        assert!(!world.has("ran"));
        world.sh("xgate pending").shows("echo >>ran");
    }
}

#[test]
fn a_response_counts_only_for_the_call_that_this_server_asked_about() {
    needs_to_be_outside_jobs();
    let world = World::new();
    world.sh("xrun --mode smart 'echo >>ran'").exits(76).says("req1");
    let mut client = with_forms(&world, Protocol::Stateless);
    let mut retry = |arguments| {
        let responses = json!({ "req1": accept("once") });
        let call = json!({ "name": "run_command", "arguments": arguments, "inputResponses": responses, "requestState": "req1" });
        client.ask("tools/call", call)["result"]["resultType"].take()
    };
    assert_eq!(retry(touch()), "input_required", "nothing had been asked");
    assert_eq!(retry(json!({ "command": "echo >>other" })), "input_required");
    assert!(!world.has("ran") && !world.has("other"));
    assert_eq!(retry(touch()), "complete");
    assert_eq!(retry(touch()), "input_required", "the answer is used up");
}

#[test]
fn cancelling_a_call_withdraws_its_question_and_a_late_yes_runs_nothing() {
    needs_to_be_outside_jobs();
    let world = World::new();
    let mut client = with_forms(&world, Protocol::Handshake);
    let id = client.begin("run_command", touch());
    let question = client.read()["id"].take();
    client.cancel(id);
    assert_has(
        &client.read(),
        json!({ "method": "notifications/cancelled", "params": { "requestId": question } }),
    );
    client.write(json!({ "id": question, "result": accept("once") }));
    client.hang_up();
    assert!(!world.has("ran"));
    world.sh("xgate pending").shows("req1");
}

#[test]
fn the_sandbox_of_the_settings_confines_a_call() {
    needs_that("bwrap --dev-bind / / true");
    let world = World::new();
    world.write(&world.config, "sandbox = 'os'");
    let command = "touch inside ~/outside";
    let ran = Client::connect(&world, &["--mode", "off"], Protocol::Handshake, json!({}))
        .call("run_command", json!({ "command": command }));
    assert_eq!(ran["sandbox"], "bubblewrap");
    assert!(world.has("inside") && !world.root.join("outside").exists());
}

#[test]
fn each_job_of_a_stack_is_asked_about_within_one_call() {
    needs_to_be_outside_jobs();
    for protocol in PROTOCOLS {
        let world = World::new();
        let task = |name| format!("[jobs.{name}]\ncommand = 'echo >>{name}'\nonce = true\n");
        world.write(".xjob.toml", task("a") + &task("b"));
        let mut client = with_forms(&world, protocol);
        client.begin("start_stack", json!({}));
        for _ in ["a", "b"] {
            let message = client.read();
            assert!(!world.has("a"));
            match message["result"]["inputRequests"].as_object() {
                None => client.write(json!({ "id": message["id"], "result": accept("once") })),
                Some(questions) => {
                    let key = questions.keys().next().unwrap();
                    let retry = json!({ "name": "start_stack", "arguments": {}, "inputResponses": { key: accept("once") } });
                    client.request("tools/call", retry);
                }
            }
        }
        assert_eq!(client.read()["result"]["structuredContent"]["jobs"][1]["exit_code"], 0);
    }
}
