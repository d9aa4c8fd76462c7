//! The Linux side of every platform-specific call.

mod activity;
pub mod adoption;
pub mod bell;
mod calls;
pub mod confinement;
#[cfg(all(feature = "faults", target_env = "gnu"))]
mod intercepts;
mod locks;
pub mod memory;
mod open_files;
mod ports;
pub mod readiness;
mod socket_query;
mod table;
mod title;
mod waits;

pub use activity::{cpu_time, doings, program_name};
pub use open_files::{FileName, FileName as FileIdentity, descriptors, is_writable};
pub use ports::{listeners, open_ports};
pub use table::{
    arguments, boot_id, command_line, environment, holds_pipe, newest_pid, own_pid, pid_limit,
    process, processes,
};

use crate::tree::SUPERVISOR_NAME;
use crate::{Ignore, Pid};
use rustix::fs::FallocateFlags;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};

pub const OWN_DESCRIPTORS: &str = "/proc/self/fd";
pub const HIGHEST_SIGNAL: i32 = 64;
/// The hard limit is the only one.
pub const MOST_DESCRIPTORS: Option<u64> = None;

pub type ExitDescriptor = OwnedFd;

pub fn become_supervisor() -> io::Result<()> {
    rustix::thread::set_name(SUPERVISOR_NAME)?;
    adoption::begin()
}

/// Whether this process has one thread.
pub fn may_fork() -> bool {
    match rustix::fs::stat("/proc/self/task") {
        // The folder has a link for each thread, and two of its own.
        Ok(tasks) => tasks.st_nlink == 3,
        // SAFETY: with this flag the call changes nothing, and fails if there is another thread.
        Err(_) => unsafe { libc::unshare(libc::CLONE_THREAD) == 0 },
    }
}

pub fn set_title(title: &str) {
    if may_fork() {
        title::overwrite_arguments(title);
    }
}

pub fn own_program() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// A machine's own first process always reaps. A container's does if it is made for that.
pub fn orphans_are_reaped() -> bool {
    const REAPERS: [&str; 9] = [
        "bash",
        "catatonit",
        "docker-init",
        "dumb-init",
        "init",
        "podman-init",
        "s6-svscan",
        "systemd",
        "tini",
    ];
    sees_whole_machine() || REAPERS.contains(&program_name(Pid(1)).as_str())
}

pub fn pid_namespace() -> Option<u64> {
    rustix::fs::stat("/proc/self/ns/pid").ok().map(|namespace| namespace.st_ino)
}

pub fn sees_whole_machine() -> bool {
    /// The kernel's `PROC_PID_INIT_INO`.
    const FIRST_PID_NAMESPACE: u64 = 0xEFFF_FFFC;
    pid_namespace() == Some(FIRST_PID_NAMESPACE)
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
    rustix::pipe::fcntl_setpipe_size(pipe, bytes).ignore("a small pipe is only slower");
}
