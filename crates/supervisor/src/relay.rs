//! Passing output on to a launcher that streams it.

use std::io::{self, PipeWriter, Write};
use std::os::fd::{AsFd, BorrowedFd};

pub struct Relay {
    pipe: PipeWriter,
    /// What the pipe had no room for. No more output is read until it has gone.
    backlog: Vec<u8>,
    is_accepting: bool,
}

impl Relay {
    pub fn new(pipe: PipeWriter) -> io::Result<Self> {
        xjob_sys::descriptors::set_nonblocking(&pipe)?;
        Ok(Self { pipe, backlog: Vec::new(), is_accepting: true })
    }

    pub fn pass(&mut self, bytes: &[u8]) {
        if self.is_accepting {
            let taken = if self.backlog.is_empty() { self.write(bytes) } else { 0 };
            self.backlog.extend_from_slice(&bytes[taken..]);
        }
    }

    pub fn flush(&mut self) {
        let mut backlog = std::mem::take(&mut self.backlog);
        backlog.drain(..self.write(&backlog));
        self.backlog = backlog;
    }

    /// How many bytes need no more thought: those written, or all once the launcher has gone.
    fn write(&mut self, bytes: &[u8]) -> usize {
        match self.pipe.write(bytes) {
            Ok(written) => written,
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
            Err(_) => {
                self.is_accepting = false;
                bytes.len()
            }
        }
    }

    /// Takes no more output; the backlog is still delivered.
    pub fn close(&mut self) {
        self.is_accepting = false;
    }

    pub fn has_backlog(&self) -> bool {
        !self.backlog.is_empty()
    }

    pub fn holds_up_the_job(&self) -> bool {
        self.is_accepting && self.has_backlog()
    }

    pub fn is_finished(&self) -> bool {
        !self.is_accepting && !self.has_backlog()
    }
}

impl AsFd for Relay {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.pipe.as_fd()
    }
}
