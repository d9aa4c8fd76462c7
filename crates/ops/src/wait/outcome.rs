//! How a wait for one job came out, and the exit status that says so.

use xjob_common::Job;
use xjob_common::inbox::Notice;
use xjob_common::state::{Status, exit_status};
use xjob_ledger::failures;
use xjob_report::Woke;
use xjob_sys::StatusCode;
use xjob_text::Offset;

pub(crate) struct Outcome {
    pub job: Job,
    pub woke: Option<Woke>,
    pub line: Option<String>,
    /// Where the line that matched a marker ends.
    pub matched_to: Option<Offset>,
    pub wants_wake: bool,
    pub followed_to: Option<Offset>,
    /// How far a watcher's output was tested. What came later must stay unread for the next wait.
    pub scanned_to: Option<Offset>,
    /// The wait ended before all of the output had been tested.
    pub is_behind: bool,
    /// The event that ended the wait.
    pub notice: Option<Notice>,
}

impl Outcome {
    pub fn without_waiting(job: Job) -> Self {
        Self {
            job,
            woke: None,
            line: None,
            matched_to: None,
            wants_wake: false,
            followed_to: None,
            scanned_to: None,
            is_behind: false,
            notice: None,
        }
    }

    pub fn has_failed(&self) -> bool {
        self.woke == Some(Woke::FailMarker) || failures::has_failed(&self.job)
    }

    pub fn exit_status(&self) -> StatusCode {
        match (self.woke, self.job.status().exit_status()) {
            // Whether or not the job has ended by now, so that the status is no race.
            (Some(Woke::FailMarker), _) => exit_status::UNMET,
            (Some(woke), _) if woke.is_ready() && self.job.is_running() => 0,
            (Some(woke), status) if woke.is_ready() => status,
            (_, 0) if self.is_behind => exit_status::RUNNING,
            (_, 0) if self.wants_wake => exit_status::UNMET,
            (_, status) => status,
        }
    }
}

/// The exit status for several jobs: the first failure's, in their order.
pub(crate) fn overall_status(outcomes: &[Outcome], has_waited: bool) -> StatusCode {
    let is_pending = |outcome: &&Outcome| {
        outcome.job.is_running() && outcome.exit_status() == exit_status::RUNNING
    };
    if outcomes.iter().filter(is_pending).any(|outcome| outcome.woke.is_some()) {
        return exit_status::RUNNING;
    }
    let mut failed: Vec<&Outcome> =
        outcomes.iter().filter(|it| !is_pending(it) && it.exit_status() != 0).collect();
    // A job is skipped only because of another, whose own status says more.
    failed.sort_by_key(|outcome| matches!(outcome.job.status(), Status::Skipped(_)));
    match failed.first().map(|outcome| outcome.exit_status()) {
        Some(status) => status,
        None if !has_waited && outcomes.iter().any(|it| is_pending(&it)) => exit_status::RUNNING,
        None => 0,
    }
}
