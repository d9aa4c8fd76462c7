//! The job report: what every tool says about a job.

use crate::{DigestReport, Hint};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::ops::RangeInclusive;
use std::time::Duration;
use xjob_common::attempts::AttemptNumber;
use xjob_common::control::Survivor;
use xjob_common::queue::QueueName;
use xjob_common::remote::EngineKind;
use xjob_common::sandbox::Method;
use xjob_common::spec::Ports;
use xjob_common::state::{Activity, Condition, Status, Stopper, Usage};
use xjob_common::time::Timestamp;
use xjob_common::units::Size;
use xjob_common::{JobId, JobName, Owner, Project};
use xjob_sys::StatusCode;
use xjob_sys::{Pid, Signal};
use xjob_text::{LineNumber, Offset};

/// One job, as xrun, xbg, xcheck and xstop report it. Fields and values may be added.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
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
    pub exit_code: Option<StatusCode>,
    /// The number of the signal that ended the command.
    #[schemars(with = "Option<u8>")]
    pub signal: Option<Signal>,
    /// Why the command could not be started.
    pub launch_error: Option<String>,
    /// Who had it stopped: request, interrupt, output_closed, tie, signal, memory or engine.
    #[schemars(with = "Option<String>")]
    pub stopped_by: Option<Stopper>,
    /// RFC 3339. When its command first started or, until then, when the job was made.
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
    /// Null if no test runner, compiler or linter is recognised, and in a report with no preview.
    #[serde(default)]
    pub digest: Option<DigestReport>,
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
    /// Null while it is pending, and once it has ended.
    pub activity: Option<Activity>,
    /// What its processes are doing unless it is active, what it waits for, or why it was skipped.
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
    pub probe_status: Option<StatusCode>,
    #[schemars(with = "Option<u32>")]
    pub pid: Option<Pid>,
    #[schemars(with = "Option<u32>")]
    pub supervisor_pid: Option<Pid>,
    /// Processes that outlived the command and still run.
    pub survivors: Vec<Survivor>,
    /// The shared daemons that --spare left running when it was over.
    #[serde(default)]
    pub spared: Vec<Survivor>,
    #[serde(default)]
    #[schemars(with = "Option<String>")]
    pub queue: Option<QueueName>,
    /// Which run of its command this is, from 1.
    #[serde(default)]
    #[schemars(with = "u32")]
    pub attempt: AttemptNumber,
    /// Each variable that --free-port has set, for this job or for one that it waits for.
    #[serde(default)]
    pub assigned_ports: Ports,
    /// Null until it has ended, and if its command never ran or ran in a named terminal.
    #[serde(default)]
    pub usage: Option<Usage>,
    /// Where it runs; null on this machine.
    #[serde(default)]
    pub remote: Option<RemoteReport>,
    /// The first port that was assigned to this very job.
    #[serde(skip)]
    pub own_port: Option<u16>,
    /// It is the caller's own, so the caller may be advised to stop it.
    #[serde(skip)]
    pub is_own: bool,
    /// A wake condition was asked for, and the job ended without meeting it.
    #[serde(skip)]
    pub is_unmet: bool,
    /// The first lines that the preview leaves out.
    #[serde(skip)]
    pub first_omitted: Option<RangeInclusive<LineNumber>>,
    /// Bytes that were not kept, of which the preview had no room to tell.
    #[serde(skip)]
    pub unmentioned_loss: u64,
    #[serde(skip)]
    pub abridged: Option<Abridged>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RemoteReport {
    pub engine: EngineKind,
    /// The id or name of its latest attempt there; null until the engine has taken it.
    pub id: Option<String>,
    /// The ssh host, or the node; null until that is known.
    pub host: Option<String>,
}

/// How a preview stands in for longer output, other than by leaving out lines.
#[derive(Clone, Copy, Debug)]
pub enum Abridged {
    Digest {
        has_failures: bool,
    },
    /// It is the first page, and the next begins at this offset.
    Page {
        next: Offset,
        size: Size,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Pending,
    Running,
    Exited,
    TimedOut,
    Stopped,
    Skipped,
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
            Status::Pending(_) => Self::Pending,
            Status::Running => Self::Running,
            Status::Skipped(_) => Self::Skipped,
            Status::Exited(_) => Self::Exited,
            Status::TimedOut(_) => Self::TimedOut,
            Status::Stopped(_) => Self::Stopped,
            Status::Lost => Self::Lost,
        }
    }
}

impl Report {
    pub fn duration(&self) -> Duration {
        Duration::from_millis(self.duration_ms)
    }

    /// Where it can be reached, or will be. A port that it took over is another job's.
    pub fn port(&self) -> Option<u16> {
        let assigned = self.own_port.filter(|_| self.ended_at.is_none() || !self.ports.is_empty());
        assigned.or(self.ports.first().copied())
    }

    /// Each assigned port, as `NAME=port`.
    pub fn port_variables(&self) -> impl Iterator<Item = String> {
        self.assigned_ports.iter().map(|(name, port)| format!("{name}={port}"))
    }

    /// Where it runs, such as `slurm job 4711 on node7`, unless that is this machine.
    pub fn place(&self) -> Option<String> {
        let RemoteReport { engine, id, host } = self.remote.as_ref()?;
        let id = id.as_ref().map_or(String::new(), |id| format!(" job {id}"));
        let host = host.as_ref().map_or(String::new(), |host| format!(" on {host}"));
        Some(format!("{}{id}{host}", engine.word()))
    }

    /// Its id, with its name if it has one.
    pub fn label(&self) -> String {
        match &self.name {
            Some(name) => format!("{} ({name})", self.id),
            None => self.id.to_string(),
        }
    }
}
