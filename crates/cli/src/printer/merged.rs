//! Several jobs' lines, each after its job's name.

use super::{Printer, Style};
use crate::console::Console;
use serde_json::json;
use std::collections::HashMap;
use std::io::{self, Write};
use xjob_common::time::Timestamp;
use xjob_common::{Job, JobId, JobName};
use xjob_ops::log::{Item, Source, enough};
use xjob_text::{Found, LineNumber, LineText, Missed, Offset};

/// Red is left out, since it marks matches and would read as a failure.
const COLOURS: [u8; 5] = [36, 33, 32, 35, 34];

pub struct MergePrinter<'a> {
    printer: Printer<'a>,
    /// What each line of a job begins with, as text or as the start of a JSON object.
    prefixes: HashMap<JobId, String>,
    /// The last time that was printed, and its text. It holds for many lines.
    time: (Timestamp, String),
}

impl<'a> MergePrinter<'a> {
    pub fn new(console: &'a mut Console, style: Style<'a>, jobs: &[Job]) -> Self {
        let named: Vec<_> = jobs.iter().map(|job| (job.id(), job.spec.name.as_ref())).collect();
        let prefixes = match console.is_json {
            true => named.iter().map(|&(id, name)| json_prefix(id, name)).collect(),
            false => text_prefixes(&named, console.has_colour()),
        };
        let epoch = Timestamp::from_micros(0);
        Self {
            printer: Printer::new(console, style),
            prefixes: jobs.iter().map(Job::id).zip(prefixes).collect(),
            time: (epoch, epoch.to_the_tenth()),
        }
    }

    pub fn take(&mut self, source: &Source, time: Timestamp, item: Item) -> io::Result<()> {
        if self.time.0 != time {
            self.time = (time, time.to_the_tenth());
        }
        match item {
            Item::Found(Found::Match { line, offset, text }) => {
                self.line(source, (line, offset), text)?
            }
            Item::Gap(gap) => self.gap(source.id, gap)?,
            Item::Pause(_) => return self.printer.take(source, item),
            // A merge reads whole lines, and no context.
            Item::Bytes { .. } | Item::Text { .. } | Item::Found(_) => {}
        }
        if self.printer.console.failure().is_some() { Err(enough()) } else { Ok(()) }
    }

    fn line(
        &mut self,
        source: &Source,
        (line, offset): (LineNumber, Offset),
        text: LineText,
    ) -> io::Result<()> {
        self.prefix(source.id, Some(line))?;
        if self.printer.console.is_json {
            write!(self.printer.console.out, r#""line":{line},"offset":{offset},"#)?;
            self.printer.text_field(source, text, "")
        } else {
            self.printer.found_line(source, text)
        }
    }

    fn gap(&mut self, id: JobId, gap: Missed) -> io::Result<()> {
        if self.printer.console.is_json {
            self.prefix(id, None)?;
            self.printer.console.line(format_args!(r#""gap":{}}}"#, json!(gap)));
        } else if self.printer.style.gaps_apart {
            self.printer.console.notice(format_args!("job {id}: {}", gap.notice()));
        } else {
            self.prefix(id, None)?;
            self.printer.console.line(gap.notice());
        }
        Ok(())
    }

    fn prefix(&mut self, id: JobId, line: Option<LineNumber>) -> io::Result<()> {
        let (Printer { console, style, .. }, (_, time)) = (&mut self.printer, &self.time);
        console.print(self.prefixes.get(&id).map_or("", String::as_str));
        if console.is_json {
            return write!(console.out, r#""time":"{time}","#);
        }
        if let Some(line) = line.filter(|_| style.line_numbers) {
            write!(console.out, "{line}:")?;
        }
        if style.timestamps {
            write!(console.out, "{time} ")?;
        }
        Ok(())
    }
}

fn json_prefix(id: JobId, name: Option<&JobName>) -> String {
    format!(r#"{{"id":"{id}","name":{},"#, json!(name))
}

/// They have one width. Jobs that share a name are told apart by their ids.
fn text_prefixes(jobs: &[(JobId, Option<&JobName>)], has_colour: bool) -> Vec<String> {
    let mut uses: HashMap<String, usize> = HashMap::new();
    for name in jobs.iter().filter_map(|&(_, name)| name) {
        *uses.entry(name.to_string()).or_default() += 1;
    }
    let label = |&(id, name): &(JobId, Option<&JobName>)| match name.map(JobName::to_string) {
        Some(name) if uses.get(&name) == Some(&1) => name,
        Some(name) => format!("{id} ({name})"),
        None => id.to_string(),
    };
    let labels: Vec<String> = jobs.iter().map(label).collect();
    let width = labels.iter().map(String::len).max().unwrap_or(0);
    let prefix = |(label, colour)| match has_colour {
        true => format!("\x1b[{colour}m{label:width$} |\x1b[0m "),
        false => format!("{label:width$} | "),
    };
    labels.iter().zip(COLOURS.iter().cycle()).map(prefix).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixes_line_up_and_tell_every_job_apart() {
        let (web, db) = ("web".parse().unwrap(), "db".parse().unwrap());
        let jobs =
            [("abc1", Some(&web)), ("abc2", None), ("abc3", Some(&db)), ("abc4", Some(&web))];
        assert_eq!(
            text_prefixes(&jobs.map(|(id, name)| (id.parse().unwrap(), name)), false),
            ["abc1 (web) | ", "abc2       | ", "db         | ", "abc4 (web) | "]
        );
    }
}
