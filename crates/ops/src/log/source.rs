//! One job's log, or one stream of it, as it may be shown and as it really is.

use super::Reading;
use std::io;
use xjob_common::log::{Log, OneStream, Stream};
use xjob_common::{Error, Job, JobId, Result};
use xjob_text::{Archive, Clean, CleanReader, LineNumber, Offset, Span};

pub struct Source {
    pub id: JobId,
    pub log: Log,
    one_stream: Option<OneStream>,
    unmasked: Box<dyn Archive>,
}

impl Source {
    pub(super) fn open(job: &Job, stream: Option<Stream>, reading: Reading) -> Result<Self> {
        if stream.is_some() && !job.spec.split {
            let id = job.id();
            return Err(Error::usage(format!(
                "job {id} recorded stdout and stderr together; start a job with --split to part them"
            )));
        }
        let open =
            || if matches!(reading, Reading::Raw) { Log::exact(job) } else { Log::open(job) };
        let (one_stream, unmasked): (_, Box<dyn Archive>) = match stream {
            Some(stream) => (
                Some(OneStream::new(open()?, stream)),
                Box::new(OneStream::new(open()?.unmasked(), stream)),
            ),
            None => (None, Box::new(open()?.unmasked())),
        };
        Ok(Self { id: job.id(), log: open()?, one_stream, unmasked })
    }

    /// With its secrets masked.
    pub fn archive(&self) -> &dyn Archive {
        self.one_stream.as_ref().map_or(&self.log, |stream| stream)
    }

    pub(super) fn unmasked(&self) -> &dyn Archive {
        &*self.unmasked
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
