//! One job's log, or one stream of it, as it may be shown and as it really is.

use super::Reading;
use std::io;
use xjob_common::attempts::{AttemptNumber, AttemptStart};
use xjob_common::error::cause;
use xjob_common::log::{Log, OneStream, Stream};
use xjob_common::{Error, Job, JobDir, JobId, Result};
use xjob_text::{Archive, Clean, CleanReader, LineNumber, Offset, Span};

pub struct Source {
    pub id: JobId,
    pub log: Log,
    one_stream: Option<OneStream>,
    unmasked: Box<dyn Archive>,
    dir: JobDir,
    is_raw: bool,
    /// The latest attempt when the log was opened.
    attempt: AttemptNumber,
}

impl Source {
    pub(super) fn open(job: &Job, stream: Option<Stream>, reading: Reading) -> Result<Self> {
        if stream.is_some() && !job.spec.split {
            let id = job.id();
            return Err(Error::usage(format!(
                "job {id} recorded stdout and stderr together; start a job with --split to part them"
            )));
        }
        let is_raw = matches!(reading, Reading::Raw);
        let open = || if is_raw { Log::exact(job) } else { Log::open(job) };
        let (one_stream, unmasked): (_, Box<dyn Archive>) = match stream {
            Some(stream) => (
                Some(OneStream::new(open()?, stream)),
                Box::new(OneStream::new(open()?.unmasked(), stream)),
            ),
            None => (None, Box::new(open()?.unmasked())),
        };
        Ok(Self {
            id: job.id(),
            log: open()?,
            one_stream,
            unmasked,
            dir: job.dir.clone(),
            is_raw,
            attempt: job.state.attempt,
        })
    }

    /// With its secrets masked.
    pub fn archive(&self) -> &dyn Archive {
        self.one_stream.as_ref().map_or(&self.log, |stream| stream)
    }

    pub(super) fn unmasked(&self) -> &dyn Archive {
        &*self.unmasked
    }

    /// Where the output of an attempt begins, and where it ends if another has followed.
    pub(super) fn attempt(&self, number: AttemptNumber) -> io::Result<(Offset, Option<Offset>)> {
        let (id, last) = (self.id, self.attempt);
        if number > last {
            let noun = if last == AttemptNumber::FIRST { "attempt" } else { "attempts" };
            return Err(io::Error::other(format!("job {id} has had only {last} {noun}")));
        }
        let start = |number| {
            let start = AttemptStart::read(&self.dir, number).map_err(|error| {
                let message = format!(
                    "cannot tell where attempt {number} of job {id} begins: {}",
                    cause(&error)
                );
                io::Error::other(message)
            })?;
            Ok(if self.is_raw { start.exact } else { start.text })
        };
        let end =
            if number < last { Some(start(number.next())?) } else { start(number.next()).ok() };
        start(number).map(|start| (start, end))
    }

    /// Where a line starts, or the span's end if that comes first.
    pub(super) fn line_start(&self, line: LineNumber, span: Span) -> io::Result<Offset> {
        let Some(stream) = &self.one_stream else { return self.log.line_start(line, span.end) };
        let lines = line.0.saturating_sub(stream.line_at(span.start)?.0);
        xjob_text::skip_lines(stream, span, lines)
    }

    /// Passes on the clean text of a line that was too long to hold, piece by piece.
    pub fn read_long_line(
        &self,
        line: Span,
        sink: &mut dyn FnMut(&str) -> io::Result<()>,
    ) -> io::Result<()> {
        read_line(self.archive(), line, sink)
    }
}

/// The line's end is left out.
pub(super) fn read_line(
    archive: &dyn Archive,
    line: Span,
    sink: &mut dyn FnMut(&str) -> io::Result<()>,
) -> io::Result<()> {
    let mut pass = |clean: Clean| match clean {
        Clean::Text { text, .. } => sink(text.strip_suffix('\n').unwrap_or(text)),
        Clean::Gap(_) => Ok(()),
    };
    let mut reader = CleanReader::new(line.start);
    reader.read_to(archive, line.end, &mut pass)?;
    reader.finish(&mut pass)
}
