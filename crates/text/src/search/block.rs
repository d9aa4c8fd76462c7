//! Walks through a block of clean lines, working out numbers and raw offsets only when needed.

use super::LineText;
use crate::newlines::{count_lines, len_of_lines, line_end};
use crate::{LineNumber, Offset};

pub struct Line<'a> {
    pub number: LineNumber,
    pub offset: Offset,
    pub text: LineText<'a>,
}

pub struct Block<'a> {
    /// Every line ends with a newline.
    pub text: &'a str,
    /// The start of the next line in `text`.
    pub at: usize,
    pub line: LineNumber,
    offset: Offset,
    counts_lines: bool,
    /// Absent when positions in `text` are raw positions too.
    raw: Option<RawCursor<'a>>,
}

struct RawCursor<'a> {
    bytes: &'a [u8],
    at: usize,
    lines_behind: u64,
}

impl<'a> Block<'a> {
    pub fn new(
        text: &'a str,
        raw: Option<&'a [u8]>,
        offset: Offset,
        line: LineNumber,
        numbered: bool,
    ) -> Self {
        let raw = raw.map(|bytes| RawCursor { bytes, at: 0, lines_behind: 0 });
        Self { text, at: 0, line, offset, counts_lines: numbered || raw.is_some(), raw }
    }

    pub fn skip_to(&mut self, line_start: usize) {
        if self.counts_lines {
            self.count(count_lines(&self.text.as_bytes()[self.at..line_start]));
        }
        self.at = line_start;
    }

    pub fn take_line(&mut self) -> Line<'a> {
        let raw_start = self.raw.as_mut().map_or(self.at, |raw| {
            raw.at += len_of_lines(&raw.bytes[raw.at..], std::mem::take(&mut raw.lines_behind));
            raw.at
        });
        let end = line_end(self.text.as_bytes(), self.at);
        let text = LineText::Short(&self.text[self.at..end]);
        let line = Line { number: self.line, offset: self.offset + raw_start as u64, text };
        self.at = end + 1;
        self.count(1);
        line
    }

    fn count(&mut self, lines: u64) {
        self.line = self.line + lines;
        if let Some(raw) = &mut self.raw {
            raw.lines_behind += lines;
        }
    }
}
