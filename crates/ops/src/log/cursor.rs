//! A place in one job's log, which moves on as the log grows.

use super::masking::Masking;
use super::{LogRequest, Selection, Source};
use std::io;
use xjob_common::log::Stream;
use xjob_common::{Job, JobId, Result};
use xjob_text::{
    Archive, Clean, CleanReader, Found, LineReader, Missed, Offset, Pattern, Raw, Search, Span,
};

#[derive(Clone, Copy)]
pub enum Reading<'p> {
    Raw,
    Clean,
    /// Clean text, each line with its offset.
    Lines,
    /// Every line as a match, and never in pieces.
    WholeLines,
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
    Gap(Missed),
    /// Nothing more has been written yet, or the reading is over.
    Pause(Summary),
}

pub type Sink<'s> = dyn FnMut(&Source, Item) -> io::Result<()> + 's;

/// What a sink returns when it wants no more. That ends the reading, and is no failure.
pub fn enough() -> io::Error {
    io::Error::other(Enough)
}

#[derive(Debug)]
struct Enough;

impl std::fmt::Display for Enough {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("no more output is wanted")
    }
}

impl std::error::Error for Enough {}

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub id: JobId,
    pub next_offset: Offset,
    pub total_bytes: u64,
    /// The log holds more after `next_offset`.
    pub has_more: bool,
    pub matches: u64,
    /// The job runs, or has survivors, which may print more.
    pub may_grow: bool,
    /// The sink had [`enough`], so the reading ended early.
    pub is_cut: bool,
}

enum Reader<'p> {
    Raw,
    Clean(Box<CleanReader>),
    WholeLines(Box<LineReader>),
    Search(Box<(Search<'p>, Masking<'p>)>),
}

/// The part of the selection that has been written and not yet read.
pub(super) struct Unread {
    pub span: Span,
    /// More output would not lengthen it.
    pub is_final: bool,
}

pub struct Cursor<'p> {
    source: Source,
    was_running: bool,
    stream: Option<Stream>,
    selection: Selection,
    reading: Reading<'p>,
    /// Absent until the log has reached the start of the selection.
    reader: Option<Reader<'p>>,
    read: Span,
    available: Span,
    may_grow: bool,
    is_cut: bool,
}

impl<'p> Cursor<'p> {
    pub(crate) fn open(job: &Job, request: LogRequest<'p>) -> Result<Self> {
        let LogRequest { selection, stream, reading } = request;
        Ok(Self {
            source: Source::open(job, stream, reading)?,
            was_running: job.is_running(),
            stream,
            selection,
            reading,
            reader: None,
            read: Span::default(),
            available: Span::default(),
            may_grow: false,
            is_cut: false,
        })
    }

    /// Reads what has been written since the last call. True once there is no more to look for.
    pub(crate) fn advance(&mut self, job: &Job, sink: &mut Sink) -> Result<bool> {
        let mut is_done = true;
        self.until_enough(sink, |cursor, sink| {
            is_done = cursor.read_on(job, sink)?;
            Ok(sink(&cursor.source, Item::Pause(cursor.summary()))?)
        })?;
        Ok(is_done || self.is_cut)
    }

    /// Reads the rest, and a last line that has no end.
    pub(crate) fn finish(&mut self, job: &Job, sink: &mut Sink) -> Result<Summary> {
        self.until_enough(sink, |cursor, sink| cursor.read_the_rest(job, sink))
            .map(|()| self.summary())
    }

    /// Reads a part of what [`Self::look`] has found.
    pub(super) fn step(&mut self, end: Offset, sink: &mut Sink) -> Result<()> {
        self.until_enough(sink, |cursor, sink| cursor.read_to(end, sink))
    }

    /// Tells the sink that nothing more has been written yet.
    pub(super) fn pause(&mut self, sink: &mut Sink) -> Result<()> {
        self.until_enough(sink, |it, sink| Ok(sink(&it.source, Item::Pause(it.summary()))?))
    }

    /// Ends the reading where it stands, with a last line that has no end.
    pub(super) fn close(&mut self, sink: &mut Sink) -> Result<()> {
        self.until_enough(sink, Self::read_open_line)
    }

    pub(super) fn source(&self) -> &Source {
        &self.source
    }

    /// Whether a search has found as many lines as it was asked for.
    pub(super) fn has_all_matches(&self) -> bool {
        matches!(&self.reader, Some(Reader::Search(searching)) if searching.0.is_done())
    }

    fn until_enough(
        &mut self,
        sink: &mut Sink,
        read: impl FnOnce(&mut Self, &mut Sink) -> Result<()>,
    ) -> Result<()> {
        if self.is_cut {
            return Ok(());
        }
        let mut is_cut = false;
        let mut note =
            |error: &io::Error| is_cut |= error.get_ref().is_some_and(|it| it.is::<Enough>());
        let outcome = read(self, &mut |source, item| sink(source, item).inspect_err(&mut note));
        self.is_cut = is_cut;
        if is_cut { Ok(()) } else { outcome }
    }

    fn read_the_rest(&mut self, job: &Job, sink: &mut Sink) -> Result<()> {
        self.read_on(job, sink)?;
        self.read_open_line(sink)
    }

    fn read_open_line(&mut self, sink: &mut Sink) -> Result<()> {
        let source = &self.source;
        match &mut self.reader {
            Some(Reader::Clean(reader)) => {
                reader.finish(&mut |clean| sink(source, clean.into()))?
            }
            Some(Reader::WholeLines(reader)) => {
                reader.finish(source.archive(), &mut |found| sink(source, found.into()))?
            }
            Some(Reader::Search(searching)) => {
                let (search, masking) = &mut **searching;
                search.finish(&mut |found| {
                    masking.pass(source, found, &mut |it| sink(source, it.into()))
                })?
            }
            Some(Reader::Raw) | None => {}
        }
        Ok(sink(source, Item::Pause(self.summary()))?)
    }

    pub(crate) fn summary(&self) -> Summary {
        let matches = match &self.reader {
            Some(Reader::Search(searching)) => searching.0.matched_lines(),
            _ => 0,
        };
        Summary {
            id: self.source.id,
            next_offset: self.read.end,
            total_bytes: self.available.end - self.available.start,
            has_more: self.read.end < self.available.end,
            matches,
            may_grow: self.may_grow,
            is_cut: self.is_cut,
        }
    }

    fn read_on(&mut self, job: &Job, sink: &mut Sink) -> Result<bool> {
        let Some(unread) = self.look(job)? else { return Ok(false) };
        self.read_to(unread.span.end, sink)?;
        Ok(unread.is_final || self.has_all_matches())
    }

    /// `None` while the log has not reached the start of the selection.
    pub(super) fn look(&mut self, job: &Job) -> Result<Option<Unread>> {
        self.may_grow = job.is_running() || job.state.has_survivors;
        if self.was_running && !job.is_running() || self.source.log.is_outdated() {
            // The recorded end may tell of a gap that the disk had no room to publish.
            self.source = Source::open(job, self.stream, self.reading)?;
            self.was_running = job.is_running();
        }
        let (source, archive) = (&self.source, self.source.archive());
        self.available = source.log.span()?;
        let reader = match &mut self.reader {
            Some(reader) => reader,
            none => {
                let start = self.selection.start(source, self.available.clone())?;
                self.read = start.map_or(self.available.end..self.available.end, |at| at..at);
                let Some(start) = start else { return Ok(None) };
                none.insert(Reader::new(self.reading, archive, start)?)
            }
        };
        let mut span = self.read.start..self.available.end.max(self.read.start);
        if job.is_running() && !matches!(reader, Reader::Raw) {
            span.end = source.log.settled_end(archive, span.clone())?;
        }
        let (end, is_final) = self.selection.end(source, span, self.reading)?;
        Ok(Some(Unread { span: self.read.end..end.max(self.read.end), is_final }))
    }

    fn read_to(&mut self, end: Offset, sink: &mut Sink) -> Result<()> {
        let Some(reader) = &mut self.reader else { return Ok(()) };
        let (source, archive) = (&self.source, self.source.archive());
        let fresh = self.read.end..end;
        self.read.end = fresh.end;
        match reader {
            Reader::Raw => xjob_text::read_raw(source.unmasked(), fresh, &mut |raw| {
                if let Raw::Gap(gap) = raw {
                    self.read.end = self.read.end.max(gap.end);
                }
                sink(source, raw.into())
            })?,
            Reader::Clean(reader) => {
                reader.read_to(archive, fresh.end, &mut |clean| sink(source, clean.into()))?;
            }
            Reader::WholeLines(reader) => {
                reader.read_to(archive, fresh.end, &mut |found| sink(source, found.into()))?;
            }
            Reader::Search(searching) => {
                let (search, masking) = &mut **searching;
                masking.reach(fresh.end);
                search.read_to(source.unmasked(), fresh.end, &mut |found| {
                    masking.pass(source, found, &mut |found| sink(source, found.into()))
                })?;
            }
        }
        Ok(())
    }
}

impl<'p> Reader<'p> {
    fn new(reading: Reading<'p>, archive: &dyn Archive, start: Offset) -> io::Result<Self> {
        Ok(match reading {
            Reading::Raw => Self::Raw,
            Reading::Clean => Self::Clean(CleanReader::new(start).into()),
            Reading::Lines => Self::Clean(CleanReader::new(start).line_by_line().into()),
            Reading::WholeLines => {
                Self::WholeLines(LineReader::new(start, archive.line_at(start)?).into())
            }
            Reading::Search(pattern) => {
                let search = Search::new(pattern, start, archive.line_at(start)?);
                Self::Search((search, Masking::new(pattern)).into())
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
