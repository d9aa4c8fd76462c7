//! Telling the echo of typed text from the answer to it.

use crate::subscription::{Subscription, block};
use std::time::{Duration, Instant};
use xjob_common::log::Log;
use xjob_common::{Job, Result};
use xjob_sys::poll::is_due;
use xjob_text::{Offset, Raw, clean};

/// An echo comes at once, so output that is not known as one by then is an answer.
const LONGEST_WAIT: Duration = Duration::from_millis(500);
const MOST_READ: u64 = 4 << 20;
/// A line editor may break a long line, so only its end is looked for.
const RECOGNISED_CHARACTERS: usize = 16;

pub(super) struct Typed<'t> {
    pub text: &'t [u8],
    /// The terminal itself prints what is typed.
    pub is_echoed: bool,
    /// Where the log ended before the text.
    pub start: Offset,
    /// How much output came between the text and the key after it.
    pub before_key: usize,
}

/// How many bytes of the output are the echo.
#[derive(Debug, PartialEq, Eq)]
enum Echo {
    Whole(usize),
    SoFar(usize),
}

impl Typed<'_> {
    pub fn answer_start(&self, job: &Job) -> Result<Offset> {
        let deadline = Instant::now().checked_add(LONGEST_WAIT);
        let mut watched = Subscription::open(job.clone(), true)?;
        loop {
            let (log, mut output) = (Log::open(&watched.job)?.unmasked(), Vec::new());
            let end = log.span()?.end.clamp(self.start, self.start + MOST_READ);
            xjob_text::read_raw(&log, self.start..end, &mut |piece| {
                if let Raw::Bytes { bytes, .. } = piece {
                    output.extend_from_slice(bytes);
                }
                Ok(())
            })?;
            match self.echo_in(&output) {
                Echo::SoFar(_) if watched.job.is_running() && !is_due(deadline) => {}
                Echo::Whole(length) | Echo::SoFar(length) => return Ok(self.start + length as u64),
            }
            block(&mut [&mut watched], deadline, &[])?;
        }
    }

    fn echo_in(&self, output: &[u8]) -> Echo {
        if self.is_echoed { self.terminals_echo(output) } else { self.editors_echo(output) }
    }

    /// A terminal prints all of the text before its program has answered any.
    fn terminals_echo(&self, output: &[u8]) -> Echo {
        let Some(last) = self.text.split(u8::is_ascii_control).rfind(|run| !run.is_empty()) else {
            return Echo::Whole(0);
        };
        let ends = |bytes| memchr::memmem::find_iter(bytes, last).map(|at| at + last.len());
        ends(output)
            .nth(ends(self.text).count().saturating_sub(1))
            .map_or(Echo::SoFar(0), Echo::Whole)
    }

    /// A line editor prints the text as it reads it, and may draw the line once more at Enter.
    fn editors_echo(&self, output: &[u8]) -> Echo {
        let text = String::from_utf8_lossy(self.text);
        let line = text.split(['\r', '\n']).next().unwrap_or_default().trim_end();
        let from = line.char_indices().rev().take(RECOGNISED_CHARACTERS).last();
        let Some(ending) = from.map(|(at, _)| &line[at..]) else { return Echo::Whole(0) };
        let (before, after) = output.split_at(self.before_key.min(output.len()));
        let first_line = |bytes: &[u8]| {
            let length = memchr::memchr(b'\n', bytes)? + 1;
            Some(if clean(&bytes[..length]).trim_end().ends_with(ending) { length } else { 0 })
        };
        match (first_line(before), first_line(after)) {
            (Some(length @ 1..), _) => Echo::Whole(length),
            (Some(_), _) if !clean(before).trim_end().ends_with(ending) => Echo::Whole(0),
            (None, _) if !clean(before).contains(ending) && before.len() < line.len() => {
                Echo::Whole(0)
            }
            (_, Some(redrawn)) => Echo::Whole(before.len() + redrawn),
            (_, None) => Echo::SoFar(before.len()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn echo(text: &str, is_echoed: bool, before: &str, after: &str) -> Echo {
        let typed = Typed {
            text: text.as_bytes(),
            is_echoed,
            start: Offset::ZERO,
            before_key: before.len(),
        };
        typed.echo_in([before, after].concat().as_bytes())
    }

    #[test]
    fn a_terminals_echo_ends_with_the_last_line_that_was_typed() {
        assert_eq!(echo("a\na", true, "", "a\r\na\r\na\r\n"), Echo::Whole(4));
        assert_eq!(echo("echo hi", true, "", "echo"), Echo::SoFar(0));
    }

    #[test]
    fn an_editors_echo_includes_a_redrawn_line_and_no_answer() {
        assert_eq!(echo("hi", false, "hi", "\r> \x1b[1mhi\r\nhi\r\n"), Echo::Whole(13));
        assert_eq!(echo("hi", false, "hi", "sent\r\n"), Echo::Whole(2));
        assert_eq!(echo("hi", false, "", "you said hi\r\n"), Echo::Whole(0));
        assert_eq!(echo("y", false, "deploy done\r\n", ""), Echo::Whole(0));
    }
}
