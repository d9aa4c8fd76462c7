//! Finds secrets in a stream of raw output, however writes or escape sequences split them.
//!
//! A fast search finds where a value may start. From there the bytes are compared one by one,
//! passing over escape sequences, and a comparison that the bytes run out on goes on with the next.

use crate::escape::{ESC, LONGEST_UNIT, sequence_len};
use crate::secret_starts::{GROUP, Starts};
use crate::secrets::SHORTEST_PIECE;
use crate::{Offset, Secrets, Span};

/// No fragment is longer, so whoever looks one up knows how far back it may start.
pub const LONGEST_FRAGMENT: u64 = 255;

/// What is known of some bytes, from the least to the most secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    /// They are no secret, or so far too little of one to tell anything.
    Plain,
    /// They begin a secret, and the rest of it may yet come.
    Suspect,
    Secret,
}

#[derive(Default)]
pub struct SecretScanner {
    secrets: Secrets,
    /// One for each group of values.
    starts: Vec<Starts>,
    unfinished: Vec<Comparison>,
    /// Most comparisons fail at once, and reuse this one's memory.
    scratch: Comparison,
}

impl SecretScanner {
    pub fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    pub fn include(&mut self, secrets: &Secrets) {
        self.secrets.include(secrets);
        self.starts = self.secrets.lines().chunks(GROUP).map(Starts::of).collect();
    }

    /// Gives the fragments of each value that `raw` completes, and of each that it leaves
    /// unfinished. Those include fragments that came earlier; an earlier one that is not given
    /// again has turned out to be plain.
    pub fn feed(&mut self, offset: Offset, raw: &[u8]) -> Vec<(Span, Secrecy)> {
        let (values, mut found) = (self.secrets.lines(), Vec::new());
        if values.is_empty() {
            return found;
        }
        let mut goes_on = |comparison: &mut Comparison, offset, raw| {
            let outcome = comparison.advance(&values[comparison.value], offset, raw);
            if let Some(secrecy) = outcome {
                found.extend(comparison.fragments.iter().map(|span| (span.clone(), secrecy)));
            }
            outcome.is_some_and(|secrecy| secrecy != Secrecy::Secret)
        };
        self.unfinished.retain_mut(|comparison| goes_on(comparison, offset, raw));

        for (group, starts) in self.starts.iter().enumerate() {
            starts.each_in(raw, |at, value| {
                self.scratch.restart(group * GROUP + value);
                if goes_on(&mut self.scratch, offset + at as u64, &raw[at..]) {
                    self.unfinished.push(std::mem::take(&mut self.scratch));
                }
            });
        }
        found
    }

    /// The start of each value that the stream has broken off inside.
    pub fn suspects(&self) -> impl Iterator<Item = &[u8]> {
        let long = self.unfinished.iter().filter(|it| it.matched >= SHORTEST_PIECE);
        long.map(|it| &self.secrets.lines()[it.value][..it.matched])
    }
}

/// One value, compared with the output from one position on.
#[derive(Default)]
struct Comparison {
    value: usize,
    matched: usize,
    fragments: Vec<Span>,
    /// An escape sequence that has not ended yet.
    escape: Vec<u8>,
}

impl Comparison {
    fn restart(&mut self, value: usize) {
        (self.value, self.matched) = (value, 0);
        self.fragments.clear();
        self.escape.clear();
    }

    /// `None` if the output differs from the value.
    fn advance(&mut self, value: &[u8], offset: Offset, raw: &[u8]) -> Option<Secrecy> {
        let mut at = 0;
        while self.matched < value.len() && at < raw.len() {
            let pairs =
                raw[at..].iter().zip(&value[self.matched..]).take(LONGEST_FRAGMENT as usize);
            let same = pairs.take_while(|(a, b)| a == b).count();
            if !self.escape.is_empty() || same == 0 && raw[at] == ESC {
                at += self.pass_escape(&raw[at..]);
            } else if same == 0 {
                return None;
            } else {
                self.fragments.push(offset + at as u64..offset + (at + same) as u64);
                (at, self.matched) = (at + same, self.matched + same);
            }
        }
        Some(match self.matched {
            matched if matched == value.len() => Secrecy::Secret,
            SHORTEST_PIECE.. => Secrecy::Suspect,
            _ => Secrecy::Plain,
        })
    }

    /// Returns how many bytes of `raw` belong to the sequence.
    fn pass_escape(&mut self, raw: &[u8]) -> usize {
        let earlier = self.escape.len();
        if let Some(length) = sequence_len(raw).filter(|_| earlier == 0) {
            return length;
        }
        self.escape.extend_from_slice(&raw[..raw.len().min(LONGEST_UNIT)]);
        let Some(length) = sequence_len(&self.escape) else { return raw.len() };
        self.escape.clear();
        length.saturating_sub(earlier)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::secrets::tests::secrets;
    use proptest::prelude::*;

    /// The output with a `*` for each byte that was found to be secret.
    fn masked(values: &[&str], writes: &[&[u8]]) -> Vec<u8> {
        let (mut scanner, mut output) = (SecretScanner::default(), Vec::new());
        scanner.include(&secrets(values));
        for write in writes {
            let found = scanner.feed(Offset(output.len() as u64), write);
            output.extend_from_slice(write);
            for (span, _) in found.into_iter().filter(|(_, secrecy)| *secrecy == Secrecy::Secret) {
                assert!(span.end - span.start <= LONGEST_FRAGMENT);
                output[span.start.0 as usize..span.end.0 as usize].fill(b'*');
            }
        }
        output
    }

    #[test]
    fn a_value_is_found_wherever_a_write_or_a_colour_splits_it() {
        let (value, colours) = ("token-5521", ["\x1b[01;31m\x1b[K", "\x1b(B\x1b[m"]);
        for (place, colour) in (1..value.len()).flat_map(|at| colours.map(|it| (at, it))) {
            let output = format!("a {}{colour}{} b", &value[..place], &value[place..]);
            let expected = format!("a {}{colour}{} b", "*".repeat(place), "*".repeat(10 - place));
            for cut in 0..output.len() {
                let (first, second) = output.as_bytes().split_at(cut);
                assert_eq!(
                    masked(&[value], &[first, second]),
                    expected.as_bytes(),
                    "{place} {cut}"
                );
            }
        }
    }

    #[test]
    fn the_start_of_a_value_is_suspect_until_the_rest_differs() {
        let mut scanner = SecretScanner::default();
        scanner.include(&secrets(&["token-5521"]));
        assert_eq!(scanner.feed(Offset(0), b"to"), [(Offset(0)..Offset(2), Secrecy::Plain)]);
        let both = [Offset(0)..Offset(2), Offset(2)..Offset(5)].map(|it| (it, Secrecy::Suspect));
        assert_eq!(scanner.feed(Offset(2), b"ken"), both);
        assert_eq!(scanner.suspects().collect::<Vec<_>>(), [b"token"]);
        assert_eq!(scanner.feed(Offset(5), b"s"), []);
    }

    #[test]
    fn more_values_than_one_search_takes_are_all_found() {
        let values: Vec<String> =
            (0..300).map(|n| format!("{n:03}{}", "x".repeat(n + 5))).collect();
        let values: Vec<&str> = values.iter().map(String::as_str).collect();
        let output = masked(&values, &[values.join(" ").as_bytes()]);
        assert!(output.iter().all(|byte| b"* ".contains(byte)));
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]
        #[test]
        fn a_value_is_found_at_any_place_in_a_long_write(
            value in "[a-l\u{e9}]{1,30}", before in 1490..1560usize, after in 0..5000usize, cut in 0..30usize,
            colour in "(\x1b\\[1m)?",
        ) {
            let (head, tail) = value.split_at(value.floor_char_boundary(cut));
            let output = |head: &str, tail: &str| format!("{:before$}{head}{colour}{tail}{:after$}", "", "");
            let expected = output(&"*".repeat(head.len()), &"*".repeat(tail.len()));
            prop_assert_eq!(masked(&[&value], &[output(head, tail).as_bytes()]), expected.as_bytes());
        }

        #[test]
        fn exactly_the_values_are_found_however_the_writes_fall(
            values in prop::collection::vec("[ab]{1,6}", 1..4),
            writes in prop::collection::vec("[abc]{0,150}", 0..8),
        ) {
            let (whole, values) = (writes.concat(), Vec::from_iter(values.iter().map(String::as_str)));
            let mut expected = whole.clone().into_bytes();
            for (start, value) in (0..whole.len()).flat_map(|at| values.iter().map(move |it| (at, it))) {
                if whole[start..].starts_with(value) {
                    expected[start..start + value.len()].fill(b'*');
                }
            }
            let writes: Vec<&[u8]> = writes.iter().map(String::as_bytes).collect();
            prop_assert_eq!(masked(&values, &writes), expected);
        }
    }
}
