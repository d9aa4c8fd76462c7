//! Printing a log as it is read, in flat memory: as text or as JSON.

mod clock;
mod json;
mod merged;
mod table;
mod text;

pub use merged::MergePrinter;
pub use table::table;

use crate::console::Console;
use clock::Clock;
use std::io;
use xjob_ops::log::{Item, Source, Summary, enough};
use xjob_text::Pattern;

#[derive(Clone, Copy, Default)]
pub struct Style<'p> {
    /// Begin each line with its job's id.
    pub ids: bool,
    pub line_numbers: bool,
    pub timestamps: bool,
    /// The output is not running text, so a gap is told beside it.
    pub gaps_apart: bool,
    /// Colour what this matches.
    pub highlight: Option<&'p Pattern>,
}

pub struct Printer<'a> {
    pub console: &'a mut Console,
    style: Style<'a>,
    clock: Clock,
    text: text::Position,
    page: json::Page,
}

impl<'a> Printer<'a> {
    pub fn new(console: &'a mut Console, style: Style<'a>) -> Self {
        let (clock, text, page) = Default::default();
        Self { console, style, clock, text, page }
    }

    pub fn take(&mut self, source: &Source, item: Item) -> io::Result<()> {
        let is_pause = matches!(item, Item::Pause(_));
        match self.console.is_json {
            true => self.take_as_json(source, item)?,
            false => self.take_as_text(source, item)?,
        }
        if is_pause {
            self.clock = Clock::default();
            self.console.flush();
        }
        if self.console.failure().is_some() { Err(enough()) } else { Ok(()) }
    }

    /// With `--json`, a job gets an object even if it had no output.
    pub fn end_job(&mut self, summary: Summary) {
        if self.console.is_json {
            self.ensure_page(summary);
        }
    }
}
