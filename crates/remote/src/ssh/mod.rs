//! A job over ssh is a job of the xjob that is installed there.
//!
//! Only fixed text and the attempt's name are on ssh's command line. The command and its variables go
//! through its stdin, once the far side has answered. That job's log is the copy from which a new
//! connection goes on, and is removed when its end is on record here.

mod claim;
pub mod far;
mod protocol;

use crate::client::{self, Client};
use crate::driver::{Assignment, Engine};
use crate::finding;
use crate::link::{Link, Result, Stop, Trouble};
use protocol::{Answer, BEAT, GREETING, Request, VERSION};
use std::time::{Duration, Instant};
use xjob_common::remote::protocol::{Instruction, Update};
use xjob_common::remote::{Fate, Outcome};
use xjob_common::word::Word;
use xjob_ops::doctor::Finding;
use xjob_sys::poll::{earliest, is_due};
use xjob_text::Offset;

/// The first argument of `xjob` on the far side.
pub const FAR_FLAG: &str = "--xjob-far-side";
const NO_XJOB: i32 = 127;
/// It is longer than `ConnectTimeout`, so that ssh can say what is wrong.
const LONGEST_LOGIN: Duration = Duration::from_secs(20);
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

pub struct Ssh {
    job: Assignment,
    /// How far the far log has been passed on.
    offset: Offset,
    session: Option<Session>,
    /// The last connection went silent. If it was a shared one, the next would too.
    avoids_sharing: bool,
}

struct Session {
    client: Client,
    beat_at: Instant,
    /// The last stop that it has passed on.
    stop: Option<Stop>,
}

impl Ssh {
    pub fn new(job: Assignment) -> Self {
        Self { offset: job.bookmark(), job, session: None, avoids_sharing: false }
    }

    fn host(&self) -> &str {
        self.job.place().unwrap_or_default()
    }

    fn start_client(&self) -> Result<Client> {
        let mut command = client::command(&self.job.destination, "ssh");
        // Of two values for an option, ssh takes the first. So the user's come between these.
        command.args(["-T", "-oBatchMode=yes", "-oRemoteCommand=none"]);
        command.args(self.avoids_sharing.then_some("-oControlPath=none"));
        command.args(&self.job.destination.arguments);
        // The login shell may be any, and each reads this the same.
        let places = r#"xjob "$HOME/.cargo/bin/xjob" "$HOME/.local/bin/xjob""#;
        let run =
            format!(r#"command -v "$p" >/dev/null && exec "$p" {FAR_FLAG} {}"#, self.job.name);
        let text = format!("exec sh -c 'for p in {places}; do {run}; done; exit {NO_XJOB}'");
        command.args(["-oConnectTimeout=10", "--", self.host(), &text]);
        // `BatchMode` does not reach the ssh that `ProxyJump` starts.
        command.env("SSH_ASKPASS_REQUIRE", "never");
        Ok(Client::start(command)?)
    }

    /// Returns once the far side has greeted, with its release.
    fn connect(&mut self, link: &mut Link) -> Result<(Client, String)> {
        let (mut client, deadline) = (self.start_client()?, Instant::now() + LONGEST_LOGIN);
        // Only a shared connection may be able to log in, so the two ways take turns.
        let was_shared = !std::mem::take(&mut self.avoids_sharing);
        let host = self.host();
        loop {
            if let Some(line) = take_greeting(&mut client) {
                return match line.split_once(' ') {
                    Some((VERSION, release)) => Ok((client, release.into())),
                    _ => Err(Trouble::Lost(format!(
                        "the xjob on {host} cannot work with this one; install the same release on both"
                    ))),
                };
            } else if client.channel.is_closed() {
                let answer = client.finish()?;
                return Err(Trouble::Lost(match answer.status {
                    Some(NO_XJOB) => format!(
                        "{host} has no xjob on its PATH, in ~/.cargo/bin or in ~/.local/bin; install it there"
                    ),
                    _ if answer.complaint.contains(FAR_FLAG) => {
                        format!("the xjob on {host} is too old for --on; upgrade it")
                    }
                    _ if self.job.is_begun => answer.complaint,
                    _ => format!(
                        "{}; `ssh {host} xjob --version` must work with no prompt",
                        answer.complaint.trim_end_matches('.')
                    ),
                }));
            } else if link.stop.is_some() && !self.job.is_begun {
                return Err(Trouble::stopped());
            } else if is_due(Some(deadline)) {
                self.avoids_sharing = was_shared;
                return Err(Trouble::Lost(client.silence(LONGEST_LOGIN)));
            }
            link.wait(&mut [&mut client], Some(deadline))?;
        }
    }

    fn open(&mut self, link: &mut Link) -> Result<Session> {
        let connected = self.connect(link);
        let (mut client, _) =
            connected.map_err(|it| if self.job.is_begun { it } else { it.into_refusal() })?;
        if link.is_lost() {
            link.connected()?;
        }
        (self.job.is_begun, client.is_paced) = (true, true);
        let work = self.job.work.clone().filter(|_| link.stop.is_none() && !link.may_clean_up);
        let stop_signal = self.job.stop_signal;
        client.channel.send(&Request::Follow { from: self.offset, work, stop_signal }, &[])?;
        Ok(Session { client, beat_at: Instant::now() + BEAT, stop: None })
    }

    /// Returns the outcome or, when cleaning up, `None` once the job is gone.
    fn converse(&mut self, link: &mut Link) -> Result<Option<Outcome>> {
        let mut session = self.session.take().map_or_else(|| self.open(link), Ok)?;
        if link.may_clean_up {
            session.client.channel.send(&Request::Do(Instruction::CleanUp), &[])?;
        }
        loop {
            session.pass_on_instructions(link)?;
            while let Some((answer, bytes)) = session.client.channel.received.next_frame()? {
                if let Answer::Gone = answer {
                    return Ok(None);
                } else if let Some(outcome) = self.take(link, answer, bytes)?
                    && !link.may_clean_up
                {
                    self.session = Some(session);
                    return Ok(Some(outcome));
                }
            }
            let (client, beat_at) = (&mut session.client, Some(session.beat_at));
            let silent_at = client.heard_at.checked_add(LONGEST_SILENCE);
            if client.channel.is_closed() {
                return Err(Trouble::Lost(client.finish()?.complaint));
            } else if is_due(silent_at) {
                self.avoids_sharing = true;
                return Err(Trouble::Lost(client.silence(LONGEST_SILENCE)));
            }
            link.wait(&mut [client], earliest([beat_at, silent_at]))?;
        }
    }

    fn take(&mut self, link: &mut Link, answer: Answer, bytes: &[u8]) -> Result<Option<Outcome>> {
        match answer {
            Answer::Beat | Answer::Gone | Answer::Examined(_) => {}
            Answer::Placed(id) => {
                self.job.work = None;
                let host = Some(self.host().into());
                link.place(|address| (address.id, address.host) = (Some(id.to_string()), host))?;
            }
            Answer::Pending(reason) => link.pending(&reason)?,
            Answer::Started => link.started()?,
            Answer::Output(stream, end) => {
                self.offset = end;
                link.output(stream, bytes, &end)?;
            }
            Answer::Gap { start, end } => {
                self.offset = end;
                link.gap(Some(end - start), "did not fit in the log on the far side", &end)?;
            }
            Answer::Activity(activity, reason) => link.tell(&Update::Activity(activity, reason))?,
            Answer::CaughtUp => link.connected()?,
            Answer::Ended(mut outcome) => {
                if outcome.fate == Some(Fate::Stopped) && link.stop.is_none() {
                    outcome.fate = Some(Fate::Cancelled);
                }
                return Ok(Some(outcome));
            }
            Answer::NoJob if link.may_clean_up => {}
            Answer::NoJob if link.address.id.is_some() => {
                link.gap(
                    None,
                    "may be missing, since the job is gone from the far side",
                    &self.offset,
                )?;
                return Ok(Some(Outcome::of(Fate::Unknown, "its job there has been removed")));
            }
            Answer::NoJob if link.stop.is_some() => return Err(Trouble::stopped()),
            // A connection that was given up has taken the name over, too late to use it.
            Answer::NoJob if self.job.work.is_some() => {
                return Err(Trouble::Lost("an earlier connection has got in the way".into()));
            }
            Answer::NoJob => return Err(Trouble::refusal(crate::NEVER_SUBMITTED)),
        }
        Ok(None)
    }
}

impl Session {
    fn pass_on_instructions(&mut self, link: &mut Link) -> Result<()> {
        let mut requests = Vec::new();
        if let Some(stop) = link.stop.filter(|&stop| self.stop.replace(stop) != Some(stop)) {
            let (grace, first_signal) = (stop.grace_left(), stop.first_signal);
            requests.push(Request::Do(Instruction::Stop { grace, first_signal }));
        }
        requests.extend(link.signals.drain(..).map(|it| Request::Do(Instruction::Signal(it))));
        if is_due(Some(self.beat_at)) {
            self.beat_at = Instant::now() + BEAT;
            requests.push(Request::Beat);
        }
        Ok(requests.iter().try_for_each(|request| self.client.channel.send(request, &[]))?)
    }
}

fn take_greeting(client: &mut Client) -> Option<String> {
    let received = &mut client.channel.received;
    let start = memchr::memmem::find(received.bytes(), GREETING.as_bytes())? + GREETING.len();
    let length = memchr::memchr(b'\n', &received.bytes()[start..])?;
    Some(String::from_utf8_lossy(&received.take(start + length + 1)[start..]).trim().into())
}

impl Engine for Ssh {
    fn run(&mut self, link: &mut Link) -> Result<Outcome> {
        self.converse(link)?.ok_or_else(|| Trouble::Lost("the far side has left".into()))
    }

    fn clean_up(&mut self, link: &mut Link) -> Result<()> {
        if self.job.is_begun { self.converse(link).map(drop) } else { Ok(()) }
    }

    fn examine(&mut self, link: &mut Link, folder: &Word, found: &mut Vec<Finding>) -> Result<()> {
        let (mut client, release) = self.connect(link)?;
        found.push(finding("connection", Ok(format!("{} has xjob {release}", self.host()))));
        client.channel.send(&Request::Examine(folder.clone()), &[])?;
        let deadline = Instant::now().checked_add(LONGEST_SILENCE);
        while !client.channel.is_closed() && !is_due(deadline) {
            link.wait(&mut [&mut client], deadline)?;
            while let Some((answer, _)) = client.channel.received.next_frame()? {
                if let Answer::Examined(verdict) = answer {
                    found.push(finding("folder", verdict));
                    // So that the far side tidies up before ssh is ended.
                    client.channel.close_output();
                }
            }
        }
        match found.last().is_some_and(|last| last.check == "folder") {
            true => Ok(()),
            false => Err(Trouble::Lost(client.finish()?.complaint)),
        }
    }
}
