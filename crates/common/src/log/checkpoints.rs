//! `output.checkpoints`: at some offsets of the log, the line, the time and the stream.
//!
//! Records have one width, so they can be searched by halving. Each holds until the next one.

use crate::time::Timestamp;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use xjob_sys::files::AtOffset;
use xjob_text::{Gap, LineNumber, Offset};

pub(super) const RECORD_BYTES: u64 = 48;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Also stderr, for a job whose streams share one pipe.
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub offset: Offset,
    pub line: LineNumber,
    /// To the second.
    pub time: Timestamp,
    pub stream: Stream,
}

impl Checkpoint {
    /// What holds before the first record, so that a short job needs no file.
    pub(super) fn implied(started_at: Timestamp) -> Self {
        let time = Timestamp::from_seconds(started_at.seconds());
        Self { offset: Offset::ZERO, line: LineNumber::FIRST, time, stream: Stream::Stdout }
    }

    pub(super) fn record(&self) -> String {
        let stream = if self.stream == Stream::Stdout { 1 } else { 2 };
        format!("{:16} {:15} {:12} {stream}\n", self.offset, self.line, self.time.seconds())
    }

    fn parse(record: &[u8]) -> Option<Self> {
        let mut numbers =
            str::from_utf8(record).ok()?.split_ascii_whitespace().map(str::parse::<u64>);
        let mut next = || numbers.next()?.ok();
        Some(Self {
            offset: Offset(next()?),
            line: LineNumber(next()?),
            time: Timestamp::from_seconds(next()?),
            stream: if next()? == 1 { Stream::Stdout } else { Stream::Stderr },
        })
    }
}

/// The records that existed when it was opened.
pub struct Checkpoints {
    file: Option<File>,
    count: u64,
    implied: Checkpoint,
    /// Stands in for the records that were freed with the log's gap.
    in_gap: Checkpoint,
}

impl Checkpoints {
    pub(super) fn open(path: &Path, started_at: Timestamp, gap_start: Offset) -> io::Result<Self> {
        let file = match File::open(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            opened => Some(opened?),
        };
        let length = file.as_ref().map(File::metadata).transpose()?.map_or(0, |file| file.len());
        let implied = Checkpoint::implied(started_at);
        let in_gap = Checkpoint { offset: gap_start + 1, ..implied };
        Ok(Self { file, count: length / RECORD_BYTES, implied, in_gap })
    }

    fn get(&self, index: u64) -> io::Result<Option<Checkpoint>> {
        let mut record = [0; RECORD_BYTES as usize];
        let Some(file) = self.file.as_ref().filter(|_| index < self.count) else { return Ok(None) };
        match file.read_exact_at(&mut record, index * RECORD_BYTES) {
            Ok(()) => Ok(Some(Checkpoint::parse(&record).unwrap_or(self.in_gap))),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// How many records, from the first, satisfy `is_before`.
    fn count_while(&self, is_before: impl Fn(&Checkpoint) -> bool) -> io::Result<u64> {
        let (mut low, mut high) = (0, self.count);
        while low < high {
            let middle = low.midpoint(high);
            if self.get(middle)?.is_some_and(|checkpoint| is_before(&checkpoint)) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    /// The bytes of the file whose records say nothing of any output outside `gap`.
    pub(super) fn bytes_within(&self, gap: Gap) -> io::Result<Range<u64>> {
        let first = self.count_while(|checkpoint| checkpoint.offset <= gap.start)?;
        // The last record in the gap still holds for the bytes after it.
        let last = self.count_while(|checkpoint| checkpoint.offset <= gap.end)?.saturating_sub(1);
        Ok(first * RECORD_BYTES..last * RECORD_BYTES)
    }

    /// The last checkpoint that satisfies `is_before`, and the offset of the one after it.
    fn around(
        &self,
        is_before: impl Fn(&Checkpoint) -> bool,
    ) -> io::Result<(Checkpoint, Option<Offset>)> {
        let count = self.count_while(is_before)?;
        let last = count.checked_sub(1).map_or(Ok(None), |index| self.get(index))?;
        Ok((last.unwrap_or(self.implied), self.get(count)?.map(|next| next.offset)))
    }

    /// The checkpoint that holds at `offset`, and where it stops holding.
    pub fn at(&self, offset: Offset) -> io::Result<(Checkpoint, Option<Offset>)> {
        self.around(|checkpoint| checkpoint.offset <= offset)
    }

    /// A checkpoint that lies before the start of `line`, or at the start of the log.
    pub fn before_line(&self, line: LineNumber) -> io::Result<Checkpoint> {
        Ok(self.around(|checkpoint| checkpoint.line < line && *checkpoint != self.in_gap)?.0)
    }

    /// Where the output written in the second of `time` or later begins, if there is any.
    pub fn first_since(&self, time: Timestamp) -> io::Result<Option<Offset>> {
        let is_earlier = |checkpoint: &Checkpoint| checkpoint.time.seconds() < time.seconds();
        Ok(if is_earlier(&self.implied) { self.around(is_earlier)?.1 } else { Some(Offset::ZERO) })
    }
}
