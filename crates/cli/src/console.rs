//! Data goes to stdout, and the tool's own words to stderr. With `--json`, stderr stays empty.

use serde::Serialize;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Write};
use xjob_common::Error;
use xjob_common::home::variable;
use xjob_sys::descriptors::write_fully;

const BUFFER: usize = 64 << 10;

/// Unlike the standard library's, it does not write line by line, and waits out a full pipe that
/// the caller has made non-blocking.
pub struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        write_fully(io::stdout(), bytes).map(|()| bytes.len()).map_err(|error| {
            let cause = xjob_common::error::cause(&error);
            io::Error::new(error.kind(), format!("cannot write to stdout: {cause}"))
        })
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
    pub fn new(tool: &'static str, is_json: bool) -> Self {
        Self { tool, is_json, out: BufWriter::with_capacity(BUFFER, Stdout) }
    }

    pub fn has_colour(&self) -> bool {
        !self.is_json && io::stdout().is_terminal() && variable("NO_COLOR").is_none()
    }

    pub fn print(&mut self, text: &str) -> io::Result<()> {
        self.out.write_all(text.as_bytes())
    }

    pub fn line(&mut self, text: impl Display) -> io::Result<()> {
        writeln!(self.out, "{text}")
    }

    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.out, value)?;
        self.print("\n")
    }

    /// The value with `--json`, and otherwise the text as a line.
    pub fn either(&mut self, value: &impl Serialize, text: impl Display) -> io::Result<()> {
        if self.is_json { self.json(value) } else { self.line(text) }
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// One line on stderr, after what is waiting for stdout.
    pub fn notice(&mut self, text: impl Display) {
        if !self.is_json {
            let _ = self.flush();
            let line = format!("{}: {}\n", self.tool, xjob_text::printable(&text.to_string()));
            let _ = write_fully(io::stderr(), line.as_bytes());
        }
    }

    pub fn error(&mut self, error: &Error) {
        if self.is_json {
            let _ = self.json(&serde_json::json!({ "error": error })).and_then(|()| self.flush());
        }
        self.notice(error);
    }
}
