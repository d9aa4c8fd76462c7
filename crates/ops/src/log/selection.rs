//! From lines, offsets and times to a range of a log.

use super::{Reading, Source};
use std::io;
use std::ops::RangeInclusive;
use std::str::FromStr;
use xjob_common::attempts::AttemptNumber;
use xjob_common::time::Timestamp;
use xjob_common::units::Size;
use xjob_text::{LineNumber, Offset, PageOf, Span};

/// Every bound that is given applies: the start is the latest of them, and the end the earliest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Selection {
    /// The last lines are then those of this attempt.
    pub attempt: Option<AttemptNumber>,
    pub offset: Option<Offset>,
    pub since: Option<Timestamp>,
    pub lines: Option<LineRange>,
    pub tail: Option<u64>,
    /// Counted from the start that the other bounds give.
    pub head: Option<u64>,
    pub limit: Option<Size>,
}

#[derive(Clone, Copy, Debug)]
pub struct LineRange {
    pub first: LineNumber,
    pub last: Option<LineNumber>,
}

impl From<RangeInclusive<LineNumber>> for LineRange {
    fn from(lines: RangeInclusive<LineNumber>) -> Self {
        Self { first: *lines.start(), last: Some(*lines.end()) }
    }
}

impl FromStr for LineRange {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "expected A:B, A:, :B or A, where lines count from 1 and A <= B";
        let (first, last) = text.split_once([':', '-', ',']).unwrap_or((text, text));
        let number = |text: &str| match text.trim() {
            "" => Ok(None),
            digits => digits.parse().map(|line| Some(LineNumber(line))).map_err(|_| EXPECTED),
        };
        let (first, last) = (number(first)?.unwrap_or(LineNumber::FIRST), number(last)?);
        let is_in_order = LineNumber::FIRST <= first && last.is_none_or(|last| first <= last);
        if is_in_order { Ok(Self { first, last }) } else { Err(EXPECTED) }
    }
}

impl Selection {
    /// `None` while the log has not reached it.
    pub(super) fn start(&self, source: &Source, mut available: Span) -> io::Result<Option<Offset>> {
        let log_start = available.start;
        if let Some((start, end)) = self.attempt.map(|number| source.attempt(number)).transpose()? {
            let end = end.map_or(available.end, |end| end.min(available.end));
            available = start.min(end)..end;
        }
        let (archive, end) = (source.archive(), available.end);
        let mut start = available.start.max(self.offset.unwrap_or_default());
        if let Some(time) = self.since {
            start = start.max(source.log.checkpoints()?.first_since(time)?.unwrap_or(end));
        }
        if let Some(lines) = self.lines {
            start = start.max(source.line_start(lines.first, log_start..end)?);
            if start == end && archive.line_at(end)? < lines.first {
                return Ok(None);
            }
        }
        if let Some(lines) = self.tail {
            start = start.max(xjob_text::tail_start(archive, available, lines)?);
        }
        Ok(Some(start).filter(|&start| start <= end))
    }

    /// The end within `span`, which runs from the start to what is available, and whether more
    /// output would leave it there.
    pub(super) fn end(
        &self,
        source: &Source,
        span: Span,
        reading: Reading,
    ) -> io::Result<(Offset, bool)> {
        let archive = source.archive();
        let by_head = self.head.map(|lines| archive.line_at(span.start).map(|first| first + lines));
        let by_range = self.lines.and_then(|lines| lines.last).map(|last| last + 1);
        let (mut end, mut is_final) = (span.end, false);
        if let Some(line) = by_head.transpose()?.into_iter().chain(by_range).min() {
            end = source.line_start(line, span.clone())?.max(span.start);
            is_final = end < span.end || archive.line_at(end)? >= line;
        }
        if let Some((_, Some(next))) =
            self.attempt.map(|number| source.attempt(number)).transpose()?
        {
            is_final |= next <= end;
            end = end.min(next).max(span.start);
        }
        if let Some(limit) = self.limit {
            let of = if matches!(reading, Reading::Raw) { PageOf::Raw } else { PageOf::Clean };
            is_final |= end - span.start >= limit.0;
            end = xjob_text::page_end(archive, span.start..end, limit.0, of)?;
        }
        Ok((end, is_final))
    }
}
