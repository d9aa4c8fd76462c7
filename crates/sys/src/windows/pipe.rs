//! Pipes that can be polled.

use super::named_pipe::{self, Direction, End};
use super::poll::Awaitable;
use crate::poll::{Pollable, Source};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::OwnedHandle;

pub struct Reader(End);
pub struct Writer(End);

macro_rules! is_a_pipe_end {
    ($($name:ty),*) => {$(
        impl From<OwnedHandle> for $name {
            fn from(handle: OwnedHandle) -> Self {
                Self(handle.into())
            }
        }

        impl From<$name> for OwnedHandle {
            fn from(end: $name) -> Self {
                end.0.into()
            }
        }

        impl Pollable for $name {
            fn source(&self) -> Source<'_> {
                Source(Awaitable::Pipe(&self.0))
            }
        }
    )*};
}
is_a_pipe_end!(Reader, Writer);

/// Both ends are for xjob's own processes, and block until they are told otherwise.
pub fn pair() -> io::Result<(Reader, Writer)> {
    named_pipe::pair(Direction::In, true).map(|(near, far)| (Reader(near), far.into()))
}

/// For another program's output. The reader does not block.
pub fn from_child() -> io::Result<(Reader, PipeWriter)> {
    let (near, far) = named_pipe::pair(Direction::In, false)?;
    near.stop_blocking();
    Ok((Reader(near), far.into()))
}

/// For another program's input. The writer does not block.
pub fn to_child() -> io::Result<(PipeReader, Writer)> {
    let (near, far) = named_pipe::pair(Direction::Out, false)?;
    near.stop_blocking();
    Ok((far.into(), Writer(near)))
}

impl Writer {
    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }
}

impl Read for &Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
