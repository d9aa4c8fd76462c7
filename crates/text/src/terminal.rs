//! What a terminal would show after some output, and the questions that a program asks of one.

mod throttle;

use memchr::{memchr_iter, memmem, memrchr};
use std::num::NonZero;
use throttle::Throttle;

/// How many lines above the screen a viewer gets back.
const SCROLLBACK: usize = 5000;
const RESET_STYLE: &[u8] = b"\x1b[m";
pub const ENTER_FULL_SCREEN: &[u8] = b"\x1b[?1049h";
pub const LEAVE_FULL_SCREEN: &[u8] = b"\x1b[?1049l";

const QUERIES: [(&[u8], Query); 4] = [
    (b"\x1b[6n", Query::Cursor),
    (b"\x1b[5n", Query::Status),
    (b"\x1b[c", Query::Kind),
    (b"\x1b[0c", Query::Kind),
];

/// Programs wait for the answers to these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Query {
    Cursor,
    Status,
    Kind,
}

impl Query {
    pub const LONGEST: usize = 4;

    /// Each with the range that it takes.
    pub fn find_in(raw: &[u8]) -> impl Iterator<Item = (std::ops::Range<usize>, Self)> {
        memchr_iter(0x1b, raw).filter_map(|at| {
            let (text, query) = QUERIES.iter().find(|(text, _)| raw[at..].starts_with(text))?;
            Some((at..at + text.len(), *query))
        })
    }

    pub fn answer(self, screen: impl FnOnce() -> Screen) -> String {
        match self {
            Self::Status => "\x1b[0n".into(),
            Self::Kind => "\x1b[?1;2c".into(),
            Self::Cursor => {
                let (row, column) = screen().emulator.screen().cursor_position();
                format!("\x1b[{};{}R", row + 1, column + 1)
            }
        }
    }
}

/// What some output has left unfinished on a terminal.
#[derive(Default)]
pub struct Trail {
    pub is_full_screen: bool,
    /// The end of the last line.
    line: Vec<u8>,
}

impl Trail {
    const KEPT: usize = 1024;

    pub fn follow(&mut self, output: &[u8]) {
        // A switch may have begun in the last piece.
        self.line.extend_from_slice(output);
        let last = |switch| memmem::rfind(&self.line, switch);
        let (entered, left) = (last(ENTER_FULL_SCREEN), last(LEAVE_FULL_SCREEN));
        self.is_full_screen = if entered == left { self.is_full_screen } else { entered > left };
        let start = memrchr(b'\n', &self.line).map(|end| end + 1).max(left).unwrap_or(0);
        self.line.drain(..start.max(self.line.len().saturating_sub(Self::KEPT)));
    }

    /// Whether text stands on the cursor's line, once any full screen has been left.
    pub fn is_inside_line(&self) -> bool {
        let mut screen = Screen::new(2, 80);
        screen.feed(&self.line);
        !self.is_full_screen && !screen.text().is_empty()
    }
}

pub struct Screen {
    emulator: vt100::Parser,
    throttle: Throttle,
}

impl Screen {
    pub fn new(rows: u16, columns: u16) -> Self {
        Self::keeping(0, rows, columns)
    }

    pub fn with_scrollback(rows: u16, columns: u16) -> Self {
        Self::keeping(SCROLLBACK, rows, columns)
    }

    fn keeping(lines: usize, rows: u16, columns: u16) -> Self {
        // A wide character needs two cells, and memory needs a bound.
        let bounded = |cells: u16| NonZero::<u16>::MIN.saturating_add(cells.clamp(2, 1000) - 1);
        let (rows, columns) = (bounded(rows), bounded(columns));
        Self {
            emulator: vt100::Parser::new(rows, columns, lines),
            throttle: Throttle::new(rows, columns),
        }
    }

    /// Takes time in proportion to the length of `raw`, whatever it holds.
    pub fn feed(&mut self, raw: &[u8]) {
        self.throttle.pass(raw, |bytes| self.emulator.process(bytes));
    }

    /// Full-screen programs ask for another form of the arrow keys.
    pub fn has_application_arrows(&self) -> bool {
        self.emulator.screen().application_cursor()
    }

    /// A line for each row, down to the last that has anything on it.
    pub fn text(&self) -> String {
        let screen = self.emulator.screen();
        let rows: Vec<String> = screen.rows(0, screen.size().1.get()).collect();
        let used = rows.iter().rposition(|row| !row.trim().is_empty()).map_or(0, |last| last + 1);
        rows[..used].iter().map(|row| format!("{}\n", row.trim_end())).collect()
    }

    /// What makes a real terminal show the same, with the scrollback above. Unlike the output
    /// itself, it holds no query that the terminal would answer.
    pub fn redraw(mut self) -> Vec<u8> {
        let (rows, columns) = self.emulator.screen().size();
        let (is_full_screen, state) =
            (self.emulator.screen().alternate_screen(), self.emulator.screen().state_formatted());
        if is_full_screen {
            self.feed(LEAVE_FULL_SCREEN);
        }
        let (screen, mut drawn) = (self.emulator.screen_mut(), b"\r".to_vec());
        screen.set_scrollback(SCROLLBACK);
        for above in (1..=screen.scrollback()).rev() {
            screen.set_scrollback(above);
            drawn
                .extend(screen.rows_formatted(0, columns.get()).next().unwrap_or_default().bytes());
            drawn.extend([RESET_STYLE, b"\r\n"].concat());
        }
        // Drawing the screen erases it first, so what is on it must have scrolled off.
        drawn.extend(b"\n".repeat(usize::from(rows.get()) - 1));
        if is_full_screen {
            screen.set_scrollback(0);
            drawn.extend([screen.contents_formatted().as_bytes(), ENTER_FULL_SCREEN].concat());
        }
        drawn.extend(state.bytes());
        drawn
    }
}
