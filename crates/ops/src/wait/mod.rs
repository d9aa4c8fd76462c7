//! Blocking until jobs end or meet a condition. Nothing polls: a waiter subscribes to each
//! supervisor, looks, and blocks until it is told to look again.

mod outcome;
mod scan;
mod watch;

pub(crate) use outcome::{Outcome, overall_status};
pub(crate) use watch::{Watch, reason_to_wake};

use crate::log::Sink;
use crate::shell::Shell;
use crate::subscription::{Alarm, block};
use std::time::Instant;
use xjob_common::control::Checks;
use xjob_common::recipe::Conditions;
use xjob_common::sandbox::{Confinement, Method};
use xjob_common::{Error, Result};
use xjob_sys::poll::{earliest, is_due};

/// The conditions that a supervisor must try. A probe runs in `shell`.
pub(crate) fn checks(conditions: &Conditions, shell: Option<&str>) -> Result<Checks> {
    let words = |text: &String| Shell::find(shell)?.words_for(text, "--wake-cmd");
    let probe = conditions.wake_cmd.as_ref().map(words).transpose()?;
    Ok(Checks { port: conditions.wake_port, url: conditions.wake_url, probe })
}

/// Refuses a condition that a job in this sandbox can never meet, because the wait could only time out.
pub(crate) fn refuse_hidden(checks: &Checks, sandbox: Option<&Confinement>) -> Result<()> {
    let Some(sandbox) = sandbox else { return Ok(()) };
    Err(Error::usage(if !sandbox.has_network && checks.needs_sockets() {
        "a job with no network has no port or URL to wait for; use --wake"
    } else if sandbox.method == Method::Container && checks.port.is_some() {
        "--wake-port cannot see into a container; use --wake-url with --publish, or --wake-cmd"
    } else {
        return Ok(());
    }))
}

pub(crate) fn refuse_remote(checks: &Checks, is_remote: bool) -> Result<()> {
    match is_remote && checks.needs_sockets() {
        true => Err(Error::usage(
            "the ports of another machine cannot be seen from here; use --wake, or --wake-cmd, which runs here",
        )),
        false => Ok(()),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Quorum {
    All,
    /// All of them, or the first that fails.
    AllOrFailure,
    Any,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Waited {
    Woke,
    Deadline,
    /// The position of the alarm that went off.
    Alarm(usize),
    /// The sink wants no more of the output that is being followed.
    SinkClosed,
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
        let is_enough = match quorum {
            Quorum::All => false,
            Quorum::AllOrFailure => watches.iter().any(Watch::has_failed),
            Quorum::Any => woken > 0,
        };
        if woken == watches.len() || is_enough {
            return Ok(Waited::Woke);
        } else if watches.iter().any(Watch::is_sink_closed) {
            return Ok(Waited::SinkClosed);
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
