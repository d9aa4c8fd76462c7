//! Keeping `state.json` current.

use std::fs::File;
use std::io;
use xjob_common::{Job, store};

pub struct Record {
    pub job: Job,
    /// Room for the final state, claimed while the disk had some.
    reserve: Option<File>,
    /// The file that holds the final state, to be synced once nobody is waiting.
    unsynced: Option<File>,
}

impl Record {
    pub fn new(job: Job, reserve: File) -> Self {
        Self { job, reserve: Some(reserve), unsynced: None }
    }

    /// The job must go on whether or not this works, and the next save tries again.
    pub fn save(&mut self) {
        let Ok(text) = store::json_line(&self.job.state) else { return };
        let path = self.job.dir.state();
        if self.save_in_reserve(&text).is_err()
            && store::replace(&path, &text).is_err()
            && path.exists()
        {
            // The disk is full, and the block that the file already has is the only room left.
            let _ = store::open(&path).and_then(|file| overwrite(&file, &text));
        }
    }

    fn save_in_reserve(&mut self, text: &[u8]) -> io::Result<()> {
        let reserve =
            self.reserve.take_if(|_| !self.job.is_running()).ok_or(io::ErrorKind::NotFound)?;
        overwrite(&reserve, text)?;
        store::swap_in(&self.job.dir.state_reserve(), &self.job.dir.state())?;
        self.unsynced = Some(reserve);
        Ok(())
    }

    pub fn remove_spare_files(&self) {
        for spare in [self.job.dir.state_reserve(), self.job.dir.socket()] {
            let _ = std::fs::remove_file(spare);
        }
        if self.job.spec.sandbox.is_some() {
            let _ = std::fs::remove_dir_all(self.job.dir.temporary());
        }
    }

    pub fn sync(&self) {
        let _ = self.unsynced.as_ref().map(File::sync_all);
    }
}

fn overwrite(file: &File, text: &[u8]) -> io::Result<()> {
    store::write_at(file, 0, text)?;
    file.set_len(text.len() as u64)
}
