//! What a job was asked to be: `spec.json`, written once, and what `xjob set` changed since.

use crate::ids::Key;
use crate::queue::Membership;
use crate::remote::Destination;
use crate::sandbox::{Confinement, Method};
use crate::spare::Spare;
use crate::terminal::TerminalPart;
use crate::time::Timestamp;
use crate::units::{Delay, Size};
use crate::{JobId, JobName, Owner, Project};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use xjob_sys::Signal;

/// For each variable that `--free-port` has set, its port.
pub type Ports = BTreeMap<String, u16>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spec {
    pub version: u32,
    pub id: JobId,
    pub name: Option<JobName>,
    pub owner: Owner,
    pub project: Project,
    /// Shell text as it was given, or an argument vector quoted as a shell would read it.
    /// Secrets in it are masked.
    pub command: String,
    pub cwd: String,
    pub started_at: Timestamp,
    /// The jobs it was started inside, outermost first.
    pub parents: Vec<JobId>,
    pub split: bool,
    pub stdin: Stdin,
    pub timeout: Delay,
    pub grace: Delay,
    /// What a stop sends in the place of TERM.
    #[serde(default)]
    pub stop_signal: Option<Signal>,
    #[serde(default)]
    pub spare: Spare,
    pub pinned: bool,
    /// A server or watcher: its silence is no news, and its end is a failure.
    #[serde(default)]
    pub expect_quiet: bool,
    #[serde(default)]
    pub may_fail: bool,
    #[serde(default)]
    pub terminal: Option<TerminalPart>,
    #[serde(default)]
    pub sandbox: Option<Confinement>,
    /// A hook or the MCP server ran it in the place of the agent's own shell.
    #[serde(default)]
    pub wrapped: bool,
    /// The names of the secrets that were kept out of its sandbox.
    #[serde(default)]
    pub withheld: Vec<String>,
    /// If `command` is masked, a keyed hash of the real text, which tells it from others like it.
    #[serde(default)]
    pub command_hash: Option<String>,
    /// A keyed hash of the variables given with `--env` and `--env-file`, if there are any.
    /// For a remote job it also covers where that runs.
    #[serde(default)]
    pub variables_hash: Option<String>,
    /// The jobs that must be ready before its command starts.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    pub after: Vec<JobId>,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub queue: Option<Membership>,
    /// Its own, and those that it took over from the jobs that it waits for.
    #[serde(skip_serializing_if = "Ports::is_empty", default)]
    pub ports: Ports,
    /// The first of its own.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub own_port: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub max_memory: Option<Size>,
    /// For a job of a stack, the length of the longest chain of jobs that it waits for.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub stack_depth: Option<usize>,
    /// Set if it runs on another machine.
    #[serde(skip_serializing_if = "Option::is_none", default)]
    pub remote: Option<Box<Destination>>,
}

impl Spec {
    /// It is equal for two jobs only if their commands are, secrets included.
    pub fn command_identity(&self) -> &str {
        self.command_hash.as_ref().unwrap_or(&self.command)
    }

    pub fn is_named(&self, name: &str) -> bool {
        self.name.as_ref().is_some_and(|own| own.as_str() == name)
    }

    /// The queue in which it must wait for its turn.
    pub fn own_queue(&self) -> Option<&Membership> {
        self.queue.as_ref().filter(|queue| !queue.shares_slot)
    }

    /// It is a named terminal's shell, and no command.
    pub fn is_terminal(&self) -> bool {
        self.terminal.as_ref().is_some_and(|part| part.host.is_none())
    }

    pub fn is_in_container(&self) -> bool {
        self.sandbox.as_ref().is_some_and(|sandbox| sandbox.method == Method::Container)
    }

    pub fn takes_input(&self) -> bool {
        matches!(self.stdin, Stdin::Open | Stdin::Pty)
    }

    /// The named terminal's own job, if this is a command in one.
    pub fn host(&self) -> Option<JobId> {
        self.terminal.as_ref()?.host
    }

    /// The same for two runs of one command in one folder, with the same variables.
    pub fn work_key(&self) -> Key {
        Key::of_work(&self.cwd, self.command_identity(), self.variables_hash.as_deref())
    }
}

impl Key {
    pub fn of_work(cwd: &str, command_identity: &str, variables_hash: Option<&str>) -> Self {
        Self::of_bytes([cwd, command_identity].into_iter().chain(variables_hash).map(str::as_bytes))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stdin {
    Inherited,
    Null,
    /// A pipe that the supervisor keeps open.
    Open,
    Pty,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    pub name: Option<JobName>,
    pub pinned: Option<bool>,
    pub expect_quiet: Option<bool>,
}

impl Changes {
    /// These changes, made after `earlier` ones.
    #[must_use]
    pub fn over(self, earlier: Self) -> Self {
        Self {
            name: self.name.or(earlier.name),
            pinned: self.pinned.or(earlier.pinned),
            expect_quiet: self.expect_quiet.or(earlier.expect_quiet),
        }
    }

    pub fn apply_to(self, spec: &mut Spec) {
        spec.name = self.name.or(spec.name.take());
        spec.pinned = self.pinned.unwrap_or(spec.pinned);
        spec.expect_quiet = self.expect_quiet.unwrap_or(spec.expect_quiet);
    }
}
