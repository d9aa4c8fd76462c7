//! Pseudo-terminals, and the caller's own terminal.

use serde::{Deserialize, Serialize};

pub use crate::system::pty::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WindowSize {
    pub rows: u16,
    pub columns: u16,
}

impl WindowSize {
    /// For a terminal that nobody looks at. Wide, so that few lines are wrapped or cut.
    pub const UNATTENDED: Self = Self { rows: 40, columns: 120 };

    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self { rows: self.rows.min(other.rows), columns: self.columns.min(other.columns) }
    }
}

/// How a terminal treats what is typed, at one moment.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct InputMode {
    /// It hands its reader whole lines.
    pub reads_lines: bool,
    /// It prints what is typed. A line editor turns that off, and prints the text itself.
    pub echoes: bool,
    pub has_unread: bool,
}
