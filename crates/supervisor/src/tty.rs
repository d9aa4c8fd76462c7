//! A job's pseudo-terminal: its size, and the answers that a real terminal would give.

use crate::clients::ClientId;
use std::collections::BTreeMap;
use std::io;
use xjob_sys::pty::{Pty, WindowSize};
use xjob_text::terminal::{Query, Screen};

/// How much output the cursor's position is worked out from.
const REMEMBERED: usize = 16 << 10;
/// A flood of queries, as from a binary file, is not worth that work each time.
const MOST_ANSWERS: usize = 4;

pub struct Tty {
    pub pty: Pty,
    pub size: WindowSize,
    viewers: BTreeMap<ClientId, WindowSize>,
    recent: Vec<u8>,
}

impl Tty {
    pub fn open(size: WindowSize) -> io::Result<Self> {
        Ok(Self { pty: Pty::open(size)?, size, viewers: BTreeMap::new(), recent: Vec::new() })
    }

    /// Returns some output, and what to type in answer to it. No output means none for now.
    pub fn read(&mut self) -> (Vec<u8>, String) {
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
        (output, answers.collect())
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
