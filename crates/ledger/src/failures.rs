//! Which failures are open: those whose work has not passed since, and that nobody acknowledged.

use crate::tombstones::Tombstones;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::io;
use std::path::Path;
use xjob_common::ids::Key;
use xjob_common::index::{Entry, Index, Verdict};
use xjob_common::state::{Condition, Met, Status, Stopper, TestOutcome, exit_status};
use xjob_common::time::Moment;
use xjob_common::{Error, Home, Job, JobId, Owner, Result, store};
use xjob_policy::{only_inspects, syntax};
use xjob_text::Offset;

/// A stage of the last pipeline that failed, though the command's status was 0.
pub struct Masked<'j> {
    /// Counted from 1.
    pub position: usize,
    pub text: Option<&'j str>,
    pub status: u8,
}

pub fn masked_stage(job: &Job) -> Option<Masked<'_>> {
    let statuses = &job.status().end().filter(|end| end.exit_code == Some(0))?.stages;
    let pipelines = (!statuses.is_empty()).then(|| syntax::pipelines(&job.spec.command))?;
    let stages = pipelines.into_iter().rfind(|stages| stages.len() == statuses.len());
    let stage = |(index, &status): (usize, &u8)| Masked {
        position: index + 1,
        text: stages.as_ref().map(|stages| stages[index]),
        status,
    };
    statuses.iter().enumerate().map(stage).find(|stage| {
        ![0, exit_status::OUTPUT_CLOSED].contains(&stage.status.into())
            && !stage.text.is_some_and(only_inspects)
    })
}

/// The runner whose own summary has failures, though the command's status was 0.
pub fn masked_runner(job: &Job) -> Option<&str> {
    let tests = job.status().end().filter(|end| end.exit_code == Some(0))?.tests.as_ref()?;
    tests.runner.as_deref().filter(|_| tests.outcome == TestOutcome::Failed)
}

/// Whether it ended badly, by its status or in a way that its status hides.
pub fn has_failed(job: &Job) -> bool {
    job.status().is_failure() || is_masked(job)
}

fn is_masked(job: &Job) -> bool {
    masked_runner(job).is_some() || masked_stage(job).is_some()
}

/// Whether its status of 1 says only that the filter at its end matched no line.
fn found_nothing(job: &Job) -> bool {
    let end = job.status().end().filter(|end| end.exit_code == Some(1));
    end.is_some_and(|end| is_empty_search(&job.spec.command, &end.stages))
}

fn is_empty_search(command: &str, statuses: &[u8]) -> bool {
    let is_filter = |stage: &str| {
        let mut words = stage.split_whitespace();
        // A quiet search is an assertion, and its status is all that it is run for.
        let is_quiet = |word: &str| {
            ["--quiet", "--silent"].contains(&word)
                || word.starts_with('-') && !word.starts_with("--") && word.contains('q')
        };
        words.next().is_some_and(|name| ["grep", "egrep", "fgrep", "rg"].contains(&name))
            && !words.any(is_quiet)
    };
    let is_sound = |(stage, status): (&&str, &u8)| {
        [0, exit_status::OUTPUT_CLOSED].contains(&(*status).into())
            || *status == 1 && is_filter(stage)
    };
    let Some(mut pipelines) = statuses.ends_with(&[1]).then(|| syntax::pipelines(command)) else {
        return false;
    };
    pipelines.retain(|stages| stages.len() == statuses.len());
    let last = pipelines.last().and_then(|stages| stages.last());
    // The statuses may be those of any pipeline of that length.
    last.is_some_and(|last| command.trim_end().trim_end_matches(';').ends_with(last))
        && pipelines.iter().all(|stages| stages.iter().zip(statuses).all(is_sound))
}

/// The job's failure, as far as it has got, unless it is one that does not count.
pub fn failure(job: &Job) -> Option<Verdict> {
    let ended_badly = match job.status() {
        Status::Stopped(end) => {
            let is_untold =
                end.tests.as_ref().is_some_and(|it| it.outcome == TestOutcome::Unfinished);
            // Stopping the retries does not undo the failure that led to them.
            (is_untold || job.state.failed_attempts > 0) && !job.spec.expect_quiet
                || job.status().is_failure()
                || matches!(end.stopped_by, Some(Stopper::Interrupt | Stopper::Signal))
                    && !job.was_stopped_on_request()
        }
        Status::Skipped(end) => end.skip.as_ref().is_some_and(|skip| skip.is_for_anothers),
        Status::Exited(_) if job.spec.expect_quiet => true,
        status => status.is_failure() && !found_nothing(job) || is_masked(job),
    };
    let matched = failing_match(job);
    let verdict = match matched {
        _ if ended_badly => Verdict::on(job, job.end_moment()?),
        Some(met) => Verdict {
            offset: Some(met.offset),
            ..Verdict::on(
                job,
                met.moment().unwrap_or(Moment { jobs_made: 0, time: job.spec.started_at }),
            )
        },
        None => return None,
    };
    let was_asked_about = matched.is_some() || job.spec.expect_quiet;
    // The status of a command that only reads is an answer, but these jobs have given none.
    let counts = was_asked_about
        || matches!(job.status(), Status::Lost | Status::Skipped(_))
        || job.status().end().is_some_and(|end| end.stopped_by == Some(Stopper::Engine))
        || !only_inspects(&job.spec.command);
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

/// How a job stands for those that wait for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Readiness {
    NotYet,
    /// It has succeeded, has met its wake condition, or is a server that has none and has started.
    Ready,
    /// It has failed, was stopped, or has ended without meeting its wake condition.
    Never,
}

pub fn readiness(job: &Job) -> Readiness {
    let (has_woken, wants_wake) = (job.has_woken(), job.state.wants_wake);
    let is_server = job.spec.expect_quiet;
    match job.status() {
        Status::Pending(_) => Readiness::NotYet,
        _ if failing_match(job).is_some() => Readiness::Never,
        Status::Running if has_woken => Readiness::Ready,
        Status::Running if is_server && !wants_wake && job.state.process.is_some() => {
            Readiness::Ready
        }
        Status::Running => Readiness::NotYet,
        Status::Exited(_) if !has_failed(job) && !is_server && (has_woken || !wants_wake) => {
            Readiness::Ready
        }
        _ => Readiness::Never,
    }
}

fn success(job: &Job) -> Option<Verdict> {
    let at = match job.status() {
        _ if failing_match(job).is_some() => None,
        // A server never exits well. It succeeds by getting ready.
        _ if job.spec.expect_quiet => job.state.latest.as_ref().or(job.state.met.first())?.moment(),
        Status::Exited(end) if end.exit_code == Some(0) && !is_masked(job) => job.end_moment(),
        _ if found_nothing(job) => job.end_moment(),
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
    failure(job).is_some() || job.dir.matched().try_exists().unwrap_or(true) || !job.dir.exists()
}

/// Enters a marker that `reader` has found in the output of a job that it did not start with it.
/// A match of `--fail-on` opens a failure, and a later one of `--wake` closes that.
pub fn enter_match(home: &Home, reader: &Owner, job: &Job, met: &Met) -> Result<()> {
    let is_failure = met.condition == Condition::FailMarker && !job.spec.may_fail;
    if !is_failure && (met.condition != Condition::Marker || !may_be_open(job)) {
        return Ok(());
    }
    let ledger = Ledger::read(home, reader)?;
    let mut own = ledger.history.failed.iter().filter(|failure| failure.id == job.id());
    let entry = if is_failure {
        // Reading a line again must not undo its acknowledgement, or a later run's success.
        let at = job.end_moment().unwrap_or_else(|| home.now(job.id()));
        let is_new = !own.any(|known| known.offset == Some(met.offset));
        is_new.then(|| Entry::Failed(Verdict { offset: Some(met.offset), ..Verdict::on(job, at) }))
    } else {
        let closes =
            own.any(|it| it.offset.is_some_and(|at| at < met.offset) && ledger.history.is_open(it));
        closes.then_some(Entry::Recovered(job.id(), met.offset))
    };
    let enter = |entry| {
        store::open(&job.dir.matched())?;
        home.owner_index(reader).append(&[entry])
    };
    entry.map_or(Ok(()), enter).map_err(|error| home.unusable(&error))
}

/// Tells the indexes that a job is over and has no process left.
pub fn settle(home: &Home, job: &Job) -> io::Result<()> {
    let done = Entry::Done(job.id());
    let entries: Vec<Entry> = verdicts(job).chain([done]).collect();
    home.owner_index(&job.spec.owner).append(&entries)?;
    home.project_index(&job.spec.project).append(&[done])
}

/// All that is known of one owner's work.
pub struct Ledger {
    history: History,
    tombstones: Tombstones,
    /// The jobs that may be running, lost, or have survivors.
    pub unsettled: BTreeSet<JobId>,
    pub running: Vec<Job>,
    /// Those whose records cannot be read. Any of them may be running, or may have failed.
    pub unreadable: Vec<(JobId, Error)>,
}

impl Ledger {
    pub fn read(home: &Home, owner: &Owner) -> Result<Self> {
        Self::in_folder(home, &home.owner_folder(owner))
    }

    pub(crate) fn in_folder(home: &Home, folder: &Path) -> Result<Self> {
        let entries = Index::at(folder.join("jobs.index")).read();
        let mut entries = entries.map_err(|error| home.unusable(&error))?;
        let (unsettled, mut running, mut unreadable) =
            (entries.unsettled(), Vec::new(), Vec::new());
        for &id in &unsettled {
            match Job::load_if_kept(home, id) {
                Ok(Some(job)) => {
                    entries.0.extend(verdicts(&job));
                    running.extend(job.is_running().then_some(job));
                }
                Ok(None) => {}
                Err(error) => unreadable.push((id, error)),
            }
        }
        let (history, tombstones) = (History::of(entries.0), Tombstones::in_folder(folder));
        Ok(Self { history, tombstones, unsettled, running, unreadable })
    }

    /// The latest of the job's failures that is open.
    pub fn open_of(&self, id: JobId) -> Option<&Verdict> {
        self.history.latest_open.get(&id)
    }

    pub fn jobs_with_open_failure(&self) -> impl Iterator<Item = JobId> {
        self.history.latest_open.keys().copied()
    }

    /// A job, or what collection has kept of it because its failure is open.
    pub fn job(&self, home: &Home, id: JobId) -> Result<Option<Job>> {
        Job::load_if_kept(home, id)?
            .map_or_else(|| self.tombstones.read(home, id), |job| Ok(Some(job)))
    }

    /// For each work with an open failure, the latest job that failed at it. Newest first.
    pub fn failed_jobs<'a>(
        &'a self,
        home: &'a Home,
        is_left_out: impl Fn(JobId) -> bool + 'a,
    ) -> impl Iterator<Item = (JobId, Result<Job>)> + 'a {
        let mut listed = HashSet::new();
        self.history.open().rev().filter_map(move |failure| {
            if is_left_out(failure.id) || listed.contains(&failure.work) {
                return None;
            }
            // Removing a job by hand takes its failure away too.
            let job = self.job(home, failure.id).transpose()?;
            listed.insert(failure.work);
            Some((failure.id, job))
        })
    }
}

/// Which failures are open, as follows from an owner's index alone.
#[derive(Default)]
struct History {
    /// Oldest first.
    failed: Vec<Verdict>,
    /// For each work, the latest success or acknowledgement of each of the last two jobs that had one.
    closed: HashMap<Key, Vec<Verdict>>,
    /// Within one job, the log gives the order. Its end comes after every offset.
    closed_until: HashMap<JobId, Offset>,
    latest_open: HashMap<JobId, Verdict>,
}

fn place_in_log(verdict: &Verdict) -> Offset {
    verdict.offset.unwrap_or(Offset(u64::MAX))
}

impl History {
    fn of(entries: Vec<Entry>) -> Self {
        let mut history = Self::default();
        for entry in entries {
            match entry {
                Entry::Failed(verdict) => history.failed.push(verdict),
                Entry::Passed(verdict) => history.close_others(verdict),
                Entry::Acked(verdict) => {
                    history.close_others(verdict);
                    history.close_own(verdict.id, place_in_log(&verdict));
                }
                Entry::Recovered(id, offset) => {
                    history.close_own(id, Offset(offset.0.saturating_sub(1)))
                }
                Entry::Start(_) | Entry::Tested(..) | Entry::Event(_) | Entry::Done(_) => {}
            }
        }
        history.failed.sort_by_key(|verdict| (verdict.at, verdict.id));
        history.failed.dedup();
        let mut open: Vec<Verdict> = history.open().copied().collect();
        open.sort_by_key(place_in_log);
        history.latest_open = open.into_iter().map(|failure| (failure.id, failure)).collect();
        history
    }

    fn close_others(&mut self, verdict: Verdict) {
        let closed = self.closed.entry(verdict.work).or_default();
        closed.push(verdict);
        closed.sort_by_key(|it| std::cmp::Reverse(it.at));
        closed.dedup_by_key(|it| it.id);
        closed.truncate(2);
    }

    fn close_own(&mut self, id: JobId, until: Offset) {
        let known = self.closed_until.entry(id).or_default();
        *known = until.max(*known);
    }

    fn is_open(&self, failure: &Verdict) -> bool {
        // A job's own exit with status 0 does not undo a match in its output.
        let mut closed = self.closed.get(&failure.work).into_iter().flatten();
        let by_another = closed.any(|it| it.id != failure.id && it.at >= failure.at);
        let own = self.closed_until.get(&failure.id);
        !by_another && own.is_none_or(|&until| until < place_in_log(failure))
    }

    fn open(&self) -> impl DoubleEndedIterator<Item = &Verdict> {
        self.failed.iter().filter(|failure| self.is_open(failure))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_last_filter_that_matched_nothing_is_an_empty_search() {
        assert!(is_empty_search("make && ./tests 2>&1 | grep -i fail", &[0, 1]));
        assert!(is_empty_search("./tests | grep a | rg b;", &[0, 1, 1]));
        for (command, statuses) in [
            ("./tests | grep FAILED", [1, 1]),
            ("./tests | grep '('", [0, 2]),
            ("./tests | grep -iq passed", [0, 1]),
            ("./make | diff - expected", [0, 1]),
            ("./tests | grep PASSED || exit 1", [0, 1]),
            ("./a | ./check && ./b | grep x", [0, 1]),
        ] {
            assert!(!is_empty_search(command, &statuses), "{command}");
        }
    }
    use Entry::{Acked, Failed, Passed, Recovered};
    use xjob_common::time::Timestamp;

    /// What became of job `serial`, when `jobs_made` jobs had been made and the clock showed `time`.
    fn verdict(serial: u64, jobs_made: u64, time: u64) -> Verdict {
        let at = Moment { jobs_made, time: Timestamp::from_seconds(time) };
        Verdict {
            id: format!("abc{serial}").parse().unwrap(),
            work: Key::of(&["test"]),
            at,
            offset: None,
        }
    }

    fn matched(offset: u64, time: u64) -> Verdict {
        Verdict { offset: Some(Offset(offset)), ..verdict(1, 1, time) }
    }

    fn is_green(entries: &[Entry]) -> bool {
        History::of(entries.into()).open().next().is_none()
    }

    #[test]
    fn the_later_run_decides_whatever_the_clock_said() {
        for (first, second) in [(100, 200), (200, 100)] {
            assert!(is_green(&[Failed(verdict(1, 1, first)), Passed(verdict(2, 2, second))]));
            assert!(!is_green(&[Passed(verdict(1, 1, first)), Failed(verdict(2, 2, second))]));
            assert!(!is_green(&[Acked(verdict(1, 1, first)), Failed(verdict(2, 2, second))]));
        }
    }

    #[test]
    fn of_two_runs_side_by_side_the_one_that_ends_later_decides() {
        assert!(!is_green(&[Passed(verdict(2, 2, 100)), Failed(verdict(1, 2, 101))]));
        assert!(is_green(&[Failed(verdict(2, 2, 100)), Passed(verdict(1, 2, 101))]));
    }

    #[test]
    fn within_a_watcher_the_log_gives_the_order() {
        let (earlier, later) = (matched(10, 200), matched(50, 100));
        assert!(!is_green(&[Failed(earlier), Acked(earlier), Failed(later)]));
        assert!(is_green(&[Failed(earlier), Failed(later), Acked(later)]));
        assert!(!is_green(&[Failed(later), Recovered(later.id, Offset(50))]));
        assert!(is_green(&[Failed(later), Recovered(later.id, Offset(51))]));
        assert_eq!(History::of(vec![Failed(earlier), Failed(later)]).latest_open[&later.id], later);
    }

    #[test]
    fn a_jobs_own_success_closes_no_match_and_a_recovery_does_not_close_its_end() {
        assert!(!is_green(&[Failed(matched(10, 100)), Passed(verdict(1, 1, 200))]));
        assert!(!is_green(&[Failed(verdict(1, 1, 100)), Recovered(matched(0, 0).id, Offset(99))]));
    }
}
