//! What has become of a job: `state.json`, which only its supervisor writes.

use crate::attempts::{AttemptNumber, AttemptStart};
use crate::control::Survivor;
use crate::inbox::Seq;
use crate::remote::Placement;
use crate::terminal::ShellState;
use crate::time::{Moment, Timestamp};
use crate::{FORMAT_VERSION, JobId};
use serde::{Deserialize, Serialize};
use xjob_sys::StatusCode;
use xjob_sys::pty::WindowSize;
use xjob_sys::tree::Lineage;
use xjob_sys::{Exit, Signal};
use xjob_text::{Gap, LocalUrl, MarkerKind, MarkerMatch, Offset};

/// Exit statuses that xjob gives a meaning of its own.
pub mod exit_status {
    use xjob_sys::StatusCode;

    pub const UNMET: StatusCode = 1;
    pub const RUNNING: StatusCode = 75;
    pub const NEEDS_APPROVAL: StatusCode = 76;
    pub const DENIED: StatusCode = 77;
    pub const SKIPPED: StatusCode = 78;
    pub const TIMED_OUT: StatusCode = 124;
    pub const OWN_FAILURE: StatusCode = 125;
    pub const CANNOT_EXECUTE: StatusCode = 126;
    pub const NOT_FOUND: StatusCode = 127;
    pub const OUT_OF_MEMORY: StatusCode = 137;
    pub const OUTPUT_CLOSED: StatusCode = 141;
    pub const STOPPED: StatusCode = 143;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub version: u32,
    #[serde(flatten)]
    pub status: Status,
    /// Absent until the command has started, and for good if it could not.
    pub process: Option<Lineage>,
    /// No caller waits for it in the foreground.
    #[serde(default)]
    pub background: bool,
    /// How often `xjob release` was called on it.
    #[serde(default)]
    pub releases: u32,
    /// The conditions given at its start that have been met, in order.
    #[serde(default)]
    pub met: Vec<Met>,
    /// For a watcher: the latest match of its `--fail-on`, or the first of its `--wake` since then.
    #[serde(default)]
    pub latest: Option<Met>,
    /// Processes outlived the command, and the supervisor had not seen the last of them end.
    #[serde(default)]
    pub has_survivors: bool,
    /// The shared daemons that were left running when it was over.
    #[serde(default)]
    pub spared: Vec<Survivor>,
    /// Its timeout came after its command had ended, and so ended only what that left behind.
    #[serde(default)]
    pub survivors_timed_out: bool,
    /// Some condition given at its start has not been met yet.
    #[serde(default)]
    pub armed: bool,
    /// It was started with a wake condition.
    #[serde(default)]
    pub wants_wake: bool,
    /// What its probe last exited with, while that fails.
    #[serde(default)]
    pub probe_status: Option<StatusCode>,
    #[serde(default)]
    pub activity: Activity,
    /// What its processes are doing, unless it is active.
    #[serde(default)]
    pub reason: Option<String>,
    /// The latest event about its silence. That is posted just before the state is saved.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub silence_event: Option<Seq>,
    #[serde(default)]
    pub urls: Vec<LocalUrl>,
    /// The size of its pseudo-terminal.
    #[serde(default)]
    pub window: Option<WindowSize>,
    #[serde(default)]
    pub shell: Option<ShellState>,
    /// The latest attempt that has begun, or the first.
    #[serde(default)]
    pub attempt: AttemptNumber,
    #[serde(default)]
    pub attempt_start: AttemptStart,
    /// How many attempts have failed and were to be followed by another, since the last restart.
    #[serde(default)]
    pub failed_attempts: u32,
    /// When its command first started, if it had to wait for that.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub began_at: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub remote: Option<Box<Placement>>,
}

impl Default for State {
    fn default() -> Self {
        Self {
            version: FORMAT_VERSION,
            status: Status::Running,
            process: None,
            background: false,
            releases: 0,
            met: Vec::new(),
            latest: None,
            has_survivors: false,
            spared: Vec::new(),
            survivors_timed_out: false,
            armed: false,
            wants_wake: false,
            probe_status: None,
            activity: Activity::Active,
            reason: None,
            silence_event: None,
            urls: Vec::new(),
            window: None,
            shell: None,
            attempt: AttemptNumber::FIRST,
            attempt_start: AttemptStart::default(),
            failed_attempts: 0,
            began_at: None,
            remote: None,
        }
    }
}

impl State {
    /// The job's place on its engine, for as long as that may hold something of it.
    pub fn open_placement(&self) -> Option<&Placement> {
        self.remote.as_deref().filter(|placement| placement.is_open)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Status {
    Pending(Pending),
    Running,
    Exited(End),
    TimedOut(End),
    Stopped(End),
    /// A job that it waited for has failed, so its command never ran.
    Skipped(End),
    /// Never stored: a reader derives it from a free lock.
    #[serde(skip)]
    Lost,
}

impl Status {
    pub fn end(&self) -> Option<&End> {
        match self {
            Self::Exited(end) | Self::TimedOut(end) | Self::Stopped(end) | Self::Skipped(end) => {
                Some(end)
            }
            Self::Pending(_) | Self::Running | Self::Lost => None,
        }
    }

    pub fn end_mut(&mut self) -> Option<&mut End> {
        match self {
            Self::Exited(end) | Self::TimedOut(end) | Self::Stopped(end) | Self::Skipped(end) => {
                Some(end)
            }
            Self::Pending(_) | Self::Running | Self::Lost => None,
        }
    }

    /// A pending job counts as running.
    pub fn is_running(&self) -> bool {
        matches!(self, Self::Pending(_) | Self::Running)
    }

    pub fn pending(&self) -> Option<&Pending> {
        if let Self::Pending(pending) = self { Some(pending) } else { None }
    }

    /// What a tool that reports this status exits with.
    pub fn exit_status(&self) -> StatusCode {
        match self {
            Self::Pending(_) | Self::Running => exit_status::RUNNING,
            Self::Exited(end) => end.shell_status(),
            Self::TimedOut(_) => exit_status::TIMED_OUT,
            Self::Stopped(end) if end.is_out_of_memory() => exit_status::OUT_OF_MEMORY,
            Self::Stopped(_) => exit_status::STOPPED,
            Self::Skipped(_) => exit_status::SKIPPED,
            Self::Lost => exit_status::OWN_FAILURE,
        }
    }

    /// It ended badly, and nobody asked it to end.
    pub fn is_failure(&self) -> bool {
        match self {
            Self::Pending(_) | Self::Running | Self::Skipped(_) => false,
            Self::Stopped(end) => {
                matches!(end.stopped_by, Some(Stopper::Memory | Stopper::Engine))
            }
            Self::Exited(end) => end.shell_status() != 0,
            Self::TimedOut(_) | Self::Lost => true,
        }
    }
}

/// A job whose command does not run now, and is yet to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pending {
    pub waits_for: Hindrance,
    /// It stands for the supervisor alone, since there is no command.
    pub supervisor: Option<Lineage>,
    /// How far the attempts so far have written.
    pub log_end: Offset,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hindrance {
    /// Those of its `--after` jobs that are not ready yet.
    Jobs(Vec<JobId>),
    /// A slot of its queue.
    Turn,
    /// The end of the delay, if it has one, after an attempt that failed with this status.
    Retry { at: Option<Timestamp>, status: StatusCode },
    /// Its engine, with the reason that this gives, if any.
    Engine(Option<String>),
}

/// Why a job was skipped.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Skip {
    /// The job that it waited for, and what became of that.
    pub reason: String,
    /// That job is another owner's, so this owner has no other failure to show for it.
    pub is_for_anothers: bool,
}

/// What a job's processes have used, in all its attempts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Usage {
    pub cpu_ms: u64,
    /// That of its largest process or, with a memory limit, of all together if that was more.
    pub peak_memory_bytes: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct End {
    pub ended_at: Timestamp,
    /// See [`Moment::jobs_made`].
    #[serde(default)]
    pub jobs_made: u64,
    pub exit_code: Option<StatusCode>,
    pub signal: Option<Signal>,
    /// How far the log reached. Survivors may have written more since.
    pub log_end: Offset,
    /// Repeated from `output.gap`, which a full disk may have left no room for.
    pub gap: Option<Gap>,
    pub stopped_by: Option<Stopper>,
    /// Why the command could not be started.
    pub launch_error: Option<String>,
    /// The status of each stage of the last pipeline, if the command's own 0 hides a failure.
    #[serde(default)]
    pub stages: Vec<u8>,
    /// Stopping it took a restart of its terminal's shell.
    #[serde(default)]
    pub shell_restarted: bool,
    /// The log is known to hold no secret, so it can be shown even if its folder has gone.
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    pub has_no_secrets: bool,
    /// Its text is in the decoded log, to which the offsets here refer.
    #[serde(skip_serializing_if = "std::ops::Not::not", default)]
    pub is_decoded: bool,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub tests: Option<TestRun>,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub usage: Option<Usage>,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub skip: Option<Skip>,
}

/// What a job's tests came to, by their runner's own account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    /// Absent if it was stopped before it printed anything that tells.
    pub runner: Option<String>,
    pub outcome: TestOutcome,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Passed,
    Failed,
    /// It did not reach its summary.
    Unfinished,
}

impl End {
    pub fn new(at: Moment, exit: Option<Exit>, log_end: Offset, gap: Option<Gap>) -> Self {
        let (exit_code, signal) = match exit {
            Some(Exit::Code(code)) => (Some(code), None),
            Some(Exit::Signal(signal)) => (None, Some(signal)),
            None => (None, None),
        };
        Self {
            ended_at: at.time,
            jobs_made: at.jobs_made,
            exit_code,
            signal,
            log_end,
            gap,
            stopped_by: None,
            launch_error: None,
            stages: Vec::new(),
            shell_restarted: false,
            has_no_secrets: false,
            is_decoded: false,
            tests: None,
            usage: None,
            skip: None,
        }
    }

    pub fn is_out_of_memory(&self) -> bool {
        self.stopped_by == Some(Stopper::Memory)
    }

    pub fn moment(&self) -> Moment {
        Moment { jobs_made: self.jobs_made, time: self.ended_at }
    }

    fn shell_status(&self) -> StatusCode {
        let by_signal = self.signal.map(Signal::shell_status);
        self.exit_code.or(by_signal).unwrap_or(exit_status::OWN_FAILURE)
    }
}

/// Who had a job stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stopper {
    /// `xstop`, or `--replace`.
    Request,
    /// The caller waiting for it was interrupted.
    Interrupt,
    /// Nobody reads its streamed output any more.
    OutputClosed,
    /// The process it was tied to ended.
    Tie,
    /// Its supervisor was told to terminate, as by an enclosing job.
    Signal,
    /// Its processes used more than `--max-memory`, or than their engine allows.
    Memory,
    /// Its engine, or somebody else on that, as by a preemption or an eviction.
    Engine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Condition {
    Marker,
    FailMarker,
    Port,
    Url,
    Probe,
}

/// A wake condition that came true.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Met {
    pub condition: Condition,
    /// The line that matched, the port, or the URL. Empty for a probe.
    pub line: String,
    /// How far the log had been read by then.
    pub offset: Offset,
    #[serde(default)]
    pub at: Option<Timestamp>,
    /// See [`Moment::jobs_made`].
    #[serde(default)]
    pub jobs_made: u64,
}

impl Met {
    pub fn new(condition: Condition, line: String, offset: Offset) -> Self {
        Self { condition, line, offset, at: None, jobs_made: 0 }
    }

    #[must_use]
    pub fn dated(self, at: Moment) -> Self {
        Self { at: Some(at.time), jobs_made: at.jobs_made, ..self }
    }

    pub fn moment(&self) -> Option<Moment> {
        Some(Moment { jobs_made: self.jobs_made, time: self.at? })
    }
}

impl From<MarkerMatch> for Met {
    fn from(found: MarkerMatch) -> Self {
        let condition = match found.kind {
            MarkerKind::Wake => Condition::Marker,
            MarkerKind::Fail => Condition::FailMarker,
        };
        Self::new(condition, found.line, found.end)
    }
}

/// What a running job is doing, as far as the kernel shows.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    #[default]
    Active,
    /// No output for a while.
    Quiet,
    /// Blocked reading its terminal or stdin.
    Input,
    /// No progress for a long while, and no sign that any will come.
    Stuck,
}

impl Activity {
    pub fn word(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Quiet => "quiet",
            Self::Input => "input",
            Self::Stuck => "stuck",
        }
    }
}
