//! What every tool and the supervisor share: ids, records, the job directory and the
//! control protocol.
//!
//! `docs/job-directory.md` describes the files and the rules for reading and writing them.

pub mod attempts;
pub mod control;
pub mod directory_key;
pub mod draft;
pub mod error;
pub mod git;
pub mod home;
pub mod ids;
pub mod inbox;
pub mod index;
pub mod job;
pub mod log;
pub mod queue;
pub mod recipe;
pub mod remote;
pub mod sandbox;
pub mod secrets;
pub mod seen;
pub mod spare;
pub mod spec;
pub mod spelling;
pub mod state;
pub mod store;
pub mod subscription;
pub mod terminal;
pub mod time;
pub mod units;
pub mod word;

pub use error::{Context, Error, ErrorKind, Result};
pub use home::{Home, JobDir};
pub use ids::{JobId, JobName, JobRef, Owner, Project};
pub use job::Job;

/// The version of the job directory's format.
pub const FORMAT_VERSION: u32 = 2;
