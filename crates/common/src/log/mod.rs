//! A job's output on disk: the raw bytes, their checkpoints, the places of secrets, and the gap
//! that a cap leaves.

mod checkpoints;
mod gap;
mod masks;
mod reader;
mod writer;

pub use checkpoints::{Checkpoint, Checkpoints, Stream};
pub use reader::{Log, OneStream};
pub use writer::{LogPosition, LogWriter};
