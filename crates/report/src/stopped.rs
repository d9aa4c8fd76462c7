//! How a stop came out.

use crate::wording::processes;
use crate::{JobState, Report};
use xjob_common::control::Survivor;
use xjob_common::{JobId, Result};
use xjob_sys::Signal;
use xjob_sys::tree::BlindSpot;

pub struct Stopped {
    pub id: JobId,
    /// A job whose record cannot be read is stopped all the same.
    pub report: Result<Report>,
    pub had_processes: bool,
    /// Set if that signal was all that the job was to get.
    pub signal: Option<Signal>,
    pub left: Left,
}

/// What is left of a job after a stop.
#[derive(Debug)]
pub enum Left {
    Nothing,
    Processes(Vec<Survivor>),
    /// It is no success that nothing could be seen.
    Unknown(Doubt),
}

#[derive(Debug)]
pub enum Doubt {
    Unseen(BlindSpot),
    /// Its supervisor still has children, and the system does not list them.
    Hidden,
    /// Its supervisor lives, but cannot be asked. With the cause.
    Unreachable(String),
    /// Its engine has not said that it is gone. With the cause.
    Unconfirmed(String),
    /// A signal could not be passed on to its engine. With the cause.
    Unsent(String),
}

impl Stopped {
    pub fn has_worked(&self) -> bool {
        matches!(self.left, Left::Nothing)
    }

    pub fn sentences(&self) -> Vec<String> {
        let restart = self.report.as_ref().ok().and_then(Report::restart);
        let spared = self.report.iter().filter(|report| !report.spared.is_empty());
        let spared = spared.map(|report| format!("spared {}", processes(&report.spared)));
        [self.outcome()].into_iter().chain(restart).chain(spared).collect()
    }

    fn outcome(&self) -> String {
        let report = self.report.as_ref().ok();
        let job = report.map_or_else(|| self.id.to_string(), Report::label);
        match (&self.left, report, self.signal) {
            (Left::Processes(left), ..) => {
                format!(
                    "could not end {} of job {job}: another user's, or stuck in the kernel",
                    processes(left)
                )
            }
            (Left::Unknown(doubt), ..) => {
                format!("job {job} may still be running: {}", self.explain(doubt))
            }
            (_, Some(report), _) if !self.had_processes => {
                format!("job {job} had already ended: {}", report.brief())
            }
            (_, _, Some(signal)) => format!("sent {signal} to job {job}"),
            (_, Some(report), _) if report.state == JobState::Lost => {
                format!(
                    "job {job} is lost; ended every process still tied to it, but others may remain"
                )
            }
            (_, Some(report), _) if report.state != JobState::Stopped => {
                format!("job {job} {}; nothing of it is left", report.brief())
            }
            _ => format!("stopped job {job}"),
        }
    }

    fn explain(&self, doubt: &Doubt) -> String {
        let there = format!("stop it there, or if it has gone, run `xjob rm {}`", self.id);
        match doubt {
            Doubt::Unseen(BlindSpot::NoProcessTable) => {
                "processes cannot be listed here; mount /proc".into()
            }
            Doubt::Unseen(BlindSpot::OtherHost(host)) => {
                format!("it was started on host {host}; {there}")
            }
            Doubt::Unseen(BlindSpot::OtherNamespace) => {
                format!("it was started in another pid namespace; {there}")
            }
            Doubt::Unconfirmed(cause) => format!(
                "its engine has not confirmed the stop ({cause}); xjob keeps trying, and if that machine is gone for good, `xjob rm {}` gives up",
                self.id
            ),
            Doubt::Unsent(cause) => format!("the signal was not sent, since {cause}"),
            Doubt::Hidden => {
                "it has a process that the system hides, and that could not be ended".into()
            }
            Doubt::Unreachable(cause) => {
                format!("its supervisor cannot be asked ({cause}); try again where it was started")
            }
        }
    }
}
