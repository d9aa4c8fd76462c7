//! How each harness is told a verdict, and a new command.

use super::Response;
use super::event::Event;
use crate::Harness;
use serde_json::{Value, json};
use xjob_common::home::variable;
use xjob_text::printable;

pub enum Verdict {
    /// The harness's own rules decide.
    NoObjection {
        rewritten: Option<String>,
    },
    /// Only where [`can_ask`].
    Ask {
        reason: String,
        rewritten: Option<String>,
    },
    Deny {
        reason: String,
    },
}

/// Codex takes `ask` for a failed hook and runs the command. In Gemini CLI it overrides the user's
/// own deny rules.
pub fn can_ask(harness: Harness, event: &Event) -> bool {
    harness == Harness::Claude
        && event.permission_mode.as_deref() != Some("dontAsk")
        && !is_headless()
}

/// This is `claude -p`, where nobody answers, and where every hook is waited for.
pub fn is_headless() -> bool {
    variable("CLAUDE_CODE_ENTRYPOINT").is_some_and(|way| way == "sdk-cli")
}

pub fn response(harness: Harness, event: &Event, verdict: Verdict) -> Response {
    let (decision, rewritten) = match verdict {
        Verdict::NoObjection { rewritten: None } => return Response::Nothing,
        Verdict::NoObjection { rewritten } => (None, rewritten),
        Verdict::Ask { reason, rewritten } => (Some(("ask", reason)), rewritten),
        Verdict::Deny { reason } => (Some(("deny", reason)), None),
    };
    let mut all = json!({ "hookSpecificOutput": { "hookEventName": harness.tool_event() } });
    if let Some((word, reason)) = decision {
        let reason = Value::from(format!("xjob: {}", printable(&reason)));
        match harness {
            Harness::Gemini => (all["decision"], all["reason"]) = (word.into(), reason),
            Harness::Claude | Harness::Codex => {
                all["hookSpecificOutput"]["permissionDecision"] = word.into();
                all["hookSpecificOutput"]["permissionDecisionReason"] = reason;
            }
        }
    }
    if let Some(command) = rewritten {
        let mut input = event.tool_input.as_object().cloned().unwrap_or_default();
        input.insert("command".into(), command.into());
        let specific = &mut all["hookSpecificOutput"];
        specific[if harness == Harness::Gemini { "tool_input" } else { "updatedInput" }] =
            input.into();
        if harness == Harness::Codex {
            // Codex takes a rewrite only with this word, and still applies its own approvals.
            specific["permissionDecision"] = "allow".into();
        }
    }
    Response::Object(all)
}
