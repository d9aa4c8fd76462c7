//! A subreaper is given its orphans by the kernel, which leaves nothing to do.

use crate::process::Reaped;
use std::ffi::OsStr;
use std::io;
use std::time::Instant;

pub fn begin() -> io::Result<()> {
    Ok(rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?)
}

pub fn recognise_by(_variable: &str, _value: &OsStr) {}

pub fn expect_orphans() {}

pub fn next_reap() -> Option<Instant> {
    None
}

pub fn counting_orphans(reaped: Reaped) -> Reaped {
    reaped
}
