//! The digest of some output, and whether it can be trusted to tell all that failed.

use crate::counts::Counts;
use crate::diagnostic::{Diagnostic, Severity};
use crate::other_output::{self, Stretch};
use crate::parse::{Kind, parse};
use crate::patterns::{Matcher, Pattern};
use crate::run::Run;
use crate::tools::Role;
use crate::transcript::{Reach, Transcript};
use std::io;
use xjob_text::{Archive, LineNumber, Missed, Offset, Span};

/// The most lines that a build is taken to print as it gives up.
const LONGEST_WIND_DOWN: usize = 100;

/// What became of the command that wrote the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Running,
    Passed,
    Failed,
    /// It was ended from outside, so it may have had more to say.
    Cut,
}

#[derive(Clone, Debug)]
pub struct Request<'p> {
    pub span: Span,
    /// The reader has had the output before this. It is parsed all the same.
    pub unread_from: Offset,
    pub ending: Ending,
    pub patterns: &'p [Pattern],
}

#[derive(Clone, Debug)]
pub struct Digest {
    pub runs: Vec<Run>,
    pub ending: Ending,
    /// The output was too long for all of it to be read.
    pub has_skipped: bool,
    pub(crate) unread: Span,
    pub(crate) first_unread: LineNumber,
    /// The last line that a tool's rule took.
    pub(crate) last_own: LineNumber,
    /// The other output before, among and after the tools' own.
    pub(crate) other: [Stretch; 3],
    /// How many lines of other output follow the last error.
    other_after_errors: usize,
    /// Where a watcher's latest build begins, if it has built before.
    pub(crate) latest_build: Option<LineNumber>,
    pub(crate) missed: Option<Missed>,
}

impl Digest {
    /// None if no tool is recognised.
    pub fn of(archive: &dyn Archive, request: &Request) -> io::Result<Option<Self>> {
        if request.span.is_empty() {
            return Ok(None);
        }
        let matchers: Vec<_> =
            request.patterns.iter().map(Pattern::compile).collect::<Result<_, _>>()?;
        let mut transcript =
            Transcript::of_both_ends(archive, request.span.clone(), &Reach::USUAL)?;
        let first_unread = archive.line_at(request.unread_from)?;
        let digest = Self::of_transcript(&transcript, request, &matchers, first_unread);
        let is_settled = |it: &Self| {
            let is_counted = it.runs.iter().all(|run| run.failed().is_some());
            let is_server = it.ending == Ending::Running && it.test_runs().next().is_none();
            it.is_complete() && (is_counted || is_server || it.ending == Ending::Passed)
        };
        if transcript.middle.is_none() || digest.as_ref().is_none_or(is_settled) {
            return Ok(digest);
        }
        drop(digest);
        transcript.search_middle(archive)?;
        Ok(Self::of_transcript(&transcript, request, &matchers, first_unread))
    }

    /// From a few pages at each end, which is enough to tell that tests ran and what they came to.
    pub fn at_a_glance(
        archive: &dyn Archive,
        span: Span,
        ending: Ending,
    ) -> io::Result<Option<Self>> {
        let transcript = Transcript::of_both_ends(archive, span.clone(), &Reach::GLANCE)?;
        let request = Request { unread_from: span.start, span, ending, patterns: &[] };
        Ok(Self::of_transcript(&transcript, &request, &[], LineNumber::FIRST))
    }

    fn of_transcript(
        transcript: &Transcript,
        request: &Request,
        matchers: &[Matcher],
        first_unread: LineNumber,
    ) -> Option<Self> {
        let all = transcript.lines();
        let parsed = parse(&all, matchers, request.ending == Ending::Passed)?;

        let last_own = parsed.lines[parsed.kinds.iter().rposition(Kind::is_own)?].number;
        // A runner that ran nothing and is content was asked for something else, such as a list.
        let is_idle = |run: &Run| {
            run.has_tests && run.diagnostics.is_empty() && run.counts == Some(Counts::default())
        };
        if request.ending == Ending::Passed && parsed.runs.iter().all(is_idle) {
            return None;
        }
        let errors = parsed.runs.iter().flat_map(|run| run.with_severity(Severity::Error));
        let last_error = errors.map(|it| *it.log_lines.end()).max();
        let after =
            parsed.lines.iter().zip(&parsed.kinds).filter(|it| Some(it.0.number) > last_error);
        Some(Self {
            other_after_errors: after.filter(|it| !it.1.is_own() && !it.0.is_blank()).count(),
            other: other_output::stretches(parsed.lines, &parsed.kinds, first_unread),
            latest_build: (parsed.lines.len() < all.len()).then(|| parsed.lines[0].number),
            runs: parsed.runs,
            ending: request.ending,
            has_skipped: transcript.middle.is_some(),
            unread: request.unread_from.min(request.span.end)..request.span.end,
            first_unread,
            last_own,
            missed: transcript.missed,
        })
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = (&Run, &Diagnostic)> {
        self.runs.iter().flat_map(|run| run.diagnostics.iter().map(move |it| (run, it)))
    }

    pub fn test_runs(&self) -> impl Iterator<Item = &Run> {
        self.runs.iter().filter(|run| run.role == Role::Tests && run.has_tests)
    }

    pub fn has_errors(&self) -> bool {
        self.runs.iter().any(Run::has_errors)
    }

    /// Whether it accounts for all that failed.
    pub fn is_complete(&self) -> bool {
        self.doubt().is_none()
            && self.runs.iter().all(|run| !run.is_unfinished && run.unlisted == 0)
    }

    /// Why the diagnostics may not be all that went wrong.
    pub(crate) fn doubt(&self) -> Option<String> {
        let has_ended = self.ending != Ending::Running;
        for run in &self.runs {
            let tool = &run.tool;
            match run.failed() {
                _ if run.is_unfinished && has_ended => {
                    return Some(format!("{tool} did not reach its summary"));
                }
                // The summaries so far do not count what has failed since.
                _ if run.is_unfinished || run.adds_up() => {}
                Some(failed) => {
                    return Some(format!(
                        "{tool} counts {failed} failed, and {} were found",
                        run.found()
                    ));
                }
                None => {
                    return Some(format!("{tool} has a package that failed with no test named"));
                }
            }
        }
        // A linter may be set to fail on warnings.
        let is_strict_linter = self.test_runs().next().is_none()
            && self.diagnostics().any(|it| it.1.severity == Severity::Warning)
            && self.other.iter().all(Stretch::is_short);
        match self.ending {
            Ending::Cut => Some("the command was ended before it was done".into()),
            Ending::Failed if !self.has_errors() && !is_strict_linter => {
                Some("the command failed, and nothing found says why".into())
            }
            // A build stops soon after the errors that make it fail. Others it may have shrugged off.
            Ending::Failed if self.other_after_errors > LONGEST_WIND_DOWN && self.diagnostics().all(|it| it.1.test.is_none()) => {
                Some("the command went on after these errors, and may have failed for another reason".into())
            }
            _ => None,
        }
    }
}
