//! What a process was started with, and which files it has open.
//!
//! The system may hide these for another user's process, or for one that has asked for privacy.

use crate::os_text::from_bytes;
use crate::{Pid, platform};
use std::ffi::OsString;

/// The same in every process that has the file open, and for both ends of a pipe.
pub use platform::FileIdentity;
pub use platform::own_pid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Descriptor(pub i32);

impl Descriptor {
    pub const STDIN: Self = Self(0);
    pub const STDOUT: Self = Self(1);
    pub const STDERR: Self = Self(2);
}

pub fn arguments(pid: Pid) -> Vec<OsString> {
    platform::arguments(pid).into_iter().map(from_bytes).collect()
}

/// The variables that it was started with. Those that it has set since are not among them.
pub fn environment(pid: Pid) -> Option<Vec<(OsString, OsString)>> {
    platform::environment(pid).map(|entries| entries.into_iter().filter_map(variable).collect())
}

/// Reads variables in the form that `env -0` prints.
pub fn parse_environment(block: &[u8]) -> impl Iterator<Item = (OsString, OsString)> {
    block.split(|&byte| byte == 0).filter_map(|entry| variable(entry.to_vec()))
}

fn variable(mut entry: Vec<u8>) -> Option<(OsString, OsString)> {
    let value = entry.split_off(entry.iter().position(|&byte| byte == b'=')? + 1);
    entry.pop();
    Some((from_bytes(entry), from_bytes(value)))
}

pub fn descriptors(pid: Pid) -> Option<Vec<Descriptor>> {
    platform::descriptors(pid).map(|numbers| numbers.into_iter().map(Descriptor).collect())
}

pub fn file_at(pid: Pid, descriptor: Descriptor) -> Option<FileIdentity> {
    FileIdentity::of(pid, descriptor.0)
}

pub fn is_writable(pid: Pid, descriptor: Descriptor) -> bool {
    platform::is_writable(pid, descriptor.0)
}
