//! Chooses where a page ends, so that pages join up to the whole.

use crate::newlines::to_usize;
use crate::raw::RawReader;
use crate::redraw::{last_redraw, past_backspaces};
use crate::{Archive, Offset, Raw, Span, settled_end};
use memchr::memrchr;
use std::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PageOf {
    Raw,
    Clean,
}

/// The end of a page that starts at `span.start` and holds about `limit` raw bytes.
///
/// That is the span's end if it fits, else the last line end that does, else a cut inside the
/// line. A clean page is longer only by text that it does not show, or to hold one whole
/// character or escape sequence. A gap costs nothing and counts as a line end.
pub fn page_end(archive: &dyn Archive, span: Span, limit: u64, of: PageOf) -> io::Result<Offset> {
    let limit = limit.max(1);
    if span.end - span.start <= limit {
        return Ok(span.end);
    }
    let mut fit = measure(archive, span.clone(), limit)?;
    let mut start = span.start;
    if of == PageOf::Clean
        && matches!(fit, Fit::InsideLine(_))
        && let Some(redraw) = last_redraw(archive, span.clone())?
    {
        start = redraw;
        fit = measure(archive, start..span.end, limit)?;
    }
    match (fit, of) {
        (Fit::InsideLine(cut), PageOf::Clean) => {
            let cut = cut_between_units(archive, start..span.end, cut)?;
            past_backspaces(archive, cut..span.end)
        }
        (Fit::InsideLine(end) | Fit::Lines(end), _) => Ok(end),
    }
}

#[derive(Clone, Copy)]
enum Fit {
    Lines(Offset),
    InsideLine(Offset),
}

fn measure(archive: &dyn Archive, span: Span, mut room: u64) -> io::Result<Fit> {
    let mut reader = RawReader::new(span.start);
    let mut line_end = None;
    while let Some(raw) = reader.next(archive, span.end)? {
        match raw {
            Raw::Gap(gap) => line_end = Some(gap.end.min(span.end)),
            Raw::Bytes { offset, bytes } => {
                let fitting = &bytes[..bytes.len().min(to_usize(room))];
                line_end = memrchr(b'\n', fitting).map(|at| offset + (at as u64 + 1)).or(line_end);
                if fitting.len() < bytes.len() {
                    return Ok(line_end.map_or(Fit::InsideLine(offset + room), Fit::Lines));
                }
                room -= bytes.len() as u64;
            }
        }
    }
    Ok(Fit::Lines(span.end))
}

/// Moves `cut` back out of a character or sequence; or forwards, if that would empty the page.
fn cut_between_units(archive: &dyn Archive, span: Span, mut cut: Offset) -> io::Result<Offset> {
    loop {
        let settled = settled_end(archive, span.start..cut)?;
        if settled > span.start {
            return Ok(settled);
        }
        match measure(archive, cut..span.end, 1)? {
            Fit::Lines(end) => return Ok(end),
            Fit::InsideLine(next) => cut = next,
        }
    }
}
