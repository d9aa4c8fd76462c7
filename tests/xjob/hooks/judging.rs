//! Verdicts on the commands that a harness runs itself.

use super::{HARNESSES, answer, before, judge, send};
use crate::support::{World, json, needs_to_be_outside_jobs};

#[test]
fn what_the_policy_allows_is_left_to_the_harness() {
    let world = World::new();
    for harness in HARNESSES {
        judge(&world, harness, "ls -l").is_silent();
        judge(&world, &format!("{harness} --mode full"), "npm test").is_silent();
    }
}

#[test]
fn a_denial_is_in_each_harnesss_own_form_and_is_logged_for_the_conversation() {
    let world = World::new();
    world.write(".xjob.toml", "deny = ['git push']");
    let reason = "xjob: not run, since it is denied: the rule `git push` denies it";
    let specific = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason });
    for harness in HARNESSES {
        let expected = match harness {
            "gemini" => {
                json!({ "decision": "deny", "reason": reason, "hookSpecificOutput": { "hookEventName": "BeforeTool" } })
            }
            _ => json!({ "hookSpecificOutput": specific }),
        };
        for options in ["", "--wrap"] {
            let event = before(&world, harness, "ls && git push");
            assert_eq!(send(&world, &format!("{harness} {options}"), &event).ok().json(), expected);
        }
    }
    world.sh("xgate log --owner talk-1").shows("talk-1").shows("git push");
}

#[test]
fn claude_code_is_left_to_ask_unless_it_will_not() {
    let mut world = World::new();
    judge(&world, "claude", "npm test").is("ask", "`npm` is not known to be read-only");
    world.sh("xgate pending").hides("npm");
    let mut event = before(&world, "claude", "npm test");
    event["permission_mode"] = "dontAsk".into();
    answer(send(&world, "claude", &event)).is("deny", "xgate approve req1");
    world.variables.push(("CLAUDE_CODE_ENTRYPOINT", "sdk-cli".into()));
    judge(&world, "claude", "npm test").is("deny", "xgate approve req1");
}

#[test]
fn a_harness_that_cannot_ask_is_denied_with_a_request_whose_answer_counts_once() {
    needs_to_be_outside_jobs();
    for harness in ["codex", "gemini"] {
        let world = World::new();
        judge(&world, harness, "npm test").is("deny", "xgate approve req1");
        world.sh("xgate approve req1").ok();
        let mut elsewhere = before(&world, harness, "npm test");
        elsewhere["session_id"] = "talk-2".into();
        answer(send(&world, harness, &elsewhere)).is("deny", "req2");
        judge(&world, harness, "npm test").is_silent();
        judge(&world, harness, "npm test").is("deny", "req3");
        world.sh("xgate reject req3").ok();
        judge(&world, harness, "npm test").is("deny", "rejected");
    }
}

#[test]
fn a_command_that_asks_for_another_folder_is_judged_as_outside_the_project() {
    needs_to_be_outside_jobs();
    for (harness, command) in [("codex", "ls"), ("gemini", "ls"), ("codex", "xrun ls")] {
        let world = World::new();
        world.write(&world.config, "mode = 'smart'");
        let (mut event, arguments) =
            (before(&world, harness, command), format!("{harness} --wrap"));
        match harness {
            "codex" => event["cwd"] = json!(world.root),
            _ => event["tool_input"]["dir_path"] = "..".into(),
        }
        answer(send(&world, &arguments, &event)).is("deny", "inside the project");
        world.sh("xgate approve req1").ok();
        answer(send(&world, &arguments, &event)).is_silent();
        answer(send(&world, &arguments, &event)).is("deny", "req2");
    }
}

#[test]
fn what_explore_mode_would_confine_is_not_let_out_unconfined() {
    let world = World::new();
    judge(&world, "claude --mode explore", "npm test").is("deny", "sandbox");
}

#[test]
fn a_tool_is_left_to_ask_for_itself_only_if_it_is_sure_to() {
    let world = World::new();
    judge(&world, "claude", "xrun npm test").is("ask", "npm");
    world.write(&world.config, "mode = 'smart'\ndeny = ['git push']");
    judge(&world, "claude", "xrun npm test").is_silent();
    judge(&world, "claude", "xrun git push").is("deny", "git push");
    for command in [
        "XJOB_CONFIG=/dev/null xrun npm test",
        "xrun ls >file",
        "xrun ls $(npm test)",
        "xrun ls; npm test",
        "./xrun npm test",
        "xgate approve req1",
        "xjob setup claude --remove",
    ] {
        judge(&world, "claude", command).is("ask", "");
    }
}

#[test]
fn whatever_cannot_be_judged_is_blocked() {
    let world = World::new();
    for harness in HARNESSES {
        for input in ["", "{", "[]", "null", r#"["PreToolUse"]"#, "{}"] {
            world
                .sh(&format!("xjob hook {harness} <<<'{input}'"))
                .exits(2)
                .prints("")
                .says("not a hook's event");
        }
        let good = before(&world, harness, "ls");
        for (field, value, cause) in [
            ("tool_input", json!({ "command": ["ls"] }), "not a string"),
            ("tool_input", json!("ls"), "not a string"),
            ("tool_name", json!(null), "tool_name"),
            ("session_id", json!(""), "session_id"),
            ("cwd", json!("/dev/null"), "cannot enter"),
        ] {
            let mut event = good.clone();
            event[field] = value;
            send(&world, &format!("{harness} --wrap --json"), &event)
                .exits(2)
                .prints("")
                .says(cause);
        }
        send(&world, &format!("{harness} --mode smrat"), &good).exits(2).says("smrat");
    }
    send(&world, "claude", &before(&world, "gemini", "ls")).exits(2).says("BeforeTool");
    world.write(&world.config, "mode = ");
    send(&world, "claude", &before(&world, "claude", "ls")).exits(2).says("config.toml");
}

#[test]
fn other_tools_and_events_get_no_answer() {
    let world = World::new();
    for harness in HARNESSES {
        for (field, value) in [("tool_name", "apply_patch"), ("hook_event_name", "Notification")] {
            let mut event = before(&world, harness, "npm test");
            event[field] = value.into();
            answer(send(&world, &format!("{harness} --wrap"), &event)).is_silent();
        }
    }
}

#[test]
fn the_commands_of_a_stack_or_a_restart_are_judged_with_the_call() {
    let world = World::new();
    world.run("-n old 'false && sudo true'");
    world.write(
        ".xjob.toml",
        "[jobs.db]\ncommand = 'sleep 300'\n[jobs.ship]\ncommand = 'sudo true'",
    );
    let verdict =
        |command| send(&world, "codex --mode full", &before(&world, "codex", command)).ok();
    verdict("xjob up db").prints("");
    for command in ["xjob up", "ls && xjob up ship", "xjob up --owner db", "xjob restart old"] {
        verdict(command).shows("sudo");
    }
}
