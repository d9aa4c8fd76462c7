//! File operations that the standard library lacks.

use rustix::fs::{Access, CWD, RenameFlags};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

pub use crate::platform::punch_hole;

/// Reading and writing at an offset, which moves no position that others share.
pub trait AtOffset {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize>;
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;
    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()>;
}

impl AtOffset for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        FileExt::read_at(self, buffer, offset)
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        FileExt::read_exact_at(self, buffer, offset)
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        FileExt::write_all_at(self, bytes, offset)
    }
}

/// What the standard library's metadata does not tell on every system.
pub trait FileFacts {
    fn owner(&self) -> u32;
    fn permission_bits(&self) -> u32;
    /// Holes do not count.
    fn bytes_on_disk(&self) -> u64;
    /// False once an open file has been removed or replaced.
    fn has_name(&self) -> bool;
    /// Unlike the time of its last write, a rename or a copy that keeps times moves this too.
    fn changed_at(&self) -> SystemTime;
}

impl FileFacts for Metadata {
    fn owner(&self) -> u32 {
        self.uid()
    }

    fn permission_bits(&self) -> u32 {
        self.mode() & 0o777
    }

    fn bytes_on_disk(&self) -> u64 {
        self.blocks() * 512
    }

    fn has_name(&self) -> bool {
        self.nlink() > 0
    }

    fn changed_at(&self) -> SystemTime {
        let (seconds, nanos) = (self.ctime().try_into(), self.ctime_nsec().try_into());
        let since = Duration::new(seconds.unwrap_or(0), nanos.unwrap_or(0));
        SystemTime::UNIX_EPOCH
            .checked_add(since)
            .max(self.modified().ok())
            .unwrap_or(SystemTime::UNIX_EPOCH)
    }
}

/// A file that these options make is for this user alone.
pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

pub fn private_folder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(0o700);
    builder
}

/// Removes a folder and all in it, even folders that have been made read-only.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    match fs::remove_dir_all(path) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {}
        removed => return removed,
    }
    let mut folders = vec![path.to_owned()];
    while let Some(folder) = folders.pop() {
        fs::set_permissions(&folder, Permissions::from_mode(0o700))?;
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            // A link to a folder does not count as one, so nothing outside is touched.
            folders.extend(entry.file_type()?.is_dir().then(|| entry.path()));
        }
    }
    fs::remove_dir_all(path)
}

/// Swaps two names atomically. Unlike a rename over a file, it does not make ext4 start writing.
pub fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    Ok(rustix::fs::renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

/// Whether two paths lead to one file or folder.
pub fn are_same(first: &Path, second: &Path) -> bool {
    let identity = |path: &Path| path.metadata().ok().map(|it| (it.dev(), it.ino()));
    identity(first).is_some_and(|it| Some(it) == identity(second))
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
