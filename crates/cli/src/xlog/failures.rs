//! `xlog --failures` and `--failure N`.

use crate::console::Console;
use crate::printer::{Printer, Style};
use xjob_common::{Job, Result};
use xjob_ops::log::{self, LogRequest, Reading, Selection};
use xjob_ops::{Caller, PreviewOptions, failures};
use xjob_sys::StatusCode;

const UNRECOGNISED: StatusCode = 1;

pub fn print_digests(
    caller: &Caller,
    jobs: &[Job],
    options: &PreviewOptions,
    console: &mut Console,
) -> Result<StatusCode> {
    let mut status = 0;
    for job in jobs {
        let Some(digested) = failures::of(caller, job, &options.patterns)? else {
            console.notice(failures::unrecognised(job));
            status = UNRECOGNISED;
            continue;
        };
        if console.is_json {
            for diagnostic in digested.report(job).diagnostics {
                let mut line = serde_json::json!(diagnostic);
                line["id"] = serde_json::json!(job.id());
                console.json(&line);
            }
            continue;
        } else if jobs.len() > 1 {
            console.line(format_args!("==> {} <==", job.id()));
        }
        console.print(&failures::text(job, &digested, options)?);
    }
    Ok(status)
}

/// Of a large group, the first few say as much as all would.
const MOST_MEMBERS: usize = 5;

pub fn print_group(
    job: &Job,
    number: usize,
    options: &PreviewOptions,
    console: &mut Console,
) -> Result<()> {
    let members = failures::lines_of_group(job, number, &options.patterns)?;
    let mut printer = Printer::new(console, Style::default());
    let mut last = None;
    for lines in members.iter().take(MOST_MEMBERS) {
        let selection = Selection { lines: Some(lines.clone().into()), ..Selection::default() };
        let request = LogRequest { selection, stream: None, reading: Reading::Clean };
        last = Some(log::read(job, request, &mut |source, item| printer.take(source, item))?);
    }
    last.into_iter().for_each(|summary| printer.end_job(summary));
    if let Some(more) = members.len().checked_sub(MOST_MEMBERS).filter(|&more| more > 0) {
        let id = job.id();
        console.notice(format_args!(
            "{more} more have this cause; `xlog {id} --failures --json` gives the lines of each"
        ));
    }
    Ok(())
}
