//! A private world for each test, and bash snippets to run in it.
//!
//! Tests wait on events, never on the clock. A job that must pause reads a FIFO (`read <go`) until
//! the test writes to it, and `sleep 300` stands for a process that runs until it is stopped.

mod call;
mod ran;
mod terminal;
mod world;

pub use ran::{Ran, assert_has};
pub use serde_json::{Value, json};
pub use world::{User, World};

use std::io::Write;
use std::process::Command;
use std::time::{Duration, Instant};

/// Only a hang takes this long, even on a busy machine.
pub const HANG: Duration = Duration::from_secs(12);

/// Runs the rest of a command line with mounts of its own.
pub const PRIVATE_MOUNTS: &str = "unshare --map-root-user --mount";

/// For the few changes that nothing announces.
#[track_caller]
pub fn eventually(what: &str, has_happened: impl FnMut() -> bool) {
    assert!(happens(has_happened), "gave up waiting until {what}");
}

fn happens(mut has_happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < HANG {
        if has_happened() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    false
}

/// Whether a program is installed. Use it as `if !needs("zsh") { return; }`.
#[must_use]
pub fn needs(program: &str) -> bool {
    needs_that(&format!("command -v {program}"))
}

/// Whether this user may make mount and pid namespaces.
#[must_use]
pub fn needs_namespaces() -> bool {
    needs_that(&format!("{PRIVATE_MOUNTS} --pid --fork --mount-proc true"))
}

/// Whether this shell text succeeds.
#[must_use]
pub fn needs_that(probe: &str) -> bool {
    let works = Command::new("sh").args(["-c", probe]).output().unwrap().status.success();
    if !works {
        assert!(std::env::var_os("CI").is_none(), "CI must run every test, but `{probe}` fails");
        skip(&format!("`{probe}` fails"));
    }
    works
}

pub fn skip(reason: &str) {
    // Not `eprintln!`, whose output is hidden for a test that passes.
    let test = std::thread::current().name().unwrap_or("a test").to_owned();
    let _ = writeln!(std::io::stderr(), "skipped {test}: {reason}");
}

/// What `seq` prints for this range.
pub fn seq(numbers: std::ops::RangeInclusive<u32>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}
