//! A place in one job's log, which moves on as the log grows.

use super::{LogRequest, Selection};
use std::io;
use xjob_common::log::{Log, OneStream, Stream};
use xjob_common::{Error, Home, Job, JobId, Result};
use xjob_text::{
    Archive, Clean, CleanReader, Found, Gap, LineNumber, Offset, Pattern, Raw, Search, Span,
};

#[derive(Clone, Copy)]
pub enum Reading<'p> {
    Raw,
    Clean,
    /// Clean text, each line with its offset.
    Lines,
    Search(&'p Pattern),
}

pub enum Item<'a> {
    Bytes {
        offset: Offset,
        bytes: &'a [u8],
    },
    Text {
        offset: Offset,
        text: &'a str,
    },
    Found(Found<'a>),
    Gap(Gap),
    /// Nothing more has been written yet, or the reading is over.
    Pause(Summary),
}

pub type Sink<'s> = dyn FnMut(&Source, Item) -> io::Result<()> + 's;

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub id: JobId,
    pub next_offset: Offset,
    pub total_bytes: u64,
    /// The log holds more after `next_offset`.
    pub has_more: bool,
    pub matches: u64,
}

/// One job's log, or one stream of it.
pub struct Source {
    pub id: JobId,
    pub log: Log,
    one_stream: Option<OneStream>,
}

impl Source {
    pub(super) fn open(home: &Home, job: &Job, stream: Option<Stream>) -> Result<Self> {
        if stream.is_some() && !job.spec.split {
            let id = job.id();
            return Err(Error::usage(format!(
                "job {id} recorded stdout and stderr together; start a job with --split to part them"
            )));
        }
        let one_stream = match stream {
            Some(stream) => Some(OneStream::new(Log::open(home, job)?, stream)),
            None => None,
        };
        Ok(Self { id: job.id(), log: Log::open(home, job)?, one_stream })
    }

    pub fn archive(&self) -> &dyn Archive {
        self.one_stream.as_ref().map_or(&self.log, |stream| stream)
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
        let mut pass = |clean: Clean| match clean {
            Clean::Text { text, .. } => sink(text),
            Clean::Gap(_) => Ok(()),
        };
        let mut reader = CleanReader::new(line.start);
        reader.read_to(self.archive(), line.end, &mut pass)?;
        reader.finish(&mut pass)
    }
}

enum Reader<'p> {
    Raw,
    Clean(Box<CleanReader>),
    Search(Box<Search<'p>>),
}

pub struct Cursor<'p> {
    home: Home,
    source: Source,
    was_running: bool,
    stream: Option<Stream>,
    selection: Selection,
    reading: Reading<'p>,
    /// Absent until the log has reached the start of the selection.
    reader: Option<Reader<'p>>,
    read: Span,
    available: Span,
}

impl<'p> Cursor<'p> {
    pub(crate) fn open(home: &Home, job: &Job, request: LogRequest<'p>) -> Result<Self> {
        let LogRequest { selection, stream, reading } = request;
        Ok(Self {
            home: home.clone(),
            source: Source::open(home, job, stream)?,
            was_running: job.is_running(),
            stream,
            selection,
            reading,
            reader: None,
            read: Span::default(),
            available: Span::default(),
        })
    }

    /// Reads what has been written since the last call. True once there is no more to look for.
    pub(crate) fn advance(&mut self, job: &Job, sink: &mut Sink) -> Result<bool> {
        let is_done = self.read_on(job, sink)?;
        sink(&self.source, Item::Pause(self.summary()))?;
        Ok(is_done)
    }

    /// Reads the rest, and a last line that has no end.
    pub(crate) fn finish(&mut self, job: &Job, sink: &mut Sink) -> Result<Summary> {
        self.read_on(job, sink)?;
        let source = &self.source;
        match &mut self.reader {
            Some(Reader::Clean(reader)) => {
                reader.finish(&mut |clean| sink(source, clean.into()))?
            }
            Some(Reader::Search(search)) => {
                search.finish(&mut |found| sink(source, found.into()))?
            }
            Some(Reader::Raw) | None => {}
        }
        sink(source, Item::Pause(self.summary()))?;
        Ok(self.summary())
    }

    fn summary(&self) -> Summary {
        let matches = match &self.reader {
            Some(Reader::Search(search)) => search.matched_lines(),
            _ => 0,
        };
        Summary {
            id: self.source.id,
            next_offset: self.read.end,
            total_bytes: self.available.end - self.available.start,
            has_more: self.read.end < self.available.end,
            matches,
        }
    }

    fn read_on(&mut self, job: &Job, sink: &mut Sink) -> Result<bool> {
        if self.was_running && !job.is_running() {
            // The recorded end may tell of a gap that the disk had no room to publish.
            self.source = Source::open(&self.home, job, self.stream)?;
            self.was_running = false;
        }
        let (source, archive) = (&self.source, self.source.archive());
        self.available = source.log.span()?;
        let reader = match &mut self.reader {
            Some(reader) => reader,
            none => {
                let start = self.selection.start(source, self.available.clone())?;
                self.read = start.map_or(self.available.end..self.available.end, |at| at..at);
                let Some(start) = start else { return Ok(false) };
                none.insert(Reader::new(self.reading, archive, start)?)
            }
        };
        let mut span = self.read.start..self.available.end.max(self.read.start);
        if job.is_running() && !matches!(reader, Reader::Raw) {
            span.end = xjob_text::settled_end(archive, span.clone())?;
        }
        let (end, is_final) = self.selection.end(source, span, self.reading)?;
        let fresh = self.read.end..end.max(self.read.end);
        self.read.end = fresh.end;
        match reader {
            Reader::Raw => xjob_text::read_raw(archive, fresh, &mut |raw| {
                if let Raw::Gap(gap) = raw {
                    self.read.end = self.read.end.max(gap.end);
                }
                sink(source, raw.into())
            })?,
            Reader::Clean(reader) => {
                reader.read_to(archive, fresh.end, &mut |clean| sink(source, clean.into()))?;
            }
            Reader::Search(search) => {
                search.read_to(archive, fresh.end, &mut |found| sink(source, found.into()))?;
                return Ok(is_final || search.is_done());
            }
        }
        Ok(is_final)
    }
}

impl<'p> Reader<'p> {
    fn new(reading: Reading<'p>, archive: &dyn Archive, start: Offset) -> io::Result<Self> {
        Ok(match reading {
            Reading::Raw => Self::Raw,
            Reading::Clean => Self::Clean(CleanReader::new(start).into()),
            Reading::Lines => Self::Clean(CleanReader::new(start).line_by_line().into()),
            Reading::Search(pattern) => {
                Self::Search(Search::new(pattern, start, archive.line_at(start)?).into())
            }
        })
    }
}

impl<'a> From<Raw<'a>> for Item<'a> {
    fn from(raw: Raw<'a>) -> Self {
        match raw {
            Raw::Bytes { offset, bytes } => Self::Bytes { offset, bytes },
            Raw::Gap(gap) => Self::Gap(gap),
        }
    }
}

impl<'a> From<Clean<'a>> for Item<'a> {
    fn from(clean: Clean<'a>) -> Self {
        match clean {
            Clean::Text { offset, text } => Self::Text { offset, text },
            Clean::Gap(gap) => Self::Gap(gap),
        }
    }
}

impl<'a> From<Found<'a>> for Item<'a> {
    fn from(found: Found<'a>) -> Self {
        match found {
            Found::Gap(gap) => Self::Gap(gap),
            found => Self::Found(found),
        }
    }
}
