//! The table of jobs.

use crate::console::Console;
use crate::printer::table;
use clap::Args;
use xjob_common::state::Activity;
use xjob_common::time::Timestamp;
use xjob_common::units::{Size, rough_duration};
use xjob_common::{Job, Result};
use xjob_ledger::failures;
use xjob_ops::list::{ListRequest, WorktreeNames, list};
use xjob_ops::{Caller, Survey};
use xjob_report::Report;
use xjob_sys::StatusCode;
use xjob_text::clip;

const LONGEST_COMMAND: usize = 80;
/// A column with nothing else in it is left out.
const NOTHING: &str = "-";

#[derive(Args)]
#[command(next_help_heading = "Listing")]
pub struct ListOptions {
    /// Every job kept, not only the recent ones
    #[arg(short, long)]
    all: bool,
    /// Every owner's jobs in every worktree of this repository, deleted worktrees too
    #[arg(long, conflicts_with = "everywhere")]
    repo: bool,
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
        self.all || self.repo || self.everywhere || self.running || self.failed || self.quiet
    }
}

pub fn print(caller: &Caller, options: &ListOptions, console: &mut Console) -> Result<StatusCode> {
    let ListOptions { all, repo, everywhere, running, failed, quiet } = *options;
    let survey = Survey::new(caller);
    let request = ListRequest {
        all,
        everywhere,
        repository: repo,
        running,
        failed,
        every_failure: failed,
        every_owner: repo,
        reads_apart: false,
    };
    let listing = list(&survey, request)?;
    if quiet && !console.is_json {
        listing.jobs.iter().for_each(|job| console.line(job.id()));
    } else if listing.jobs.is_empty() {
        let place = match (everywhere, repo) {
            (true, _) => "",
            (false, true) => " in this repository; --everywhere looks in all projects",
            (false, false) => {
                " in this project; --repo looks in its other worktrees, and --everywhere in all"
            }
        };
        console
            .notice(format_args!("no {}jobs{place}", if running || failed { "such " } else { "" }));
    } else {
        if repo {
            let names = WorktreeNames::of(caller, &listing.jobs)?;
            print_table(&survey, &listing.jobs, &Place::Worktree(names), console);
        } else {
            print_jobs(&survey, &listing.jobs, everywhere, console);
        }
        if listing.has_older {
            console.notice("--all lists older jobs too");
        }
    }
    listing.unreadable.iter().for_each(|error| console.error(error));
    Ok(0)
}

/// How the table says where each job is from.
enum Place {
    Unsaid,
    Project,
    Worktree(WorktreeNames),
}

pub fn print_jobs(survey: &Survey, jobs: &[Job], with_project: bool, console: &mut Console) {
    print_table(survey, jobs, if with_project { &Place::Project } else { &Place::Unsaid }, console)
}

fn print_table(survey: &Survey, jobs: &[Job], place: &Place, console: &mut Console) {
    let reports = jobs.iter().map(|job| survey.report(job));
    if console.is_json || jobs.is_empty() {
        return reports.for_each(|report| console.json(&report));
    }
    let place_heading = if matches!(place, Place::Worktree(_)) { "WORKTREE" } else { "PROJECT" };
    let heading =
        ["ID", "NAME", "STATUS", "STARTED", "TOOK", "UNREAD", "URL", place_heading, "COMMAND"];
    let mut rows = vec![heading.map(String::from).to_vec()];
    rows.extend(reports.zip(jobs).map(|(report, job)| row(&report, job, place)));
    for column in (0..heading.len()).rev() {
        if rows[1..].iter().all(|row| row[column] == NOTHING) {
            rows.iter_mut().for_each(|row| drop(row.remove(column)));
        }
    }
    table(console, &rows)
}

fn row(report: &Report, job: &Job, place: &Place) -> Vec<String> {
    let or_dash = |text: Option<String>| text.unwrap_or_else(|| NOTHING.into());
    let mut status = vec![report.brief()];
    status.extend(report.reason.clone().filter(|_| job.is_pending()));
    status.extend(
        (report.attempt.0 > 1 && !job.is_pending()).then(|| format!("attempt {}", report.attempt)),
    );
    let silence = report.activity.filter(|&activity| activity != Activity::Active);
    status.extend(silence.map(|activity| activity.word().into()));
    let masked =
        failures::masked_stage(job).map(|stage| format!("a stage exited {}", stage.status));
    status.extend(masked.or_else(|| failures::masked_runner(job).map(|_| "tests failed".into())));
    status.extend(report.open_failure.then(|| "open failure".into()));
    let survivors = report.survivors.len();
    status.extend((survivors > 0).then(|| format!("{survivors} left running")));
    let is_up = report.ended_at.is_none() || !report.ports.is_empty();
    let port = || report.port().map(|port| format!("port {port}"));
    vec![
        report.id.to_string(),
        or_dash(report.name.as_ref().map(ToString::to_string)),
        status.join(", "),
        format!("{} ago", rough_duration(Timestamp::now().since(report.started_at))),
        or_dash(report.ended_at.map(|_| rough_duration(report.duration()))),
        or_dash((report.unread_bytes > 0).then(|| Size(report.unread_bytes).to_string())),
        or_dash(
            report
                .urls
                .first()
                .filter(|_| is_up)
                .map(|url| clip(url, LONGEST_COMMAND))
                .or_else(port),
        ),
        or_dash(match place {
            Place::Unsaid => None,
            Place::Project => Some(report.project.as_str().to_owned()),
            Place::Worktree(names) => names.get(&report.project).map(str::to_owned),
        }),
        clip(report.command.trim(), LONGEST_COMMAND),
    ]
}
