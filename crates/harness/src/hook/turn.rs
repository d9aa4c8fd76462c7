//! Claude Code's hooks around a conversation and its turns.

use super::event::Event;
use super::{Options, Response, dialect};
use crate::conversation;
use serde_json::json;
use std::fs::File;
use std::io::{self, Write};
use xjob_common::home::variable;
use xjob_common::state::exit_status::OUTPUT_CLOSED;
use xjob_common::units::Delay;
use xjob_common::{Context, Error, ErrorKind, Home, Result};
use xjob_ops::events::{self, EventRequest, Waiting};
use xjob_ops::{Alarm, PreviewOptions, green};
use xjob_policy::join;
use xjob_report::Face;
use xjob_settings::Settings;
use xjob_sys::poll::Pollable;
use xjob_text::{clip, printable};

const MOST_NAMED: usize = 5;
const LONGEST_HEADLESS_WAIT: Delay = Delay::seconds(10 * 60);

/// Tells the conversation's shell and its MCP server who they are.
pub fn announce_owner(options: &Options, event: &Event) -> Result<Response> {
    // Claude Code reads this file before each shell command.
    if let Some(path) = variable("CLAUDE_ENV_FILE") {
        let owner = format!("XJOB_OWNER={}", event.owner(options)?.as_str());
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| writeln!(file, "{}", join(["export", &owner])))
            .context(ErrorKind::Io, || format!("cannot write {}", path.display()))?;
    }
    let home = Home::locate()?;
    conversation::record(&home, &event.owner(options)?).map_err(|error| home.unusable(&error))?;
    Ok(Response::Nothing)
}

/// Once in a turn, so that a failure which cannot be mended does not hold it for ever.
pub fn hold_if_red(options: &Options, event: &Event) -> Result<Response> {
    if event.stop_hook_active == Some(true) {
        return Ok(Response::Nothing);
    }
    let caller = event.enter(options)?;
    let standing = green::standing(&caller)?;
    if !standing.is_red() {
        // What cannot be read is no reason to hold the turn, but must not pass in silence.
        return standing.unreadable.into_iter().next().map_or(Ok(Response::Nothing), Err);
    }
    let mut lines = vec!["xjob: these commands failed, and have not passed since:".to_owned()];
    lines.extend(standing.failed.iter().rev().take(MOST_NAMED).map(|job| {
        let report = caller.report(job);
        let (state, command) = (report.brief(), clip(report.command.trim(), 120));
        printable(&format!("  job {} {state}: {command}", report.label()))
    }));
    lines.push(
        "`xcheck --green` lists them all, and `xlog ID` has their output. Fix each and run it again, \
         or tell the user why it does not matter and run `xcheck --ack ID`."
            .into(),
    );
    Ok(Response::Object(json!({ "decision": "block", "reason": lines.join("\n") })))
}

/// Returns at once if no job can send an event, and when the harness has gone.
pub fn await_events(options: &Options, event: &Event) -> Result<Response> {
    let caller = event.enter(options)?;
    let request = EventRequest {
        most: MOST_NAMED,
        waiting: Waiting::Wake,
        max_wait: if dialect::is_headless() { LONGEST_HEADLESS_WAIT } else { Delay::Never },
        preview: PreviewOptions::of(&Settings::despite_errors(caller.project_root().ok())).brief(),
        peek: false,
    };
    let stderr = io::stderr();
    let alarms = [Alarm::Closed(stderr.source())];
    let delivered = events::read(&caller, &request, &alarms, &mut |event| {
        writeln!(&stderr, "xjob: {}", event.lines(Face::Commands).join("\n")).is_ok()
    })?;
    match (delivered.count, delivered.unreadable.into_values().next()) {
        (1.., _) => Ok(Response::Woken),
        (0, Some(error)) => Err(error),
        _ if delivered.exit_status == OUTPUT_CLOSED => {
            Err(Error::new(ErrorKind::Io, "the harness has gone"))
        }
        _ => Ok(Response::Nothing),
    }
}
