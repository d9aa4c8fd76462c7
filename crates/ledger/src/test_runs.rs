//! Jobs that ran tests: what they came to, and which earlier failures a passing one closes.

use crate::failures::{Ledger, has_failed};
use crate::invocation::Invocation;
use std::cell::LazyCell;
use std::io;
use std::path::Path;
use xjob_common::ids::Key;
use xjob_common::index::Entry;
use xjob_common::log::Log;
use xjob_common::state::{Status, TestOutcome, TestRun};
use xjob_common::{Home, Job, JobId, Owner, Result};
use xjob_digest::{Diagnostic, Digest, Ending, Pattern, Request, Run};
use xjob_policy::only_inspects;
use xjob_text::{Offset, Span};

pub fn ending(job: &Job) -> Ending {
    match job.status() {
        Status::Pending(_) | Status::Running => Ending::Running,
        Status::Exited(end) if end.signal.is_some() => Ending::Cut,
        Status::Exited(_) if has_failed(job) => Ending::Failed,
        Status::Exited(_) => Ending::Passed,
        Status::TimedOut(_) | Status::Stopped(_) | Status::Skipped(_) | Status::Lost => Ending::Cut,
    }
}

/// The part of the log that the job's latest attempt has written.
pub fn latest_attempt(job: &Job, log: &Log) -> io::Result<Span> {
    let whole = log.span()?;
    Ok(job.state.attempt_start.text.min(whole.end)..whole.end)
}

/// The digest of all that the job's latest attempt has written.
pub fn digest(job: &Job, patterns: &[Pattern]) -> Result<Option<Digest>> {
    let log = Log::open(job)?;
    let span = latest_attempt(job, &log)?;
    let request = Request { unread_from: span.start, span, ending: ending(job), patterns };
    Ok(Digest::of(&log, &request)?)
}

/// What the tests of a job that has just ended came to. None if it ran none.
pub fn observe(job: &Job) -> Option<TestRun> {
    let end = job.status().end().filter(|_| !job.spec.is_terminal())?;
    let is_stopped = matches!(job.status(), Status::Stopped(_));
    let glance = || {
        let log = Log::open(job).ok()?.unmasked();
        Digest::at_a_glance(&log, latest_attempt(job, &log).ok()?, ending(job)).ok()?
    };
    let glanced = (end.log_end > Offset::ZERO).then(glance).flatten();
    let mut seen = glanced.as_ref().and_then(sum_up);
    let calls = LazyCell::new(|| {
        Invocation::of(&job.spec.command, cwd(job)).map_or(0, |it| it.test_calls())
    });
    let needs_all = || match &seen {
        None => *calls > 0,
        Some(_) if glanced.is_none_or(|it| !it.has_skipped) => false,
        Some(run) if run.outcome == TestOutcome::Passed => *calls > 1,
        // A glance may begin inside a run that some test printed, and must not turn a job red by that.
        Some(_) => true,
    };
    let prints_old_log = LazyCell::new(|| only_inspects(&job.spec.command));
    // Any other end is a failure, whatever the tests came to.
    let may_matter = (is_stopped || end.exit_code == Some(0)) && end.log_end > Offset::ZERO;
    if may_matter && needs_all() && !*prints_old_log {
        seen = digest(job, &[]).ok().map_or(seen, |digest| sum_up(&digest?));
    }
    match seen {
        Some(_) if *prints_old_log => None,
        None if is_stopped && *calls > 0 => {
            Some(TestRun { runner: None, outcome: TestOutcome::Unfinished })
        }
        seen => seen,
    }
}

fn sum_up(digest: &Digest) -> Option<TestRun> {
    let outcome = |run: &Run| match run.counts {
        _ if run.is_unfinished => TestOutcome::Unfinished,
        // A runner with no closing summary may have had more to run.
        _ if digest.ending == Ending::Cut && run.failed().is_none() => TestOutcome::Unfinished,
        Some(counts) if counts.failed > 0 => TestOutcome::Failed,
        // A suite that could not be loaded has no failing test.
        _ if run.diagnostics.iter().any(|it| it.is_error() && it.test.is_none()) => {
            TestOutcome::Failed
        }
        None if run.has_errors() => TestOutcome::Failed,
        _ => TestOutcome::Passed,
    };
    let is_idle = |it: &(&Run, _)| it.1 == TestOutcome::Passed && it.0.passed() == Some(0);
    let runs: Vec<_> =
        digest.test_runs().map(|run| (run, outcome(run))).filter(|it| !is_idle(it)).collect();
    let first_with = |wanted| runs.iter().find(|it| it.1 == wanted);
    let (run, outcome) =
        first_with(TestOutcome::Unfinished).or(first_with(TestOutcome::Failed)).or(runs.first())?;
    Some(TestRun { runner: Some(run.tool.clone()), outcome: *outcome })
}

fn cwd(job: &Job) -> &Path {
    Path::new(&job.spec.cwd)
}

fn runner(job: &Job) -> Option<&str> {
    job.status().end()?.tests.as_ref()?.runner.as_deref()
}

pub fn has_passed(job: &Job) -> bool {
    let tests = job.status().end().and_then(|end| end.tests.as_ref());
    tests.is_some_and(|it| it.outcome == TestOutcome::Passed) && ending(job) == Ending::Passed
}

fn suite_key(job: &Job, runner: &str) -> Key {
    Key::of(&[&job.spec.cwd, runner])
}

/// Notes an ended test run in its owner's index, and closes the failures that it covers.
pub fn enter(home: &Home, job: &Job) -> Result<()> {
    let Some(runner) = runner(job) else { return Ok(()) };
    let index = home.owner_index(&job.spec.owner);
    index.append(&[Entry::Tested(job.id(), suite_key(job, runner))])?;
    if !has_passed(job) {
        return Ok(());
    }
    let (ledger, mut own) = (Ledger::read(home, &job.spec.owner)?, None);
    let mut closed = Vec::new();
    for (id, failed) in ledger.failed_jobs(home, |id| id == job.id()) {
        let Some((failed, &failure)) = failed.ok().zip(ledger.open_of(id)) else { continue };
        let is_covered = match reach(job, &failed) {
            _ if failed.is_running() || failure.offset.is_some() => false,
            Reach::Elsewhere => false,
            Reach::All => true,
            Reach::Part => {
                let own = own.get_or_insert_with(|| digest(job, &[]).ok().flatten());
                let theirs = digest(&failed, &[]).ok().flatten();
                own.as_ref().zip(theirs).is_some_and(|(own, theirs)| has_passed_each(own, &theirs))
            }
        };
        closed.extend(is_covered.then_some(Entry::Acked(failure)));
    }
    Ok(index.append(&closed)?)
}

/// How much of an earlier job's tests a later one was asked to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// Another runner, folder or configuration, so its results say nothing of the earlier job's.
    Elsewhere,
    Part,
    All,
}

fn reach(later: &Job, earlier: &Job) -> Reach {
    let (new, old) = (&later.spec, &earlier.spec);
    let is_alike = (&new.cwd, &new.variables_hash) == (&old.cwd, &old.variables_hash)
        && runner(earlier).is_none_or(|it| Some(it) == runner(later));
    let invocations = || {
        // Masking makes commands with different secrets look the same.
        (new.command_hash.is_none() && old.command_hash.is_none()).then_some(())?;
        Invocation::of(&new.command, cwd(later)).zip(Invocation::of(&old.command, cwd(earlier)))
    };
    match is_alike {
        true if new.work_key() == old.work_key() => Reach::All,
        true => invocations().map_or(Reach::Elsewhere, |(new, old)| new.reach(&old)),
        false => Reach::Elsewhere,
    }
}

fn has_passed_each(later: &Digest, earlier: &Digest) -> bool {
    let (passed, failed) = (later.passed_tests(), earlier.failing_tests());
    // A name that both passed and failed is that of two tests, which cannot be told apart.
    let passed_before = earlier.passed_tests();
    earlier.is_complete()
        && earlier.has_errors()
        && earlier.diagnostics().all(|it| !it.1.is_error() || it.1.test.is_some())
        && failed.iter().all(|test| passed.has(test) && !passed_before.has(test))
}

/// The owner's jobs that ran tests, latest first, each with the key of its runner in its folder.
pub fn recent(home: &Home, owner: &Owner) -> Result<Vec<(JobId, Key)>> {
    let entries = home.owner_index(owner).read().map_err(|error| home.unusable(&error))?;
    let tested =
        |entry: &Entry| if let Entry::Tested(id, key) = *entry { Some((id, key)) } else { None };
    Ok(entries.0.iter().rev().filter_map(tested).collect())
}

/// How a test run differs from its owner's last run of that runner in that folder.
pub struct Comparison {
    pub since: JobId,
    pub new: Vec<String>,
    pub fixed: Vec<String>,
}

pub fn compare(home: &Home, job: &Job, now: &Digest) -> Option<Comparison> {
    let key = suite_key(job, runner(job)?);
    let earlier = recent(home, &job.spec.owner).ok()?.into_iter();
    let mut earlier = earlier.skip_while(|it| it.0 != job.id()).skip(1);
    let last = Job::load(home, earlier.find(|it| it.1 == key)?.0).ok()?;
    // A run that passed has no names to give.
    let then = if has_passed(&last) { None } else { Some(digest(&last, &[]).ok()??) };
    let (failing, failed) =
        (now.failing_tests(), then.as_ref().map(Digest::failing_tests).unwrap_or_default());
    let (reach, passed) = (reach(job, &last), now.passed_tests());
    let has_run_all =
        reach == Reach::All && then.as_ref().is_some_and(|then| has_gone_as_far(now, then));
    let is_fixed =
        |test| !failing.has(test) && reach != Reach::Elsewhere && (has_run_all || passed.has(test));
    Some(Comparison {
        since: last.id(),
        new: failing.iter().filter(|&it| !failed.has(it)).map(|it| it.name.into()).collect(),
        fixed: failed.iter().filter(|&it| is_fixed(it)).map(|it| it.name.into()).collect(),
    })
}

/// A failing run may have stopped early, and a test that has gone or is skipped is not fixed.
fn has_gone_as_far(now: &Digest, then: &Digest) -> bool {
    let ran = |digest: &Digest| -> Option<u64> {
        let counted = digest.test_runs().map(|run| run.failed().and(run.passed()));
        // A subtest is counted only when it fails.
        let is_whole = |name: &str| !(name.ends_with(')') && name.contains(" ("));
        let failed = digest.failing_tests().iter().filter(|it| is_whole(it.name)).count();
        Some(counted.sum::<Option<u64>>()? + failed as u64)
    };
    let ends_early = |it: &Diagnostic| {
        it.is_error() && (it.test.is_none() || it.headline().starts_with("panic: "))
    };
    now.is_complete()
        && match ran(now).zip(ran(then)) {
            Some((now, then)) => now >= then,
            None => !now.diagnostics().any(|it| ends_early(it.1)),
        }
}
