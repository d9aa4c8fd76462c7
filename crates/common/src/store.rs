//! Every write to the job directory goes through here, so that its files are private, its
//! records are replaced whole, and tests can make any write fail.

#[cfg(feature = "faults")]
use crate::faults::strike;
use fs2::FileExt;
use serde::Serialize;
use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Seek, Write};
use std::ops::Range;
use std::os::unix::fs::{DirBuilderExt, FileExt as _, OpenOptionsExt};
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::time::{Duration, Instant};

/// Locks are held for moments, so one held this long has a suspended or blocked holder.
const LOCK_PATIENCE: Duration = Duration::from_secs(10);

#[cfg(not(feature = "faults"))]
fn strike(_half: impl FnOnce()) -> io::Result<()> {
    Ok(())
}

/// For a change that is made whole or not at all.
fn change<T>(act: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    strike(|| ()).and_then(|()| act())
}

fn private() -> OpenOptions {
    let mut options = File::options();
    options.read(true).mode(0o600);
    options
}

pub fn create_folder(path: &Path) -> io::Result<()> {
    change(|| DirBuilder::new().recursive(true).mode(0o700).create(path))
}

pub fn create_one_folder(path: &Path) -> io::Result<()> {
    change(|| DirBuilder::new().mode(0o700).create(path))
}

/// Opens a file for reading and writing, making it if need be.
pub fn open(path: &Path) -> io::Result<File> {
    change(|| private().write(true).create(true).open(path))
}

/// Opens a file for appending, making it and its folder if need be.
pub fn open_to_append(path: &Path) -> io::Result<File> {
    let open = || change(|| private().append(true).create(true).open(path));
    match (open(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == io::ErrorKind::NotFound => {
            create_folder(folder).and_then(|()| open())
        }
        (opened, _) => opened,
    }
}

pub fn write_at(file: &File, offset: u64, bytes: &[u8]) -> io::Result<()> {
    strike(|| drop(file.write_all_at(&bytes[..bytes.len() / 2], offset)))?;
    file.write_all_at(bytes, offset)
}

pub fn append(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    strike(|| drop(file.write_all(&bytes[..bytes.len() / 2])))?;
    file.write_all(bytes)
}

/// Adds a byte to a file, and returns its length. The kernel orders appends, so each caller gets
/// a number of its own without a lock.
pub fn count_one(path: &Path) -> io::Result<u64> {
    let mut tally = open_to_append(path)?;
    append(&tally, b".")?;
    tally.stream_position()
}

pub fn create(path: &Path, bytes: &[u8]) -> io::Result<File> {
    let file = change(|| private().write(true).create(true).truncate(true).open(path))?;
    write_at(&file, 0, bytes)?;
    Ok(file)
}

pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    change(|| fs::rename(from, to))
}

pub fn remove(path: &Path) -> io::Result<()> {
    change(|| fs::remove_file(path))
}

pub fn remove_folder(path: &Path) -> io::Result<()> {
    change(|| fs::remove_dir_all(path))
}

pub fn remove_folder_if_empty(path: &Path) {
    let _ = change(|| fs::remove_dir(path));
}

pub fn set_length(file: &File, length: u64) -> io::Result<()> {
    change(|| file.set_len(length))
}

pub fn punch_hole(file: &File, range: Range<u64>) -> io::Result<()> {
    change(|| xjob_sys::files::punch_hole(file, range))
}

pub fn touch(file: &File) -> io::Result<()> {
    change(|| file.set_modified(std::time::SystemTime::now()))
}

pub fn listen(path: &Path) -> io::Result<UnixListener> {
    change(|| xjob_sys::socket::listen(path))
}

/// Makes a FIFO if need be, and opens it without blocking.
pub fn open_fifo(path: &Path) -> io::Result<std::os::fd::OwnedFd> {
    change(|| xjob_sys::bell::fifo_to_read(path))
}

pub fn open_bell(path: &Path) -> io::Result<xjob_sys::bell::Bell> {
    change(|| xjob_sys::bell::Bell::listen(path))
}

/// Puts `from` in the place of `to`. What was there may be left at `from`.
pub fn swap_in(from: &Path, to: &Path) -> io::Result<()> {
    change(|| xjob_sys::files::exchange(from, to).or_else(|_| fs::rename(from, to)))
}

/// Readers see the old content or the new, never a mixture.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.tmp", std::process::id()));
    let replaced = create(&draft, bytes).and_then(|_| swap_in(&draft, path));
    let _ = remove(&draft);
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

/// Reads a file, where a missing one is no error.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

#[derive(Clone, Copy)]
pub enum Lock {
    Shared,
    Exclusive,
}

/// Whether the lock was free, and is now held until `file` closes.
pub fn try_lock(file: &File, lock: Lock) -> io::Result<bool> {
    let attempt = match lock {
        Lock::Shared => FileExt::try_lock_shared(file),
        Lock::Exclusive => FileExt::try_lock_exclusive(file),
    };
    match attempt {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
        attempt => attempt.map(|()| true),
    }
}

/// Takes a lock. `flock` has no time limit, and a call must come back, hence the retries.
pub fn lock(file: &File, lock: Lock) -> io::Result<()> {
    let started = Instant::now();
    while !try_lock(file, lock)? {
        let waited = started.elapsed();
        if waited > LOCK_PATIENCE {
            let message = "another call has held the lock for 10s; it may be suspended";
            return Err(io::Error::new(io::ErrorKind::TimedOut, message));
        }
        std::thread::sleep(
            (waited / 4).clamp(Duration::from_micros(100), Duration::from_millis(20)),
        );
    }
    Ok(())
}
