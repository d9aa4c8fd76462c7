//! Waiting for descriptors. `poll` here misses the end of a FIFO and refuses `/dev/tty`, so the
//! wait is a `select`, with a kqueue among its descriptors to tell of closed pipes and sockets.

use super::queue::Queue;
use crate::poll::{Interest, is_due};
use crate::portable::select::select;
use rustix::event::kqueue::{EventFilter, EventFlags};
use rustix::fs::{FileType, OFlags, fcntl_getfl, fstat};
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::time::Instant;

/// For each descriptor, whether it is ready.
pub fn wait(wanted: &[(BorrowedFd, Interest)], deadline: Option<Instant>) -> io::Result<Vec<bool>> {
    let if_closable = |&(descriptor, interest)| {
        (interest == Interest::Closed && has_other_end(descriptor)).then_some(descriptor)
    };
    let closable: Vec<BorrowedFd> = wanted.iter().filter_map(if_closable).collect();
    if closable.is_empty() {
        return select(wanted, deadline);
    }
    let queue = Queue::new()?;
    let mut closed: Vec<RawFd> = Vec::new();
    for &descriptor in &closable {
        let number = descriptor.as_raw_fd();
        let is_read = fcntl_getfl(descriptor)? & OFlags::RWMODE == OFlags::RDONLY;
        let filter = if is_read { EventFilter::Read(number) } else { EventFilter::Write(number) };
        // SAFETY: the descriptor is borrowed for longer than the queue lives.
        if unsafe { queue.add(filter) } == Err(Errno::PIPE) {
            closed.push(number);
        }
    }
    let all = [wanted, &[(queue.as_fd(), Interest::Readable)]].concat();
    loop {
        let ready = select(&all, if closed.is_empty() { deadline } else { Some(Instant::now()) })?;
        // The queue also tells of room and of bytes, each time that they change.
        for event in queue.take(closable.len())? {
            if let EventFilter::Read(number) | EventFilter::Write(number) = event.filter()
                && event.flags().contains(EventFlags::EOF)
            {
                closed.push(number);
            }
        }
        let is_ready = |((descriptor, interest), is_selected): (&(BorrowedFd, _), bool)| {
            is_selected || *interest == Interest::Closed && closed.contains(&descriptor.as_raw_fd())
        };
        let ready: Vec<bool> = wanted.iter().zip(ready).map(is_ready).collect();
        if ready.contains(&true) || is_due(deadline) {
            return Ok(ready);
        }
    }
}

fn has_other_end(descriptor: BorrowedFd) -> bool {
    let kind = fstat(descriptor).map(|status| FileType::from_raw_mode(status.st_mode));
    matches!(kind, Ok(FileType::Fifo | FileType::Socket))
}
