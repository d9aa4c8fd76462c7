//! The jobs and the open requests at one moment.

use xjob_common::{Job, Result};
use xjob_ops::gate::requests::{self, Request};
use xjob_ops::list::{ListRequest, list};
use xjob_ops::{Caller, Survey};
use xjob_report::Report;

pub struct Entry {
    pub job: Job,
    pub report: Report,
}

pub struct Snapshot {
    /// Running jobs first, and the newest first within each kind.
    pub entries: Vec<Entry>,
    pub requests: Vec<Request>,
    pub unreadable: usize,
}

impl Snapshot {
    pub fn take(caller: &Caller, everywhere: bool) -> Result<Self> {
        let survey = Survey::new(caller);
        let listing = list(
            &survey,
            ListRequest { everywhere, every_failure: true, ..ListRequest::default() },
        )?;
        // Showing the job that top runs in would redraw it for ever.
        let jobs = listing.jobs.into_iter().rev().filter(|job| !caller.runs_in(job.id()));
        let mut entries: Vec<Entry> =
            jobs.map(|job| Entry { report: survey.report(&job), job }).collect();
        entries.sort_by_key(|entry| !entry.job.is_running());
        let mut requests = requests::pending(&caller.home);
        if !everywhere {
            let project = caller.project()?;
            requests.retain(|request| request.question.project == project.as_str());
        }
        Ok(Self { entries, requests, unreadable: listing.unreadable.len() })
    }
}
