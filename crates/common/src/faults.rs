//! Spoils a chosen write to the job directory. Only test builds have this.
//!
//! `XJOB_FAULT="KIND N FILE"` numbers the writes of every process that has it, by the length of
//! FILE. Each of those processes holds a shared lock on FILE, so a test can wait for them all.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::sync::OnceLock;
use xjob_sys::{Pid, Signal};

static HELD: OnceLock<File> = OnceLock::new();

/// Called before each write. `half` does a part of it, as a filling disk would.
pub fn strike(half: impl FnOnce()) -> io::Result<()> {
    let plan = std::env::var("XJOB_FAULT").unwrap_or_default();
    let [kind, chosen, tally] = plan.splitn(3, ' ').collect::<Vec<_>>()[..] else { return Ok(()) };
    let chosen: u64 = chosen.parse().map_err(io::Error::other)?;
    let open = || File::options().append(true).create(true).open(tally);
    if HELD.get().is_none() {
        let held = open()?;
        held.lock_shared()?;
        let _ = HELD.set(held);
    }
    let mut tally = open()?;
    tally.write_all(b".")?;
    let number = tally.stream_position()?;
    match kind {
        "kill" if number == chosen => Pid::current().signal(Signal::KILL),
        "fail" | "fail-from" if number == chosen => {
            half();
            Err(io::ErrorKind::StorageFull.into())
        }
        "fail-from" if number > chosen => Err(io::ErrorKind::StorageFull.into()),
        _ => Ok(()),
    }
}
