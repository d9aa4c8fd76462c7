//! One module for each verb: a typed request in, a typed report out.
//!
//! Every face of xjob goes through here, so that they cannot differ. Nothing here prints words of
//! its own, and a face passes in the streams, the signals and the person to ask.
//!
//! No two modules import each other, even by way of others. From the bottom up:
//!
//! - who calls, and which job is meant: `caller`, `find`, `terminals`;
//! - looking at jobs: `survey`, `list`, `green`, `log`, `hints`, `pending`, `describe`, `queues`;
//! - waiting for them: `wait`, `show`, `ready`, `events`;
//! - acting on them, through the `gate`: `check`, `send`, `stop`, `start`, `run`,
//!   `restart`, `stack`.

pub mod attach;
mod audience;
pub mod browse;
mod caller;
pub mod check;
mod describe;
pub mod doctor;
pub mod events;
pub mod export;
pub mod failures;
mod find;
pub mod freshness;
pub mod gate;
pub mod green;
mod hints;
pub mod list;
pub mod log;
pub mod manage;
mod pending;
mod piped_input;
mod preview;
pub mod queues;
mod ready;
pub mod restart;
pub mod run;
pub mod sandbox;
pub mod screen;
pub mod send;
mod shell;
pub mod show;
pub mod stack;
pub mod start;
pub mod stop;
mod stream;
mod survey;
mod terminals;
mod wait;

pub use caller::Caller;
pub use preview::{Digested, PreviewOptions};
pub use subscription::Alarm;
pub use survey::Survey;
use xjob_common::subscription;
