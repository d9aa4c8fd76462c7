//! Keeps the emulator's work in proportion to the output that it is given.
//!
//! A few bytes can ask for a whole screen to be filled or erased, so a flood of them would take
//! minutes to replay. Each such operation is priced, and every block of output has a budget. In a
//! block that is over its budget, the oldest operations of the flooding kind are left out, because
//! the newest ones decide what the screen shows.

use crate::escape::is_continuation;
use std::collections::BTreeMap;
use std::num::NonZero;

const BLOCK: usize = 64 << 10;
/// Work is counted in cells erased or moved. Ordinary output needs a small part of this.
const WORK_PER_BYTE: usize = 128;
/// A shorter block has the budget of one this long.
const SHORTEST_BLOCK: usize = 4 << 10;
const WORK_PER_CHARACTER: usize = 32;
/// After each byte that is not UTF-8, the parser searches all the rest of what it was given.
const PARSED_AT_ONCE: usize = 512;
/// Makes the emulator abandon the sequence that it is reading.
const CANCEL: &[u8] = b"\x18";

pub struct Throttle {
    /// The emulator uses this parser too, so the two agree on where each sequence ends.
    parser: vte::Parser,
    pricer: Pricer,
}

impl Throttle {
    pub fn new(rows: NonZero<u16>, columns: NonZero<u16>) -> Self {
        let (rows, columns) = (rows.get().into(), columns.get().into());
        Self { parser: vte::Parser::default(), pricer: Pricer { rows, columns, found: None } }
    }

    /// Gives `raw` to `emulate`, without the operations that are over the budget.
    pub fn pass(&mut self, raw: &[u8], mut emulate: impl FnMut(&[u8])) {
        let mut emulate = |bytes: &[u8]| pieces(bytes, PARSED_AT_ONCE).for_each(&mut emulate);
        for block in pieces(raw, BLOCK) {
            let operations = self.operations_in(block);
            let mut excess = self.excess_work(&operations, block.len());
            let mut passed = 0;
            for (last_byte, operation) in operations {
                let excess = excess.entry(operation.kind).or_default();
                let is_left_out = operation.work <= *excess;
                *excess = excess.saturating_sub(operation.work);
                if !is_left_out && operation.shortened_repeat.is_none() {
                    continue;
                }
                emulate(&block[passed..last_byte]);
                passed = last_byte + 1;
                // A line feed may stand inside another sequence, which must go on.
                if operation.kind != Kind::LineFeed {
                    emulate(CANCEL);
                }
                if let Some(count) = operation.shortened_repeat.filter(|_| !is_left_out) {
                    emulate(format!("\x1b[{count}b").as_bytes());
                }
            }
            emulate(&block[passed..]);
        }
    }

    /// The costly operations that end in `block`, each with the position of its last byte.
    fn operations_in(&mut self, block: &[u8]) -> Vec<(usize, Operation)> {
        let (mut operations, mut read) = (Vec::new(), 0);
        // The parser does not stop inside a run of text, so each run must end at a line feed.
        let lines = block.split_inclusive(|&byte| is_line_feed(byte));
        for mut piece in lines.flat_map(|line| pieces(line, PARSED_AT_ONCE)) {
            while !piece.is_empty() {
                let length = self.parser.advance_until_terminated(&mut self.pricer, piece);
                (piece, read) = (&piece[length..], read + length);
                operations.extend(self.pricer.found.take().map(|operation| (read - 1, operation)));
            }
        }
        operations
    }

    /// How far each kind is over its share. Kinds have equal shares, so that a flood of one does
    /// not crowd out another.
    fn excess_work(
        &self,
        operations: &[(usize, Operation)],
        bytes: usize,
    ) -> BTreeMap<Kind, usize> {
        let mut work = BTreeMap::<Kind, usize>::new();
        for (_, operation) in operations {
            let total = work.entry(operation.kind).or_default();
            *total = total.saturating_add(operation.work);
        }
        let share = bytes.max(SHORTEST_BLOCK) * WORK_PER_BYTE / work.len().max(1);
        let share = share.max(2 * self.pricer.cells());
        work.values_mut().for_each(|total| *total = total.saturating_sub(share));
        work
    }
}

/// Pieces of about `size` bytes. They end between characters, since the parser can lose the byte
/// after a character that is split.
fn pieces(mut raw: &[u8], size: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let rest_of_character =
            raw.iter().skip(size).take(3).take_while(|&&it| is_continuation(it));
        let length = raw.len().min(size) + rest_of_character.count();
        raw.split_off(..length).filter(|piece| !piece.is_empty())
    })
}

/// A vertical tab and a form feed act as line feeds.
fn is_line_feed(byte: u8) -> bool {
    matches!(byte, b'\n' | b'\x0b' | b'\x0c')
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    LineFeed,
    /// The final byte of an `ESC` sequence.
    Escape(u8),
    /// The final byte of an `ESC [` sequence.
    Control(char),
    /// The final byte and the part that is erased, since erasing one part does not replace another.
    Erase(char, u16),
}

struct Operation {
    kind: Kind,
    work: usize,
    /// A smaller count that leaves the same screen, for a repeat that more than fills it.
    shortened_repeat: Option<usize>,
}

/// Stops the parser at each operation that costs more than printing a character.
struct Pricer {
    rows: usize,
    columns: usize,
    found: Option<Operation>,
}

impl Pricer {
    fn cells(&self) -> usize {
        self.rows * self.columns
    }

    fn scrolling(&self, lines: usize) -> usize {
        lines.min(self.rows) * self.columns + self.rows
    }

    fn charge(&mut self, kind: Kind, work: usize) {
        self.found = Some(Operation { kind, work, shortened_repeat: None });
    }

    fn charge_repeat(&mut self, count: usize) {
        // Once the screen is full, more whole rows change nothing on it.
        let enough = self.cells() + self.columns + count % self.columns;
        self.found = Some(Operation {
            kind: Kind::Control('b'),
            work: count.min(enough) * WORK_PER_CHARACTER,
            shortened_repeat: (enough < count).then_some(enough),
        });
    }
}

impl vte::Perform for Pricer {
    fn execute(&mut self, byte: u8) {
        if is_line_feed(byte) {
            self.charge(Kind::LineFeed, self.scrolling(1));
        }
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], _ignore: bool, byte: u8) {
        match (intermediates, byte) {
            ([], b'M') => self.charge(Kind::Escape(byte), self.scrolling(1)),
            // A reset frees the screen and allocates another.
            ([], b'c') => self.charge(Kind::Escape(byte), 2 * self.cells()),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &vte::Params, marks: &[u8], _ignore: bool, action: char) {
        let first = params.iter().flatten().next().copied().unwrap_or(0);
        let (kind, count) = (Kind::Control(action), usize::from(first.max(1)));
        match (marks.first(), action) {
            (None, 'b') => self.charge_repeat(count),
            (None, 'L' | 'M' | 'S' | 'T') => self.charge(kind, self.scrolling(count)),
            (None, '@' | 'P' | 'X') => self.charge(kind, self.columns),
            (None | Some(b'?'), 'J') if first <= 2 => {
                self.charge(Kind::Erase(action, first), self.cells());
            }
            (None | Some(b'?'), 'K') if first <= 2 => {
                self.charge(Kind::Erase(action, first), self.columns);
            }
            // Each switch to the alternate screen erases it.
            (Some(b'?'), 'h') => match params.iter().filter(|mode| *mode == [1049]).count() {
                0 => {}
                switches => self.charge(kind, switches * self.cells()),
            },
            _ => {}
        }
    }

    fn terminated(&self) -> bool {
        self.found.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::super::Screen;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use std::time::{Duration, Instant};

    /// What the screen shows when fed in pieces, and what the emulator alone shows.
    fn throttled_and_plain(raw: &[u8], piece: usize) -> [String; 2] {
        let (mut throttled, mut plain) = (Screen::new(6, 20), Screen::new(6, 20));
        for piece in raw.chunks(piece) {
            throttled.feed(piece);
            plain.emulator.process(piece);
        }
        [throttled, plain].map(|screen| screen.emulator.screen().state_formatted())
    }

    #[test]
    fn a_flood_of_any_costly_sequence_is_quick_and_what_follows_it_is_shown() {
        let controls = "bLMST@PXIZ".chars().map(|action| format!("x\x1b[65535{action}"));
        let others =
            ["\n", "\x0b", "\x1bM", "\x1bc", "\x1b[J", "\x1b[?2J", "\x1b[K", "\x1b[?1049;1049h"];
        let sequences = controls.chain(others.map(String::from)).map(String::into_bytes);
        for sequence in sequences.chain([vec![0xff]]) {
            let mut raw = sequence.repeat((512 << 10) / sequence.len());
            raw.extend(b"\x1b[2J\x1b[Hdone");
            let (mut screen, started) = (Screen::new(200, 500), Instant::now());
            raw.chunks(50_001).for_each(|piece| screen.feed(piece));
            assert_eq!(screen.text(), "done\n", "{sequence:?}");
            assert!(started.elapsed() < Duration::from_secs(20), "{sequence:?}");
        }
    }

    #[test]
    fn a_flood_of_one_kind_leaves_earlier_operations_of_other_kinds_alone() {
        let raw = "old\x1b[2J\x1b[Hone\r\ntwo\r\n".to_owned() + &"\r\x1b[J9%".repeat(9000);
        let mut screen = Screen::new(40, 120);
        screen.feed(raw.as_bytes());
        assert_eq!(screen.text(), "one\ntwo\n9%\n");
    }

    #[test]
    fn a_long_repeat_leaves_the_same_screen_wherever_it_is_split() {
        for raw in ["ab\x1b[65535bc", "ab\x1b[141bc", "\n漢\x1b[9999bc", "a\x1b[50\n01bc"] {
            for piece in 1..=raw.len() {
                let [throttled, plain] = throttled_and_plain(raw.as_bytes(), piece);
                assert_eq!(throttled, plain, "{raw:?} in pieces of {piece}");
            }
        }
    }

    const TOKENS: [&str; 20] = [
        "word ",
        "é",
        "\r\n",
        "\n",
        "\t",
        "\x08",
        "\x1b",
        "\x1b[",
        "3",
        "b",
        "\x1b[31m",
        "\x1b[2;3H",
        "\x1b[2L",
        "\x1b[S",
        "\x1b[J",
        "\x1b[K",
        "\x1bM",
        "\x1b[?1049h",
        "\x1b]0;t",
        "\x1b[30b",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn ordinary_output_is_emulated_exactly(
            tokens in prop::collection::vec(prop::sample::select(&TOKENS[..]), 0..200),
            piece in 1..500usize,
        ) {
            let [throttled, plain] = throttled_and_plain(tokens.concat().as_bytes(), piece);
            prop_assert_eq!(throttled, plain);
        }
    }
}
