//! `output.checkpoints`: at some offsets of the log, the line, the time and the stream.
//!
//! Records have one width, so they can be searched by halving. Each holds until the next one.

use crate::time::Timestamp;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::path::Path;
use std::time::Duration;
use xjob_sys::files::AtOffset;
use xjob_text::{Gap, LineNumber, Offset};

pub(super) const RECORD_BYTES: u64 = 48;
/// Output that comes this soon after a checkpoint's time needs no later one.
const TIME_SPACING: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Stream {
    /// Also stderr, for a job whose streams share one pipe.
    Stdout,
    Stderr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    pub offset: Offset,
    pub line: LineNumber,
    /// To a tenth of a second, or to the second in a log of format 1.
    pub time: Timestamp,
    pub stream: Stream,
}

impl Checkpoint {
    /// What holds before the first record, so that a short job needs no file.
    pub(super) fn implied(started_at: Timestamp) -> Self {
        let time = started_at;
        Self { offset: Offset::ZERO, line: LineNumber::FIRST, time, stream: Stream::Stdout }
    }

    /// The time to record for output that comes `now`. It stays the same if the clock is set back.
    pub(super) fn time_for(&self, now: Timestamp) -> Timestamp {
        match now.since(self.time) < TIME_SPACING {
            true => self.time,
            false => Timestamp::from_tenths(now.tenths()),
        }
    }

    pub(super) fn record(&self) -> String {
        let stream = if self.stream == Stream::Stdout { 1 } else { 2 };
        let (seconds, tenth) = (self.time.seconds(), self.time.tenths() % 10);
        format!("{:16} {:15} {seconds:10}.{tenth} {stream}\n", self.offset, self.line)
    }

    fn parse(record: &[u8]) -> Option<Self> {
        let mut words = str::from_utf8(record).ok()?.split_ascii_whitespace();
        let (offset, line, time) = (words.next()?, words.next()?, words.next()?);
        let (seconds, tenth) = time.split_once('.').unwrap_or((time, "0"));
        let number = |word: &str| word.parse::<u64>().ok();
        let tenths = number(seconds)?.saturating_mul(10).saturating_add(number(tenth)?);
        Some(Self {
            offset: Offset(number(offset)?),
            line: LineNumber(number(line)?),
            time: Timestamp::from_tenths(tenths),
            stream: if number(words.next()?)? == 1 { Stream::Stdout } else { Stream::Stderr },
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
    /// How many records [`Self::walk_to`] has passed.
    walked: u64,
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
        Ok(Self { file, count: length / RECORD_BYTES, implied, in_gap, walked: 0 })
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

    /// How many records begin before `offset`, and the last of them.
    pub(super) fn before(&self, offset: Offset) -> io::Result<(u64, Checkpoint)> {
        let count = self.count_while(|checkpoint| checkpoint.offset < offset)?;
        Ok((count, self.after_records(count)?.0))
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
        self.after_records(self.count_while(is_before)?)
    }

    /// The checkpoint that holds after `count` records, and the offset of the next one.
    fn after_records(&self, count: u64) -> io::Result<(Checkpoint, Option<Offset>)> {
        let last = count.checked_sub(1).map_or(Ok(None), |index| self.get(index))?;
        Ok((last.unwrap_or(self.implied), self.get(count)?.map(|next| next.offset)))
    }

    /// The checkpoint that holds at `offset`, and where it stops holding.
    pub fn at(&self, offset: Offset) -> io::Result<(Checkpoint, Option<Offset>)> {
        self.around(|checkpoint| checkpoint.offset <= offset)
    }

    /// Like [`Self::at`], but it needs no search when each call asks where the last answer stopped holding.
    pub fn walk_to(&mut self, offset: Offset) -> io::Result<(Checkpoint, Option<Offset>)> {
        if self.walked < self.count {
            self.walked += 1;
            let (checkpoint, until) = self.after_records(self.walked)?;
            if checkpoint.offset == offset && until.is_none_or(|until| offset < until) {
                return Ok((checkpoint, until));
            }
        }
        self.walked = self.count_while(|checkpoint| checkpoint.offset <= offset)?;
        self.after_records(self.walked)
    }

    /// A checkpoint that lies before the start of `line`, or at the start of the log.
    pub fn before_line(&self, line: LineNumber) -> io::Result<Checkpoint> {
        Ok(self.around(|checkpoint| checkpoint.line < line && *checkpoint != self.in_gap)?.0)
    }

    /// Where the output written in the second of `time` or later begins, if there is any.
    pub fn first_since(&self, time: Timestamp) -> io::Result<Option<Offset>> {
        let is_earlier = |checkpoint: &Checkpoint| checkpoint.time.seconds() < time.seconds();
        // The first tenth of a second has no record, even if it reaches into the next second.
        let second = Timestamp::from_seconds(time.seconds());
        match second.since(self.implied.time) < TIME_SPACING {
            true => Ok(Some(Offset::ZERO)),
            false => Ok(self.around(is_earlier)?.1),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at_millis(millis: u64) -> Timestamp {
        Timestamp::from_micros(1_798_227_000_000_000 + millis * 1000)
    }

    fn record_at(offset: u64, millis: u64) -> Checkpoint {
        Checkpoint { offset: Offset(offset), ..Checkpoint::implied(at_millis(millis)) }
    }

    fn stored(records: &[Checkpoint], started_at: Timestamp) -> Checkpoints {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, String::from_iter(records.iter().map(Checkpoint::record))).unwrap();
        Checkpoints::open(file.path(), started_at, Offset::ZERO).unwrap()
    }

    #[test]
    fn a_record_keeps_its_width_and_one_of_format_1_is_read_to_the_second() {
        let checkpoint = record_at(12, 700);
        assert_eq!(checkpoint.record().len() as u64, RECORD_BYTES);
        assert_eq!(Checkpoint::parse(checkpoint.record().as_bytes()), Some(checkpoint));
        let old = b"              12               1   1798227000 1\n";
        assert_eq!(Checkpoint::parse(old), Some(record_at(12, 0)));
        assert_eq!(checkpoint.time.to_the_tenth(), "2026-12-25T19:30:00.7Z");
    }

    #[test]
    fn the_first_tenth_of_a_second_needs_no_record_wherever_it_falls() {
        let implied = Checkpoint::implied(at_millis(990));
        for millis in [0, 990, 1000, 1089] {
            assert_eq!(implied.time_for(at_millis(millis)), implied.time);
        }
        assert_eq!(implied.time_for(at_millis(1090)), at_millis(1000));
        assert_eq!(record_at(5, 1000).time_for(at_millis(1234)), at_millis(1200));
    }

    #[test]
    fn unrecorded_output_that_may_be_of_a_second_counts_as_since_then() {
        let records = [record_at(5, 1500), record_at(9, 2100)];
        let since = |start, time| stored(&records, at_millis(start)).first_since(at_millis(time));
        assert_eq!(since(990, 1020).unwrap(), Some(Offset::ZERO));
        assert_eq!(since(800, 1020).unwrap(), Some(Offset(5)));
        assert_eq!(since(990, 2900).unwrap(), Some(Offset(9)));
        assert_eq!(since(990, 3000).unwrap(), None);
    }

    #[test]
    fn a_walk_finds_what_a_search_finds() {
        let records = [(0, 100), (4, 200), (4, 300), (9, 400), (20, 500)];
        let mut all = stored(&records.map(|(at, time)| record_at(at, time)), at_millis(0));
        for offset in [0, 4, 9, 20, 21, 3, 4, 4, 10].map(Offset) {
            assert_eq!(all.walk_to(offset).unwrap(), all.at(offset).unwrap(), "{offset}");
        }
    }
}
