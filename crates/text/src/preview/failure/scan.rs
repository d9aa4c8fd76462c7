//! Searches a whole log for its most telling error lines, in flat memory and with bounded work.

use super::cues::Cues;
use super::likeness::Likeness;
use super::signs::{Sign, Signs};
use crate::raw::RawReader;
use crate::{Archive, Offset, Raw, Span, clean};
use memchr::{memchr2, memrchr2};
use std::{io, panic, thread};

/// How far from each end of a log the search goes.
const REACH: u64 = 1 << 30;
/// Below this, a second thread costs more than it saves.
const WORTH_A_THREAD: u64 = 4 << 20;
/// How many bytes of lines may be examined in each half before cues are muted. It is shared evenly
/// among the blocks, so that a flood in one place does not hide an error in another.
const EFFORT: u64 = 12 << 20;
/// The effort of examining a line, beyond its length.
const EFFORT_PER_LINE: u64 = 64;
const HITS_PER_HALF: usize = 24;
/// How much of a line is examined on each side of a cue.
const MARGIN: usize = 200;
/// The size of the tables of lines seen, as a power of two.
const SLOT_BITS: u32 = 12;

pub struct Hit {
    pub offset: Offset,
    /// The clean text around it, within its line.
    pub text: String,
    /// It is far from both ends of its line.
    pub is_buried: bool,
    /// Lowest for a report, and then for the first line of its layout.
    rank: (bool, u32),
}

/// The best hits, in order.
pub fn scan(archive: &dyn Archive, span: Span, signs: &Signs) -> io::Result<Vec<Hit>> {
    let half = ((span.end - span.start) / 2).min(REACH);
    // The halves overlap, so that a line between them is whole in one.
    let early = span.start..(span.start + half + 2 * MARGIN as u64).min(span.end);
    let late = Offset(span.end.0 - half)..span.end;
    let search = |part: &Span| Scanner::new(signs.clone()).run(archive, part.clone());
    let mut hits = thread::scope(|scope| {
        let spawn = || thread::Builder::new().spawn_scoped(scope, || search(&late)).ok();
        let other = (half >= WORTH_A_THREAD).then(spawn).flatten();
        let mut hits = search(&early)?;
        hits.extend(match other {
            Some(other) => other.join().unwrap_or_else(|cause| panic::resume_unwind(cause))?,
            None => search(&late)?,
        });
        io::Result::Ok(hits)
    })?;
    hits.sort_by_key(|hit| hit.offset);
    Ok(hits)
}

struct Scanner {
    signs: Signs,
    cues: Cues,
    /// Recent wordings, and where each was last seen.
    wordings: Vec<Option<(u64, Offset)>>,
    /// How many errors have had each layout.
    layouts: Vec<u32>,
    /// The best first.
    hits: Vec<Hit>,
}

impl Scanner {
    fn new(signs: Signs) -> Self {
        let (wordings, layouts) = (vec![None; 1 << SLOT_BITS], vec![0; 1 << SLOT_BITS]);
        Self { signs, cues: Cues::default(), wordings, layouts, hits: Vec::new() }
    }

    fn run(mut self, archive: &dyn Archive, span: Span) -> io::Result<Vec<Hit>> {
        let mut reader = RawReader::new(span.start);
        let mut overlap = 0;
        while let Some(raw) = reader.next(archive, span.end)? {
            let from = std::mem::take(&mut overlap);
            let Raw::Bytes { offset, bytes } = raw else { continue };
            // A line that the block's end may have cut is left to the next block.
            let overlaps = bytes.len() > 4 * MARGIN;
            let until = bytes.len() - if overlaps { MARGIN } else { 0 };
            let effort = EFFORT * bytes.len() as u64 / (span.end - span.start);
            self.search_block(offset, bytes, from..until, effort);
            if overlaps {
                (reader.position, overlap) = (offset + (until - MARGIN) as u64, MARGIN / 2);
            }
        }
        Ok(self.hits)
    }

    fn search_block(
        &mut self,
        offset: Offset,
        block: &[u8],
        mut rest: std::ops::Range<usize>,
        mut effort: u64,
    ) {
        self.cues.unmute();
        let mut spent = 0;
        while let Some(found) = block.get(rest.clone()).and_then(|raw| self.cues.find(raw)) {
            let at = rest.start + found;
            let (start, end) = (frame_start(block, at), frame_end(block, at));
            let is_buried = end - start == 2 * MARGIN;
            let last_seen = self.examine(offset + at as u64, &block[start..end], is_buried);
            rest.start = end.max(at + 1);
            if let Some(earlier) = last_seen.filter(|&earlier| earlier >= offset) {
                let repeats_until = at + repeated_len(block, (earlier - offset) as usize, at);
                rest.start = rest.start.max(frame_start(block, repeats_until).saturating_sub(1));
            }
            spent += (end - start) as u64 + EFFORT_PER_LINE;
            if spent > effort {
                self.cues.mute_loudest();
                (spent, effort) = (0, effort / 2);
            }
        }
    }

    /// Keeps the line if it is among the best. For a repeat, returns where it was last seen.
    fn examine(&mut self, offset: Offset, line: &[u8], is_buried: bool) -> Option<Offset> {
        let slot = |hash: u64| (hash >> (u64::BITS - SLOT_BITS)) as usize;
        let Likeness { wording, layout } = Likeness::of(line);
        let last = self.wordings[slot(wording)].replace((wording, offset));
        if let Some((_, last_seen)) = last.filter(|last| last.0 == wording) {
            return Some(last_seen);
        }
        let alike = &mut self.layouts[slot(layout)];
        let place = |rank| self.hits.partition_point(|hit| hit.rank <= rank);
        if place((false, *alike)) == HITS_PER_HALF {
            return None;
        }
        let text = clean(line);
        let sign = self.signs.read(&text);
        if sign >= Sign::Trouble {
            let rank = (sign == Sign::Trouble, *alike);
            self.hits.insert(place(rank), Hit { offset, text, is_buried, rank });
            self.hits.truncate(HITS_PER_HALF);
            *alike += 1;
        }
        None
    }
}

fn frame_start(block: &[u8], at: usize) -> usize {
    let from = at.saturating_sub(MARGIN);
    memrchr2(b'\n', b'\r', &block[from..at]).map_or(from, |found| from + found + 1)
}

fn frame_end(block: &[u8], at: usize) -> usize {
    let until = block.len().min(at + MARGIN);
    memchr2(b'\n', b'\r', &block[at..until]).map_or(until, |found| at + found)
}

/// How many bytes from `at` on are a copy of those from `earlier` on.
fn repeated_len(block: &[u8], earlier: usize, at: usize) -> usize {
    if earlier >= at {
        return 0;
    }
    [1024, 32, 1].into_iter().fold(0, |len, step| {
        let pairs = block[at + len..].chunks_exact(step).zip(block[earlier + len..].chunks(step));
        len + step * pairs.take_while(|(new, old)| new == old).count()
    })
}
