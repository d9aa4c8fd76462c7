//! Asks the kernel for the listening sockets of this network namespace. Reading `/proc/net/tcp`
//! instead walks every slot of the table of connections, which takes milliseconds.

use super::ports::Socket;
use rustix::net::{
    AddressFamily, RecvFlags, SendFlags, SocketFlags, SocketType, netlink, recv, send, socket_with,
};
use std::net::{IpAddr, SocketAddr};

// From the kernel's `netlink.h`, `sock_diag.h` and `inet_diag.h`.
const HEADER_LEN: usize = 16;
const REQUEST_LEN: usize = HEADER_LEN + 56;
const ANSWER_LEN: usize = 72;
const BY_FAMILY: u16 = 20;
const DONE: u16 = libc::NLMSG_DONE as u16;
const LISTENING: u32 = 1 << 10;
const V6_ONLY: u16 = 11;

/// `None` where the kernel or a sandbox does not allow the question.
pub fn listening_sockets() -> Option<Vec<Socket>> {
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let kernel =
        socket_with(AddressFamily::NETLINK, SocketType::DGRAM, flags, Some(netlink::SOCK_DIAG))
            .ok()?;
    let mut sockets = Vec::new();
    let mut buffer = [0; 8192];
    for family in [libc::AF_INET, libc::AF_INET6] {
        send(&kernel, &request(family as u8), SendFlags::empty()).ok()?;
        'answers: loop {
            let (len, _) = recv(&kernel, &mut buffer, RecvFlags::empty()).ok()?;
            let mut rest = buffer.get(..len).filter(|batch| !batch.is_empty())?;
            while !rest.is_empty() {
                let len = u32::from_ne_bytes(field(rest, 0)?) as usize;
                let body = rest.get(HEADER_LEN..len)?;
                match u16::from_ne_bytes(field(rest, 4)?) {
                    BY_FAMILY => sockets.push(socket_in(body)?),
                    // It carries an error number.
                    DONE if field(body, 0) == Some([0; 4]) => break 'answers,
                    _ => return None,
                }
                rest = rest.get(len.next_multiple_of(4)..).unwrap_or_default();
            }
        }
    }
    Some(sockets)
}

fn request(family: u8) -> Vec<u8> {
    let mut bytes = (REQUEST_LEN as u32).to_ne_bytes().to_vec();
    bytes.extend(BY_FAMILY.to_ne_bytes());
    bytes.extend(((libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16).to_ne_bytes());
    bytes.resize(HEADER_LEN, 0);
    bytes.extend([family, libc::IPPROTO_TCP as u8, 0, 0]);
    bytes.extend(LISTENING.to_ne_bytes());
    bytes.resize(REQUEST_LEN, 0);
    bytes
}

/// From a `struct inet_diag_msg` and the attributes after it.
fn socket_in(answer: &[u8]) -> Option<Socket> {
    let host = match i32::from(*answer.first()?) {
        libc::AF_INET => IpAddr::from(field::<4>(answer, 8)?),
        _ => IpAddr::from(field::<16>(answer, 8)?),
    };
    Some(Socket {
        inode: u32::from_ne_bytes(field(answer, 68)?).into(),
        address: SocketAddr::new(host.to_canonical(), u16::from_be_bytes(field(answer, 4)?)),
        is_v6_only: attribute(answer.get(ANSWER_LEN..)?, V6_ONLY) == Some(&[1]),
    })
}

fn attribute(mut attributes: &[u8], wanted: u16) -> Option<&[u8]> {
    loop {
        let len = usize::from(u16::from_ne_bytes(field(attributes, 0)?));
        let value = attributes.get(4..len)?;
        if u16::from_ne_bytes(field(attributes, 2)?) == wanted {
            return Some(value);
        }
        attributes = attributes.get(len.next_multiple_of(4)..)?;
    }
}

fn field<const LEN: usize>(bytes: &[u8], at: usize) -> Option<[u8; LEN]> {
    bytes.get(at..)?.first_chunk().copied()
}
