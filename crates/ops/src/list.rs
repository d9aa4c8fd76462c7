//! Which jobs there are. The indexes say where to look, so the cost does not grow with old jobs.

use crate::caller::Caller;
use crate::survey::Survey;
use std::collections::BTreeSet;
use xjob_common::inbox::{Inbox, News};
use xjob_common::seen::Seen;
use xjob_common::state::Status;
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_ledger::failures::{self, Ledger};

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
        true => caller.home.project_indexes().map_err(|error| caller.home.unusable(&error))?,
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
        let ledger = survey.ledger(&owner)?;
        let most = if request.every_failure { usize::MAX } else { RECENT };
        let open = ledger.failed_jobs(&caller.home, |id| caller.runs_in(id)).take(most);
        unsettled.extend(open.map(|(id, _)| id));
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
            Err(error) if error.kind == ErrorKind::BadRecord => listing.unreadable.push(error),
            Err(error) if error.kind != ErrorKind::UnknownJob => return Err(error),
            _ => {}
        }
    }
    listing.jobs.reverse();
    Ok(listing)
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
