//! Listening sockets, matched to processes by inode.

use super::open_files::sockets;
use super::socket_query::listening_sockets;
use crate::Pid;
use crate::ports::{Listener, OpenPort};
use crate::tree::Process;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

pub struct Socket {
    pub inode: u64,
    pub address: SocketAddr,
    pub is_v6_only: bool,
}

impl Socket {
    fn addresses(&self) -> impl Iterator<Item = SocketAddr> {
        let takes_both = self.address.ip() == Ipv6Addr::UNSPECIFIED && !self.is_v6_only;
        let v4 = takes_both.then(|| (Ipv4Addr::UNSPECIFIED, self.address.port()).into());
        v4.into_iter().chain([self.address])
    }
}

pub fn listeners(processes: &[Process]) -> Vec<Listener> {
    let namespace_of = |pid| fs::read_link(format!("/proc/{pid}/ns/net")).ok();
    let mut tables = HashMap::new();
    let mut found = Vec::new();
    for &Process { pid, .. } in processes {
        let held = sockets(pid);
        if held.is_empty() {
            continue;
        }
        let Some(namespace) = namespace_of(pid) else { continue };
        let table = tables.entry(namespace).or_insert_with_key(|namespace| {
            let is_ours = namespace_of(Pid::current()).as_ref() == Some(namespace);
            is_ours.then(listening_sockets).flatten().unwrap_or_else(|| table_seen_by(pid))
        });
        let own = table.iter().filter(|socket| held.contains(&socket.inode));
        found.extend(own.flat_map(Socket::addresses).map(|address| Listener { address, pid }));
    }
    found
}

pub fn open_ports() -> Vec<OpenPort> {
    let table = listening_sockets().unwrap_or_else(|| table_seen_by(super::own_pid()));
    table.iter().map(|it| OpenPort { address: it.address, identity: it.inode }).collect()
}

fn table_seen_by(pid: Pid) -> Vec<Socket> {
    let mut sockets = Vec::new();
    for table in ["tcp", "tcp6"] {
        let Ok(file) = File::open(format!("/proc/{pid}/net/{table}")) else { continue };
        let lines = BufReader::new(file).lines().skip(1).map_while(Result::ok);
        sockets.extend(lines.filter_map(|line| listening_socket(&line)));
    }
    sockets
}

/// These tables do not say whether a socket takes IPv6 only. Few do.
fn listening_socket(line: &str) -> Option<Socket> {
    const LISTENING: &str = "0A";
    let fields: Vec<&str> = line.split_ascii_whitespace().collect();
    let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = fields[..] else { return None };
    let (host, port) = local.split_once(':')?;
    let address = SocketAddr::new(host_address(host)?, u16::from_str_radix(port, 16).ok()?);
    Some(Socket { inode: inode.parse().ok()?, address, is_v6_only: false })
}

/// The kernel prints an address as 32-bit words in the machine's byte order.
fn host_address(hex: &str) -> Option<IpAddr> {
    let mut bytes = Vec::new();
    for word in hex.as_bytes().chunks(8) {
        bytes.extend(u32::from_str_radix(str::from_utf8(word).ok()?, 16).ok()?.to_ne_bytes());
    }
    let v4 = <[u8; 4]>::try_from(&bytes[..]).map(IpAddr::from);
    let address = v4.or_else(|_| <[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from));
    Some(address.ok()?.to_canonical())
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::net::TcpListener;

    #[test]
    fn both_sources_show_a_listener() {
        // Not every machine has IPv6.
        for server in ["127.0.0.2:0", "[::1]:0"].into_iter().flat_map(TcpListener::bind) {
            let address = server.local_addr().unwrap();
            let inode_in = |table: Vec<Socket>| {
                table.iter().find(|socket| socket.address == address).unwrap().inode
            };
            let inode = inode_in(table_seen_by(Pid::current()));
            assert!(sockets(Pid::current()).contains(&inode));
            assert_eq!(listening_sockets().map_or(inode, inode_in), inode);
        }
    }
}
