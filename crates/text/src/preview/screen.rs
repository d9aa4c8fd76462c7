//! Keeps the first and the latest lines of some output, with redraws and binary runs collapsed.

use super::Budget;
use super::candidate::{Body, Candidate, Lines};
use super::line::FinishedLine;
use crate::{LineNumber, Missed};
use std::collections::VecDeque;

/// How far up the cursor can reach.
const ROWS: usize = 100;
/// Binary output never fills a preview, so reading it has to stop for another reason.
const ENOUGH_BINARY: u64 = 1 << 20;
/// Binary data holds chance lines this short that look like text.
const CHANCE_TEXT: usize = 40;

pub struct Screen {
    budget: Budget,
    /// The number of the next line.
    line: LineNumber,
    first: Vec<Candidate>,
    /// How much more `first` should take; `None` once it has more than a preview can show.
    first_room: Option<usize>,
    latest: VecDeque<Row>,
    latest_weight: usize,
    binary_bytes: u64,
    /// Lines between `first` and `latest` have been let go.
    has_lost_lines: bool,
}

struct Row {
    candidate: Candidate,
    raw_len: u64,
    weight: usize,
}

impl Screen {
    pub fn new(budget: Budget, line: LineNumber) -> Self {
        Self {
            budget,
            line,
            first: Vec::new(),
            first_room: Some(budget.total),
            latest: VecDeque::new(),
            latest_weight: 0,
            binary_bytes: 0,
            has_lost_lines: false,
        }
    }

    pub fn latest_only(budget: Budget, line: LineNumber) -> Self {
        Self { first_room: None, ..Self::new(budget, line) }
    }

    pub fn has_enough_first(&self) -> bool {
        self.first_room.is_none() || self.binary_bytes > ENOUGH_BINARY
    }

    pub fn has_enough_latest(&self) -> bool {
        self.latest_weight > self.budget.total || self.binary_bytes > ENOUGH_BINARY
    }

    /// The first lines and the latest, which are apart only if lines were lost between them.
    pub fn into_ends(mut self) -> (Vec<Candidate>, Vec<Candidate>) {
        let latest = self.latest.into_iter().map(|row| row.candidate);
        if self.has_lost_lines {
            return (self.first, latest.collect());
        }
        self.first.extend(latest);
        (self.first, Vec::new())
    }

    pub fn add_line(&mut self, line: FinishedLine, has_newline: bool) {
        let FinishedLine { mut text, is_binary, raw_len, rows_up } = line;
        for _ in 0..rows_up.min(ROWS) {
            if !matches!(self.last_body(), Some(Body::Text(_))) {
                break;
            }
            self.pop();
        }
        let raw_len = raw_len + u64::from(has_newline);
        if is_binary {
            self.add_binary(raw_len);
        } else if text.is_garbled && matches!(self.last_body(), Some(Body::Binary { .. })) {
            self.add_binary(raw_len);
            self.line = self.line + 1;
            return;
        }
        if !text.kept.is_empty() || (has_newline && !is_binary) {
            text.kept.extend(has_newline.then_some('\n'));
            self.push(Candidate { lines: self.line..=self.line, body: Body::Text(text) }, raw_len);
        }
        self.line = self.line + 1;
    }

    /// `lines` are those in which the gap starts and ends.
    pub fn add_gap(&mut self, gap: Missed, lines: Lines) {
        self.line = *lines.end();
        self.push(Candidate { lines, body: Body::Dropped(gap) }, 0);
    }

    /// Adds one line to the binary run just before it, or starts a run.
    fn add_binary(&mut self, mut bytes: u64) {
        self.binary_bytes += bytes;
        let looks_like = |row: &&Row, chance_text: usize| match &row.candidate.body {
            Body::Text(text) => text.is_garbled || text.kept.len() <= chance_text,
            _ => false,
        };
        let rows = || self.latest.iter().rev();
        let doubtful = rows().take(ROWS).take_while(|row| looks_like(row, CHANCE_TEXT)).count();
        let absorbed = match rows().nth(doubtful).map(|row| &row.candidate.body) {
            Some(Body::Binary { .. }) => doubtful + 1,
            _ => rows().take(doubtful).take_while(|row| looks_like(row, 0)).count(),
        };
        let mut first = self.line;
        for _ in 0..absorbed {
            let Some(row) = self.pop() else { break };
            first = *row.candidate.lines.start();
            bytes += row.raw_len;
        }
        self.push(
            Candidate { lines: first..=self.line, body: Body::Binary { bytes: Some(bytes) } },
            bytes,
        );
    }

    fn last_body(&self) -> Option<&Body> {
        self.latest.back().map(|row| &row.candidate.body)
    }

    fn pop(&mut self) -> Option<Row> {
        let row = self.latest.pop_back()?;
        self.latest_weight -= row.weight;
        Some(row)
    }

    fn push(&mut self, candidate: Candidate, raw_len: u64) {
        let weight = candidate.size().min(self.budget.per_line);
        self.latest_weight += weight;
        self.latest.push_back(Row { candidate, raw_len, weight });
        while self.latest.len() > ROWS {
            let is_spare = |row: &mut Row| {
                self.first_room.is_some() || self.latest_weight - row.weight > self.budget.total
            };
            let Some(row) = self.latest.pop_front_if(is_spare) else { break };
            self.latest_weight -= row.weight;
            match self.first_room {
                Some(room) => {
                    self.first_room = room.checked_sub(row.weight);
                    self.first.push(row.candidate);
                }
                None => self.has_lost_lines = true,
            }
        }
    }
}
