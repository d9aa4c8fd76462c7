//! `xjob up`, in three steps: judge every job, start them all, and wait until they are ready.

use super::stop_in_order;
use crate::caller::Caller;
use crate::gate::Asking;
use crate::preview::PreviewOptions;
use crate::ready;
use crate::run::Background;
use crate::show::Shown;
use crate::start::{Approved, NameClash, Prepared, StartRequest, judge_all, prepare, resolve};
use crate::subscription::Alarm;
use crate::survey::Survey;
use std::path::PathBuf;
use xjob_common::state::Status;
use xjob_common::units::Delay;
use xjob_common::{Error, Job, JobId, Result};
use xjob_ledger::failures::{Readiness, readiness};
use xjob_report::{Report, Stopped};
use xjob_settings::Settings;
use xjob_settings::stack::{Member, Stack};
use xjob_sys::StatusCode;

pub struct UpRequest {
    /// With none, every job.
    pub names: Vec<String>,
    pub procfile: Option<PathBuf>,
    pub asking: Asking,
    /// It runs in the place of the agent's own shell.
    pub wrapped: bool,
}

/// Jobs that may all run. Nothing has started.
pub struct Judged<'a> {
    caller: &'a Caller,
    jobs: Vec<(Member, Approved<'a>)>,
}

fn about(member: &Member, error: Error) -> Error {
    Error { message: format!("{}: job `{}`: {error}", member.source, member.name), ..error }
}

pub fn judge<'a>(
    caller: &'a Caller,
    settings: &'a Settings,
    request: &UpRequest,
) -> Result<Judged<'a>> {
    let stack = Stack::read(caller.project_root()?, settings, request.procfile.as_deref())?;
    let members = stack.needed_for(&request.names)?;
    let resolve = |member: &&Member| {
        let start = StartRequest {
            recipe: member.recipe.clone(),
            values: member.values.clone(),
            name_clash: NameClash::KeepOrReplace,
            wrapped: request.wrapped,
            stack_depth: Some(member.depth),
            has_later_jobs: true,
            ..StartRequest::default()
        };
        let own = caller.running_named(&member.name).and_then(|holder| {
            holder.map_or(Ok(()), |holder| caller.refuse_own(holder.id(), "bring up"))
        });
        own.and_then(|()| resolve(caller, settings, start)).map_err(|error| about(member, error))
    };
    let resolved = members.iter().map(resolve).collect::<Result<_>>()?;
    let approved = judge_all(resolved, request.asking, |at, error| about(members[at], error))?;
    Ok(Judged { caller, jobs: members.into_iter().cloned().zip(approved).collect() })
}

impl<'a> Judged<'a> {
    /// After an error, what it had started has been stopped.
    pub fn start(self) -> Result<Rising<'a>> {
        let mut rising = Rising { caller: self.caller, jobs: Vec::new(), started: Vec::new() };
        for (member, approved) in self.jobs {
            if let Err(error) = rising.add(&member, approved) {
                rising.stop_started();
                return Err(about(&member, error));
            }
        }
        Ok(rising)
    }
}

/// Jobs that have been started or kept, and may not be ready yet.
pub struct Rising<'a> {
    caller: &'a Caller,
    /// Each comes after those that it waits for.
    jobs: Vec<Job>,
    started: Vec<JobId>,
}

pub struct Up {
    /// Each job as the wait has left it. The one that failed has a preview.
    pub jobs: Vec<Shown>,
    /// The position of that one.
    pub failed: Option<usize>,
    /// What the call had started, and has stopped because of that failure.
    pub stopped: Vec<Stopped>,
    pub exit_status: StatusCode,
}

impl Rising<'_> {
    fn add(&mut self, member: &Member, approved: Approved) -> Result<()> {
        let named = |name: &String| self.jobs.iter().find(|job| job.spec.is_named(name));
        let after = member.recipe.after.iter().filter_map(named).cloned().collect();
        // No connection stays open, since the next supervisor would inherit it.
        let job = match prepare(approved.after(after), Background::attendance(false))? {
            Prepared::Reused(kept) => kept.0,
            new => {
                let id = Background::start(self.caller, new, false)?.leave();
                self.started.push(id);
                Job::load(&self.caller.home, id)?
            }
        };
        self.jobs.push(job);
        Ok(())
    }

    pub fn jobs(&self) -> &[Job] {
        &self.jobs
    }

    fn stop_started(&self) -> Vec<Stopped> {
        let started = self.jobs.iter().filter(|job| self.started.contains(&job.id()));
        let mut stopped = stop_in_order(self.caller, started);
        stopped.retain(|stop| stop.had_processes);
        stopped
    }

    /// `progress` gets a sentence whenever a job has got further. An alarm ends the wait.
    pub fn wait(
        &self,
        max_wait: Delay,
        preview: &PreviewOptions,
        alarms: &[Alarm],
        progress: &mut dyn FnMut(String),
    ) -> Result<Up> {
        xjob_sys::descriptors::raise_limit();
        let mut tell = |job: &Job| {
            let is_kept = !self.started.contains(&job.id());
            sentence(&self.caller.report(job), readiness(job), is_kept).map(&mut *progress);
        };
        let mut jobs = ready::wait(self.jobs.clone(), max_wait.deadline(), alarms, &mut tell)?;
        // A skip may have been seen a moment before the failure that caused it.
        jobs.iter_mut().filter(|job| job.is_running()).try_for_each(Job::refresh)?;
        let failed = jobs.iter().enumerate().filter(|(_, job)| readiness(job) == Readiness::Never);
        let failed = failed.min_by_key(|(_, job)| matches!(job.status(), Status::Skipped(_)));
        let failed = failed.map(|(position, _)| position);

        let stopped = if failed.is_some() { self.stop_started() } else { Vec::new() };
        let (survey, mut shown) = (Survey::new(self.caller), Vec::new());
        for (position, mut job) in jobs.into_iter().enumerate() {
            let has_preview = failed.map_or(job.is_running(), |failed| failed == position);
            if failed.is_some_and(|failed| failed != position) {
                job.refresh()?;
            }
            shown.push(ready::show(&survey, job, has_preview.then_some(preview))?);
        }
        let unready = || shown.iter().position(|job| job.exit_status != 0);
        let exit_status = failed.or_else(unready).map_or(0, |position| shown[position].exit_status);
        Ok(Up { jobs: shown, failed, stopped, exit_status })
    }
}

/// A failure is told at the end, with its preview.
fn sentence(report: &Report, readiness: Readiness, is_kept: bool) -> Option<String> {
    let how = match (readiness, &report.reason) {
        (Readiness::Never, _) => return None,
        (Readiness::Ready, _) if report.ended_at.is_some() => "has succeeded".into(),
        (Readiness::Ready, _) if is_kept => "is running already".into(),
        (Readiness::Ready, _) => "is ready".into(),
        (Readiness::NotYet, Some(reason)) if report.activity.is_none() => {
            format!("is pending: {reason}")
        }
        (Readiness::NotYet, _) => "has started".into(),
    };
    Some(format!("job {} {how}", report.label()))
}
