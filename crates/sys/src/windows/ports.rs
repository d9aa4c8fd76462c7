//! The system's table of listening TCP sockets.

use crate::Pid;
use crate::ports::{Listener, OpenPort};
use crate::tree::Process;
use std::net::{IpAddr, SocketAddr};
use windows_sys::Win32::Foundation::ERROR_INSUFFICIENT_BUFFER;
use windows_sys::Win32::NetworkManagement::IpHelper::{
    GetExtendedTcpTable, MIB_TCP6ROW_OWNER_PID, MIB_TCPROW_OWNER_PID, TCP_TABLE_OWNER_PID_LISTENER,
};

/// `AF_INET` and `AF_INET6`.
const IP_V4: u32 = 2;
const IP_V6: u32 = 23;

/// `Row` must be the family's record.
fn rows<Row: Copy>(family: u32) -> Vec<Row> {
    // The first word is the count, and the rows follow it.
    let mut words = vec![0_u32; 1024];
    loop {
        let (table, mut size) = (words.as_mut_ptr().cast(), size_of_val(&words[..]) as u32);
        // SAFETY: it writes no more than `size` bytes.
        match unsafe {
            GetExtendedTcpTable(table, &mut size, 0, family, TCP_TABLE_OWNER_PID_LISTENER, 0)
        } {
            0 => break,
            ERROR_INSUFFICIENT_BUFFER => words.resize(size as usize / 2, 0),
            _ => return Vec::new(),
        }
    }
    let rows = words[1..].chunks_exact(size_of::<Row>() / size_of::<u32>()).take(words[0] as usize);
    // SAFETY: each chunk is one row, which is plain numbers.
    rows.map(|row| unsafe { row.as_ptr().cast::<Row>().read_unaligned() }).collect()
}

/// Each socket, with the id of the process that holds it.
fn sockets() -> impl Iterator<Item = (SocketAddr, u32)> {
    let address = |host: IpAddr, port: u32| SocketAddr::new(host, u16::from_be(port as u16));
    let v4 = rows::<MIB_TCPROW_OWNER_PID>(IP_V4).into_iter().map(move |row| {
        (address(row.dwLocalAddr.to_ne_bytes().into(), row.dwLocalPort), row.dwOwningPid)
    });
    let v6 = rows::<MIB_TCP6ROW_OWNER_PID>(IP_V6).into_iter();
    v4.chain(v6.map(move |row| (address(row.ucLocalAddr.into(), row.dwLocalPort), row.dwOwningPid)))
}

pub fn listeners(processes: &[Process]) -> Vec<Listener> {
    let of_those = |(address, holder)| {
        let pid =
            Pid::from_system(holder).filter(|&pid| processes.iter().any(|it| it.pid == pid))?;
        Some(Listener { address, pid })
    };
    sockets().filter_map(of_those).collect()
}

pub fn open_ports() -> Vec<OpenPort> {
    sockets().map(|(address, holder)| OpenPort { address, identity: holder.into() }).collect()
}
