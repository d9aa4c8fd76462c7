//! The job report: what every tool says about a job.

use crate::hints::{self, Hint};
use crate::{Caller, Survey};
use schemars::JsonSchema;
use serde::Serialize;
use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;
use xjob_common::control::{Inspection, Link, Reply, Request, Survivor};
use xjob_common::log::Log;
use xjob_common::sandbox::Method;
use xjob_common::seen::Seen;
use xjob_common::state::{Activity, Condition, Status, Stopper};
use xjob_common::time::Timestamp;
use xjob_common::{Job, JobId, JobName, Owner, Project};
use xjob_sys::{Pid, Signal};

/// One job, as xrun, xbg, xcheck and xstop report it. Fields and values may be added.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(title = "xjob job report")]
pub struct Report {
    #[schemars(with = "String")]
    pub id: JobId,
    #[schemars(with = "Option<String>")]
    pub name: Option<JobName>,
    #[schemars(with = "String")]
    pub owner: Owner,
    #[schemars(with = "String")]
    pub project: Project,
    /// Shell text as it was given, or an argument vector quoted as a shell would read it.
    pub command: String,
    pub cwd: String,
    pub state: JobState,
    /// The command's own exit code; null if it runs, died of a signal, or is lost.
    pub exit_code: Option<u8>,
    /// The number of the signal that ended the command.
    #[schemars(with = "Option<u8>")]
    pub signal: Option<Signal>,
    /// Why the command could not be started.
    pub launch_error: Option<String>,
    /// Who had it stopped: request, interrupt, output_closed, tie or signal.
    #[schemars(with = "Option<String>")]
    pub stopped_by: Option<Stopper>,
    /// RFC 3339.
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    /// RFC 3339; null while it runs. For a lost job, its last sign of life.
    #[schemars(with = "Option<String>")]
    pub ended_at: Option<Timestamp>,
    pub duration_ms: u64,
    /// Why the call returned; null if it did not wait.
    pub woke: Option<Woke>,
    /// The line that woke the call.
    #[serde(rename = "match")]
    pub matched: Option<String>,
    /// The preview. Absent from listings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// Whether the preview omits anything.
    pub truncated: bool,
    /// Bytes that the job has written.
    pub total_bytes: u64,
    /// Bytes that it wrote and that were not kept.
    pub dropped_bytes: u64,
    /// Bytes that the calling owner has not been shown.
    pub unread_bytes: u64,
    /// The path of the raw log.
    pub log: String,
    pub pinned: bool,
    pub expect_quiet: bool,
    /// What it runs in; null on the host.
    pub sandbox: Option<Method>,
    /// xsend can type into it.
    pub takes_input: bool,
    /// The named terminal that it runs in, or is the shell of.
    #[schemars(with = "Option<String>")]
    pub terminal: Option<JobName>,
    /// Stopping it took a restart of that terminal's shell.
    pub shell_restarted: bool,
    /// Null once it has ended.
    pub activity: Option<Activity>,
    /// What its processes are doing, unless it is active.
    pub reason: Option<String>,
    /// It failed, and since then neither has its command succeeded nor has anyone acknowledged it.
    pub open_failure: bool,
    /// Next steps, when something went wrong. Empty in listings.
    pub hints: Vec<Hint>,
    /// The local URLs that it printed, with wildcard hosts made loopback.
    pub urls: Vec<String>,
    /// The TCP ports that it listens on now.
    pub ports: Vec<u16>,
    /// What its --wake-cmd probe last exited with, while that fails.
    pub probe_status: Option<u8>,
    #[schemars(with = "Option<u32>")]
    pub pid: Option<Pid>,
    #[schemars(with = "Option<u32>")]
    pub supervisor_pid: Option<Pid>,
    /// Processes that outlived the command and still run.
    pub survivors: Vec<Survivor>,
    /// It is the caller's own, so the caller may be advised to stop it.
    #[serde(skip)]
    pub is_own: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Running,
    Exited,
    TimedOut,
    Stopped,
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Woke {
    Exit,
    Marker,
    FailMarker,
    Port,
    Url,
    Probe,
    Deadline,
    Released,
    Quiet,
    Input,
    Stuck,
}

impl Woke {
    /// A wake condition was met.
    pub fn is_ready(self) -> bool {
        matches!(self, Self::Marker | Self::Port | Self::Url | Self::Probe)
    }
}

impl From<Activity> for Woke {
    fn from(activity: Activity) -> Self {
        match activity {
            Activity::Active | Activity::Quiet => Self::Quiet,
            Activity::Input => Self::Input,
            Activity::Stuck => Self::Stuck,
        }
    }
}

impl From<Condition> for Woke {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Marker => Self::Marker,
            Condition::FailMarker => Self::FailMarker,
            Condition::Port => Self::Port,
            Condition::Url => Self::Url,
            Condition::Probe => Self::Probe,
        }
    }
}

impl From<&Status> for JobState {
    fn from(status: &Status) -> Self {
        match status {
            Status::Running => Self::Running,
            Status::Exited(_) => Self::Exited,
            Status::TimedOut(_) => Self::TimedOut,
            Status::Stopped(_) => Self::Stopped,
            Status::Lost => Self::Lost,
        }
    }
}

impl Report {
    /// The report without a preview.
    pub fn of(caller: &Caller, job: &Job) -> Self {
        Self::surveyed(&Survey::new(caller), job)
    }

    pub fn surveyed(survey: &Survey, job: &Job) -> Self {
        Self::with_log(survey, job, Log::open(&survey.caller.home, job).ok().as_ref())
    }

    pub(crate) fn with_log(survey: &Survey, job: &Job, log: Option<&Log>) -> Self {
        let caller = survey.caller;
        let (spec, end) = (&job.spec, job.status().end());
        // The job may have been collected since it was read.
        let recorded = || end.map(|end| spec.log.start..end.log_end);
        let span = log.and_then(|log| log.span().ok()).or_else(recorded).unwrap_or_default();
        let gap = log.map_or(end.and_then(|end| end.gap), Log::gap);
        let read_to = Seen::read(&job.dir, &caller.reader_of(job)).output.max(span.start);
        let duration = job.ended_at().unwrap_or_else(Timestamp::now).since(spec.started_at);
        let inspection = inspect(job);
        let listeners = if caller.is_brief { Vec::new() } else { survey.listeners(job) };
        let addresses: Vec<_> = listeners.iter().map(|listener| listener.address).collect();
        let ports: BTreeSet<u16> = addresses.iter().map(SocketAddr::port).collect();
        Self {
            id: spec.id,
            name: spec.name.clone(),
            owner: spec.owner.clone(),
            project: spec.project.clone(),
            command: spec.command.clone(),
            cwd: spec.cwd.clone(),
            state: job.status().into(),
            exit_code: end.and_then(|end| end.exit_code),
            signal: end.and_then(|end| end.signal),
            launch_error: end.and_then(|end| end.launch_error.clone()),
            stopped_by: end.and_then(|end| end.stopped_by),
            started_at: spec.started_at,
            ended_at: job.ended_at(),
            duration_ms: duration.as_millis().try_into().unwrap_or(u64::MAX),
            woke: None,
            matched: None,
            output: None,
            truncated: false,
            total_bytes: span.end - span.start,
            dropped_bytes: gap.map_or(0, |gap| gap.end - gap.start),
            unread_bytes: span.end - read_to,
            log: caller.home.job(spec.log.job).log().to_string_lossy().into_owned(),
            pinned: spec.pinned,
            expect_quiet: spec.expect_quiet,
            sandbox: spec.sandbox.as_ref().map(|sandbox| sandbox.method),
            takes_input: spec.takes_input() && job.is_running(),
            terminal: spec.terminal.as_ref().map(|part| part.name.clone()),
            shell_restarted: end.is_some_and(|end| end.shell_restarted),
            activity: job.is_running().then_some(job.state.activity),
            reason: reason(job, log),
            open_failure: !caller.is_brief && survey.has_open_failure(job),
            hints: Vec::new(),
            urls: job.state.urls.iter().map(|url| url.reaching(&addresses).to_string()).collect(),
            ports: ports.into_iter().collect(),
            probe_status: job.state.probe_status,
            pid: job.state.process.as_ref().map(|process| process.pid),
            supervisor_pid: job.state.process.as_ref().map(|process| process.supervisor_pid),
            survivors: inspection.survivors,
            is_own: caller.owns(job),
        }
    }

    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.duration_ms)
    }

    /// `advice` on stopping it, or for another owner's job, whose it is.
    pub fn if_own(&self, advice: impl Into<String>) -> String {
        if self.is_own { advice.into() } else { whose(&self.owner) }
    }

    /// Its id, with its name if it has one.
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("{} ({name})", self.id),
            None => self.id.to_string(),
        }
    }
}

/// What is said in the place of advice to stop a job that is not the caller's.
pub(crate) fn whose(owner: &Owner) -> String {
    format!("it belongs to owner {}", xjob_text::clip(owner.as_str(), 100))
}

fn inspect(job: &Job) -> Inspection {
    if job.state.has_survivors
        && let Some(Reply::Inspection(inspection)) = Link::ask_once(&job.dir, &Request::Inspect)
    {
        return inspection;
    }
    Inspection { survivors: Survivor::list(&job.strays(), &Default::default()) }
}

/// A prompt is the last line of the output.
fn reason(job: &Job, log: Option<&Log>) -> Option<String> {
    let reason = job.state.reason.clone().filter(|_| job.is_running())?;
    let asking = log.filter(|_| job.state.activity == Activity::Input);
    let ending = asking.map(|log| hints::ending_of(log, 1024)).unwrap_or_default();
    Some(match ending.lines().map(str::trim).rfind(|line| !line.is_empty()) {
        Some(prompt) => format!("{reason}, after printing: {}", xjob_text::clip(prompt, 200)),
        None => reason,
    })
}
