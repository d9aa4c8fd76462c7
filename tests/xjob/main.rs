//! End-to-end tests: the built programs, called from bash, on real processes.

// Clippy allows it in test functions, but does not count their helpers as tests.
#![allow(clippy::unwrap_used)]
// Clean-ups go on whatever fails.
#![allow(clippy::let_underscore_must_use, clippy::unused_result_ok)]

#[macro_use]
extern crate xjob_test_runner;

mod support;

mod activity;
mod approvals;
mod attaching;
mod checking;
mod command_text;
mod context;
mod digests;
mod documents;
mod events;
mod everyday;
mod examples;
mod failed_calls;
mod faults;
mod format_1;
mod formats;
mod gate;
mod green;
mod green_tests;
mod hangs;
mod hints;
mod hooks;
mod json;
mod limits;
mod login;
mod lost;
mod markers;
mod mcp;
mod merging;
mod names;
mod nested;
mod output;
mod owners;
mod previews;
mod profiles;
mod promises;
mod reading;
mod repository;
mod retention;
mod reviewer;
mod running;
mod sandboxes;
mod searching;
mod searching_like_grep;
mod secrets;
mod sending;
mod servers;
mod settings;
mod setup;
mod shells;
mod skipping;
mod soak;
mod spawning;
mod stacks;
mod state;
mod stopping;
mod structure;
mod terminals;
mod top;
mod tty;

fn main() -> std::process::ExitCode {
    xjob_test_runner::main()
}
