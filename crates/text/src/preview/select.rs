//! Shares a preview's bytes out among the candidates.

use super::candidate::{Body, Candidate, omission_notice};
use super::failure::{Item, Score, pack};
use super::{Budget, Excerpt};
use crate::LineNumber;

/// A line up to this long is shown whole or not at all, unless nothing else fits.
pub const ORDINARY_LINE: usize = 240;
/// The least room in which a long line's two ends are worth showing.
const SHORTEST_EXTRACT: usize = 80;
/// Notices are left out if they would leave less than this for the output itself.
const LEAST_TEXT: usize = 8;
/// Whatever their scores, the start and the end each get one part in this many.
const PARTS: usize = 32;

pub struct Selection {
    /// The bytes that each candidate may take; 0 omits it.
    pub room: Vec<usize>,
    /// Whether bytes were set aside for a notice on each run of omitted candidates.
    pub has_notices: bool,
    pub is_ranked: bool,
}

pub fn fits(candidates: &[Candidate], budget: Budget) -> bool {
    candidates.iter().try_fold(budget.total, |left, it| left.checked_sub(it.size())).is_some()
}

/// Takes the start, the end or both.
pub fn select(candidates: &[Candidate], excerpt: Excerpt, budget: Budget) -> Selection {
    let mut share = Share::new(candidates, budget);
    if fits(candidates, budget) {
        return Selection { room: share.sizes, has_notices: true, is_ranked: false };
    }
    let has_notices = share.reserve_notices();
    let for_start = match excerpt {
        Excerpt::Head => share.left,
        Excerpt::Tail => 0,
        Excerpt::Smart => share.left / 5 * 2,
    };
    let all = 0..candidates.len();
    share.take_run(all.clone(), for_start);
    if excerpt != Excerpt::Head {
        share.take_run(all.clone().rev(), share.left);
    }
    if excerpt == Excerpt::Smart {
        share.take_run(all.clone(), share.left);
    }
    match excerpt {
        Excerpt::Head => share.take_one_if_empty(all),
        Excerpt::Tail | Excerpt::Smart => share.take_one_if_empty(all.rev()),
    }
    share.widen_shortened_lines();
    Selection { room: share.room, has_notices, is_ranked: false }
}

/// Takes a little of each end, and the passages that are worth most.
pub fn select_ranked(candidates: &[Candidate], scores: &[Score], budget: Budget) -> Selection {
    let mut share = Share::new(candidates, budget);
    let has_notices = share.reserve_notices();
    let all = 0..candidates.len();
    share.take_run(all.clone(), share.left / PARTS);
    share.take_run(all.clone().rev(), share.left / PARTS);
    if has_notices {
        share.take_best(scores, budget.total);
    }
    share.take_run(all.clone().rev(), share.left);
    share.take_run(all.clone(), share.left);
    share.take_one_if_empty(all.rev());
    share.widen_shortened_lines();
    Selection { room: share.room, has_notices, is_ranked: true }
}

struct Share<'c> {
    candidates: &'c [Candidate],
    sizes: Vec<usize>,
    room: Vec<usize>,
    left: usize,
    per_line: usize,
}

impl<'c> Share<'c> {
    fn new(candidates: &'c [Candidate], budget: Budget) -> Self {
        let sizes: Vec<_> = candidates.iter().map(Candidate::size).collect();
        let room = vec![0; sizes.len()];
        Self { candidates, sizes, room, left: budget.total, per_line: budget.per_line }
    }

    fn longest_notice(&self) -> usize {
        let last =
            self.candidates.iter().map(|it| *it.lines.end()).max().unwrap_or(LineNumber::FIRST);
        omission_notice(&(last..=last + 1)).len()
    }

    /// Sets bytes aside for the notices, and returns whether those of omissions fit. A gap's notice
    /// comes first, because omitted lines can still be read and lost ones cannot.
    fn reserve_notices(&mut self) -> bool {
        let gap = self.candidates.iter().position(|it| matches!(it.body, Body::Dropped(_)));
        let gap = gap.filter(|&gap| self.sizes[gap] <= self.left);
        if let Some(gap) = gap {
            self.room[gap] = self.sizes[gap];
            self.left -= self.sizes[gap];
        }
        // A gap's notice splits the omission in two.
        let notices = self.longest_notice() * (1 + usize::from(gap.is_some()));
        let fits = self.left >= notices + LEAST_TEXT;
        self.left -= if fits { notices } else { 0 };
        fits
    }

    /// Takes candidates in the order given, until one does not fit in `allowance`.
    fn take_run(&mut self, order: impl Iterator<Item = usize>, mut allowance: usize) {
        for index in order {
            if self.room[index] > 0 {
                continue;
            }
            let size = self.sizes[index];
            let can_shorten = self.is_text(index) && size > ORDINARY_LINE;
            let room = if can_shorten { size.min(self.per_line).min(allowance) } else { size };
            if room > allowance || room < size.min(SHORTEST_EXTRACT) {
                break;
            }
            self.room[index] = room;
            allowance -= room;
            self.left -= room;
        }
    }

    /// Adds the candidates that are worth most to those taken, and pays for the notices between.
    fn take_best(&mut self, scores: &[Score], total: usize) {
        let item = |(index, score): (usize, &Score)| {
            let longest =
                if score.is_telling { self.per_line } else { self.per_line.min(2 * ORDINARY_LINE) };
            let size = match self.candidates[index].body {
                _ if self.room[index] > 0 => Some(self.room[index]),
                Body::Unread => None,
                Body::Text(_) => Some(self.sizes[index].min(longest)),
                _ => Some(self.sizes[index]),
            };
            Item { size, worth: (self.room[index] == 0).then_some(score.worth) }
        };
        let items: Vec<_> = scores.iter().enumerate().map(item).collect();
        if let Some(packed) = pack(&items, self.longest_notice(), total) {
            (self.room, self.left) = (packed.room, packed.left);
        }
    }

    /// Part of a line is better than notices alone.
    fn take_one_if_empty(&mut self, mut order: impl Iterator<Item = usize>) {
        let shows_text =
            (0..self.room.len()).any(|index| self.room[index] > 0 && self.is_text(index));
        if let Some(index) = order.next().filter(|&index| !shows_text && self.is_text(index)) {
            self.room[index] = self.sizes[index].min(self.left);
            self.left -= self.room[index];
        }
    }

    fn widen_shortened_lines(&mut self) {
        let is_shortened = |&index: &usize| (1..self.sizes[index]).contains(&self.room[index]);
        let mut shortened: Vec<_> = (0..self.room.len()).filter(is_shortened).collect();
        // The shortest go first, so that what they do not need passes to the others.
        shortened.sort_by_key(|&index| self.sizes[index]);
        for (done, &index) in shortened.iter().enumerate() {
            let extra =
                (self.left / (shortened.len() - done)).min(self.sizes[index] - self.room[index]);
            self.room[index] += extra;
            self.left -= extra;
        }
    }

    fn is_text(&self, index: usize) -> bool {
        matches!(self.candidates[index].body, Body::Text(_))
    }
}
