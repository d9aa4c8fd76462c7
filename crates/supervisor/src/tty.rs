//! A job's pseudo-terminal: its size, its input, and the answers that a real terminal would give.

use crate::clients::ClientId;
use crate::input::{InputQueue, Undelivered};
use std::collections::BTreeMap;
use std::io;
use xjob_sys::Ignore;
use xjob_sys::pty::{END_OF_INPUT, Pty, WindowSize};
use xjob_text::terminal::{Query, Screen};

/// How much output the cursor's position is worked out from.
const REMEMBERED: usize = 16 << 10;
/// A flood of queries, as from a binary file, is not worth that work each time.
const MOST_ANSWERS: usize = 4;
/// A pty holds far less than this many reads' worth.
pub const READS_A_TURN: usize = 64;

pub struct Tty {
    pub pty: Pty,
    pub input: InputQueue,
    pub size: WindowSize,
    viewers: BTreeMap<ClientId, WindowSize>,
    recent: Vec<u8>,
}

impl Tty {
    pub fn open(size: WindowSize) -> io::Result<Self> {
        let pty = Pty::open(size)?;
        let input = InputQueue::new(pty.keyboard()?);
        Ok(Self { pty, input, size, viewers: BTreeMap::new(), recent: Vec::new() })
    }

    /// With `eof`, the reader then meets the end of its input.
    pub fn type_in(&mut self, bytes: &[u8], eof: bool) -> Result<(), Undelivered> {
        // The first Ctrl-D only hands over an unfinished line.
        let is_inside_line = || {
            bytes.last().is_some_and(|last| !b"\r\n".contains(last))
                && self.pty.input_mode().reads_lines
        };
        let ends = if eof { 1 + usize::from(is_inside_line()) } else { 0 };
        self.input.send(&[bytes, &END_OF_INPUT.repeat(ends)].concat())
    }

    /// Returns some output, having answered the queries in it. No output means none for now.
    pub fn read(&mut self) -> Vec<u8> {
        let mut output = vec![0; 4096];
        let length = self.pty.read(&mut output);
        output.truncate(length);
        if self.recent.len() > 2 * REMEMBERED {
            self.recent.drain(..self.recent.len() - REMEMBERED);
        }
        let known = self.recent.len();
        self.recent.extend_from_slice(&output);
        let from = known.saturating_sub(Query::LONGEST - 1);
        let queries =
            Query::find_in(&self.recent[from..]).filter(|(place, _)| from + place.end > known);
        let answers = queries.take(MOST_ANSWERS).map(|(place, query)| {
            query.answer(|| {
                let mut screen = Screen::new(self.size.rows, self.size.columns);
                screen.feed(&self.recent[..from + place.start]);
                screen
            })
        });
        let answers: String = answers.collect();
        self.input.send(answers.as_bytes()).ignore("a job that reads nothing waits for no answer");
        output
    }

    /// The size is the largest that every viewer has room for. `None` is a viewer that has left.
    pub fn view(&mut self, viewer: ClientId, size: Option<WindowSize>) {
        match size {
            Some(size) => self.viewers.insert(viewer, size),
            None => self.viewers.remove(&viewer),
        };
        if let Some(size) = self.viewers.values().copied().reduce(WindowSize::within) {
            self.size = size;
            self.pty.resize(size);
        }
    }
}
