//! How much of a job one owner has been shown.

use crate::store::{self, Lock};
use crate::{JobDir, Owner};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io;
use xjob_sys::Ignore;
use xjob_text::Offset;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// Output before this offset has been read.
    pub output: Offset,
    /// An answer that xsend has shown ends here. A wait looks for markers only after that, though
    /// earlier output may still be unread.
    pub answered: Offset,
    /// The line that woke xbg ends here. It stays unread, but a wait skips it.
    pub woke: Offset,
    /// The owner knows how it ended.
    pub end: bool,
}

impl Seen {
    /// A record that is missing or unreadable means that nothing was seen, so nothing is skipped.
    pub fn read(dir: &JobDir, owner: &Owner) -> Self {
        let read = |file: File| store::lock(&file, Lock::Shared).map(|()| Self::parse(&file));
        File::open(dir.seen_by(owner)).and_then(read).unwrap_or_default()
    }

    /// Makes the empty record while the job runs, so that its caller need not once it has ended.
    pub fn prepare(dir: &JobDir, owner: &Owner) {
        store::open(&dir.seen_by(owner)).ignore("it is made later if it is needed");
    }

    /// Adds this to what the owner has seen. Nothing becomes unseen, whichever caller is last.
    pub fn record(self, dir: &JobDir, owner: &Owner) -> io::Result<()> {
        if self == Self::default() {
            return Ok(());
        }
        let file = store::open(&dir.seen_by(owner))?;
        store::lock(&file, Lock::Exclusive)?;
        let before = Self::parse(&file);
        let merged = Self {
            output: self.output.max(before.output),
            answered: self.answered.max(before.answered),
            woke: self.woke.max(before.woke),
            end: self.end || before.end,
        };
        store::write_in_place(&file, &merged)
    }

    fn parse(file: &File) -> Self {
        serde_json::from_reader(io::BufReader::new(file)).unwrap_or_default()
    }
}
