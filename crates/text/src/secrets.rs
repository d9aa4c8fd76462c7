//! Values that must not be shown, and masking them in text that is held whole.

use crate::markers::LONGEST_QUOTE;
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// A shorter line of a value, such as the `}` of a JSON key, would match ordinary output.
const SHORTEST_LINE: usize = 8;
/// A shorter piece of a value tells nothing of it, and ordinary text often ends in one.
pub(crate) const SHORTEST_PIECE: usize = 4;
pub const MASK: &str = "***";

/// Its `Debug` shows no value.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Secrets(Vec<Vec<u8>>);

impl Secrets {
    /// Each line of a value counts by itself, since a terminal or an indent changes what is between.
    pub fn add(&mut self, value: &[u8]) {
        let lines = || value.split(|byte| b"\r\n".contains(byte)).map(<[u8]>::trim_ascii);
        let shortest = lines().map(<[u8]>::len).max().unwrap_or(0).clamp(1, SHORTEST_LINE);
        lines().filter(|line| line.len() >= shortest).for_each(|line| self.add_line(line));
    }

    fn add_line(&mut self, line: &[u8]) {
        if !line.is_empty() && !self.0.iter().any(|known| known == line) {
            self.0.push(line.to_vec());
        }
    }

    /// The values keep their positions, and new ones follow them.
    pub fn include(&mut self, others: &Self) {
        others.0.iter().for_each(|line| self.add_line(line));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> &[Vec<u8>] {
        &self.0
    }

    /// The values that occur in `text`.
    pub fn found_in<'s>(&'s self, text: &'s [u8]) -> impl Iterator<Item = &'s [u8]> {
        self.0.iter().map(Vec::as_slice).filter(|line| memchr::memmem::find(text, line).is_some())
    }

    pub fn mask(&self, text: &str) -> String {
        masked(text, self.places_in(text.as_bytes()))
    }

    /// For text whose parts may have been cut short with `…`, perhaps inside a value.
    pub fn mask_clipped(&self, text: &str) -> String {
        let mut places = self.places_in(text.as_bytes());
        for (cut, _) in text.match_indices('…') {
            let starts =
                self.0.iter().filter_map(|value| unfinished(value, &text.as_bytes()[..cut]));
            places.extend(starts.map(|length| cut - length..cut));
        }
        masked(text, places)
    }

    /// For a marker's line, which may have been cut inside a value at either end.
    pub fn mask_quote(&self, line: &str) -> String {
        let (bytes, mut places) = (line.as_bytes(), self.places_in(line.as_bytes()));
        if bytes.len() + 2 * char::MAX.len_utf8() >= LONGEST_QUOTE {
            for value in &self.0 {
                let head = pieces(value, bytes).find(|&length| value.ends_with(&bytes[..length]));
                let tail = unfinished(value, bytes);
                let whole = memchr::memmem::find(value, bytes).map(|_| bytes.len());
                places.extend(whole.or(head).map(|length| 0..length));
                places.extend(tail.map(|length| bytes.len() - length..bytes.len()));
            }
        }
        masked(line, places)
    }

    fn places_in(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for value in &self.0 {
            let mut from = 0;
            // One occurrence may begin inside another.
            while let Some(start) = memchr::memmem::find(&text[from..], value).map(|at| from + at) {
                places.push(start..start + value.len());
                from = start + 1;
            }
        }
        places
    }
}

impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(MASK)
    }
}

/// The lengths that a telling piece of `value` can have in `text`, from the longest.
fn pieces(value: &[u8], text: &[u8]) -> impl Iterator<Item = usize> + use<> {
    (SHORTEST_PIECE..value.len().min(text.len() + 1)).rev()
}

/// How much of the start of `value` the text ends with.
fn unfinished(value: &[u8], text: &[u8]) -> Option<usize> {
    pieces(value, text).find(|&length| text.ends_with(&value[..length]))
}

fn masked(text: &str, mut places: Vec<Range<usize>>) -> String {
    places.sort_by_key(|place| place.start);
    let (mut shown, mut done) = (String::new(), 0);
    for place in places {
        let start = text.floor_char_boundary(place.start);
        if start > done || shown.is_empty() {
            shown.extend([&text[done..start], MASK]);
        }
        done = done.max(text.ceil_char_boundary(place.end));
    }
    shown + &text[done..]
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub fn secrets(values: &[&str]) -> Secrets {
        let mut secrets = Secrets::default();
        values.iter().for_each(|value| secrets.add(value.as_bytes()));
        secrets
    }

    #[test]
    fn values_that_overlap_are_masked_as_one() {
        let secrets = secrets(&["abcd-1234", "1234-wxyz", "cd-12"]);
        assert_eq!(secrets.mask("é abcd-1234-wxyz and abcd-1234"), "é *** and ***");
        assert_eq!(secrets.mask("abcd-1234abcd-1234 abcd"), "*** abcd");
    }

    #[test]
    fn a_value_of_several_lines_is_masked_by_its_long_lines() {
        let secrets = secrets(&["{\n  first-line-1\r\n  second-line\n}\n"]);
        assert_eq!(secrets.mask("{ first-line-1 | second-line }"), "{ *** | *** }");
    }

    #[test]
    fn a_quote_that_was_cut_inside_a_value_shows_none_of_it() {
        let (secrets, filler) = (secrets(&["password-5521"]), ".".repeat(LONGEST_QUOTE - 16));
        assert_eq!(
            secrets.mask_quote(&format!("ord-5521{filler}password")),
            format!("***{filler}***")
        );
        assert_eq!(secrets.mask_quote("all tests pass"), "all tests pass");
    }
}
