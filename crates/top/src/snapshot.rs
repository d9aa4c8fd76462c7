//! The jobs and the open requests at one moment.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;
use xjob_common::{Job, Result, store};
use xjob_ops::gate::requests::{self, Request};
use xjob_ops::list::{ListRequest, Scope, WorktreeNames, list};
use xjob_ops::{Caller, Survey};
use xjob_report::Report;

pub struct Entry {
    pub job: Job,
    pub report: Report,
}

/// Which jobs are shown.
#[derive(Clone, Copy, PartialEq)]
pub struct Filter {
    pub scope: Scope,
    /// Ended commands that only read are left out.
    pub folds_reads: bool,
}

#[derive(Clone)]
pub struct Snapshot {
    pub filter: Filter,
    /// Running jobs, then open failures, then the rest. The newest comes first within each kind.
    pub entries: Vec<Arc<Entry>>,
    /// How many jobs the filter has folded away.
    pub folded: usize,
    /// It is empty unless the scope is the repository.
    pub worktrees: WorktreeNames,
    pub requests: Vec<Request>,
    pub unreadable: usize,
    pub running: usize,
    pub pending: usize,
    pub open_failures: usize,
    /// The places of the entries that can change with no change to an index.
    live: Vec<usize>,
    stamps: Vec<Stamp>,
}

/// A file or a folder, with its length and its time if it exists.
#[derive(Clone, PartialEq)]
struct Stamp(PathBuf, Option<(u64, SystemTime)>);

impl Stamp {
    fn of(path: PathBuf) -> Self {
        let facts = path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).ok();
        Self(path, facts)
    }
}

impl Snapshot {
    pub fn take(caller: &Caller, filter: Filter) -> Result<Self> {
        // These come first, so that a change during the listing is seen at the next look.
        let stamps = stamps(caller)?;
        let survey = Survey::new(caller);
        let request = ListRequest {
            every_failure: true,
            every_owner: true,
            reads_apart: true,
            ..ListRequest::of(filter.scope)
        };
        let mut listing = list(&survey, request)?;
        if !filter.folds_reads {
            listing.jobs.append(&mut listing.reads);
        }
        let worktrees = match filter.scope {
            Scope::Repository => WorktreeNames::of(caller, &listing.jobs)?,
            Scope::Project | Scope::Everywhere => WorktreeNames::default(),
        };
        // Showing the job that top runs in would redraw it for ever.
        let jobs = listing.jobs.into_iter().filter(|job| !caller.runs_in(job.id()));
        let mut entries: Vec<Arc<Entry>> =
            jobs.map(|job| Entry { report: survey.report(&job), job }.into()).collect();
        entries.sort_by_key(|entry| {
            let (is_running, is_open) = (entry.job.is_running(), entry.report.open_failure);
            Reverse((is_running, is_running || is_open, entry.job.id()))
        });
        let count =
            |is_counted: fn(&Entry) -> bool| entries.iter().filter(|it| is_counted(it)).count();
        let is_live = |entry: &Entry| entry.job.is_running() || !entry.report.survivors.is_empty();
        Ok(Self {
            filter,
            folded: listing.reads.len(),
            worktrees,
            requests: open_requests(caller, filter.scope)?,
            unreadable: listing.unreadable.len(),
            running: count(|entry| entry.job.is_running() && !entry.job.is_pending()),
            pending: count(|entry| entry.job.is_pending()),
            open_failures: count(|entry| entry.report.open_failure),
            live: (0..entries.len()).filter(|&place| is_live(&entries[place])).collect(),
            entries,
            stamps,
        })
    }

    /// While no job starts, ends or is acknowledged, only the live ones and the selected one are read again.
    pub fn renew(mut self, caller: &Caller, filter: Filter, selected: usize) -> Result<Self> {
        if self.filter != filter || self.unreadable > 0 || self.stamps != stamps(caller)? {
            return Self::take(caller, filter);
        }
        let survey = Survey::new(caller);
        for place in self.live.iter().copied().chain([selected]).collect::<BTreeSet<_>>() {
            let Some(entry) = self.entries.get_mut(place) else { continue };
            match Job::load(&caller.home, entry.job.id()) {
                Ok(job)
                    if (job.is_running(), job.is_pending())
                        != (entry.job.is_running(), entry.job.is_pending()) =>
                {
                    return Self::take(caller, filter);
                }
                Ok(job) if self.live.contains(&place) || job.spec.name != entry.job.spec.name => {
                    let report = survey.report(&job);
                    if report.open_failure != entry.report.open_failure {
                        return Self::take(caller, filter);
                    }
                    *entry = Entry { job, report }.into();
                }
                Ok(_) => {}
                Err(_) => return Self::take(caller, filter),
            }
        }
        Ok(Self { requests: open_requests(caller, filter.scope)?, ..self })
    }
}

/// Every start and removal changes the folder of jobs, and every end and acknowledgement an owner's index.
fn stamps(caller: &Caller) -> Result<Vec<Stamp>> {
    let home = &caller.home;
    let owners = store::children(&home.owners()).map_err(|error| home.unusable(&error))?;
    let indexes = owners.into_iter().map(|folder| folder.join("jobs.index"));
    Ok(indexes.chain([home.jobs()]).map(Stamp::of).collect())
}

fn open_requests(caller: &Caller, scope: Scope) -> Result<Vec<Request>> {
    let mut requests = requests::pending(&caller.home);
    if !requests.is_empty()
        && let Some(projects) = scope.projects(caller)?
    {
        requests
            .retain(|request| projects.iter().any(|it| request.question.project == it.as_str()));
    }
    Ok(requests)
}
