//! A log as text, with grep's prefixes.

use super::Printer;
use std::io::{self, Write};
use xjob_common::JobId;
use xjob_ops::log::{Item, Source};
use xjob_text::{Found, LineNumber, LineText, Offset};

const MATCH_COLOUR: &str = "\x1b[1;31m";
const NO_COLOUR: &str = "\x1b[0m";

#[derive(Default)]
pub struct Position {
    /// The job whose line has been begun and not ended.
    inside_line_of: Option<JobId>,
}

impl Printer<'_> {
    pub(super) fn take_as_text(&mut self, source: &Source, item: Item) -> io::Result<()> {
        match item {
            Item::Bytes { bytes, .. } => self.console.out.write_all(bytes),
            Item::Text { text: "", .. } | Item::Pause(_) => Ok(()),
            Item::Text { offset, text } => self.running_text(source, offset, text),
            Item::Found(Found::Match { line, offset, text }) => {
                self.prefix(source, Some(line), offset, ":")?;
                self.found_line(source, text)
            }
            Item::Found(Found::Context { line, offset, text }) => {
                self.prefix(source, Some(line), offset, "-")?;
                self.found_line(source, text)
            }
            Item::Found(Found::Separator) => {
                self.console.line("--");
                Ok(())
            }
            Item::Gap(gap) | Item::Found(Found::Gap(gap)) if self.style.gaps_apart => {
                self.console.notice(format_args!("job {}: {}", source.id, gap.notice()));
                Ok(())
            }
            Item::Gap(gap) | Item::Found(Found::Gap(gap)) => {
                self.end_line();
                self.running_text(source, gap.start, &(gap.notice() + "\n"))
            }
        }
    }

    fn running_text(&mut self, source: &Source, offset: Offset, text: &str) -> io::Result<()> {
        if self.text.inside_line_of != Some(source.id) {
            self.end_line();
            self.prefix(source, None, offset, ":")?;
        }
        self.text.inside_line_of = (!text.ends_with('\n')).then_some(source.id);
        self.console.print(text);
        Ok(())
    }

    fn end_line(&mut self) {
        if self.text.inside_line_of.take().is_some() {
            self.console.print("\n");
        }
    }

    fn prefix(
        &mut self,
        source: &Source,
        line: Option<LineNumber>,
        offset: Offset,
        separator: &str,
    ) -> io::Result<()> {
        let out = &mut self.console.out;
        if self.style.ids {
            write!(out, "{}{separator}", source.id)?;
        }
        if let Some(line) = line.filter(|_| self.style.line_numbers) {
            write!(out, "{line}{separator}")?;
        }
        if self.style.timestamps {
            write!(out, "{} ", self.clock.at(source, offset)?.to_the_second())?;
        }
        Ok(())
    }

    pub(super) fn found_line(&mut self, source: &Source, text: LineText) -> io::Result<()> {
        match (text, self.style.highlight) {
            (LineText::Long(span), _) => {
                source.read_long_line(span, &mut |piece| {
                    self.console.out.write_all(piece.as_bytes())
                })?;
            }
            (LineText::Short(line), None) => self.console.print(line),
            (LineText::Short(line), Some(pattern)) => {
                let mut printed = 0;
                for found in pattern.find_in(line) {
                    let (before, matched) = (&line[printed..found.start], &line[found.clone()]);
                    write!(self.console.out, "{before}{MATCH_COLOUR}{matched}{NO_COLOUR}")?;
                    printed = found.end;
                }
                self.console.print(&line[printed..]);
            }
        }
        self.console.print("\n");
        Ok(())
    }
}
