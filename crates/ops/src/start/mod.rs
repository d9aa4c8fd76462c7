//! Starting a job, in four steps with a type between each.
//!
//! | Step | Gives | Does |
//! | --- | --- | --- |
//! | [`resolve`] | [`Resolved`] | Checks the recipe, and finds its folder, shell and variables. It changes nothing |
//! | [`judge`] | [`Approved`] | Asks the policy. Several starts can be judged before any goes on |
//! | [`prepare`] | [`Prepared`] | Sets up the sandbox, the login shell and the terminal, and takes a name and an id |
//! | [`launch`] | [`Launched`] | Makes the job's folder, and starts its supervisor |

mod command;
mod editors;
mod env_file;
mod environment;
mod helper;
mod judge;
mod launch;
mod login;
mod name;
mod notifier;
mod ordering;
mod ports;
mod prepare;
mod reattach;
pub mod remote;
mod resolve;
mod saved_file;
mod script;
mod stages;
mod stale;
mod terminal;

pub(crate) use command::as_text as command_as_text;
pub use environment::UNATTENDED;
pub use helper::run_if_detached;
pub use judge::{Approved, judge};
pub(crate) use judge::{judge_all, judge_restart};
pub use launch::LaunchSpec;
pub(crate) use launch::{Launched, launch};
pub use name::NameClash;
pub use prepare::{Attendance, Prepared, prepare};
pub use reattach::reattach;
pub use resolve::{Resolved, StartRequest, resolve};
pub use script::read_script;
pub use terminal::open_for_person;
pub use xjob_supervisor::Launcher;
