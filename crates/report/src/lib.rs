//! What callers are told, as data and as words.
//!
//! A [`Report`] describes one job, an [`Event`] is news of a background job, and [`Stopped`] is the
//! outcome of a stop. Their sentences are written once, here. A sentence may end in [`NextStep`]s,
//! which each [`Face`] words in its own way: as a command, or as a call of an MCP tool.

mod digest;
mod event;
mod hint;
mod job;
mod markdown;
mod next_step;
mod queue;
mod stopped;
mod wording;

pub use digest::{DiagnosticReport, DigestReport, Severity};
pub use event::{Event, EventKind};
pub use hint::{Hint, HintKind};
pub use job::{Abridged, JobState, RemoteReport, Report, Woke};
pub use markdown::Purpose;
pub use next_step::{Face, NextStep, Notice};
pub use queue::Queue;
pub use stopped::{Doubt, Left, Stopped};
