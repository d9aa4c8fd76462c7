//! `xlog`: print, page, follow and search archived output.

mod failures;
pub(crate) mod merged;
mod options;

use crate::console::Console;
use crate::options::{PreviewFlags, Shared, load_settings};
use crate::printer::{Printer, Style};
use crate::tool::{self, Tool};
use clap::Parser;
use options::{GrepOptions, PartOptions};
use serde_json::json;
use std::process::ExitCode;
use xjob_common::state::exit_status;
use xjob_common::{Error, ErrorKind, Job, JobName, JobRef, Result};
use xjob_ops::Caller;
use xjob_ops::log::merge::{Ending, MergeRequest};
use xjob_ops::log::{self, Item, LogRequest, Reading, Source, Summary};
use xjob_settings::Excerpt;
use xjob_sys::StatusCode;
use xjob_text::{Found, Pattern};

const NO_MATCH: StatusCode = 1;

const EXAMPLES: &str =
    "  xlog                            # all of the last job's output, as clean text
  xlog build --tail 50
  xlog --failures                 # what its tests, compiler or linter complained of
  xlog build -g 'error|panic' -n -C 3
  xlog -g 'Address in use' -l     # which of this project's jobs said that?
  xlog web -f -g ERROR            # follow until it ends
  xlog web api --merge -f         # both jobs' lines, in order of time
  xlog dump --raw > dump.sql      # the exact bytes";

const STATUSES: &str = "JOB is an id, a name or `last`. RE: as in grep -E. SIZE: 10k, 1MiB.
Exit status: 0; 1 nothing matched, or no tool was recognised; 2 trouble.";

const NOT_FOR_LINES: [&str; 4] = ["grep", "line_number", "count", "timestamps"];

const NOT_FOR_FAILURES: [&str; 15] = [
    "attempt", "screen", "follow", "raw", "path", "excerpt", "term", "head", "tail", "lines",
    "offset", "limit", "since", "stdout", "stderr",
];

/// These give no lines, or go by positions in one log.
const NOT_FOR_MERGE: [&str; 13] = [
    "attempt",
    "screen",
    "failures",
    "failure",
    "raw",
    "path",
    "preview",
    "excerpt",
    "lines",
    "offset",
    "limit",
    "count",
    "jobs_with_matches",
];

/// Print, page, follow and search a job's output
#[derive(Parser)]
#[command(name = "xlog", version, args_override_self = true)]
#[command(help_template = tool::HELP, before_help = EXAMPLES, after_help = STATUSES)]
#[command(mut_group("PreviewFlags", |group| {
    group.args(["preview", "excerpt"]).conflicts_with_all(NOT_FOR_LINES).conflicts_with_all(["raw", "follow"])
}))]
pub(crate) struct Xlog {
    /// The jobs to read [default: last]
    #[arg(value_name = "JOB")]
    jobs: Vec<JobRef>,
    /// Read this named terminal's scrollback
    #[arg(long, value_name = "NAME", conflicts_with_all = ["jobs", "everywhere"])]
    term: Option<JobName>,
    /// What its terminal shows now
    #[arg(long, conflicts_with_all = NOT_FOR_LINES, conflicts_with_all = ["follow", "raw", "path", "preview"])]
    screen: bool,
    /// The digest: what its test runner, compiler or linter complained of
    #[arg(long, conflicts_with_all = NOT_FOR_LINES, conflicts_with_all = NOT_FOR_FAILURES)]
    failures: bool,
    /// The log's own lines for the digest's failure N
    #[arg(long, value_name = "N", conflicts_with_all = NOT_FOR_LINES, conflicts_with_all = NOT_FOR_FAILURES)]
    #[arg(conflicts_with_all = ["failures", "preview"])]
    failure: Option<usize>,
    /// Keep printing until the job ends
    #[arg(short, long)]
    follow: bool,
    /// The jobs' lines in order of time, each after its job's name; --head and --tail count in each job
    #[arg(long, conflicts_with_all = NOT_FOR_MERGE)]
    merge: bool,
    /// The exact bytes, with escapes and redraws
    #[arg(long, conflicts_with_all = NOT_FOR_LINES)]
    raw: bool,
    /// Begin each line with its time, in UTC
    #[arg(short, long)]
    timestamps: bool,
    /// Only the path of the raw log
    #[arg(long, conflicts_with_all = NOT_FOR_LINES, conflicts_with = "follow")]
    path: bool,
    #[command(flatten)]
    preview: PreviewFlags,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    part: PartOptions,
    #[command(flatten)]
    search: GrepOptions,
}

pub fn main() -> ExitCode {
    tool::main::<Xlog>(tool::own_arguments())
}

impl Tool for Xlog {
    const NAME: &'static str = "xlog";
    const TROUBLE: StatusCode = 2;

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn run(self, console: &mut Console) -> Result<StatusCode> {
        if self.merge && self.search.has_context() {
            return Err(Error::usage(
                "--merge prints no context, which would be out of order; pipe `xlog --merge` into `grep -C N`",
            ));
        }
        let mut caller = self.shared.caller()?;
        let pattern = self.search.pattern(console.is_json)?;
        let (jobs, has_trouble) = self.find_jobs(&caller, console)?;
        let style = self.style(pattern.as_ref(), console);
        let reading = match &pattern {
            Some(pattern) => Reading::Search(pattern),
            None if self.raw => Reading::Raw,
            None if style.ids || style.timestamps => Reading::Lines,
            None => Reading::Clean,
        };
        let request =
            LogRequest { selection: self.part.selection()?, stream: self.part.stream(), reading };
        if self.path {
            print_paths(&jobs, console);
        } else if self.screen {
            for job in &jobs {
                let text = xjob_ops::screen::of(&caller, job)?.text();
                let as_json = json!({ "id": job.id(), "output": text });
                if console.is_json { console.json(&as_json) } else { console.print(&text) }
            }
        } else if self.failures {
            let options = self.preview.over(&load_settings(&caller, console)?);
            return failures::print_digests(&caller, &jobs, &options, console);
        } else if let Some(number) = self.failure {
            let options = self.preview.over(&load_settings(&caller, console)?);
            jobs.iter()
                .try_for_each(|job| failures::print_group(job, number, &options, console))?;
        } else if self.preview.is_given() {
            // Its JSON has no digest field.
            caller.is_brief = true;
            self.print_previews(&caller, &jobs, request, console)?;
        } else {
            let read = match self.merge {
                true => self.print_merged(&caller, jobs, request, style, console)?,
                false => self.print_logs(&caller, jobs, request, Printer::new(console, style))?,
            };
            if has_trouble || read.has_trouble {
                return Ok(Self::TROUBLE);
            } else if !self.search.grep.is_empty() && !read.has_match {
                // A search that was cut short has not found out that nothing matches.
                return Ok(if read.is_cut { exit_status::OUTPUT_CLOSED } else { NO_MATCH });
            }
        }
        Ok(0)
    }
}

#[derive(Default)]
struct Read {
    has_match: bool,
    has_trouble: bool,
    /// The reader left before the end.
    is_cut: bool,
}

impl Xlog {
    fn searches_all(&self) -> bool {
        self.jobs.is_empty() && self.term.is_none() && !self.search.grep.is_empty()
    }

    /// Also says whether a job had to be left out.
    fn find_jobs(&self, caller: &Caller, console: &mut Console) -> Result<(Vec<Job>, bool)> {
        if let Some(name) = &self.term {
            return Ok((vec![caller.terminal(name)?], false));
        } else if !self.searches_all() {
            let named = if self.jobs.is_empty() { &[JobRef::Last] } else { &self.jobs[..] };
            return Ok((caller.find_all(named)?, false));
        }
        let (mut jobs, mut has_trouble) = (Vec::new(), false);
        for id in log::searchable(caller, self.search.everywhere)? {
            match Job::load(&caller.home, id) {
                // Its commands have the same text in their own logs.
                Ok(job) if job.spec.is_terminal() => {}
                Ok(job) if self.part.stream().is_none() || job.spec.split => jobs.push(job),
                Err(error) if error.kind != ErrorKind::UnknownJob => {
                    console.error(&error);
                    has_trouble = true;
                }
                _ => {}
            }
        }
        Ok((jobs, has_trouble))
    }

    fn style<'p>(&self, pattern: Option<&'p Pattern>, console: &Console) -> Style<'p> {
        let (searches, is_several) = (!self.search.grep.is_empty(), self.jobs.len() > 1);
        Style {
            ids: self.searches_all() || is_several && (pattern.is_some() || self.follow),
            line_numbers: self.search.line_number,
            timestamps: self.timestamps,
            gaps_apart: match console.is_json {
                true => pattern.is_some(),
                false => self.raw || searches || self.search.count,
            },
            highlight: pattern.filter(|_| searches && console.has_colour()),
        }
    }

    fn print_logs(
        &self,
        caller: &Caller,
        jobs: Vec<Job>,
        request: LogRequest,
        mut printer: Printer,
    ) -> Result<Read> {
        let (prints_lines, has_context) = (self.search.prints_lines(), self.search.has_context());
        let (mut last_to_match, has_printed_match) = (None, std::cell::Cell::new(false));
        let mut take = |printer: &mut Printer, source: &Source, item: Item| {
            // A search that is cut short may not have counted its last matches.
            has_printed_match.update(|it| it || matches!(item, Item::Found(Found::Match { .. })));
            match item {
                Item::Found(_) if !prints_lines => Ok(()),
                Item::Found(_) if has_context => {
                    if last_to_match.replace(source.id).is_some_and(|last| last != source.id) {
                        printer.take(source, Item::Found(Found::Separator))?;
                    }
                    printer.take(source, item)
                }
                _ => printer.take(source, item),
            }
        };
        let mut read = Read::default();
        if self.follow {
            let sink: &mut log::Sink = &mut |source, item| take(&mut printer, source, item);
            for (summary, job) in log::follow(caller, jobs, request, &[Console::READER_LEFT], sink)?
            {
                self.sum_up(summary, request, &mut printer, &mut read);
                tell_of_survivors(caller, &job, summary, printer.console);
            }
            read.has_match |= has_printed_match.get();
            return Ok(read);
        }
        for job in &jobs {
            match log::read(job, request, &mut |from, item| take(&mut printer, from, item)) {
                Ok(summary) => self.sum_up(summary, request, &mut printer, &mut read),
                Err(error) if error.kind == ErrorKind::BadRecord && jobs.len() > 1 => {
                    // One that was collected meanwhile is no trouble.
                    if job.dir.exists() {
                        printer.console.error(&error);
                        read.has_trouble = true;
                    }
                }
                Err(error) => return Err(error),
            }
            if read.is_cut {
                break;
            }
        }
        read.has_match |= has_printed_match.get();
        Ok(read)
    }

    fn print_merged(
        &self,
        caller: &Caller,
        jobs: Vec<Job>,
        LogRequest { selection, stream, reading }: LogRequest,
        style: Style,
        console: &mut Console,
    ) -> Result<Read> {
        let pattern = match reading {
            Reading::Search(pattern) if !self.search.grep.is_empty() => Some(pattern),
            _ => None,
        };
        let request = MergeRequest { selection, stream, pattern, follow: self.follow };
        let merged = merged::print(caller, jobs, request, style, console, &[])?;
        for (summary, job) in merged.jobs.iter().filter(|_| self.follow) {
            tell_of_survivors(caller, job, *summary, console);
        }
        Ok(Read {
            has_match: merged.has_lines,
            has_trouble: !merged.unreadable.is_empty(),
            is_cut: merged.ending != Ending::Complete,
        })
    }

    fn sum_up(
        &self,
        summary: Summary,
        request: LogRequest,
        printer: &mut Printer,
        read: &mut Read,
    ) {
        let Summary { id, matches, next_offset, .. } = summary;
        if self.search.jobs_with_matches {
            if matches > 0 {
                printer.console.either(&json!({ "id": id }), id);
            }
        } else if self.search.count {
            let has_ids = self.searches_all() || self.jobs.len() > 1;
            let prefix = if has_ids { format!("{id}:") } else { String::new() };
            let count = json!({ "id": id, "count": matches });
            printer.console.either(&count, format_args!("{prefix}{matches}"));
        } else if !matches!(request.reading, Reading::Search(_)) {
            printer.end_job(summary);
        }
        if self.part.limit.is_some() && summary.has_more {
            printer.console.notice(format_args!("job {id} goes on at --offset {next_offset}"));
        }
        read.has_match |= matches > 0;
        read.is_cut |= summary.is_cut;
    }

    fn print_previews(
        &self,
        caller: &Caller,
        jobs: &[Job],
        request: LogRequest,
        console: &mut Console,
    ) -> Result<()> {
        let mut options = self.preview.over(&load_settings(caller, console)?);
        // Whoever turns to the log wants more than the digest, unless they say so.
        if self.preview.excerpt.is_none() && options.excerpt == Excerpt::Digest {
            options.excerpt = Excerpt::Smart;
        }
        for job in jobs {
            let (preview, summary) = log::preview(caller, job, request, &options)?;
            if console.is_json {
                console.json(&json!({
                    "id": summary.id,
                    "output": preview.text,
                    "next_offset": summary.next_offset,
                    "total_bytes": summary.total_bytes,
                    "truncated": preview.truncated,
                }));
            } else if jobs.len() > 1 {
                console.line(format_args!("==> {} <==\n{}", job.id(), preview.text.trim_end()));
            } else {
                console.print(&preview.text);
            }
        }
        Ok(())
    }
}

/// Following ends with the command, since a daemon that it has left may never end.
fn tell_of_survivors(caller: &Caller, job: &Job, summary: Summary, console: &mut Console) {
    if !job.is_running() && summary.may_grow && !summary.is_cut {
        let more = format!(
            "`xlog {} --offset {}` shows whatever is printed later",
            job.id(),
            summary.next_offset
        );
        let left = caller.report(job).survivors_notice();
        left.into_iter().for_each(|left| console.notice(format_args!("{}; {more}", left.text)));
    }
}

fn print_paths(jobs: &[Job], console: &mut Console) {
    for job in jobs {
        let path = job.dir.log();
        console.either(&json!({ "id": job.id(), "log": path.to_string_lossy() }), path.display());
    }
}
