//! End-to-end tests: the built programs, called from bash, on real processes.
//! Those in `portable` need no bash, and run on Windows too.

// Clippy allows it in test functions, but does not count their helpers as tests.
#![allow(clippy::unwrap_used)]
// Clean-ups go on whatever fails.
#![allow(clippy::let_underscore_must_use, clippy::unused_result_ok)]

#[macro_use]
extern crate xjob_test_runner;

mod portable;
mod support;

#[cfg(unix)]
mod activity;
#[cfg(unix)]
mod approvals;
#[cfg(unix)]
mod attaching;
#[cfg(unix)]
mod checking;
#[cfg(unix)]
mod command_text;
#[cfg(unix)]
mod context;
#[cfg(unix)]
mod digests;
#[cfg(unix)]
mod documents;
#[cfg(unix)]
mod events;
#[cfg(unix)]
mod everyday;
#[cfg(unix)]
mod examples;
#[cfg(unix)]
mod failed_calls;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod format_1;
#[cfg(unix)]
mod formats;
#[cfg(unix)]
mod gate;
#[cfg(unix)]
mod green;
#[cfg(unix)]
mod green_tests;
#[cfg(unix)]
mod hangs;
#[cfg(unix)]
mod hints;
#[cfg(unix)]
mod hooks;
#[cfg(unix)]
mod json;
#[cfg(unix)]
mod limits;
#[cfg(unix)]
mod login;
#[cfg(unix)]
mod lost;
#[cfg(unix)]
mod markers;
#[cfg(unix)]
mod mcp;
#[cfg(unix)]
mod merging;
#[cfg(unix)]
mod names;
#[cfg(unix)]
mod nested;
#[cfg(unix)]
mod output;
#[cfg(unix)]
mod owners;
#[cfg(unix)]
mod previews;
#[cfg(unix)]
mod profiles;
#[cfg(unix)]
mod promises;
#[cfg(unix)]
mod reading;
#[cfg(unix)]
mod remote;
#[cfg(unix)]
mod repository;
#[cfg(unix)]
mod retention;
#[cfg(unix)]
mod reviewer;
#[cfg(unix)]
mod running;
#[cfg(unix)]
mod sandboxes;
#[cfg(unix)]
mod searching;
#[cfg(unix)]
mod searching_like_grep;
#[cfg(unix)]
mod secrets;
#[cfg(unix)]
mod sending;
#[cfg(unix)]
mod servers;
#[cfg(unix)]
mod settings;
#[cfg(unix)]
mod setup;
#[cfg(unix)]
mod shells;
#[cfg(unix)]
mod skipping;
#[cfg(unix)]
mod soak;
#[cfg(unix)]
mod spawning;
#[cfg(unix)]
mod stacks;
#[cfg(unix)]
mod state;
#[cfg(unix)]
mod stopping;
#[cfg(unix)]
mod structure;
#[cfg(unix)]
mod terminals;
#[cfg(unix)]
mod top;
#[cfg(unix)]
mod tty;

fn main() -> std::process::ExitCode {
    portable::actor::run_if_called();
    let status = xjob_test_runner::main();
    #[cfg(unix)]
    remote::engines::take_cluster_down();
    status
}
