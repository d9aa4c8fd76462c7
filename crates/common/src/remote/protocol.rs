//! What a remote job's supervisor and its driver say to each other, in [frames](super::frames).
//!
//! The supervisor sends an [`Order`] and then [`Instruction`]s. The driver sends [`Update`]s. Once
//! it has told of the end, it waits for [`Instruction::CleanUp`], so that the engine forgets a job
//! only when its outcome is on record here.

use super::{Address, Destination, NamedSignal, Outcome, RemoteName};
use crate::Home;
use crate::log::Stream;
use crate::recipe::Recipe;
use crate::state::Activity;
use crate::units::Delay;
use crate::word::Word;
use serde::{Deserialize, Serialize};

/// How far an attempt's output has been passed on. Only its engine knows what this means.
pub type Bookmark = serde_json::Value;

#[derive(Serialize, Deserialize)]
pub struct Order {
    pub home: Home,
    pub destination: Destination,
    pub name: RemoteName,
    pub address: Address,
    pub bookmark: Bookmark,
    pub is_split: bool,
    pub stop_signal: Option<NamedSignal>,
    pub step: Step,
}

/// Where a driver is to begin.
#[derive(Serialize, Deserialize)]
pub enum Step {
    Submit(Box<Work>),
    /// An earlier driver may have submitted it.
    Follow,
    CleanUp,
}

/// What is to run there. It holds variables' values, so it is never stored.
#[derive(Clone, Serialize, Deserialize)]
pub struct Work {
    /// It has only the options that hold on the far side, with this machine's settings applied.
    pub recipe: Recipe,
    /// The program and its arguments, for an engine that has no xjob to read the recipe.
    pub words: Vec<Word>,
    /// The program is `sh`, for which bash is to stand in if the machine has it.
    pub prefers_bash: bool,
    pub variables: Vec<(Word, Word)>,
    /// A relative path starts in the home over ssh, and in the image's folder on Kubernetes.
    pub folder: Word,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Instruction {
    Stop { grace: Delay, first_signal: Option<NamedSignal> },
    Signal(NamedSignal),
    CleanUp,
}

#[derive(Serialize, Deserialize)]
pub enum Update {
    Placed(Address),
    /// With the engine's reason.
    Pending(String),
    Started,
    /// All that had happened when the connection was made has been told.
    Connected,
    /// With what went wrong.
    Reconnecting(String),
    /// The frame's bytes are output, and the bookmark stands after them.
    Output(Stream, Bookmark),
    /// Some output is missing here, of this length if that is known.
    Gap {
        bytes: Option<u64>,
        why: String,
        bookmark: Bookmark,
    },
    /// The frame's bytes are a secret, which the next output holds.
    Secret,
    Activity(Activity, Option<String>),
    Ended(Outcome),
    /// The engine holds nothing of the attempt any more.
    Gone,
}
