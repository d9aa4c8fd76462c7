//! Pipes that can be polled.

use crate::descriptors::set_nonblocking;
use std::io::{self, PipeReader, PipeWriter};

pub type Reader = PipeReader;
pub type Writer = PipeWriter;

/// Both ends are for xjob's own processes, and block until they are told otherwise.
pub fn pair() -> io::Result<(Reader, Writer)> {
    io::pipe()
}

/// For another program's output. The reader does not block.
pub fn from_child() -> io::Result<(Reader, PipeWriter)> {
    let (reader, writer) = io::pipe()?;
    set_nonblocking(&reader).map(|()| (reader, writer))
}

/// For another program's input. The writer does not block.
pub fn to_child() -> io::Result<(PipeReader, Writer)> {
    let (reader, writer) = io::pipe()?;
    set_nonblocking(&writer).map(|()| (reader, writer))
}
