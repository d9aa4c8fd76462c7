//! Which jobs there are. The indexes say where to look, so the cost does not grow with old jobs.

use crate::{Caller, Survey, green};
use std::collections::BTreeSet;
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_ledger::failures;

/// How many ended jobs count as recent, and how many open failures are listed beside them.
const RECENT: usize = 10;

#[derive(Clone, Copy, Default)]
pub struct ListRequest {
    /// Every job kept, not only the running and the recent.
    pub all: bool,
    pub everywhere: bool,
    pub running: bool,
    pub failed: bool,
    /// Every open failure, not only the latest.
    pub every_failure: bool,
}

#[derive(Default)]
pub struct Listing {
    /// Oldest first.
    pub jobs: Vec<Job>,
    /// One for each job whose record cannot be read.
    pub unreadable: Vec<Error>,
    /// Older jobs that were left out.
    pub has_older: bool,
}

pub fn list(survey: &Survey, request: ListRequest) -> Result<Listing> {
    let caller = survey.caller;
    let wants_ended = !request.running || request.failed;
    let indexes = match request.everywhere {
        true => caller.home.project_indexes(),
        false => vec![caller.home.project_index(&caller.project()?)],
    };
    let (mut started, mut unsettled) = (Vec::new(), BTreeSet::new());
    for index in &indexes {
        let entries = caller.read_index(index)?;
        started.extend(entries.started());
        unsettled.append(&mut entries.unsettled());
    }
    started.sort_unstable();
    // However old it is, the caller's open failure is something to pick up.
    if wants_ended && let Ok(owner) = caller.owner() {
        let ledger = survey.ledger(&owner);
        let most = if request.every_failure { usize::MAX } else { RECENT };
        let open = green::open_failures(caller, &ledger).take(most);
        unsettled.extend(open.flatten().map(|job| job.id()));
    }

    let is_wanted = |job: &Job| {
        (!request.running && !request.failed)
            || request.running && job.is_running()
            || request.failed && (job.status().is_failure() || failures::may_be_open(job))
    };
    let mut listing = Listing::default();
    let mut ended = 0;
    for id in started.into_iter().rev() {
        let is_settled = !unsettled.contains(&id);
        if is_settled && !(wants_ended && (request.all || ended < RECENT)) {
            listing.has_older |= wants_ended;
            continue;
        }
        match Job::load(&caller.home, id) {
            Ok(job) if is_wanted(&job) => {
                ended += usize::from(is_settled);
                listing.jobs.push(job);
            }
            Err(error) if error.kind != ErrorKind::UnknownJob => listing.unreadable.push(error),
            _ => {}
        }
    }
    listing.jobs.reverse();
    Ok(listing)
}

/// The owner's jobs that may be running, lost, or have survivors, bar those the caller runs in.
pub(crate) fn unsettled_of_owner(caller: &Caller) -> Result<Vec<JobId>> {
    let entries = caller.read_index(&caller.home.owner_index(&caller.owner()?))?;
    Ok(entries.unsettled().into_iter().filter(|&id| !caller.runs_in(id)).collect())
}

pub(crate) fn running_of_owner(caller: &Caller) -> Result<Vec<Job>> {
    let jobs = unsettled_of_owner(caller)?.into_iter().flat_map(|id| Job::load(&caller.home, id));
    Ok(jobs.filter(|job| job.is_running() && !job.spec.expect_quiet).collect())
}
