//! The runs of one job's command: how many there may be, and where each begins in the log.

use crate::ids::serde_as_text;
use crate::{JobDir, store};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::{fmt, io};
use xjob_sys::files::AtOffset;
use xjob_text::Offset;

/// Counts the runs of a job's command, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct AttemptNumber(pub u32);

impl AttemptNumber {
    pub const FIRST: Self = Self(1);

    #[must_use]
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl Default for AttemptNumber {
    fn default() -> Self {
        Self::FIRST
    }
}

impl fmt::Display for AttemptNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// How often a command that fails is run again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retries {
    UpTo(u32),
    Always,
}

impl Retries {
    pub fn allow_another(self, used: u32) -> bool {
        match self {
            Self::UpTo(most) => used < most,
            Self::Always => true,
        }
    }
}

impl std::str::FromStr for Retries {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            word if word.eq_ignore_ascii_case("always") => Ok(Self::Always),
            number => number.parse().map(Self::UpTo).map_err(|_| "expected a number, or always"),
        }
    }
}

impl fmt::Display for Retries {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::UpTo(most) => most.fmt(f),
            Self::Always => f.write_str("always"),
        }
    }
}

serde_as_text!(Retries);

/// Where an attempt's output begins. The two differ only for a job whose output is decoded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AttemptStart {
    pub text: Offset,
    pub exact: Offset,
}

/// The file `attempts` has a record of this width for each attempt after the first.
const RECORD_BYTES: usize = 42;

impl AttemptStart {
    fn place(attempt: AttemptNumber) -> Option<u64> {
        Some(u64::from(attempt.0.checked_sub(2)?) * RECORD_BYTES as u64)
    }

    pub fn record(self, dir: &JobDir, attempt: AttemptNumber) -> io::Result<()> {
        let Some(place) = Self::place(attempt) else { return Ok(()) };
        let record = format!("{:20} {:20}\n", self.text.0, self.exact.0);
        store::write_at(&store::open(&dir.attempts())?, place, record.as_bytes())
    }

    pub fn read(dir: &JobDir, attempt: AttemptNumber) -> io::Result<Self> {
        let Some(place) = Self::place(attempt) else { return Ok(Self::default()) };
        let mut record = [0; RECORD_BYTES];
        File::open(dir.attempts())?.read_exact_at(&mut record, place)?;
        let record = String::from_utf8_lossy(&record);
        let mut offsets = record.split_ascii_whitespace().map(|word| word.parse().map(Offset));
        match (offsets.next(), offsets.next()) {
            (Some(Ok(text)), Some(Ok(exact))) => Ok(Self { text, exact }),
            _ => Err(io::Error::other("its record is damaged")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_start_that_could_not_be_recorded_is_unknown_and_spoils_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let (dir, start) =
            (JobDir::at(folder.path()), AttemptStart { text: Offset(u64::MAX), exact: Offset(7) });
        start.record(&dir, AttemptNumber(3)).unwrap();
        let read = |number| AttemptStart::read(&dir, AttemptNumber(number)).ok();
        assert_eq!(
            [1, 2, 3, 4].map(read),
            [Some(AttemptStart::default()), None, Some(start), None]
        );
    }
}
