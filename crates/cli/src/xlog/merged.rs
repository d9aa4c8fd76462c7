//! `xlog --merge`.

use crate::console::Console;
use crate::printer::{MergePrinter, Style};
use xjob_common::{Job, Result};
use xjob_ops::log::merge::{Ending, MergeRequest, Merged, merge};
use xjob_ops::{Alarm, Caller};

/// Prints the jobs' merged logs from their start, until all have ended, the reader leaves or one of
/// `alarms` goes off. An error has been printed for each job that is `unreadable`.
pub(crate) fn follow_merged(
    caller: &Caller,
    jobs: Vec<Job>,
    console: &mut Console,
    alarms: &[Alarm],
) -> Result<Merged> {
    let request = MergeRequest { follow: true, ..MergeRequest::default() };
    print(caller, jobs, request, Style::default(), console, alarms)
}

pub(super) fn print(
    caller: &Caller,
    jobs: Vec<Job>,
    request: MergeRequest,
    style: Style,
    console: &mut Console,
    alarms: &[Alarm],
) -> Result<Merged> {
    // Jobs that are silent would never show that the reader has left.
    let reader_left = request.follow.then_some(Console::READER_LEFT);
    let all_alarms: Vec<Alarm> = alarms.iter().copied().chain(reader_left).collect();
    let mut printer = MergePrinter::new(console, style, &jobs);
    let mut merged = merge(caller, jobs, request, &all_alarms, &mut |source, time, item| {
        printer.take(source, time, item)
    })?;
    if merged.ending == Ending::Alarm(alarms.len()) {
        merged.ending = Ending::ReaderLeft;
    }
    console.flush();
    merged.unreadable.iter().for_each(|error| console.error(error));
    Ok(merged)
}
