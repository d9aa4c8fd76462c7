//! Says what each line is worth to someone who asks why the job failed.

use super::likeness::{Likeness, mix};
use super::signs::{Sign, Signs};
use crate::preview::candidate::{Body, Candidate};
use std::collections::HashMap;

/// The evidence in a line with such a sign, where a report gives 1. Red counts as trouble.
const TROUBLE: f32 = 0.8;
const DETAIL: f32 = 0.4;
/// Added for the first report of each kind, wherever it is: later ones often follow from it.
const FIRST_REPORT: f32 = 2.0;
/// What the last line is worth for being last.
const LAST_LINE: f32 = 0.2;
/// Evidence counts half at this many lines from the end, and this much however far it is.
const NEAR_END: f32 = 100.0;
const FAR_FROM_END: f32 = 0.1;
/// How much evidence passes from a line to its neighbour, and to one that continues a message.
const TO_NEIGHBOUR: f32 = 0.65;
const TO_CONTINUATION: f32 = 0.93;
/// What is left of a line's worth if it tells of a success, or is a copy of an earlier one.
const DULL: f32 = 0.2;
/// The Nth line of one layout is divided by N to this power.
const MONOTONY: f32 = 0.2;

/// Only the start of a long line is read for signs.
const LONGEST_READ: usize = 1000;

pub struct Score {
    pub worth: f32,
    /// The line itself speaks of a failure, and is not merely near one.
    pub is_telling: bool,
}

pub fn score(candidates: &[Candidate], signs: &Signs) -> Vec<Score> {
    let mut reader = Reader::default();
    let lines: Vec<_> = (candidates.iter().zip((0..candidates.len()).rev()))
        .map(|(candidate, from_end)| reader.read(candidate, from_end, signs))
        .collect();
    let from_above = spread(lines.iter());
    let from_below = spread(lines.iter().rev());
    (lines.iter().zip(from_above).zip(from_below.into_iter().rev()))
        .map(|((line, above), below)| Score {
            worth: (above.max(below) + LAST_LINE * line.nearness.powi(2)) * line.substance,
            is_telling: line.is_telling,
        })
        .collect()
}

#[derive(Default)]
struct Line {
    /// How strongly it says that the failure is here.
    evidence: f32,
    /// How much of a neighbour's evidence it takes on.
    uptake: f32,
    /// How much a reader learns from it, if the failure is here.
    substance: f32,
    /// 1 for the last line, falling towards 0.
    nearness: f32,
    is_telling: bool,
}

/// Each line's evidence, or what reaches it from the lines before, if that is more.
fn spread<'l>(lines: impl Iterator<Item = &'l Line>) -> Vec<f32> {
    let pass_on = |carried: &mut f32, line: &Line| {
        *carried = line.evidence.max(*carried * line.uptake);
        Some(*carried)
    };
    lines.scan(0.0, pass_on).collect()
}

/// Reads lines in order, and remembers what has been said before.
#[derive(Default)]
struct Reader {
    copies: Tally,
    wordings: Tally,
    layouts: Tally,
    report_kinds: Tally,
}

impl Reader {
    fn read(&mut self, candidate: &Candidate, from_end: usize, signs: &Signs) -> Line {
        let (text, is_red) = match &candidate.body {
            Body::Text(text) => (text.kept.as_str(), text.is_red),
            Body::Extract(text) => (text.as_str(), false),
            Body::Binary { .. } => ("binary", false),
            Body::Dropped(_) | Body::Unread => return Line::default(),
        };
        let text = &text[..text.floor_char_boundary(LONGEST_READ)];
        let sign = signs.read(text);
        let Likeness { wording, layout } = Likeness::of(text.as_bytes());
        let is_copy = self.copies.add(text.trim().bytes().fold(0, mix)) > 1.0;
        // Not the standard `powf`, for which every start would load the C maths library.
        let freshness = libm::powf(self.layouts.add(layout), -MONOTONY);
        let nearness = NEAR_END / (NEAR_END + from_end as f32);

        let (strength, bonus) = match sign {
            Sign::Report { kind } if self.report_kinds.add(kind) == 1.0 => (1.0, FIRST_REPORT),
            Sign::Report { .. } => (1.0, 0.0),
            Sign::Trouble => (TROUBLE, 0.0),
            Sign::Detail => (DETAIL, 0.0),
            Sign::Neutral | Sign::Passed => (0.0, 0.0),
        };
        let strength = strength + if is_red { TROUBLE } else { 0.0 };
        let novelty = freshness / self.wordings.add(wording).sqrt();
        let continues = sign == Sign::Detail || text.starts_with(char::is_whitespace);
        let interest = if sign == Sign::Passed || is_copy { DULL } else { 1.0 };
        Line {
            evidence: strength * novelty * (FAR_FROM_END + nearness) + bonus,
            uptake: if continues && sign != Sign::Passed { TO_CONTINUATION } else { TO_NEIGHBOUR },
            substance: interest * freshness * (text.len() as f32).sqrt(),
            nearness,
            is_telling: sign >= Sign::Detail,
        }
    }
}

#[derive(Default)]
struct Tally(HashMap<u64, f32>);

impl Tally {
    /// How often the key has now been seen.
    fn add(&mut self, key: u64) -> f32 {
        let count = self.0.entry(key).or_default();
        *count += 1.0;
        *count
    }
}
