//! What a driver and the xjob on the far side say to each other, in frames, after the greeting.

use serde::{Deserialize, Serialize};
use std::time::Duration;
use xjob_common::JobId;
use xjob_common::log::Stream;
use xjob_common::remote::protocol::{Instruction, Work};
use xjob_common::remote::{NamedSignal, Outcome};
use xjob_common::state::Activity;
use xjob_common::word::Word;
use xjob_text::Offset;

/// Starts the far side's first line, which goes on with [`VERSION`] and its release. A login script
/// may have printed anything before that.
pub const GREETING: &str = "\nxjob-remote ";
/// It changes when either side could no longer follow the other.
pub const VERSION: &str = "1";
/// Each side says something this often, since a connection may die without closing.
pub const BEAT: Duration = Duration::from_secs(3);

#[derive(Serialize, Deserialize)]
pub enum Request {
    Beat,
    /// Tell of the job, with its output from this offset on. With `work`, start it if none has been.
    Follow {
        from: Offset,
        work: Option<Box<Work>>,
        stop_signal: Option<NamedSignal>,
    },
    Do(Instruction),
    /// Say whether a job could run in this folder.
    Examine(Word),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Beat,
    Placed(JobId),
    Pending(String),
    Started,
    /// The frame's bytes are output, and the log goes on at this offset.
    Output(Stream, Offset),
    Gap {
        start: Offset,
        end: Offset,
    },
    Activity(Activity, Option<String>),
    /// All that had happened before `Follow` has been told.
    CaughtUp,
    Ended(Outcome),
    /// No job has the name, and no earlier connection can start one any more.
    NoJob,
    Gone,
    /// With the folder's path, or what is wrong with it.
    Examined(Result<String, String>),
}
