//! Which failures are open: those whose work has not passed since, and that nobody acknowledged.

use crate::ids::Key;
use crate::index::{Entry, Verdict};
use crate::state::{Condition, Status, Stopper, exit_status};
use crate::time::Timestamp;
use crate::{Home, Job, Owner};
use std::collections::HashMap;
use std::io;
use xjob_policy::{only_inspects, syntax};

/// A stage of the last pipeline that failed, though the command's status was 0.
pub struct Masked<'j> {
    /// Counted from 1.
    pub position: usize,
    pub text: Option<&'j str>,
    pub status: u8,
}

pub fn masked(job: &Job) -> Option<Masked<'_>> {
    let statuses = &job.status().end()?.stages;
    let pipelines = (!statuses.is_empty()).then(|| syntax::pipelines(&job.spec.command))?;
    let stages = pipelines.into_iter().rfind(|stages| stages.len() == statuses.len());
    let stage = |(index, &status): (usize, &u8)| Masked {
        position: index + 1,
        text: stages.as_ref().map(|stages| stages[index]),
        status,
    };
    statuses.iter().enumerate().map(stage).find(|stage| {
        ![0, exit_status::OUTPUT_CLOSED].contains(&stage.status)
            && !stage.text.is_some_and(only_inspects)
    })
}

/// The job's failure, as far as it has got, unless it is one that does not count.
pub fn failure(job: &Job) -> Option<Verdict> {
    let ended_badly = match job.status() {
        Status::Stopped(end) => end.stopped_by == Some(Stopper::Interrupt),
        Status::Exited(_) if job.spec.expect_quiet => true,
        status => status.is_failure() || masked(job).is_some(),
    };
    let matched = job.state.met.iter().find(|met| met.condition == Condition::FailMarker);
    let at = match matched {
        _ if ended_badly => job.ended_at()?,
        Some(met) => met.at.unwrap_or(job.spec.started_at),
        None => return None,
    };
    let was_asked_about = matched.is_some() || job.spec.expect_quiet;
    let counts = was_asked_about || !only_inspects(&job.spec.command);
    (counts && !job.spec.may_fail).then(|| Verdict::on(job, at))
}

fn success(job: &Job) -> Option<Verdict> {
    let at = match job.status() {
        _ if job.state.met.iter().any(|met| met.condition == Condition::FailMarker) => None,
        // A server never exits well. It succeeds by getting ready.
        _ if job.spec.expect_quiet => job.state.met.first().and_then(|met| met.at),
        Status::Exited(end) if end.exit_code == Some(0) && masked(job).is_none() => job.ended_at(),
        _ => None,
    };
    at.map(|at| Verdict::on(job, at))
}

fn verdicts(job: &Job) -> impl Iterator<Item = Entry> + use<> {
    success(job).map(Entry::Passed).into_iter().chain(failure(job).map(Entry::Failed))
}

/// Tells the indexes that a job is over and has no process left.
pub fn settle(home: &Home, job: &Job) -> io::Result<()> {
    let done = Entry::Done(job.id());
    let entries: Vec<Entry> = verdicts(job).chain([done]).collect();
    home.owner_index(&job.spec.owner).append(&entries)?;
    home.project_index(&job.spec.project).append(&[done])
}

/// All that is known of one owner's work.
#[derive(Default)]
pub struct Ledger {
    failed: Vec<Verdict>,
    closed_until: HashMap<Key, Timestamp>,
    pub running: Vec<Job>,
}

impl Ledger {
    pub fn read(home: &Home, owner: &Owner) -> io::Result<Self> {
        let mut entries = home.owner_index(owner).read()?;
        let mut ledger = Self::default();
        for job in entries.unsettled().into_iter().flat_map(|id| Job::load(home, id)) {
            entries.0.extend(verdicts(&job));
            ledger.running.extend(job.is_running().then_some(job));
        }
        for entry in entries.0 {
            match entry {
                Entry::Failed(verdict) => ledger.failed.push(verdict),
                Entry::Passed(verdict) | Entry::Acked(verdict) => {
                    let until = ledger.closed_until.entry(verdict.work).or_insert(verdict.at);
                    *until = verdict.at.max(*until);
                }
                _ => {}
            }
        }
        ledger.failed.sort_by_key(|verdict| (verdict.at, verdict.id));
        ledger.failed.dedup();
        Ok(ledger)
    }

    pub fn is_open(&self, failure: &Verdict) -> bool {
        self.closed_until.get(&failure.work).is_none_or(|&until| until < failure.at)
    }

    /// Oldest first. Some may be of jobs that are no longer kept.
    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Verdict> {
        self.failed.iter().filter(|failure| self.is_open(failure))
    }
}
