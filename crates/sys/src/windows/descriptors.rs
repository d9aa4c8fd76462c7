//! Pipes, and the handles that a process inherits.

use super::poll::Awaitable;
use super::stdio::Standard;
use super::win32::raw;
use super::{console, files, named_pipe};
use crate::poll::Pollable;
use crate::stdio::FileKind;
use std::io::{self, Seek, Write};
use windows_sys::Win32::Foundation::{CloseHandle, CompareObjectHandles};
use windows_sys::Win32::System::Console::SetStdHandle;

/// A detached process is given only the handles that it needs, so there is nothing to close.
pub fn close_inherited() -> io::Result<()> {
    Ok(())
}

/// Leaves this process with no stdin, stdout or stderr.
pub fn release_standard_streams() {
    let mut handles: Vec<_> =
        Standard::ALL.iter().flat_map(|it| it.handle()).map(|it| raw(&it)).collect();
    handles.sort_unstable();
    handles.dedup();
    // SAFETY: no Rust value owns the standard handles, and each is closed once.
    unsafe {
        Standard::ALL.iter().for_each(|it| _ = SetStdHandle(it.number(), std::ptr::null_mut()));
        handles.into_iter().for_each(|handle| _ = CloseHandle(handle));
    }
}

/// It works only for a pipe from [`crate::pipe`].
pub fn set_nonblocking(pipe: impl Pollable) -> io::Result<()> {
    let Awaitable::Pipe(end) = pipe.source().0 else {
        return Err(io::ErrorKind::Unsupported.into());
    };
    end.stop_blocking();
    Ok(())
}

pub fn bytes_waiting(source: impl Pollable) -> u64 {
    let source = source.source();
    let left = |mut file: &std::fs::File| {
        file.metadata().ok()?.len().checked_sub(file.stream_position().ok()?)
    };
    let waiting = match source.0 {
        Awaitable::Pipe(end) => named_pipe::peek(end).ok().map(u64::from),
        _ if source.kind() == FileKind::Regular => source.with_file(left).flatten(),
        _ => source.ask(|pipe| named_pipe::peek(pipe).ok().map(u64::from)),
    };
    waiting.unwrap_or(0)
}

/// A pipe has no number here.
pub fn inode(_pipe: impl Pollable) -> Option<u64> {
    None
}

/// A pipe keeps the size that it was made with.
pub fn grow_pipe(_pipe: impl Pollable, _bytes: usize) {}

pub fn are_one_file(first: impl Pollable, second: impl Pollable) -> bool {
    let (first, second) = (first.source(), second.source());
    let [one, other] = [first, second].map(|it| move || it.with_file(files::identity)?.ok());
    match (first.kind(), second.kind(), first.0.handle().zip(second.0.handle())) {
        (FileKind::Terminal, FileKind::Terminal, _) => true,
        (FileKind::Regular, FileKind::Regular, _) => one().is_some_and(|it| Some(it) == other()),
        // SAFETY: both handles are open.
        (.., Some((first, second))) => unsafe {
            CompareObjectHandles(raw(&first), raw(&second)) != 0
        },
        (.., None) => false,
    }
}

/// Writes everything. A console is given the bytes as UTF-8 text, whatever its code page.
pub fn write_fully(target: impl Pollable, bytes: &[u8]) -> io::Result<()> {
    let target = target.source();
    match target.0 {
        Awaitable::Standard(stream) if target.is_terminal() => console::write(stream, bytes),
        _ => target.with_file(|mut file| file.write_all(bytes)).unwrap_or(Ok(())),
    }
}

/// A process may have millions of handles.
pub fn raise_limit() {}

/// Every process of a console may read it.
pub fn is_in_foreground(terminal: impl Pollable) -> bool {
    terminal.source().is_terminal()
}

/// Whether the other end of a pipe is still there.
pub fn is_open(pipe: impl Pollable) -> bool {
    pipe.source().0.handle().is_some_and(|pipe| named_pipe::peek(&pipe).is_ok())
}
