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
