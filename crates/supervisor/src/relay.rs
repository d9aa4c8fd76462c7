//! Passing output on to a launcher that streams it.

use std::collections::VecDeque;
use std::io::{self, Write};
use xjob_sys::pipe;
use xjob_sys::poll::{Pollable, Source};

pub struct Relay {
    pipe: pipe::Writer,
    /// What the pipe had no room for.
    backlog: VecDeque<u8>,
    /// No more output is read while the backlog is longer than this.
    pub allowance: usize,
    is_accepting: bool,
}

impl Relay {
    pub fn new(pipe: pipe::Writer) -> io::Result<Self> {
        xjob_sys::descriptors::set_nonblocking(&pipe)?;
        Ok(Self { pipe, backlog: VecDeque::new(), allowance: 0, is_accepting: true })
    }

    pub fn pass(&mut self, bytes: &[u8]) {
        if self.is_accepting {
            let taken = if self.backlog.is_empty() { self.write(bytes) } else { 0 };
            self.backlog.extend(&bytes[taken..]);
        }
    }

    pub fn flush(&mut self) {
        let mut backlog = std::mem::take(&mut self.backlog);
        backlog.drain(..self.write(backlog.as_slices().0));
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
        self.is_accepting && self.backlog.len() > self.allowance
    }

    pub fn is_finished(&self) -> bool {
        !self.is_accepting && !self.has_backlog()
    }
}

impl Pollable for Relay {
    fn source(&self) -> Source<'_> {
        self.pipe.source()
    }
}
