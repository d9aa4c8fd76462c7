//! Builds what a preview keeps of one raw line, in bounded memory.

use super::candidate::Text;
use crate::clean::{BACKSPACE, Cleaner, Output};
use crate::escape::{BEL, rows_up};
use crate::raw::LARGEST_READ;

/// Random bytes seldom end in this much readable text.
const SHORTEST_MESSAGE: usize = 8;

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
        Self { end_len, cleaner: Cleaner::default(), line: Draft::default() }
    }

    pub fn push(&mut self, raw: &[u8]) {
        self.line.raw_len += raw.len() as u64;
        self.cleaner.push(raw, &mut self.line);
        self.line.drop_middle(self.end_len);
    }

    pub fn finish(&mut self) -> FinishedLine {
        self.cleaner.finish(&mut self.line);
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
}

fn turns_red(sequence: &[u8]) -> bool {
    let [_, b'[', codes @ .., b'm'] = sequence else { return false };
    // After 38 or 48, the numbers describe a colour from a larger palette.
    let mut codes =
        codes.split(|&byte| byte == b';').take_while(|code| !matches!(*code, b"38" | b"48"));
    codes.any(|code| matches!(code, b"31" | b"91" | b"41"))
}

impl Output for Draft {
    fn push_text(&mut self, text: &str) {
        self.text.kept.push_str(text);
        self.seen += text.chars().count() as u64;
        self.readable_end += text.len();
        for (at, replacement) in text.match_indices(char::REPLACEMENT_CHARACTER) {
            self.replaced += 1;
            self.readable_end = text.len() - at - replacement.len();
        }
    }

    fn erase_line(&mut self) {
        self.text.kept.clear();
        (self.text.missing, self.cut_at, self.readable_end) = (0, 0, 0);
    }

    fn erase_character(&mut self) {
        if self.text.kept.len() > self.cut_at {
            self.text.kept.pop();
        }
    }

    fn note_control(&mut self, control: char) {
        // A NUL has been counted already, as the space that replaces it.
        self.seen += u64::from(control != '\0');
        // Programs print these two on purpose, so they are no sign of binary data.
        if ![BACKSPACE, BEL].map(char::from).contains(&control) {
            self.controls += 1;
            self.readable_end = 0;
        }
    }

    fn note_escape(&mut self, sequence: &[u8]) -> bool {
        self.text.is_red |= turns_red(sequence);
        let rows = rows_up(sequence);
        self.rows_up = self.rows_up.saturating_add(rows);
        rows > 0
    }
}

impl Draft {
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
