//! Decides which unselected lines are shown around selected ones, and where separators go.

use super::block::{Block, Line};
use super::{Found, LineText, Pattern, Query, Sink};
use crate::matcher::Matcher;
use crate::newlines::to_usize;
use crate::{LineNumber, Offset, Span};
use memchr::memrchr_iter;
use std::collections::VecDeque;
use std::io;

pub struct Context<'q> {
    query: &'q Query,
    matcher: &'q Matcher,
    before: VecDeque<HeldLine>,
    after_left: u64,
    has_shown: bool,
    has_skipped: bool,
}

struct HeldLine {
    number: LineNumber,
    offset: Offset,
    text: HeldText,
}

enum HeldText {
    Short(String),
    Long(Span),
}

impl<'q> Context<'q> {
    pub fn new(Pattern { query, matcher }: &'q Pattern) -> Self {
        Self {
            query,
            matcher,
            before: VecDeque::new(),
            after_left: 0,
            has_shown: false,
            has_skipped: false,
        }
    }

    /// After a gap, no earlier line is next to what follows.
    pub fn forget(&mut self) {
        self.before.clear();
        (self.has_shown, self.has_skipped, self.after_left) = (false, false, 0);
    }

    pub fn owes_lines(&self) -> bool {
        self.after_left > 0
    }

    /// Shows what leads up to a selected line.
    pub fn introduce(&mut self, sink: &mut Sink) -> io::Result<()> {
        if !self.query.has_context() {
            return Ok(());
        }
        if self.has_shown && self.has_skipped {
            sink(Found::Separator)?;
        }
        (self.has_shown, self.has_skipped, self.after_left) = (true, false, self.query.after);
        while let Some(HeldLine { number, offset, text }) = self.before.pop_front() {
            let text = match &text {
                HeldText::Short(text) => LineText::Short(text),
                HeldText::Long(span) => LineText::Long(span.clone()),
            };
            self.show(Line { number, offset, text }, sink)?;
        }
        Ok(())
    }

    /// Takes the block's unselected lines up to `end`, looking only at those near either end.
    pub fn pass_lines(&mut self, block: &mut Block, end: usize, sink: &mut Sink) -> io::Result<()> {
        while self.owes_lines() && block.at < end {
            self.pass_line(block.take_line(), sink)?;
        }
        let mut newlines = memrchr_iter(b'\n', &block.text.as_bytes()[block.at..end]);
        if let Some(last_skipped) = newlines.nth(to_usize(self.query.before)) {
            block.skip_to(block.at + last_skipped + 1);
            self.has_skipped = true;
        }
        while block.at < end {
            self.pass_line(block.take_line(), sink)?;
        }
        Ok(())
    }

    pub fn pass_line(&mut self, line: Line, sink: &mut Sink) -> io::Result<()> {
        if self.owes_lines() {
            self.after_left -= 1;
            return self.show(line, sink);
        }
        let text = match line.text {
            LineText::Short(text) => HeldText::Short(text.to_owned()),
            LineText::Long(span) => HeldText::Long(span),
        };
        self.before.push_back(HeldLine { number: line.number, offset: line.offset, text });
        if self.before.len() > to_usize(self.query.before) {
            self.before.pop_front();
            self.has_skipped = true;
        }
        Ok(())
    }

    fn show(&self, line: Line, sink: &mut Sink) -> io::Result<()> {
        let mut give = |text| sink(Found::Context { line: line.number, offset: line.offset, text });
        // With -o, grep keeps the separators, and prints only the matches that -v has made context.
        match line.text {
            text if !self.query.only_matching => give(text),
            LineText::Short(text) if self.query.invert => (self.matcher.non_empty_matches(text, 0))
                .try_for_each(|found| give(LineText::Short(&text[found]))),
            _ => Ok(()),
        }
    }
}
