//! A file that one process holds, and whose release others can wait for. Its death releases it too.
//!
//! The file is a FIFO, and its holder has the only write end.

use crate::bell::{fifo_to_read, fifo_to_write, open_to_read};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::path::Path;

/// Dropping it releases it.
pub struct Lease {
    _held: PipeWriter,
}

/// It becomes readable when the lease is released.
pub type Watch = PipeReader;

impl Lease {
    /// Makes the file.
    pub fn take(path: &Path) -> io::Result<Self> {
        // A FIFO can be opened for writing only while it has a reader.
        let _reader = fifo_to_read(path)?;
        Ok(Self { _held: fifo_to_write(path)? })
    }

    /// `None` if nobody holds it.
    pub fn watch(path: &Path) -> io::Result<Option<Watch>> {
        let mut pipe = open_to_read(path)?;
        match pipe.read(&mut [0; 64]) {
            Ok(0) => Ok(None),
            Err(error) if error.kind() != io::ErrorKind::WouldBlock => Err(error),
            _ => Ok(Some(pipe)),
        }
    }
}
