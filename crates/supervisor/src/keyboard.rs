//! Input on its way to the job. A job that does not read cannot make the supervisor wait.

use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};

const MOST_WAITING: usize = 4 << 20;

pub struct Keyboard {
    /// A pipe, or a pty's master. It does not block.
    file: File,
    waiting: Vec<u8>,
    pub closes_when_sent: bool,
}

impl Keyboard {
    pub fn new(file: File) -> Self {
        Self { file, waiting: Vec::new(), closes_when_sent: false }
    }

    /// Takes none of it, and returns false, if too much is waiting already.
    pub fn send(&mut self, bytes: &[u8]) -> bool {
        let fits = self.waiting.len() + bytes.len() <= MOST_WAITING;
        if fits {
            self.waiting.extend_from_slice(bytes);
            self.flush();
        }
        fits
    }

    /// For a key that must not queue behind what the job has not read.
    pub fn send_instead(&mut self, bytes: &[u8]) {
        self.waiting.clear();
        self.send(bytes);
    }

    pub fn flush(&mut self) {
        match self.file.write(&self.waiting) {
            Ok(written) => drop(self.waiting.drain(..written)),
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            Err(_) => self.waiting.clear(),
        }
    }

    pub fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }
}

impl AsFd for Keyboard {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.file.as_fd()
    }
}
