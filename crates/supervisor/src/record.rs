//! Keeping `state.json` current.

use std::fs::File;
use std::io;
use std::time::{Duration, Instant};
use xjob_common::{Job, store};
use xjob_sys::Ignore;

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
    /// The state has changed since it was saved.
    pub has_news: bool,
}

impl Record {
    pub fn new(job: Job, reserve: File) -> Self {
        Self {
            job,
            reserve: Some(reserve),
            unsynced: None,
            retry_at: None,
            has_ever_failed: false,
            has_news: false,
        }
    }

    /// The job must go on whether or not this works.
    pub fn save(&mut self) {
        self.has_news = false;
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
            store::remove(&spare).ignore("most jobs have no such file");
        }
        if self.job.spec.sandbox.is_some() {
            store::remove_folder(&self.job.dir.temporary()).ignore("it goes with the job");
        }
    }

    pub fn sync(&self) {
        self.unsynced
            .iter()
            .for_each(|file| file.sync_all().ignore("a power cut then leaves the job lost"));
    }
}

fn overwrite(file: &File, text: &[u8]) -> io::Result<()> {
    store::write_at(file, 0, text)?;
    store::set_length(file, text.len() as u64)
}
