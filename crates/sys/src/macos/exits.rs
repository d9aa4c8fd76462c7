//! Watching for a process's end. A fork closes every kqueue in the child, where they are made anew.

use super::libproc;
use super::queue::Queue;
use crate::Pid;
use rustix::event::kqueue::{EventFilter, ProcessEvents, UserDefinedFlags, UserFlags};
use rustix::io::Errno;
use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, RawFd};
use std::sync::{Mutex, MutexGuard, PoisonError};

static WATCHES: Mutex<Vec<(RawFd, Pid)>> = Mutex::new(Vec::new());

pub struct ExitDescriptor(Queue);

fn watches() -> MutexGuard<'static, Vec<(RawFd, Pid)>> {
    WATCHES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn watch_exit(pid: Pid) -> io::Result<ExitDescriptor> {
    libproc::summary(pid).ok_or(Errno::SRCH)?;
    let queue = queue_for(pid)?;
    watches().push((queue.0.as_raw_fd(), pid));
    Ok(ExitDescriptor(queue))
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

/// Must come before the child opens anything, which could take a watch's number.
pub fn after_fork() -> io::Result<()> {
    for &(number, pid) in watches().iter() {
        let new = queue_for(pid)?.0.into_raw_fd();
        // SAFETY: `new` is ours alone, and `number` is free but still owned by its watch.
        let is_in_place = new == number
            || unsafe {
                libc::dup2(new, number) == number
                    && libc::fcntl(number, libc::F_SETFD, libc::FD_CLOEXEC) == 0
                    && libc::close(new) == 0
            };
        if !is_in_place {
            return Err(io::Error::last_os_error());
        }
    }
    Ok(())
}

impl AsFd for ExitDescriptor {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Drop for ExitDescriptor {
    fn drop(&mut self) {
        watches().retain(|&(number, _)| number != self.as_fd().as_raw_fd());
    }
}
