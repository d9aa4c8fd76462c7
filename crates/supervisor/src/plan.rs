//! What a supervisor needs beyond the job's spec. It crosses the fork in memory and is never
//! stored, since it holds environment values.

use crate::StageReport;
use std::ffi::{OsStr, OsString};
use std::io::PipeWriter;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;
use xjob_common::JobDir;
use xjob_common::control::Checks;
use xjob_common::secrets::SecretNames;
use xjob_common::units::{Delay, Size};
use xjob_ledger::retention::Retention;
use xjob_sandbox::INSIDE_PREFIX;
use xjob_settings::Settings;
use xjob_sys::process::ExitWatch;
use xjob_sys::pty::WindowSize;
use xjob_text::{Markers, Secrets};

pub struct Plan {
    pub program: Program,
    pub secrets: Secrets,
    pub secret_names: SecretNames,
    /// The launcher waits for the end, and lends the job its descriptors above stderr.
    pub foreground: bool,
    /// The launcher gets every byte of output, and the job waits for it to take them.
    pub relay: bool,
    /// The launcher will not wait for anything.
    pub background: bool,
    pub timeout: Option<Timeout>,
    pub tie: Option<ExitWatch>,
    pub markers: Option<Markers>,
    /// The patterns in `markers` that wake, which stay armed after a failure has matched.
    pub wake_patterns: Vec<String>,
    pub checks: Checks,
    pub quiet_after: Delay,
    pub stuck_after: Delay,
    /// Gets a line for each event.
    pub notifier: Option<PipeWriter>,
    /// Set if the command has a pipeline, whose status could hide a failure.
    pub stage_report: Option<StageReport>,
    /// The size of its pseudo-terminal, if it is to have one.
    pub window: Option<WindowSize>,
    pub terminal: Option<TerminalPlan>,
    /// A file that its sandbox could not keep it from making, and that must not outlast it.
    pub forbidden: Option<PathBuf>,
    pub max_log: Size,
    pub retention: Retention,
}

impl Plan {
    /// For a job that nobody waits for, with nothing but the settings to go by.
    pub fn new(program: Program, settings: &Settings) -> Self {
        Self {
            secrets: Secrets::default(),
            secret_names: SecretNames::default(),
            program,
            foreground: false,
            relay: false,
            background: true,
            timeout: None,
            tie: None,
            markers: None,
            wake_patterns: Vec::new(),
            checks: Checks::default(),
            quiet_after: settings.quiet_after(),
            stuck_after: settings.stuck_after(),
            notifier: None,
            stage_report: None,
            window: None,
            terminal: None,
            forbidden: None,
            max_log: settings.max_log(),
            retention: Retention { keep_for: settings.keep_for(), keep_size: settings.keep_size() },
        }
    }
}

/// For the job that is a named terminal's shell.
pub struct TerminalPlan {
    /// What the shell's marks carry.
    pub secret: String,
    /// What its log begins with.
    pub scrollback: Vec<u8>,
    /// Gets a line for each command that a person types.
    pub clerk: PipeWriter,
    /// The FIFO to which the shell writes its variables.
    pub variables: PathBuf,
}

#[derive(Clone, Default)]
pub struct Program {
    /// The words that put a command in the job's sandbox.
    pub wrapper: Vec<OsString>,
    /// A path, or a name to find on the job's `PATH`.
    pub name: OsString,
    pub arguments: Vec<OsString>,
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
            command.env_clear();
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
        let set =
            self.environment.iter().rfind(|(set, _)| set == name).map(|(_, value)| value.clone());
        set.or_else(|| std::env::var_os(name).filter(|_| !self.clear_environment))
    }
}

#[derive(Clone, Copy)]
pub struct Timeout {
    pub after: Duration,
    /// It is lifted when the job goes to the background.
    pub foreground_only: bool,
}
