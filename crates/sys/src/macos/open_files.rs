//! What a process's descriptors lead to.

use super::libproc::{self, PIPE_INFO, SOCKET_INFO, VNODE_INFO};
use crate::Pid;

// Each of the kernel's records begins with a `proc_fileinfo` and a `vinfo_stat`, which libc lacks.
const OPEN_FLAGS: usize = 0;
const DEVICE: usize = 24;
const INODE: usize = 32;
const HANDLE: usize = 160;
const PEER_HANDLE: usize = 168;
const OPEN_TO_WRITE: u32 = 2;

#[derive(Debug, PartialEq, Eq)]
pub enum FileIdentity {
    File {
        device: u32,
        inode: u64,
    },
    /// The kernel's handles of its two ends, the lower first.
    Pipe(u64, u64),
    Socket(u64),
}

impl FileIdentity {
    /// It is no pipe or socket.
    pub fn has_path(&self) -> bool {
        matches!(self, Self::File { .. })
    }

    pub(crate) fn of(pid: Pid, descriptor: i32) -> Option<Self> {
        let (flavour, record) = record(pid, descriptor)?;
        let long = |at| field(&record, at).map(u64::from_ne_bytes);
        Some(match flavour {
            PIPE_INFO => {
                let (own, peer) = (long(HANDLE)?, long(PEER_HANDLE)?);
                Self::Pipe(own.min(peer), own.max(peer))
            }
            SOCKET_INFO => Self::Socket(long(HANDLE)?),
            _ => Self::File {
                device: u32::from_ne_bytes(field(&record, DEVICE)?),
                inode: long(INODE)?,
            },
        })
    }
}

pub fn descriptors(pid: Pid) -> Option<Vec<i32>> {
    let numbers = libproc::descriptors(pid).into_iter().map(|[number, _]| number);
    Some(numbers.collect()).filter(|numbers: &Vec<i32>| !numbers.is_empty())
}

pub fn is_writable(pid: Pid, descriptor: i32) -> bool {
    let flags = record(pid, descriptor).and_then(|(_, record)| field(&record, OPEN_FLAGS));
    flags.is_some_and(|flags| u32::from_ne_bytes(flags) & OPEN_TO_WRITE != 0)
}

fn record(pid: Pid, descriptor: i32) -> Option<(i32, Vec<u8>)> {
    let ask = |flavour| Some((flavour, libproc::descriptor_info(pid, descriptor, flavour)?));
    [VNODE_INFO, PIPE_INFO, SOCKET_INFO].into_iter().find_map(ask)
}

fn field<const LENGTH: usize>(record: &[u8], at: usize) -> Option<[u8; LENGTH]> {
    record.get(at..)?.first_chunk().copied()
}
