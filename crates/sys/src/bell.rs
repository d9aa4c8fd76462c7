//! Waking any number of unknown listeners, for the cost of one failed `open` when there is none.
//!
//! The bell is a FIFO. To ring is to open and close it, which every reader sees as a hang-up.

use crate::platform::bell;
use rustix::fs::{Mode, OFlags, open};
use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;

/// Readable from the first ring after it was made. Make another to hear the next.
pub struct Bell(bell::Ear);

impl Bell {
    pub fn listen(path: &Path) -> io::Result<Self> {
        fifo_to_read(path).and_then(bell::listen).map(Self)
    }

    /// Returns whether anyone was listening.
    pub fn ring(path: &Path) -> bool {
        fifo_to_write(path).map(bell::ring).is_ok()
    }
}

/// Makes it if need be. Neither opening nor reading blocks.
pub fn fifo_to_read(path: &Path) -> io::Result<OwnedFd> {
    match rustix::fs::mkfifoat(rustix::fs::CWD, path, Mode::RUSR | Mode::WUSR) {
        Ok(()) | Err(rustix::io::Errno::EXIST) => {}
        Err(error) => return Err(error.into()),
    }
    Ok(open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?)
}

/// Fails if it has no reader.
pub fn fifo_to_write(path: &Path) -> io::Result<OwnedFd> {
    Ok(open(path, OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?)
}

impl AsFd for Bell {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
