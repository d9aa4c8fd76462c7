//! One page of a log, or of the lines in it that match.

use super::MOST_OUTPUT;
use crate::arguments::{Read, given};
use crate::exchange::Reply;
use serde_json::json;
use std::io;
use xjob_common::attempts::AttemptNumber;
use xjob_common::units::Size;
use xjob_common::{Error, Result};
use xjob_ops::log::{self, Item, LogRequest, Reading, Selection, Source};
use xjob_ops::{Caller, failures};
use xjob_text::{Found, LineText, Offset, Pattern, Query, clip};

const USUAL_LIMIT: u64 = 10 << 10;
const LONGEST_LINE: usize = 2000;

pub fn read(caller: &Caller, read: Read, patterns: &[xjob_digest::Pattern]) -> Result<Reply> {
    let limit = read.limit.unwrap_or(USUAL_LIMIT).min(MOST_OUTPUT.0);
    if limit == 0 {
        return Err(Error::usage("a page of 0 bytes never ends; give a larger limit"));
    }
    let around = read.context.unwrap_or(0).into();
    let query = read.search.filter(|search| !search.is_empty()).map(|search| Query {
        patterns: vec![search],
        before: around,
        after: around,
        line_numbers: true,
        ..Query::default()
    });
    let pattern = query.map(Pattern::new).transpose()?;
    let job = caller.find(&read.job.as_str().into())?;
    // A group's members have one cause, so its first stands for them all.
    let group = read
        .failure
        .filter(|&number| number > 0)
        .map(|number| failures::lines_of_group(&job, number.into(), patterns));
    let failure = group.transpose()?.and_then(|members| members.into_iter().next());
    let selection = Selection {
        attempt: read.attempt.filter(|&number| number > 0).map(AttemptNumber),
        offset: read.offset.map(Offset),
        lines: failure.map(Into::into).or(given(read.lines)),
        // A search reads on until its results fill the page.
        limit: pattern.is_none().then_some(Size(limit)),
        ..Selection::default()
    };
    let reading = pattern.as_ref().map_or(Reading::Clean, Reading::Search);
    let request = LogRequest { selection, stream: None, reading };
    let mut page = Page { text: String::new(), limit: limit as usize, full_at: None };
    let summary = log::read(&job, request, &mut |source, item| page.take(source, item))?;
    let (next_offset, has_more) = match page.full_at {
        Some(offset) => (offset, true),
        None => (summary.next_offset, summary.has_more),
    };
    let id = job.id();
    let note = match (page.text.is_empty(), &pattern) {
        (true, Some(_)) => format!("job {id}: no line matches"),
        _ if has_more => format!("job {id} goes on at offset {next_offset}"),
        _ => format!("job {id} has printed no more than this"),
    };
    Ok(Reply {
        text: match page.text.trim_end_matches('\n') {
            "" => note.clone(),
            output => format!("{note}\noutput:\n{output}"),
        },
        structured: json!({
            "id": id,
            "output": page.text,
            "next_offset": next_offset,
            "has_more": has_more,
            "notes": [note],
        }),
    })
}

struct Page {
    text: String,
    limit: usize,
    /// Where the first line of a search that did not fit begins.
    full_at: Option<Offset>,
}

impl Page {
    fn take(&mut self, source: &Source, item: Item) -> io::Result<()> {
        match item {
            Item::Text { text, .. } => self.text.push_str(text),
            Item::Found(Found::Match { line, offset, text }) => {
                self.add_line(offset, &format!("{line}:{}", start_of(source, text)?))?;
            }
            Item::Found(Found::Context { line, offset, text }) => {
                self.add_line(offset, &format!("{line}-{}", start_of(source, text)?))?;
            }
            Item::Found(Found::Separator) => self.text.push_str("--\n"),
            Item::Gap(gap) | Item::Found(Found::Gap(gap)) => {
                let is_inside_line = !self.text.is_empty() && !self.text.ends_with('\n');
                self.text +=
                    &format!("{}{}\n", if is_inside_line { "\n" } else { "" }, gap.notice());
            }
            Item::Bytes { .. } | Item::Pause(_) => {}
        }
        Ok(())
    }

    /// The first line always fits, so that paging moves on.
    fn add_line(&mut self, offset: Offset, line: &str) -> io::Result<()> {
        if !self.text.is_empty() && self.text.len() + line.len() >= self.limit {
            self.full_at.get_or_insert(offset);
            return Err(log::enough());
        }
        self.text.extend([line, "\n"]);
        Ok(())
    }
}

fn start_of(source: &Source, line: LineText) -> io::Result<String> {
    let span = match line {
        LineText::Short(text) => return Ok(clip(text, LONGEST_LINE)),
        LineText::Long(span) => span,
    };
    let mut start = String::new();
    source.read_long_line(span, &mut |piece| {
        if start.len() <= LONGEST_LINE * char::MAX.len_utf8() {
            start.push_str(piece);
        }
        Ok(())
    })?;
    Ok(clip(&start, LONGEST_LINE))
}
