//! The standard streams as descriptors.

use crate::Pid;
use crate::poll::Source;
use crate::stdio::{FileKind, Streams};
use rustix::fs::{FileType, fstat};
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;

impl Streams {
    pub const STANDARD: Self = Self {
        input: Source(rustix::stdio::stdin()),
        output: Source(rustix::stdio::stdout()),
        errors: Source(rustix::stdio::stderr()),
    };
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

    /// The process that made this pipe, which only Windows records.
    pub fn maker(self) -> Option<Pid> {
        None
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

/// The keyboard and the screen of the person at this process's terminal, whatever its streams are.
pub fn open_terminal() -> Option<(impl Read, impl Write)> {
    let terminal = File::options().read(true).write(true).open("/dev/tty").ok();
    let terminal = terminal.filter(|it| crate::descriptors::is_in_foreground(it))?;
    Some((terminal.try_clone().ok()?, terminal))
}
