//! Divides an archive into blocks of whole lines, and pieces of lines too long to hold.

use crate::clean::Cleaner;
use crate::escape::frame_ends;
use crate::raw::{LARGEST_READ, RawReader};
use crate::redraw::last_redraw;
use crate::{Archive, Missed, Offset, Raw, Span};
use memchr::{memchr, memrchr};
use std::io;

/// The most clean text of one line that is held. One read cannot give this much, even if every
/// byte is replaced, so which lines count as long does not depend on where the reads fall.
pub const LONG_LINE: usize = 4 * LARGEST_READ;

pub enum Part<'a> {
    /// Whole lines that lie side by side in the archive, not yet cleaned.
    Block {
        offset: Offset,
        raw: &'a [u8],
    },
    /// One clean line that took several reads, with its newline if it has one.
    Line {
        offset: Offset,
        text: &'a str,
    },
    /// Clean text of a long line. `line` is its raw span so far, without the newline.
    Piece {
        line: Span,
        text: &'a str,
        is_last: bool,
    },
    Gap(Missed),
}

type Sink<'s> = dyn FnMut(Part) -> io::Result<()> + 's;

pub struct Splitter {
    reader: RawReader,
    open: OpenLine,
}

impl Splitter {
    pub fn new(start: Offset) -> Self {
        Self { reader: RawReader::new(start), open: OpenLine::default() }
    }

    pub fn position(&self) -> Offset {
        self.reader.position
    }

    /// Goes on from another line's start.
    pub fn jump_to(&mut self, line_start: Offset) {
        self.reader.position = line_start;
        self.open = OpenLine::default();
    }

    /// Reads once. Returns false if there was nothing left before `end`.
    pub fn step(
        &mut self,
        archive: &dyn Archive,
        end: Offset,
        sink: &mut Sink,
    ) -> io::Result<bool> {
        let (offset, bytes) = match self.reader.next(archive, end)? {
            None => return Ok(false),
            Some(Raw::Bytes { offset, bytes }) => (offset, bytes),
            Some(Raw::Gap(gap)) => {
                self.open.close(Ending::Gap, sink)?;
                sink(Part::Gap(gap))?;
                return Ok(true);
            }
        };
        let mut at = 0;
        if self.open.span.is_some()
            && let Some(newline) = memchr(b'\n', bytes)
        {
            self.open.extend(archive, offset..end, &bytes[..newline], sink)?;
            self.open.close(Ending::Newline, sink)?;
            at = newline + 1;
        }
        if let Some(newline) = memrchr(b'\n', &bytes[at..]) {
            sink(Part::Block { offset: offset + at as u64, raw: &bytes[at..=at + newline] })?;
            at += newline + 1;
        }
        if at < bytes.len() {
            self.open.extend(archive, offset + at as u64..end, &bytes[at..], sink)?;
        }
        Ok(true)
    }

    pub fn finish(&mut self, sink: &mut Sink) -> io::Result<()> {
        self.open.close(Ending::EndOfOutput, sink)
    }
}

#[derive(PartialEq)]
enum Ending {
    Newline,
    Gap,
    EndOfOutput,
}

/// The line whose end has not been read yet.
#[derive(Default)]
struct OpenLine {
    span: Option<Span>,
    cleaner: Cleaner,
    text: String,
    /// Text before this offset is known to be redrawn.
    superseded_until: Offset,
    /// Some of this frame has been passed on, so the rest must be too.
    frame_is_shown: bool,
    is_long: bool,
}

impl OpenLine {
    /// Adds `bytes`, which hold no newline and are the start of `unread`.
    fn extend(
        &mut self,
        archive: &dyn Archive,
        unread: Span,
        bytes: &[u8],
        sink: &mut Sink,
    ) -> io::Result<()> {
        let start = self.span.as_ref().map_or(unread.start, |span| span.start);
        self.span = Some(start..unread.start + bytes.len() as u64);

        let first = self.cleaner.end_of_split_return(bytes).or_else(|| frame_ends(bytes).next());
        let (frame, later) = bytes.split_at(first.unwrap_or(bytes.len()));
        let frame_end = unread.start + frame.len() as u64;
        self.cleaner.push(frame, &mut self.text);
        if !self.frame_is_shown && self.text.len() > LONG_LINE && !self.cleaner.has_returned() {
            if self.superseded_until <= frame_end {
                // The sequence that ends the frame may have begun already.
                let begun = self.cleaner.unsettled_len() as u64;
                let redraw =
                    last_redraw(archive, Offset(frame_end.0.saturating_sub(begun))..unread.end)?;
                self.superseded_until = redraw.unwrap_or_default();
                self.frame_is_shown = redraw.is_none();
            }
            if !self.frame_is_shown {
                self.text.clear();
            }
        }
        if self.frame_is_shown {
            if !later.is_empty() {
                self.cleaner.finish(&mut self.text);
                self.frame_is_shown = false;
            }
            self.is_long = true;
            sink(Part::Piece { line: start..frame_end, text: &self.text, is_last: false })?;
            self.text.clear();
        }
        if let Some(rest) = later.get(1..) {
            // Whichever way the frame ended, a CR ends it and what is left of that sequence.
            self.cleaner.push(b"\r", &mut self.text);
            self.cleaner.push(rest, &mut self.text);
        }
        Ok(())
    }

    fn close(&mut self, ending: Ending, sink: &mut Sink) -> io::Result<()> {
        let Some(line) = self.span.take() else { return Ok(()) };
        self.cleaner.finish(&mut self.text);
        self.frame_is_shown = false;
        let is_long = std::mem::take(&mut self.is_long);
        if ending != Ending::Newline && self.text.is_empty() && !is_long {
            return Ok(());
        }
        if ending != Ending::EndOfOutput {
            self.text.push('\n');
        }
        let text = &self.text;
        let result = sink(match is_long {
            true => Part::Piece { line, text, is_last: true },
            false => Part::Line { offset: line.start, text },
        });
        self.text.clear();
        result
    }
}
