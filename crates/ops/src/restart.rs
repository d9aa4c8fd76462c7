//! Running a job again with the same options.

use crate::caller::Caller;
use crate::gate::Asking;
use crate::preview::PreviewOptions;
use crate::run::Background;
use crate::show::{Output, Shown};
use crate::start::{NameClash, StartRequest, judge, judge_restart, prepare, resolve};
use crate::subscription::Alarm;
use crate::survey::Survey;
use crate::wait::Outcome;
use crate::{ready, stop};
use std::ffi::OsString;
use xjob_common::control::{Connection, NoAnswer, Reply, Request};
use xjob_common::recipe::Recipe;
use xjob_common::sandbox::{Method, Network, SandboxKind};
use xjob_common::units::Delay;
use xjob_common::word::Word;
use xjob_common::{Error, ErrorKind, Job, JobRef, Result};
use xjob_settings::Settings;
use xjob_sys::poll::Source;

pub struct RestartRequest {
    pub job: JobRef,
    /// For a job that has ended. A name with no value has the caller's.
    pub variables: Vec<(Word, Option<OsString>)>,
    /// This process's stdin, if a new job may have it.
    pub stdin: Option<Source<'static>>,
    pub asking: Asking,
    pub max_wait: Delay,
    pub preview: PreviewOptions,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Restart {
    SameJob,
    NewJob,
    /// It was pending.
    LeftAlone,
}

impl Restart {
    pub fn sentence(self, shown: &Shown) -> String {
        let job = shown.report.label();
        match self {
            Self::SameJob => format!("restarted job {job}"),
            Self::NewJob => format!("the job had ended, and runs again as job {job}"),
            Self::LeftAlone => format!("job {job} was pending, and is left alone"),
        }
    }
}

/// Then waits for the job's wake condition, if it has one. An alarm ends that wait.
pub fn restart(
    caller: &Caller,
    settings: &Settings,
    request: &RestartRequest,
    alarms: &[Alarm],
) -> Result<(Restart, Shown)> {
    let mut job = caller.find_preferring_running(&request.job)?;
    caller.refuse_own(job.id(), "restart")?;
    if job.is_running() && !request.variables.is_empty() {
        return Err(refusal(
            &job,
            "it keeps its variables while it runs; stop it first, or drop -e",
        ));
    }
    let done = match (job.is_running(), job.is_pending()) {
        (true, true) => Some(Restart::LeftAlone),
        (true, false) => {
            judge_restart(caller, settings, request.asking, &job)?;
            ask_supervisor(&mut job)?.then_some(Restart::SameJob)
        }
        (false, _) => None,
    };
    let Some(done) = done else {
        return as_new_job(caller, &job, request, alarms).map(|it| (Restart::NewJob, it));
    };
    let has_failed_to_start = job.status().end().is_some_and(|end| end.launch_error.is_some());
    if job.state.wants_wake || has_failed_to_start {
        let waited =
            ready::wait(vec![job.clone()], request.max_wait.deadline(), alarms, &mut |_| ())?;
        let job = waited.into_iter().next().unwrap_or(job);
        return Ok((done, ready::show(&Survey::new(caller), job, Some(&request.preview))?));
    }
    let mut shown = Shown::new(caller, Outcome::without_waiting(job), Output::None)?;
    shown.exit_status = 0;
    Ok((done, shown))
}

fn refusal(job: &Job, why: impl std::fmt::Display) -> Error {
    Error::usage(format!("cannot restart job {}: {why}", job.id()))
}

/// Returns false if the job has ended by itself meanwhile.
fn ask_supervisor(job: &mut Job) -> Result<bool> {
    let answer = Connection::open(&job.dir)?.ok_or(NoAnswer::Gone).and_then(|mut connection| {
        let request = connection.send(Request::Restart);
        connection.await_reply(request, stop::deadline(Some(job), job.spec.grace))
    });
    job.refresh()?;
    match answer {
        Ok(Reply::Done) => Ok(true),
        _ if job.was_stopped_on_request() => Err(refusal(job, "it has just been stopped")),
        _ if !job.is_running() => Ok(false),
        Ok(Reply::Refused { reason }) => {
            Err(refusal(job, format!("{reason}; stop it, and run it anew")))
        }
        _ => {
            let id = job.id();
            let message =
                format!("the supervisor of job {id} does not answer; `xstop {id}` ends it");
            Err(Error::new(ErrorKind::Busy, message))
        }
    }
}

fn as_new_job(
    caller: &Caller,
    job: &Job,
    request: &RestartRequest,
    alarms: &[Alarm],
) -> Result<Shown> {
    let (recipe, values) = recipe_of(job, request)?;
    // Its names mean the jobs of its own project, whose settings hold for it too.
    let caller = caller.in_worktree(job.spec.project.as_str().as_ref())?;
    let (settings, waits) = (&caller.settings()?, recipe.conditions.wants_wake());
    let start = StartRequest {
        recipe,
        values,
        // What is left of it may still hold its port.
        name_clash: match job.spec.name.is_some() && job.may_have_processes() {
            true => NameClash::Replace,
            false => NameClash::Refuse,
        },
        stdin: request.stdin,
        wrapped: job.spec.wrapped,
        stack_depth: job.spec.stack_depth,
        ..StartRequest::default()
    };
    let approved = judge(resolve(&caller, settings, start)?, request.asking)?;
    let started =
        Background::start(&caller, prepare(approved, Background::attendance(waits))?, waits)?;
    started.finish(&caller, request.max_wait, &request.preview, alarms)
}

/// The job's recipe as it stands now, and a value for each of its variables.
fn recipe_of(job: &Job, request: &RestartRequest) -> Result<(Recipe, Vec<Option<OsString>>)> {
    let anew = match (&job.spec.name, job.spec.stack_depth) {
        (Some(name), Some(_)) => format!("`xjob up {name}` starts it"),
        _ => "run its command anew".into(),
    };
    let mut recipe = Recipe::stored(&job.dir)?
        .ok_or_else(|| refusal(job, format!("its options were not stored; {anew}")))?;
    if recipe.has_masked_text {
        return Err(refusal(
            job,
            format!("it was started with a secret, which is not stored; {anew}"),
        ));
    } else if recipe.env_file.iter().any(|file| file.0 == "-") && request.stdin.is_none() {
        return Err(refusal(job, format!("its variables came from stdin; {anew}")));
    }
    let is_given = |name: &&Word| request.variables.iter().any(|(given, _)| given == *name);
    let missing = recipe.variable_names.iter().filter(|name| !is_given(name));
    let missing: Vec<String> = missing.map(|name| format!("-e {}=…", name.display())).collect();
    if !missing.is_empty() {
        let missing = missing.join(" ");
        return Err(refusal(job, format!("values are not stored; give {missing}, or else {anew}")));
    }
    let values;
    (recipe.variable_names, values) = request.variables.iter().cloned().unzip();
    let spec = &job.spec;
    (recipe.name, recipe.pin, recipe.expect_quiet) =
        (spec.name.clone(), spec.pinned, spec.expect_quiet);
    // The setting that confined it may not be this caller's.
    if let Some(sandbox) = &spec.sandbox {
        let is_container = sandbox.method == Method::Container;
        let kind = if is_container { SandboxKind::Container } else { SandboxKind::Os };
        recipe.confinement.sandbox = Some(kind);
        recipe.confinement.net = (!sandbox.has_network).then_some(Network::Off);
    }
    Ok((recipe, values))
}
