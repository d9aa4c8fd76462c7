//! Lines in both directions over a socket. Nothing blocks, and no line is cut or dropped.

use super::STATE_LINE;
use crate::state::State;
use crate::store::json_line;
use serde::Serialize;
use std::collections::VecDeque;
use std::io::{self, Read, Write};
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::socket::Stream;

/// A peer that leaves this much unread, or sends a line this long, is cut off. It sees that.
const MOST_BUFFERED: usize = 64 << 20;

/// One end of a connection.
pub struct Link {
    stream: Stream,
    /// What the socket has had no room for yet.
    unsent: VecDeque<u8>,
    received: VecDeque<u8>,
    /// No line ends among this many bytes of `received`.
    searched: usize,
    is_closed: bool,
}

impl Link {
    pub fn new(stream: Stream) -> Self {
        let (unsent, received) = Default::default();
        Self { stream, unsent, received, searched: 0, is_closed: false }
    }

    pub fn send(&mut self, message: &impl Serialize) {
        self.send_after(b"", message);
    }

    pub fn send_state(&mut self, state: &State) {
        self.send_after(STATE_LINE, state);
    }

    fn send_after(&mut self, prefix: &[u8], message: &impl Serialize) {
        match json_line(message) {
            Ok(line) if self.unsent.len() < MOST_BUFFERED => {
                self.unsent.extend(prefix.iter().chain(&line));
                self.flush();
            }
            _ => self.is_closed = true,
        }
    }

    /// Tells the peer to look again. It will do that anyway if it has yet to get something else.
    pub fn notify(&mut self) {
        if self.unsent.is_empty() {
            self.unsent.push_back(b'\n');
            self.flush();
        }
    }

    pub fn has_unsent(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// The label is reported when [`Self::exchange`] has something to do.
    pub fn enlist<'a, Label>(&'a self, poll: &mut Poll<'a, Label>, label: impl Fn() -> Label) {
        poll.readable(label(), self.stream.source());
        if self.has_unsent() {
            poll.writable(label(), self.stream.source());
        }
    }

    fn flush(&mut self) {
        while self.has_unsent() {
            match (&self.stream).write(self.unsent.as_slices().0) {
                Ok(written) => drop(self.unsent.drain(..written)),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => return,
                // The peer has gone. What it sent before that can still be read.
                Err(_) => self.unsent.clear(),
            }
        }
    }

    /// Sends what there is room for, and takes in some of what has arrived. Says whether more may have.
    pub fn exchange(&mut self) -> bool {
        self.flush();
        let mut buffer = [0; 16 << 10];
        match (&self.stream).read(&mut buffer) {
            Ok(length @ 1..) if self.received.len() < MOST_BUFFERED => {
                self.received.extend(&buffer[..length]);
                return true;
            }
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
            _ => self.is_closed = true,
        }
        false
    }

    /// The next whole line that is not empty, without its end.
    pub fn next_line(&mut self) -> Option<Vec<u8>> {
        while self.received.pop_front_if(|byte| *byte == b'\n').is_some() {}
        let unsearched = self.received.range(self.searched..).position(|&byte| byte == b'\n');
        let end = unsearched.map(|at| self.searched + at);
        self.searched = if end.is_some() { 0 } else { self.received.len() };
        Some(self.received.drain(..end?).collect())
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pair() -> (Link, Link) {
        let (near, far) = Stream::pair().unwrap();
        (Link::new(near), Link::new(far))
    }

    fn deliver(sender: &mut Link, receiver: &mut Link) -> Vec<String> {
        let mut lines = Vec::new();
        while receiver.exchange() || sender.has_unsent() {
            sender.exchange();
            lines.extend(std::iter::from_fn(|| receiver.next_line()));
        }
        lines.iter().map(|line| serde_json::from_slice(line).unwrap()).collect()
    }

    #[test]
    fn messages_larger_than_the_socket_arrive_whole_and_in_order() {
        let (mut sender, mut receiver) = pair();
        let messages = ["a".repeat(1 << 20), "b".into(), "c".repeat(300_000)];
        messages.iter().for_each(|message| sender.send(message));
        assert!(sender.has_unsent());
        assert_eq!(deliver(&mut sender, &mut receiver), messages);
    }

    #[test]
    fn notices_for_a_peer_that_does_not_read_are_merged_and_crowd_out_no_message() {
        let (mut sender, mut receiver) = pair();
        (0..1_000_000).for_each(|_| sender.notify());
        assert!(sender.unsent.len() <= 1);
        sender.send(&"met");
        assert_eq!(deliver(&mut sender, &mut receiver), ["met"]);
    }

    #[test]
    fn what_a_peer_sent_before_it_left_can_be_read() {
        let (mut sender, mut receiver) = pair();
        sender.send(&"stop");
        drop(sender);
        receiver.notify();
        while receiver.exchange() {}
        assert!(receiver.is_closed());
        assert_eq!(receiver.next_line().unwrap(), b"\"stop\"");
    }
}
