//! Waiting until something could be read or written, on a system that only tells when it has been.
//!
//! A read of no bytes ends when a pipe has some, and takes none. So each wait starts such reads,
//! and cancels them when it is over.

use super::console;
use super::named_pipe::{Operation, peek};
use super::poll::Awaitable;
use super::win32::{self, Event, is_signalled, raw};
use crate::poll::{Interest, Source, earliest, is_due};
use crate::stdio::FileKind;
use std::io;
use std::os::windows::io::{AsHandle, BorrowedHandle, OwnedHandle};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};
use windows_sys::Win32::Foundation::{HANDLE, WAIT_FAILED};
use windows_sys::Win32::System::IO::{CancelIoEx, CancelSynchronousIo};
use windows_sys::Win32::System::Threading::WaitForMultipleObjects;

/// `MAXIMUM_WAIT_OBJECTS`. All pipes count as one.
const MOST_OBJECTS: usize = 64;
/// How often the objects past that limit are looked at.
const OVERFLOW_INTERVAL: Duration = Duration::from_millis(20);

/// For each source, whether it is ready.
pub fn wait(
    wanted: &[(Awaitable, Interest)],
    deadline: Option<Instant>,
) -> io::Result<impl Iterator<Item = bool>> {
    loop {
        let ready: Vec<bool> =
            wanted.iter().map(|&(it, interest)| is_ready(it, interest)).collect();
        if ready.contains(&true) || is_due(deadline) {
            return Ok(ready.into_iter());
        }
        await_change(wanted, deadline)?;
    }
}

fn is_ready(source: Awaitable, interest: Interest) -> bool {
    let has_bytes = |pipe: BorrowedHandle| !matches!(peek(&pipe), Ok(0));
    match (source, interest) {
        (Awaitable::Never, _) => false,
        (Awaitable::Object(object), _) => is_signalled(&object),
        (Awaitable::Pipe(end), Interest::Readable) => has_bytes(end.as_handle()),
        (Awaitable::Pipe(end), Interest::Writable) => {
            end.room().is_none_or(|it| is_signalled(&*it))
        }
        (Awaitable::Pipe(end), Interest::Closed) => peek(end).is_err(),
        (Awaitable::Standard(stream), Interest::Closed) => {
            stream.closed().is_some_and(is_signalled)
        }
        (Awaitable::File(_), Interest::Closed) => false,
        (_, Interest::Writable) => true,
        (_, Interest::Readable) => match (source.handle(), Source(source).kind()) {
            (Some(pipe), FileKind::Pipe) => has_bytes(pipe),
            (Some(keyboard), FileKind::Terminal) => console::has_keys(keyboard),
            _ => true,
        },
    }
}

/// It may return though nothing is ready.
fn await_change(wanted: &[(Awaitable, Interest)], mut deadline: Option<Instant>) -> io::Result<()> {
    let bytes_came = Arc::new(Event::new()?);
    let mut objects: Vec<HANDLE> = vec![raw(&*bytes_came)];
    let (mut reads, mut threads, mut rooms) = (Vec::new(), Vec::new(), Vec::new());
    for &(source, interest) in wanted {
        match (source, interest) {
            (Awaitable::Object(object), _) => objects.push(raw(&object)),
            (Awaitable::Pipe(end), Interest::Readable) => {
                // SAFETY: the pipe is borrowed for longer than this function runs.
                match unsafe { Operation::await_bytes(end.as_handle(), bytes_came.clone()) } {
                    Ok(read) => reads.push(read),
                    Err(_) if is_ready(source, interest) => return Ok(()),
                    Err(error) => return Err(error),
                }
            }
            (Awaitable::Pipe(end), Interest::Writable) => rooms.extend(end.room()),
            (Awaitable::Standard(stream), Interest::Closed) => {
                objects.extend(stream.closed().map(raw))
            }
            (_, Interest::Readable) => match (source.handle(), Source(source).kind()) {
                (Some(pipe), FileKind::Pipe) => threads.push(BlockedRead::start(pipe)?),
                (keyboard, _) => objects.extend(keyboard.as_ref().map(raw)),
            },
            _ => {}
        }
    }
    // Each read resets the event as it starts, and so may hide that an earlier one is over.
    if reads.iter().any(|read| read.outcome(false).is_some()) {
        return Ok(());
    }
    objects
        .extend(rooms.iter().map(|it| raw(&**it)).chain(threads.iter().map(|it| raw(&it.thread))));
    // The same handle may not be given twice.
    objects[1..].sort_unstable();
    objects.dedup();
    if objects.len() > MOST_OBJECTS {
        objects.truncate(MOST_OBJECTS);
        deadline = earliest([deadline, Some(Instant::now() + OVERFLOW_INTERVAL)]);
    }
    let limit = win32::milliseconds_until(deadline);
    // SAFETY: every handle is borrowed or owned for longer than the call takes.
    match unsafe { WaitForMultipleObjects(objects.len() as u32, objects.as_ptr(), 0, limit) } {
        WAIT_FAILED => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// A thread that ends when another program's pipe has bytes. Such a pipe makes every read block.
struct BlockedRead {
    pipe: Arc<OwnedHandle>,
    thread: JoinHandle<()>,
}

impl BlockedRead {
    fn start(pipe: BorrowedHandle) -> io::Result<Self> {
        let (pipe, event) = (Arc::new(pipe.try_clone_to_owned()?), Arc::new(Event::new()?));
        let own = pipe.clone();
        let read = move || {
            // SAFETY: the thread keeps the pipe open until after the call.
            let read = unsafe { Operation::await_bytes(own.as_handle(), event) };
            drop(read.map(|read| read.outcome(true)));
        };
        Ok(Self { pipe, thread: std::thread::Builder::new().stack_size(64 << 10).spawn(read)? })
    }
}

impl Drop for BlockedRead {
    fn drop(&mut self) {
        // The read may not have begun yet, and then there is nothing to cancel.
        let mut until = Instant::now();
        while !win32::is_signalled_by(&self.thread, Some(until)) {
            // SAFETY: both handles are open. The second call is for a pipe that is overlapped.
            unsafe {
                CancelSynchronousIo(raw(&self.thread));
                CancelIoEx(raw(&*self.pipe), std::ptr::null());
            }
            until = Instant::now() + Duration::from_millis(1);
        }
    }
}
