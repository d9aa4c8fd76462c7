//! Waiting for descriptors with `poll`.

use crate::poll::Interest;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::io;
use std::os::fd::BorrowedFd;
use std::time::Instant;

/// For each descriptor, whether it is ready.
pub fn wait(
    wanted: &[(BorrowedFd, Interest)],
    deadline: Option<Instant>,
) -> io::Result<impl Iterator<Item = bool>> {
    let entry = |&(descriptor, interest)| {
        let flags = match interest {
            Interest::Readable => PollFlags::IN,
            Interest::Writable => PollFlags::OUT,
            Interest::Closed => PollFlags::empty(),
        };
        PollFd::from_borrowed_fd(descriptor, flags)
    };
    let mut entries: Vec<PollFd> = wanted.iter().map(entry).collect();
    rustix::io::retry_on_intr(|| {
        let left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
        let timeout = left.and_then(|left| Timespec::try_from(left).ok());
        poll(&mut entries, timeout.as_ref())
    })?;
    Ok(entries.into_iter().map(|entry| !entry.revents().is_empty()))
}
