//! One thing that a tool complained of: a failing test, or an error or a warning in some file.

use crate::transcript::Line;
use std::fmt;
use std::ops::RangeInclusive;
use xjob_text::LineNumber;

/// Of a longer message, only the start is kept. The log has the rest.
const MOST_MESSAGE_LINES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub file: String,
    pub line: Option<u32>,
    pub column: Option<u32>,
}

impl Place {
    pub(crate) fn new(file: &str, line: &str, column: &str) -> Self {
        let file = file.strip_prefix("file://").unwrap_or(file);
        // A URL, and so Maven too, has a slash before a Windows drive.
        let file = file.strip_prefix('/').filter(|it| it.get(1..3) == Some(":/")).unwrap_or(file);
        let file = file.strip_prefix("./").or(file.strip_prefix(".\\")).unwrap_or(file).to_owned();
        Self { file, line: line.parse().ok(), column: column.parse().ok() }
    }

    pub(crate) fn whole(file: &str) -> Self {
        Self::new(file, "", "")
    }

    /// From `FILE:LINE` or `FILE:LINE:COLUMN`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let is_number = |text: &str| text.parse::<u32>().is_ok();
        let (start, last) = text.rsplit_once(':').filter(|it| is_number(it.1))?;
        Some(match start.rsplit_once(':').filter(|it| is_number(it.1)) {
            Some((file, line)) => Self::new(file, line, last),
            None => Self::new(start, last, ""),
        })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file)?;
        self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    pub place: Place,
    pub function: String,
    pub source: String,
}

impl Frame {
    pub(crate) fn new(place: Place, function: &str) -> Self {
        Self { place, function: function.to_owned(), source: String::new() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    /// As the tool's command line would name it, where the output gives that much.
    pub test: Option<String>,
    /// For a test, the deepest place in its own file.
    pub place: Option<Place>,
    /// Its lines: first what went wrong, then compared values, a diff or a suggestion.
    pub message: Vec<String>,
    /// The code at the place.
    pub source: String,
    /// The project's own other frames, from the deepest.
    pub frames: Vec<Frame>,
    /// Where the error was raised, if that is outside the test.
    pub(crate) origin: Option<Place>,
    /// Where the test called the helper that the place lies in.
    pub caller: Option<Frame>,
    /// What the test printed.
    pub printed: Vec<String>,
    pub log_lines: RangeInclusive<LineNumber>,
}

impl Diagnostic {
    /// An error that these lines tell of.
    pub(crate) fn over(lines: &[Line]) -> Self {
        let mut numbers = lines.iter().filter(|it| !it.is_blank()).map(|line| line.number);
        let first = numbers.next().unwrap_or(LineNumber::FIRST);
        Self {
            severity: Severity::Error,
            test: None,
            place: None,
            message: Vec::new(),
            source: String::new(),
            frames: Vec::new(),
            origin: None,
            caller: None,
            printed: Vec::new(),
            log_lines: first..=numbers.next_back().unwrap_or(first),
        }
    }

    pub(crate) fn of_test(name: &str, lines: &[Line]) -> Self {
        Self { test: Some(name.to_owned()), ..Self::over(lines) }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub fn headline(&self) -> &str {
        self.message.first().map_or("", String::as_str)
    }

    pub(crate) fn say(&mut self, line: &str) {
        let line = if self.message.is_empty() { line.trim() } else { line.trim_end() };
        if !line.is_empty() && self.message.len() < MOST_MESSAGE_LINES {
            self.message.push(line.to_owned());
        }
    }

    /// Adds lines to the message, without the indentation that they share.
    pub(crate) fn say_all<'l>(&mut self, lines: impl IntoIterator<Item = &'l str>) {
        let lines = lines.into_iter().filter(|line| !line.trim().is_empty());
        let mut lines = lines.take(MOST_MESSAGE_LINES);
        if self.message.is_empty() {
            self.say(lines.next().unwrap_or_default());
        }
        let lines: Vec<&str> = lines.collect();
        let shared = lines.iter().map(|line| crate::transcript::indent(line)).min().unwrap_or(0);
        lines.iter().for_each(|line| self.say(&line[shared..]));
    }

    pub(crate) fn print<'l>(&mut self, lines: impl IntoIterator<Item = &'l str>) {
        let lines = lines.into_iter().map(str::trim).filter(|line| !line.is_empty());
        let room = MOST_MESSAGE_LINES.saturating_sub(self.printed.len());
        self.printed.extend(lines.take(room).map(str::to_owned));
    }
}
