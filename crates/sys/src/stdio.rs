//! This process's standard streams, without the standard library's buffers.

use crate::poll::Source;

pub use crate::system::stdio::*;

#[derive(Clone, Copy)]
pub struct Streams {
    pub input: Source<'static>,
    pub output: Source<'static>,
    pub errors: Source<'static>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Terminal,
    Pipe,
    Socket,
    Regular,
    Other,
}
