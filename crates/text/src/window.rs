//! Matches patterns against a line too long to hold, through a window that slides along it.

use crate::matcher::Matcher;
use crate::splitter::LONG_LINE;
use std::ops::Range;

/// A match no longer than this is found wherever it lies.
const OVERLAP: usize = 16 * 1024;

#[derive(Clone, Default)]
pub struct Window {
    pub text: String,
    /// Where matches may start. Past the line's start this is never 0, so `^` cannot match.
    from: usize,
}

impl Window {
    pub fn is_full(&self) -> bool {
        self.text.len() > LONG_LINE
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.from = 0;
    }

    /// A position at the end of the first match. Until `at_line_end`, one at the window's edge
    /// waits for the next window, as it may rest on `$` or a word boundary.
    pub fn first_end(&self, matcher: &Matcher, at_line_end: bool) -> Option<usize> {
        // Backspaces may have erased the text that `from` pointed into.
        let from = self.text.ceil_char_boundary(self.from);
        matcher.first_end(&self.text, from).filter(|&end| at_line_end || end < self.text.len())
    }

    /// The non-empty matches that no later window will give.
    pub fn take_matches(&mut self, matcher: &Matcher, at_line_end: bool) -> Vec<Range<usize>> {
        let edge = self.text.len();
        let is_certain = |found: &Range<usize>| {
            found.end < edge
                || matcher.first_end(&self.text, found.start).is_some_and(|end| end < edge)
        };
        let matches: Vec<_> = matcher
            .non_empty_matches(&self.text, self.from)
            .take_while(|found| {
                at_line_end || (found.start < self.overlap_start() && is_certain(found))
            })
            .collect();
        self.from = matches.last().map_or(self.from, |found| found.end);
        matches
    }

    /// Forgets all but the end.
    pub fn slide(&mut self) {
        let from = self.overlap_start().max(self.from);
        let forgotten = self.text.floor_char_boundary(from.saturating_sub(1));
        self.text.drain(..forgotten);
        self.from = from - forgotten;
    }

    fn overlap_start(&self) -> usize {
        self.text.floor_char_boundary(self.text.len().saturating_sub(OVERLAP))
    }
}
