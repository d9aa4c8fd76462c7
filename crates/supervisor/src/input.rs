//! Input on its way to the job. A job that does not read cannot make the supervisor wait.

use std::collections::VecDeque;
use std::io::{self, Write};
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable};

const MOST_WAITING: usize = 4 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Undelivered {
    Closed,
    Full,
}

impl Undelivered {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Closed => "its stdin is closed",
            Self::Full => "it has not read the 4 MiB that it was sent before",
        }
    }
}

pub struct InputQueue {
    /// A pipe, or a pty's master. It does not block, and is absent once either end has closed it.
    file: Option<pipe::Writer>,
    waiting: VecDeque<u8>,
    closes_when_sent: bool,
}

impl InputQueue {
    pub fn new(file: pipe::Writer) -> Self {
        Self { file: Some(file), waiting: VecDeque::new(), closes_when_sent: false }
    }

    /// Takes all of it, or none.
    pub fn send(&mut self, bytes: &[u8]) -> Result<(), Undelivered> {
        if self.closes_when_sent || self.file.is_none() {
            return Err(Undelivered::Closed);
        } else if self.waiting.len() + bytes.len() > MOST_WAITING {
            return Err(Undelivered::Full);
        }
        self.waiting.extend(bytes);
        self.flush();
        if self.is_open() { Ok(()) } else { Err(Undelivered::Closed) }
    }

    /// For a key that must not queue behind what the job has not read.
    pub fn send_instead(&mut self, bytes: &[u8]) {
        self.waiting = bytes.iter().copied().collect();
        self.flush();
    }

    /// The job reads the end of its input after what is waiting.
    pub fn close(&mut self) {
        self.closes_when_sent = true;
        self.flush();
    }

    pub fn flush(&mut self) {
        while let Some(file) = self.file.as_mut().filter(|_| !self.waiting.is_empty()) {
            match file.write(self.waiting.as_slices().0) {
                Ok(written) => drop(self.waiting.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
                Err(_) => (self.file, self.waiting) = (None, VecDeque::new()),
            }
        }
        self.file.take_if(|_| self.closes_when_sent);
    }

    pub fn is_open(&self) -> bool {
        self.file.is_some()
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// The label is reported when [`Self::flush`] can go on.
    pub fn enlist<'a, Label>(&'a self, poll: &mut Poll<'a, Label>, label: Label) {
        if let Some(file) = self.file.as_ref().filter(|_| self.has_waiting()) {
            poll.writable(label, file.source());
        }
    }
}
