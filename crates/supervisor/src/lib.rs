//! One job's life, from the start of its command until the last of its processes has gone.
//!
//! [`launch`] starts a supervisor with a [`Plan`]. The supervisor leaves the caller's session, and
//! runs one poll loop with no threads. It alone writes the job's files.
//!
//! - `life` is the table of phases and events. It decides what happens next, and touches nothing.
//! - `supervisor` is the loop. It turns what it sees into events, and carries out the table's actions.
//! - `prerequisites` is what a pending job waits for, and `retry` says whether it runs again.
//! - `workload` is what runs: a process, a named terminal's shell, a command in such a terminal, or
//!   a job on another machine.
//! - `attempt` watches one run: its output, its wake conditions, its silence and its timeout.
//! - `context` holds what all of these share: the record, the log and the clients.

mod activity;
mod attempt;
mod capture;
mod child;
mod clients;
mod context;
mod events;
mod input;
mod launch;
mod lent;
mod life;
mod markers;
mod memory;
mod plan;
mod prerequisites;
mod readiness;
mod record;
mod relay;
mod retry;
mod spool;
mod stages;
mod stopping;
mod supervisor;
mod tty;
mod workload;

pub use child::find_program;
pub use launch::{Launched, launch, run_if_supervisor};
pub use markers::{MarkerWatch, Wakes};
pub use plan::{
    Launcher, Plan, ProcessPlan, Program, RemotePlan, ShellPlan, Timeout, WorkloadPlan,
};
pub use retry::Retry;
pub use stages::StageReport;
pub use stopping::{HEAD_START, LONGEST_KILL, longest_kill};
