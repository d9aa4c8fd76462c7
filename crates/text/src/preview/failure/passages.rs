//! Reads the lines around each hit, and more of each end, into the unread parts of a list.

use super::hits::Hit;
use crate::preview::Budget;
use crate::preview::candidate::{Body, Candidate, Lines};
use crate::preview::gather::read_all;
use crate::{Archive, LineNumber, Offset, Span, skip_lines, tail_start};
use std::io;

/// Whichever limit comes first holds, so that neither long lines nor short ones fill the memory.
struct Reach {
    lines: u64,
    bytes: u64,
}

const FROM_START: Reach = Reach { lines: 2_000, bytes: 256 << 10 };
const FROM_END: Reach = Reach { lines: 12_000, bytes: 1 << 20 };
const BEFORE_HIT: Reach = Reach { lines: 40, bytes: 4 << 10 };
const AFTER_HIT: Reach = Reach { lines: 100, bytes: 12 << 10 };

pub fn add_passages(
    archive: &dyn Archive,
    span: Span,
    budget: Budget,
    mut candidates: Vec<Candidate>,
    hits: Vec<Hit>,
) -> io::Result<Vec<Candidate>> {
    if candidates.iter().any(|it| matches!(it.body, Body::Unread)) {
        for window in windows(archive, &span, &hits)? {
            for run in whole_lines(read_all(archive, window, budget)?) {
                insert_run(&mut candidates, run);
            }
        }
    }
    for hit in hits {
        insert_extract(&mut candidates, archive.line_at(hit.offset)?, hit, budget);
    }
    Ok(candidates)
}

/// The parts to read, in order and apart.
fn windows(archive: &dyn Archive, span: &Span, hits: &[Hit]) -> io::Result<Vec<Span>> {
    let before = |at: Offset, reach: Reach| {
        let earliest = Offset(at.0.saturating_sub(reach.bytes)).max(span.start);
        tail_start(archive, earliest..at, reach.lines)
    };
    let after = |at: Offset, reach: Reach| {
        skip_lines(archive, at..(at + reach.bytes).min(span.end), reach.lines)
    };
    let mut windows =
        vec![span.start..after(span.start, FROM_START)?, before(span.end, FROM_END)?..span.end];
    for hit in hits {
        windows.push(before(hit.offset, BEFORE_HIT)?..after(hit.offset, AFTER_HIT)?);
    }
    windows.sort_by_key(|window| window.start);
    windows.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    Ok(windows)
}

/// Splits a window's candidates at the log's gap, and drops the lines that may have been cut.
fn whole_lines(mut window: Vec<Candidate>) -> impl Iterator<Item = Vec<Candidate>> {
    let gap = window.iter().position(|it| matches!(it.body, Body::Dropped(_)));
    let after_gap = gap.map(|gap| window.drain(gap..).skip(1).collect());
    [window].into_iter().chain(after_gap).map(|mut run| {
        if let (Some(first), Some(last)) = (run.first(), run.last()) {
            let (first, last) = (*first.lines.start(), *last.lines.end());
            run.retain(|it| first < *it.lines.start() && *it.lines.end() < last);
        }
        run
    })
}

/// Puts in those of the run's lines that are still unread.
fn insert_run(candidates: &mut Vec<Candidate>, mut run: Vec<Candidate>) {
    let (Some(first), Some(last)) = (run.first(), run.last()) else { return };
    let (first, last) = (*first.lines.start(), *last.lines.end());
    let Some(index) = candidates.iter().position(|it| {
        matches!(it.body, Body::Unread) && first <= *it.lines.end() && *it.lines.start() <= last
    }) else {
        return;
    };
    let (from, to) = candidates[index].lines.clone().into_inner();
    run.retain(|it| from <= *it.lines.start() && *it.lines.end() <= to);
    let (Some(first), Some(last)) = (run.first(), run.last()) else { return };
    let before = unread(from..=previous(*first.lines.start()));
    let after = unread(*last.lines.end() + 1..=to);
    candidates.splice(index..=index, before.into_iter().chain(run).chain(after));
}

/// Quotes a hit whose line is too long for it to be seen otherwise.
fn insert_extract(candidates: &mut Vec<Candidate>, line: LineNumber, hit: Hit, budget: Budget) {
    let index = candidates.partition_point(|it| *it.lines.end() < line);
    let Some(holder) = candidates.get(index).filter(|it| it.lines.contains(&line)) else { return };
    let text = hit.text.replace(|c: char| c.is_control(), " ");
    let extract = Candidate { lines: line..=line, body: Body::Extract(text) };
    match holder.body {
        Body::Text(_) if hit.is_buried && holder.size() > budget.per_line => {
            candidates.insert(index, extract);
        }
        Body::Unread => {
            let before = unread(*holder.lines.start()..=previous(line));
            let after = unread(line..=*holder.lines.end());
            candidates.splice(index..=index, [before, Some(extract), after].into_iter().flatten());
        }
        _ => {}
    }
}

fn unread(lines: Lines) -> Option<Candidate> {
    (!lines.is_empty()).then_some(Candidate { lines, body: Body::Unread })
}

fn previous(line: LineNumber) -> LineNumber {
    LineNumber(line.0.saturating_sub(1))
}
