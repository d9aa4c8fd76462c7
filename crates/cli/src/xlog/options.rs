//! Which part of a log to read, and what to look for in it.

use clap::Args;
use xjob_common::attempts::AttemptNumber;
use xjob_common::log::Stream;
use xjob_common::time::Timestamp;
use xjob_common::units::{Delay, Size};
use xjob_common::{Error, Result};
use xjob_ops::log::{LineRange, Selection};
use xjob_text::{Offset, Pattern, Query};

#[derive(Args)]
#[command(next_help_heading = "Which part")]
pub struct PartOptions {
    /// The first N lines
    #[arg(long, value_name = "N")]
    head: Option<u64>,
    /// The last N lines
    #[arg(long, value_name = "N")]
    tail: Option<u64>,
    /// Lines A to B, counted from 1
    #[arg(long, value_name = "A:B")]
    lines: Option<LineRange>,
    /// From this byte of the raw log
    #[arg(long, value_name = "BYTES")]
    offset: Option<Size>,
    /// One page of at most this size
    #[arg(long, value_name = "SIZE")]
    pub limit: Option<Size>,
    /// What was written this long ago or later
    #[arg(long, value_name = "DUR")]
    since: Option<Delay>,
    /// Only what this run of its command wrote, counted from 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    attempt: Option<u32>,
    /// Only stdout, for a job started with --split
    #[arg(long, conflicts_with = "stderr")]
    stdout: bool,
    /// Only stderr, likewise
    #[arg(long)]
    stderr: bool,
}

impl PartOptions {
    pub fn selection(&self) -> Result<Selection> {
        if self.limit == Some(Size(0)) {
            return Err(Error::usage("a page of 0 bytes never ends; give --limit a larger size"));
        }
        Ok(Selection {
            attempt: self.attempt.map(AttemptNumber),
            offset: self.offset.map(|bytes| Offset(bytes.0)),
            since: self.since.and_then(Delay::duration).map(|ago| Timestamp::now().earlier_by(ago)),
            lines: self.lines,
            tail: self.tail,
            head: self.head,
            limit: self.limit,
        })
    }

    pub fn stream(&self) -> Option<Stream> {
        self.stdout.then_some(Stream::Stdout).or(self.stderr.then_some(Stream::Stderr))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Searching, as in grep")]
pub struct GrepOptions {
    /// Only lines that match; with no JOB, in all of the project's jobs (repeatable)
    #[arg(short, long, short_alias = 'e', value_name = "RE", allow_hyphen_values = true)]
    pub grep: Vec<String>,
    /// Search every project's jobs
    #[arg(long, requires = "grep", conflicts_with = "jobs")]
    pub everywhere: bool,
    /// Ignore letter case
    #[arg(short, long, requires = "grep")]
    ignore_case: bool,
    /// The lines that do not match
    #[arg(short = 'v', long, requires = "grep")]
    invert_match: bool,
    /// RE is plain text
    #[arg(short = 'F', long, requires = "grep")]
    fixed_strings: bool,
    #[arg(short = 'E', long, hide = true)]
    extended_regexp: bool,
    /// Match whole words
    #[arg(short, long, requires = "grep")]
    word_regexp: bool,
    /// Only the matching parts
    #[arg(short, long, requires = "grep")]
    only_matching: bool,
    /// Number the lines
    #[arg(short = 'n', long)]
    pub line_number: bool,
    /// Only how many lines match
    #[arg(short, long)]
    pub count: bool,
    /// Only the ids of the jobs that match
    #[arg(short = 'l', long, alias = "files-with-matches", requires = "grep")]
    pub jobs_with_matches: bool,
    /// Stop after N matching lines of a job
    #[arg(short, long, value_name = "N", requires = "grep")]
    max_count: Option<u64>,
    /// Also N lines after each match
    #[arg(short = 'A', long, value_name = "N", requires = "grep")]
    after_context: Option<u64>,
    /// Also N lines before
    #[arg(short = 'B', long, value_name = "N", requires = "grep")]
    before_context: Option<u64>,
    /// Also N lines around
    #[arg(short = 'C', long, value_name = "N", requires = "grep")]
    context: Option<u64>,
}

impl GrepOptions {
    pub fn prints_lines(&self) -> bool {
        !self.count && !self.jobs_with_matches
    }

    pub fn has_context(&self) -> bool {
        self.prints_lines() && self.lines_around() != (0, 0)
    }

    fn lines_around(&self) -> (u64, u64) {
        let or_context = |lines: Option<u64>| lines.or(self.context).unwrap_or(0);
        (or_context(self.before_context), or_context(self.after_context))
    }

    /// Numbering or counting without a pattern is a search that every line passes.
    pub fn pattern(&self, is_json: bool) -> Result<Option<Pattern>> {
        let patterns = match self.grep.is_empty() {
            true if self.line_number || self.count => vec![String::new()],
            true => return Ok(None),
            false => self.grep.clone(),
        };
        let (before, after) = if self.has_context() { self.lines_around() } else { (0, 0) };
        let first_only = self.jobs_with_matches.then_some(1);
        let query = Query {
            patterns,
            ignore_case: self.ignore_case,
            invert: self.invert_match,
            fixed: self.fixed_strings,
            word: self.word_regexp,
            only_matching: self.only_matching && self.prints_lines(),
            before,
            after,
            max_count: self.max_count.into_iter().chain(first_only).min(),
            line_numbers: (self.line_number || is_json) && self.prints_lines(),
        };
        Ok(Some(Pattern::new(query)?))
    }
}
