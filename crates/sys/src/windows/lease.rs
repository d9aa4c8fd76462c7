//! A file that one process holds, and whose release others can wait for. Its death releases it too.
//!
//! The holder has the file's lock, and each watcher has a thread that waits for that.

use super::files::{await_shared_lock, open_private, try_lock};
use super::win32::{Event, raw};
use crate::Ignore;
use crate::files::Lock;
use crate::poll::{Pollable, Source};
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use windows_sys::Win32::System::IO::CancelIoEx;

/// Dropping it releases it.
pub struct Lease {
    _held: File,
}

/// It becomes readable when the lease is released.
pub struct Watch(Arc<(File, Event)>);

impl Lease {
    /// Makes the file.
    pub fn take(path: &Path) -> io::Result<Self> {
        let file = open_private(File::options().read(true).write(true), path)?;
        // Whoever looks at it meanwhile has its lock for a moment.
        super::files::await_exclusive_lock(&file).map(|()| Self { _held: file })
    }

    /// `None` if nobody holds it.
    pub fn watch(path: &Path) -> io::Result<Option<Watch>> {
        let file = super::files::open(path)?;
        if try_lock(&file, Lock::Shared)? {
            return Ok(None);
        }
        let shared = Arc::new((file, Event::new()?));
        let watch = Watch(shared.clone());
        std::thread::Builder::new().stack_size(64 << 10).spawn(move || {
            await_shared_lock(&shared.0).ignore("the watcher looks for itself when it wakes");
            shared.1.set();
        })?;
        Ok(Some(watch))
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        // SAFETY: the file is open. A thread that has yet to wait ends with the lease instead.
        unsafe { CancelIoEx(raw(&self.0.0), std::ptr::null()) };
    }
}

impl Pollable for Watch {
    fn source(&self) -> Source<'_> {
        self.0.1.source()
    }
}
