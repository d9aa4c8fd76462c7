//! Turns raw bytes into clean text, a block at a time or as a stream.
//!
//! Clean text has no escape sequences, and no control characters except tabs and line ends. Text
//! after a CR or a move to the first column replaces its line, and a backspace erases the character
//! before it. A NUL or a move to the right becomes space, so that the words which it separates stay apart.

use crate::colours::{self, Returns};
use crate::controls;
use crate::escape::{ESC, LONGEST_RETURN, is_return, sequence_len, settled_len, spaces};
use memchr::{memchr2_iter, memrchr};
use simdutf8::basic::from_utf8;

pub const BACKSPACE: u8 = 0x08;
const SPACES: &str = "                ";

/// Receives clean text. The [`Cleaner`] decides what is kept, and this decides how it is stored.
pub trait Output {
    fn push_text(&mut self, text: &str);

    fn erase_line(&mut self);

    /// Erases the last character, unless the line is empty.
    fn erase_character(&mut self);

    /// Is told of each control character that is dropped or replaced.
    fn note_control(&mut self, _control: char) {}

    /// Is told of each escape sequence, and returns whether that acts as a CR.
    fn note_escape(&mut self, _sequence: &[u8]) -> bool {
        false
    }
}

impl Output for String {
    fn push_text(&mut self, text: &str) {
        self.push_str(text);
    }

    fn erase_line(&mut self) {
        self.truncate(memrchr(b'\n', self.as_bytes()).map_or(0, |at| at + 1));
    }

    fn erase_character(&mut self) {
        if !self.ends_with('\n') {
            self.pop();
        }
    }
}

/// The clean text of a whole input.
pub fn clean(raw: &[u8]) -> String {
    let mut text = String::with_capacity(raw.len());
    Cleaner::default().append(raw, &mut text);
    text
}

/// Room for a block's clean text, kept from one block to the next.
#[derive(Clone, Default)]
pub struct Scratch {
    bytes: Vec<u8>,
    text: String,
}

/// The clean text of whole lines, and whether that is `raw` itself.
pub fn clean_block<'a>(raw: &'a [u8], Scratch { bytes, text }: &'a mut Scratch) -> (&'a str, bool) {
    if let Some(text) = already_clean(raw) {
        return (text, true);
    } else if let Some(text) = without_colours(raw, Returns::Dropped, bytes) {
        return (text, false);
    }
    text.clear();
    Cleaner::default().append(raw, text);
    (text, false)
}

/// Like [`clean_block`], but every frame is kept, as a line of its own.
pub fn clean_frames<'a>(
    raw: &'a [u8],
    Scratch { bytes, text }: &'a mut Scratch,
) -> (&'a str, bool) {
    if let Some(text) = already_clean(raw) {
        return (text, true);
    } else if let Some(text) = without_colours(raw, Returns::EndLines, bytes) {
        return (text, false);
    }
    text.clear();
    tokenize(raw, |token| match token {
        Token::Text(part) => write_text(part, text),
        Token::Return => text.push('\n'),
        Token::Gap(spaces) => text.push_str(spaces),
        Token::Escape(_) => {}
    });
    (text, false)
}

fn already_clean(raw: &[u8]) -> Option<&str> {
    if controls::any_in(raw) { None } else { from_utf8(raw).ok() }
}

fn without_colours<'a>(raw: &[u8], returns: Returns, room: &'a mut Vec<u8>) -> Option<&'a str> {
    colours::strip(raw, returns, room).filter(|text| !controls::any_in(text.as_bytes()))
}

/// Writes text that holds no ESC or CR, and acts on its other control characters.
#[inline]
fn write_text(text: &str, out: &mut impl Output) {
    if !controls::any_in(text.as_bytes()) {
        return out.push_text(text);
    }
    let mut written = 0;
    for (at, control) in text.char_indices().filter(|&(_, c)| controls::is_unwanted(c)) {
        if written < at {
            out.push_text(&text[written..at]);
        }
        written = at + control.len_utf8();
        if control == char::from(BACKSPACE) {
            out.erase_character();
        } else if control == '\0' {
            out.push_text(" ");
        }
        out.note_control(control);
    }
    out.push_text(&text[written..]);
}

enum Token<'a> {
    /// Never empty.
    Text(&'a str),
    Return,
    /// The spaces that stand for a move to the right.
    Gap(&'a str),
    Escape(&'a [u8]),
}

#[inline]
fn tokenize(raw: &[u8], mut visit: impl FnMut(Token)) {
    // One check of the whole block is much cheaper than one between every two colours.
    let valid = from_utf8(raw).ok();
    let mut at = 0;
    for stop in memchr2_iter(ESC, b'\r', raw).chain([raw.len()]) {
        if at < stop {
            match valid.and_then(|text| text.get(at..stop)) {
                Some(text) => visit(Token::Text(text)),
                None => visit(Token::Text(&String::from_utf8_lossy(&raw[at..stop]))),
            }
        }
        at = stop + 1;
        match raw.get(stop) {
            Some(&ESC) => {
                at = sequence_len(&raw[stop..]).map_or(raw.len(), |len| stop + len);
                let sequence = &raw[stop..at];
                visit(match spaces(sequence) {
                    _ if is_return(sequence) => Token::Return,
                    0 => Token::Escape(sequence),
                    count => Token::Gap(&SPACES[..count.min(SPACES.len())]),
                });
            }
            Some(_) => visit(Token::Return),
            None => {}
        }
    }
}

/// Cleans a stream that may be split anywhere.
#[derive(Clone, Default)]
pub struct Cleaner {
    /// A half-written sequence or character.
    unsettled: Vec<u8>,
    /// The frame has ended, and any more text on this line replaces it.
    returned: bool,
}

impl Cleaner {
    /// Appends clean text to `out`, erasing its last line when that is redrawn.
    pub fn push(&mut self, raw: &[u8], out: &mut impl Output) {
        let mut joined = std::mem::take(&mut self.unsettled);
        let raw = if joined.is_empty() {
            raw
        } else {
            joined.extend_from_slice(raw);
            &joined
        };
        let (settled, unsettled) = raw.split_at(settled_len(raw));
        self.unsettled.extend_from_slice(unsettled);
        self.append(settled, out);
    }

    /// Ends the line, and makes ready for another.
    pub fn finish(&mut self, out: &mut impl Output) {
        let unsettled = std::mem::take(&mut self.unsettled);
        if !unsettled.is_empty() {
            self.append(&unsettled, out);
        }
        self.returned = false;
    }

    /// Where `raw` completes a half-written sequence that acts as a CR.
    pub fn end_of_split_return(&self, raw: &[u8]) -> Option<usize> {
        let completes = |&at: &usize| is_return(&[&self.unsettled, &raw[..=at]].concat());
        (0..raw.len().min(LONGEST_RETURN))
            .filter(|_| self.unsettled.first() == Some(&ESC))
            .find(completes)
    }

    pub fn unsettled_len(&self) -> usize {
        self.unsettled.len()
    }

    pub fn has_returned(&self) -> bool {
        self.returned
    }

    fn append(&mut self, raw: &[u8], out: &mut impl Output) {
        tokenize(raw, |token| match token {
            Token::Text(text) => {
                if std::mem::take(&mut self.returned) && !text.starts_with('\n') {
                    out.erase_line();
                }
                write_text(text, out);
            }
            Token::Return => self.returned = true,
            // A line editor goes back, and then moves over the text that it means to keep.
            Token::Gap(_) if self.returned => {}
            Token::Gap(spaces) => out.push_text(spaces),
            Token::Escape(sequence) => self.returned |= out.note_escape(sequence),
        });
    }
}
