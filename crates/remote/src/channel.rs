//! Two pipes to another process, neither of which can make this one wait.

use serde::Serialize;
use std::io::{self, Write};
use xjob_common::remote::frames::{self, Received};
use xjob_sys::command::Handle;
use xjob_sys::descriptors::{grow_pipe, set_nonblocking};
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::stdio::Streams;

/// Large pipes count against a limit for each user, so only one that has carried this much is grown.
const LARGE_PIPE: usize = 1 << 20;

pub struct Channel {
    /// Absent once the other side has closed it.
    reader: Option<pipe::Reader>,
    writer: Option<pipe::Writer>,
    pub received: Received,
    unsent: Vec<u8>,
    /// How much of `unsent` has gone after all.
    sent: usize,
    closes_when_sent: bool,
    carried: usize,
}

impl Channel {
    /// Neither pipe may block.
    pub fn new(reader: pipe::Reader, writer: pipe::Writer) -> Self {
        Self {
            reader: Some(reader),
            writer: Some(writer),
            received: Received::default(),
            unsent: Vec::new(),
            sent: 0,
            closes_when_sent: false,
            carried: 0,
        }
    }

    /// Over this process's stdin and stdout.
    pub fn standard() -> io::Result<Self> {
        let reader: pipe::Reader = Handle::of(Streams::STANDARD.input.duplicate()?).open();
        let writer: pipe::Writer = Handle::of(Streams::STANDARD.output.duplicate()?).open();
        set_nonblocking(&reader)?;
        set_nonblocking(&writer)?;
        Ok(Self::new(reader, writer))
    }

    pub fn send(&mut self, message: &impl Serialize, bytes: &[u8]) -> io::Result<()> {
        self.write(&frames::header(message, bytes.len())?);
        self.write(bytes);
        Ok(())
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let taken = if self.has_backlog() { 0 } else { write_some(&mut self.writer, bytes) };
        self.unsent.extend_from_slice(&bytes[taken..]);
        self.count(bytes.len());
    }

    /// The other side reads the end of its input after what has been written.
    pub fn close_output(&mut self) {
        self.closes_when_sent = true;
        self.flush();
    }

    pub fn has_backlog(&self) -> bool {
        !self.unsent.is_empty()
    }

    pub fn is_closed(&self) -> bool {
        self.reader.is_none()
    }

    pub fn enlist<'a>(&'a self, poll: &mut Poll<'a, ()>, may_read: bool) {
        self.reader.iter().filter(|_| may_read).for_each(|pipe| poll.readable((), pipe.source()));
        let writer = self.writer.iter().filter(|_| self.has_backlog());
        writer.for_each(|pipe| poll.writable((), pipe.source()));
    }

    pub fn flush(&mut self) {
        self.sent += write_some(&mut self.writer, &self.unsent[self.sent..]);
        if self.sent == self.unsent.len() {
            self.unsent.clear();
            self.sent = 0;
            self.writer.take_if(|_| self.closes_when_sent);
        }
    }

    /// Reads once, and says whether anything has come.
    pub fn read(&mut self) -> bool {
        match self.reader.as_mut().map(|pipe| self.received.read_from(pipe)) {
            Some(Ok(length @ 1..)) => {
                self.count(length);
                return true;
            }
            Some(Err(error)) if is_passing(&error) => {}
            _ => self.reader = None,
        }
        false
    }

    fn count(&mut self, length: usize) {
        let before = self.carried;
        self.carried = before.saturating_add(length);
        if before < LARGE_PIPE && self.carried >= LARGE_PIPE {
            self.reader.iter().for_each(|pipe| grow_pipe(pipe, LARGE_PIPE));
            self.writer.iter().for_each(|pipe| grow_pipe(pipe, LARGE_PIPE));
        }
    }
}

fn is_passing(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted)
}

/// How many bytes need no more thought: those written, or all once the reader has gone.
fn write_some(writer: &mut Option<pipe::Writer>, bytes: &[u8]) -> usize {
    match writer.as_mut().filter(|_| !bytes.is_empty()).map(|pipe| pipe.write(bytes)) {
        Some(Ok(written)) => written,
        Some(Err(error)) if is_passing(&error) => 0,
        Some(Err(_)) => {
            *writer = None;
            bytes.len()
        }
        None => bytes.len(),
    }
}
