//! Run, check, log and stop: a typed request in, a typed report out.
//!
//! Every face of xjob goes through here, so that they cannot differ. Nothing here prints.

pub mod caller;
pub mod check;
pub mod doctor;
pub mod find;
pub mod list;
pub mod log;
pub mod manage;
pub mod report;
pub mod run;
pub mod show;
pub mod start;
pub mod stop;
mod stream;
pub mod wait;

pub use caller::Caller;
pub use report::Report;
