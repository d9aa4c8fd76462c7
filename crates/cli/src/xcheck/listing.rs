//! The table of jobs.

use crate::console::Console;
use crate::printer::table;
use crate::status;
use clap::Args;
use xjob_common::Result;
use xjob_common::time::Timestamp;
use xjob_common::units::{Size, rough_duration};
use xjob_ops::list::{ListRequest, list};
use xjob_ops::{Caller, Report};
use xjob_text::clip;

const LONGEST_COMMAND: usize = 80;

#[derive(Args)]
#[command(next_help_heading = "Listing")]
pub struct ListOptions {
    /// Every job kept, not only the recent ones
    #[arg(short, long)]
    all: bool,
    /// Every project's jobs
    #[arg(long)]
    everywhere: bool,
    /// Only running jobs
    #[arg(long)]
    running: bool,
    /// Only jobs that failed, timed out or are lost
    #[arg(long)]
    failed: bool,
    /// Only the ids
    #[arg(short, long)]
    quiet: bool,
}

impl ListOptions {
    pub fn is_given(&self) -> bool {
        self.all || self.everywhere || self.running || self.failed || self.quiet
    }
}

pub fn print(caller: &Caller, options: &ListOptions, console: &mut Console) -> Result<u8> {
    let ListOptions { all, everywhere, running, failed, quiet } = *options;
    let listing = list(caller, ListRequest { all, everywhere, running, failed })?;
    let mut reports = listing.jobs.iter().map(|job| Report::of(caller, job));
    if console.is_json {
        reports.try_for_each(|report| console.json(&report))?;
    } else if quiet {
        listing.jobs.iter().try_for_each(|job| console.line(job.id()))?;
    } else if listing.jobs.is_empty() {
        let place = if everywhere { "" } else { " in this project; --everywhere looks in all" };
        console
            .notice(format_args!("no {}jobs{place}", if running || failed { "such " } else { "" }));
    } else {
        let mut heading = vec!["ID", "NAME", "STATUS", "STARTED", "TOOK", "UNREAD"];
        heading.extend(everywhere.then_some("PROJECT").into_iter().chain(["COMMAND"]));
        let heading = heading.into_iter().map(String::from).collect();
        let rows = reports.map(|report| row(&report, everywhere));
        table(console, &std::iter::once(heading).chain(rows).collect::<Vec<_>>())?;
        if listing.has_older {
            console.notice("--all lists older jobs too");
        }
    }
    listing.unreadable.iter().for_each(|error| console.error(error));
    Ok(0)
}

fn row(report: &Report, with_project: bool) -> Vec<String> {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
    let left = match report.survivors.len() {
        0 => String::new(),
        count => format!(", {count} left running"),
    };
    let mut cells = vec![
        report.id.to_string(),
        or_dash(report.name.as_ref().map(ToString::to_string)),
        status::brief(report) + &left,
        format!("{} ago", rough_duration(Timestamp::now().since(report.started_at))),
        or_dash(report.ended_at.map(|_| rough_duration(report.duration()))),
        or_dash((report.unread_bytes > 0).then(|| Size(report.unread_bytes).to_string())),
    ];
    cells.extend(with_project.then(|| report.project.as_str().to_owned()));
    cells.push(clip(report.command.trim(), LONGEST_COMMAND));
    cells
}
