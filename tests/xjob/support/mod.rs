//! A private world for each test, and bash snippets to run in it.
//!
//! Tests wait on events, never on the clock. A job that must pause reads a FIFO (`read <go`) until
//! the test writes to it, and `sleep 300` stands for a process that runs until it is stopped.

mod call;
mod ran;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod unix;
#[cfg(unix)]
mod world;

pub use call::Call;
pub use ran::{Ran, assert_has};
pub use serde_json::{Value, json};
#[cfg(unix)]
pub use unix::*;
pub use xjob_test_runner::needs;

use std::time::{Duration, Instant};

/// Only a hang takes this long, even on a busy machine. Windows starts programs more slowly.
pub const HANG: Duration = Duration::from_secs(if cfg!(windows) { 90 } else { 12 });

/// For the few changes that nothing announces.
#[track_caller]
pub fn eventually(what: &str, has_happened: impl FnMut() -> bool) {
    assert!(happens(has_happened), "gave up waiting until {what}");
}

pub fn happens(mut has_happened: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    while start.elapsed() < HANG {
        if has_happened() {
            return true;
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    false
}
