//! What each tool takes. The comments on the fields are what a model reads.
//!
//! No field names a mode, a sandbox, an owner or an answer, and an unknown one is an error.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};
use std::borrow::Cow;
use std::fmt::Display;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::str::FromStr;
use xjob_common::attempts::Retries;
use xjob_common::control::WantedPort;
use xjob_common::queue::QueueRequest;
use xjob_common::remote::Target;
use xjob_common::units::{Delay, Size};
use xjob_common::{Error, JobName, Result};
use xjob_ops::log::LineRange;
use xjob_text::keys::Key;

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case")]
pub enum Call {
    RunCommand(Run),
    StartCommand(Start),
    CheckCommand(Check),
    ReadCommandOutput(Read),
    SendInput(Input),
    StopCommand(Stop),
    ListJobs(List),
    RestartCommand(Restart),
    StartStack(StartStack),
    StopStack(StopStack),
}

impl Call {
    pub fn parse(name: &str, arguments: &Map<String, Value>) -> Result<Self> {
        let call = json!({ "name": name, "arguments": arguments });
        serde_json::from_value(call).map_err(|problem| {
            let problem = xjob_text::clip(&problem.to_string(), 600);
            Error::usage(format!("bad arguments for {name}: {problem}"))
        })
    }
}

/// A value that is written as it is on the command line. A number will do for its digits.
pub struct Written<T>(pub T);

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Written<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = match Value::deserialize(deserializer)? {
            Value::String(text) => text,
            Value::Number(number) => number.to_string(),
            other => return Err(D::Error::custom(format!("expected a string, not {other}"))),
        };
        let refuse = |problem| {
            D::Error::custom(format!("`{}` will not do: {problem}", xjob_text::clip(&text, 80)))
        };
        text.parse().map(Self).map_err(refuse)
    }
}

impl<T> JsonSchema for Written<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Written".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

pub fn given<T>(argument: Option<Written<T>>) -> Option<T> {
    argument.map(|written| written.0)
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// Bash text.
    pub command: String,
    /// The folder to run in. Default: the server's.
    pub cwd: Option<PathBuf>,
    /// Kill it after this long, such as 90s or 10m, in the background too.
    pub timeout: Option<Written<Delay>>,
    /// Return after this long and leave it running. Default: 15s.
    pub bg_after: Option<Written<Delay>>,
    /// Return when the output matches this regex; it runs on.
    pub wake: Option<String>,
    /// Run in the lasting shell of this name, where cd and export carry over.
    pub terminal: Option<Written<JobName>>,
    /// Give it a terminal, so that send_input can answer its prompts.
    pub tty: Option<bool>,
    /// A failure is expected, and leaves no open failure.
    pub may_fail: Option<bool>,
    /// Start once these jobs have succeeded or are ready, and get their ports.
    pub after: Option<Vec<String>>,
    /// Variables to set to free TCP ports.
    pub free_port: Option<Vec<String>>,
    /// After a failure, run again up to this many times, or `always`.
    pub retry: Option<Written<Retries>>,
    /// Take turns with all jobs of this queue: NAME, or NAME:SLOTS.
    pub queue: Option<Written<QueueRequest>>,
    /// Kill it past this much memory, such as 4G.
    pub max_memory: Option<Written<Size>>,
    /// Run on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE].
    pub on: Option<Written<Target>>,
    /// Needs on.
    pub remote: Option<Remote>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Start {
    /// Bash text.
    pub command: String,
    /// The folder to run in. Default: the server's.
    pub cwd: Option<PathBuf>,
    /// A name to use in place of its id.
    pub name: Option<Written<JobName>>,
    /// Stop the running job of that name first.
    pub replace: Option<bool>,
    /// Kill it after this long, such as 90s or 10m.
    pub timeout: Option<Written<Delay>>,
    /// It is a server or a watcher, so silence is normal.
    pub expect_quiet: Option<bool>,
    /// Wait until the output matches this regex.
    pub wake: Option<String>,
    /// Wait until it serves a local URL that it printed.
    pub wake_url: Option<bool>,
    /// Wait until it listens on this port, or on `any`.
    pub wake_port: Option<Written<WantedPort>>,
    /// End that wait if the output matches this regex.
    pub fail_on: Option<String>,
    /// The longest wait. Default: 30s.
    pub wait: Option<Written<Delay>>,
    /// Give it a terminal, so that send_input can answer its prompts.
    pub tty: Option<bool>,
    /// Start once these jobs have succeeded or are ready, and get their ports.
    pub after: Option<Vec<String>>,
    /// Variables to set to free TCP ports.
    pub free_port: Option<Vec<String>>,
    /// After a failure, run again up to this many times, or `always`.
    pub retry: Option<Written<Retries>>,
    /// Take turns with all jobs of this queue: NAME, or NAME:SLOTS.
    pub queue: Option<Written<QueueRequest>>,
    /// Kill it past this much memory, such as 4G.
    pub max_memory: Option<Written<Size>>,
    /// Run on ssh:HOST, slurm[:PARTITION] or kube[:NAMESPACE].
    pub on: Option<Written<Target>>,
    /// Needs on.
    pub remote: Option<Remote>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
pub struct Remote {
    pub dir: Option<PathBuf>,
    pub image: Option<String>,
    pub cpus: Option<NonZeroU32>,
    pub memory: Option<Written<Size>>,
    pub gpus: Option<NonZeroU32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// An id, a name or `last`. Without it: news of any background job.
    pub job: Option<String>,
    /// Wait up to this long, such as 45s, for an end or news. Default: 0, or 30s with wake.
    pub wait: Option<Written<Delay>>,
    /// Wait until the unread output matches this regex.
    pub wake: Option<String>,
    /// End the wait if the unread output matches this regex.
    pub fail_on: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Read {
    /// An id, a name or `last`.
    pub job: String,
    /// Only the lines that match this regex, numbered. Begin with (?i) to ignore case.
    pub search: Option<String>,
    /// Lines to show around each match.
    pub context: Option<u8>,
    /// Only these lines, as A:B.
    pub lines: Option<Written<LineRange>>,
    /// Only the lines of this failure, by its number in the digest.
    pub failure: Option<u16>,
    /// Only this attempt of a job that was retried.
    pub attempt: Option<u32>,
    /// Start at this byte: the next_offset of the page before.
    pub offset: Option<u64>,
    /// The most bytes to return. Default: 10240; at most 32768.
    pub limit: Option<u64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// An id, a name or `last`.
    pub job: String,
    /// What to type.
    pub text: Option<String>,
    /// Press Enter after the text. Default: true.
    pub enter: Option<bool>,
    /// Then press these, such as ctrl-c, up, tab or enter.
    pub keys: Option<Vec<Written<Key>>>,
    /// Then end its input.
    pub eof: Option<bool>,
    /// Wait until its answer matches this regex.
    pub wake: Option<String>,
    /// The longest wait for its answer. Default: 1s, or 30s with wake.
    pub wait: Option<Written<Delay>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stop {
    /// An id, a name or `last`.
    pub job: String,
    /// Kill at once, with no time to clean up.
    pub force: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// Only running jobs.
    pub running: Option<bool>,
    /// Those of every worktree of the repository.
    pub repo: Option<bool>,
    /// Each queue's jobs, in the place of the project's.
    pub queues: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Restart {
    /// An id, a name or `last`.
    pub job: String,
    /// The longest wait for its wake condition. Default: 30s.
    pub wait: Option<Written<Delay>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartStack {
    /// Only these jobs, and what they wait for.
    pub names: Option<Vec<String>>,
    /// Another worktree of the repository.
    pub cwd: Option<PathBuf>,
    /// The longest wait. Default: 30s.
    pub wait: Option<Written<Delay>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StopStack {
    /// Only these jobs.
    pub names: Option<Vec<String>>,
    /// Another worktree of the repository.
    pub cwd: Option<PathBuf>,
}
