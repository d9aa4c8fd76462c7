//! Whether an attempt that has ended is followed by another, and how soon.

use crate::life::{Cause, Ending};
use serde::{Deserialize, Serialize};
use std::time::Duration;
use xjob_common::Job;
use xjob_common::attempts::Retries;
use xjob_common::state::{Stopper, exit_status};
use xjob_common::units::Delay;
use xjob_sys::Exit;
use xjob_sys::StatusCode;

const LONGEST_DOUBLED: Duration = Duration::from_secs(30);
/// A server that has stayed up this long is not failing over and over, so its delay starts anew.
const STEADY: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Retry {
    pub retries: Retries,
    pub first_delay: Delay,
    /// How often the delay has doubled.
    #[serde(skip)]
    doublings: u32,
}

impl Retry {
    pub fn new(retries: Retries, first_delay: Delay) -> Self {
        Self { retries, first_delay, doublings: 0 }
    }

    pub(crate) fn follows(&self, ending: Ending, job: &Job) -> bool {
        let has_failed = match ending.cause {
            // A server is not meant to end at all.
            None => ending.exit != Some(Exit::Code(0)) || job.spec.expect_quiet,
            Some(cause) => cause.is_limit() || cause == Cause::Stop(Stopper::Engine),
        };
        has_failed && self.retries.allow_another(job.state.failed_attempts)
    }

    /// `uptime` is how long a server's attempt has lasted.
    pub(crate) fn next_delay(&mut self, uptime: Option<Duration>) -> Delay {
        if uptime.is_some_and(|uptime| uptime >= STEADY) {
            self.start_anew();
        }
        let factor = 2u32.saturating_pow(self.doublings);
        self.doublings = self.doublings.saturating_add(1);
        self.first_delay.duration().map_or(Delay::Never, |first| {
            Delay::After(first.saturating_mul(factor).min(LONGEST_DOUBLED).max(first))
        })
    }

    pub(crate) fn start_anew(&mut self) {
        self.doublings = 0;
    }
}

impl Ending {
    /// What the job would have exited with, had this attempt been its last.
    pub fn status(self) -> StatusCode {
        match (self.cause, self.exit) {
            (Some(Cause::Timeout), _) => exit_status::TIMED_OUT,
            (Some(Cause::Stop(Stopper::Memory)), _) => exit_status::OUT_OF_MEMORY,
            (Some(Cause::Stop(Stopper::Engine)), _) => exit_status::STOPPED,
            (_, Some(Exit::Code(code))) => code,
            (_, Some(Exit::Signal(signal))) => signal.shell_status(),
            (_, None) => exit_status::OWN_FAILURE,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_delay_doubles_up_to_half_a_minute_and_starts_anew_after_a_steady_run() {
        let mut retry = Retry::new(Retries::Always, Delay::seconds(4));
        let delays = [None, None, None, None, None, Some(STEADY)].map(|it| retry.next_delay(it));
        assert_eq!(delays, [4, 8, 16, 30, 30, 4].map(Delay::seconds));
        let mut slow = Retry::new(Retries::Always, Delay::seconds(90));
        assert!((0..100).all(|_| slow.next_delay(None) == Delay::seconds(90)));
    }
}
