//! The options that xrun and xbg share, and the command after them.

use super::sandbox::SandboxOptions;
use super::{GateOptions, WakeOptions};
use crate::console::Console;
use clap::{Args, ValueEnum, ValueHint};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use xjob_common::spec::Stdin;
use xjob_common::units::{Delay, Size};
use xjob_common::{Error, JobName, Result};
use xjob_ops::start::{CommandText, EnvironmentRequest, NameClash, StartRequest};
use xjob_sys::Pid;

#[derive(Clone, Copy, ValueEnum)]
enum StdinMode {
    Null,
    Open,
}

#[derive(Args, Default)]
pub struct StartOptions {
    /// One operand is shell text; several are a program and its arguments
    #[arg(value_name = "COMMAND", trailing_var_arg = true)]
    #[arg(value_hint = ValueHint::CommandWithArguments)]
    operands: Vec<OsString>,
    /// Run this shell text, as sh -c does
    #[arg(short = 'c', value_name = "TEXT", allow_hyphen_values = true, group = "form")]
    pub text: Option<OsString>,
    #[arg(skip)]
    shell_options: Vec<OsString>,
    /// Run the shell text in a file, or - for stdin
    #[arg(long, value_name = "FILE", group = "form")]
    script: Option<PathBuf>,
    /// Use no shell, even for one operand
    #[arg(long, group = "form")]
    argv: bool,
    /// Run in this folder
    #[arg(short = 'C', long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cwd: Option<PathBuf>,
    /// Set a variable, or with no value pass on yours, into a sandbox too (repeatable)
    #[arg(short, long, value_name = "K[=V]")]
    env: Vec<OsString>,
    /// Set the variables in a .env file (repeatable)
    #[arg(long, value_name = "FILE")]
    env_file: Vec<PathBuf>,
    /// Mask this variable's value, and keep it out of a sandbox (repeatable)
    #[arg(long, value_name = "NAME")]
    secret: Vec<String>,
    /// Start from only PATH, HOME, USER and LANG
    #[arg(long)]
    clean_env: bool,
    /// bash, sh, zsh, fish, pwsh or a path [default: bash]
    #[arg(long, value_name = "NAME")]
    shell: Option<String>,
    /// Fail if any stage of a pipeline fails
    #[arg(long)]
    pipefail: bool,
    /// Kill the job and all it started after this long, in the background too
    #[arg(short, long, value_name = "DUR")]
    timeout: Option<Delay>,
    /// Time between TERM and KILL [default: 5s]
    #[arg(long, value_name = "DUR")]
    grace: Option<Delay>,
    /// Name the job; a running job's name is an error
    #[arg(short, long)]
    name: Option<JobName>,
    /// Take the running job of that name, if it is the same command
    #[arg(long, requires = "name", conflicts_with = "replace")]
    reuse: bool,
    /// Stop the running job of that name first
    #[arg(long, requires = "name")]
    replace: bool,
    /// Give it no input (null), or a pipe that stays open (open)
    #[arg(long, value_name = "MODE", ignore_case = true, hide_possible_values = true)]
    stdin: Option<StdinMode>,
    /// Record stdout and stderr apart
    #[arg(long)]
    split: bool,
    /// Stop the job when this process ends
    #[arg(long, value_name = "PID")]
    tie: Option<Pid>,
    /// Past this, keep only the log's start and end [default: 4GiB]
    #[arg(long, value_name = "SIZE")]
    max_log: Option<Size>,
    /// Never remove the job for age or size
    #[arg(long)]
    pin: bool,
    #[command(flatten)]
    wake: WakeOptions,
    /// It is a server or a watcher: never report its silence, and keep its stdin open
    #[arg(long)]
    expect_quiet: bool,
    /// Report it as quiet after this long without output [default: 60s]
    #[arg(long, value_name = "DUR")]
    quiet_after: Option<Delay>,
    /// Report it as stuck after this long without progress [default: 5m]
    #[arg(long, value_name = "DUR")]
    stuck_after: Option<Delay>,
    /// Run this on each of its events, with the event's JSON on stdin
    #[arg(long, value_name = "TEXT")]
    notify: Option<String>,
    /// Its failure does not count for xcheck --green
    #[arg(long)]
    may_fail: bool,
    /// Run it on a pseudo-terminal, which xsend and xjob attach can type into
    #[arg(long)]
    tty: bool,
    /// Run it in your $SHELL, with your profile's variables and aliases
    #[arg(long)]
    login: bool,
    /// Run it in the lasting shell of this name, where cd and export carry over
    #[arg(long, value_name = "NAME")]
    term: Option<JobName>,
    /// A hook has put this call around a command that an agent typed
    #[arg(long, hide = true)]
    wrapped: bool,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    sandbox: SandboxOptions,
}

impl StartOptions {
    /// `None` unless the call has no options.
    pub fn of_operands(arguments: &[OsString]) -> Option<Self> {
        let has_options = arguments.first()?.as_bytes().starts_with(b"-");
        (!has_options).then(|| Self { operands: arguments.to_vec(), ..Self::default() })
    }

    /// Reads a call that is written as for `sh`, as make's `-ec TEXT` or `-eu -o pipefail -c TEXT`.
    pub fn as_shell(arguments: &[OsString]) -> Option<Self> {
        let (mut words, mut shell_options, mut has_text) = (arguments.iter(), Vec::new(), false);
        while !has_text {
            let letters = words.next()?.to_str()?.strip_prefix('-').filter(|it| !it.is_empty())?;
            for letter in letters.chars() {
                match letter {
                    'c' => has_text = true,
                    'o' => shell_options.extend(["-o".into(), words.next()?.clone()]),
                    'a' | 'e' | 'f' | 'u' | 'v' | 'x' => {
                        shell_options.push(format!("-{letter}").into())
                    }
                    _ => return None,
                }
            }
        }
        let (text, operands) = words.as_slice().split_first()?;
        let (text, operands) = (Some(text.clone()), operands.to_vec());
        (!shell_options.is_empty()).then(|| Self {
            text,
            operands,
            shell_options,
            ..Self::default()
        })
    }

    pub fn into_request(self, console: &Console) -> Result<StartRequest> {
        let command = match (self.text, self.script, self.operands) {
            (Some(text), _, parameters) => CommandText::Shell { text, parameters },
            (_, Some(path), arguments) => CommandText::from_script(&path, arguments)?,
            (_, _, words) => match &words[..] {
                [] => return Err(Error::usage("no command was given; put one after the options")),
                [text] if !self.argv => CommandText::shell(text),
                _ => CommandText::Argv(words),
            },
        };
        if self.secret.iter().any(|name| name.contains('=')) {
            return Err(Error::usage(
                "--secret takes a variable's NAME; give its value with --env",
            ));
        }
        let values = self.env.iter().map(|text| assignment(text)).collect::<Result<_>>()?;
        Ok(StartRequest {
            command,
            cwd: self.cwd,
            environment: EnvironmentRequest {
                clean: self.clean_env,
                files: self.env_file,
                values,
                secrets: self.secret,
            },
            shell: self.shell,
            shell_options: self.shell_options,
            pipefail: self.pipefail,
            timeout: self.timeout,
            grace: self.grace,
            name: self.name,
            name_clash: match (self.reuse, self.replace) {
                (true, _) => NameClash::Reuse,
                (_, true) => NameClash::Replace,
                _ => NameClash::Refuse,
            },
            stdin: self.stdin.map(|mode| match mode {
                StdinMode::Null => Stdin::Null,
                StdinMode::Open => Stdin::Open,
            }),
            split: self.split,
            tie: self.tie,
            max_log: self.max_log,
            pin: self.pin,
            conditions: self.wake.conditions(),
            expect_quiet: self.expect_quiet,
            may_fail: self.may_fail,
            quiet_after: self.quiet_after,
            stuck_after: self.stuck_after,
            notify: self.notify,
            sandbox: self.sandbox.into(),
            tty: self.tty,
            login: self.login,
            terminal: self.term,
            wrapped: self.wrapped,
            asking: self.gate.asking(console),
        })
    }
}

/// The error leaves the text out, since it may be a secret.
fn assignment(text: &OsStr) -> Result<(OsString, Option<OsString>)> {
    let mut parts = text.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
    match parts.next() {
        Some(name) if !name.is_empty() => Ok((name.into(), parts.next().map(Into::into))),
        _ => Err(Error::usage("--env takes NAME=VALUE, or the NAME of a variable that is set")),
    }
}
