//! Turns raw bytes into clean text, a block at a time or as a stream.

use crate::colours::{self, Returns};
use crate::escape::{ESC, sequence_len, settled_len};
use memchr::{memchr2, memchr2_iter, memrchr};
use simdutf8::basic::from_utf8;

/// The clean text of a whole input.
pub fn clean(raw: &[u8]) -> String {
    let mut text = String::with_capacity(raw.len());
    Cleaner::default().append(raw, &mut text, |_| false);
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
    } else if let Some(text) = colours::strip(raw, Returns::Dropped, bytes) {
        return (text, false);
    }
    text.clear();
    Cleaner::default().append(raw, text, |_| false);
    (text, false)
}

/// Like [`clean_block`], but every frame is kept, as a line of its own.
pub fn clean_frames<'a>(
    raw: &'a [u8],
    Scratch { bytes, text }: &'a mut Scratch,
) -> (&'a str, bool) {
    if let Some(text) = already_clean(raw) {
        return (text, true);
    } else if let Some(text) = colours::strip(raw, Returns::EndLines, bytes) {
        return (text, false);
    }
    text.clear();
    tokenize(raw, |token| match token {
        Token::Text(part) => text.push_str(part),
        Token::Return => text.push('\n'),
        Token::Escape(_) => {}
    });
    (text, false)
}

fn already_clean(raw: &[u8]) -> Option<&str> {
    if memchr2(ESC, b'\r', raw).is_some() { None } else { from_utf8(raw).ok() }
}

enum Token<'a> {
    /// Never empty.
    Text(&'a str),
    Return,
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
                visit(Token::Escape(&raw[stop..at]));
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
    pub fn push(&mut self, raw: &[u8], out: &mut String) {
        self.push_watching(raw, out, |_| false);
    }

    /// Like `push`, but a sequence for which `ends_frame` is true acts as a CR. Returns whether
    /// a line was redrawn.
    pub fn push_watching(
        &mut self,
        raw: &[u8],
        out: &mut String,
        ends_frame: impl FnMut(&[u8]) -> bool,
    ) -> bool {
        let mut joined = std::mem::take(&mut self.unsettled);
        let raw = if joined.is_empty() {
            raw
        } else {
            joined.extend_from_slice(raw);
            &joined
        };
        let (settled, unsettled) = raw.split_at(settled_len(raw));
        self.unsettled.extend_from_slice(unsettled);
        self.append(settled, out, ends_frame)
    }

    /// Ends the line, and makes ready for another. Returns whether the line was redrawn.
    pub fn finish(&mut self, out: &mut String) -> bool {
        let unsettled = std::mem::take(&mut self.unsettled);
        let redrawn = !unsettled.is_empty() && self.append(&unsettled, out, |_| false);
        self.returned = false;
        redrawn
    }

    pub fn has_returned(&self) -> bool {
        self.returned
    }

    fn append(
        &mut self,
        raw: &[u8],
        out: &mut String,
        mut ends_frame: impl FnMut(&[u8]) -> bool,
    ) -> bool {
        let mut redrawn = false;
        tokenize(raw, |token| match token {
            Token::Text(text) => {
                if std::mem::take(&mut self.returned) && !text.starts_with('\n') {
                    out.truncate(memrchr(b'\n', out.as_bytes()).map_or(0, |at| at + 1));
                    redrawn = true;
                }
                out.push_str(text);
            }
            Token::Return => self.returned = true,
            Token::Escape(sequence) => self.returned |= ends_frame(sequence),
        });
        redrawn
    }
}
