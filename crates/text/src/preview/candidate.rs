//! The numbered lines from which a preview is chosen.

use crate::{LineNumber, Missed};
use std::ops::RangeInclusive;

pub type Lines = RangeInclusive<LineNumber>;

pub struct Candidate {
    pub lines: Lines,
    pub body: Body,
}

pub enum Body {
    Text(Text),
    /// Without a size, only the two ends of the run were read.
    Binary {
        bytes: Option<u64>,
    },
    Dropped(Missed),
    /// A quotation from inside a long line. The candidate after it accounts for that line.
    Extract(String),
    /// Lines too far from either end to have been kept. Never selected.
    Unread,
}

/// One line, of which only the two ends may have been kept.
#[derive(Default)]
pub struct Text {
    /// With its newline, if it has one.
    pub kept: String,
    /// How many bytes are missing from the middle of `kept`. If any are, each end is at least as
    /// long as the whole preview.
    pub missing: u64,
    /// Not binary by itself, but taken to be when it lies next to binary lines.
    pub is_garbled: bool,
    /// Some of it was printed in red.
    pub is_red: bool,
}

impl Candidate {
    /// The bytes it takes to show in full.
    pub fn size(&self) -> usize {
        match &self.body {
            Body::Text(text) => text.kept.len(),
            Body::Unread => usize::MAX,
            Body::Binary { .. } | Body::Dropped(_) | Body::Extract(_) => self.notice().len(),
        }
    }

    /// The line that stands for it when its text is not shown.
    pub fn notice(&self) -> String {
        match &self.body {
            Body::Dropped(gap) => gap.notice() + "\n",
            Body::Extract(text) => format!("[... within {}: {text} ...]\n", name(&self.lines)),
            Body::Binary { bytes: None } => {
                format!("[... {} omitted: binary output at both ends ...]\n", name(&self.lines))
            }
            Body::Binary { bytes: Some(bytes) } => {
                format!("[... {} omitted: {bytes} bytes of binary output ...]\n", name(&self.lines))
            }
            Body::Text(_) | Body::Unread => omission_notice(&self.lines),
        }
    }
}

pub fn omission_notice(lines: &Lines) -> String {
    format!("[... {} omitted ...]\n", name(lines))
}

fn name(lines: &Lines) -> String {
    match (lines.start(), lines.end()) {
        (first, last) if first == last => format!("line {first}"),
        (first, last) => format!("lines {first}-{last}"),
    }
}
