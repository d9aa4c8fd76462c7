//! A kqueue, which is readable while it holds an event.

use rustix::event::kqueue::{Event, EventFilter, EventFlags, kevent, kqueue};
use rustix::io::{FdFlags, Result, fcntl_setfd, retry_on_intr};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

pub struct Queue(pub OwnedFd);

impl Queue {
    pub fn new() -> Result<Self> {
        let queue = kqueue()?;
        fcntl_setfd(&queue, FdFlags::CLOEXEC)?;
        Ok(Self(queue))
    }

    /// # Safety
    ///
    /// A descriptor in the filter must stay open for as long as the queue is used.
    pub unsafe fn add(&self, filter: EventFilter) -> Result<()> {
        let change = Event::new(filter, EventFlags::ADD | EventFlags::CLEAR, std::ptr::null_mut());
        let no_room: &mut [Event] = &mut [];
        // SAFETY: the caller keeps the descriptor open.
        unsafe { kevent(&self.0, &[change], no_room, None) }.map(drop)
    }

    /// Does not block.
    pub fn take(&self, most: usize) -> Result<Vec<Event>> {
        let mut events = Vec::with_capacity(most);
        retry_on_intr(|| {
            let room = rustix::buffer::spare_capacity(&mut events);
            // SAFETY: those who added descriptors keep them open.
            unsafe { kevent(&self.0, &[], room, Some(Duration::ZERO)) }
        })?;
        Ok(events)
    }
}

impl AsFd for Queue {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
