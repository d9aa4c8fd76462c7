//! The TCP ports on which processes listen.

use crate::tree::Process;
use crate::{Pid, platform};
use std::net::SocketAddr;

#[derive(Clone, Debug)]
pub struct Listener {
    pub address: SocketAddr,
    pub pid: Pid,
}

/// A socket that several of the processes share is listed for each of them, and one that takes
/// both IPv4 and IPv6 is listed with an address of each.
pub fn listeners(processes: &[Process]) -> Vec<Listener> {
    platform::listeners(processes)
}

/// A listening socket, whoever holds it. It differs from an earlier one on the same address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OpenPort {
    pub address: SocketAddr,
    pub(crate) identity: u64,
}

/// Whether [`open_ports`] is one question to the kernel. Otherwise it looks into every process.
pub const IS_QUICK_TO_LIST: bool = !cfg!(target_os = "macos");

pub fn open_ports() -> Vec<OpenPort> {
    platform::open_ports()
}
