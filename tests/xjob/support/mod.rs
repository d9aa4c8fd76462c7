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
pub use xjob_test_runner::{needs, needs_that, note, skip, skip_even_in_ci};

use std::process::Command;
use std::time::{Duration, Instant};
use xjob_test_runner::start_again_under;

/// Only a hang takes this long, even on a busy machine.
pub const HANG: Duration = Duration::from_secs(12);

/// Runs the rest of a command line with mounts of its own.
pub const PRIVATE_MOUNTS: &str = "unshare --map-root-user --mount";

/// The numbers of the operations to spoil. Trying them all takes minutes, so without `EVERY_FAULT`
/// this gives every fifth, from a start that differs between tests.
pub fn fault_points() -> impl Iterator<Item = u64> {
    let step = if std::env::var_os("EVERY_FAULT").is_some() { 1 } else { 5 };
    let start = std::thread::current().name().map_or(0, str::len) % step;
    (1..).skip(start).step_by(step)
}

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

/// Skips the rest of the test unless this user may make mount and pid namespaces.
#[track_caller]
pub fn needs_namespaces() {
    needs_that(&format!("{PRIVATE_MOUNTS} --pid --fork --mount-proc true"));
}

/// Skips the rest of the test for any other user.
pub fn needs_root() {
    if !rustix::process::geteuid().is_root() {
        skip_even_in_ci("only root can run it");
    }
}

/// A test that approves a command calls this first. Nothing below a supervisor may approve, so
/// under `xrun cargo test` the test starts again in a pid namespace, where none is above it.
#[track_caller]
pub fn needs_to_be_outside_jobs() {
    if std::env::var_os("XJOB_ID").is_some() {
        let unshare = "unshare --map-current-user --pid --kill-child --mount-proc";
        needs_that(&format!("{unshare} true"));
        // The first process of a namespace must reap its orphans, as bash does.
        let text = format!(r#"exec {unshare} bash -c '"$@"; exit' bash "$@""#);
        start_again_under(Command::new("sh").args(["-c", &text, "sh"]).env_remove("XJOB_ID"));
    }
}

/// What `seq` prints for this range.
pub fn seq(numbers: std::ops::RangeInclusive<u32>) -> String {
    numbers.map(|number| format!("{number}\n")).collect()
}
