//! Blocking until jobs end or meet a condition. Nothing polls: a waiter subscribes to each
//! supervisor, looks, and blocks until it is told to look again.

mod outcome;
mod scan;
mod subscription;
mod watch;

pub(crate) use outcome::Outcome;
pub use subscription::Alarm;
pub(crate) use subscription::{Subscription, block};
pub(crate) use watch::Watch;

use crate::log::Sink;
use crate::start::Shell;
use std::time::Instant;
use xjob_common::control::{Checks, WantedPort};
use xjob_common::sandbox::{Confinement, Method};
use xjob_common::{Error, Result};
use xjob_sys::poll::{earliest, is_due};
use xjob_text::Markers;

/// What, besides a job's end, makes a wait return.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    pub wake: Vec<String>,
    pub fail_on: Vec<String>,
    pub port: Option<WantedPort>,
    pub url: bool,
    /// Shell text.
    pub probe: Option<String>,
}

impl Conditions {
    pub fn wants_wake(&self) -> bool {
        !self.wake.is_empty() || self.port.is_some() || self.url || self.probe.is_some()
    }

    pub fn is_empty(&self) -> bool {
        !self.wants_wake() && self.fail_on.is_empty()
    }

    pub(crate) fn checks(&self, shell: Option<&str>) -> Result<Checks> {
        let words = |text: &String| Shell::find(shell)?.words_for(text, "--wake-cmd");
        let probe = self.probe.as_ref().map(words).transpose()?;
        Ok(Checks { port: self.port, url: self.url, probe })
    }

    /// Such a wait could only run out.
    pub(crate) fn refuse_hidden(&self, sandbox: Option<&Confinement>) -> Result<()> {
        let Some(sandbox) = sandbox else { return Ok(()) };
        Err(Error::usage(if !sandbox.has_network && (self.url || self.port.is_some()) {
            "a job with no network has no port or URL to wait for; use --wake"
        } else if sandbox.method == Method::Container && self.port.is_some() {
            "--wake-port cannot see into a container; use --wake-url with --publish, or --wake-cmd"
        } else {
            return Ok(());
        }))
    }

    pub(crate) fn markers(&self) -> Result<Option<Markers>> {
        Markers::new(&self.wake, &self.fail_on).map_err(Error::from)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quorum {
    All,
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waited {
    Woke,
    Deadline,
    /// The position of the alarm that went off.
    Alarm(usize),
}

pub(crate) fn wait(
    watches: &mut [Watch],
    quorum: Quorum,
    deadline: Option<Instant>,
    alarms: &[Alarm],
    sink: &mut Sink,
) -> Result<Waited> {
    loop {
        for watch in watches.iter_mut() {
            watch.look(deadline, sink)?;
        }
        let woken = watches.iter().filter(|watch| watch.has_woken()).count();
        if woken == watches.len() || quorum == Quorum::Any && woken > 0 {
            return Ok(Waited::Woke);
        } else if is_due(deadline) {
            return Ok(Waited::Deadline);
        }
        let waiting = || watches.iter().filter(|watch| !watch.has_woken());
        let until = earliest(waiting().map(Watch::next_look).chain([deadline]));
        let waiting = watches.iter_mut().filter(|watch| !watch.has_woken());
        let mut subscriptions: Vec<_> = waiting.map(|watch| &mut watch.subscription).collect();
        if let Some(alarm) = block(&mut subscriptions, until, alarms)? {
            return Ok(Waited::Alarm(alarm));
        }
    }
}
