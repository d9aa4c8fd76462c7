//! The clean lines that the parsers read: all of a usual log, and chosen parts of a huge one.

use aho_corasick::{AhoCorasick, MatchKind};
use std::io;
use xjob_text::{
    Archive, Clean, CleanReader, LineNumber, Missed, Offset, Raw, Span, read_raw, skip_lines,
    tail_start,
};

/// Nothing that a parser needs lies further into a line.
const LONGEST_LINE: usize = 4_000;

struct Limit {
    bytes: u64,
    lines: u64,
}

/// How much is read at each end of the output.
pub struct Reach {
    head: Limit,
    tail: Limit,
}

impl Reach {
    pub const USUAL: Self = Self {
        head: Limit { bytes: 1 << 20, lines: 20_000 },
        tail: Limit { bytes: 3 << 20, lines: 60_000 },
    };
    pub const GLANCE: Self = Self {
        head: Limit { bytes: 8 << 10, lines: 100 },
        tail: Limit { bytes: 64 << 10, lines: 600 },
    };
}

/// What is read after each sign of a failure between the two.
const WINDOW: Limit = Limit { bytes: 16 << 10, lines: 200 };
const BEFORE_SIGN: u64 = 2 << 10;
const MOST_WINDOWS: usize = 100;

/// Parts of the lines with which the known tools begin a failure, or sum one up.
/// The search tells them by their first four bytes, so each begins with what is rare in a log.
const SIGNS: [&str; 8] = ["FAIL", "ROR: ", "ROR!", "ror:", "ror[", "(fail)", "● ", "nicked at "];

#[derive(Clone, Copy, Debug)]
pub struct Line<'t> {
    /// Without the space at its end.
    pub text: &'t str,
    pub number: LineNumber,
}

impl<'t> Line<'t> {
    pub fn trimmed(&self) -> &'t str {
        self.text.trim_ascii_start()
    }

    pub fn is_blank(&self) -> bool {
        self.text.is_empty()
    }

    pub fn indent(&self) -> usize {
        indent(self.text)
    }
}

pub fn indent(line: &str) -> usize {
    line.len() - line.trim_ascii_start().len()
}

pub fn texts<'t>(lines: &[Line<'t>]) -> impl DoubleEndedIterator<Item = &'t str> {
    lines.iter().map(|line| line.text)
}

#[derive(Default)]
pub struct Transcript {
    /// Runs of lines, each with the number of its first.
    passages: Vec<(LineNumber, String)>,
    /// The part between the head and the tail, if there is one.
    pub middle: Option<Span>,
    /// Output that the log did not keep.
    pub missed: Option<Missed>,
}

impl Transcript {
    pub fn of_both_ends(archive: &dyn Archive, span: Span, reach: &Reach) -> io::Result<Self> {
        let mut transcript = Self::default();
        let mut whole = Some(span.clone());
        if span.end - span.start > reach.head.lines + reach.tail.lines {
            let head_end = end_within(archive, span.clone(), &reach.head)?;
            let earliest = Offset(span.end.0.saturating_sub(reach.tail.bytes)).max(head_end);
            let tail_start = tail_start(archive, earliest..span.end, reach.tail.lines)?;
            if tail_start > head_end {
                transcript.read(archive, span.start..head_end)?;
                transcript.read(archive, tail_start..span.end)?;
                (transcript.middle, whole) = (Some(head_end..tail_start), None);
            }
        }
        whole.map_or(Ok(()), |span| transcript.read(archive, span))?;
        if let Some(gap) = archive.gap()?.filter(|it| it.start < span.end && span.start < it.end) {
            transcript.missed = Some(gap.missed_from(span.start));
        }
        Ok(transcript)
    }

    /// Adds the lines around the first signs of failure in the middle.
    pub fn search_middle(&mut self, archive: &dyn Archive) -> io::Result<()> {
        let Some(middle) = self.middle.clone() else { return Ok(()) };
        // Only this kind of match gets the vector search.
        let searcher = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(SIGNS)
            .map_err(io::Error::other)?;
        let mut signs: Vec<Offset> = Vec::new();
        read_raw(archive, middle.clone(), &mut |raw| {
            let Raw::Bytes { offset, bytes } = raw else { return Ok(()) };
            while signs.len() < MOST_WINDOWS {
                let from = signs.last().map_or(0, |&last| (last + BEFORE_SIGN) - offset) as usize;
                let Some(sign) = bytes.get(from..).and_then(|rest| searcher.find(rest)) else {
                    break;
                };
                signs.push(offset + (from + sign.start()) as u64);
            }
            Ok(())
        })?;
        let mut read_to = middle.start;
        for sign in signs {
            let from = Offset(sign.0.saturating_sub(BEFORE_SIGN));
            let start = if from > read_to { skip_lines(archive, from..sign, 1)? } else { read_to };
            read_to = end_within(archive, sign..middle.end, &WINDOW)?.max(start);
            self.read(archive, start..read_to)?;
        }
        self.passages.sort_by_key(|passage| passage.0);
        Ok(())
    }

    fn read(&mut self, archive: &dyn Archive, span: Span) -> io::Result<()> {
        self.passages.push((archive.line_at(span.start)?, String::new()));
        let mut sink = |clean: Clean| {
            match (clean, self.passages.last_mut()) {
                (Clean::Text { text, .. }, Some(passage)) => passage.1.push_str(text),
                (Clean::Gap(gap), _) => {
                    self.passages.push((archive.line_at(gap.end)?, String::new()));
                }
                (_, None) => {}
            }
            Ok(())
        };
        let mut reader = CleanReader::new(span.start);
        reader.read_to(archive, span.end, &mut sink)?;
        reader.finish(&mut sink)
    }

    pub fn lines(&self) -> Vec<Line<'_>> {
        let mut lines: Vec<Line> = Vec::new();
        for (first, passage) in &self.passages {
            // Two passages may each hold a part of one line.
            let last = lines.last().map(|line| line.number);
            let numbered = passage.split_terminator('\n').zip(0..).map(|(text, index)| Line {
                text: text[..text.floor_char_boundary(LONGEST_LINE)]
                    .trim_start_matches('\u{feff}')
                    .trim_ascii_end(),
                number: *first + index,
            });
            lines.extend(numbered.skip_while(|line| Some(line.number) <= last));
        }
        lines
    }
}

/// Where the span's start reaches the limit, at the end of a line if one is near.
fn end_within(archive: &dyn Archive, span: Span, limit: &Limit) -> io::Result<Offset> {
    let furthest = (span.start + limit.bytes).min(span.end);
    match skip_lines(archive, span.start..furthest, limit.lines)? {
        end if end < furthest => Ok(end),
        end => skip_lines(archive, end..(end + LONGEST_LINE as u64).min(span.end), 1),
    }
}
