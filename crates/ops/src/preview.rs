//! How much of a job's output goes with its report, and which part.

use crate::caller::Caller;
use serde::{Deserialize, Serialize};
use xjob_common::units::Size;
use xjob_common::{Job, Result};
use xjob_digest::{Digest, Ending, Layout, Pattern, Request};
use xjob_ledger::test_runs::{self, Comparison};
use xjob_policy::{only_inspects, only_prints_files};
use xjob_report::{Abridged, DigestReport, Face};
use xjob_settings::{Excerpt, Settings};
use xjob_text::{Archive, Offset, PageOf, Preview, PreviewRequest, Span, page_end};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PreviewOptions {
    pub size: Size,
    pub excerpt: Excerpt,
    /// The size for a command that only prints files, whose output is then cut at its end.
    pub read_size: Option<Size>,
    pub patterns: Vec<Pattern>,
    /// Whose calls a digest names for what it leaves out.
    pub face: Face,
}

impl PreviewOptions {
    pub fn of(settings: &Settings) -> Self {
        Self {
            size: settings.preview(),
            excerpt: settings.excerpt(),
            read_size: settings.read_preview(),
            patterns: settings.patterns.iter().map(|it| it.0.clone()).collect(),
            face: Face::Commands,
        }
    }

    /// A script that pipes or captures a preview expects the output itself, as far as that fits.
    pub fn for_stdout(settings: &Settings) -> Self {
        let mut options = Self::of(settings);
        if settings.is_by_default("excerpt") && crate::audience::is_diverted() {
            options.excerpt = Excerpt::Smart;
        }
        options
    }

    /// For an event that comes unasked, beside something else.
    pub fn brief(self) -> Self {
        Self { size: Size(2 << 10), excerpt: Excerpt::Digest, read_size: None, ..self }
    }

    fn plain(&self, archive: &dyn Archive, span: Span, failed: bool) -> Result<Preview> {
        let excerpt = match self.excerpt {
            Excerpt::Digest | Excerpt::Smart => xjob_text::Excerpt::Smart,
            Excerpt::Head => xjob_text::Excerpt::Head,
            Excerpt::Tail => xjob_text::Excerpt::Tail,
        };
        Ok(xjob_text::preview(
            archive,
            span,
            &PreviewRequest { size: self.size.0, excerpt, failed },
        )?)
    }
}

/// Some of a job's output, and what the reader has not had of it.
pub(crate) struct Part<'a> {
    pub job: &'a Job,
    pub archive: &'a dyn Archive,
    /// What a digest is made from.
    pub whole: Span,
    pub unread_from: Offset,
    pub has_failed: bool,
}

pub(crate) struct Previewed {
    pub preview: Preview,
    pub digest: Option<DigestReport>,
    pub abridged: Option<Abridged>,
}

impl Part<'_> {
    fn unread(&self) -> Span {
        self.unread_from..self.whole.end
    }

    pub fn preview(&self, caller: &Caller, options: &PreviewOptions) -> Result<Previewed> {
        let len = self.whole.end - self.unread_from;
        let is_long = len >= Digest::SHORTEST_OUTPUT;
        if let Some(size) = options.read_size.filter(|_| is_long && !self.job.is_running())
            && only_prints_files(&self.job.spec.command)
        {
            return self.first_page(size);
        }
        let wants_digest = options.excerpt == Excerpt::Digest && is_long;
        let digested = match wants_digest || !caller.is_brief {
            true => self.digest(caller, &options.patterns)?,
            false => None,
        };
        let plain = || options.plain(self.archive, self.unread(), self.has_failed);
        let Some(digested) = digested else {
            return Ok(Previewed { preview: plain()?, digest: None, abridged: None });
        };
        let mut shown = None;
        if wants_digest && digested.digest.is_worth_showing(options.size.0) {
            // Where the failures are most of the output, the output itself is the better telling.
            shown = Some(digested.show(self.job, self.archive, options)?)
                .filter(|it| (it.text.len() as u64) < len);
        }
        let has_failures = digested.digest.diagnostics().next().is_some();
        Ok(Previewed {
            abridged: shown.is_some().then_some(Abridged::Digest { has_failures }),
            preview: shown.map_or_else(plain, Ok)?,
            digest: (!caller.is_brief).then(|| digested.report(self.job)),
        })
    }

    /// What a command that only reads has printed is no run of its own.
    fn digest(&self, caller: &Caller, patterns: &[Pattern]) -> Result<Option<Digested>> {
        if self.whole.is_empty() || only_inspects(&self.job.spec.command) {
            return Ok(None);
        }
        let ending = match test_runs::ending(self.job) {
            Ending::Passed if self.has_failed => Ending::Failed,
            ending => ending,
        };
        let request =
            Request { span: self.whole.clone(), unread_from: self.unread_from, ending, patterns };
        Ok(Digest::of(self.archive, &request)?.map(|it| Digested::new(caller, self.job, it)))
    }

    fn first_page(&self, size: Size) -> Result<Previewed> {
        let mut limit = size.0;
        loop {
            let end = page_end(self.archive, self.unread(), limit, PageOf::Clean)?;
            let request =
                PreviewRequest { size: size.0, excerpt: xjob_text::Excerpt::Head, failed: false };
            let preview = xjob_text::preview(self.archive, self.unread_from..end, &request)?;
            // Text that is not UTF-8 grows as it is cleaned.
            if preview.first_omitted.is_some() && limit > size.0 / 4 {
                limit /= 2;
                continue;
            }
            let abridged = (end < self.whole.end).then_some(Abridged::Page { next: end, size });
            let preview = Preview { truncated: preview.truncated || abridged.is_some(), ..preview };
            return Ok(Previewed { preview, digest: None, abridged });
        }
    }
}

pub struct Digested {
    pub digest: Digest,
    comparison: Option<Comparison>,
}

impl Digested {
    pub(crate) fn new(caller: &Caller, job: &Job, digest: Digest) -> Self {
        Self { comparison: test_runs::compare(&caller.home, job, &digest), digest }
    }

    pub(crate) fn show(
        &self,
        job: &Job,
        archive: &dyn Archive,
        options: &PreviewOptions,
    ) -> Result<Preview> {
        let read_lines = match options.face {
            Face::Commands => format!("xlog {} --lines", job.id()),
            Face::Tools => "read_command_output with lines".into(),
        };
        let comparison = self.comparison.as_ref().and_then(|Comparison { since, new, fixed }| {
            let counts =
                [(new.len(), "new"), (fixed.len(), "fixed")].into_iter().filter(|it| it.0 > 0);
            let counts: Vec<String> =
                counts.map(|(count, word)| format!("{count} {word}")).collect();
            (!counts.is_empty()).then(|| format!("{} since {since}", counts.join(" and ")))
        });
        let layout = Layout {
            size: options.size.0,
            cwd: &job.spec.cwd,
            read_lines: &read_lines,
            comparison: comparison.as_deref(),
        };
        Ok(self.digest.show(archive, &layout)?)
    }

    pub fn report(&self, job: &Job) -> DigestReport {
        let (new, fixed) = self
            .comparison
            .as_ref()
            .map(|it| (it.new.clone(), it.fixed.clone()))
            .unwrap_or_default();
        DigestReport { new, fixed, ..DigestReport::new(&self.digest, &job.spec.cwd) }
    }
}
