//! One call, from its arguments to its reply, in a process with one thread.

mod jobs;
mod page;
mod stack;
mod words;

use crate::arguments::Call;
use crate::exchange::{Order, Reply, Rider};
use crate::{catalogue, lenience};
use serde::Serialize;
use std::io::{self, BufRead, Stdin};
use std::sync::LazyLock;
use xjob_common::units::{Delay, Size};
use xjob_common::{Result, store};
use xjob_harness::{Harness, Restrictions};
use xjob_ops::events::{self, EventRequest, Waiting};
use xjob_ops::gate::Asking;
use xjob_ops::show::Shown;
use xjob_ops::{Alarm, Caller, PreviewOptions};
use xjob_policy::Mode;
use xjob_report::Face;
use xjob_settings::{AGENT, Profile, Settings};
use xjob_sys::Ignore;
use xjob_sys::poll::Pollable;

/// The most output in one result, whatever the settings or the arguments say.
const MOST_OUTPUT: Size = Size(32 << 10);
const MOST_EVENTS: usize = 5;

struct Worker<'w> {
    caller: &'w Caller,
    settings: Settings,
    asking: Asking,
    server: Stdin,
    longest_wait: Delay,
}

struct Done {
    reply: Reply,
    /// To be marked read once the reply has been taken.
    shown: Option<Shown>,
}

impl From<Reply> for Done {
    fn from(reply: Reply) -> Self {
        Self { reply, shown: None }
    }
}

/// Answers the call that the server sends on stdin. That may come long after this process has started,
/// so `new_caller` is called only then.
pub fn work(
    new_caller: impl FnOnce() -> Result<Caller>,
    mode: Option<Mode>,
    harness: Option<Harness>,
) -> Result<()> {
    // A cancellation comes as a signal, which the client may have left ignored.
    xjob_sys::signals::restore_defaults();
    LazyLock::force(&catalogue::TOOLS);
    let (folder, order) = (std::env::current_dir(), receive()?);
    if order.is_empty() {
        return Ok(());
    }
    // A folder of that path may have been made anew meanwhile.
    folder.and_then(std::env::set_current_dir).ignore("the call says that its folder has gone");
    let order: Order = serde_json::from_str(&order).map_err(io::Error::from)?;
    let mut caller = new_caller()?;
    // The rules are read for each call, so a change to them holds at once.
    let harness = harness.or_else(|| Harness::of_mcp_client(order.client.as_deref()?));
    let runs_text =
        ["run_command", "start_command", "send_input", "restart_command", "start_stack"]
            .contains(&&*order.tool);
    if let (Some(harness), Ok(folder), true) = (harness, caller.folder(), runs_text) {
        caller.harness_rules = Restrictions::of(harness, folder).rules;
    }
    let caller = &caller;
    let longest_wait = harness.map_or(Delay::Never, Harness::longest_wait);
    let done = lenience::tidy(&order.tool, order.arguments).and_then(|tidied| {
        let call = Call::parse(&order.tool, &tidied.arguments)?;
        let mut done = answer(caller, mode, longest_wait, call)?;
        tidied.notes.into_iter().for_each(|note| done.reply.carry(Rider::Note(note)));
        Ok(done)
    });
    let Done { reply, shown } = done.unwrap_or_else(|error| Reply::from(error).into());
    send(&reply)?;
    if receive()?.is_empty() {
        return Ok(());
    }
    shown.iter().for_each(Shown::mark_read);
    send_events(caller)
}

fn answer(caller: &Caller, mode: Option<Mode>, longest_wait: Delay, call: Call) -> Result<Done> {
    let settings = match call {
        Call::StopCommand(_)
        | Call::StopStack(_)
        | Call::ReadCommandOutput(_)
        | Call::ListJobs(_) => Settings::despite_errors(caller.project_root().ok()),
        _ => caller.run_settings(Some(Profile::because(AGENT, "the call came by MCP")))?,
    };
    let asking = Asking { mode: settings.mode_for_agent(mode), ..Asking::default() };
    let worker = Worker { caller, settings, asking, server: io::stdin(), longest_wait };
    match call {
        Call::RunCommand(run) => worker.run(run),
        Call::StartCommand(start) => worker.start(start),
        Call::CheckCommand(check) => worker.check(check),
        Call::ReadCommandOutput(read) => {
            page::read(caller, read, &worker.preview().patterns).map(Done::from)
        }
        Call::SendInput(input) => worker.send(input),
        Call::StopCommand(stop) => worker.stop(stop).map(Done::from),
        Call::ListJobs(list) => worker.list(&list).map(Done::from),
        Call::RestartCommand(restart) => worker.restart(restart),
        Call::StartStack(start) => worker.start_stack(start),
        Call::StopStack(stop) => worker.stop_stack(stop).map(Done::from),
    }
}

impl Worker<'_> {
    /// The server sends nothing before the reply, so this rings only when it has stopped waiting.
    fn abandoned(&self) -> Alarm<'_> {
        Alarm::Readable(self.server.source())
    }

    /// A client that gives a call up cancels it, which would stop its job.
    fn in_time(&self, wait: Delay) -> Delay {
        match (wait.duration(), self.longest_wait.duration()) {
            (wanted, Some(most)) if wanted.is_none_or(|wanted| wanted > most) => self.longest_wait,
            _ => wait,
        }
    }

    fn preview(&self) -> PreviewOptions {
        preview_options(&self.settings)
    }
}

fn preview_options(settings: &Settings) -> PreviewOptions {
    let (usual, bounded) =
        (PreviewOptions::of(settings), |size: Size| Size(size.0.min(MOST_OUTPUT.0)));
    PreviewOptions {
        size: bounded(usual.size),
        read_size: usual.read_size.map(bounded),
        face: Face::Tools,
        ..usual
    }
}

fn send_events(caller: &Caller) -> Result<()> {
    let request = EventRequest {
        most: MOST_EVENTS,
        waiting: Waiting::No,
        max_wait: Delay::ZERO,
        preview: preview_options(&Settings::despite_errors(caller.project_root().ok())).brief(),
        peek: false,
    };
    let delivered =
        events::read(caller, &request, &[], &mut |event| send(&words::event(event)).is_ok())?;
    for error in delivered.unreadable.values().take(MOST_EVENTS) {
        send(&Rider::Note(error.to_string()))?;
    }
    if delivered.count == MOST_EVENTS && events::are_waiting(caller) {
        send(&Rider::Note("more events wait; check_command with no job gives them".into()))?;
    }
    Ok(())
}

/// Empty once the server has stopped waiting.
fn receive() -> io::Result<String> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line).map(|_| line)
}

fn send(message: &impl Serialize) -> io::Result<()> {
    xjob_sys::descriptors::write_fully(io::stdout(), &store::json_line(message)?)
}
