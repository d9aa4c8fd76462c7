//! Claude Code's hooks around a conversation and its turns.

use super::event::Event;
use super::{Options, Response, dialect};
use serde_json::json;
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsFd;
use xjob_common::home::variable;
use xjob_common::units::{Delay, Size};
use xjob_common::{Context, ErrorKind, Result};
use xjob_ops::events::{self, EventRequest, Patience};
use xjob_ops::show::PreviewOptions;
use xjob_ops::wait::Alarm;
use xjob_ops::{Report, green};
use xjob_policy::join;
use xjob_text::{Excerpt, clip, printable};

const MOST_NAMED: usize = 5;
const LONGEST_HEADLESS_WAIT: Delay = Delay::seconds(10 * 60);

/// Claude Code reads this file before each shell command.
pub fn export_owner(options: &Options, event: &Event) -> Result<Response> {
    if let Some(path) = variable("CLAUDE_ENV_FILE") {
        let owner = format!("XJOB_OWNER={}", event.owner(options)?.as_str());
        let file = File::options().append(true).create(true).open(&path);
        file.and_then(|mut file| writeln!(file, "{}", join(["export", &owner])))
            .context(ErrorKind::Io, || format!("cannot write {}", path.display()))?;
    }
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
        return Ok(Response::Nothing);
    }
    let mut lines = vec!["xjob: these commands failed, and have not passed since:".to_owned()];
    lines.extend(standing.failed.iter().rev().take(MOST_NAMED).map(|job| {
        let report = Report::of(&caller, job);
        let (state, command) = ((options.word_state)(&report), clip(report.command.trim(), 120));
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
        patience: Patience::Wake,
        max_wait: if dialect::is_headless() { LONGEST_HEADLESS_WAIT } else { Delay::Never },
        preview: PreviewOptions { size: Size(2 << 10), excerpt: Excerpt::Smart },
        peek: false,
    };
    let (stderr, mut response) = (io::stderr(), Response::Nothing);
    let alarms = [Alarm::Closed(stderr.as_fd())];
    events::read_at_most(&caller, &request, MOST_NAMED, &alarms, &mut |event| {
        response = Response::Woken;
        writeln!(&stderr, "xjob: {}", (options.word_event)(event).join("\n"))
    })?;
    Ok(response)
}
