//! The terminal: taken over, written to only when the picture changes, and given back.

use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::{cursor, execute, terminal};
use ratatui::style::Color;
use ratatui::{Frame, Terminal};
use std::io::{self, Stdout};
use std::mem::ManuallyDrop;
use xjob_sys::Ignore;
use xjob_sys::pty::RawMode;
use xjob_sys::stdio::Streams;

pub struct Display {
    /// Its own clean-up panics on a terminal that has hung up.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<Stdout>>>,
    shown: Buffer,
    has_colour: bool,
    keys: Option<RawMode>,
}

impl Display {
    pub fn open(has_colour: bool) -> io::Result<Self> {
        let terminal = ManuallyDrop::new(Terminal::new(CrosstermBackend::new(io::stdout()))?);
        let mut display = Self { terminal, shown: Buffer::default(), has_colour, keys: None };
        terminal::enable_raw_mode()?;
        // A Windows console must also be told to send its keys as a terminal does.
        let keys = cfg!(windows).then(|| RawMode::enter(Streams::STANDARD.input));
        display.keys = keys.transpose()?;
        let clear = terminal::Clear(terminal::ClearType::All);
        execute!(io::stdout(), terminal::EnterAlternateScreen, clear)?;
        Ok(display)
    }

    pub fn show(&mut self, mut draw: impl FnMut(&mut Buffer)) -> io::Result<()> {
        let mut picture = Buffer::empty(self.terminal.size()?.into());
        draw(&mut picture);
        if !self.has_colour {
            picture.content.iter_mut().for_each(|cell| cell.fg = Color::Reset);
        }
        if picture != self.shown {
            // If the size has changed again, a signal is about to ask for another picture.
            self.terminal.draw(|frame: &mut Frame| {
                if frame.area() == picture.area {
                    frame.buffer_mut().clone_from(&picture);
                }
                self.shown.clone_from(frame.buffer_mut());
            })?;
        }
        Ok(())
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.keys = None;
        restore();
    }
}

fn restore() {
    execute!(io::stdout(), terminal::LeaveAlternateScreen, cursor::Show)
        .ignore("the terminal may have gone");
    terminal::disable_raw_mode().ignore("the terminal may have gone");
}

/// A release build aborts on a panic, and drops nothing.
pub fn restore_on_panic() {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        restore();
        report(panic);
    }));
}
