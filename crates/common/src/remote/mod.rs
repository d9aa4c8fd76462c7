//! Jobs that run on another machine: what a call asks for, and what a job's records keep of it.
//!
//! The supervisor of such a job starts a *driver*, which talks to the engine through the user's own
//! client. [`protocol`] is what those two say to each other.

pub mod fingerprints;
pub mod frames;
pub mod protocol;
mod target;

pub use target::{EngineKind, Target};

use crate::control::Survivor;
use crate::ids::serde_as_text;
use crate::state::{Stopper, Usage};
use crate::word::Word;
use crate::{Error, ErrorKind, JobDir, Result};
use clap::{Args, ValueHint};
use fingerprints::Fingerprint;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::{fmt, io};
use xjob_sys::{Exit, Signal, StatusCode};

/// The first argument of `xjob` as a job's driver.
pub const DRIVER_FLAG: &str = "--xjob-driver";
/// The first argument of `xjob` when it is to give a detached job a new supervisor.
pub const ATTACH_FLAG: &str = "--xjob-attach";

// The fields are flags, and their comments are the help text.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RemoteRequest {
    /// Run it on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE]
    #[arg(long, value_name = "ENGINE")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub on: Option<Target>,
    /// Run in this folder there
    #[arg(long, value_name = "DIR", value_hint = ValueHint::Other)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remote_dir: Option<Word>,
    /// Ask Slurm or Kubernetes for this many GPUs
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpus: Option<u32>,
    /// Pass this argument to ssh, sbatch or kubectl (repeatable)
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub on_arg: Vec<String>,
}

/// How a job's engine is reached. A later call may have other settings, and must reach the same one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Destination {
    pub on: Target,
    /// The arguments of `--on-arg`.
    pub arguments: Vec<String>,
    /// The variables by which the client is found and finds its cluster, with `None` for an unset one.
    pub client_variables: Vec<(String, Option<Word>)>,
    /// The shared folder in which Slurm's nodes leave their output.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub slurm_dir: Option<Word>,
    /// Those of the secrets that have travelled with the job.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub fingerprints: Vec<Fingerprint>,
}

/// The name that one attempt has on its engine. No other attempt of any job has it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RemoteName(String);

impl RemoteName {
    pub const PREFIX: &str = "xjob-";

    /// `job` is a job's id, or another plain word.
    pub fn new(job: impl fmt::Display) -> io::Result<Self> {
        let random = getrandom::u64().map_err(io::Error::other)?;
        Ok(Self(format!("{}{job}-{random:016x}", Self::PREFIX)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// It is safe as a file's name, as a word of any shell, and as a Kubernetes label.
impl std::str::FromStr for RemoteName {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-';
        let is_name = text.starts_with(Self::PREFIX) && text.bytes().all(is_allowed);
        if is_name { Ok(Self(text.into())) } else { Err("not the name of a remote job") }
    }
}

impl fmt::Display for RemoteName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(RemoteName);

/// How a job's latest attempt stands on its engine. It is stored before anything is submitted.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Placement {
    pub name: RemoteName,
    #[serde(flatten)]
    pub address: Address,
    pub contact: Contact,
    /// The engine may hold something of it. A job with no supervisor is then detached, and not lost.
    pub is_open: bool,
    /// Set once it has been asked to stop, so that a later supervisor goes on with that.
    pub stopping: Option<Stopper>,
    pub outcome: Option<Outcome>,
    /// How often output has gone missing on its way here, in all attempts.
    pub gaps: u32,
    /// How much is missing in those gaps whose size is known.
    pub dropped_bytes: u64,
}

/// Where an engine has put an attempt, as far as that is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Address {
    /// It is known once the engine has confirmed the submission.
    pub id: Option<String>,
    pub host: Option<String>,
    /// The arguments that keep the client on this cluster, whatever becomes the user's default.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub scope: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contact {
    /// A new driver has yet to learn how the job stands.
    Connecting,
    Connected,
    /// With what went wrong.
    Reconnecting(String),
    /// Never stored: a reader derives it from a free lock.
    #[serde(skip)]
    Detached,
}

/// How an attempt has ended on its engine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub exit_code: Option<StatusCode>,
    pub signal: Option<NamedSignal>,
    /// Absent if the command ended by itself.
    pub fate: Option<Fate>,
    /// What the engine says of that fate.
    pub detail: String,
    pub stages: Vec<u8>,
    pub usage: Option<Usage>,
    pub survivors: Vec<Survivor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    NotStarted,
    /// At the job's own `--timeout`.
    TimedOut,
    /// At this xjob's request.
    Stopped,
    /// By somebody else, on the engine.
    Cancelled,
    Preempted,
    Evicted,
    /// At a limit of the engine's.
    TimeLimit,
    OutOfMemory,
    NodeFailed,
    /// The job is gone, and nothing tells how it ended.
    Unknown,
}

impl Outcome {
    pub fn of(fate: Fate, detail: impl Into<String>) -> Self {
        Self { fate: Some(fate), detail: detail.into(), ..Self::default() }
    }

    pub fn not_started(status: StatusCode, why: impl Into<String>) -> Self {
        Self { exit_code: Some(status), ..Self::of(Fate::NotStarted, why) }
    }

    #[must_use]
    pub fn with_exit(self, exit: Option<Exit>) -> Self {
        match exit {
            Some(Exit::Code(code)) => Self { exit_code: Some(code), ..self },
            Some(Exit::Signal(signal)) => Self { signal: Some(NamedSignal(signal)), ..self },
            None => self,
        }
    }

    pub fn exit(&self) -> Option<Exit> {
        self.exit_code.map(Exit::Code).or(self.signal.map(|signal| Exit::Signal(signal.0)))
    }
}

/// A signal that travels by its name, since its number may be another on the other machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NamedSignal(pub Signal);

impl NamedSignal {
    /// The script around a command on Slurm or Kubernetes outlives these, and so can tell of the end.
    pub fn spares_wrapper(self) -> bool {
        ["HUP", "INT", "QUIT", "TERM", "USR1", "USR2"].contains(&&*self.to_string())
    }
}

impl std::str::FromStr for NamedSignal {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse().map(Self)
    }
}

/// As `kill -s` takes it.
impl fmt::Display for NamedSignal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.to_string().strip_prefix("SIG") {
            Some(name) => f.write_str(name),
            None => self.0.number().fmt(f),
        }
    }
}

serde_as_text!(NamedSignal);

/// The `xjob` beside this program. It alone has the engines, so that the other tools stay small.
pub fn driver_program() -> Result<PathBuf> {
    let program = std::env::current_exe()?.with_file_name("xjob");
    if program.is_file() {
        return Ok(program);
    }
    let message = format!("a remote job needs {}; install all of xjob's tools", program.display());
    Err(Error::new(ErrorKind::Io, message))
}

/// Gives a detached job a new supervisor, unless another call is quicker.
pub fn attach(dir: &JobDir) -> Result<()> {
    let mut command = Command::new(driver_program()?);
    command.arg(ATTACH_FLAG).arg(dir.path()).stdin(Stdio::null()).stdout(Stdio::null());
    // The new supervisor is no part of a job that this call may run in.
    for name in ["XJOB_ID", "XJOB_PARENTS", JobDir::VARIABLE] {
        command.env_remove(name);
    }
    let ran = command.output()?;
    if ran.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&ran.stderr);
    Err(Error::new(ErrorKind::Io, format!("cannot attach to job {}: {}", dir.id, said.trim())))
}
