//! Named terminals in the records.
//!
//! A terminal is a job whose command is an interactive shell. Each command that runs there is a
//! job too, whose own supervisor gets that stretch of the terminal's output.

use crate::{JobId, JobName};
use serde::{Deserialize, Serialize};
use xjob_sys::Pid;
use xjob_sys::StatusCode;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TerminalPart {
    pub name: JobName,
    /// The path of the terminal's shell.
    pub shell: String,
    /// Where the shell stood when the job was made.
    pub cwd: String,
    /// The terminal's own job; null in that job itself.
    pub host: Option<JobId>,
    /// A person typed the command, and has seen how it went.
    #[serde(default)]
    pub typed: bool,
}

/// In the state of a terminal's own job, once its shell has shown a prompt.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShellState {
    pub cwd: String,
    /// A command is running, or about to.
    pub busy: bool,
    /// The job of that command.
    #[serde(rename = "guest")]
    pub command: Option<JobId>,
}

/// A command that a person has entered.
#[derive(Debug, Serialize, Deserialize)]
pub struct TypedCommand {
    pub text: String,
    pub cwd: String,
}

/// How a command ended, as its terminal tells it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CommandEnd {
    pub exit_code: Option<StatusCode>,
    /// Why it never started.
    pub launch_error: Option<String>,
    pub shell_restarted: bool,
    /// The status of each stage of its last pipeline, if one failed.
    pub stages: Vec<u8>,
    /// The terminal was stopped under it.
    pub terminal_closed: bool,
    /// Its processes that are suspended, as after Ctrl-Z, and so have not ended.
    pub suspended: Vec<Pid>,
}
