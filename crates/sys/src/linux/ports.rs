//! Listening sockets, matched to processes by inode.

use super::open_files::sockets;
use crate::Pid;
use crate::ports::Listener;
use crate::tree::Process;
use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};

/// A listening socket's inode and address.
type Row = (u64, SocketAddr);

pub fn listeners(processes: &[Process]) -> Vec<Listener> {
    let mut tables = HashMap::new();
    let mut found = Vec::new();
    for &Process { pid, .. } in processes {
        let held = sockets(pid);
        if held.is_empty() {
            continue;
        }
        let Ok(namespace) = fs::read_link(format!("/proc/{pid}/ns/net")) else { continue };
        let rows = tables.entry(namespace).or_insert_with(|| rows_seen_by(pid));
        let own = rows.iter().filter(|(inode, _)| held.contains(inode));
        found.extend(own.map(|&(_, address)| Listener { address, pid }));
    }
    found
}

fn rows_seen_by(pid: Pid) -> Vec<Row> {
    let mut rows = Vec::new();
    for table in ["tcp", "tcp6"] {
        let Ok(file) = File::open(format!("/proc/{pid}/net/{table}")) else { continue };
        let lines = BufReader::new(file).lines().skip(1).map_while(Result::ok);
        rows.extend(lines.filter_map(|line| listening_row(&line)));
    }
    rows
}

fn listening_row(line: &str) -> Option<Row> {
    const LISTENING: &str = "0A";
    let fields: Vec<&str> = line.split_ascii_whitespace().collect();
    let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = fields[..] else { return None };
    let (host, port) = local.split_once(':')?;
    let address = SocketAddr::new(host_address(host)?, u16::from_str_radix(port, 16).ok()?);
    Some((inode.parse().ok()?, address))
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
