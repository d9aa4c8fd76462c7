//! `xjob hook`, on each harness's documented input.

mod folders;
mod judging;
mod powershell;
mod turns;
mod wrapping;

use crate::support::{Ran, Value, World, json};

const HARNESSES: [&str; 3] = ["claude", "codex", "gemini"];

/// What the harness sends before it runs a shell command.
fn before(world: &World, harness: &str, command: &str) -> Value {
    let mut event = match harness {
        "claude" => json!({
            "permission_mode": "default", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "toolu_1",
            "tool_input": { "description": "Do it", "timeout": 120_000 },
        }),
        "codex" => json!({
            "permission_mode": "default", "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_use_id": "call_1",
            "turn_id": "turn-1", "model": "model-1",
        }),
        _ => json!({
            "hook_event_name": "BeforeTool", "tool_name": "run_shell_command", "timestamp": "2026-01-01T00:00:00Z",
            "tool_input": { "description": "Do it" },
        }),
    };
    event["session_id"] = "talk-1".into();
    event["transcript_path"] = json!(world.root.join("transcript.jsonl"));
    event["cwd"] = json!(world.project);
    event["tool_input"]["command"] = command.into();
    event
}

/// Only Codex is relied on to start the hook in the project.
fn send(world: &World, arguments: &str, event: &Value) -> Ran {
    world.write(world.root.join("event.json"), event.to_string());
    let folder = if arguments.starts_with("codex") { "." } else { "~" };
    world.sh(&format!("cd {folder}; xjob hook {arguments} <~/event.json"))
}

/// A hook's answer, whichever harness it is for.
#[derive(Debug, Default, PartialEq)]
struct Answer {
    decision: Option<String>,
    reason: String,
    command: Option<String>,
}

#[track_caller]
fn answer(ran: Ran) -> Answer {
    let ran = ran.ok().says_nothing();
    let all = if ran.stdout.is_empty() { Value::Null } else { ran.json() };
    let either = |places: [&str; 2]| {
        places.iter().find_map(|it| all.pointer(it)?.as_str()).map(String::from)
    };
    Answer {
        decision: either(["/decision", "/hookSpecificOutput/permissionDecision"]),
        reason: either(["/reason", "/hookSpecificOutput/permissionDecisionReason"])
            .unwrap_or_default(),
        command: either([
            "/hookSpecificOutput/tool_input/command",
            "/hookSpecificOutput/updatedInput/command",
        ]),
    }
}

/// `arguments` begin with the harness. The command is judged, and not run.
#[track_caller]
fn judge(world: &World, arguments: &str, command: &str) -> Answer {
    let harness = arguments.split(' ').next().unwrap();
    answer(send(world, arguments, &before(world, harness, command)))
}

impl Answer {
    #[track_caller]
    fn is(self, decision: &str, reason: &str) -> Self {
        assert!(
            self.decision.as_deref() == Some(decision) && self.reason.contains(reason),
            "{self:?}"
        );
        self
    }

    #[track_caller]
    fn is_silent(&self) {
        assert_eq!(*self, Self::default());
    }
}
