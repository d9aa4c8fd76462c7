//! Every write to the job directory goes through here, so that its files are private, its
//! records are replaced whole, and tests can make any write fail.

use serde::Serialize;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use xjob_sys::Ignore;
use xjob_sys::faults::before_write;
use xjob_sys::files::{self, AtOffset, create_private_folder, open_private};
use xjob_sys::lease::Lease;
use xjob_sys::socket::Listener;

pub use xjob_sys::files::{Lock, try_lock};

/// Locks are held for moments, so one held this long has a suspended or blocked holder.
const LOCK_TIMEOUT: Duration = Duration::from_secs(10);

/// For a change that is made whole or not at all.
fn change<T>(act: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    before_write(|| Ok(())).and_then(|()| act())
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    change(|| create_private_folder(path, true))
}

pub fn create_one_folder(path: &Path) -> io::Result<()> {
    change(|| create_private_folder(path, false))
}

/// Opens a file for reading and writing, making it if need be.
pub fn open(path: &Path) -> io::Result<File> {
    change(|| open_private(File::options().read(true).write(true), path))
}

/// Opens a file for appending, making it and its folder if need be.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    let open = || change(|| open_private(File::options().read(true).append(true), path));
    match (open(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_folder(folder).and_then(|()| open())
        }
        (opened, _) => opened,
    }
}

pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    before_write(|| file.write_all_at(&bytes[..bytes.len() / 2], offset))?;
    file.write_all_at(bytes, offset)
}

pub fn append(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    before_write(|| file.write_all(&bytes[..bytes.len() / 2]))?;
    file.write_all(bytes)
}

/// Adds a byte to a file, and returns its length. The kernel orders appends, so each caller gets
/// a number of its own without a lock.
pub fn count_one(path: &Path) -> io::Result<u64> {
    count_in(&open_to_append(path)?)
}

/// The same, in a file that is open for appending.
pub fn count_in(mut tally: &File) -> io::Result<u64> {
    append(tally, b".")?;
    tally.stream_position()
}

pub fn create(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let file =
        change(|| open_private(File::options().read(true).write(true).truncate(true), path))?;
    write_at(&file, 0, bytes)?;
    Ok(file)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    change(|| files::rename(from, to))
}

pub fn remove(path: &Path) -> io::Result<()> {
    change(|| files::remove_file(path))
}

pub fn remove_folder(path: &Path) -> io::Result<()> {
    change(|| files::remove_tree(path))
}

pub fn remove_folder_if_empty(path: &Path) {
    change(|| fs::remove_dir(path)).ignore("it fails if the folder is in use");
}

pub fn set_length(file: &File, length: u64) -> io::Result<()> {
    change(|| file.set_len(length))
}

pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    change(|| files::punch_hole(file, range))
}

pub fn touch(file: &File) -> io::Result<()> {
    change(|| file.set_modified(std::time::SystemTime::now()))
}

pub fn listen(path: &Path) -> io::Result<Listener> {
    change(|| Listener::at(path))
}

/// Makes a FIFO if need be, and opens it without blocking.
pub fn open_fifo(path: &Path) -> io::Result<xjob_sys::pipe::Reader> {
    change(|| xjob_sys::bell::fifo_to_read(path))
}

pub fn take_lease(path: &Path) -> io::Result<Lease> {
    change(|| Lease::take(path))
}

pub fn open_bell(path: &Path) -> io::Result<xjob_sys::bell::Bell> {
    change(|| xjob_sys::bell::Bell::listen(path))
}

/// Puts `from` in the place of `to`. What was there may be left at `from`.
pub fn swap_in(from: &Path, to: &Path) -> io::Result<()> {
    change(|| files::exchange(from, to).or_else(|_| files::rename(from, to)))
}

/// Readers see the old content or the new, never a mixture.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let replaced = create(&draft, bytes).and_then(|_| swap_in(&draft, path));
    remove(&draft).ignore("the draft is gone already if it was renamed");
    replaced
}

/// Overwrites a small record at a constant length, which needs no free space after the first time.
pub fn write_in_place(file: &File, record: &impl Serialize) -> io::Result<()> {
    write_at(file, 0, format!("{:127}\n", serde_json::to_string(record)?).as_bytes())
}

pub fn json_line(record: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(record)?;
    line.push(b'\n');
    Ok(line)
}

/// Whether the error shows that a path leads to nothing of this user's.
pub fn is_absence(error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound, PermissionDenied};
    matches!(error.kind(), NotFound | NotADirectory | PermissionDenied)
}

/// Reads a file, where a missing one is no error.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match files::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// What a folder holds, where a missing folder holds nothing.
pub fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

/// The folders among those children.
pub fn subfolders(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let keep = |path: PathBuf| match path.metadata() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        found => found.map(|it| it.is_dir().then_some(path)).transpose(),
    };
    children(folder)?.into_iter().filter_map(keep).collect()
}

/// Whether another open file holds the lock that excludes all others. A missing file is free.
pub fn is_locked(path: &Path) -> io::Result<bool> {
    match files::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        file => Ok(!try_lock(&file?, Lock::Shared)?),
    }
}

/// Takes a lock. The system has no time limit for that, and a call must come back, hence the retries.
pub fn lock(file: &File, lock: Lock) -> io::Result<()> {
    let started = Instant::now();
    while !try_lock(file, lock)? {
        let waited = started.elapsed();
        if waited > LOCK_TIMEOUT {
            let message = "another call has held the lock for 10s; it may be suspended";
            return Err(io::Error::new(io::ErrorKind::TimedOut, message));
        }
        std::thread::sleep(
            (waited / 4).clamp(Duration::from_micros(100), Duration::from_millis(20)),
        );
    }
    Ok(())
}
