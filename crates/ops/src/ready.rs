//! Waiting until jobs that are running already meet the conditions that they were started with.

use crate::preview::PreviewOptions;
use crate::show::{Output, Shown};
use crate::subscription::{Alarm, Subscription, block};
use crate::survey::Survey;
use crate::wait::Outcome;
use std::time::Instant;
use xjob_common::inbox::{Inbox, News};
use xjob_common::state::{Condition, exit_status};
use xjob_common::{Job, Result};
use xjob_ledger::failures::{Readiness, readiness};
use xjob_report::Woke;
use xjob_sys::Ignore;
use xjob_sys::poll::is_due;

/// Returns the jobs once all are ready or one never will be, at the deadline, or at an alarm.
/// `progress` is told of each job at first, and again whenever it has got further.
pub(crate) fn wait(
    jobs: Vec<Job>,
    deadline: Option<Instant>,
    alarms: &[Alarm],
    progress: &mut dyn FnMut(&Job),
) -> Result<Vec<Job>> {
    let subscriptions = jobs.into_iter().map(|job| Subscription::open(job, false));
    let mut subscriptions = subscriptions.collect::<Result<Vec<_>>>()?;
    let mut told = vec![None; subscriptions.len()];
    loop {
        for (Subscription { job, .. }, told) in subscriptions.iter().zip(&mut told) {
            let stage = Some((readiness(job), job.is_pending(), job.state.attempt));
            if std::mem::replace(told, stage) != stage {
                progress(job);
            }
        }
        let has = |wanted| subscriptions.iter().any(|it| readiness(&it.job) == wanted);
        if has(Readiness::Never)
            || !has(Readiness::NotYet)
            || is_due(deadline)
            || block(&mut subscriptions.iter_mut().collect::<Vec<_>>(), deadline, alarms)?.is_some()
        {
            return Ok(subscriptions.into_iter().map(|it| it.job).collect());
        }
    }
}

/// The status is 0 only for a job that is ready. One that is not has a preview, if that is wanted.
pub(crate) fn show(survey: &Survey, job: Job, preview: Option<&PreviewOptions>) -> Result<Shown> {
    let (readiness, status) = (readiness(&job), job.status().exit_status());
    let is_decisive =
        |condition| (condition == Condition::FailMarker) == (readiness == Readiness::Never);
    let met = job.state.met.iter().find(|met| is_decisive(met.condition)).cloned();
    let otherwise = match (job.is_running(), readiness) {
        (false, _) => Some(Woke::Exit),
        (true, Readiness::NotYet) => Some(Woke::Deadline),
        (true, _) => None,
    };
    let exit_status = match readiness {
        Readiness::Ready => 0,
        Readiness::NotYet => exit_status::RUNNING,
        Readiness::Never if status == 0 || job.is_running() => exit_status::UNMET,
        Readiness::Never => status,
    };
    // The caller is told here, and so needs no event.
    if survey.caller.owns(&job) && readiness != Readiness::NotYet {
        let inbox = Inbox::of(&survey.caller.home, &job.spec.owner);
        let is_told = |news| !job.is_running() || matches!(news, News::Met(_));
        inbox.remove(|it| it.id == job.id() && is_told(it.news)).ignore("it is told again");
    }
    let outcome = Outcome {
        woke: met.as_ref().map(|met| met.condition.into()).or(otherwise),
        matched_to: met.as_ref().filter(|it| it.condition == Condition::Marker).map(|it| it.offset),
        line: met.map(|met| met.line),
        wants_wake: job.state.wants_wake && !job.has_woken(),
        ..Outcome::without_waiting(job)
    };
    let output = preview.filter(|_| exit_status != 0).map_or(Output::None, Output::Unread);
    let mut shown = Shown::surveyed(survey, outcome, output)?;
    shown.exit_status = exit_status;
    Ok(shown)
}
