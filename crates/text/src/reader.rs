//! Reads an archive as clean text, and can follow one that is growing.

use crate::clean::{Scratch, clean_block};
use crate::splitter::{Part, Splitter};
use crate::{Archive, Missed, Offset};
use memchr::memchr_iter;
use std::io;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clean<'a> {
    /// Whole lines, or a piece of a long or unfinished one. `offset` is where the first starts.
    Text { offset: Offset, text: &'a str },
    /// Always comes at a line start: a line that it cuts is ended first.
    Gap(Missed),
}

type Sink<'s> = dyn FnMut(Clean) -> io::Result<()> + 's;

pub struct CleanReader {
    splitter: Splitter,
    emitter: Emitter,
}

impl CleanReader {
    pub fn new(start: Offset) -> Self {
        Self { splitter: Splitter::new(start), emitter: Emitter::default() }
    }

    /// Makes each text at most one line, so that every line comes with its offset.
    #[must_use]
    pub fn line_by_line(mut self) -> Self {
        self.emitter.line_by_line = true;
        self
    }

    /// Reads on to `end`. An unfinished line is held back, since it may yet be redrawn.
    pub fn read_to(
        &mut self,
        archive: &dyn Archive,
        end: Offset,
        sink: &mut Sink,
    ) -> io::Result<()> {
        while self.splitter.step(archive, end, &mut |part| self.emitter.emit(part, sink))? {}
        Ok(())
    }

    /// Emits the unfinished line, adding no newline.
    pub fn finish(&mut self, sink: &mut Sink) -> io::Result<()> {
        self.splitter.finish(&mut |part| self.emitter.emit(part, sink))
    }
}

#[derive(Default)]
struct Emitter {
    line_by_line: bool,
    scratch: Scratch,
}

impl Emitter {
    fn emit(&mut self, part: Part, sink: &mut Sink) -> io::Result<()> {
        match part {
            Part::Block { offset, raw } => {
                let (text, _) = clean_block(raw, &mut self.scratch);
                if !self.line_by_line {
                    return sink(Clean::Text { offset, text });
                }
                let starts = [0].into_iter().chain(memchr_iter(b'\n', raw).map(|at| at as u64 + 1));
                text.split_inclusive('\n').zip(starts).try_for_each(|(text, start)| {
                    sink(Clean::Text { offset: offset + start, text })
                })
            }
            Part::Line { offset, text } => sink(Clean::Text { offset, text }),
            Part::Piece { text: "", .. } => Ok(()),
            Part::Piece { line, text, .. } => sink(Clean::Text { offset: line.start, text }),
            Part::Gap(gap) => sink(Clean::Gap(gap)),
        }
    }
}
