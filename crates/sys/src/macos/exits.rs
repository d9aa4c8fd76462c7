//! Watching for a process's end.

use super::libproc;
use super::queue::Queue;
use crate::Pid;
use rustix::event::kqueue::{EventFilter, ProcessEvents, UserDefinedFlags, UserFlags};
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};

pub struct ExitDescriptor(Queue);

pub fn watch_exit(pid: Pid) -> io::Result<ExitDescriptor> {
    libproc::summary(pid).ok_or(Errno::SRCH)?;
    Ok(ExitDescriptor(queue_for(pid)?))
}

fn queue_for(pid: Pid) -> Result<Queue, Errno> {
    let pid = rustix::process::Pid::from_raw(pid.into()).ok_or(Errno::INVAL)?;
    let queue = Queue::new()?;
    // SAFETY: neither filter holds a descriptor.
    unsafe {
        match queue.add(EventFilter::Proc { pid, flags: ProcessEvents::EXIT }) {
            // One that has ended cannot be watched, even as a zombie.
            Err(Errno::SRCH) => {
                for flags in [UserFlags::empty(), UserFlags::TRIGGER] {
                    let user_flags = UserDefinedFlags::new(0);
                    queue.add(EventFilter::User { ident: 0, flags, user_flags })?;
                }
            }
            added => added?,
        }
    }
    Ok(queue)
}

impl AsFd for ExitDescriptor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}
