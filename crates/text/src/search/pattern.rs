//! What to search for: grep's options, and their compiled form.

use crate::matcher::{Matcher, PatternError, Syntax};
use std::cmp::Reverse;
use std::ops::Range;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub patterns: Vec<String>,
    pub ignore_case: bool,
    pub invert: bool,
    pub fixed: bool,
    pub word: bool,
    pub only_matching: bool,
    pub before: u64,
    pub after: u64,
    pub max_count: Option<u64>,
    /// If false, the line numbers in what is found mean nothing.
    pub line_numbers: bool,
}

impl Query {
    pub(super) fn has_context(&self) -> bool {
        self.before > 0 || self.after > 0
    }
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub(super) query: Query,
    pub(super) matcher: Matcher,
}

impl Pattern {
    pub fn new(query: Query) -> Result<Self, PatternError> {
        // As in grep, each line of a pattern is a pattern.
        let mut patterns: Vec<_> =
            query.patterns.iter().flat_map(|text| text.split('\n')).collect();
        // grep prefers the longest match; the regex crate, the first alternative.
        patterns.sort_by_key(|pattern| Reverse(pattern.len()));
        let syntax =
            Syntax { fixed: query.fixed, ignore_case: query.ignore_case, word: query.word };
        let matcher = Matcher::new(&patterns, syntax)?;
        Ok(Self { query, matcher })
    }

    /// Whether a search gives the matches in a line, and not the line.
    pub fn gives_parts(&self) -> bool {
        self.query.only_matching
    }

    /// The non-empty matches in one line.
    pub fn find_in(&self, line: &str) -> Vec<Range<usize>> {
        self.matcher.non_empty_matches(line, 0).collect()
    }
}
