//! Reads an archive as whole lines, so that lines of other output can be put between them.

use crate::clean::{Scratch, clean_block};
use crate::splitter::{Part, Splitter};
use crate::{Archive, Found, LineNumber, LineText, Offset};
use memchr::memchr_iter;
use std::io;

type Sink<'s> = dyn FnMut(Found) -> io::Result<()> + 's;

/// Gives each line once it has ended, as a search that every line passes would.
pub struct LineReader {
    splitter: Splitter,
    emitter: Emitter,
}

impl LineReader {
    /// Lines count from `first_line`; after a gap, from what the archive says.
    pub fn new(start: Offset, first_line: LineNumber) -> Self {
        let emitter = Emitter { next_line: first_line, scratch: Scratch::default() };
        Self { splitter: Splitter::new(start), emitter }
    }

    /// Reads on to `end`, holding back an unfinished line.
    pub fn read_to(
        &mut self,
        archive: &dyn Archive,
        end: Offset,
        sink: &mut Sink,
    ) -> io::Result<()> {
        while self
            .splitter
            .step(archive, end, &mut |part| self.emitter.emit(archive, part, sink))?
        {}
        Ok(())
    }

    /// Gives the unfinished line.
    pub fn finish(&mut self, archive: &dyn Archive, sink: &mut Sink) -> io::Result<()> {
        self.splitter.finish(&mut |part| self.emitter.emit(archive, part, sink))
    }
}

struct Emitter {
    next_line: LineNumber,
    scratch: Scratch,
}

impl Emitter {
    fn emit(&mut self, archive: &dyn Archive, part: Part, sink: &mut Sink) -> io::Result<()> {
        let mut give = |offset, text: LineText| {
            let line = self.next_line;
            self.next_line = line + 1;
            sink(Found::Match { line, offset, text })
        };
        match part {
            Part::Block { offset, raw } => {
                let starts = [0].into_iter().chain(memchr_iter(b'\n', raw).map(|at| at as u64 + 1));
                let lines = clean_block(raw, &mut self.scratch).0.split_terminator('\n');
                (lines.zip(starts))
                    .try_for_each(|(text, start)| give(offset + start, LineText::Short(text)))
            }
            Part::Line { offset, text } => {
                give(offset, LineText::Short(text.strip_suffix('\n').unwrap_or(text)))
            }
            Part::Piece { is_last: false, .. } => Ok(()),
            Part::Piece { line, .. } => give(line.start, LineText::Long(line)),
            Part::Gap(gap) => {
                self.next_line = archive.line_at(gap.end)?;
                sink(Found::Gap(gap))
            }
        }
    }
}
