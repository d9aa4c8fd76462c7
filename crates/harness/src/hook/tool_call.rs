//! Sending a call of xjob's own MCP tools to the worktree that the conversation has entered.
//!
//! Claude Code leaves its servers in the folder that they started in.

use super::Response;
use super::event::Event;
use serde_json::json;
use std::path::Path;
use xjob_common::git::Repository;
use xjob_common::home::variable;
use xjob_common::{Project, Result};
use xjob_sys::files::canonical;

pub const TOOLS: &str =
    "mcp__xjob__run_command|mcp__xjob__start_command|mcp__xjob__start_stack|mcp__xjob__stop_stack";

pub fn is_own(event: &Event) -> bool {
    TOOLS.split('|').any(|tool| event.tool_name.as_deref() == Some(tool))
}

pub fn respond(event: &Event) -> Result<Response> {
    let folder = event.command_folder()?;
    let (root, mut input) = (Project::root_of(&folder)?, event.tool_input.clone());
    let started_in = variable("CLAUDE_PROJECT_DIR").and_then(|it| canonical(Path::new(&it)).ok());
    let is_linked = Repository::at(root).is_some_and(|it| it.linked.is_some());
    let has_moved = is_linked && !started_in.is_some_and(|started_in| started_in.starts_with(root));
    let given = |name: &str| event.tool_input[name].as_str().filter(|text| !text.is_empty());
    // A named terminal stays where its last command has left it.
    if !has_moved || !input.is_object() || given("terminal").is_some() && given("cwd").is_none() {
        return Ok(Response::Nothing);
    }
    input["cwd"] = crate::as_text(given("cwd").map_or(root.into(), |cwd| root.join(cwd)))?.into();
    let specific = json!({ "hookEventName": event.hook_event_name, "updatedInput": input });
    Ok(Response::Object(json!({ "hookSpecificOutput": specific })))
}
