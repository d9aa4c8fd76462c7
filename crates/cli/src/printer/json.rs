//! A log as JSON. A page or a line can be larger than memory, so strings are written in pieces.

use super::Printer;
use std::collections::HashSet;
use std::io::{self, Write};
use xjob_common::JobId;
use xjob_ops::log::{Item, Source, Summary};
use xjob_text::{Found, LineNumber, LineText, Offset};

#[derive(Default)]
pub struct Page {
    is_open: bool,
    is_inside_line: bool,
    dropped_bytes: u64,
    /// The start of a character whose other bytes are in the next piece.
    undecoded: Vec<u8>,
    jobs_printed: HashSet<JobId>,
}

impl Printer<'_> {
    pub(super) fn take_as_json(&mut self, source: &Source, item: Item) -> io::Result<()> {
        match item {
            Item::Bytes { bytes, .. } => {
                let mut bytes = [&self.page.undecoded, bytes].concat();
                let unfinished = bytes.utf8_chunks().last().map_or(0, |end| end.invalid().len());
                self.page.undecoded = bytes.split_off(bytes.len() - unfinished);
                self.add_to_page(source.id, &String::from_utf8_lossy(&bytes))
            }
            Item::Text { offset, text } => {
                if self.style.timestamps && !self.page.is_inside_line {
                    let time = self.clock.at(source, offset)?.to_the_second();
                    self.add_to_page(source.id, &format!("{time} "));
                }
                self.add_to_page(source.id, text)
            }
            Item::Found(Found::Match { line, offset, text }) => {
                self.found(source, (line, offset), text, "")?
            }
            Item::Found(Found::Context { line, offset, text }) => {
                self.found(source, (line, offset), text, r#","context":true"#)?
            }
            Item::Found(Found::Separator) => {}
            Item::Gap(gap) | Item::Found(Found::Gap(gap)) if self.style.gaps_apart => {
                self.console.json(&serde_json::json!({ "id": source.id, "gap": gap }))
            }
            Item::Gap(gap) | Item::Found(Found::Gap(gap)) => {
                self.page.dropped_bytes += gap.end - gap.start;
                let line_end = if self.page.is_inside_line { "\n" } else { "" };
                self.add_to_page(source.id, &format!("{line_end}{}\n", gap.notice()))
            }
            Item::Pause(summary) => self.close_page(summary),
        }
        Ok(())
    }

    pub(super) fn ensure_page(&mut self, summary: Summary) {
        if !self.page.jobs_printed.contains(&summary.id) {
            self.add_to_page(summary.id, "");
        }
        self.close_page(summary)
    }

    fn add_to_page(&mut self, id: JobId, text: &str) {
        if !std::mem::replace(&mut self.page.is_open, true) {
            self.page.jobs_printed.insert(id);
            self.console.print(&format!(r#"{{"id":"{id}","output":""#));
        }
        self.page.is_inside_line = !text.ends_with('\n');
        self.escaped(text)
    }

    fn close_page(&mut self, summary: Summary) {
        if !self.page.is_open {
            return;
        }
        let jobs_printed = std::mem::take(&mut self.page.jobs_printed);
        let page = std::mem::replace(&mut self.page, Page { jobs_printed, ..Page::default() });
        self.escaped(&String::from_utf8_lossy(&page.undecoded));
        let (next, total, dropped) = (summary.next_offset, summary.total_bytes, page.dropped_bytes);
        let may_grow = summary.may_grow;
        self.console.line(format_args!(
            r#"","next_offset":{next},"total_bytes":{total},"dropped_bytes":{dropped},"may_grow":{may_grow}}}"#
        ))
    }

    fn found(
        &mut self,
        source: &Source,
        (line, offset): (LineNumber, Offset),
        text: LineText,
        more_fields: &str,
    ) -> io::Result<()> {
        let (id, out) = (source.id, &mut self.console.out);
        write!(out, r#"{{"id":"{id}","line":{line},"offset":{offset},"#)?;
        if self.style.timestamps {
            write!(out, r#""time":"{}","#, self.clock.at(source, offset)?.to_the_second())?;
        }
        self.text_field(source, text, more_fields)
    }

    /// Ends an object with a line's text and `more_fields`.
    pub(super) fn text_field(
        &mut self,
        source: &Source,
        text: LineText,
        more_fields: &str,
    ) -> io::Result<()> {
        self.console.print(r#""text":""#);
        match text {
            LineText::Short(text) => self.escaped(text),
            LineText::Long(span) => source.read_long_line(span, &mut |piece| {
                self.escaped(piece);
                Ok(())
            })?,
        }
        self.console.line(format_args!(r#""{more_fields}}}"#));
        Ok(())
    }

    fn escaped(&mut self, text: &str) {
        let quoted = serde_json::Value::from(text).to_string();
        self.console.print(&quoted[1..quoted.len() - 1]);
    }
}
