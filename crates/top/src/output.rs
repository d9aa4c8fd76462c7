//! The part of the selected job's output that is in view.

use unicode_width::UnicodeWidthStr;
use xjob_common::spec::Stdin;
use xjob_common::state::Activity;
use xjob_common::units::Size;
use xjob_common::{Job, Result};
use xjob_ops::browse::{Browser, LiveScreen};
use xjob_ops::{Caller, PreviewOptions, Survey, failures};
use xjob_settings::Settings;
use xjob_text::{Offset, printable};

const TAB_STOP: usize = 8;
const LARGEST_DIGEST: Size = Size(64 << 10);

#[derive(Default)]
pub struct Output {
    /// The first line in view; `None` follows the end.
    pub top: Option<Offset>,
    /// Characters hidden on the left.
    pub pan: usize,
    pub current_match: Option<Offset>,
    pub height: u64,
    /// Rows of a screen have no offset.
    pub lines: Vec<(Option<Offset>, String)>,
    pub hints: Vec<String>,
    /// How its tests, its compiler or its linter fared, in a line.
    pub summary: Option<String>,
    /// The first row in view of the digest, while that stands in for the output.
    pub digest_row: Option<usize>,
    digest: Vec<String>,
    /// Whether the job ran, and how much it had written, when the digest was made.
    digested_at: Option<(bool, Offset)>,
    pub end: Offset,
    hinted_at: Option<(bool, Activity)>,
    screen: Option<LiveScreen>,
}

impl Output {
    pub fn of_height(height: u64) -> Self {
        Self { height, ..Self::default() }
    }

    pub fn shows_screen(&self, job: &Job) -> bool {
        job.spec.stdin == Stdin::Pty && self.top.is_none()
    }

    pub fn read(&mut self, caller: &Caller, job: &Job) -> Result<()> {
        let browser = Browser::open(job)?;
        self.end = browser.span.end;
        let stage = Some((job.is_running(), job.state.activity));
        if std::mem::replace(&mut self.hinted_at, stage) != stage {
            let hints = browser.hints(&Survey::new(caller), job);
            self.hints = hints.into_iter().map(|hint| hint.message).collect();
        }
        // A running job's digest would be made anew for each write, so that waits to be asked for.
        let stage = Some((job.is_running(), self.end));
        if (!job.is_running() || self.digest_row.is_some()) && self.digested_at != stage {
            self.digested_at = stage;
            self.make_digest(caller, job)?;
        }
        if let Some(row) = &mut self.digest_row {
            *row = (*row).min(self.digest.len().saturating_sub(self.height as usize));
            let rows = self.digest.iter().skip(*row).take(self.height as usize);
            self.lines = rows.map(|row| (None, row.clone())).collect();
        } else if self.shows_screen(job) {
            let screen = LiveScreen::updated(self.screen.take(), caller, job, &browser)?;
            self.lines = screen.text().lines().map(|row| (None, as_text(row))).collect();
            self.screen = Some(screen);
        } else {
            let top = self.top.map_or_else(|| browser.up(self.end, self.height), Ok)?;
            let lines = browser.lines(top, self.height)?.into_iter();
            self.lines = lines.map(|(offset, line)| (Some(offset), as_text(&line))).collect();
        }
        if self.top.is_none() {
            self.lines.drain(..self.lines.len().saturating_sub(self.height as usize));
        }
        Ok(())
    }

    fn make_digest(&mut self, caller: &Caller, job: &Job) -> Result<()> {
        let settings = Settings::despite_errors(caller.project_root().ok());
        let options = PreviewOptions { size: LARGEST_DIGEST, ..PreviewOptions::of(&settings) };
        let digested = failures::of(caller, job, &options.patterns)?;
        self.summary = digested.as_ref().map(|it| printable(&it.digest.summary()));
        let text = digested.map(|it| failures::text(job, &it, &options)).transpose()?;
        let text =
            text.unwrap_or_else(|| "No test runner, compiler or linter is recognised.".into());
        self.digest = text.lines().map(as_text).collect();
        Ok(())
    }

    /// Up if negative. Reaching the end follows it again.
    pub fn scroll(&mut self, browser: &Browser, lines: i64) -> Result<()> {
        if let Some(row) = &mut self.digest_row {
            *row = row.saturating_add_signed(lines as isize);
            return Ok(());
        }
        let last_page = browser.up(browser.span.end, self.height)?;
        let (from, count) = (self.top.unwrap_or(last_page), lines.unsigned_abs());
        self.top = match lines < 0 {
            true => Some(browser.up(from, count)?),
            false => Some(browser.down(from, count)?).filter(|&top| top < last_page),
        };
        Ok(())
    }

    pub fn show_match(&mut self, browser: &Browser, line: Offset) -> Result<()> {
        (self.current_match, self.digest_row) = (Some(line), None);
        self.top = Some(browser.up(line, self.height / 2)?);
        // The lines above may be so long that the page would end before the match.
        let page = browser.lines(self.top.unwrap_or(line), self.height)?;
        if page.iter().all(|(offset, _)| *offset != line) {
            self.top = Some(line);
        }
        Ok(())
    }
}

fn as_text(line: &str) -> String {
    let mut pieces = line.split('\t').map(printable);
    let mut text = pieces.next().unwrap_or_default();
    let mut column = text.width();
    for piece in pieces {
        let spaces = TAB_STOP - column % TAB_STOP;
        column += spaces + piece.width();
        text.extend([" ".repeat(spaces), piece]);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_stop_counts_the_columns_of_wide_characters() {
        assert_eq!(as_text("漢字\tx"), "漢字    x");
    }
}
