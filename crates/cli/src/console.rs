//! Data goes to stdout, and the tool's own words to stderr. With `--json`, stderr stays empty.
//!
//! Printing never fails, so that it cannot keep a tool from reaching its true exit status. A failure
//! is remembered instead, and what follows it is dropped.

use serde::Serialize;
use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use xjob_common::Error;
use xjob_common::home::variable;
use xjob_ops::Alarm;
use xjob_ops::show::Shown;
use xjob_report::{Face, Notice};
use xjob_sys::Ignore;
use xjob_sys::descriptors::write_fully;
use xjob_sys::stdio::Streams;

const BUFFER: usize = 64 << 10;
const REMEMBERED: &str = "stdout remembers its own failure";

/// Unlike the standard library's, it does not write line by line, and waits out a full pipe that
/// the caller has made non-blocking.
#[derive(Default)]
pub struct Stdout {
    failure: Option<io::Error>,
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.failure.is_none() {
            self.failure = write_fully(Streams::STANDARD.output, bytes).err();
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub struct Console {
    tool: &'static str,
    pub is_json: bool,
    pub out: BufWriter<Stdout>,
}

impl Console {
    /// It goes off when nobody reads stdout any more.
    pub const READER_LEFT: Alarm<'static> = Alarm::Closed(Streams::STANDARD.output);

    pub fn new(tool: &'static str, is_json: bool) -> Self {
        Self { tool, is_json, out: BufWriter::with_capacity(BUFFER, Stdout::default()) }
    }

    pub fn has_colour(&self) -> bool {
        !self.is_json && Streams::STANDARD.output.is_terminal() && variable("NO_COLOR").is_none()
    }

    pub fn print(&mut self, text: &str) {
        self.out.write_all(text.as_bytes()).ignore(REMEMBERED);
    }

    pub fn line(&mut self, text: impl Display) {
        writeln!(self.out, "{text}").ignore(REMEMBERED);
    }

    pub fn json(&mut self, value: &impl Serialize) {
        if let Err(error) = serde_json::to_writer(&mut self.out, value) {
            self.out.get_mut().failure.get_or_insert(error.into());
        }
        self.print("\n");
    }

    /// The value with `--json`, and otherwise the text as a line.
    pub fn either(&mut self, value: &impl Serialize, text: impl Display) {
        if self.is_json { self.json(value) } else { self.line(text) }
    }

    /// Returns whether all that has been printed has arrived.
    pub fn flush(&mut self) -> bool {
        self.out.flush().ignore(REMEMBERED);
        self.failure().is_none()
    }

    pub fn failure(&self) -> Option<&io::Error> {
        self.out.get_ref().failure.as_ref()
    }

    /// One line on stderr, after what is waiting for stdout.
    pub fn notice(&mut self, text: impl Display) {
        if !self.is_json {
            self.flush();
            let line = format!("{}: {}\n", self.tool, xjob_text::printable(&text.to_string()));
            write_fully(Streams::STANDARD.errors, line.as_bytes())
                .ignore("there is nowhere else to say it");
        }
    }

    pub fn advise(&mut self, notice: &Notice) {
        self.notice(notice.words(Face::Commands));
    }

    pub fn error(&mut self, error: &Error) {
        if self.is_json {
            self.json(&serde_json::json!({ "error": error }));
            self.flush();
        }
        self.notice(error);
    }

    /// Prints the report with `--json`, and otherwise its preview. That counts as read if it arrives.
    pub fn show(&mut self, shown: &Shown) {
        match self.is_json {
            true => self.json(&shown.report),
            false => self.print(shown.report.output.as_deref().unwrap_or_default()),
        }
        if self.flush() {
            shown.mark_read();
        }
    }

    /// The notices that go with a report. Without `with_state`, only what the caller cannot see.
    pub fn explain(&mut self, Shown { report, .. }: &Shown, with_state: bool) {
        report.cause_of_waking().into_iter().for_each(|cause| self.notice(cause));
        if with_state || report.is_unmet {
            self.advise(&report.sentence());
        }
        report.advice().iter().for_each(|advice| self.advise(advice));
    }
}
