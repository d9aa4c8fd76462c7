//! An owner's unread events. Supervisors append them, and a reader removes those it has told.

use crate::index::{Entry, Index};
use crate::state::Activity;
use crate::store::{self, Lock};
use crate::{Home, JobId, Owner};
use serde::Serialize;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, io};
use xjob_sys::bell::Bell;

/// An event's place among its owner's, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Seq(u64);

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
        self.file().metadata().is_ok_and(|file| file.len() > 0)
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

    /// Keeps other readers waiting until it is dropped. Posting goes on meanwhile.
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
            let _ = store::remove(&inbox.tally());
            let _ = store::remove(&inbox.bell());
        }
    }
}
