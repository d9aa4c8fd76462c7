//! `xcheck --events`.

use crate::console::Console;
use crate::status;
use std::io;
use std::os::fd::AsFd;
use xjob_common::Result;
use xjob_ops::Caller;
use xjob_ops::events::{self, Event, EventRequest, Patience};
use xjob_ops::wait::Alarm;
use xjob_text::{clip, printable};

pub fn print(caller: &Caller, request: &EventRequest, console: &mut Console) -> Result<u8> {
    let stdout = io::stdout();
    let alarms = [Alarm::Closed(stdout.as_fd())];
    let delivered = events::read(caller, request, &alarms, &mut |event| {
        if console.is_json { console.json(&event.json()) } else { as_text(event, console) }?;
        console.flush()
    })?;
    match (delivered.count, delivered.exit_status, request.patience) {
        (0, 0, Patience::None) => console.notice("no unread events"),
        (0, 0, _) => console.notice("no job is running that could send an event"),
        (0, ..) => console.notice("no event yet"),
        _ => {}
    }
    Ok(delivered.exit_status)
}

/// Events are the data here, so all that is said of one goes to stdout.
fn as_text(event: &Event, console: &mut Console) -> io::Result<()> {
    lines(event).iter().try_for_each(|line| console.line(line))
}

pub fn lines(event: &Event) -> Vec<String> {
    let (shown, report) = (&event.shown, &event.shown.report);
    let what =
        status::cause_of_waking(report).map(|cause| format!("job {}: {cause}", report.label()));
    let what = what.unwrap_or_else(|| status::sentence(report));
    let heading = format!("[{}] {what} ({})", event.kind(), clip(report.command.trim(), 80));
    let mut lines = vec![printable(&heading)];
    lines.extend(report.output.iter().flat_map(|it| it.lines()).map(|line| format!("  {line}")));
    lines.extend(status::advice(shown).iter().map(|advice| printable(advice)));
    lines
}
