//! A FIFO's hang-up lasts here for as long as any reader stays, so a new listener would hear an
//! old ring. A ring therefore also touches the FIFO, and that is what listeners wait for.

use super::queue::Queue;
use rustix::event::kqueue::{EventFilter, VnodeEvents};
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

pub struct Ear {
    queue: Queue,
    _fifo: OwnedFd,
}

pub fn listen(fifo: OwnedFd) -> io::Result<Ear> {
    let queue = Queue::new()?;
    let touches = EventFilter::Vnode { vnode: fifo.as_raw_fd(), flags: VnodeEvents::ATTRIBUTES };
    // SAFETY: the FIFO is kept beside the queue, and closed after it.
    unsafe { queue.add(touches) }?;
    Ok(Ear { queue, _fifo: fifo })
}

pub fn ring(fifo: OwnedFd) {
    // SAFETY: the descriptor is open, and a null pointer stands for the present time.
    unsafe { libc::futimes(fifo.as_raw_fd(), std::ptr::null()) };
}

impl AsFd for Ear {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.queue.as_fd()
    }
}
