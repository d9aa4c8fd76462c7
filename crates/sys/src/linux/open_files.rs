//! What a process's descriptors lead to. Only the links are read, since looking at the files
//! themselves would hang on a dead network mount.

use crate::Pid;
use std::fs;

/// The inodes of a process's sockets.
pub fn sockets(pid: Pid) -> Vec<u64> {
    let Ok(entries) = fs::read_dir(format!("/proc/{pid}/fd")) else { return Vec::new() };
    let links = entries.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
    links.filter_map(|link| inode_in(link.to_str()?, "socket")).collect()
}

/// The number in a link such as `pipe:[123]`.
pub fn inode_in(link: &str, kind: &str) -> Option<u64> {
    link.strip_prefix(kind)?.strip_prefix(":[")?.strip_suffix(']')?.parse().ok()
}
