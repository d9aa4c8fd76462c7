//! Keeping `state.json` current.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};
use xjob_common::{Job, store};

const RETRY: Duration = Duration::from_secs(1);

pub struct Record {
    pub job: Job,
    /// Room for the final state, claimed while the disk had some.
    reserve: Option<File>,
    /// The file that holds the final state, to be synced once nobody is waiting.
    unsynced: Option<File>,
    /// Set while the last save has failed.
    pub retry_at: Option<Instant>,
    /// Clients have been sent a state, so they must be sent each later one.
    pub has_ever_failed: bool,
}

impl Record {
    pub fn new(job: Job, reserve: File) -> Self {
        Self { job, reserve: Some(reserve), unsynced: None, retry_at: None, has_ever_failed: false }
    }

    /// The job must go on whether or not this works.
    pub fn save(&mut self) {
        let saved = store::json_line(&self.job.state).and_then(|text| {
            let path = self.job.dir.state();
            self.save_in_reserve(&text).or_else(|_| store::replace(&path, &text)).or_else(|_| {
                // The disk is full, and the block that the file already has is the only room left.
                path.metadata().and_then(|_| overwrite(&store::open(&path)?, &text))
            })
        });
        self.retry_at = saved.is_err().then(|| Instant::now() + RETRY);
        self.has_ever_failed |= saved.is_err();
    }

    fn save_in_reserve(&mut self, text: &[u8]) -> io::Result<()> {
        let reserve = self.reserve.as_ref().filter(|_| !self.job.is_running());
        overwrite(reserve.ok_or(io::ErrorKind::NotFound)?, text)?;
        store::swap_in(&self.job.dir.state_reserve(), &self.job.dir.state())?;
        self.unsynced = self.reserve.take();
        Ok(())
    }

    pub fn remove_spare_files(&self) {
        // The script is the command's own text, which may hold a secret.
        for spare in [self.job.dir.state_reserve(), self.job.dir.socket(), self.job.dir.script()] {
            let _ = store::remove(&spare);
        }
        if self.job.spec.sandbox.is_some() {
            let _ = store::remove_folder(&self.job.dir.temporary());
        }
    }

    pub fn sync(&self) {
        let _ = self.unsynced.as_ref().map(File::sync_all);
    }
}

fn overwrite(file: &File, text: &[u8]) -> io::Result<()> {
    store::write_at(file, 0, text)?;
    store::set_length(file, text.len() as u64)
}
