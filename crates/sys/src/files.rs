//! File operations that the standard library lacks, or does differently on each system.

use std::io;

pub use crate::system::files::*;

/// Reading and writing at an offset, whatever position others have given the file.
pub trait AtOffset {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
}

/// A lock on a whole file. It keeps out other locks, and never a reader or a writer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Shared,
    Exclusive,
}

/// A file's owner and mode, where the system has such.
pub struct Ownership {
    pub user: u32,
    pub mode: u32,
}
