//! Reading `kubectl logs --timestamps`, so that a new call goes on where the last one broke off.
//!
//! A place in the log is a line's time stamp, how many lines before it have the same one, and a column.
//! Kubernetes serves only the newest of a container's log files. If the place is no longer in that, or
//! if one of the wrapper's numbered beats is missing, some output may have been rotated away.

use crate::wrapper::marks::{Marks, Piece, Progress};
use serde::{Deserialize, Serialize};
use std::cmp::Ordering;

/// A stamp has nine digits for the fraction, so two compare as text.
const LONGEST_STAMP: usize = 40;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bookmark {
    /// That of the last line that has been begun. It is empty before the first.
    pub stamp: String,
    nth: u64,
    column: usize,
    pub progress: Progress,
    /// A gap has been marked since the last beat, which explains any that are missing.
    is_after_gap: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Item {
    /// It may be empty, if only marks were read.
    Output(Vec<u8>),
    Gap,
    /// The kubelet has written an error where a line should be.
    Foreign,
}

pub struct LogReader {
    marks: Marks,
    pub bookmark: Bookmark,
    /// The stamp of the last line that this call has begun, and how many before it had the same.
    line: (String, u64),
    /// How far that line has been read, unless it is over.
    column: Option<usize>,
    /// This call has yet to reach the bookmark.
    is_seeking: bool,
}

impl LogReader {
    pub fn new(marks: Marks, bookmark: Bookmark) -> Self {
        let is_seeking = !bookmark.stamp.is_empty();
        Self { marks, bookmark, line: Default::default(), column: None, is_seeking }
    }

    /// For the output of a new call, which begins at the bookmark's time or before.
    pub fn rewind(&mut self) {
        (self.line, self.column) = Default::default();
        self.is_seeking = !self.bookmark.stamp.is_empty();
    }

    /// Nothing shows that the call has left out the end of a file.
    pub fn has_found_its_place(&self) -> bool {
        !self.is_seeking
    }

    /// Returns the next item and how many bytes it has used. The bookmark then stands after it.
    pub fn read(&mut self, bytes: &[u8]) -> (Option<Item>, usize) {
        let (mut output, mut used) = (Vec::new(), 0);
        let stop = loop {
            match self.step(&bytes[used..], &mut output) {
                Ok(0) => break None,
                Ok(length) => used += length,
                Err(item) => break Some(item),
            }
        };
        match stop {
            _ if used > 0 => (Some(Item::Output(output)), used),
            Some(Item::Gap) => {
                (self.is_seeking, self.bookmark.is_after_gap) = (false, true);
                self.bookmark.progress.has_started = true;
                (stop, 0)
            }
            _ => (stop, 0),
        }
    }

    /// Reads a stamp or a piece of a line, and returns its length. That is 0 if more must come first.
    fn step(&mut self, bytes: &[u8], output: &mut Vec<u8>) -> Result<usize, Item> {
        let Some(column) = self.column else { return self.begin_line(bytes) };
        let line = &bytes[..memchr::memchr(b'\n', bytes).map_or(bytes.len(), |end| end + 1)];
        let is_bookmarked =
            (&self.line.0, self.line.1) == (&self.bookmark.stamp, self.bookmark.nth);
        let length = if self.is_seeking && !is_bookmarked {
            line.len()
        } else if self.is_seeking {
            let known = line.len().min(self.bookmark.column - column);
            self.is_seeking =
                column + known < self.bookmark.column && !line[..known].ends_with(b"\n");
            known
        } else {
            let Some((piece, length)) = self.marks.first_piece(line) else { return Ok(0) };
            self.take(piece, output)?;
            (self.bookmark.nth, self.bookmark.column) = (self.line.1, column + length);
            self.bookmark.stamp.clone_from(&self.line.0);
            length
        };
        self.column = (!line[..length].ends_with(b"\n")).then_some(column + length);
        Ok(length)
    }

    fn begin_line(&mut self, bytes: &[u8]) -> Result<usize, Item> {
        let start = &bytes[..bytes.len().min(LONGEST_STAMP)];
        let end = start.iter().position(|byte| !byte.is_ascii_digit() && !b"-T:.Z+".contains(byte));
        let stamp = match end.map(|end| (&start[..end], start[end])) {
            None if start.len() < LONGEST_STAMP => return Ok(0),
            Some((stamp, b' ')) if stamp.contains(&b'T') => String::from_utf8_lossy(stamp),
            _ => return Err(Item::Foreign),
        };
        if self.is_seeking && (*stamp).cmp(&self.bookmark.stamp) == Ordering::Greater {
            return Err(Item::Gap);
        }
        self.line = (stamp.to_string(), if stamp == self.line.0 { self.line.1 + 1 } else { 0 });
        self.column = Some(0);
        Ok(stamp.len() + 1)
    }

    fn take(&mut self, piece: Piece, output: &mut Vec<u8>) -> Result<(), Item> {
        let mut progress = self.bookmark.progress.clone();
        if let Piece::Mark(words) = piece {
            progress.take(words);
        }
        let is_first =
            matches!(piece, Piece::Mark(words) if words == "start" || words.starts_with("no-"));
        let has_missed_beats = progress.beat > self.bookmark.progress.beat + 1;
        if !progress.has_started && !is_first || has_missed_beats && !self.bookmark.is_after_gap {
            return Err(Item::Gap);
        }
        self.bookmark.is_after_gap &= progress.beat == self.bookmark.progress.beat;
        self.bookmark.progress = progress;
        if let Piece::Output(bytes) = piece {
            output.extend_from_slice(bytes);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "1T0 \x1exjob-a start\n1T1 same\n1T1 same\n1T2 half\x1exjob-a beat 1\n1T3 -line\n\
        1T4 \x1exjob-a beat 2\n1T5 b\n1T6 \x1exjob-a beat 3\n1T7 last\x1exjob-a end 0\n";

    /// Each text is what one call gives. A gap is shown as `|`.
    fn read(calls: &[&str]) -> String {
        let (mut bookmark, mut all) = (Bookmark::default(), String::new());
        for mut bytes in calls.iter().map(|call| call.as_bytes()) {
            let mut reader = LogReader::new(Marks::of(&"xjob-a".parse().unwrap()), bookmark);
            while let (Some(item), used) = reader.read(bytes) {
                bytes = &bytes[used..];
                match item {
                    Item::Output(output) => all += str::from_utf8(&output).unwrap(),
                    Item::Gap => all += "|",
                    Item::Foreign => return all + "?",
                }
            }
            bookmark = reader.bookmark;
        }
        all
    }

    fn from(stamp: &str) -> &'static str {
        &LOG[LOG.find(stamp).unwrap()..]
    }

    #[test]
    fn a_call_that_breaks_off_anywhere_is_continued_exactly() {
        for first in 0..=LOG.len() {
            for second in (0..=LOG.len()).step_by(7) {
                assert_eq!(
                    read(&[&LOG[..first], &LOG[..second], LOG]),
                    "same\nsame\nhalf-line\nb\nlast"
                );
            }
        }
    }

    #[test]
    fn whatever_has_been_rotated_away_leaves_one_gap() {
        let start = &LOG[..LOG.find("1T2").unwrap()];
        assert_eq!(read(&[from("1T5")]), "|b\nlast");
        assert_eq!(read(&[start, from("1T5")]), "same\nsame\n|b\nlast");
        assert_eq!(read(&[&[start, from("1T5")].concat()]), "same\nsame\nb\n|last");
    }

    #[test]
    fn an_error_of_the_kubelets_is_no_output() {
        assert_eq!(read(&["unable to retrieve container logs for containerd://1f"]), "?");
    }
}
