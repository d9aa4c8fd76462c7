//! Reads enough of each end of a span to fill a preview, and lists it as candidates.

use super::Budget;
use super::candidate::{Body, Candidate, Lines};
use super::line::LineBuilder;
use super::screen::Screen;
use crate::raw::{RawReader, gap_at};
use crate::{Archive, Gap, LineNumber, Missed, Offset, Raw, Span, tail_start};
use memchr::memchr_iter;
use std::io;

/// Candidates in order, which between them account for every line that was not drawn over.
pub fn gather(archive: &dyn Archive, span: Span, budget: Budget) -> io::Result<Vec<Candidate>> {
    if span.is_empty() {
        return Ok(Vec::new());
    }
    let mut screen = Screen::new(budget, archive.line_at(span.start)?);
    let stopped = fill(&mut screen, archive, span.clone(), budget, Screen::has_enough_first)?;
    let rest = stopped..span.end;
    let (mut candidates, latest) = match read_ending(archive, rest.clone(), budget)? {
        Some(ending) => {
            let (unbroken, latest) = ending.into_ends();
            (screen.into_ends().0, if latest.is_empty() { unbroken } else { latest })
        }
        None => {
            fill(&mut screen, archive, rest, budget, |_| false)?;
            screen.into_ends()
        }
    };
    if latest.is_empty() {
        return Ok(candidates);
    }
    // The gap may lie in the middle, which was not read.
    let has_gap = candidates.iter().chain(&latest).any(|it| matches!(it.body, Body::Dropped(_)));
    let overlaps = |gap: &Gap| gap.start < span.end && span.start < gap.end;
    if !has_gap && let Some(gap) = archive.gap()?.filter(overlaps) {
        let gap = gap.missed_from(span.start);
        let lines = lines_of(archive, gap)?;
        append_apart(&mut candidates, vec![Candidate { lines, body: Body::Dropped(gap) }]);
    }
    append_apart(&mut candidates, latest);
    Ok(candidates)
}

/// Every line of a span that is known to be short.
pub fn read_all(archive: &dyn Archive, span: Span, budget: Budget) -> io::Result<Vec<Candidate>> {
    let endless = Budget { total: usize::MAX, ..budget };
    let mut screen = Screen::new(endless, archive.line_at(span.start)?);
    fill(&mut screen, archive, span, budget, |_| false)?;
    Ok(screen.into_ends().0)
}

/// Reads lines until `has_enough`, and returns where it stopped.
fn fill(
    screen: &mut Screen,
    archive: &dyn Archive,
    span: Span,
    budget: Budget,
    has_enough: fn(&Screen) -> bool,
) -> io::Result<Offset> {
    let mut reader = RawReader::new(span.start);
    let mut line = LineBuilder::new(budget.total);
    while let Some(raw) = reader.next(archive, span.end)? {
        match raw {
            Raw::Bytes { offset, bytes } => {
                let mut start = 0;
                for newline in memchr_iter(b'\n', bytes) {
                    line.push(&bytes[start..newline]);
                    screen.add_line(line.finish(), true);
                    start = newline + 1;
                    if has_enough(screen) {
                        return Ok(offset + start as u64);
                    }
                }
                line.push(&bytes[start..]);
            }
            Raw::Gap(gap) => {
                let cut_line = line.finish();
                let has_text = !cut_line.text.kept.is_empty();
                screen.add_line(cut_line, has_text);
                screen.add_gap(gap, lines_of(archive, gap)?);
            }
        }
    }
    screen.add_line(line.finish(), false);
    Ok(span.end)
}

/// Reads ever more of the span's end until that fills a preview. `None` if it takes the whole span.
fn read_ending(archive: &dyn Archive, span: Span, budget: Budget) -> io::Result<Option<Screen>> {
    let mut reach = (budget.total as u64).saturating_mul(2).max(4096);
    while reach < span.end - span.start {
        let mut start = tail_start(archive, span.start..Offset(span.end.0 - reach), 1)?;
        if let Some(gap) = gap_at(archive, start)? {
            start = gap.start;
        }
        if start <= span.start {
            break;
        }
        let mut screen = Screen::latest_only(budget, archive.line_at(start)?);
        fill(&mut screen, archive, start..span.end, budget, |_| false)?;
        if screen.has_enough_latest() {
            return Ok(Some(screen));
        }
        reach = (span.end - start).saturating_mul(4);
    }
    Ok(None)
}

/// The lines in which the whole gap starts and ends.
fn lines_of(archive: &dyn Archive, Missed { gap, .. }: Missed) -> io::Result<Lines> {
    let first = archive.line_at(gap.start)?;
    Ok(first..=archive.line_at(gap.end)?.max(first))
}

/// Appends candidates from further on, and accounts for the lines in between.
fn append_apart(candidates: &mut Vec<Candidate>, mut later: Vec<Candidate>) {
    if let (Some(before), Some(after)) = (candidates.last(), later.first_mut()) {
        // A gap shares its first and last lines with the text around it.
        let own_line = |it: &Candidate| u64::from(!matches!(it.body, Body::Dropped(_)));
        let first = *before.lines.end() + own_line(before);
        let last = LineNumber(after.lines.start().0.saturating_sub(own_line(after)));
        if let (Body::Binary { .. }, Body::Binary { .. }) = (&before.body, &after.body) {
            after.lines = *before.lines.start()..=*after.lines.end();
            after.body = Body::Binary { bytes: None };
            candidates.pop();
        } else if first <= last {
            candidates.push(Candidate { lines: first..=last, body: Body::Unread });
        }
    }
    candidates.append(&mut later);
}
