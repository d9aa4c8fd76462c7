//! The driver's line to its supervisor, and its one place to wait.
//!
//! Whatever an engine waits for, instructions are still taken in, and the supervisor's death is noticed.

use crate::channel::Channel;
use crate::client::{Answer, Client};
use crate::recovery::Recovery;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{fmt, io};
use xjob_common::error::cause;
use xjob_common::log::Stream;
use xjob_common::remote::protocol::{Instruction, Update};
use xjob_common::remote::{Address, Contact, Fate, NamedSignal, Outcome};
use xjob_common::state::exit_status;
use xjob_common::units::Delay;
use xjob_sys::poll::{Poll, earliest, is_due};

/// How long output is held back in case the next completes a secret that it ends in.
const HOLD: Duration = Duration::from_millis(100);

pub enum Trouble {
    /// The engine cannot be reached for now. With the cause.
    Lost(String),
    /// The attempt is over without having started.
    NotStarted(Box<Outcome>),
    /// The supervisor has gone.
    Abandoned,
}

pub type Result<T, E = Trouble> = std::result::Result<T, E>;

impl Trouble {
    pub fn refusal(why: impl Into<String>) -> Self {
        Self::NotStarted(Outcome::not_started(exit_status::OWN_FAILURE, why).into())
    }

    pub fn stopped() -> Self {
        Self::NotStarted(Outcome::of(Fate::Stopped, "").into())
    }

    /// For as long as nothing has been submitted, a lost connection is a reason to give up.
    #[must_use]
    pub fn into_refusal(self) -> Self {
        if let Self::Lost(why) = self { Self::refusal(why) } else { self }
    }
}

impl From<io::Error> for Trouble {
    fn from(error: io::Error) -> Self {
        Self::Lost(cause(&error))
    }
}

impl From<serde_json::Error> for Trouble {
    fn from(error: serde_json::Error) -> Self {
        Self::Lost(format!("an answer cannot be read: {error}"))
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Lost(why) => why,
            Self::NotStarted(outcome) => &outcome.detail,
            Self::Abandoned => "its supervisor has gone",
        })
    }
}

/// A stop that has been asked for. A second one may bring its end nearer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stop {
    pub asked_at: Instant,
    pub kill_at: Option<Instant>,
    pub first_signal: Option<NamedSignal>,
}

impl Stop {
    pub fn grace_left(self) -> Delay {
        let left = |at: Instant| Delay::After(at.saturating_duration_since(Instant::now()));
        self.kill_at.map_or(Delay::Never, left)
    }
}

/// The default one has no supervisor, and only runs clients.
#[derive(Default)]
pub struct Link {
    channel: Option<Channel>,
    pub address: Address,
    pub stop: Option<Stop>,
    /// Those that are yet to be passed on.
    pub signals: Vec<NamedSignal>,
    pub may_clean_up: bool,
    has_instruction: bool,
    /// What the supervisor was last told of these.
    contact: Option<Contact>,
    reason: Option<String>,
    has_started: bool,
    recovery: Option<Recovery>,
    held: Option<(Update, Vec<u8>, Instant)>,
}

impl Link {
    pub fn over(channel: Channel) -> Self {
        Self { channel: Some(channel), ..Self::default() }
    }

    /// Returns the first message, and takes in any instructions that have come with it.
    pub fn await_order<T: DeserializeOwned>(&mut self) -> Result<T> {
        loop {
            let channel =
                self.channel.as_mut().filter(|it| !it.is_closed()).ok_or(Trouble::Abandoned)?;
            if let Some((order, _)) = channel.received.next_frame()? {
                return self.take_instructions().map(|()| order);
            }
            let mut poll = Poll::new();
            channel.enlist(&mut poll, true);
            poll.wait(None)?;
            channel.read();
        }
    }

    pub fn recover_secrets(&mut self, recovery: Recovery) {
        self.recovery = Some(recovery);
    }

    fn send(&mut self, update: &Update, bytes: &[u8]) -> Result<()> {
        Ok(self.channel.as_mut().map_or(Ok(()), |channel| channel.send(update, bytes))?)
    }

    fn send_held(&mut self) -> Result<()> {
        self.held.take().map_or(Ok(()), |(update, bytes, _)| self.send(&update, &bytes))
    }

    pub fn tell(&mut self, update: &Update) -> Result<()> {
        self.send_held()?;
        self.send(update, &[])
    }

    pub fn output(&mut self, stream: Stream, bytes: &[u8], then: &impl Serialize) -> Result<()> {
        let update = Update::Output(stream, serde_json::to_value(then)?);
        let Some(recovery) = self.recovery.as_mut().filter(|it| !it.is_done()) else {
            self.send_held()?;
            return self.send(&update, bytes);
        };
        let before = self.held.as_ref().map_or(&[][..], |(_, bytes, _)| bytes);
        for secret in recovery.secrets_in(before, bytes) {
            self.send(&Update::Secret, &secret)?;
        }
        self.send_held()?;
        self.held = Some((update, bytes.into(), Instant::now() + HOLD));
        Ok(())
    }

    /// `why` follows the word "output" in the log's mark.
    pub fn gap(&mut self, bytes: Option<u64>, why: &str, then: &impl Serialize) -> Result<()> {
        self.tell(&Update::Gap { bytes, why: why.into(), bookmark: serde_json::to_value(then)? })
    }

    pub fn place(&mut self, change: impl FnOnce(&mut Address)) -> Result<()> {
        let before = self.address.clone();
        change(&mut self.address);
        if self.address == before {
            Ok(())
        } else {
            self.tell(&Update::Placed(self.address.clone()))
        }
    }

    pub fn pending(&mut self, reason: &str) -> Result<()> {
        match self.reason.replace(reason.into()) {
            Some(told) if told == reason => Ok(()),
            _ => self.tell(&Update::Pending(reason.into())),
        }
    }

    pub fn started(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.has_started, true) {
            true => Ok(()),
            false => self.tell(&Update::Started),
        }
    }

    /// Call it once the supervisor has been told how the job stands.
    pub fn connected(&mut self) -> Result<()> {
        match self.contact.replace(Contact::Connected) {
            Some(Contact::Connected) => Ok(()),
            _ => self.tell(&Update::Connected),
        }
    }

    pub fn lost(&mut self, why: String) -> Result<()> {
        let contact = Some(Contact::Reconnecting(why.clone()));
        match std::mem::replace(&mut self.contact, contact) == self.contact {
            true => Ok(()),
            false => self.tell(&Update::Reconnecting(why)),
        }
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.contact, Some(Contact::Reconnecting(_)))
    }

    /// The supervisor has yet to take what it was sent, so no more output should be fetched.
    pub fn is_backed_up(&self) -> bool {
        self.channel.as_ref().is_some_and(Channel::has_backlog)
    }

    /// Returns when anything has happened, or at the deadline.
    pub fn wait(&mut self, clients: &mut [&mut Client], deadline: Option<Instant>) -> Result<()> {
        // An instruction that came during a call may not have been looked at yet.
        let at_once = self.has_instruction.then(Instant::now);
        self.exchange(clients, earliest([deadline, at_once]))?;
        self.has_instruction = false;
        Ok(())
    }

    fn exchange(&mut self, clients: &mut [&mut Client], deadline: Option<Instant>) -> Result<()> {
        let (mut poll, is_backed_up) = (Poll::new(), self.is_backed_up());
        let may_read = |client: &Client| !client.is_paced || !is_backed_up;
        self.channel.iter().for_each(|channel| channel.enlist(&mut poll, true));
        clients.iter().for_each(|client| client.enlist(&mut poll, may_read(client)));
        let held_until = self.held.as_ref().map(|(.., until)| *until).filter(|_| !is_backed_up);
        let is_idle = poll.wait(earliest([deadline, held_until]))?.is_empty();
        clients.iter_mut().for_each(|client| client.exchange(may_read(client)));
        if is_idle && is_due(held_until) {
            self.send_held()?;
        }
        if let Some(channel) = &mut self.channel {
            channel.flush();
            channel.read();
        }
        self.take_instructions()
    }

    fn take_instructions(&mut self) -> Result<()> {
        let Some(channel) = &mut self.channel else { return Ok(()) };
        while let Some((instruction, _)) =
            channel.received.next_frame().map_err(|_| Trouble::Abandoned)?
        {
            self.has_instruction = true;
            match instruction {
                Instruction::Stop { grace, first_signal } => {
                    let kill_at = earliest([grace.deadline(), self.stop.and_then(|it| it.kill_at)]);
                    self.stop = Some(Stop { asked_at: Instant::now(), kill_at, first_signal });
                }
                Instruction::Signal(signal) => self.signals.push(signal),
                Instruction::CleanUp => self.may_clean_up = true,
            }
        }
        if channel.is_closed() { Err(Trouble::Abandoned) } else { Ok(()) }
    }

    /// Runs a client to its end.
    pub fn call(&mut self, command: Command, input: &[u8], limit: Duration) -> Result<Answer> {
        self.call_unless(|_| false, command, input, limit)
    }

    /// The same for a call that submits nothing, and so need not be waited for after a stop.
    pub fn call_before_submitting(&mut self, command: Command, limit: Duration) -> Result<Answer> {
        self.call_unless(|link| link.stop.is_some(), command, &[], limit)
            .map_err(Trouble::into_refusal)
    }

    fn call_unless(
        &mut self,
        is_stopped: impl Fn(&Self) -> bool,
        command: Command,
        input: &[u8],
        limit: Duration,
    ) -> Result<Answer> {
        let (mut client, deadline) = (Client::start(command)?, Instant::now().checked_add(limit));
        client.channel.write(input);
        client.channel.close_output();
        while !client.channel.is_closed() {
            if is_stopped(self) {
                return Err(Trouble::stopped());
            } else if is_due(deadline) {
                return Err(Trouble::Lost(client.silence(limit)));
            }
            self.exchange(&mut [&mut client], deadline)?;
        }
        Ok(client.finish()?)
    }

    /// Returns once the supervisor has taken all that it was sent.
    pub fn flush(&mut self) -> Result<()> {
        while self.is_backed_up() {
            self.wait(&mut [], None)?;
        }
        Ok(())
    }
}

impl Answer {
    /// A failure is taken for a lost connection.
    pub fn or_lost(self) -> Result<Self> {
        if self.has_succeeded { Ok(self) } else { Err(Trouble::Lost(self.complaint)) }
    }
}
