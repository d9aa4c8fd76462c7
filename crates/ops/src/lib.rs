//! Run, check, log and stop: a typed request in, a typed report out.
//!
//! Every face of xjob goes through here, so that they cannot differ. Nothing here prints
//! words of its own.

pub mod attach;
mod audience;
pub mod browse;
pub mod caller;
pub mod check;
pub mod context;
pub mod doctor;
pub mod events;
pub mod find;
pub mod gate;
pub mod green;
pub mod hints;
pub mod list;
pub mod log;
pub mod manage;
pub mod report;
pub mod run;
pub mod sandbox;
pub mod screen;
pub mod send;
pub mod show;
pub mod start;
pub mod stop;
mod stream;
mod survey;
pub mod terminal;
pub mod wait;

pub use caller::Caller;
pub use report::Report;
pub use survey::Survey;
