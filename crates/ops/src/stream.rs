//! Copying a job's output, as its supervisor relays it, to the caller's own stdout and stderr.
//!
//! A write can block for as long as the reader likes, so each stream has a thread, and the
//! caller stays free to act on signals and deadlines.

use crate::attach::Mirror;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use xjob_sys::descriptors::write_fully;

#[derive(Default)]
struct Progress {
    copied: AtomicU64,
    stdout_error: OnceLock<io::Error>,
}

pub struct Streaming {
    progress: Arc<Progress>,
    /// Gets a byte when stdout fails, and ends when every thread has.
    news: PipeReader,
}

impl Streaming {
    /// `relays` are the job's stdout and, if it is split, its stderr. `is_attached` says that the job
    /// draws on the caller's terminal.
    pub fn begin(relays: Vec<PipeReader>, is_attached: bool) -> io::Result<Self> {
        let (news, teller) = io::pipe()?;
        let progress = Arc::new(Progress::default());
        for (position, relay) in relays.into_iter().enumerate() {
            let (progress, teller) = (Arc::clone(&progress), teller.try_clone()?);
            std::thread::Builder::new()
                .spawn(move || copy(relay, position == 0, is_attached, &progress, teller))?;
        }
        Ok(Self { progress, news })
    }

    pub fn news(&self) -> BorrowedFd<'_> {
        self.news.as_fd()
    }

    /// Call it when [`Self::news`] is readable. False once the copying is over.
    pub fn take_news(&mut self) -> bool {
        self.news.read(&mut [0]).is_ok_and(|length| length > 0)
    }

    pub fn copied(&self) -> u64 {
        self.progress.copied.load(Ordering::Relaxed)
    }

    pub fn stdout_error(&self) -> Option<&io::Error> {
        self.progress.stdout_error.get()
    }
}

fn copy(
    mut relay: PipeReader,
    is_stdout: bool,
    is_attached: bool,
    progress: &Progress,
    mut teller: PipeWriter,
) {
    let mut mirror = is_attached.then(Mirror::default);
    let mut buffer = vec![0; 64 << 10];
    while let Ok(length @ 1..) = relay.read(&mut buffer) {
        let written = match (&mut mirror, is_stdout) {
            (Some(mirror), _) => mirror.show(&buffer[..length]),
            (None, true) => write_fully(io::stdout(), &buffer[..length]),
            (None, false) => write_fully(io::stderr(), &buffer[..length]),
        };
        if let Err(error) = written {
            if is_stdout && progress.stdout_error.set(error).is_ok() {
                let _ = teller.write(b"!");
            }
            return;
        }
        progress.copied.fetch_add(length as u64, Ordering::Relaxed);
    }
}
