//! A report with a preview, and the read position that moves once it has been shown.

use crate::report::Woke;
use crate::wait::Outcome;
use crate::{Caller, Report, Survey, hints};
use std::ops::RangeInclusive;
use xjob_common::inbox::{Inbox, News, Notice};
use xjob_common::log::Log;
use xjob_common::seen::Seen;
use xjob_common::state::{Activity, Status};
use xjob_common::units::Size;
use xjob_common::{JobDir, Owner, Result};
use xjob_text::{Excerpt, LineNumber, Offset, PreviewRequest};

#[derive(Clone, Copy, Debug)]
pub struct PreviewOptions {
    pub size: Size,
    pub excerpt: Excerpt,
}

impl PreviewOptions {
    pub(crate) fn request(self, failed: bool) -> PreviewRequest {
        PreviewRequest { size: self.size.0, excerpt: self.excerpt, failed }
    }
}

/// Which output goes with a report.
#[derive(Clone, Copy)]
pub(crate) enum Output {
    None,
    /// The caller has had it already, up to this offset.
    Streamed(Offset),
    Unread(PreviewOptions),
    /// All from this offset on, read or not.
    Since(Offset, PreviewOptions),
    /// The unread output, which stays unread.
    Peek(PreviewOptions),
}

pub struct Shown {
    pub report: Report,
    /// What a tool that has only this to report exits with.
    pub exit_status: u8,
    /// A wake condition was asked for, and the job ended without meeting it.
    pub is_unmet: bool,
    /// The first lines that the preview leaves out.
    pub first_omitted: Option<RangeInclusive<LineNumber>>,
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
        let log = Log::open(&caller.home, job)?;
        let reader = caller.reader_of(job);
        let mut seen = Seen::default();
        let mut preview = None;
        if let Output::Unread(options) | Output::Peek(options) | Output::Since(_, options) = output
        {
            let mut span = log.span()?;
            let from = if let Output::Since(from, _) = output {
                from
            } else {
                Seen::read(&job.dir, &reader).output
            };
            span.start = from.max(span.start).min(span.end);
            if job.is_running() {
                span.end =
                    outcome.scanned_to.map_or(span.end, |end| end.clamp(span.start, span.end));
                span.end = log.settled_end(&log, span.clone())?;
            }
            preview = Some(xjob_text::preview(&log, span.clone(), &options.request(has_failed))?);
            seen.output = span.end;
        }
        seen = match output {
            Output::None | Output::Peek(_) => Seen::default(),
            Output::Streamed(end) => Seen { output: end, end: !job.is_running() },
            Output::Unread(_) | Output::Since(..) => Seen { end: !job.is_running(), ..seen },
        };

        let mut report = Report::with_log(survey, job, Some(&log));
        let shown_bytes = seen.output - job.spec.log.start;
        report.unread_bytes =
            report.unread_bytes.min(report.total_bytes.saturating_sub(shown_bytes));
        report.woke = outcome.woke;
        let is_overdue = matches!(outcome.woke, Some(Woke::Deadline))
            || matches!(job.status(), Status::TimedOut(_))
            || matches!(report.activity, Some(Activity::Quiet | Activity::Stuck));
        report.hints = hints::about(survey, job, &log, has_failed, is_overdue);
        let is_output = matches!(outcome.woke, Some(Woke::Marker | Woke::FailMarker | Woke::Url));
        let port = outcome.line.as_ref().filter(|_| outcome.woke == Some(Woke::Port));
        if report.ports.is_empty() && job.is_running() {
            report.ports.extend(port.and_then(|port| port.parse::<u16>().ok()));
        }
        report.matched = outcome.line.filter(|_| is_output);
        report.truncated = preview.as_ref().is_some_and(|preview| preview.truncated);
        let first_omitted = preview.as_mut().and_then(|preview| preview.first_omitted.take());
        report.output = preview.map(|preview| preview.text);
        let is_unmet = outcome.wants_wake && outcome.woke == Some(Woke::Exit);
        let notice = outcome.notice.filter(|_| !matches!(output, Output::Peek(_)));
        let may_have_event = job.state.background || matches!(job.status(), Status::Lost);
        let tells_event = notice.is_some() || seen.end && may_have_event;
        let inbox = tells_event.then(|| Inbox::of(&caller.home, &reader));
        let dir = outcome.job.dir;
        Ok(Self { report, exit_status, is_unmet, first_omitted, seen, dir, reader, inbox, notice })
    }

    /// Call it once the report has been delivered, so that a crash repeats output and loses none.
    /// If that cannot be stored, the output is simply shown again.
    pub fn mark_read(&self) {
        self.mark_seen();
        let is_its_exit = |notice: &Notice| notice.id == self.dir.id && notice.news == News::Exit;
        let is_told =
            |notice: &Notice| self.notice == Some(*notice) || self.seen.end && is_its_exit(notice);
        let _ = self.inbox.as_ref().map(|inbox| inbox.remove(is_told));
    }

    /// The same, for a caller that clears the inbox itself.
    pub(crate) fn mark_seen(&self) {
        let _ = self.seen.record(&self.dir, &self.reader);
    }
}
