//! One event of a harness in, one response out.
//!
//! A hook only ever adds an objection. It leaves a command that the policy allows to the harness's
//! own rules, and blocks one that it cannot judge.

mod dialect;
mod event;
mod movement;
mod plain_call;
mod shell_command;
pub(crate) mod tool_call;
mod turn;

pub(crate) use plain_call::PlainCall;

use crate::Harness;
use event::Event;
use serde_json::Value;
use std::io::Read;
use xjob_common::{Error, Owner, Result};
use xjob_policy::Mode;

pub struct Options {
    pub harness: Harness,
    /// In place of the conversation.
    pub owner: Option<Owner>,
    pub mode: Option<Mode>,
    /// Route commands through xrun.
    pub wraps: bool,
    /// Wait for an event, and do nothing else.
    pub wakes: bool,
}

pub enum Response {
    Nothing,
    /// For stdout.
    Object(Value),
    /// A failure that must hold nothing up.
    Warning(Error),
    /// Events have been written to stderr.
    Woken,
}

/// An error must block the command. This changes to the conversation's folder.
pub fn respond(options: &Options, input: impl Read) -> Result<Response> {
    let (event, harness) = (Event::read(input)?, options.harness);
    // Blocking the end of a turn for a fault that stays would never let it end.
    let gently = |outcome: Result<Response>| Ok(outcome.unwrap_or_else(Response::Warning));
    match event.hook_event_name.as_str() {
        "PreToolUse" if harness == Harness::Claude && tool_call::is_own(&event) => {
            tool_call::respond(&event)
        }
        name if name == harness.tool_event() && !options.wakes => {
            shell_command::respond(options, &event)
        }
        name if Harness::ALL.iter().any(|any| any.tool_event() == name) => Err(Error::usage(
            format!("this hook cannot judge a {name} event; `xjob setup` shows the right settings"),
        )),
        _ if harness != Harness::Claude => Ok(Response::Nothing),
        _ if options.wakes => gently(turn::await_events(options, &event)),
        "SessionStart" => gently(turn::announce_owner(options, &event)),
        "Stop" => gently(turn::hold_if_red(options, &event)),
        _ => Ok(Response::Nothing),
    }
}
