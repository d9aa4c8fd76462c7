//! What a caller can do next, in the words of the way by which it came in.

use std::ops::RangeInclusive;
use xjob_common::units::Size;
use xjob_common::{JobId, Owner};
use xjob_text::{LineNumber, Offset, clip};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Face {
    /// `xrun`, `xcheck` and the others.
    Commands,
    /// The MCP server's tools.
    Tools,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum NextStep {
    Wait(JobId),
    Answer(JobId),
    /// Until then, it keeps its owner's work from being green.
    MarkAsServer(JobId),
    /// `what` names the thing that ends: the job, or what is left of it.
    Stop {
        job: JobId,
        what: &'static str,
    },
    ReadLog {
        job: JobId,
        lines: RangeInclusive<LineNumber>,
    },
    ReadAll(JobId),
    ReadFailure(JobId),
    ReadPage {
        job: JobId,
        offset: Offset,
        size: Size,
    },
    /// It stands in the place of `Stop` for a job that is not the caller's.
    LeaveTo(Owner),
}

impl NextStep {
    pub fn words(&self, face: Face) -> String {
        match (self, face) {
            (Self::Wait(job), Face::Commands) => format!("`xcheck {job} --wait` waits"),
            (Self::Wait(_), Face::Tools) => "check_command with wait waits for it".into(),
            (Self::Answer(job), Face::Commands) => format!("`xsend {job} TEXT` answers"),
            (Self::Answer(_), Face::Tools) => "send_input answers it".into(),
            (Self::MarkAsServer(job), _) => {
                format!("`xjob set {job} --expect-quiet` says that it is meant to stay")
            }
            (Self::Stop { job, what }, Face::Commands) => format!("`xstop {job}` ends {what}"),
            (Self::Stop { what, .. }, Face::Tools) => format!("stop_command ends {what}"),
            (Self::ReadLog { job, lines }, Face::Commands) => {
                let (first, last) = (lines.start(), lines.end());
                format!(
                    "for the rest: `xlog {job} --lines {first}:{last}`, or `xlog {job} --grep RE`"
                )
            }
            (Self::ReadLog { lines, .. }, Face::Tools) => {
                let (first, last) = (lines.start(), lines.end());
                format!("for the rest, give read_command_output a search, or lines {first}:{last}")
            }
            (Self::ReadAll(job), Face::Commands) => format!("in full: `xlog {job}`"),
            (Self::ReadAll(_), Face::Tools) => "read_command_output has it all".into(),
            (Self::ReadFailure(job), Face::Commands) => {
                format!("in full: `xlog {job} --failure 1`")
            }
            (Self::ReadFailure(_), Face::Tools) => {
                "for one in full, give read_command_output its number as failure".into()
            }
            (Self::ReadPage { job, offset, size }, Face::Commands) => {
                format!("`xlog {job} --offset {offset} --limit {}` goes on", size.0)
            }
            (Self::ReadPage { offset, .. }, Face::Tools) => {
                format!("read_command_output with offset {offset} goes on")
            }
            (Self::LeaveTo(owner), _) => {
                format!("it belongs to owner {}", clip(owner.as_str(), 100))
            }
        }
    }
}

/// A statement, and what can be done about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub text: String,
    pub next: Vec<NextStep>,
}

impl Notice {
    pub fn words(&self, face: Face) -> String {
        let steps: Vec<String> = self.next.iter().map(|step| step.words(face)).collect();
        if steps.is_empty() {
            self.text.clone()
        } else {
            format!("{}; {}", self.text, steps.join(", "))
        }
    }
}

impl From<String> for Notice {
    fn from(text: String) -> Self {
        Self { text, next: Vec::new() }
    }
}
