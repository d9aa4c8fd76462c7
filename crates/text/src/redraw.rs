//! Looks ahead along a line for the frame or the backspaces that erase its present text.

use crate::clean::{BACKSPACE, Cleaner, Output};
use crate::escape::{ESC, LONGEST_UNIT, frame_ends, is_return, sequence_len};
use crate::raw::RawReader;
use crate::{Archive, Offset, Raw, Span};
use memchr::{memchr, memchr2};
use std::io;

/// A frame that goes on for longer is taken to be final. Without a bound, each page of a huge
/// line would read all the rest of it.
const LONGEST_REPLACED_FRAME: u64 = 16 << 20;
/// How far ahead backspaces are looked for. Programs go back over a word or a row, and no further.
const BACKSPACE_REACH: u64 = 16 << 10;

/// Where the text of the line's last non-empty frame starts, if that comes after a CR in `span`.
pub fn last_redraw(archive: &dyn Archive, span: Span) -> io::Result<Option<Offset>> {
    let mut reader = RawReader::new(span.start);
    let mut redraw = None;
    let mut frame_len = 0;
    let mut awaiting_text = false;
    let mut escape = Vec::new();
    while let Some(Raw::Bytes { offset, bytes }) = reader.next(archive, span.end)? {
        let line_end = memchr(b'\n', bytes);
        let line = &bytes[..line_end.unwrap_or(bytes.len())];
        let mut at = 0;
        frame_len += line.len() as u64;
        while at < line.len() {
            if !awaiting_text && escape.is_empty() {
                let Some(distance) = memchr2(b'\r', ESC, &line[at..]) else { break };
                at += distance;
            }
            if !escape.is_empty() || line[at] == ESC {
                let (len, returns) = pass_escape(&mut escape, &line[at..]);
                at += len;
                if returns {
                    (frame_len, awaiting_text) = ((line.len() - at) as u64, true);
                }
            } else if line[at] == b'\r' {
                at += 1;
                frame_len = (line.len() - at) as u64;
                awaiting_text = true;
            } else {
                redraw = Some(offset + at as u64);
                awaiting_text = false;
            }
        }
        if line_end.is_some() || frame_len > LONGEST_REPLACED_FRAME {
            break;
        }
    }
    Ok(redraw)
}

/// How much of `bytes` belongs to the sequence begun in `escape`, which is emptied if it ends, and
/// whether that acts as a CR.
fn pass_escape(escape: &mut Vec<u8>, bytes: &[u8]) -> (usize, bool) {
    let earlier = escape.len();
    let through_next = memchr2(ESC, b'\r', &bytes[1..]).map_or(bytes.len(), |at| at + 2);
    let taken = through_next.min(LONGEST_UNIT);
    escape.extend_from_slice(&bytes[..taken]);
    let Some(len) = sequence_len(escape) else { return (taken, false) };
    let returns = is_return(&escape[..len]);
    escape.clear();
    (len.saturating_sub(earlier), returns)
}

/// Just after the last backspace in the frame that erases text from before `span`, or else the
/// span's start. Clean text that is cut there joins up with what follows.
pub fn past_backspaces(archive: &dyn Archive, span: Span) -> io::Result<Offset> {
    let mut reader = RawReader::new(span.start);
    let (mut cut, mut cleaner, mut tally) = (span.start, Cleaner::default(), Tally::default());
    while let Some(Raw::Bytes { mut offset, bytes }) =
        reader.next(archive, span.end.min(cut + BACKSPACE_REACH))?
    {
        let frame_end = frame_ends(bytes).next();
        for part in bytes[..frame_end.unwrap_or(bytes.len())].split_inclusive(|&it| it == BACKSPACE)
        {
            cleaner.push(part, &mut tally);
            offset += part.len() as u64;
            if std::mem::take(&mut tally.has_erased_earlier_text) {
                cut = offset;
            }
        }
        if frame_end.is_some() {
            break;
        }
    }
    Ok(cut)
}

/// Counts the characters of one frame instead of storing them.
#[derive(Default)]
struct Tally {
    characters: usize,
    has_erased_earlier_text: bool,
}

impl Output for Tally {
    fn push_text(&mut self, text: &str) {
        self.characters += text.chars().count();
    }

    fn erase_line(&mut self) {
        self.characters = 0;
    }

    fn erase_character(&mut self) {
        self.has_erased_earlier_text |= self.characters == 0;
        self.characters = self.characters.saturating_sub(1);
    }
}
