//! The conversation with a supervisor over `control.sock`.
//!
//! A client sends requests, one JSON object a line. The supervisor sends an empty line whenever
//! the job may have changed, and one JSON line for each request that has a reply. An empty line
//! means only "look again", so dropping some for a slow client loses nothing. A supervisor that
//! could not save its state sends that state instead.

use crate::secrets::{SecretNames, masked_command};
use crate::state::{Activity, Met, State, Stopper};
use crate::terminal::GuestEnd;
use crate::units::Delay;
use crate::{JobDir, JobId};
use serde::{Deserialize, Serialize};
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use xjob_sys::poll::{Poll, is_due};
use xjob_sys::pty::WindowSize;
use xjob_sys::tree::Process;
use xjob_sys::{Pid, Signal};
use xjob_text::{Offset, Secrets};

/// A supervisor answers at once unless it has been suspended.
pub const REPLY_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Also notify this client of new output. No reply.
    WatchOutput,
    /// The launcher is leaving, and the job goes on in the background.
    Detach,
    /// Make every foreground caller leave.
    Release,
    Inspect,
    /// `changes.json` has been written.
    Reload,
    /// Try these until one passes or the client leaves. Replied to at once, and again when one does.
    Await {
        checks: Checks,
    },
    /// With `eof`, the input ends after these bytes.
    Input {
        bytes: Vec<u8>,
        eof: bool,
    },
    /// Asks whether the job's terminal reads whole lines now, and so cuts long ones.
    InputMode,
    /// This client shows the job's terminal in a window of this size. No reply.
    View {
        size: WindowSize,
    },
    /// To a named terminal: run this job's command. It answers at once, and later tells the end.
    Guest {
        id: JobId,
        quiet_after: Delay,
        stuck_after: Delay,
        /// The terminal's own log gets the command's output too, and must mask the same.
        #[serde(default)]
        secrets: Secrets,
        #[serde(default)]
        secret_names: SecretNames,
    },
    /// From that guest: end my command. No reply but the end.
    StopGuest {
        grace: Delay,
    },
    Signal {
        signal: Signal,
    },
    /// Replied to once no process is left, or some cannot be ended.
    Stop {
        by: Stopper,
        grace: Option<Delay>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "reply", rename_all = "snake_case")]
pub enum Reply {
    Done,
    Inspection(Inspection),
    Met(Met),
    /// What follows `log_end` was written after the input.
    Sent {
        log_end: Offset,
    },
    InputMode {
        reads_lines: bool,
    },
    Admitted {
        shell: Pid,
        supervisor: Pid,
        older_groups: Vec<Pid>,
        /// Those that the terminal's shell holds.
        #[serde(default)]
        secrets: Secrets,
    },
    Activity {
        activity: Activity,
        reason: Option<String>,
        is_news: bool,
    },
    Ended(GuestEnd),
    Stopped {
        remaining: Vec<Survivor>,
    },
    Refused {
        reason: String,
    },
}

/// Starts a line that holds the job's state. It may come at any time, and is no reply.
const STATE_LINE: &[u8] = b"state ";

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

/// What only a live supervisor knows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Inspection {
    pub survivors: Vec<Survivor>,
}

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

/// One end of a connection. It never blocks unless asked to wait.
pub struct Link {
    stream: UnixStream,
    received: Vec<u8>,
    is_closed: bool,
    /// The newest state that came this way.
    pub told: Option<Box<State>>,
}

impl Link {
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        Ok(Self { stream, received: Vec::new(), is_closed: false, told: None })
    }

    /// `None` when no supervisor listens any more.
    pub fn connect(dir: &JobDir) -> io::Result<Option<Self>> {
        use io::ErrorKind::{ConnectionRefused, NotFound};
        match xjob_sys::socket::connect(&dir.socket()) {
            Ok(stream) => Self::new(stream).map(Some),
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// One request on a connection of its own. `None` when no supervisor answers.
    pub fn ask_once(dir: &JobDir, request: &Request) -> Option<Reply> {
        Self::connect(dir).ok()??.ask(request)
    }

    pub fn ask(&mut self, request: &Request) -> Option<Reply> {
        self.send(request);
        self.await_reply(Instant::now().checked_add(REPLY_PATIENCE))
    }

    pub fn await_reply(&mut self, deadline: Option<Instant>) -> Option<Reply> {
        loop {
            self.receive();
            if let Some(reply) = self.next_message() {
                return reply.ok();
            } else if self.is_closed || is_due(deadline) {
                return None;
            }
            let mut poll = Poll::new();
            poll.readable((), self.as_fd());
            poll.wait(deadline).ok()?;
        }
    }

    /// A peer that has gone shows as a closed link on the next read, so failure needs no report.
    pub fn send(&mut self, message: &impl Serialize) {
        let _ = crate::store::json_line(message).and_then(|line| self.stream.write_all(&line));
    }

    pub fn notify(&mut self) {
        let _ = self.stream.write(b"\n");
    }

    pub fn tell(&mut self, state: &State) {
        let line = crate::store::json_line(state).map(|line| [STATE_LINE, &line].concat());
        let _ = line.and_then(|line| self.stream.write_all(&line));
    }

    fn take_state_lines(&mut self) {
        let mut rest = Vec::new();
        for line in self.received.split_inclusive(|&byte| byte == b'\n') {
            match line.strip_prefix(STATE_LINE).filter(|_| line.ends_with(b"\n")) {
                Some(state) => self.told = serde_json::from_slice(state).ok().or(self.told.take()),
                None if line == b"\n" => {}
                None => rest.extend_from_slice(line),
            }
        }
        self.received = rest;
    }

    /// Takes in what has arrived, and says whether anything had.
    pub fn receive(&mut self) -> bool {
        let mut buffer = [0; 16 << 10];
        match self.stream.read(&mut buffer) {
            Ok(0) => self.is_closed = true,
            Ok(length) => {
                self.received.extend_from_slice(&buffer[..length]);
                if buffer[..length].contains(&b'\n') {
                    self.take_state_lines();
                }
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return false,
            Err(_) => self.is_closed = true,
        }
        true
    }

    pub fn next_message<T: serde::de::DeserializeOwned>(
        &mut self,
    ) -> Option<serde_json::Result<T>> {
        let end = memchr::memchr(b'\n', &self.received)?;
        let message = serde_json::from_slice(&self.received[..end]);
        self.received.drain(..=end);
        Some(message)
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }
}

impl AsFd for Link {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.stream.as_fd()
    }
}
