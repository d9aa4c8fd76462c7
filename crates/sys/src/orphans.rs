//! Keeping hold of descendants whose parents have ended.
//!
//! Linux makes them the supervisor's children, so there these calls do nothing. On macOS the
//! supervisor has to recognise them, after which they are listed as if they were its children.
//! On Windows they stay in its job object, and are listed likewise.

use crate::platform::adoption;
use std::ffi::OsStr;
use std::time::Instant;

/// Names a variable that only this supervisor's descendants have.
pub fn recognise_by(variable: &str, value: &OsStr) {
    adoption::recognise_by(variable, value);
}

/// To be called before ending processes whose children would then be hard to recognise.
pub fn expect() {
    adoption::expect_orphans();
}

/// When to [`reap`](crate::process::reap) again, for an orphan whose end sends no signal.
pub fn next_reap() -> Option<Instant> {
    adoption::next_reap()
}

/// Says whether this supervisor's descendants are to end when it does, however that happens.
/// Only Windows can see to that.
pub fn end_with_supervisor(_do_end: bool) -> std::io::Result<()> {
    #[cfg(windows)]
    adoption::kill_on_close(_do_end)?;
    Ok(())
}
