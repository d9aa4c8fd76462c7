//! Files with access lists, mandatory locks, and names that are busy while they are open.

use super::security::{Access, Private};
use super::win32::{self, check, is, raw, wide};
use crate::files::{AtOffset, Lock, Ownership};
use std::ffi::{OsStr, OsString};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::ops::Range;
use std::os::windows::fs::{FileExt, OpenOptionsExt};
use std::path::{Component, Path, PathBuf, Prefix};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant, SystemTime};
use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_INVALID_FUNCTION, ERROR_LOCK_VIOLATION, ERROR_NOT_SUPPORTED,
    ERROR_SHARING_VIOLATION, GENERIC_ALL, GENERIC_WRITE, GetLastError, SetLastError,
};
use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, CreateDirectoryW, CreateFileW, DELETE, FILE_APPEND_DATA,
    FILE_DELETE_CHILD, FILE_FLAG_BACKUP_SEMANTICS, FILE_READ_ATTRIBUTES, FILE_SHARE_DELETE,
    FILE_SHARE_READ, FILE_SHARE_WRITE, FILE_STANDARD_INFO, FILE_WRITE_DATA, FileStandardInfo,
    GetCompressedFileSizeW, GetFileInformationByHandle, GetFileInformationByHandleEx,
    INVALID_FILE_SIZE, LOCKFILE_EXCLUSIVE_LOCK, LOCKFILE_FAIL_IMMEDIATELY, LockFileEx, OPEN_ALWAYS,
    READ_CONTROL, UnlockFileEx, WRITE_DAC, WRITE_OWNER,
};
use windows_sys::Win32::System::IO::{DeviceIoControl, OVERLAPPED, OVERLAPPED_0_0};
use windows_sys::Win32::System::Ioctl::{FSCTL_SET_SPARSE, FSCTL_SET_ZERO_DATA};

pub const NULL_DEVICE: &str = "NUL";
/// Whether a folder can be renamed while a file in it is open.
pub const RENAMES_OPEN_FOLDERS: bool = false;

/// What a process can be started from. `PATHEXT` also lists documents, which only a shell opens.
const PROGRAM_ENDINGS: [&str; 4] = ["com", "exe", "bat", "cmd"];
/// Virus scanners and indexers open a new file for about this long at most.
const LONGEST_BUSY: Duration = Duration::from_millis(500);
/// A lock keeps others from reading and writing its bytes, so it is on bytes that no file has.
/// This is the upper half of their offset.
const LOCK_PLACE: u32 = 1 << 30;
/// An exclusive lock is on the first, a lock that was taken over on the second, and a shared one
/// on both.
const FIRST_BYTE: Range<u32> = 0..1;
const SECOND_BYTE: Range<u32> = 1..2;
const BOTH_BYTES: Range<u32> = 0..2;

impl AtOffset for File {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        self.seek_read(buffer, offset)
    }

    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        io::Read::read_exact(&mut Placed(self, offset), buffer)
    }

    fn write_all_at(&self, bytes: &[u8], offset: u64) -> io::Result<()> {
        io::Write::write_all(&mut Placed(self, offset), bytes)
    }
}

/// A file with a position of its own.
struct Placed<'f>(&'f File, u64);

impl io::Read for Placed<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.seek_read(buffer, self.1).inspect(|&length| self.1 += length as u64)
    }
}

impl io::Write for Placed<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.seek_write(bytes, self.1).inspect(|&length| self.1 += length as u64)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A path in the form in which a call takes one of any length.
fn verbatim(path: &Path) -> io::Result<Vec<u16>> {
    let path = std::path::absolute(path)?;
    let (prefix, skipped) = match path.components().next() {
        Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::Disk(_)) => (r"\\?\", 0),
        Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::UNC(..)) => (r"\\?\UNC", 1),
        _ => ("", 0),
    };
    Ok(prefix.encode_utf16().chain(wide(path).into_iter().skip(skipped)).collect())
}

/// Opens a file or a folder only to ask about it.
fn inspect(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.access_mode(READ_CONTROL | FILE_READ_ATTRIBUTES);
    options.custom_flags(FILE_FLAG_BACKUP_SEMANTICS).open(path)
}

/// Its volume, and its number there.
pub(super) fn identity(file: &File) -> io::Result<(u32, u64)> {
    let mut facts = BY_HANDLE_FILE_INFORMATION::default();
    // SAFETY: it writes only the record.
    check(unsafe { GetFileInformationByHandle(raw(file), &mut facts) })?;
    let index = u64::from(facts.nFileIndexHigh) << 32 | u64::from(facts.nFileIndexLow);
    Ok((facts.dwVolumeSerialNumber, index))
}

pub fn ownership(_file: &Metadata) -> Option<Ownership> {
    None
}

/// Whether it is this user's folder, no link, and closed to everyone else.
pub fn is_private_folder(path: &Path) -> io::Result<bool> {
    let access = Access::of(&inspect(path)?)?;
    Ok(path.symlink_metadata()?.is_dir() && access.is_own && access.of_others == 0)
}

pub fn others_can_write(path: &Path) -> io::Result<bool> {
    let to_change = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | DELETE;
    let to_take = WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    Ok(Access::of(&inspect(path)?)?.of_others & (to_change | to_take) != 0)
}

/// Holes do not count.
pub fn bytes_on_disk(path: &Path, file: &Metadata) -> u64 {
    let (Ok(path), mut upper) = (verbatim(path), 0) else { return file.len() };
    // SAFETY: the path ends with a NUL, and it writes only the upper half.
    unsafe {
        SetLastError(0);
        match GetCompressedFileSizeW(path.as_ptr(), &mut upper) {
            INVALID_FILE_SIZE if GetLastError() != 0 => file.len(),
            lower => u64::from(upper) << 32 | u64::from(lower),
        }
    }
}

/// False once an open file has been removed or replaced.
pub fn has_name(file: &File) -> io::Result<bool> {
    let mut facts = FILE_STANDARD_INFO::default();
    let (record, size) = ((&raw mut facts).cast(), win32::size::<FILE_STANDARD_INFO>());
    // SAFETY: it writes no more than the record's size.
    check(unsafe { GetFileInformationByHandleEx(raw(file), FileStandardInfo, record, size) })?;
    Ok(facts.NumberOfLinks > 0 && !facts.DeletePending)
}

/// A copy keeps the time of the last write, but has a new time of creation.
pub fn changed_at(file: &Metadata) -> SystemTime {
    file.modified().ok().max(file.created().ok()).unwrap_or(SystemTime::UNIX_EPOCH)
}

/// The one path of a file: in its own letter case, with no link and no short name in it.
/// A drive that leads to another machine keeps its letter, since `cmd` cannot work without one.
pub fn canonical(path: &Path) -> io::Result<PathBuf> {
    let real = dunce::canonicalize(path)?;
    match real.components().next() {
        Some(Component::Prefix(it)) if matches!(it.kind(), Prefix::VerbatimUNC(..)) => {
            std::path::absolute(path)
        }
        _ => Ok(real),
    }
}

/// The system keeps a current folder as it was spelled. Some virtual drives have no other spelling.
pub fn current_folder() -> io::Result<PathBuf> {
    std::env::current_dir().map(|folder| canonical(&folder).unwrap_or(folder))
}

/// If there is no such file, it is made for this user alone.
pub fn open_private(options: &mut OpenOptions, path: &Path) -> io::Result<File> {
    let open = || when_free(|| options.open(path));
    match open() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        opened => return opened,
    }
    let (name, private) = (verbatim(path)?, Private::file()?);
    let sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    // SAFETY: the path ends with a NUL, and the attributes outlive the call.
    let create = || unsafe {
        let (name, attributes) = (name.as_ptr(), private.attributes());
        win32::own(CreateFileW(
            name,
            GENERIC_WRITE,
            sharing,
            attributes,
            OPEN_ALWAYS,
            0,
            null_mut(),
        ))
    };
    when_free(create).and_then(|_| open())
}

/// With `with_parents`, those that are missing are made too, and it may exist already.
pub fn create_private_folder(path: &Path, with_parents: bool) -> io::Result<()> {
    let (name, private) = (verbatim(path)?, Private::folder()?);
    // SAFETY: the path ends with a NUL, and the attributes outlive the call.
    let create = || check(unsafe { CreateDirectoryW(name.as_ptr(), private.attributes()) });
    let created = match (create(), path.parent().filter(|_| with_parents)) {
        (Err(error), Some(parent)) if error.kind() == io::ErrorKind::NotFound => {
            create_private_folder(parent, true).and_then(|()| create())
        }
        (created, _) => created,
    };
    created.or_else(|error| if with_parents && path.is_dir() { Ok(()) } else { Err(error) })
}

fn place_of(bytes: &Range<u32>) -> OVERLAPPED {
    let mut place = OVERLAPPED::default();
    place.Anonymous.Anonymous = OVERLAPPED_0_0 { Offset: bytes.start, OffsetHigh: LOCK_PLACE };
    place
}

fn lock(file: &File, bytes: Range<u32>, flags: u32) -> io::Result<()> {
    let mut place = place_of(&bytes);
    // SAFETY: the file is not overlapped, so the call is over when it returns.
    check(unsafe { LockFileEx(raw(file), flags, 0, bytes.end - bytes.start, 0, &mut place) })
}

/// Whether the lock was free, and is now held until `file` closes.
pub fn try_lock(file: &File, kind: Lock) -> io::Result<bool> {
    let attempt = match kind {
        Lock::Shared => lock(file, BOTH_BYTES, LOCKFILE_FAIL_IMMEDIATELY),
        Lock::Exclusive => {
            lock(file, FIRST_BYTE, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY)
        }
    };
    match attempt {
        Err(error) if is(&error, &[ERROR_LOCK_VIOLATION]) => Ok(false),
        attempt => attempt.map(|()| true),
    }
}

pub(super) fn await_shared_lock(file: &File) -> io::Result<()> {
    lock(file, BOTH_BYTES, 0)
}

pub(super) fn await_exclusive_lock(file: &File) -> io::Result<()> {
    lock(file, FIRST_BYTE, LOCKFILE_EXCLUSIVE_LOCK)
}

/// For a file that another process has locked exclusively, passed to this one, and still has open.
/// A lock stays with the process that took it, so this takes a second before that lets go.
pub fn take_over_lock(file: &File) -> io::Result<()> {
    lock(file, SECOND_BYTE, LOCKFILE_EXCLUSIVE_LOCK)
}

/// The other half of [`take_over_lock`]. Closing a file that stays open elsewhere need not unlock it.
pub fn hand_over_lock(file: File) -> io::Result<()> {
    // SAFETY: the file is not overlapped, so the call is over when it returns.
    check(unsafe { UnlockFileEx(raw(&file), 0, 1, 0, &mut place_of(&FIRST_BYTE)) })
}

/// Tries again while another program has a file open in a way that forbids this. A name that is
/// being removed or replaced refuses every use too, for a moment.
fn when_free<T>(change: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match change() {
            Err(error)
                if is(&error, &[ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION])
                    && started.elapsed() < LONGEST_BUSY =>
            {
                std::thread::sleep(started.elapsed() / 2 + Duration::from_millis(1));
            }
            changed => return changed,
        }
    }
}

pub fn open(path: &Path) -> io::Result<File> {
    when_free(|| File::open(path))
}

pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    when_free(|| fs::read(path))
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    when_free(|| fs::remove_file(path))
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    when_free(|| fs::rename(from, to))
}

/// Removes a folder and all in it, even files that have been made read-only.
pub fn remove_tree(path: &Path) -> io::Result<()> {
    when_free(|| fs::remove_dir_all(path))
}

/// No call swaps two names here.
pub fn exchange(_first: &Path, _second: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// Frees a range of a file. Its length and the offsets of its other bytes stay.
pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    let control = |code, input: &[u64]| {
        let start = if input.is_empty() { null() } else { input.as_ptr().cast() };
        let (size, mut returned) = (size_of_val(input) as u32, 0);
        // SAFETY: it reads only the input, and the file is not overlapped.
        check(unsafe {
            DeviceIoControl(raw(file), code, start, size, null_mut(), 0, &mut returned, null_mut())
        })
    };
    // In a file that is not sparse, the zeroes would take up the same room.
    let freed = control(FSCTL_SET_SPARSE, &[])
        .and_then(|()| control(FSCTL_SET_ZERO_DATA, &[range.start, range.end.max(range.start)]));
    freed.map_err(|error| match is(&error, &[ERROR_INVALID_FUNCTION, ERROR_NOT_SUPPORTED]) {
        true => io::ErrorKind::Unsupported.into(),
        false => error,
    })
}

/// Whether two paths lead to one file or folder.
pub fn are_same(first: &Path, second: &Path) -> bool {
    let of = |path| inspect(path).and_then(|file| identity(&file)).ok();
    of(first).is_some_and(|it| Some(it) == of(second))
}

fn has_program_ending(path: &Path) -> bool {
    let is_known =
        |ending: &OsStr| PROGRAM_ENDINGS.iter().any(|it| ending.eq_ignore_ascii_case(it));
    path.extension().is_some_and(is_known)
}

/// The files that a command with this path may mean, the likeliest first.
pub fn program_files(path: PathBuf) -> impl Iterator<Item = PathBuf> {
    let with = |ending| OsString::from_iter([path.as_os_str(), ".".as_ref(), OsStr::new(ending)]);
    let completed = (!has_program_ending(&path)).then(|| PROGRAM_ENDINGS.map(with));
    completed.into_iter().flatten().map(Into::into).chain([path])
}

/// A program from the Microsoft Store is a link of a kind that cannot be followed.
pub fn is_executable(path: &Path) -> bool {
    has_program_ending(path) && path.symlink_metadata().is_ok_and(|file| !file.is_dir())
}

/// Fails unless `path` is a folder that a process can work in.
pub fn check_enterable(path: &Path) -> io::Result<()> {
    path.metadata()?.is_dir().then_some(()).ok_or_else(|| io::ErrorKind::NotADirectory.into())
}

/// No shell stands in for a file that is not a program.
pub fn is_unknown_format(_error: &io::Error) -> bool {
    false
}
