//! A client's side of the conversation: numbering its requests, and finding their replies.

use super::{Link, Numbered, REPLY_TIMEOUT, Reply, Request, RequestId, STATE_LINE};
use crate::JobDir;
use crate::state::State;
use std::collections::VecDeque;
use std::io;
use std::time::Instant;
use xjob_sys::poll::{Poll, is_due};
use xjob_sys::socket::Stream;

/// Why a request has no reply.
#[derive(Debug)]
pub enum NoAnswer {
    /// No supervisor listens, or it has closed the connection.
    Gone,
    TimedOut,
    Failed(io::Error),
}

pub struct Connection {
    link: Link,
    newest: RequestId,
    replies: VecDeque<Numbered<Reply>>,
    state: Option<Box<State>>,
}

impl Connection {
    pub fn over(stream: Stream) -> Self {
        let (link, newest) = (Link::new(stream), RequestId::LAUNCH);
        Self { link, newest, replies: VecDeque::new(), state: None }
    }

    /// `None` when no supervisor listens any more.
    pub fn open(dir: &JobDir) -> io::Result<Option<Self>> {
        use io::ErrorKind::{ConnectionRefused, NotFound};
        match Stream::connect(&dir.socket()) {
            Ok(stream) => Ok(Some(Self::over(stream))),
            Err(error) if matches!(error.kind(), NotFound | ConnectionRefused) => Ok(None),
            // A sandbox that forbids connecting has kept the supervisor from listening too.
            Err(_) if dir.socket().try_exists().is_ok_and(|exists| !exists) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Makes one request, on a connection of its own.
    pub fn ask_once(dir: &JobDir, request: Request) -> Result<Reply, NoAnswer> {
        Self::open(dir).map_err(NoAnswer::Failed)?.ok_or(NoAnswer::Gone)?.ask(request)
    }

    pub fn ask(&mut self, request: Request) -> Result<Reply, NoAnswer> {
        let id = self.send(request);
        self.await_reply(id, Instant::now().checked_add(REPLY_TIMEOUT))
    }

    pub fn send(&mut self, request: Request) -> RequestId {
        self.newest = RequestId(self.newest.0 + 1);
        self.link.send(&Numbered { request_id: self.newest, message: request });
        self.newest
    }

    pub fn await_reply(
        &mut self,
        id: RequestId,
        deadline: Option<Instant>,
    ) -> Result<Reply, NoAnswer> {
        loop {
            self.exchange();
            match self.take_reply(id) {
                Some(reply) => return Ok(reply),
                None => self.block(deadline)?,
            }
        }
    }

    /// Returns whether the supervisor has left by the deadline.
    pub fn await_close(&mut self, deadline: Option<Instant>) -> bool {
        while self.block(deadline).is_ok() {
            self.exchange();
        }
        self.is_closed()
    }

    fn block(&self, deadline: Option<Instant>) -> Result<(), NoAnswer> {
        if self.is_closed() {
            return Err(NoAnswer::Gone);
        } else if is_due(deadline) {
            return Err(NoAnswer::TimedOut);
        }
        let mut poll = Poll::new();
        self.enlist(&mut poll, || ());
        poll.wait(deadline).map(drop).map_err(NoAnswer::Failed)
    }

    /// The label is reported when [`Self::exchange`] has something to do.
    pub fn enlist<'a, Label>(&'a self, poll: &mut Poll<'a, Label>, label: impl Fn() -> Label) {
        self.link.enlist(poll, label);
    }

    /// Sends what there is room for, and takes in all that has arrived.
    pub fn exchange(&mut self) {
        while self.link.exchange() {}
        // A line that is not understood here answers nothing that this client has asked.
        while let Some(line) = self.link.next_line() {
            match line.strip_prefix(STATE_LINE) {
                Some(state) => {
                    self.state = serde_json::from_slice(state).ok().or(self.state.take())
                }
                None => self.replies.extend(serde_json::from_slice(&line)),
            }
        }
    }

    pub fn take_reply(&mut self, id: RequestId) -> Option<Reply> {
        let position = self.replies.iter().position(|reply| reply.request_id == id)?;
        self.replies.remove(position).map(|reply| reply.message)
    }

    /// The oldest reply that has not been taken, whichever request it answers.
    pub fn next_reply(&mut self) -> Option<Numbered<Reply>> {
        self.replies.pop_front()
    }

    /// The newest state that the supervisor has sent since the last call.
    pub fn take_state(&mut self) -> Option<Box<State>> {
        self.state.take()
    }

    pub fn is_closed(&self) -> bool {
        self.link.is_closed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_reply_is_not_taken_for_the_answer_to_a_later_request() {
        let (near, far) = Stream::pair().unwrap();
        let (mut client, mut supervisor) = (Connection::over(near), Link::new(far));
        let (first, second) = (client.send(Request::Reload), client.send(Request::Release));
        supervisor.send(&Numbered { request_id: first, message: Reply::refusal("late") });
        supervisor.send_state(&State::default());
        supervisor.send(&Numbered { request_id: second, message: Reply::Done });
        drop(supervisor);

        assert!(matches!(client.await_reply(second, None), Ok(Reply::Done)));
        assert!(matches!(client.await_reply(second, None), Err(NoAnswer::Gone)));
        assert!(matches!(client.take_reply(first), Some(Reply::Refused { .. })));
        assert!(client.take_state().is_some());
    }
}
