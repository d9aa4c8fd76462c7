//! `xcheck --events`.

use crate::console::Console;
use xjob_common::Result;
use xjob_common::state::exit_status::RUNNING;
use xjob_ops::Caller;
use xjob_ops::events::{self, EventRequest, Waiting};
use xjob_report::Face;
use xjob_sys::StatusCode;

pub fn print(caller: &Caller, request: &EventRequest, console: &mut Console) -> Result<StatusCode> {
    let delivered = events::read(caller, request, &[Console::READER_LEFT], &mut |event| {
        // Events are the data here, so all that is said of one goes to stdout.
        console.either(event, event.lines(Face::Commands).join("\n"));
        console.flush()
    })?;
    delivered.unreadable.values().for_each(|error| console.error(error));
    match (delivered.count, delivered.exit_status, request.waiting) {
        (0, 0, Waiting::No) => console.notice("no unread events"),
        (0, 0, _) => console.notice("no job is running that could send an event"),
        (0, RUNNING, _) => console.notice("no event yet"),
        _ => {}
    }
    Ok(delivered.exit_status)
}
