//! What a process's descriptors lead to. Only the links are read, since looking at the files
//! themselves would hang on a dead network mount.

use crate::Pid;
use crate::activity::Target;
use std::fs;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::MetadataExt;

/// The kernel's name for an open file, such as `/dev/pts/3` or `pipe:[123]`. It is the same in
/// every process, and for both ends of a pipe.
#[derive(Debug, PartialEq, Eq)]
pub struct FileName(String);

impl FileName {
    pub fn of_own(descriptor: BorrowedFd) -> Option<Self> {
        Self::of(Pid::current(), descriptor.as_raw_fd())
    }

    pub(crate) fn of(pid: Pid, descriptor: i32) -> Option<Self> {
        let link = fs::read_link(format!("/proc/{pid}/fd/{descriptor}")).ok()?;
        Some(Self(link.to_string_lossy().into_owned()))
    }

    /// It is no pipe or socket.
    pub fn has_path(&self) -> bool {
        self.0.starts_with('/')
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn into_target(self) -> Target {
        match self.0.split_once(':') {
            Some(("pipe", _)) => Target::Pipe,
            Some(("socket", _)) => Target::Socket,
            _ if self.0.starts_with('/') => Target::File(self.0),
            _ => Target::Events,
        }
    }
}

pub fn descriptors(pid: Pid) -> Option<Vec<i32>> {
    let entries = fs::read_dir(format!("/proc/{pid}/fd")).ok()?;
    Some(entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect())
}

/// The link's own mode tells how the file was opened.
pub fn is_writable(pid: Pid, descriptor: i32) -> bool {
    let link = fs::symlink_metadata(format!("/proc/{pid}/fd/{descriptor}"));
    link.is_ok_and(|link| link.mode() & 0o200 != 0)
}

/// The inodes of a process's sockets.
pub fn sockets(pid: Pid) -> Vec<u64> {
    let Ok(entries) = fs::read_dir(format!("/proc/{pid}/fd")) else { return Vec::new() };
    let links = entries.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
    links.filter_map(|link| socket_inode(link.to_str()?)).collect()
}

fn socket_inode(link: &str) -> Option<u64> {
    link.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
}
