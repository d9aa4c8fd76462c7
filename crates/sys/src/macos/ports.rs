//! Listening sockets, read from each process's descriptors.

use super::libproc;
use crate::ports::{Listener, OpenPort};
use crate::tree::Process;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

// Offsets in the kernel's `socket_fdinfo`, which libc lacks, and values found there.
const KIND: usize = 256;
const LOCAL_PORT: usize = 268;
const VERSIONS: usize = 288;
const LOCAL_V6: usize = 312;
const LOCAL_V4: usize = 324;
const STATE: usize = 344;
const TCP: i32 = 2;
const LISTENING: i32 = 1;
const TAKES_V4: u8 = 1;
const TAKES_V6: u8 = 2;

pub fn listeners(processes: &[Process]) -> Vec<Listener> {
    let mut found = Vec::new();
    for &Process { pid, .. } in processes {
        let sockets = libproc::sockets(pid).into_iter().filter_map(|it| libproc::socket(pid, it));
        let addresses = sockets.filter_map(|socket| listening_addresses(&socket)).flatten();
        found.extend(addresses.map(|address| Listener { address, pid }));
    }
    found
}

pub fn open_ports() -> Vec<OpenPort> {
    let open = |Listener { address, pid }| OpenPort {
        address,
        identity: i32::from(pid).unsigned_abs().into(),
    };
    listeners(&super::processes()).into_iter().map(open).collect()
}

fn listening_addresses(socket: &[u8]) -> Option<Vec<SocketAddr>> {
    let number = |at| field(socket, at).map(i32::from_ne_bytes);
    if number(KIND)? != TCP || number(STATE)? != LISTENING {
        return None;
    }
    let (port, versions) = (u16::from_be(number(LOCAL_PORT)? as u16), *socket.get(VERSIONS)?);
    let v4 = IpAddr::from(Ipv4Addr::from(field::<4>(socket, LOCAL_V4)?));
    let v6 = IpAddr::from(Ipv6Addr::from(field::<16>(socket, LOCAL_V6)?));
    let taken = [(TAKES_V4, v4), (TAKES_V6, v6)].into_iter().filter(|(bit, _)| versions & bit != 0);
    Some(taken.map(|(_, host)| SocketAddr::new(host, port)).collect())
}

fn field<const LEN: usize>(bytes: &[u8], at: usize) -> Option<[u8; LEN]> {
    bytes.get(at..)?.first_chunk().copied()
}
