//! Append-only lists of jobs, one for each project, name and owner, so that nothing needs a scan.
//!
//! An index only says where to look. A job's own record is the truth, and an entry whose job is
//! missing or whose line is torn is skipped.

use crate::ids::Key;
use crate::inbox::Notice;
use crate::store::{self, Lock};
use crate::time::{Moment, Timestamp};
use crate::{Job, JobId};
use std::collections::BTreeSet;
use std::fmt::{self, Write};
use std::fs::File;
use std::io;
use std::path::PathBuf;
use xjob_sys::Ignore;
use xjob_sys::files::has_name;
use xjob_text::Offset;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Start(JobId),
    /// Its work failed or succeeded, which opens or closes a failure.
    Failed(Verdict),
    Passed(Verdict),
    /// Its failure was acknowledged, or a passing test run covered it. So were earlier ones of
    /// the same work.
    Acked(Verdict),
    /// A wake marker matched at this offset, which closes the failures that matched before it.
    Recovered(JobId, Offset),
    /// It ran tests. The key is that of its runner in its folder.
    Tested(JobId, Key),
    Event(Notice),
    /// It has ended, has no process left, and has all its other entries.
    Done(JobId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub id: JobId,
    pub work: Key,
    pub at: Moment,
    /// For a failure that is a match of `--fail-on`, where in the log that ended.
    pub offset: Option<Offset>,
}

impl Verdict {
    pub fn on(job: &Job, at: Moment) -> Self {
        Self { id: job.id(), work: job.spec.work_key(), at, offset: None }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} {}", self.id, self.work, self.at.time.micros())?;
        self.offset.map_or(Ok(()), |offset| write!(f, " {offset}"))?;
        write!(f, " @{}", self.at.jobs_made)
    }
}

impl Entry {
    pub fn notice(&self) -> Option<Notice> {
        if let Self::Event(notice) = *self { Some(notice) } else { None }
    }

    pub fn id(&self) -> JobId {
        match *self {
            Self::Start(id) | Self::Done(id) | Self::Recovered(id, _) | Self::Tested(id, _) => id,
            Self::Event(notice) => notice.id,
            Self::Failed(verdict) | Self::Passed(verdict) | Self::Acked(verdict) => verdict.id,
        }
    }

    /// The commonest kinds come first, since a listing reads three entries for each job kept.
    fn parse(line: &str) -> Option<Self> {
        let line = line.strip_suffix(';')?;
        if let Some(id) = line.strip_prefix("start ") {
            return id.parse().ok().map(Self::Start);
        } else if let Some(id) = line.strip_prefix("done ") {
            return id.parse().ok().map(Self::Done);
        } else if let Some(notice) = line.strip_prefix("event ") {
            return notice.parse().ok().map(Self::Event);
        }
        let mut words = line.split_ascii_whitespace();
        let kind = match words.next()? {
            "passed" => Self::Passed,
            "failed" => Self::Failed,
            "acked" => Self::Acked,
            "tested" => {
                return Some(Self::Tested(
                    words.next()?.parse().ok()?,
                    words.next()?.parse().ok()?,
                ));
            }
            "recovered" => {
                let (id, offset) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
                return Some(Self::Recovered(id, Offset(offset)));
            }
            _ => return None,
        };
        let (id, work) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let time = Timestamp::from_micros(words.next()?.parse().ok()?);
        let (mut at, mut offset) = (Moment { jobs_made: 0, time }, None);
        for word in words {
            match word.strip_prefix('@') {
                Some(count) => at.jobs_made = count.parse().ok()?,
                None => offset = offset.or(word.parse().ok().map(Offset)),
            }
        }
        Some(kind(Verdict { id, work, at, offset }))
    }
}

impl fmt::Display for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Start(id) => write!(f, "start {id};"),
            Self::Failed(verdict) => write!(f, "failed {verdict};"),
            Self::Passed(verdict) => write!(f, "passed {verdict};"),
            Self::Acked(verdict) => write!(f, "acked {verdict};"),
            Self::Recovered(id, offset) => write!(f, "recovered {id} {offset};"),
            Self::Tested(id, suite) => write!(f, "tested {id} {suite};"),
            Self::Event(notice) => write!(f, "event {notice};"),
            Self::Done(id) => write!(f, "done {id};"),
        }
    }
}

/// Each entry begins a line and ends in `;`, so one torn by a full disk spoils no other.
fn lines(entries: &[Entry]) -> String {
    entries.iter().fold(String::new(), |mut text, entry| {
        write!(text, "\n{entry}").ignore("a string takes any text");
        text
    })
}

pub struct Index(PathBuf);

/// An index that nobody else can append to.
pub struct HeldIndex(File);

impl HeldIndex {
    pub fn append(&self, entries: &[Entry]) -> io::Result<()> {
        store::append(&self.0, lines(entries).as_bytes())
    }
}

impl Index {
    pub fn at(path: PathBuf) -> Self {
        Self(path)
    }

    pub fn append(&self, entries: &[Entry]) -> io::Result<()> {
        store::append(&self.open(Lock::Shared)?, lines(entries).as_bytes())
    }

    pub fn hold(&self) -> io::Result<HeldIndex> {
        self.open(Lock::Exclusive).map(HeldIndex)
    }

    fn open(&self, lock: Lock) -> io::Result<File> {
        loop {
            let file = store::open_to_append(&self.0)?;
            store::lock(&file, lock)?;
            // A collection may have replaced the file before the lock was ours.
            if has_name(&file)? {
                return Ok(file);
            }
        }
    }

    pub fn read(&self) -> io::Result<Entries> {
        let bytes = store::read_if_present(&self.0)?.unwrap_or_default();
        Ok(Entries(String::from_utf8_lossy(&bytes).lines().filter_map(Entry::parse).collect()))
    }

    /// Rewrites the index with the entries that `keep` returns; with none, removes it.
    pub fn compact(&self, keep: impl FnOnce(&Entries) -> Vec<Entry>) -> io::Result<()> {
        let _held = self.hold()?;
        let entries = self.read()?;
        match keep(&entries) {
            kept if kept.is_empty() => store::remove(&self.0),
            kept if kept.len() < entries.0.len() => {
                store::replace(&self.0, lines(&kept).as_bytes())
            }
            _ => Ok(()),
        }
    }
}

pub struct Entries(pub Vec<Entry>);

impl Entries {
    /// Oldest first.
    pub fn started(&self) -> impl DoubleEndedIterator<Item = JobId> {
        self.0.iter().filter(|entry| matches!(entry, Entry::Start(_))).map(Entry::id)
    }

    /// The jobs that may be running, lost, or have survivors. Oldest first.
    pub fn unsettled(&self) -> BTreeSet<JobId> {
        let mut open = BTreeSet::new();
        for entry in &self.0 {
            match *entry {
                Entry::Start(id) => open.insert(id),
                Entry::Done(id) => open.remove(&id),
                _ => false,
            };
        }
        open
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_torn_entry_spoils_no_other() {
        let ids = [1, 23, 4].map(JobId::with_serial);
        let torn = lines(&[Entry::Start(ids[1])]);
        let text = lines(&[Entry::Start(ids[0])])
            + &torn[..torn.len() - 2]
            + &lines(&[Entry::Start(ids[2])]);
        let read: Vec<_> = text.lines().filter_map(Entry::parse).collect();
        assert_eq!(read, [Entry::Start(ids[0]), Entry::Start(ids[2])]);
    }
}
