//! Waking any number of unknown listeners, for the cost of one failed `open` when there is none.
//!
//! The bell is a FIFO. To ring is to open and close it, which every reader sees as a hang-up.

use crate::platform::bell;
use rustix::fs::{Mode, OFlags, open};
use std::io::{self, PipeReader, PipeWriter};
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

/// Readable from the first ring after it was made. Make another to hear the next.
pub struct Bell(bell::Ear);

impl Bell {
    pub fn listen(path: &Path) -> io::Result<Self> {
        fifo_to_read(path).and_then(|fifo| bell::listen(fifo.into())).map(Self)
    }

    /// Returns whether anyone was listening.
    pub fn ring(path: &Path) -> bool {
        fifo_to_write(path).map(|fifo| bell::ring(fifo.into())).is_ok()
    }
}

/// Makes it if need be. Neither opening nor reading blocks.
pub fn fifo_to_read(path: &Path) -> io::Result<PipeReader> {
    match rustix::fs::mkfifoat(rustix::fs::CWD, path, Mode::RUSR | Mode::WUSR) {
        Ok(()) | Err(rustix::io::Errno::EXIST) => {}
        Err(error) => return Err(error.into()),
    }
    open_to_read(path)
}

/// For a FIFO that exists. Neither opening nor reading blocks.
pub fn open_to_read(path: &Path) -> io::Result<PipeReader> {
    crate::faults::before_descriptor()?;
    Ok(open(path, OFlags::RDONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?.into())
}

/// Fails if it has no reader.
pub fn fifo_to_write(path: &Path) -> io::Result<PipeWriter> {
    crate::faults::before_descriptor()?;
    Ok(open(path, OFlags::WRONLY | OFlags::NONBLOCK | OFlags::CLOEXEC, Mode::empty())?.into())
}

impl AsFd for Bell {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
