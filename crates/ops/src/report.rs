//! The job report: what every tool says about a job.

use crate::Caller;
use schemars::JsonSchema;
use serde::Serialize;
use std::time::Duration;
use xjob_common::control::{Inspection, Link, Reply, Request, Survivor};
use xjob_common::log::Log;
use xjob_common::seen::Seen;
use xjob_common::state::{Condition, Status, Stopper};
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
    #[schemars(with = "Option<u32>")]
    pub pid: Option<Pid>,
    #[schemars(with = "Option<u32>")]
    pub supervisor_pid: Option<Pid>,
    /// Processes that outlived the command and still run.
    pub survivors: Vec<Survivor>,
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
    Deadline,
    Released,
}

impl From<Condition> for Woke {
    fn from(condition: Condition) -> Self {
        match condition {
            Condition::Marker => Self::Marker,
            Condition::FailMarker => Self::FailMarker,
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
        Self::with_log(caller, job, Log::open(&caller.home, job).ok().as_ref())
    }

    pub(crate) fn with_log(caller: &Caller, job: &Job, log: Option<&Log>) -> Self {
        let (spec, end) = (&job.spec, job.status().end());
        let span = log.and_then(|log| log.span().ok()).unwrap_or_default();
        let gap = log.and_then(Log::gap);
        let read_to = Seen::read(&job.dir, &caller.reader_of(job)).output.max(span.start);
        let duration = job.ended_at().unwrap_or_else(Timestamp::now).since(spec.started_at);
        let inspection = inspect(job);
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
            pid: job.state.process.as_ref().map(|process| process.pid),
            supervisor_pid: job.state.process.as_ref().map(|process| process.supervisor_pid),
            survivors: inspection.survivors,
        }
    }

    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.duration_ms)
    }

    /// Its id, with its name if it has one.
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("{} ({name})", self.id),
            None => self.id.to_string(),
        }
    }
}

fn inspect(job: &Job) -> Inspection {
    if job.state.has_survivors
        && let Some(Reply::Inspection(inspection)) = Link::ask_once(&job.dir, &Request::Inspect)
    {
        return inspection;
    }
    Inspection { survivors: Survivor::list(&job.strays()) }
}
