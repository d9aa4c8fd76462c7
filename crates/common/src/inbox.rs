//! An owner's unread events. Supervisors append them, and a reader removes those it has told.

use crate::index::{Entry, Index};
use crate::state::Activity;
use crate::store::{self, Lock};
use crate::{Home, JobId, Owner};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};
use xjob_sys::Ignore;
use xjob_sys::bell::Bell;

/// An event's place among its owner's, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Seq(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum News {
    Exit,
    /// The condition at this position in the state's `met`.
    Met(usize),
    Silence(Activity),
}

/// An event as it is stored. The rest of it is in the job's record, which is saved just after.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Notice {
    pub id: JobId,
    pub seq: Seq,
    pub news: News,
}

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ", self.id, self.seq.0)?;
        match self.news {
            News::Exit => f.write_str("exit"),
            News::Met(position) => write!(f, "marker {position}"),
            News::Silence(activity) => f.write_str(activity.word()),
        }
    }
}

impl FromStr for Notice {
    type Err = ();
    fn from_str(text: &str) -> Result<Self, ()> {
        let mut words = text.split(' ');
        let mut word = || words.next().ok_or(());
        let (id, seq) = (word()?.parse().map_err(drop)?, Seq(word()?.parse().map_err(drop)?));
        let news = match word()? {
            "exit" => News::Exit,
            "marker" => News::Met(word()?.parse().map_err(drop)?),
            "quiet" => News::Silence(Activity::Quiet),
            "input" => News::Silence(Activity::Input),
            "stuck" => News::Silence(Activity::Stuck),
            _ => return Err(()),
        };
        Ok(Self { id, seq, news })
    }
}

#[derive(Clone)]
pub struct Inbox(PathBuf);

impl Inbox {
    pub fn of(home: &Home, owner: &Owner) -> Self {
        Self(home.owner_folder(owner))
    }

    fn file(&self) -> PathBuf {
        self.0.join("events.index")
    }

    fn tally(&self) -> PathBuf {
        self.0.join("events.serial")
    }

    fn bell(&self) -> PathBuf {
        self.0.join("bell")
    }

    pub fn post(&self, id: JobId, news: News) -> io::Result<Notice> {
        let notice = self.unposted(id, news)?;
        Index::at(self.file()).append(&[Entry::Event(notice)])?;
        Ok(notice)
    }

    /// A notice with a number of its own.
    pub fn unposted(&self, id: JobId, news: News) -> io::Result<Notice> {
        Ok(Notice { id, seq: Seq(store::count_one(&self.tally())?), news })
    }

    /// The file goes with its last event, so this reads nothing.
    pub fn has_unread(&self) -> bool {
        self.file()
            .metadata()
            .map_or_else(|error| error.kind() != io::ErrorKind::NotFound, |file| file.len() > 0)
    }

    /// Oldest first.
    pub fn unread(&self) -> io::Result<Vec<Notice>> {
        let mut notices: Vec<Notice> =
            Index::at(self.file()).read()?.0.iter().filter_map(Entry::notice).collect();
        notices.sort_by_key(|notice| notice.seq);
        Ok(notices)
    }

    pub fn remove(&self, is_told: impl Fn(&Notice) -> bool) -> io::Result<()> {
        if !self.has_unread() {
            return Ok(());
        }
        let is_kept = |entry: &Entry| entry.notice().is_some_and(|notice| !is_told(&notice));
        Index::at(self.file()).compact(|all| all.0.iter().copied().filter(is_kept).collect())
    }

    /// Takes those of `wanted` that are still unread and that no other reader has taken. Others
    /// pass over them while the claim lives, so a reader that stalls holds up nobody.
    pub fn claim(&self, mut wanted: BTreeSet<Seq>) -> io::Result<Claim> {
        let _turn = self.take_turn()?;
        // A reader removes its events before it drops its claim, so the claims are read first.
        for file in self.claim_files()? {
            if store::is_locked(&file)? {
                let listed = store::read_if_present(&file)?.map(|it| serde_json::from_slice(&it));
                wanted = &wanted - &listed.transpose()?.unwrap_or_default();
            } else {
                store::remove(&file).ignore("a claim without a lock counts for nothing");
            }
        }
        let events = &wanted & &self.unread()?.iter().map(|notice| notice.seq).collect();
        let hold = |first: &Seq| {
            let path = self.0.join(format!("{}.claim", first.0));
            let file = store::create(&path, &store::json_line(&events)?)?;
            store::lock(&file, Lock::Exclusive).map(|()| (path, file))
        };
        // On a full disk, it is better that racing readers repeat an event than that none gets it.
        Ok(Claim { file: events.first().and_then(|first| hold(first).ok()), events })
    }

    fn claim_files(&self) -> io::Result<Vec<PathBuf>> {
        let mut files = store::children(&self.0)?;
        files.retain(|file| file.extension().is_some_and(|end| end == "claim"));
        Ok(files)
    }

    /// Keeps other readers waiting until it is dropped, so nothing that can block may happen meanwhile.
    pub fn take_turn(&self) -> io::Result<File> {
        let file = store::open_to_append(&self.tally())?;
        store::lock(&file, Lock::Exclusive)?;
        Ok(file)
    }

    /// Rings when the owner has a new job, or one has been changed.
    pub fn listen(&self) -> io::Result<Bell> {
        store::create_folder(&self.0)?;
        store::open_bell(&self.bell())
    }

    pub fn ring(&self) {
        Bell::ring(&self.bell());
    }

    /// For the folder of an owner that has no job left.
    pub fn clear_away(folder: &Path) {
        let inbox = Self(folder.to_owned());
        if !Bell::ring(&inbox.bell()) {
            let claims = inbox.claim_files().unwrap_or_default();
            for file in claims.into_iter().chain([inbox.tally(), inbox.bell()]) {
                store::remove(&file).ignore("the next collection tries again");
            }
        }
    }
}

/// The events that one reader is delivering.
pub struct Claim {
    pub events: BTreeSet<Seq>,
    file: Option<(PathBuf, File)>,
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((path, _lock)) = &self.file {
            store::remove(path).ignore("a claim without a lock counts for nothing");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_belongs_to_one_reader_until_that_lets_go() {
        let folder = tempfile::tempdir().unwrap();
        let (inbox, job) = (Inbox(folder.path().into()), "abc1".parse().unwrap());
        let [first, second] = [(); 2].map(|()| inbox.post(job, News::Exit).unwrap().seq);
        let both = || BTreeSet::from([first, second]);

        let stalled = inbox.claim([first].into()).unwrap();
        assert_eq!(inbox.claim(both()).unwrap().events, [second].into());
        drop(stalled);
        inbox.remove(|notice| notice.seq == second).unwrap();
        assert_eq!(inbox.claim(both()).unwrap().events, [first].into());
    }
}
