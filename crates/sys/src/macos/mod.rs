//! The macOS side of every platform-specific call.

mod activity;
pub mod adoption;
pub mod bell;
mod exits;
mod libproc;
pub mod memory;
mod open_files;
mod ports;
mod queue;
pub mod readiness;
mod table;

pub use crate::portable::alias::with_folder_alias;
pub use activity::{FileName, cpu_time, doings, program_name};
pub use adoption::processes;
pub use exits::{ExitDescriptor, watch_exit};
pub use libproc::boot_id;
pub use open_files::{FileIdentity, descriptors, is_writable};
pub use ports::{listeners, open_ports};
pub use table::{
    arguments, command_line, environment, holds_pipe, newest_pid, own_pid, pid_limit, process,
};

use crate::tree::SUPERVISOR_NAME;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::UnixStream;

pub const OWN_DESCRIPTORS: &str = "/dev/fd";
pub const HIGHEST_SIGNAL: i32 = libc::SIGUSR2;
/// `OPEN_MAX`. The hard limit is often "unlimited", which the soft one may not be.
pub const MOST_DESCRIPTORS: Option<u64> = Some(10_240);

/// A process cannot be renamed, but a thread can, and others can read its name.
pub fn become_supervisor() -> io::Result<()> {
    // SAFETY: the name ends with a NUL, and is copied.
    match unsafe { libc::pthread_setname_np(SUPERVISOR_NAME.as_ptr()) } {
        0 => adoption::begin(),
        _ => Err(io::Error::last_os_error()),
    }
}

/// The system's libraries do not promise to work in a forked child.
pub fn may_fork() -> bool {
    false
}

/// A process that was spawned has a command line of its own already.
pub fn set_title(_title: &str) {}

pub use std::env::current_exe as own_program;

pub fn orphans_are_reaped() -> bool {
    true
}

pub fn pid_namespace() -> Option<u64> {
    None
}

pub fn sees_whole_machine() -> bool {
    true
}

pub fn peer_user(stream: &UnixStream) -> io::Result<u32> {
    let (mut user, mut group) = (0, 0);
    // SAFETY: it writes only through the two pointers, which lead to live locals.
    match unsafe { libc::getpeereid(stream.as_raw_fd(), &mut user, &mut group) } {
        0 => Ok(user),
        _ => Err(io::Error::last_os_error()),
    }
}

/// Frees the whole blocks in a range of a file. Its length and the offsets of its other bytes stay.
pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    let block = u64::from(rustix::fs::fstatfs(file)?.f_bsize).max(1);
    let (first, last) = (range.start.div_ceil(block), range.end / block);
    if first >= last {
        return Ok(());
    }
    let hole = libc::fpunchhole_t {
        fp_flags: 0,
        reserved: 0,
        fp_offset: (first * block).cast_signed(),
        fp_length: ((last - first) * block).cast_signed(),
    };
    // SAFETY: this command reads one `fpunchhole_t`.
    if unsafe { libc::fcntl(file.as_raw_fd(), libc::F_PUNCHHOLE, &raw const hole) } == 0 {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    Err(match error.raw_os_error() {
        Some(libc::ENOTSUP | libc::ENOTTY) => io::ErrorKind::Unsupported.into(),
        _ => error,
    })
}

/// The kernel grows a pipe by itself, and takes no requests.
pub fn grow_pipe(_pipe: impl AsFd, _bytes: usize) {}
