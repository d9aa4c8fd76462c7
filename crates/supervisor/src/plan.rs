//! What a supervisor needs beyond the job's spec. It holds variables' values, so it is never stored.
//! It crosses a fork in memory, and reaches a spawned supervisor over a pipe.

use crate::{Retry, StageReport};
use serde::{Deserialize, Serialize};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use xjob_common::control::{Checks, Silences};
use xjob_common::remote::protocol::Work;
use xjob_common::secrets::SecretNames;
use xjob_common::state::State;
use xjob_common::units::Size;
use xjob_common::word::{self, Word};
use xjob_common::{JobDir, JobId};
use xjob_ledger::retention::Retention;
use xjob_sandbox::INSIDE_PREFIX;
use xjob_sys::Pid;
use xjob_sys::os_text::is_same_variable;
use xjob_sys::pty::WindowSize;
use xjob_text::{Encoding, Markers, Secrets};

#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    pub workload: WorkloadPlan,
    /// Probes run in its folder, with its environment.
    pub program: Program,
    pub launcher: Launcher,
    pub secrets: Secrets,
    pub secret_names: SecretNames,
    pub timeout: Option<Timeout>,
    pub retry: Option<Retry>,
    /// The job is stopped when this process ends.
    pub tie: Option<Pid>,
    pub wake: Vec<String>,
    pub fail_on: Vec<String>,
    /// Those patterns, compiled. A forked supervisor then need not compile them again.
    #[serde(skip)]
    pub markers: Option<Markers>,
    pub checks: Checks,
    pub silences: Silences,
    /// A file that its sandbox could not keep it from making, and that must not outlast it.
    pub forbidden: Option<Word>,
    pub encoding: Encoding,
    pub max_log: Size,
    pub retention: Retention,
}

impl Plan {
    pub(crate) fn remote(&self) -> Option<&RemotePlan> {
        if let WorkloadPlan::Remote(remote) = &self.workload { Some(remote) } else { None }
    }

    pub fn wants_wake(&self) -> bool {
        !self.wake.is_empty() || !self.checks.is_empty()
    }
}

/// What the call that starts a job does next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Launcher {
    /// It gets every byte of output, and the job waits for it to take them.
    Streams,
    Waits,
    /// It waits for a wake condition, but lends the job nothing of its own.
    AwaitsCondition,
    Leaves,
}

impl Launcher {
    /// It waits for the end, and lends the job its descriptors above stderr.
    pub fn is_foreground(self) -> bool {
        matches!(self, Self::Streams | Self::Waits)
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub enum WorkloadPlan {
    Process(ProcessPlan),
    Shell(ShellPlan),
    /// A command in the named terminal that has this job.
    TerminalCommand(JobId),
    Remote(RemotePlan),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct RemotePlan {
    #[serde(with = "word")]
    pub driver: PathBuf,
    /// Absent if the job was detached, and its values went with its first supervisor.
    pub work: Option<Box<Work>>,
    /// The state that an earlier supervisor has left, if this one takes over from that.
    pub earlier: Option<Box<State>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ProcessPlan {
    /// The size of its pseudo-terminal, if it is to have one.
    pub window: Option<WindowSize>,
    /// Set if the command has a pipeline, whose status could hide a failure.
    pub stage_report: Option<StageReport>,
    /// Its stdin is a pipe whose writer the caller's shell waits for. See `spool`.
    pub spools_input: bool,
}

/// For the job that is a named terminal's shell.
#[derive(Clone, Serialize, Deserialize)]
pub struct ShellPlan {
    pub window: WindowSize,
    /// What the shell's marks carry.
    pub secret: String,
    /// The line that makes the shell run the command that has been stored for it.
    pub trigger: String,
    /// What its log begins with.
    pub scrollback: Vec<u8>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Program {
    /// The words that put a command in the job's sandbox.
    pub wrapper: Vec<OsString>,
    /// A path, or a name to find on the job's `PATH`.
    pub name: OsString,
    pub arguments: Vec<OsString>,
    #[serde(with = "word")]
    pub cwd: PathBuf,
    /// Start from no environment instead of the caller's.
    pub clear_environment: bool,
    /// A later value wins over an earlier one.
    pub environment: Vec<(OsString, OsString)>,
    /// The variables that stay out of its sandbox, whether they are the caller's or its own.
    pub withheld: Vec<OsString>,
}

impl Program {
    /// A command in this folder and sandbox, with this environment.
    pub fn command(&self, name: impl AsRef<OsStr>) -> Command {
        let mut words = self.wrapper.iter().map(OsString::as_os_str).chain([name.as_ref()]);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).current_dir(&self.cwd);
        if self.clear_environment {
            // Unlike `env_clear`, this can be read back, as a pseudoconsole needs it to be.
            std::env::vars_os().for_each(|(name, _)| _ = command.env_remove(name));
        }
        if cfg!(windows) && would_load_wrong_modules(name.as_ref()) {
            command.env_remove(MODULE_PATH);
        }
        let withheld = if self.wrapper.is_empty() { &[][..] } else { &self.withheld };
        withheld.iter().for_each(|name| _ = command.env_remove(name));
        for (name, value) in self.environment.iter().filter(|(name, _)| !withheld.contains(name)) {
            // By its folder's variable, a lost job's wrapper is known too.
            let is_held_back = !self.wrapper.is_empty() && name != JobDir::VARIABLE;
            let prefix = OsStr::new(if is_held_back { INSIDE_PREFIX } else { "" });
            command.env([prefix, name].join(OsStr::new("")), value);
        }
        command
    }

    pub fn variable(&self, name: &str) -> Option<OsString> {
        let set = self.environment.iter().rfind(|(set, _)| is_same_variable(set, name.as_ref()));
        let set = set.map(|(_, value)| value.clone());
        set.or_else(|| std::env::var_os(name).filter(|_| !self.clear_environment))
    }
}

const MODULE_PATH: &str = "PSModulePath";

/// Windows PowerShell cannot load pwsh's modules. pwsh hides them only if it starts that itself.
fn would_load_wrong_modules(program: &OsStr) -> bool {
    let is_pwshs = |path: OsString| path.to_string_lossy().to_lowercase().contains(r"\powershell\");
    Path::new(program).file_stem().is_some_and(|name| name.eq_ignore_ascii_case("powershell"))
        && std::env::var_os(MODULE_PATH).is_some_and(is_pwshs)
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Timeout {
    pub after: Duration,
    /// It is lifted when the job goes to the background.
    pub foreground_only: bool,
}
