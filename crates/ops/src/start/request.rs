//! What a caller asks a job to be.

use super::{CommandText, EnvironmentRequest, NameClash};
use crate::gate::Asking;
use crate::sandbox::SandboxRequest;
use crate::wait::Conditions;
use std::ffi::OsString;
use std::path::PathBuf;
use xjob_common::spec::Stdin;
use xjob_common::units::{Delay, Size};
use xjob_common::{Error, JobName, Result};
use xjob_sys::Pid;

/// What is left out comes from the settings.
pub struct StartRequest {
    pub command: CommandText,
    pub cwd: Option<PathBuf>,
    pub environment: EnvironmentRequest,
    pub shell: Option<String>,
    /// Options of `sh`, such as `-e`.
    pub shell_options: Vec<OsString>,
    pub pipefail: bool,
    pub timeout: Option<Delay>,
    pub grace: Option<Delay>,
    pub name: Option<JobName>,
    pub name_clash: NameClash,
    pub stdin: Option<Stdin>,
    pub split: bool,
    pub tie: Option<Pid>,
    pub max_log: Option<Size>,
    pub pin: bool,
    pub conditions: Conditions,
    pub expect_quiet: bool,
    pub may_fail: bool,
    pub quiet_after: Option<Delay>,
    pub stuck_after: Option<Delay>,
    /// Shell text to run on each event.
    pub notify: Option<String>,
    pub asking: Asking,
    pub sandbox: SandboxRequest,
    pub tty: bool,
    /// Run in the user's own shell, with what its profile sets up.
    pub login: bool,
    /// Run in the named terminal, which is opened if need be.
    pub terminal: Option<JobName>,
    /// It runs in the place of the agent's own shell, as through a hook or the MCP server.
    pub wrapped: bool,
}

impl StartRequest {
    /// A request with no options.
    pub fn of(command: CommandText) -> Self {
        Self {
            command,
            cwd: None,
            environment: EnvironmentRequest::default(),
            shell: None,
            shell_options: Vec::new(),
            pipefail: false,
            timeout: None,
            grace: None,
            name: None,
            name_clash: NameClash::Refuse,
            stdin: None,
            split: false,
            tie: None,
            max_log: None,
            pin: false,
            conditions: Conditions::default(),
            expect_quiet: false,
            may_fail: false,
            quiet_after: None,
            stuck_after: None,
            notify: None,
            asking: Asking::default(),
            sandbox: SandboxRequest::default(),
            tty: false,
            login: false,
            terminal: None,
            wrapped: false,
        }
    }

    pub fn has_pty(&self) -> bool {
        self.tty || self.terminal.is_some()
    }

    pub(super) fn check(&self) -> Result<()> {
        let EnvironmentRequest { clean, files, values, .. } = &self.environment;
        let has_parameters = matches!(&self.command, CommandText::Shell { parameters, .. } if !parameters.is_empty());
        let changes_shell =
            *clean || !files.is_empty() || !values.is_empty() || self.pipefail || has_parameters;
        if self.has_pty() && (self.split || self.stdin.is_some()) {
            Err(Error::usage(
                "on a terminal, stdin, stdout and stderr are all that terminal; drop --split and --stdin",
            ))
        } else if self.terminal.is_some() && changes_shell {
            Err(Error::usage(
                "a named terminal keeps its own variables and options; set them in the command, as with `export`",
            ))
        } else {
            Ok(())
        }
    }
}
