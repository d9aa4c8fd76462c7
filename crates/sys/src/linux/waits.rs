//! The descriptors that a `poll`, `select` or `epoll` call waits to read.

use super::calls::Call;

/// Bounds the cost of a look at a process that waits on thousands of connections.
const MOST_DESCRIPTORS: usize = 64;

pub fn polled(call: &Call, address: u64, count: u64) -> Option<Vec<i32>> {
    const ENTRY: usize = size_of::<libc::pollfd>();
    let count = MOST_DESCRIPTORS.min(count as u32 as usize);
    let entries = call.memory(address, count * ENTRY)?;
    let if_read = |&[a, b, c, d, low, high, ..]: &[u8; ENTRY]| {
        let is_read = i16::from_ne_bytes([low, high]) & (libc::POLLIN | libc::POLLRDNORM) != 0;
        is_read.then_some(i32::from_ne_bytes([a, b, c, d]))
    };
    Some(entries.as_chunks().0.iter().filter_map(if_read).collect())
}

pub fn selected(call: &Call, count: i32, read_set: u64) -> Option<Vec<i32>> {
    const WORD: usize = size_of::<usize>();
    if read_set == 0 {
        return Some(Vec::new());
    }
    let count = libc::FD_SETSIZE.min(count.try_into().ok()?);
    let set = call.memory(read_set, count.div_ceil(WORD * 8) * WORD)?;
    let bits = set.as_chunks::<WORD>().0.iter().flat_map(|&word| {
        (0..usize::BITS).map(move |bit| usize::from_ne_bytes(word) >> bit & 1 == 1)
    });
    let members = (0..).zip(bits.take(count)).filter(|&(_, is_member)| is_member);
    Some(members.map(|(descriptor, _)| descriptor).take(MOST_DESCRIPTORS).collect())
}

pub fn enrolled(call: &Call, epoll: i32) -> Option<Vec<i32>> {
    let if_read = |line: &str| {
        let mut words = line.strip_prefix("tfd:")?.split_ascii_whitespace();
        let descriptor = words.next()?.parse().ok()?;
        let events = u32::from_str_radix(words.nth(1)?, 16).ok()?;
        (events.cast_signed() & libc::EPOLLIN != 0).then_some(descriptor)
    };
    Some(call.details(epoll)?.lines().filter_map(if_read).take(MOST_DESCRIPTORS).collect())
}
