//! Whether an owner may call its work done.

use crate::caller::Caller;
use crate::subscription::{Subscription, block};
use crate::survey::Survey;
use std::collections::BTreeMap;
use std::time::Instant;
use xjob_common::index::Entry;
use xjob_common::state::exit_status;
use xjob_common::{Error, ErrorKind, Job, JobRef, Result};
use xjob_ledger::failures::Ledger;
use xjob_sys::StatusCode;
use xjob_sys::poll::is_due;

pub const RED: StatusCode = 1;

pub struct Standing {
    /// For each command with an open failure, its latest.
    pub failed: Vec<Job>,
    /// Servers and watchers that are up are left out, and so are the jobs that the caller runs in.
    pub running: Vec<Job>,
    /// One for each job that may be either, and whose record cannot be read.
    pub unreadable: Vec<Error>,
}

impl Standing {
    /// A failure that is being run again is undecided. Any other is red whatever else runs.
    pub fn is_red(&self) -> bool {
        let is_rerun = |failed: &Job| {
            let is_same_work = |job: &Job| job.spec.work_key() == failed.spec.work_key();
            self.running.iter().any(|job| job.id() != failed.id() && is_same_work(job))
        };
        !self.failed.iter().all(is_rerun)
    }

    pub fn exit_status(&self) -> StatusCode {
        match (self.is_red(), self.unreadable.is_empty(), self.running.is_empty()) {
            (true, ..) => RED,
            (false, false, _) => exit_status::OWN_FAILURE,
            (false, true, false) => exit_status::RUNNING,
            (false, true, true) => 0,
        }
    }
}

pub fn standing(caller: &Caller) -> Result<Standing> {
    let ledger = Ledger::read(&caller.home, &caller.owner()?)?;
    let (mut failed, mut unreadable) = (Vec::new(), BTreeMap::new());
    for (id, job) in ledger.failed_jobs(&caller.home, |id| caller.runs_in(id)) {
        match job {
            Ok(job) => failed.push(job),
            Err(error) => drop(unreadable.insert(id, error)),
        }
    }
    failed.reverse();
    let Ledger { mut running, unreadable: unsettled, .. } = ledger;
    unreadable.extend(unsettled.into_iter().filter(|(id, _)| !caller.runs_in(*id)));
    running.retain(|job| {
        (!job.spec.expect_quiet || job.is_starting_up()) && !caller.runs_in(job.id())
    });
    let unreadable = unreadable.into_values().chain(open_elsewhere(caller)?).collect();
    Ok(Standing { failed, running, unreadable })
}

/// Inside a harness's sandbox, the owner may have work outside it too, as through the MCP server.
fn open_elsewhere(caller: &Caller) -> Result<Option<Error>> {
    let Some(usual) = caller.home.replaced()? else { return Ok(None) };
    let ledger = Ledger::read(&usual, &caller.owner()?)?;
    let unfinished = ledger.running.iter().find(|job| !job.spec.expect_quiet).map(Job::id);
    let failed = ledger.failed_jobs(&usual, |_| false).next().map(|(id, _)| id);
    Ok(failed.or(unfinished).map(|id| {
        let path = usual.path().display();
        let message = format!(
            "job {id} has failed or still runs in {path}, which cannot be written from here; see to it from outside the sandbox"
        );
        Error::new(ErrorKind::JobDirectory, message)
    }))
}

/// Waits until each of the owner's servers has met a condition of its start, or has ended.
pub fn await_servers(caller: &Caller, deadline: Option<Instant>) -> Result<()> {
    for job in standing(caller)?.running.into_iter().filter(Job::is_starting_up) {
        let mut server = Subscription::open(job, false)?;
        while server.job.is_starting_up() && server.job.state.met.is_empty() && !is_due(deadline) {
            block(&mut [&mut server], deadline, &[])?;
        }
    }
    Ok(())
}

pub struct Acknowledged {
    /// The jobs that had a failure open.
    pub jobs: Vec<Job>,
    /// Whatever failures these jobs have stay open.
    pub unreadable: Vec<Error>,
}

/// Closes these jobs' failures, or all of the owner's.
pub fn acknowledge(caller: &Caller, named: &[JobRef]) -> Result<Acknowledged> {
    let survey = Survey::new(caller);
    let (jobs, unreadable) = match named.is_empty() {
        true => standing(caller).map(|it| (it.failed, it.unreadable))?,
        false => {
            (named.iter().map(|job| find_failed(&survey, job)).collect::<Result<_>>()?, Vec::new())
        }
    };
    let mut closed = BTreeMap::new();
    for job in jobs {
        for (owner, failure) in survey.open_failures(&job)? {
            let acked = caller.home.owner_index(&owner).append(&[Entry::Acked(failure)]);
            acked.map_err(|error| caller.home.unusable(&error))?;
            closed.insert(job.id(), job.clone());
        }
    }
    Ok(Acknowledged { jobs: closed.into_values().collect(), unreadable })
}

/// Also finds a job that has been collected while its failure was open.
fn find_failed(survey: &Survey, job: &JobRef) -> Result<Job> {
    let caller = survey.caller;
    match (caller.find(job), job) {
        (Err(unknown), JobRef::Word(word)) if unknown.kind == ErrorKind::UnknownJob => {
            let Ok(id) = word.parse() else { return Err(unknown) };
            survey.ledger(&caller.owner()?)?.job(&caller.home, id)?.ok_or(unknown)
        }
        (found, _) => found,
    }
}
