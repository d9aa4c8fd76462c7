//! Whether an owner may call its work done.

use crate::Caller;
use std::collections::HashSet;
use xjob_common::index::Entry;
use xjob_common::state::exit_status;
use xjob_common::{ErrorKind, Job, JobRef, Result};
use xjob_ledger::failures::Ledger;

const RED: u8 = 1;

pub struct Standing {
    /// For each command with an open failure, its latest.
    pub failed: Vec<Job>,
    /// Servers, watchers and the caller's own jobs aside.
    pub running: Vec<Job>,
}

impl Standing {
    pub fn is_red(&self) -> bool {
        self.exit_status() == RED
    }

    /// A failure that is being run again is undecided. Any other is red whatever else runs.
    pub fn exit_status(&self) -> u8 {
        let is_rerun = |failed: &Job| {
            let is_same_work = |job: &Job| job.spec.work_key() == failed.spec.work_key();
            self.running.iter().any(|job| job.id() != failed.id() && is_same_work(job))
        };
        match (self.failed.iter().all(is_rerun), self.running.is_empty()) {
            (false, _) => RED,
            (true, false) => exit_status::RUNNING,
            (true, true) => 0,
        }
    }
}

pub fn standing(caller: &Caller) -> Result<Standing> {
    let ledger = Ledger::read(&caller.home, &caller.owner()?);
    let mut ledger = ledger.map_err(|error| caller.home.unusable(&error))?;
    let mut failed = open_failures(caller, &ledger).collect::<Result<Vec<_>>>()?;
    failed.reverse();
    ledger.running.retain(|job| !job.spec.expect_quiet && !caller.runs_in(job.id()));
    Ok(Standing { failed, running: ledger.running })
}

/// The latest of each command, newest first.
pub(crate) fn open_failures(caller: &Caller, ledger: &Ledger) -> impl Iterator<Item = Result<Job>> {
    let mut listed = HashSet::new();
    ledger.open().rev().filter_map(move |failure| {
        if caller.runs_in(failure.id) || listed.contains(&failure.work) {
            return None;
        }
        match Job::load(&caller.home, failure.id) {
            Err(error) if error.kind == ErrorKind::UnknownJob => None,
            // A failure that cannot be read must not pass for green.
            loaded => listed.insert(failure.work).then_some(loaded),
        }
    })
}

/// Closes these jobs' failures, or all of the owner's. Returns the jobs that had one open.
pub fn acknowledge(caller: &Caller, jobs: &[JobRef]) -> Result<Vec<Job>> {
    let mut jobs =
        if jobs.is_empty() { standing(caller)?.failed } else { caller.find_all(jobs)? };
    let survey = crate::Survey::new(caller);
    jobs.retain(|job| survey.has_open_failure(job));
    for (owner, failure) in jobs.iter().flat_map(|job| survey.open_failures(job)) {
        let acked = caller.home.owner_index(&owner).append(&[Entry::Acked(failure)]);
        acked.map_err(|error| caller.home.unusable(&error))?;
    }
    Ok(jobs)
}
