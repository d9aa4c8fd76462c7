//! Files with owners, modes and advisory locks.

use crate::files::{AtOffset, Lock, Ownership};
use rustix::fs::{Access, CWD, RenameFlags};
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, FileExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

pub use crate::platform::punch_hole;
pub use std::env::current_dir as current_folder;
pub use std::fs::{read, remove_file, rename};

pub const NULL_DEVICE: &str = "/dev/null";
/// Whether a folder can be renamed while a file in it is open.
pub const RENAMES_OPEN_FOLDERS: bool = true;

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

pub fn ownership(file: &Metadata) -> Option<Ownership> {
    Some(Ownership { user: file.uid(), mode: file.mode() & 0o777 })
}

/// Whether it is this user's folder, no link, and closed to everyone else.
pub fn is_private_folder(path: &Path) -> io::Result<bool> {
    let it = path.symlink_metadata()?;
    Ok(it.is_dir() && it.uid() == crate::process::user_id() && it.mode() & 0o077 == 0)
}

pub fn others_can_write(path: &Path) -> io::Result<bool> {
    Ok(path.metadata()?.mode() & 0o022 != 0)
}

/// Holes do not count.
pub fn bytes_on_disk(_path: &Path, file: &Metadata) -> u64 {
    file.blocks() * 512
}

/// False once an open file has been removed or replaced.
pub fn has_name(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.nlink() > 0)
}

/// Unlike the time of its last write, a rename or a copy that keeps times moves this too.
pub fn changed_at(file: &Metadata) -> SystemTime {
    let (seconds, nanos) = (file.ctime().try_into(), file.ctime_nsec().try_into());
    let since = Duration::new(seconds.unwrap_or(0), nanos.unwrap_or(0));
    SystemTime::UNIX_EPOCH
        .checked_add(since)
        .max(file.modified().ok())
        .unwrap_or(SystemTime::UNIX_EPOCH)
}

/// The one path of a file, with no link in it.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize()
}

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// If there is no such file, it is made for this user alone.
pub fn open_private(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    options.create(true).mode(0o600).open(path)
}

/// With `with_parents`, those that are missing are made too, and it may exist already.
pub fn create_private_folder(path: &Path, with_parents: bool) -> io::Result<()> {
    DirBuilder::new().mode(0o700).recursive(with_parents).create(path)
}

/// Whether the lock was free, and is now held until `file` closes.
pub fn try_lock(file: &File, lock: Lock) -> io::Result<bool> {
    let attempt = match lock {
        Lock::Shared => fs2::FileExt::try_lock_shared(file),
        Lock::Exclusive => fs2::FileExt::try_lock_exclusive(file),
    };
    match attempt {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
        attempt => attempt.map(|()| true),
    }
}

/// For a file that another process has locked exclusively, passed to this one, and still has open.
/// Here the lock has come with it.
pub fn take_over_lock(_file: &File) -> io::Result<()> {
    Ok(())
}

/// The other half of [`take_over_lock`].
pub fn hand_over_lock(_file: File) -> io::Result<()> {
    Ok(())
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

/// The files that a command with this path may mean, the likeliest first.
pub fn program_files(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    std::iter::once(path)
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
