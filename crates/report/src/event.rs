//! News of a background job.

use crate::{Face, Report};
use serde::{Deserialize, Serialize};
use xjob_common::inbox::{News, Seq};
use xjob_common::state::Activity;
use xjob_text::{clip, printable};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    #[serde(rename = "event")]
    pub kind: EventKind,
    pub seq: Seq,
    /// The job as it is when the event is read.
    pub job: Report,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Exit,
    Marker,
    Quiet,
    Input,
    Stuck,
}

impl From<News> for EventKind {
    fn from(news: News) -> Self {
        match news {
            News::Exit => Self::Exit,
            News::Met(_) => Self::Marker,
            News::Silence(Activity::Active | Activity::Quiet) => Self::Quiet,
            News::Silence(Activity::Input) => Self::Input,
            News::Silence(Activity::Stuck) => Self::Stuck,
        }
    }
}

impl EventKind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Exit => "exit",
            Self::Marker => "marker",
            Self::Quiet => "quiet",
            Self::Input => "input",
            Self::Stuck => "stuck",
        }
    }
}

impl Event {
    /// The output is indented, so that no line of it can pass for one of the others.
    pub fn lines(&self, face: Face) -> Vec<String> {
        let job = &self.job;
        let cause = job.cause_of_waking().map(|cause| format!("job {}: {cause}", job.label()));
        let what = cause.unwrap_or_else(|| job.sentence().words(face));
        let heading = format!("[{}] {what} ({})", self.kind.word(), clip(job.command.trim(), 80));
        let indent = if face == Face::Tools { "  | " } else { "  " };
        let mut lines = vec![printable(&heading)];
        lines.extend(
            job.output.iter().flat_map(|it| it.lines()).map(|line| format!("{indent}{line}")),
        );
        lines.extend(job.advice().iter().map(|advice| printable(&advice.words(face))));
        lines
    }
}
