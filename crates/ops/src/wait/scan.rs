//! Looking for markers in a log, for a waiter that did not start the job.

use std::time::Instant;
use xjob_common::Result;
use xjob_common::log::{Log, Stream};
use xjob_common::recipe::Conditions;
use xjob_common::spec::Spec;
use xjob_common::state::Met;
use xjob_supervisor::{MarkerWatch, Wakes};
use xjob_text::{Offset, Raw, Span};

/// How much is read before the waiter looks at its deadline and alarms.
const TURN: u64 = 16 << 20;

pub(super) struct Scan {
    markers: MarkerWatch,
    /// The markers as they were before any output.
    unfed: MarkerWatch,
    attempt_start: Offset,
    position: Offset,
    skipped: Span,
    is_split: bool,
    is_behind: bool,
    /// In a watcher's output, the latest match decides. This is the latest so far, and how far the
    /// log reached when the first was found.
    latest: Option<(Met, Offset)>,
}

impl Scan {
    pub fn new(conditions: &Conditions, start: Offset, spec: &Spec) -> Result<Option<Self>> {
        Ok(conditions.markers()?.map(|markers| {
            let mut markers = MarkerWatch::new(Some(markers), Vec::new());
            if spec.expect_quiet {
                markers.repeat(Wakes::Every);
            }
            Self {
                unfed: markers.clone(),
                attempt_start: Offset::ZERO,
                markers,
                position: start,
                skipped: start..start,
                is_split: spec.split,
                is_behind: false,
                latest: None,
            }
        }))
    }

    pub fn skip_line(&mut self, log: &Log, end: Offset) -> Result<()> {
        if self.position < end && end <= log.span()?.end {
            self.skipped = xjob_text::tail_start(log, self.position..end, 1)?..end;
        }
        Ok(())
    }

    /// Passes over what earlier attempts have printed.
    pub fn begin_attempt(&mut self, start: Offset) {
        if self.attempt_start < start {
            (self.attempt_start, self.position) = (start, self.position.max(start));
            (self.markers, self.latest) = (self.unfed.clone(), None);
        }
    }

    pub fn position(&self) -> Offset {
        self.position
    }

    pub fn is_behind(&self) -> bool {
        self.is_behind
    }

    pub fn next_look(&self) -> Option<Instant> {
        if self.is_behind { Some(Instant::now()) } else { self.markers.deadline() }
    }

    /// The match that decides, if the next stretch has it. On the last look, an unfinished line is tested
    /// without waiting for it to grow.
    pub fn advance(&mut self, log: &Log, is_last_look: bool) -> Result<Option<Met>> {
        let available = log.span()?.end;
        let end = available.min(self.position + TURN);
        let checkpoints = self.is_split.then(|| log.checkpoints()).transpose()?;
        while self.position < end {
            if self.skipped.contains(&self.position) {
                self.position = self.skipped.end;
                continue;
            }
            let end =
                if self.position < self.skipped.start { end.min(self.skipped.start) } else { end };
            let (stream, until) =
                match checkpoints.as_ref().map(|all| all.at(self.position)).transpose()? {
                    Some((checkpoint, next)) => (checkpoint.stream, next.unwrap_or(end)),
                    None => (Stream::Stdout, end),
                };
            let mut until = until.clamp(self.position + 1, end);
            xjob_text::read_raw(log, self.position..until, &mut |raw| {
                match raw {
                    Raw::Bytes { offset, bytes } => {
                        self.markers.feed(stream, bytes, offset + bytes.len() as u64);
                    }
                    Raw::Gap(gap) => {
                        // The text on the two sides of a gap is not one line.
                        self.markers.feed(stream, b"\r", gap.start);
                        until = until.max(gap.end);
                    }
                }
                Ok(())
            })?;
            self.position = until;
        }
        self.is_behind = self.position < available;
        self.keep_latest(available);
        if !self.is_behind && (is_last_look || self.latest.is_some()) {
            self.markers.test_unfinished();
        } else if !self.is_behind {
            self.markers.keep_time();
        }
        self.keep_latest(available);
        let earliest = self.markers.take_met().into_iter().next();
        let decisive = match &self.latest {
            Some((met, until)) => (self.position >= *until).then(|| met.clone()),
            None => earliest,
        };
        let masked = |met: Met| Ok(Met { line: log.mask_quote(&met.line, met.offset)?, ..met });
        decisive.map(masked).transpose()
    }

    fn keep_latest(&mut self, available: Offset) {
        let until = self.latest.as_ref().map_or(available, |(_, until)| *until);
        self.latest = self.markers.take_latest().map(|met| (met, until)).or(self.latest.take());
    }
}
