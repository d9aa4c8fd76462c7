//! Builds what a preview keeps of one raw line, in bounded memory.

use super::candidate::Text;
use crate::clean::Cleaner;
use crate::escape::rows_up;
use crate::raw::LARGEST_READ;

const BACKSPACE: char = '\x08';
/// Random bytes seldom end in this much readable text.
const SHORTEST_MESSAGE: usize = 8;
/// How much text one odd character sends down the slow path.
const BLOCK: usize = 1024;

pub struct FinishedLine {
    /// For a binary line, any message that was printed straight after the data.
    pub text: Text,
    pub is_binary: bool,
    pub raw_len: u64,
    /// How many earlier lines it draws over.
    pub rows_up: usize,
}

pub struct LineBuilder {
    /// How much to keep of each end.
    end_len: usize,
    cleaner: Cleaner,
    scratch: String,
    line: Draft,
}

#[derive(Default)]
struct Draft {
    text: Text,
    /// Where the missing bytes were.
    cut_at: usize,
    raw_len: u64,
    rows_up: i64,
    /// These count every frame, since binary data is full of CRs.
    seen: u64,
    controls: u64,
    replaced: u64,
    /// The length of the text since the last control character or replacement.
    readable_end: usize,
}

impl LineBuilder {
    pub fn new(end_len: usize) -> Self {
        Self {
            end_len,
            cleaner: Cleaner::default(),
            scratch: String::new(),
            line: Draft::default(),
        }
    }

    pub fn push(&mut self, raw: &[u8]) {
        self.line.raw_len += raw.len() as u64;
        for frame in split_after_returns(raw) {
            let redrawn = self.cleaner.push_watching(frame, &mut self.scratch, |sequence| {
                self.line.text.is_red |= turns_red(sequence);
                let rows = rows_up(sequence);
                self.line.rows_up = self.line.rows_up.saturating_add(rows);
                rows > 0
            });
            self.absorb(redrawn);
        }
        self.line.drop_middle(self.end_len);
    }

    pub fn finish(&mut self) -> FinishedLine {
        let redrawn = self.cleaner.finish(&mut self.scratch);
        self.absorb(redrawn);
        let Draft { mut text, raw_len, rows_up, seen, controls, replaced, readable_end, .. } =
            std::mem::take(&mut self.line);
        // Text in another encoding has replacements but no controls; `find -print0` has few of either.
        let odd = controls + replaced;
        text.is_garbled = odd > 0 && odd * 10 >= seen * 3;
        let is_binary = text.is_garbled && odd >= 8 && controls >= 2;
        if is_binary {
            let len =
                if readable_end >= SHORTEST_MESSAGE { readable_end.min(self.end_len) } else { 0 };
            let start = text.kept.ceil_char_boundary(text.kept.len().saturating_sub(len));
            text = Text { kept: text.kept.split_off(start), ..Text::default() };
        }
        let rows_up = if is_binary { 0 } else { usize::try_from(rows_up).unwrap_or(0) };
        FinishedLine { text, is_binary, raw_len, rows_up }
    }

    fn absorb(&mut self, redrawn: bool) {
        if redrawn {
            self.line.text.kept.clear();
            (self.line.text.missing, self.line.cut_at, self.line.readable_end) = (0, 0, 0);
        }
        self.line.append(&self.scratch);
        self.scratch.clear();
    }
}

fn turns_red(sequence: &[u8]) -> bool {
    let [_, b'[', codes @ .., b'm'] = sequence else { return false };
    // After 38 or 48, the numbers describe a colour from a larger palette.
    let mut codes =
        codes.split(|&byte| byte == b';').take_while(|code| !matches!(*code, b"38" | b"48"));
    codes.any(|code| matches!(code, b"31" | b"91" | b"41"))
}

fn split_after_returns(mut raw: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let len = memchr::memchr(b'\r', raw).map_or(raw.len(), |at| at + 1);
        raw.split_off(..len).filter(|frame| !frame.is_empty())
    })
}

/// A control character, or the replacement character.
fn may_start_odd_character(byte: u8) -> bool {
    (byte < b' ') & (byte != b'\t') | (byte == 0x7f) | (byte == 0xc2) | (byte == 0xef)
}

impl Draft {
    fn append(&mut self, mut clean: &str) {
        while !clean.is_empty() {
            let block;
            (block, clean) = clean.split_at(clean.ceil_char_boundary(BLOCK));
            // Not `any`, which stops early and so cannot be vectorised.
            if block.bytes().fold(false, |found, byte| found | may_start_odd_character(byte)) {
                self.append_with_care(block);
            } else {
                self.text.kept.push_str(block);
                self.seen += block.chars().count() as u64;
                self.readable_end += block.len();
            }
        }
    }

    fn append_with_care(&mut self, clean: &str) {
        for c in clean.chars() {
            self.seen += 1;
            match c {
                BACKSPACE if self.text.kept.len() > self.cut_at => drop(self.text.kept.pop()),
                BACKSPACE | '\x07' => {}
                char::REPLACEMENT_CHARACTER => {
                    self.text.kept.push(c);
                    self.replaced += 1;
                    self.readable_end = 0;
                }
                _ if c.is_control() && c != '\t' => {
                    self.controls += 1;
                    self.readable_end = 0;
                }
                _ => {
                    self.text.kept.push(c);
                    self.readable_end += c.len_utf8();
                }
            }
        }
    }

    fn drop_middle(&mut self, end_len: usize) {
        let kept = &mut self.text.kept;
        if kept.len() > end_len.saturating_mul(3).saturating_add(LARGEST_READ) {
            self.cut_at = kept.ceil_char_boundary(end_len + 1);
            let middle = self.cut_at..kept.floor_char_boundary(kept.len() - end_len);
            self.text.missing += middle.len() as u64;
            kept.drain(middle);
        }
    }
}
