//! What keeps a job from starting twice on the far side, whichever connection asks, and however late.
//!
//! Each attempt's name has a file. It holds the id of the job once there is one. Until then it holds a
//! token of the newest connection, and only that one may start the job. Each connection makes its
//! claim before it greets, so an order that is held up on an older one comes to nothing.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use xjob_common::remote::RemoteName;
use xjob_common::store::{self, Lock};
use xjob_common::{Home, JobId, Result};
use xjob_sys::Ignore;

pub struct Claim {
    path: PathBuf,
    token: String,
}

/// A supervisor that is forked meanwhile has the file open too, so closing it would not unlock it.
struct Turn(File);

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.unlock().ignore("it is unlocked when the job ends");
    }
}

impl Claim {
    pub fn take(home: &Home, name: &RemoteName) -> io::Result<Self> {
        home.prepare()?;
        store::create_folder(&home.remote_names())?;
        let token = format!("claimed {:016x}", getrandom::u64().map_err(io::Error::other)?);
        let claim = Self { path: home.remote_names().join(name.as_str()), token };
        let turn = Self::turn(store::open(&claim.path)?)?;
        if claim.read()?.parse::<JobId>().is_err() {
            write(&turn.0, &claim.token)?;
        }
        Ok(claim)
    }

    fn turn(file: File) -> io::Result<Turn> {
        store::lock(&file, Lock::Exclusive).map(|()| Turn(file))
    }

    /// `None` once the file has been removed.
    fn next_turn(&self) -> io::Result<Option<Turn>> {
        match File::options().read(true).write(true).open(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            file => Self::turn(file?).map(Some),
        }
    }

    fn read(&self) -> io::Result<String> {
        let bytes = store::read_if_present(&self.path)?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&bytes).trim().to_owned())
    }

    /// The job that has been started under the name.
    pub fn job(&self) -> io::Result<Option<JobId>> {
        let _turn = self.next_turn()?;
        Ok(self.read()?.parse().ok())
    }

    /// Calls `launch`, which is to make the job `id`, unless the claim has passed to another.
    pub fn start(&self, id: JobId, launch: impl FnOnce() -> Result<()>) -> Result<()> {
        let Some(turn) = self.next_turn()? else { return Ok(()) };
        if self.read()? != self.token {
            return Ok(());
        }
        write(&turn.0, &id.to_string())?;
        launch()
    }

    pub fn remove(&self) -> io::Result<()> {
        self.next_turn()?.map_or(Ok(()), |_turn| store::remove(&self.path))
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Ok(Some(_turn)) = self.next_turn()
            && self.read().is_ok_and(|text| text == self.token)
        {
            store::remove(&self.path).ignore("nothing can start under a token that nobody has");
        }
    }
}

fn write(file: &File, text: &str) -> io::Result<()> {
    store::write_at(file, 0, format!("{text:31}\n").as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_newest_connection_starts_the_job_and_none_does_after_its_removal() {
        let folder = tempfile::tempdir().unwrap();
        let (home, name) = (Home::at(folder.path().into()).unwrap(), RemoteName::new("a").unwrap());
        let starts = |claim: &Claim, id: &str| {
            let mut has_started = false;
            let launch = || {
                has_started = true;
                Ok(())
            };
            claim.start(id.parse().unwrap(), launch).unwrap();
            has_started
        };
        let [old, new] = [(); 2].map(|()| Claim::take(&home, &name).unwrap());
        assert_eq!(
            [starts(&old, "abc1"), starts(&new, "abc2"), starts(&new, "abc3")],
            [false, true, false]
        );
        let later = Claim::take(&home, &name).unwrap();
        assert_eq!((starts(&later, "abc4"), later.job().unwrap()), (false, "abc2".parse().ok()));
        later.remove().unwrap();
        assert!(!starts(&old, "abc5"));
        drop(Claim::take(&home, &name).unwrap());
        assert!(store::children(&home.remote_names()).unwrap().is_empty());
    }
}
