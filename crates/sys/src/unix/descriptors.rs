//! Pipes, and the descriptors a process inherits.

use crate::poll::Pollable;
use crate::{Ignore, platform};
use rustix::fs::fstat;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, AsRawFd, IntoRawFd, RawFd};

pub use platform::grow_pipe;

/// Closes what the caller left open above stderr. Everything this program opens itself is
/// close-on-exec, and nothing inherited can be, which tells the two apart.
pub fn close_inherited() -> io::Result<()> {
    let open: Vec<RawFd> = std::fs::read_dir(platform::OWN_DESCRIPTORS)?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    for descriptor in open.into_iter().filter(|&descriptor| descriptor > 2) {
        // SAFETY: no Rust value owns a descriptor without the close-on-exec flag.
        unsafe {
            if libc::fcntl(descriptor, libc::F_GETFD) == 0 {
                libc::close(descriptor);
            }
        }
    }
    Ok(())
}

/// Points stdin, stdout and stderr at the null device. It works even if no descriptor is free.
pub fn release_standard_streams() {
    let open = || File::options().read(true).write(true).open("/dev/null");
    let null = open().or_else(|_| {
        // SAFETY: no Rust value owns stdin, and its number is filled again at once.
        unsafe { libc::close(0) };
        open()
    });
    let Ok(null) = null.map(IntoRawFd::into_raw_fd) else { return };
    // SAFETY: no Rust value owns the standard streams, and `null` is ours alone.
    unsafe {
        (0..=2).filter(|&stream| stream != null).for_each(|stream| _ = libc::dup2(null, stream));
        if null > 2 {
            libc::close(null);
        }
    }
}

pub fn set_nonblocking(descriptor: impl AsFd) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(descriptor, true)?)
}

pub fn bytes_waiting(pipe: impl AsFd) -> u64 {
    rustix::io::ioctl_fionread(pipe).unwrap_or(0)
}

pub fn inode(descriptor: impl AsFd) -> Option<u64> {
    fstat(descriptor).ok().map(|stat| stat.st_ino)
}

pub fn are_one_file(first: impl AsFd, second: impl AsFd) -> bool {
    matches!((fstat(first), fstat(second)), (Ok(a), Ok(b)) if (a.st_dev, a.st_ino) == (b.st_dev, b.st_ino))
}

/// Writes everything, also to a descriptor that someone else has made non-blocking.
pub fn write_fully(descriptor: impl AsFd, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        match rustix::io::write(&descriptor, bytes) {
            Ok(written) => bytes = &bytes[written..],
            Err(rustix::io::Errno::INTR) => {}
            Err(rustix::io::Errno::AGAIN) => {
                let mut poll = crate::poll::Poll::new();
                poll.writable((), descriptor.source());
                poll.wait(None)?;
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Lets this process hold as many descriptors as the system allows it, to wait on many jobs.
/// Its children would inherit the limit, so it must start no job afterwards.
pub fn raise_limit() {
    use rustix::process::{Resource, getrlimit, setrlimit};
    let mut limit = getrlimit(Resource::Nofile);
    let most = limit.maximum.into_iter().chain(platform::MOST_DESCRIPTORS).min();
    limit.current = limit.current.zip(most).map(|(now, most)| now.max(most));
    setrlimit(Resource::Nofile, limit).ignore("running out of descriptors is an error of its own");
}

/// Whether this process may read the terminal without being suspended for it.
pub fn is_in_foreground(terminal: impl AsFd) -> bool {
    // SAFETY: these take and return integers. An id is 0 if it lies outside the pid namespace.
    unsafe { libc::tcgetpgrp(terminal.as_fd().as_raw_fd()) == libc::getpgrp() }
}

/// Whether the other end of a pipe is still there.
pub fn is_open(pipe: impl AsFd) -> bool {
    let mut poll = crate::poll::Poll::new();
    poll.closed((), pipe.source());
    poll.wait(Some(std::time::Instant::now())).is_ok_and(|closed| closed.is_empty())
}
