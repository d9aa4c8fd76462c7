//! The conversation with a supervisor over `control.sock`.
//!
//! A client sends [`Request`]s, one JSON object a line, and each [`Reply`] carries the id of its
//! request. The supervisor also sends the job's state once it has ended, or if it cannot be saved.
//! An empty line means only "look again". It is the one message that may be merged with another.

mod connection;
mod link;

pub use connection::{Connection, NoAnswer};
pub use link::Link;

use crate::JobId;
use crate::ids::serde_as_text;
use crate::secrets::{SecretNames, masked_command};
use crate::state::{Activity, Met, Stopper};
use crate::terminal::CommandEnd;
use crate::units::Delay;
use serde::{Deserialize, Serialize};
use std::time::Duration;
use xjob_sys::pty::{InputMode, WindowSize};
use xjob_sys::tree::Process;
use xjob_sys::{Pid, Signal};
use xjob_text::{Offset, Secrets};

/// A supervisor answers at once unless it has been suspended.
pub const REPLY_TIMEOUT: Duration = Duration::from_secs(3);

/// Starts a line that holds the job's state. It may come at any time, and is no reply.
const STATE_LINE: &[u8] = b"state ";

/// Counts the requests of one connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RequestId(u64);

impl RequestId {
    /// The launcher's first request is implied. The reply says whether the job was launched.
    pub const LAUNCH: Self = Self(0);
}

/// A request or a reply, with the id that ties them together.
#[derive(Debug, Serialize, Deserialize)]
pub struct Numbered<T> {
    pub request_id: RequestId,
    #[serde(flatten)]
    pub message: T,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Also tell this client to look again after new output. It has no reply.
    WatchOutput,
    /// The launcher is leaving, and the job goes on in the background. Only the launcher may ask.
    Detach,
    /// Make every foreground caller leave.
    Release,
    /// List the processes that have outlived the command.
    Inspect,
    /// `changes.json` has been written.
    Reload,
    /// Try these until the client leaves. `Done` follows the first try, and `Met` a pass.
    Await {
        checks: Checks,
    },
    /// With `eof`, the input ends after these bytes.
    Input {
        bytes: Vec<u8>,
        eof: bool,
    },
    /// Asks how the job's terminal treats what is typed now.
    InputMode,
    /// This client shows the job's terminal in a window of this size. It has no reply.
    View {
        size: WindowSize,
    },
    /// Asks a named terminal to run a job's command. The replies are `Accepted`, any number of
    /// `Activity`, and then `Ended`.
    RunCommand(TerminalOrder),
    /// Asks the terminal to end that command. The `Ended` of `RunCommand` is the only answer.
    StopCommand {
        grace: Delay,
    },
    Signal {
        signal: Signal,
    },
    /// End the command and run it again. `Done` comes once the old one's processes have gone.
    Restart,
    /// Leave a remote job to itself, and exit.
    Abandon,
    /// Read no output beyond this offset for as long as this client stays. It has no reply.
    Pace {
        until: Offset,
    },
    /// The reply comes once no process is left, or some cannot be ended.
    Stop {
        by: Stopper,
        grace: Option<Delay>,
        /// The command gets this signal, and a moment to act on it, before TERM.
        first_signal: Option<Signal>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TerminalOrder {
    pub job: JobId,
    pub silences: Silences,
    /// The terminal's own log gets the command's output too, and must mask the same values.
    pub secrets: Secrets,
    pub secret_names: SecretNames,
}

/// How long a job may be silent before it is reported as quiet, and as stuck.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Silences {
    pub quiet_after: Delay,
    pub stuck_after: Delay,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "reply", rename_all = "snake_case")]
pub enum Reply {
    Done,
    Inspection {
        survivors: Vec<Survivor>,
    },
    Met(Met),
    /// What follows `log_end` was written after the input.
    Sent {
        log_end: Offset,
    },
    InputMode(InputMode),
    Accepted(Acceptance),
    Activity {
        activity: Activity,
        reason: Option<String>,
        is_news: bool,
    },
    Ended(CommandEnd),
    /// No process of the job is left.
    Stopped,
    /// Some process could not be ended. The list is empty if the system hides it.
    NotStopped {
        remaining: Vec<Survivor>,
    },
    /// The engine has not confirmed that the job is gone. The supervisor keeps asking it.
    Unconfirmed {
        reason: String,
    },
    Refused {
        reason: String,
    },
}

impl Reply {
    pub fn refusal(reason: impl Into<String>) -> Self {
        Self::Refused { reason: reason.into() }
    }
}

/// What a named terminal tells the job whose command it will run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Acceptance {
    pub shell: Pid,
    pub supervisor: Pid,
    /// The process groups that earlier commands left in the background.
    pub older_groups: Vec<Pid>,
    /// The secrets that the terminal's shell holds.
    pub secrets: Secrets,
}

/// Conditions that no output announces, so that the supervisor must try them again and again.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Checks {
    pub port: Option<WantedPort>,
    pub url: bool,
    /// A program and its arguments.
    pub probe: Option<Vec<String>>,
}

impl Checks {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn needs_sockets(&self) -> bool {
        self.port.is_some() || self.url
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WantedPort {
    Any,
    Number(u16),
}

impl std::str::FromStr for WantedPort {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().parse() {
            Ok(number @ 1..) => Ok(Self::Number(number)),
            _ if text.eq_ignore_ascii_case("any") => Ok(Self::Any),
            _ => Err("expected a port from 1 to 65535, or any"),
        }
    }
}

impl std::fmt::Display for WantedPort {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Number(number) => number.fmt(f),
        }
    }
}

serde_as_text!(WantedPort);

/// A process that outlived its job's command.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Survivor {
    #[schemars(with = "u32")]
    pub pid: Pid,
    pub command: String,
}

impl Survivor {
    /// A fork bomb must not make a report endless.
    const MOST_LISTED: usize = 100;

    /// Leaves out the supervisors of nested jobs, which are jobs of their own.
    pub fn list(processes: &[Process], secrets: &Secrets) -> Vec<Self> {
        let own = processes.iter().filter(|process| !process.is_supervisor);
        own.take(Self::MOST_LISTED)
            .map(|process| Self {
                pid: process.pid,
                command: xjob_text::clip(&masked_command(process, secrets), 200),
            })
            .collect()
    }
}
