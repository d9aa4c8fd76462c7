//! What only the tests that run on Unix need.

pub use super::world::{User, World};
pub use xjob_test_runner::{needs_that, note, skip, skip_even_in_ci};

use std::process::Command;
use xjob_test_runner::start_again_under;

/// Runs the rest of a command line with mounts of its own.
pub const PRIVATE_MOUNTS: &str = "unshare --map-root-user --mount";

/// The numbers of the operations to spoil. Trying them all takes minutes, so without `EVERY_FAULT`
/// this gives every fifth, from a start that differs between tests.
pub fn fault_points() -> impl Iterator<Item = u64> {
    let step = if std::env::var_os("EVERY_FAULT").is_some() { 1 } else { 5 };
    let start = std::thread::current().name().map_or(0, str::len) % step;
    (1..).skip(start).step_by(step)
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
