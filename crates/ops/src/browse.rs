//! Moving about in a job's output, at a cost that does not grow with it. No read position moves.

use crate::caller::Caller;
use crate::survey::Survey;
use crate::{hints, screen};
use xjob_common::log::Log;
use xjob_common::state::{Activity, Status};
use xjob_common::{Job, Result};
use xjob_ledger::failures;
use xjob_report::Hint;
use xjob_sys::pty::WindowSize;
use xjob_text::terminal::Screen;
use xjob_text::{Clean, CleanReader, Found, LineNumber, Offset, Pattern, Raw, Search, Span};

/// The most that one move or one page reads, however long its lines are.
const REACH: u64 = 256 << 10;
const SEARCH_STEP: u64 = 8 << 20;

/// A job's output as it stands at one moment.
pub struct Browser {
    log: Log,
    /// For searches, which go by the real text.
    unmasked: Log,
    pub span: Span,
}

impl Browser {
    pub fn open(job: &Job) -> Result<Self> {
        let log = Log::open(job)?;
        let mut span = log.span()?;
        if job.is_running() {
            span.end = log.settled_end(&log, span.clone())?;
        }
        Ok(Self { log, unmasked: Log::open(job)?.unmasked(), span })
    }

    fn before(&self, end: Offset, bytes: u64) -> Span {
        Offset(end.0.saturating_sub(bytes)).max(self.span.start)..end
    }

    fn after(&self, start: Offset) -> Span {
        start..(start + REACH).min(self.span.end).max(start)
    }

    pub fn up(&self, from: Offset, lines: u64) -> Result<Offset> {
        Ok(xjob_text::tail_start(&self.log, self.before(from, REACH), lines)?)
    }

    pub fn down(&self, from: Offset, lines: u64) -> Result<Offset> {
        Ok(xjob_text::skip_lines(&self.log, self.after(from), lines)?)
    }

    /// Clean lines without their ends, each with its offset. A gap is a line too.
    pub fn lines(&self, from: Offset, count: u64) -> Result<Vec<(Offset, String)>> {
        let mut lines: Vec<(Offset, String)> = Vec::new();
        let mut keep = |clean: Clean| {
            match (clean, lines.last_mut()) {
                (Clean::Gap(gap), _) => lines.push((gap.start, gap.notice())),
                (Clean::Text { offset, text }, Some((start, line))) if *start == offset => {
                    line.push_str(text.trim_end_matches('\n'));
                }
                (Clean::Text { offset, text }, _) => {
                    lines.push((offset, text.trim_end_matches('\n').into()));
                }
            }
            Ok(())
        };
        let mut reader = CleanReader::new(from).line_by_line();
        reader.read_to(&self.log, self.down(from, count)?, &mut keep)?;
        reader.finish(&mut keep)?;
        Ok(lines)
    }

    /// The last matching line that starts before `end`.
    pub fn match_before(&self, pattern: &Pattern, mut end: Offset) -> Result<Option<Offset>> {
        while end > self.span.start {
            let start = self.up(self.before(end, SEARCH_STEP).start, 1)?;
            if let Some(&last) = self.matches(pattern, start..end)?.last() {
                return Ok(Some(last));
            }
            end = start;
        }
        Ok(None)
    }

    /// The first matching line after the one that starts at `line`.
    pub fn match_after(&self, pattern: &Pattern, line: Offset) -> Result<Option<Offset>> {
        let mut start = xjob_text::skip_lines(&self.log, line..self.span.end, 1)?;
        while start < self.span.end {
            let end = self.down((start + SEARCH_STEP).min(self.span.end), 1)?;
            if let Some(&first) = self.matches(pattern, start..end)?.first() {
                return Ok(Some(first));
            }
            start = end;
        }
        Ok(None)
    }

    fn matches(&self, pattern: &Pattern, span: Span) -> Result<Vec<Offset>> {
        let mut offsets = Vec::new();
        let mut keep = |found: Found| {
            if let Found::Match { offset, .. } = found {
                offsets.push(offset);
            }
            Ok(())
        };
        let mut search = Search::new(pattern, span.start, LineNumber::FIRST);
        search.read_to(&self.unmasked, span.end, &mut keep)?;
        search.finish(&mut keep)?;
        Ok(offsets)
    }

    pub fn hints(&self, survey: &Survey, job: &Job) -> Vec<Hint> {
        let has_failed = failures::has_failed(job);
        let is_overdue = matches!(job.status(), Status::TimedOut(_))
            || job.is_running() && matches!(job.state.activity, Activity::Quiet | Activity::Stuck);
        hints::about(survey, job, &self.log, has_failed, is_overdue)
    }
}

/// The screen of a job on a pty, which is fed only what is new.
pub struct LiveScreen {
    screen: Screen,
    size: WindowSize,
    fed_to: Offset,
}

impl LiveScreen {
    pub fn updated(known: Option<Self>, caller: &Caller, job: &Job, now: &Browser) -> Result<Self> {
        let size = screen::size_of(caller, job);
        let is_near = |live: &Self| now.span.end - live.fed_to <= screen::REPLAYED;
        let Some(mut live) = known.filter(|live| live.size == size && is_near(live)) else {
            let (raw, fed_to) = screen::raw_ending(&now.log, screen::REPLAYED)?;
            let mut screen = Screen::new(size.rows, size.columns);
            screen.feed(&raw);
            return Ok(Self { screen, size, fed_to });
        };
        let fresh = live.fed_to..now.span.end.max(live.fed_to);
        live.fed_to = fresh.end;
        xjob_text::read_raw(&now.log, fresh, &mut |piece| {
            if let Raw::Bytes { bytes, .. } = piece {
                live.screen.feed(bytes);
            }
            Ok(())
        })?;
        Ok(live)
    }

    pub fn text(&self) -> String {
        self.screen.text()
    }
}
