//! File operations that the standard library lacks.

use rustix::fs::{Access, CWD, RenameFlags};
use std::io;
use std::path::Path;

pub use crate::platform::punch_hole;

/// Swaps two names atomically. Unlike a rename over a file, it does not make ext4 start writing.
pub fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    Ok(rustix::fs::renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

pub fn is_executable(path: &Path) -> bool {
    rustix::fs::access(path, Access::EXEC_OK).is_ok() && path.is_file()
}

/// Fails unless `path` is a folder that a process can work in.
pub fn check_enterable(path: &Path) -> io::Result<()> {
    Ok(rustix::fs::access(path.join("."), Access::EXEC_OK)?)
}

/// Whether the system refused to run a file because it is neither a binary nor a `#!` script.
pub fn is_unknown_format(error: &io::Error) -> bool {
    error.raw_os_error() == Some(libc::ENOEXEC)
}
