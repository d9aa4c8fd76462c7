//! Searches clean text as grep does, and can follow an archive that is growing.

mod block;
mod context;
mod parallel;
mod pattern;
mod scanner;

pub use pattern::{Pattern, Query};

use crate::splitter::{Part, Splitter};
use crate::{Archive, LineNumber, Missed, Offset, Span};
use scanner::Scanner;
use std::io;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LineText<'a> {
    /// Without its newline.
    Short(&'a str),
    /// Too long to hold: the line's raw span, without its newline.
    Long(Span),
}

/// One line of grep's output. `offset` is where the line starts in the raw output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Found<'a> {
    Match {
        line: LineNumber,
        offset: Offset,
        text: LineText<'a>,
    },
    Context {
        line: LineNumber,
        offset: Offset,
        text: LineText<'a>,
    },
    /// grep's `--`.
    Separator,
    Gap(Missed),
}

type Sink<'s> = dyn FnMut(Found) -> io::Result<()> + 's;

pub struct Search<'p> {
    pattern: &'p Pattern,
    splitter: Splitter,
    scanner: Scanner<'p>,
}

impl<'p> Search<'p> {
    /// Lines count from `first_line`; after a gap, from what the archive says.
    pub fn new(pattern: &'p Pattern, start: Offset, first_line: LineNumber) -> Self {
        Self { pattern, splitter: Splitter::new(start), scanner: Scanner::new(pattern, first_line) }
    }

    /// Searches on to `end`, holding back an unfinished line.
    pub fn read_to(
        &mut self,
        archive: &dyn Archive,
        end: Offset,
        sink: &mut Sink,
    ) -> io::Result<()> {
        if let Some(plan) =
            parallel::Plan::new(&self.pattern.query, archive, self.splitter.position()..end)?
        {
            self.read_in_parallel(archive, &plan, sink)?;
        }
        self.read_in_order(archive, end, sink)
    }

    /// Searches the unfinished line.
    pub fn finish(&mut self, sink: &mut Sink) -> io::Result<()> {
        self.splitter.finish(&mut |part| self.scanner.scan(part, sink))
    }

    pub fn matched_lines(&self) -> u64 {
        self.scanner.matched_lines
    }

    /// Whether `max_count` and its trailing context have been reached, so that reading has stopped.
    pub fn is_done(&self) -> bool {
        self.scanner.is_done()
    }

    fn read_in_order(
        &mut self,
        archive: &dyn Archive,
        end: Offset,
        sink: &mut Sink,
    ) -> io::Result<()> {
        let mut more = true;
        while more && !self.is_done() {
            more = self.splitter.step(archive, end, &mut |part| {
                let resumes_at = if let Part::Gap(gap) = &part { Some(gap.end) } else { None };
                self.scanner.scan(part, sink)?;
                if let Some(offset) = resumes_at.filter(|_| self.pattern.query.line_numbers) {
                    self.scanner.line = archive.line_at(offset)?;
                }
                Ok(())
            })?;
        }
        Ok(())
    }
}
