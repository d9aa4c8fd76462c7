//! Waiting for descriptors with `select`.

use crate::poll::Interest;
use rustix::event::{FdSetElement, FdSetIter, Timespec, fd_set_insert, fd_set_num_elements};
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::{Duration, Instant};

/// macOS refuses a timeout of years.
const LONGEST_CALL: Duration = Duration::from_secs(24 * 60 * 60);

/// For each descriptor, whether it is ready. `select` cannot wait for [`Interest::Closed`].
pub fn select(
    wanted: &[(BorrowedFd, Interest)],
    deadline: Option<Instant>,
) -> io::Result<Vec<bool>> {
    let bound = wanted.iter().map(|(descriptor, _)| descriptor.as_raw_fd() + 1).max().unwrap_or(0);
    let set_of = |kind| {
        let mut set = vec![FdSetElement::default(); fd_set_num_elements(wanted.len(), bound)];
        for (descriptor, _) in wanted.iter().filter(|(_, interest)| *interest == kind) {
            fd_set_insert(&mut set, descriptor.as_raw_fd());
        }
        set
    };
    loop {
        let (mut read, mut write) = (set_of(Interest::Readable), set_of(Interest::Writable));
        let left = deadline.map(|at| at.saturating_duration_since(Instant::now()));
        let timeout = left.and_then(|left| Timespec::try_from(left.min(LONGEST_CALL)).ok());
        // SAFETY: every descriptor in the sets is borrowed, and so is open.
        let count = unsafe {
            rustix::event::select(bound, Some(&mut read), Some(&mut write), None, timeout.as_ref())
        };
        match count {
            Err(Errno::INTR) => continue,
            Ok(0) if !crate::poll::is_due(deadline) => continue,
            count => count?,
        };
        let is_ready = |(descriptor, interest): &(BorrowedFd, Interest)| {
            let is_in = |set| FdSetIter::new(set).any(|each| each == descriptor.as_raw_fd());
            match interest {
                Interest::Readable => is_in(&read),
                Interest::Writable => is_in(&write),
                Interest::Closed => false,
            }
        };
        return Ok(wanted.iter().map(is_ready).collect());
    }
}

#[cfg(test)]
mod tests {
    use super::{Interest::*, *};
    use std::io::Write;
    use std::os::fd::AsFd;

    #[test]
    fn each_descriptor_is_ready_only_for_what_it_can_do() {
        let ((full, mut writer), (empty, _open)) = (io::pipe().unwrap(), io::pipe().unwrap());
        let (ended, _) = io::pipe().unwrap();
        writer.write_all(b"x").unwrap();
        let reads = [&full, &empty, &ended].map(|pipe| (pipe.as_fd(), Readable));
        assert_eq!(select(&reads, None).unwrap(), [true, false, true]);
        let both = [(writer.as_fd(), Readable), (writer.as_fd(), Writable)];
        assert_eq!(select(&both, None).unwrap(), [false, true]);
    }

    #[test]
    fn a_wait_for_nothing_ends_at_its_deadline() {
        let (empty, _open) = io::pipe().unwrap();
        let deadline = Some(Instant::now() + Duration::from_millis(5));
        assert_eq!(select(&[(empty.as_fd(), Readable)], deadline).unwrap(), [false]);
        assert!(crate::poll::is_due(deadline) && select(&[], deadline).unwrap().is_empty());
    }
}
