//! A report with a preview, and the read position that moves once it has been shown.

use crate::caller::Caller;
use crate::preview::{Part, PreviewOptions, Previewed};
use crate::survey::Survey;
use crate::wait::Outcome;
use crate::{describe, hints};
use xjob_common::inbox::{Inbox, News, Notice};
use xjob_common::log::Log;
use xjob_common::seen::Seen;
use xjob_common::state::{Activity, Status};
use xjob_common::{Job, JobDir, Owner, Result};
use xjob_report::{Hint, HintKind, Report, Woke};
use xjob_sys::Ignore;
use xjob_sys::StatusCode;
use xjob_text::Offset;

/// Which output goes with a report.
#[derive(Clone, Copy)]
pub(crate) enum Output<'p> {
    None,
    /// The caller has had it already, up to this offset.
    Streamed(Offset),
    Unread(&'p PreviewOptions),
    /// All from this offset on, read or not.
    Since(Offset, &'p PreviewOptions),
    /// The unread output, which stays unread.
    Peek(&'p PreviewOptions),
}

pub struct Shown {
    pub report: Report,
    /// What a tool that has only this to report exits with.
    pub exit_status: StatusCode,
    seen: Seen,
    dir: JobDir,
    reader: Owner,
    /// The reader's inbox, if it may hold an event that this report tells.
    inbox: Option<Inbox>,
    notice: Option<Notice>,
}

impl Shown {
    pub(crate) fn new(caller: &Caller, outcome: Outcome, output: Output) -> Result<Self> {
        Self::surveyed(&Survey::new(caller), outcome, output)
    }

    pub(crate) fn surveyed(survey: &Survey, outcome: Outcome, output: Output) -> Result<Self> {
        let (caller, has_failed) = (survey.caller, outcome.has_failed());
        let (job, exit_status) = (&outcome.job, outcome.exit_status());
        let (log, reader) = (Log::open(job)?, caller.reader_of(job));
        let read_to = Seen::read(&job.dir, &reader).output;
        let (mut seen, mut preview) = (Seen { end: !job.is_running(), ..Seen::default() }, None);
        let mut hidden = None;
        if let Output::Unread(options) | Output::Peek(options) | Output::Since(_, options) = output
        {
            let mut span = log.span()?;
            span.start =
                if let Output::Since(from, _) = output { from } else { read_to }.min(span.end);
            // Earlier attempts are passed over, and `xlog` still has them.
            let attempt_start = job.state.attempt_start.text.min(span.end);
            let is_contiguous = span.start <= read_to;
            span.start = span.start.max(attempt_start);
            if job.is_running() || outcome.is_behind {
                span.end =
                    outcome.scanned_to.map_or(span.end, |end| end.clamp(span.start, span.end));
                span.end = log.settled_end(&log, span.clone())?;
            }
            // A job that is typed into answers one thing after another, and only the last is wanted.
            let is_dialogue = job.spec.is_terminal()
                || job.is_running() && job.spec.takes_input()
                || matches!(output, Output::Since(..));
            let start = if is_dialogue { span.start } else { attempt_start };
            let part = Part {
                job,
                archive: &log,
                whole: start..span.end,
                unread_from: span.start,
                has_failed,
            };
            let shown = part.preview(caller, options)?;
            hidden = hints::text::about(job.id(), &log, span.clone(), &shown.preview.text);
            preview = Some(shown);
            // The read position must not pass over output that was never shown.
            if is_contiguous { seen.output = span.end } else { seen.answered = span.end }
        }
        match output {
            // The output stays unread, but the line that was reported wakes this owner no more.
            Output::None => {
                seen = Seen { woke: outcome.matched_to.unwrap_or_default(), ..Seen::default() }
            }
            Output::Peek(_) => seen = Seen::default(),
            Output::Streamed(end) => seen.output = end,
            Output::Unread(_) | Output::Since(..) => {}
        }

        // The advice at a hand-off depends on whether the job is a server.
        let is_left_running =
            job.is_running() && !job.is_pending() && outcome.woke.is_some_and(|it| !it.is_ready());
        let needs_ports = !caller.is_brief || is_left_running;
        let mut report = describe::with_log(survey, job, Some(&log), read_to, needs_ports);
        let shown_bytes = seen.output - Offset::ZERO;
        report.unread_bytes =
            report.unread_bytes.min(report.total_bytes.saturating_sub(shown_bytes));
        report.woke = outcome.woke;
        let is_overdue = matches!(outcome.woke, Some(Woke::Deadline)) && !job.is_pending()
            || matches!(job.status(), Status::TimedOut(_))
            || matches!(report.activity, Some(Activity::Quiet | Activity::Stuck));
        report.hints = hints::about(survey, job, &log, has_failed, is_overdue);
        if is_overdue && is_left_running && report.hints.is_empty() {
            let is_server = !report.ports.is_empty();
            report.hints.extend(hints::silence::about(survey, job, outcome.wants_wake, is_server));
        }
        report.hints.extend(hidden);
        report.hints.extend(outcome.is_behind.then(|| Hint {
            kind: HintKind::Timeout,
            message: "the wait ended before all of the output was tested; raise --max-wait".into(),
        }));
        let is_output = matches!(outcome.woke, Some(Woke::Marker | Woke::FailMarker | Woke::Url));
        let port = outcome.line.as_ref().filter(|_| outcome.woke == Some(Woke::Port));
        if report.ports.is_empty() && job.is_running() {
            report.ports.extend(port.and_then(|port| port.parse::<u16>().ok()));
        }
        report.matched = outcome.line.filter(|_| is_output);
        if let Some(Previewed { preview, digest, abridged }) = preview {
            (report.digest, report.abridged) = (digest, abridged);
            (report.truncated, report.first_omitted) = (preview.truncated, preview.first_omitted);
            report.unmentioned_loss = preview.unreported_gap.map_or(0, |gap| gap.end - gap.start);
            report.output = Some(preview.text);
        }
        report.is_unmet = outcome.wants_wake && outcome.woke == Some(Woke::Exit);

        let notice = outcome.notice.filter(|_| !matches!(output, Output::Peek(_)));
        let may_have_event = job.state.background || matches!(job.status(), Status::Lost);
        let tells_event = notice.is_some() || seen.end && may_have_event;
        let inbox = tells_event.then(|| Inbox::of(&caller.home, &reader));
        let dir = outcome.job.dir;
        Ok(Self { report, exit_status, seen, dir, reader, inbox, notice })
    }

    /// Call it once the report has been delivered, so that a crash repeats output and loses none.
    pub fn mark_read(&self) {
        self.mark_seen();
        let is_its_exit = |notice: &Notice| notice.id == self.dir.id && notice.news == News::Exit;
        let is_told =
            |notice: &Notice| self.notice == Some(*notice) || self.seen.end && is_its_exit(notice);
        self.inbox.iter().for_each(|inbox| inbox.remove(is_told).ignore("the event is told again"));
    }

    /// The same, for a caller that clears the inbox itself.
    pub(crate) fn mark_seen(&self) {
        self.seen.record(&self.dir, &self.reader).ignore("the output is shown again");
    }
}

/// The job with a preview of all its output, read or not. Its read position stays.
pub fn whole(caller: &Caller, job: Job, preview: &PreviewOptions) -> Result<Report> {
    Ok(Shown::new(caller, Outcome::without_waiting(job), Output::Since(Offset::ZERO, preview))?
        .report)
}
