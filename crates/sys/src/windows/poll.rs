//! The kinds of thing that can be waited on.

use super::named_pipe::End;
use super::stdio::Standard;
use super::win32::Event;
use crate::poll::{Pollable, Source};
use std::os::windows::io::{AsHandle, BorrowedHandle};

#[derive(Clone, Copy)]
pub enum Awaitable<'a> {
    /// A pipe of xjob's own making.
    Pipe(&'a End),
    /// A file, or another program's pipe.
    File(BorrowedHandle<'a>),
    Standard(Standard),
    /// An event or a process.
    Object(BorrowedHandle<'a>),
    Never,
}

impl<'a> Awaitable<'a> {
    pub fn handle(self) -> Option<BorrowedHandle<'a>> {
        match self {
            Self::Pipe(end) => Some(end.as_handle()),
            Self::File(handle) | Self::Object(handle) => Some(handle),
            Self::Standard(stream) => stream.handle(),
            Self::Never => None,
        }
    }
}

impl<T: Pollable> Pollable for &T {
    fn source(&self) -> Source<'_> {
        T::source(self)
    }
}

impl Pollable for Source<'_> {
    fn source(&self) -> Source<'_> {
        *self
    }
}

impl Pollable for Event {
    fn source(&self) -> Source<'_> {
        Source(Awaitable::Object(self.as_handle()))
    }
}

impl Pollable for std::fs::File {
    fn source(&self) -> Source<'_> {
        Source(Awaitable::File(self.as_handle()))
    }
}

impl Pollable for std::io::Stdin {
    fn source(&self) -> Source<'_> {
        Source(Awaitable::Standard(Standard::Input))
    }
}

impl Pollable for std::io::Stdout {
    fn source(&self) -> Source<'_> {
        Source(Awaitable::Standard(Standard::Output))
    }
}

impl Pollable for std::io::Stderr {
    fn source(&self) -> Source<'_> {
        Source(Awaitable::Standard(Standard::Errors))
    }
}
