//! Which jobs there are. The indexes say where to look, so the cost does not grow with old jobs.

mod scope;

pub use scope::{Scope, WorktreeNames};

use crate::caller::Caller;
use crate::survey::Survey;
use scope::Indexed;
use std::collections::BTreeSet;
use xjob_common::inbox::{Inbox, News};
use xjob_common::seen::Seen;
use xjob_common::state::Status;
use xjob_common::{Error, ErrorKind, Job, JobId, Owner, Result};
use xjob_ledger::failures::{self, Ledger};
use xjob_policy::only_inspects;

/// How many ended jobs count as recent, and how many open failures are listed beside them.
const RECENT: usize = 10;
/// How many commands that only read are passed over in the search for those recent jobs.
const MOST_READS: usize = 500;

#[derive(Clone, Copy, Default)]
pub struct ListRequest {
    /// Every job kept, not only the running and the recent.
    pub all: bool,
    pub everywhere: bool,
    /// Every worktree of the caller's repository, unless `everywhere` asks for more.
    pub repository: bool,
    pub running: bool,
    pub failed: bool,
    /// Every open failure, not only the latest.
    pub every_failure: bool,
    /// Every owner's open failures, not only the caller's.
    pub every_owner: bool,
    /// Ended commands that only read go into [`Listing::reads`], and take no recent job's place.
    pub reads_apart: bool,
}

impl ListRequest {
    pub fn of(scope: Scope) -> Self {
        let (everywhere, repository) = (scope == Scope::Everywhere, scope == Scope::Repository);
        Self { everywhere, repository, ..Self::default() }
    }

    fn scope(self) -> Scope {
        match (self.everywhere, self.repository) {
            (true, _) => Scope::Everywhere,
            (false, true) => Scope::Repository,
            (false, false) => Scope::Project,
        }
    }
}

#[derive(Default)]
pub struct Listing {
    /// Oldest first.
    pub jobs: Vec<Job>,
    /// The jobs that [`ListRequest::reads_apart`] has set apart, oldest first.
    pub reads: Vec<Job>,
    /// One for each job whose record cannot be read.
    pub unreadable: Vec<Error>,
    /// Older jobs that were left out.
    pub has_older: bool,
}

pub fn list(survey: &Survey, request: ListRequest) -> Result<Listing> {
    let caller = survey.caller;
    let wants_ended = !request.running || request.failed;
    let indexed = Indexed::read(caller, request.scope())?;
    // However old it is, an open failure is something to pick up.
    let open = if wants_ended { open_failures(survey, &indexed, request)? } else { Vec::new() };
    let Indexed { started, mut unsettled } = indexed;
    unsettled.extend(open);

    let is_wanted = |job: &Job| {
        (!request.running && !request.failed)
            || request.running && job.is_running()
            || request.failed && (job.status().is_failure() || failures::may_be_open(job))
    };
    let mut listing = Listing::default();
    let mut ended = 0;
    for id in started.into_iter().rev() {
        let is_settled = !unsettled.contains(&id);
        let is_recent = ended < RECENT && listing.reads.len() < MOST_READS;
        if is_settled && !(wants_ended && (request.all || is_recent)) {
            listing.has_older |= wants_ended;
            continue;
        }
        match Job::load(&caller.home, id) {
            Ok(job) if !is_wanted(&job) => {}
            Ok(job) if request.reads_apart && has_only_read(&job) => listing.reads.push(job),
            Ok(job) => {
                ended += usize::from(is_settled);
                listing.jobs.push(job);
            }
            Err(error) if error.kind == ErrorKind::BadRecord => listing.unreadable.push(error),
            Err(error) if error.kind != ErrorKind::UnknownJob => return Err(error),
            Err(_) => {}
        }
    }
    listing.jobs.reverse();
    listing.reads.reverse();
    Ok(listing)
}

/// Whether it is a command that only reads, and has ended with nothing left to attend to.
fn has_only_read(job: &Job) -> bool {
    !job.may_have_processes() && !failures::may_be_open(job) && only_inspects(&job.spec.command)
}

/// The jobs whose open failures are to be listed.
fn open_failures(survey: &Survey, indexed: &Indexed, request: ListRequest) -> Result<Vec<JobId>> {
    let caller = survey.caller;
    let mut owners = Vec::from_iter(caller.owner());
    if request.every_owner {
        owners.extend(owners_of(caller, &indexed.started)?);
    }
    let most = if request.every_failure { usize::MAX } else { RECENT };
    let mut open = BTreeSet::new();
    for owner in &owners {
        let ledger = survey.ledger(owner)?;
        let failed = ledger.failed_jobs(&caller.home, |id| caller.runs_in(id) || !indexed.has(id));
        open.extend(failed.take(most).map(|(id, _)| id));
    }
    Ok(open.into_iter().rev().take(most).collect())
}

/// An owner's index names all of that owner's jobs, so only one job of each owner has to be read.
fn owners_of(caller: &Caller, jobs: &[JobId]) -> Result<Vec<Owner>> {
    let (mut owners, mut unknown) = (Vec::new(), BTreeSet::from_iter(jobs.iter().copied()));
    while let Some(id) = unknown.pop_last() {
        let owner = match Job::load(&caller.home, id) {
            Ok(job) => job.spec.owner,
            Err(error) if error.kind == ErrorKind::Io => return Err(error),
            Err(_) => continue,
        };
        for owned in caller.read_index(&caller.home.owner_index(&owner))?.started() {
            unknown.remove(&owned);
        }
        owners.push(owner);
    }
    Ok(owners)
}

/// Like [`unsettled_of_owner`], for every owner's jobs in the caller's repository.
pub(crate) fn unsettled_of_repository(caller: &Caller) -> Result<Vec<JobId>> {
    let unsettled = Indexed::read(caller, Scope::Repository)?.unsettled;
    Ok(unsettled.into_iter().filter(|id| !caller.parents.contains(id)).collect())
}

/// The owner's jobs that may be running, lost, or have survivors, bar those whose stop would end the caller.
pub(crate) fn unsettled_of_owner(caller: &Caller) -> Result<Vec<JobId>> {
    let entries = caller.read_index(&caller.home.owner_index(&caller.owner()?))?;
    Ok(entries.unsettled().into_iter().filter(|id| !caller.parents.contains(id)).collect())
}

/// What a wait that names no job is for: the owner's running jobs, servers and watchers aside.
/// A background job that has failed unseen counts too, or the result would depend on a race.
pub(crate) fn awaited_by_owner(caller: &Caller) -> Result<Listing> {
    let (home, owner) = (&caller.home, caller.owner()?);
    let ledger = Ledger::read(home, &owner)?;
    let events = Inbox::of(home, &owner).unread().map_err(|error| home.unusable(&error))?;
    let mut ids: BTreeSet<JobId> =
        ledger.unsettled.iter().copied().chain(ledger.jobs_with_open_failure()).collect();
    ids.extend(events.iter().filter(|event| event.news == News::Exit).map(|event| event.id));

    let has_failed_unseen = |job: &Job| {
        let was_unattended =
            job.has_events() || matches!(job.status(), Status::Lost) && !job.spec.is_terminal();
        let is_dealt_with =
            || failures::failure(job).is_some() && ledger.open_of(job.id()).is_none();
        job.status().is_failure()
            && was_unattended
            && !Seen::read(&job.dir, &owner).end
            && !is_dealt_with()
    };
    let mut listing = Listing::default();
    for id in ids.into_iter().filter(|&id| !caller.runs_in(id)) {
        match Job::load_if_kept(home, id) {
            Ok(job) => listing.jobs.extend(job.filter(|job| {
                caller.owns(job)
                    && (job.is_running() && !job.spec.expect_quiet || has_failed_unseen(job))
            })),
            Err(error) => listing.unreadable.push(error),
        }
    }
    Ok(listing)
}
