//! The process that stands in, on the host, for a command in a container.
//!
//! Killing an engine's client leaves the command running. So this takes a supervisor's name, by
//! which a stop knows to leave what is below it alone, and passes each signal on to the inside.

use super::SHARED;
use super::engine::{Engine, script};
use crate::stage::{Stage, inside_variables};
use crate::{MAIN_VARIABLE, Streams};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use xjob_sys::Ignore;
use xjob_sys::StatusCode;
use xjob_sys::poll::Pollable;
use xjob_sys::poll::{Poll, is_due};
use xjob_sys::process::{Reaped, reap};
use xjob_sys::pty::start_session;
use xjob_sys::signals::Inbox;
use xjob_sys::{Exit, Pid, Signal};

/// How long the engine's own helpers get to finish, so that they do not pass for survivors.
const TIDYING: Duration = Duration::from_secs(2);

#[derive(Clone, Serialize, Deserialize)]
pub struct Visit {
    pub engine: Engine,
    pub container: String,
    pub folder: PathBuf,
    pub tag: u64,
    pub shared: PathBuf,
    pub streams: Streams,
    /// The command has ended, and this stands in for what it left running.
    pub only_waits: bool,
}

impl Visit {
    pub fn run(&self, words: &[OsString]) -> io::Result<StatusCode> {
        let passed_on =
            ["TERM", "INT", "HUP", "QUIT", "USR1", "USR2"].into_iter().flat_map(str::parse);
        let mut signals =
            Inbox::open(&passed_on.chain([Signal::CHILD, Signal::RESIZED]).collect::<Vec<_>>())?;
        xjob_sys::process::stand_in_as_supervisor()?;
        let leftovers = std::env::var_os(MAIN_VARIABLE).map(|_| format!(".xjob-left-{}", self.tag));
        let mut client =
            if self.only_waits { self.waiter() } else { self.client(words, leftovers.as_deref()) };
        start_session(&mut client, false);
        let mut pid = Pid::of(&client.spawn()?);

        let (mut status, mut tidy_by, mut is_cleared) = (None, None, false);
        loop {
            match reap() {
                // At the container's limit of processes, the waiter may fail while they run on.
                Reaped::Child(ended, exit)
                    if ended == pid
                        && self.only_waits
                        && exit != Exit::Code(0)
                        && !is_cleared
                        && self.engine.runs(&self.container) =>
                {
                    for signal in signals.take() {
                        is_cleared |= self.pass_on(signal, None)?;
                    }
                    pid = Pid::of(&client.spawn()?);
                }
                Reaped::Child(ended, exit) if ended == pid => {
                    (status, tidy_by) = (Some(exit), Instant::now().checked_add(TIDYING))
                }
                Reaped::Child(..) => {}
                Reaped::NoChildren => break,
                Reaped::AllRunning if is_due(tidy_by) => break,
                Reaped::AllRunning => {
                    let mut poll = Poll::new();
                    poll.readable((), signals.source());
                    poll.wait(tidy_by)?;
                    for signal in signals.take() {
                        is_cleared |=
                            self.pass_on(signal, Some(pid).filter(|_| status.is_none()))?;
                    }
                }
            }
        }
        let has_leftovers =
            leftovers.is_some_and(|name| std::fs::remove_file(self.shared.join(name)).is_ok());
        if has_leftovers && !self.only_waits {
            self.leave_waiter()?;
        }
        Ok(match status {
            Some(Exit::Code(code)) => code,
            Some(Exit::Signal(signal)) => signal.shell_status(),
            None => 0,
        })
    }

    fn exec(&self, options: &[OsString], action: &str) -> Command {
        let mut command = Command::new(&self.engine.0);
        command
            .arg("exec")
            .args(options)
            .args([&self.container, "sh"])
            .args(script(action, &self.tag.to_string()));
        command
    }

    fn client(&self, words: &[OsString], leftovers: Option<&str>) -> Command {
        let mut options: Vec<OsString> =
            vec!["--interactive".into(), "--workdir".into(), self.folder.clone().into()];
        if self.streams == Streams::Pty && io::stdin().is_terminal() {
            // The engine would hold back Ctrl-P. Docker takes no keys to mean its usual ones.
            let keys = if self.engine.is_podman() { "" } else { "ctrl-^,ctrl-@,ctrl-_,ctrl-^" };
            options.extend(["--tty".into(), format!("--detach-keys={keys}").into()]);
        }
        let is_plain = |name: &str| {
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
                && !name.starts_with(|c: char| c.is_ascii_digit())
        };
        let mut names = Vec::new();
        // By name only, which keeps the values out of the process list.
        for (outside, inside, _) in
            inside_variables().filter(|(_, inside, _)| inside.to_str().is_some_and(is_plain))
        {
            options.extend(["--env".into(), outside]);
            names.push(inside.to_string_lossy().into_owned());
        }
        let mut command = self.exec(&options, "run");
        command.arg(if self.streams == Streams::Merged { "yes" } else { "no" });
        command
            .arg(leftovers.map(|name| format!("{SHARED}/{name}")).unwrap_or_default())
            .arg(names.join(" "));
        // A probe or a notifier names its shell by the host's path.
        let shell = words.first().filter(|_| leftovers.is_none());
        let shell = shell.and_then(|shell| Path::new(shell).file_name());
        command.args(shell).args(words.iter().skip(shell.iter().len()));
        command
    }

    fn waiter(&self) -> Command {
        let mut command = self.exec(&[], "wait");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// Returns whether the job's processes were seen to be gone.
    fn pass_on(&self, signal: Signal, client: Option<Pid>) -> io::Result<bool> {
        let tell_client =
            |signal| client.iter().for_each(|it| it.signal(signal).ignore("it may have ended"));
        let name = match signal {
            Signal::CHILD => return Ok(false),
            Signal::RESIZED => {
                tell_client(signal);
                return Ok(false);
            }
            // To a supervisor, QUIT means "stop with no grace".
            Signal::QUIT => "KILL".into(),
            _ => signal.to_string().replace("SIG", ""),
        };
        let mut command = self.exec(&[], "signal");
        command.arg(name).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        start_session(&mut command, false);
        // One at a time, since a stop repeats its signal until nothing is left.
        let is_cleared = command.status()?.success() && signal == Signal::QUIT;
        // The client that waits for that would take a second to see it.
        if self.only_waits && is_cleared {
            tell_client(Signal::KILL);
        }
        Ok(is_cleared)
    }

    fn leave_waiter(&self) -> io::Result<()> {
        let words = Stage::Container(Self { only_waits: true, ..self.clone() })
            .words()
            .map_err(io::Error::other)?;
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        start_session(&mut command, false);
        command.spawn().map(drop)
    }
}
