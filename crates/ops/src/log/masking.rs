//! Masking what a search has found. It matches the real text, so each line that holds a secret is
//! read again from the masked log.

use super::source::{Source, read_line};
use std::collections::VecDeque;
use std::io;
use xjob_text::{Archive, Found, LineText, Offset, Pattern, Span};

/// The matches in a longer line that holds a secret are masked whole.
const LONGEST_HELD_LINE: u64 = 16 << 20;
const ALL_MASKED: &str = "***";

pub(super) struct Masking<'p> {
    pattern: &'p Pattern,
    /// How far the search has been asked to read.
    end: Offset,
    next: Next,
    /// For a search that gives matches: a line's offset, and the rest of its matches, masked.
    parts: Option<(Offset, VecDeque<(String, String)>)>,
}

/// The first secret at or after the last line that was found.
#[derive(Clone, Copy)]
enum Next {
    Unknown,
    None,
    At {
        line_start: Offset,
        secret: Offset,
    },
    /// The gap has taken the lines before this offset since they were read, and their masks too.
    Lost {
        until: Offset,
    },
}

impl<'p> Masking<'p> {
    pub fn new(pattern: &'p Pattern) -> Self {
        Self { pattern, end: Offset::ZERO, next: Next::Unknown, parts: None }
    }

    pub fn reach(&mut self, end: Offset) {
        (self.end, self.next) = (end, Next::Unknown);
    }

    pub fn pass(
        &mut self,
        source: &Source,
        found: Found,
        sink: &mut dyn FnMut(Found) -> io::Result<()>,
    ) -> io::Result<()> {
        let (Found::Match { line, offset, ref text } | Found::Context { line, offset, ref text }) =
            found
        else {
            return sink(found);
        };
        if !self.has_secret(source, offset)? {
            return sink(found);
        }
        let part;
        let text = match text {
            _ if matches!(self.next, Next::Lost { .. }) => LineText::Short(ALL_MASKED),
            LineText::Short(real) if self.pattern.gives_parts() => {
                part = self.next_part(source, offset, real)?;
                LineText::Short(&part)
            }
            _ => LineText::Long(self.line_at(source, offset)?),
        };
        sink(match found {
            Found::Match { .. } => Found::Match { line, offset, text },
            _ => Found::Context { line, offset, text },
        })
    }

    fn has_secret(&mut self, source: &Source, line: Offset) -> io::Result<bool> {
        match self.next {
            Next::None => return Ok(false),
            Next::At { line_start, secret } if line <= secret => return Ok(line_start <= line),
            Next::Lost { until } if line < until => return Ok(true),
            Next::At { .. } | Next::Lost { .. } | Next::Unknown => {}
        }
        let mut first = source.log.first_secret_in(line..self.end)?;
        // A gap is published before its masks are freed, so asking afterwards misses none.
        match source.log.gap_in_masks()?.filter(|gap| line < gap.end && gap.start < self.end) {
            Some(gap) if gap.start <= line => {
                self.next = Next::Lost { until: gap.end };
                return Ok(true);
            }
            // The line that runs into the gap is read again, as far as it has been kept.
            Some(gap) => first = first.into_iter().chain([Offset(gap.start.0 - 1)]).min(),
            None => {}
        }
        self.next = match first {
            Some(secret) => Next::At {
                line_start: xjob_text::tail_start(source.unmasked(), line..secret + 1, 1)?,
                secret,
            },
            None => Next::None,
        };
        self.has_secret(source, line)
    }

    fn line_at(&self, source: &Source, start: Offset) -> io::Result<Span> {
        let end = xjob_text::skip_lines(source.unmasked(), start..self.end, 1)?;
        let gap = source.log.gap()?.map(|gap| gap.start).filter(|&gap| gap > start);
        Ok(start..gap.map_or(end, |gap| gap.min(end)))
    }

    /// A mask is as long as its secret, so a match lies at the same place in both forms of a line.
    fn next_part(&mut self, source: &Source, offset: Offset, real: &str) -> io::Result<String> {
        if self.parts.as_ref().is_none_or(|(line, _)| *line != offset) {
            let line = Some(self.line_at(source, offset)?)
                .filter(|it| it.end - it.start <= LONGEST_HELD_LINE);
            let read = |archive: &dyn Archive| {
                let mut text = String::new();
                let mut keep = |piece: &str| {
                    text.push_str(piece);
                    Ok(())
                };
                line.iter()
                    .try_for_each(|line| read_line(archive, line.clone(), &mut keep))
                    .map(|()| text)
            };
            let (whole, masked) = (read(source.unmasked())?, read(source.archive())?);
            let places =
                self.pattern.find_in(&whole).into_iter().filter(|_| whole.len() == masked.len());
            let both =
                places.filter_map(|it| Some((whole[it.clone()].into(), masked.get(it)?.into())));
            self.parts = Some((offset, both.collect()));
        }
        let next = self.parts.as_mut().and_then(|(_, parts)| parts.pop_front());
        Ok(next
            .filter(|(found, _)| found == real)
            .map_or_else(|| ALL_MASKED.into(), |(_, masked)| masked))
    }
}
