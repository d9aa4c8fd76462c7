//! The Linux side of every platform-specific call.

mod activity;
pub mod adoption;
pub mod bell;
mod calls;
pub mod confinement;
mod locks;
mod open_files;
mod ports;
pub mod readiness;
mod socket_query;
mod table;
mod waits;

pub use activity::{cpu_time, doings, program_name};
pub use open_files::{FileName, FileName as FileIdentity, descriptors, is_writable};
pub use ports::listeners;
pub use table::{
    arguments, boot_id, command_line, environment, has_variable, holds_pipe, newest_pid, own_pid,
    pid_limit, process, processes,
};

use crate::Pid;
use crate::tree::SUPERVISOR_NAME;
use rustix::fs::FallocateFlags;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;

pub const OWN_DESCRIPTORS: &str = "/proc/self/fd";
pub const HIGHEST_SIGNAL: i32 = 64;
/// The hard limit is the only one.
pub const MOST_DESCRIPTORS: Option<u64> = None;

pub type ExitDescriptor = OwnedFd;

pub fn become_supervisor() -> io::Result<()> {
    rustix::thread::set_name(SUPERVISOR_NAME)?;
    adoption::begin()
}

/// A child inherits every kind of descriptor.
pub fn after_fork() -> io::Result<()> {
    Ok(())
}

pub fn watch_exit(pid: Pid) -> io::Result<ExitDescriptor> {
    let pid = rustix::process::Pid::from_raw(pid.into()).ok_or(io::ErrorKind::InvalidInput)?;
    Ok(rustix::process::pidfd_open(pid, rustix::process::PidfdFlags::empty())?)
}

pub fn peer_user(stream: &UnixStream) -> io::Result<u32> {
    Ok(rustix::net::sockopt::socket_peercred(stream)?.uid.as_raw())
}

/// Calls `act` with a short path that leads to `folder`.
pub fn with_folder_alias<T>(
    folder: &Path,
    act: impl FnOnce(&Path) -> io::Result<T>,
) -> io::Result<T> {
    let open = File::open(folder)?;
    act(&Path::new(OWN_DESCRIPTORS).join(open.as_raw_fd().to_string()))
}

/// Frees a range of a file. Its length and the offsets of its other bytes stay.
pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    let flags = FallocateFlags::PUNCH_HOLE | FallocateFlags::KEEP_SIZE;
    Ok(rustix::fs::fallocate(file, flags, range.start, range.end.saturating_sub(range.start))?)
}

/// Asks for a larger pipe buffer; the system may decline.
pub fn grow_pipe(pipe: impl AsFd, bytes: usize) {
    let _ = rustix::pipe::fcntl_setpipe_size(pipe, bytes);
}
