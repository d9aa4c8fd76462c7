//! A subreaper is given its orphans by the kernel, which leaves nothing to do.

use crate::process::Reaped;
use std::ffi::OsStr;
use std::io;
use std::time::Instant;

pub fn begin() -> io::Result<()> {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).map_err(|_| {
        io::Error::other(
            "the system refuses PR_SET_CHILD_SUBREAPER, without which a stop would miss processes; in an emulated container, use an image for this machine's own processor",
        )
    })
}

pub fn recognise_by(_variable: &str, _value: &OsStr) {}

pub fn expect_orphans() {}

pub fn next_reap() -> Option<Instant> {
    None
}

pub fn counting_orphans(reaped: Reaped) -> Reaped {
    reaped
}
