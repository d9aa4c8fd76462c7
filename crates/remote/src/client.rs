//! One of the user's own programs at work: `ssh`, `kubectl`, or a command of Slurm's.

use crate::channel::Channel;
use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Child, Command};
use std::time::{Duration, Instant};
use xjob_common::error::cause;
use xjob_common::remote::Destination;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::process::ChildWatch;
use xjob_sys::{Ignore, Pid, Signal, pipe};
use xjob_text::clip;

const TIME_TO_EXIT: Duration = Duration::from_secs(2);
/// ssh ends its `ProxyCommand` when it gets TERM, and is given this long for that.
const TIME_TO_TIDY: Duration = Duration::from_millis(100);
const MOST_KEPT: usize = 16 << 10;

/// A client as the job's first call would have found and set it up, whoever has attached since.
pub fn command(destination: &Destination, program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, first) in &destination.client_variables {
        let own = std::env::var_os(name).filter(|own| first.as_ref().is_none_or(|it| it.0 != *own));
        match (first, own) {
            // A folder of the first call's PATH may have gone since.
            (Some(first), Some(own)) if name == "PATH" => {
                command.env(name, [&**first, &own].join(":".as_ref()))
            }
            (Some(first), _) => command.env(name, &**first),
            (None, _) => command.env_remove(name),
        };
    }
    command
}

/// The file that [`command`] runs.
pub fn find(destination: &Destination, program: &str) -> Option<PathBuf> {
    let (_, path) = destination.client_variables.iter().find(|(name, _)| name == "PATH")?;
    std::env::split_paths(&**path.as_ref()?)
        .map(|folder| folder.join(program))
        .find(|it| it.is_file())
}

/// Dropping it ends its process.
pub struct Client {
    program: String,
    child: Child,
    pub channel: Channel,
    errors: Option<pipe::Reader>,
    said: Vec<u8>,
    /// It brings the job's output, and so is not read while the supervisor has no room for more.
    pub is_paced: bool,
    /// When it last sent anything, or was last kept from that.
    pub heard_at: Instant,
}

/// How a client has ended.
pub struct Answer {
    pub has_succeeded: bool,
    pub status: Option<i32>,
    pub output: Vec<u8>,
    /// The end of its stderr on one line, or else how it ended.
    pub complaint: String,
}

impl Answer {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).trim().to_owned()
    }
}

impl Client {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let ((stdin, input), (output, stdout)) = (pipe::to_child()?, pipe::from_child()?);
        let (errors, stderr) = pipe::from_child()?;
        let child = command.stdin(stdin).stdout(stdout).stderr(stderr).spawn();
        let child = child.map_err(|it| io::Error::other(format!("{program}: {}", cause(&it))))?;
        Ok(Self {
            program,
            child,
            channel: Channel::new(output, input),
            errors: Some(errors),
            said: Vec::new(),
            is_paced: false,
            heard_at: Instant::now(),
        })
    }

    pub fn enlist<'a>(&'a self, poll: &mut Poll<'a, ()>, may_read: bool) {
        self.channel.enlist(poll, may_read);
        self.errors.iter().for_each(|pipe| poll.readable((), pipe.source()));
    }

    pub fn exchange(&mut self, may_read: bool) {
        self.channel.flush();
        if !may_read || self.channel.read() {
            self.heard_at = Instant::now();
        }
        self.read_errors();
    }

    fn read_errors(&mut self) {
        let Some(pipe) = &mut self.errors else { return };
        let before = self.said.len();
        let read = pipe.take(MOST_KEPT as u64).read_to_end(&mut self.said);
        if read.is_ok() && self.said.len() - before < MOST_KEPT {
            self.errors = None;
        }
        self.said.drain(..self.said.len().saturating_sub(MOST_KEPT));
    }

    /// Call it once its stdout has closed. A daemon that it has started may keep its stderr open.
    pub fn finish(&mut self) -> io::Result<Answer> {
        ChildWatch::new(&self.child).ends_within(TIME_TO_EXIT)?;
        let status = self.child.try_wait()?;
        self.read_errors();
        let otherwise = match status {
            Some(status) => format!("{} ended with {status}", self.program),
            None => format!("{} has closed its output", self.program),
        };
        Ok(Answer {
            has_succeeded: status.is_some_and(|status| status.success()),
            status: status.and_then(|status| status.code()),
            output: self.channel.received.take(usize::MAX).into(),
            complaint: last_words(&self.said).unwrap_or(otherwise),
        })
    }

    /// Call it once it has been silent for too long.
    pub fn silence(&self, limit: Duration) -> String {
        let said =
            last_words(&self.said).map_or(String::new(), |it| format!(", after saying: {it}"));
        format!("{} has had no answer for {}s{said}", self.program, limit.as_secs())
    }
}

/// A banner or a warning may come before the cause, which is in the last lines.
fn last_words(said: &[u8]) -> Option<String> {
    let text = xjob_text::clean(said);
    let lines: Vec<&str> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    // kubectl repeats an error as lines of its log, such as `E0102 15:04:05.000000 …`.
    let is_log = |line: &&str| {
        line.split(' ').next().is_some_and(|word| {
            word.strip_prefix(['E', 'W', 'I'])
                .is_some_and(|day| day.len() == 4 && day.parse::<u16>().is_ok())
        })
    };
    let plain: Vec<&str> = lines.iter().copied().filter(|line| !is_log(line)).collect();
    let lines = if plain.is_empty() { lines } else { plain };
    let last = lines.get(lines.len().saturating_sub(3)..).filter(|last| !last.is_empty())?;
    Some(clip(&last.join(" "), 500))
}

impl Drop for Client {
    fn drop(&mut self) {
        // Not its group, where the proxy of a connection that ssh shares with others may be.
        if let Ok(None) = self.child.try_wait() {
            Pid::of(&self.child).signal(Signal::TERMINATE).ignore("KILL follows");
            ChildWatch::new(&self.child).ends_within(TIME_TO_TIDY).ignore("KILL follows");
            self.child.kill().and_then(|()| self.child.wait()).ignore("it is this process's child");
        }
    }
}
