//! Copying a job's output, as its supervisor relays it, to the caller's own stdout and stderr.
//!
//! A write can block for as long as the reader likes, so each stream has a thread, and the
//! caller stays free to act on signals and deadlines.

use crate::attach::Mirror;
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use xjob_sys::Ignore;
use xjob_sys::descriptors::write_fully;
use xjob_sys::pipe;
use xjob_sys::poll::{Pollable, Source};
use xjob_sys::stdio::Streams;

#[derive(Default)]
struct Progress {
    copied: AtomicU64,
    /// Why some output has not arrived.
    error: OnceLock<io::Error>,
}

pub struct Streaming {
    progress: Arc<Progress>,
    /// Gets a byte when a stream fails, and ends when every thread has.
    news: pipe::Reader,
}

impl Streaming {
    /// `relays` are the job's stdout and, if it is split, its stderr. `is_attached` says that the job
    /// draws on the caller's terminal.
    pub fn begin(
        relays: Vec<pipe::Reader>,
        streams: Streams,
        is_attached: bool,
    ) -> io::Result<Self> {
        let (news, teller) = pipe::pair()?;
        let progress = Arc::new(Progress::default());
        for (relay, target) in relays.into_iter().zip([streams.output, streams.errors]) {
            let (progress, teller) = (Arc::clone(&progress), teller.try_clone()?);
            std::thread::Builder::new().spawn(move || {
                copy(relay, target, is_attached, &progress)
                    .unwrap_or_else(|error| progress.fail(error, teller));
            })?;
        }
        Ok(Self { progress, news })
    }

    pub fn news(&self) -> Source<'_> {
        self.news.source()
    }

    /// Call it when [`Self::news`] is readable. False once the copying is over.
    pub fn take_news(&mut self) -> io::Result<bool> {
        self.news.read(&mut [0]).map(|length| length > 0)
    }

    pub fn copied(&self) -> u64 {
        self.progress.copied.load(Ordering::Relaxed)
    }

    pub fn error(&self) -> Option<&io::Error> {
        self.progress.error.get()
    }
}

impl Progress {
    fn fail(&self, error: io::Error, mut teller: pipe::Writer) {
        if self.error.set(error).is_ok() {
            teller.write(b"!").ignore("the caller looks at the error when it has finished waiting");
        }
    }
}

fn copy(
    mut relay: pipe::Reader,
    target: Source<'static>,
    is_attached: bool,
    progress: &Progress,
) -> io::Result<()> {
    let (mut mirror, mut buffer) = (is_attached.then(|| Mirror::on(target)), vec![0; 64 << 10]);
    while let length @ 1.. = relay.read(&mut buffer)? {
        match &mut mirror {
            Some(mirror) => mirror.show(&buffer[..length])?,
            None => write_fully(target, &buffer[..length])?,
        }
        progress.copied.fetch_add(length as u64, Ordering::Relaxed);
    }
    Ok(())
}
