//! This process's standard streams, without the standard library's buffers.

use crate::poll::Source;
use rustix::fs::{FileType, fstat};
use std::io;
use std::os::fd::AsFd;

#[derive(Clone, Copy)]
pub struct Streams {
    pub input: Source<'static>,
    pub output: Source<'static>,
    pub errors: Source<'static>,
}

impl Streams {
    pub const STANDARD: Self = Self {
        input: Source(rustix::stdio::stdin()),
        output: Source(rustix::stdio::stdout()),
        errors: Source(rustix::stdio::stderr()),
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    Terminal,
    Pipe,
    Socket,
    Regular,
    Other,
}

impl Source<'_> {
    pub fn kind(self) -> FileKind {
        match fstat(self).map(|stat| FileType::from_raw_mode(stat.st_mode)) {
            Ok(FileType::Fifo) => FileKind::Pipe,
            Ok(FileType::Socket) => FileKind::Socket,
            Ok(FileType::RegularFile) => FileKind::Regular,
            _ if self.is_terminal() => FileKind::Terminal,
            _ => FileKind::Other,
        }
    }

    /// Another handle of the same open file, which no program inherits.
    pub fn duplicate(self) -> io::Result<std::fs::File> {
        self.0.try_clone_to_owned().map(Into::into)
    }

    pub fn is_terminal(self) -> bool {
        rustix::termios::isatty(self)
    }
}

impl io::Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(rustix::io::retry_on_intr(|| rustix::io::read(self.as_fd(), &mut *buffer))?)
    }
}
