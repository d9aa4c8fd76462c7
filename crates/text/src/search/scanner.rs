//! Selects the lines that a query asks for, from blocks and from pieces of long lines.

use super::block::{Block, Line};
use super::context::Context;
use super::{Found, LineText, Pattern, Query, Sink};
use crate::clean::{Scratch, clean_block};
use crate::matcher::Matcher;
use crate::newlines::{line_end, line_start};
use crate::splitter::Part;
use crate::window::Window;
use crate::{LineNumber, Span};
use std::io;

pub struct Scanner<'p> {
    /// The number of the next line.
    pub line: LineNumber,
    pub matched_lines: u64,
    query: &'p Query,
    matcher: &'p Matcher,
    context: Context<'p>,
    scratch: Scratch,
    long_line: Window,
    long_line_matches: bool,
}

impl<'p> Scanner<'p> {
    pub fn new(pattern @ Pattern { query, matcher }: &'p Pattern, line: LineNumber) -> Self {
        Self {
            line,
            matched_lines: 0,
            query,
            matcher,
            context: Context::new(pattern),
            scratch: Scratch::default(),
            long_line: Window::default(),
            long_line_matches: false,
        }
    }

    pub fn is_done(&self) -> bool {
        self.has_enough() && !self.context.owes_lines()
    }

    fn has_enough(&self) -> bool {
        self.query.max_count.is_some_and(|max| self.matched_lines >= max)
    }

    pub fn scan(&mut self, part: Part, sink: &mut Sink) -> io::Result<()> {
        if self.is_done() {
            return Ok(());
        }
        match part {
            Part::Block { offset, raw } => {
                let mut scratch = std::mem::take(&mut self.scratch);
                let (text, is_verbatim) = clean_block(raw, &mut scratch);
                let raw = (!is_verbatim).then_some(raw);
                let mut block = Block::new(text, raw, offset, self.line, self.query.line_numbers);
                self.scan_block(&mut block, sink)?;
                self.line = block.line;
                self.scratch = scratch;
                Ok(())
            }
            Part::Line { offset, text } => {
                let text = without_newline(text);
                let matches = self.matcher.first_end(text, 0).is_some();
                self.take_line(
                    Line { number: self.line, offset, text: LineText::Short(text) },
                    matches,
                    sink,
                )
            }
            Part::Piece { line, text, is_last } => {
                self.scan_piece(line, without_newline(text), is_last, sink)
            }
            Part::Gap(gap) => {
                self.context.forget();
                sink(Found::Gap(gap))
            }
        }
    }

    fn scan_block(&mut self, block: &mut Block, sink: &mut Sink) -> io::Result<()> {
        let bytes = block.text.as_bytes();
        while block.at < bytes.len() && !self.has_enough() {
            let found = self.matcher.first_in_lines(block.text, block.at);
            let unmatched_end = found.map_or(bytes.len(), |at| line_start(bytes, at));
            if self.query.invert {
                while block.at < unmatched_end && !self.has_enough() {
                    self.select(block.take_line(), sink)?;
                }
                if let Some(at) = found {
                    self.context.pass_lines(block, line_end(bytes, at) + 1, sink)?;
                }
            } else {
                if block.at < unmatched_end {
                    self.context.pass_lines(block, unmatched_end, sink)?;
                }
                if found.is_some() {
                    self.select(block.take_line(), sink)?;
                }
            }
        }
        self.context.pass_lines(block, bytes.len(), sink)
    }

    fn scan_piece(
        &mut self,
        line: Span,
        text: &str,
        is_last: bool,
        sink: &mut Sink,
    ) -> io::Result<()> {
        self.long_line.text.push_str(text);
        if !is_last && !self.long_line.is_full() {
            return Ok(());
        }
        self.long_line_matches =
            self.long_line_matches || self.long_line.first_end(self.matcher, is_last).is_some();
        if self.long_line_matches
            && self.query.only_matching
            && !self.query.invert
            && !self.has_enough()
        {
            self.context.introduce(sink)?;
            for found in self.long_line.take_matches(self.matcher, is_last) {
                let text = LineText::Short(&self.long_line.text[found]);
                sink(Found::Match { line: self.line, offset: line.start, text })?;
            }
        }
        if !is_last {
            self.long_line.slide();
            return Ok(());
        }
        self.long_line.clear();
        let matches = std::mem::take(&mut self.long_line_matches);
        self.take_line(
            Line { number: self.line, offset: line.start, text: LineText::Long(line) },
            matches,
            sink,
        )
    }

    fn take_line(&mut self, line: Line, matches: bool, sink: &mut Sink) -> io::Result<()> {
        self.line = self.line + 1;
        if matches != self.query.invert && !self.has_enough() {
            self.select(line, sink)
        } else {
            self.context.pass_line(line, sink)
        }
    }

    fn select(&mut self, Line { number, offset, text }: Line, sink: &mut Sink) -> io::Result<()> {
        self.matched_lines += 1;
        self.context.introduce(sink)?;
        match text {
            _ if !self.query.only_matching => sink(Found::Match { line: number, offset, text }),
            LineText::Short(text) => {
                self.matcher.non_empty_matches(text, 0).try_for_each(|found| {
                    sink(Found::Match { line: number, offset, text: LineText::Short(&text[found]) })
                })
            }
            // Its matches were given as the window passed over them.
            LineText::Long(_) => Ok(()),
        }
    }
}

fn without_newline(text: &str) -> &str {
    text.strip_suffix('\n').unwrap_or(text)
}
