//! Waking any number of unknown listeners.
//!
//! Each listener waits for a client at an instance of one pipe, which is named after the bell's
//! file. To ring is to connect until no instance is left.

use super::files::identity;
use super::named_pipe::{self, Direction, Instance};
use super::pipe::{Reader, Writer};
use super::security::Private;
use crate::poll::{Pollable, Source};
use std::fs::File;
use std::io;
use std::path::Path;

/// A listener that has woken may be back before the ring is over.
const MOST_LISTENERS: usize = 1024;

/// Readable from the first ring after it was made. Make another to hear the next.
pub struct Bell(Instance);

impl Bell {
    pub fn listen(path: &Path) -> io::Result<Self> {
        let name = name_of(&crate::files::open_private(File::options().append(true), path)?)?;
        let pipe = named_pipe::create(&name, Direction::In, false, &Private::object()?)?;
        Instance::listen(pipe).map(Self)
    }

    /// Returns whether anyone was listening.
    pub fn ring(path: &Path) -> bool {
        let Ok(name) = File::open(path).and_then(|file| name_of(&file)) else { return false };
        let mut tries = std::iter::repeat_with(|| named_pipe::open(&name, Direction::In, false));
        // One that has been rung already is busy, and is about to listen again.
        let is_unknown = |error: io::Error| error.kind() == io::ErrorKind::NotFound;
        let is_heard = !tries.next().is_some_and(|first| first.is_err_and(is_unknown));
        tries
            .take(if is_heard { MOST_LISTENERS } else { 0 })
            .take_while(Result::is_ok)
            .for_each(drop);
        is_heard
    }
}

fn name_of(file: &File) -> io::Result<String> {
    let (volume, index) = identity(file)?;
    Ok(format!("{}bell-{volume:x}-{index:x}", named_pipe::PREFIX))
}

impl Pollable for Bell {
    fn source(&self) -> Source<'_> {
        self.0.connected.source()
    }
}

/// Only named terminals need FIFOs, and Windows has neither.
pub fn fifo_to_read(_path: &Path) -> io::Result<Reader> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn fifo_to_write(_path: &Path) -> io::Result<Writer> {
    Err(io::ErrorKind::Unsupported.into())
}
