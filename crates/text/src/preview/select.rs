//! Shares a preview's bytes out among the candidates.

use super::candidate::{Body, Candidate, omission_notice};
use super::{Budget, Excerpt, PreviewRequest};
use crate::LineNumber;

/// A line up to this long is shown whole or not at all, unless nothing else fits.
pub const ORDINARY_LINE: usize = 240;
/// The least room in which a long line's two ends are worth showing.
const SHORTEST_EXTRACT: usize = 80;
/// Notices are left out if they would leave less than this for the output itself.
const LEAST_TEXT: usize = 8;

pub struct Selection {
    /// The bytes that each candidate may take; 0 omits it.
    pub room: Vec<usize>,
    /// Whether bytes were set aside for a notice on each run of omitted candidates.
    pub has_notices: bool,
}

pub fn select(candidates: &[Candidate], request: &PreviewRequest, budget: Budget) -> Selection {
    let sizes: Vec<_> = candidates.iter().map(Candidate::size).collect();
    if sizes.iter().try_fold(budget.total, |left, &size| left.checked_sub(size)).is_some() {
        return Selection { room: sizes, has_notices: true };
    }
    let mut share = Share {
        candidates,
        room: vec![0; sizes.len()],
        sizes,
        left: budget.total,
        per_line: budget.per_line,
    };
    let has_notices = share.reserve_notices();
    let for_start = match request.excerpt {
        Excerpt::Head => share.left,
        Excerpt::Tail => 0,
        Excerpt::Smart if request.failed => share.left / 5,
        Excerpt::Smart => share.left / 5 * 2,
    };
    let all = 0..candidates.len();
    share.take_run(all.clone(), for_start);
    if request.excerpt != Excerpt::Head {
        share.take_run(all.clone().rev(), share.left);
    }
    if request.excerpt == Excerpt::Smart {
        share.take_run(all.clone(), share.left);
    }
    match request.excerpt {
        Excerpt::Head => share.take_one_if_empty(all),
        Excerpt::Tail | Excerpt::Smart => share.take_one_if_empty(all.rev()),
    }
    share.widen_shortened_lines();
    Selection { room: share.room, has_notices }
}

struct Share<'c> {
    candidates: &'c [Candidate],
    sizes: Vec<usize>,
    room: Vec<usize>,
    left: usize,
    per_line: usize,
}

impl Share<'_> {
    /// Sets bytes aside for one omission, and for a gap and the omission that it splits off.
    fn reserve_notices(&mut self) -> bool {
        let last =
            self.candidates.iter().map(|it| *it.lines.end()).max().unwrap_or(LineNumber::FIRST);
        let notice = omission_notice(&(last..=last + 1)).len();
        let mut reserve = |bytes: usize| {
            let fits = self.left >= bytes + LEAST_TEXT;
            self.left -= if fits { bytes } else { 0 };
            fits
        };
        if !reserve(notice) {
            return false;
        }
        let gap = self.candidates.iter().position(|it| matches!(it.body, Body::Dropped(_)));
        if let Some(gap) = gap.filter(|&gap| reserve(self.sizes[gap] + notice)) {
            self.room[gap] = self.sizes[gap];
        }
        true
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
