//! Positions in raw output, and the interface through which it is read.

use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Range, Sub};
use std::{fmt, io};

/// A position in raw output, in bytes from its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Offset(pub u64);

impl Offset {
    pub const ZERO: Self = Self(0);
}

impl Add<u64> for Offset {
    type Output = Self;
    fn add(self, bytes: u64) -> Self {
        Self(self.0.saturating_add(bytes))
    }
}

impl AddAssign<u64> for Offset {
    fn add_assign(&mut self, bytes: u64) {
        *self = *self + bytes;
    }
}

/// The distance in bytes, or 0 when `earlier` is not earlier.
impl Sub for Offset {
    type Output = u64;
    fn sub(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

pub type Span = Range<Offset>;

/// A line's number, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LineNumber(pub u64);

impl LineNumber {
    pub const FIRST: Self = Self(1);
}

impl Add<u64> for LineNumber {
    type Output = Self;
    fn add(self, lines: u64) -> Self {
        Self(self.0.saturating_add(lines))
    }
}

impl fmt::Display for LineNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Output that was written but not kept. It may begin or end inside a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    pub start: Offset,
    pub end: Offset,
    /// How many line ends it held.
    pub lines: u64,
}

impl Gap {
    /// What a reader that has read up to `position` has missed.
    pub fn missed_from(self, position: Offset) -> Missed {
        let lines = (position <= self.start).then_some(self.lines);
        Missed {
            start: position.clamp(self.start, self.end.max(self.start)),
            end: self.end,
            lines,
            gap: self,
        }
    }
}

/// The part of a gap that one reader has missed: from the reader's position to the gap's end.
/// A reader stands inside the gap if the gap grew over bytes that it had already read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Missed {
    pub start: Offset,
    pub end: Offset,
    /// How many line ends it held. That is recorded only for the whole gap.
    pub lines: Option<u64>,
    #[serde(skip)]
    pub(crate) gap: Gap,
}

/// What an archive holds at some offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    /// This many bytes, at least one, were read.
    Bytes(usize),
    /// The bytes up to `until` belong to another stream: the text goes on from there.
    Hidden {
        until: Offset,
    },
    /// The offset lies in this gap.
    Gap(Gap),
    End,
}

/// Raw output with random access. Its one gap may grow between two reads.
pub trait Archive: Sync {
    fn read_at(&self, at: Offset, buffer: &mut [u8]) -> io::Result<Piece>;

    /// The gap as it is now, if there is one.
    fn gap(&self) -> io::Result<Option<Gap>>;

    /// The line that the byte at `at` belongs to. Costs about as much as reading 1 MiB.
    fn line_at(&self, at: Offset) -> io::Result<LineNumber>;
}
