//! Keeps the few most telling of any number of error lines.

use super::likeness::Likeness;
use super::signs::{Sign, Signs};
use crate::{Offset, clean};

const MOST_HITS: usize = 24;
/// The size of the tables of what has been seen, as a power of two.
const SLOT_BITS: u32 = 12;

pub struct Hit {
    pub offset: Offset,
    /// The clean text around it, within its line.
    pub text: String,
    /// It is far from both ends of its line.
    pub is_buried: bool,
    rank: Rank,
}

/// Lower is better.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_no_report: bool,
    is_known_kind: bool,
    earlier_of_layout: u32,
    offset: Offset,
}

pub struct Hits {
    signs: Signs,
    /// Recent wordings, and where each was last seen.
    wordings: Vec<Option<(u64, Offset)>>,
    layouts: Vec<u32>,
    kinds: Vec<bool>,
    /// The best first.
    pub best: Vec<Hit>,
}

impl Hits {
    pub fn new(signs: Signs) -> Self {
        Self {
            signs,
            wordings: vec![None; 1 << SLOT_BITS],
            layouts: vec![0; 1 << SLOT_BITS],
            kinds: vec![false; 1 << SLOT_BITS],
            best: Vec::new(),
        }
    }

    /// Keeps a raw line if it is among the best. For a repeat, returns where it was last seen.
    pub fn offer(&mut self, offset: Offset, line: &[u8], is_buried: bool) -> Option<Offset> {
        let Likeness { wording, layout } = Likeness::of(line);
        let last = self.wordings[slot(wording)].replace((wording, offset));
        if let Some((_, last_seen)) = last.filter(|last| last.0 == wording) {
            return Some(last_seen);
        }
        let text = clean(line);
        let (is_no_report, is_known_kind) = match self.signs.read(&text) {
            Sign::Report { kind } => (false, std::mem::replace(&mut self.kinds[slot(kind)], true)),
            Sign::Trouble => (true, true),
            Sign::Detail | Sign::Neutral | Sign::Passed => return None,
        };
        let earlier_of_layout = self.layouts[slot(layout)];
        self.layouts[slot(layout)] += 1;
        let rank = Rank { is_no_report, is_known_kind, earlier_of_layout, offset };
        let place = self.best.partition_point(|hit| hit.rank <= rank);
        self.best.insert(place, Hit { offset, text, is_buried, rank });
        self.best.truncate(MOST_HITS);
        None
    }
}

fn slot(hash: u64) -> usize {
    (hash >> (u64::BITS - SLOT_BITS)) as usize
}
