//! Searches a whole log for error lines, in flat memory and with bounded work.

use super::cues::Cues;
use super::hits::{Hit, Hits};
use super::signs::Signs;
use crate::raw::RawReader;
use crate::{Archive, Offset, Raw, Span};
use memchr::{memchr2, memrchr2};
use std::ops::Range;
use std::{io, panic, thread};

/// How far from each end of a log the search goes.
const REACH: u64 = 1 << 30;
/// Below this, a second thread costs more than it saves.
const WORTH_A_THREAD: u64 = 4 << 20;
/// How many bytes of lines one pass over half a log may examine before cues are muted. It is shared
/// evenly among the blocks, so that a flood in one place does not hide an error in another.
const EFFORT: u64 = 4 << 20;
/// The effort of examining a line, beyond its length.
const EFFORT_PER_LINE: u64 = 64;
/// How much of a line is examined on each side of a cue.
const MARGIN: usize = 200;

/// The best hits of each half, in order.
pub fn scan(archive: &dyn Archive, span: Span, signs: &Signs) -> io::Result<Vec<Hit>> {
    let half = ((span.end - span.start) / 2).min(REACH);
    // The halves overlap, so that a line between them is whole in one.
    let early = span.start..(span.start + half + 2 * MARGIN as u64).min(span.end);
    let late = Offset(span.end.0 - half)..span.end;
    let search = |part: &Span| scan_part(archive, part.clone(), signs);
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
    hits.dedup_by_key(|hit| hit.offset);
    Ok(hits)
}

fn scan_part(archive: &dyn Archive, span: Span, signs: &Signs) -> io::Result<Vec<Hit>> {
    let (mut hits, mut passes) = (Hits::new(signs.clone()), Cues::passes(span.end - span.start));
    let mut reader = RawReader::new(span.start);
    let mut searched = 0;
    while let Some(raw) = reader.next(archive, span.end)? {
        let from = std::mem::take(&mut searched);
        let Raw::Bytes { offset, bytes } = raw else { continue };
        // A line that the block's end may have cut is left to the next block.
        let overlaps = bytes.len() > 4 * MARGIN;
        let until = bytes.len() - if overlaps { MARGIN } else { 0 };
        let effort = EFFORT * bytes.len() as u64 / (span.end - span.start);
        let block = Block { offset, bytes, effort };
        let mut parts = Vec::from_iter(Some(from..until));
        for cues in &mut passes {
            parts = block.search(parts, cues, &mut hits);
        }
        if overlaps {
            (reader.position, searched) = (offset + (until - 2 * MARGIN) as u64, 3 * MARGIN / 2);
        }
    }
    Ok(hits.best)
}

struct Block<'b> {
    offset: Offset,
    bytes: &'b [u8],
    effort: u64,
}

impl Block<'_> {
    /// Offers each line with a cue to `hits`. Returns `parts` without the long repeats in them,
    /// which later passes can skip.
    fn search(
        &self,
        parts: Vec<Range<usize>>,
        cues: &mut Cues,
        hits: &mut Hits,
    ) -> Vec<Range<usize>> {
        cues.unmute();
        let (mut effort, mut spent, mut unrepeated) = (self.effort, 0, Vec::new());
        for mut part in parts {
            let mut next = part.start;
            while let Some(found) = self.bytes.get(next..part.end).and_then(|raw| cues.find(raw)) {
                let at = next + found;
                let line = self.frame_start(at)..self.frame_end(at);
                next = line.end.max(at + 1);
                spent += line.len() as u64 + EFFORT_PER_LINE;
                if spent > effort {
                    cues.mute_loudest();
                    (spent, effort) = (0, effort / 2);
                }
                let is_buried = line.len() == 2 * MARGIN;
                let last_seen = hits.offer(self.offset + at as u64, &self.bytes[line], is_buried);
                let news = last_seen.map_or(at, |earlier| self.end_of_repeat(earlier, at));
                if news > next + MARGIN {
                    unrepeated.push(part.start..next);
                    // A cue may begin with the line end before.
                    next = self.frame_start(news).saturating_sub(1).max(next);
                    part.start = next;
                }
            }
            unrepeated.push(part);
        }
        unrepeated
    }

    fn frame_start(&self, at: usize) -> usize {
        let from = at.saturating_sub(MARGIN);
        memrchr2(b'\n', b'\r', &self.bytes[from..at]).map_or(from, |found| from + found + 1)
    }

    fn frame_end(&self, at: usize) -> usize {
        let until = self.bytes.len().min(at + MARGIN);
        memchr2(b'\n', b'\r', &self.bytes[at..until]).map_or(until, |found| at + found)
    }

    /// Where the bytes from `at` on stop being those from `earlier` on, digits aside.
    fn end_of_repeat(&self, earlier: Offset, at: usize) -> usize {
        if !(self.offset..self.offset + at as u64).contains(&earlier) {
            return at;
        }
        let (new, old) = (&self.bytes[at..], &self.bytes[(earlier - self.offset) as usize..]);
        let len = alike_len::<64>(new, old);
        at + len + alike_len::<1>(&new[len..], &old[len..])
    }
}

fn alike_len<const STEP: usize>(new: &[u8], old: &[u8]) -> usize {
    let blurred = |byte: &u8| if byte.is_ascii_digit() { b'0' } else { *byte };
    // Not `all`, which stops early and so cannot be vectorised.
    let is_alike = |(new, old): &(&[u8; STEP], &[u8; STEP])| {
        new.iter().zip(*old).fold(0, |differs, (a, b)| differs | (blurred(a) ^ blurred(b))) == 0
    };
    STEP * new.as_chunks().0.iter().zip(old.as_chunks().0).take_while(is_alike).count()
}
