//! Which failures are open: those whose work has not passed since, and that nobody acknowledged.

use std::collections::HashMap;
use std::io;
use xjob_common::ids::Key;
use xjob_common::index::{Entry, Verdict};
use xjob_common::state::{Condition, Met, Status, Stopper, exit_status};
use xjob_common::time::Timestamp;
use xjob_common::{Home, Job, JobId, Owner, store};
use xjob_policy::{only_inspects, syntax};
use xjob_text::Offset;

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
    let matched = failing_match(job);
    let verdict = match matched {
        _ if ended_badly => Verdict::on(job, job.ended_at()?),
        Some(met) => Verdict {
            offset: Some(met.offset),
            ..Verdict::on(job, met.at.unwrap_or(job.spec.started_at))
        },
        None => return None,
    };
    let was_asked_about = matched.is_some() || job.spec.expect_quiet;
    let counts = was_asked_about || !only_inspects(&job.spec.command);
    (counts && !job.spec.may_fail).then_some(verdict)
}

/// The match of the job's own `--fail-on`, unless it is a watcher that has built well since.
fn failing_match(job: &Job) -> Option<&Met> {
    let is_failure = |met: &&Met| met.condition == Condition::FailMarker;
    match &job.state.latest {
        Some(latest) => Some(latest).filter(is_failure),
        None => job.state.met.iter().find(is_failure),
    }
}

fn success(job: &Job) -> Option<Verdict> {
    let at = match job.status() {
        _ if failing_match(job).is_some() => None,
        // A server never exits well. It succeeds by getting ready.
        _ if job.spec.expect_quiet => job.state.latest.as_ref().or(job.state.met.first())?.at,
        Status::Exited(end) if end.exit_code == Some(0) && masked(job).is_none() => job.ended_at(),
        _ => None,
    };
    at.map(|at| Verdict::on(job, at))
}

fn verdicts(job: &Job) -> impl Iterator<Item = Entry> + use<> {
    let recovery = job.state.latest.as_ref().filter(|met| met.condition == Condition::Marker);
    let recovery = recovery.map(|met| Entry::Recovered(job.id(), met.offset));
    [success(job).map(Entry::Passed), failure(job).map(Entry::Failed), recovery]
        .into_iter()
        .flatten()
}

/// Whether the ledger need be read to know if the job has an open failure.
pub fn may_be_open(job: &Job) -> bool {
    failure(job).is_some() || job.dir.matched().exists()
}

/// Enters a marker that `reader` has found in the output of a job that it did not start with it.
/// A match of `--fail-on` opens a failure, and a later one of `--wake` closes that.
pub fn enter_match(home: &Home, reader: &Owner, job: &Job, met: &Met) -> io::Result<()> {
    let is_failure = met.condition == Condition::FailMarker && !job.spec.may_fail;
    if !is_failure && (met.condition != Condition::Marker || !may_be_open(job)) {
        return Ok(());
    }
    let ledger = Ledger::read(home, reader)?;
    let mut own = ledger.failed.iter().filter(|failure| failure.id == job.id());
    let entry = if is_failure {
        // Reading a line again must not undo its acknowledgement, or a later run's success.
        let at = job.ended_at().unwrap_or_else(Timestamp::now);
        let is_new = !own.any(|known| known.offset == Some(met.offset));
        is_new.then(|| Entry::Failed(Verdict { offset: Some(met.offset), ..Verdict::on(job, at) }))
    } else {
        let closes =
            own.any(|it| it.offset.is_some_and(|at| at < met.offset) && ledger.is_open(it));
        closes.then_some(Entry::Recovered(job.id(), met.offset))
    };
    entry.map_or(Ok(()), |entry| {
        store::open(&job.dir.matched())?;
        home.owner_index(reader).append(&[entry])
    })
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
    acked_until: HashMap<Key, Timestamp>,
    /// For each work, the latest success of each of the last two jobs that had one.
    passed: HashMap<Key, Vec<Verdict>>,
    recovered_at: HashMap<JobId, Offset>,
    latest_open: HashMap<JobId, Verdict>,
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
                Entry::Acked(verdict) => {
                    let until = ledger.acked_until.entry(verdict.work).or_insert(verdict.at);
                    *until = verdict.at.max(*until);
                }
                Entry::Passed(verdict) => {
                    let passed = ledger.passed.entry(verdict.work).or_default();
                    passed.push(verdict);
                    passed.sort_by_key(|it| std::cmp::Reverse(it.at));
                    passed.dedup_by_key(|it| it.id);
                    passed.truncate(2);
                }
                Entry::Recovered(id, offset) => {
                    let at = ledger.recovered_at.entry(id).or_default();
                    *at = offset.max(*at);
                }
                _ => {}
            }
        }
        ledger.failed.sort_by_key(|verdict| (verdict.at, verdict.id));
        ledger.failed.dedup();
        ledger.latest_open = ledger.open().map(|failure| (failure.id, *failure)).collect();
        Ok(ledger)
    }

    fn is_open(&self, failure: &Verdict) -> bool {
        let is_acked =
            self.acked_until.get(&failure.work).is_some_and(|&until| until >= failure.at);
        // A job's own exit with status 0 does not undo a match in its output.
        let mut passed = self.passed.get(&failure.work).into_iter().flatten();
        let has_passed = passed.any(|pass| pass.id != failure.id && pass.at >= failure.at);
        let recovery = self.recovered_at.get(&failure.id);
        let has_recovered = failure.offset.zip(recovery).is_some_and(|(at, &later)| at < later);
        !(is_acked || has_passed || has_recovered)
    }

    /// The latest of the job's failures that is open.
    pub fn open_of(&self, id: JobId) -> Option<&Verdict> {
        self.latest_open.get(&id)
    }

    /// Oldest first. Some may be of jobs that are no longer kept.
    pub fn open(&self) -> impl DoubleEndedIterator<Item = &Verdict> {
        self.failed.iter().filter(|failure| self.is_open(failure))
    }
}
