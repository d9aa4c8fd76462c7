//! Text made safe and short enough for listings and notices.

use crate::Missed;

/// One line in which nothing can move the cursor or reorder the text.
pub fn printable(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\n' | '\r' | '\t' => line.extend(c.escape_default()),
            _ if c.is_ascii_control() => line.push_str(&format!("\\x{:02x}", u32::from(c))),
            _ if c.is_control() || disturbs_layout(c) => line.extend(c.escape_unicode()),
            _ => line.push(c),
        }
    }
    line
}

/// Direction marks, overrides and isolates, and the line and paragraph separators.
fn disturbs_layout(c: char) -> bool {
    matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// At most `max_chars` characters, the last being `…` if any were left out.
pub fn clip(text: &str, max_chars: usize) -> String {
    if text.chars().nth(max_chars).is_none() {
        return text.to_owned();
    }
    match max_chars.checked_sub(1) {
        Some(kept) => text.chars().take(kept).chain(['…']).collect(),
        None => String::new(),
    }
}

impl Missed {
    /// The line that stands for the missed output, without a newline.
    pub fn notice(&self) -> String {
        let bytes = self.end - self.start;
        // A gap that a crash left also has a count of 0, because nobody could count its lines.
        match self.lines.filter(|&lines| lines > 0) {
            Some(lines) => format!("[{bytes} bytes ({lines} lines) were not kept here]"),
            None => format!("[{bytes} bytes were not kept here]"),
        }
    }
}
