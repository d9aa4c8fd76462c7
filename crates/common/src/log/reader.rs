//! Reading a log that may still be growing, and losing its middle to the cap.

use super::masks::Masks;
use super::{Checkpoints, Stream, gap};
use crate::time::Timestamp;
use crate::{Context, ErrorKind, Job, JobDir, Result};
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use xjob_sys::files::AtOffset;
use xjob_text::{Archive, Gap, LineNumber, Offset, Piece, Raw, Secrecy, Secrets, Span};

/// How far back from a line's end, or from the log's, its secrets are looked for.
const SECRETS_REACH: u64 = 1 << 20;
const LONGEST_SUSPECT: u64 = 64 << 10;

/// As an [`Archive`] it gives a `*` for each byte of a secret, unless it is [`Log::unmasked`].
pub struct Log {
    file: Arc<File>,
    dir: JobDir,
    started_at: Timestamp,
    /// The gap as known when the job had ended.
    recorded_gap: Option<Gap>,
    /// A supervisor may still write it, so the gap may grow.
    is_live: bool,
    masks: Masks,
    is_masked: bool,
    /// The path of the decoded log that the job may yet begin, since it had printed nothing.
    awaited: Option<PathBuf>,
}

impl Log {
    /// The job's output as UTF-8.
    pub fn open(job: &Job) -> Result<Self> {
        let decoded = job.dir.decoded();
        let is_live = job.is_running() || job.state.has_survivors;
        // This is read first, since the decoded log is made before any output is stored.
        let is_undecided =
            is_live && job.open_log().and_then(|it| it.metadata()).is_ok_and(|it| it.len() == 0);
        if job.is_decoded()? {
            return Self::stored(job, File::open(decoded.log()).map(Arc::new), decoded, true);
        }
        let log = Self::stored(job, job.open_log(), job.dir.clone(), true)?;
        Ok(Self { awaited: is_undecided.then(|| decoded.log()), ..log })
    }

    /// The bytes that the job wrote, with no secret masked.
    pub fn exact(job: &Job) -> Result<Self> {
        Self::stored(job, job.open_log(), job.dir.clone(), !job.is_decoded()?).map(Self::unmasked)
    }

    /// The job has begun a decoded log since this one was opened. Until it is opened anew, it is empty.
    pub fn is_outdated(&self) -> bool {
        self.awaited.as_ref().is_some_and(|decoded| decoded.exists())
    }

    /// `is_recorded` says that the offsets in the job's state are this log's.
    fn stored(
        job: &Job,
        file: io::Result<Arc<File>>,
        dir: JobDir,
        is_recorded: bool,
    ) -> Result<Self> {
        if file.is_err() && !dir.exists() {
            return Err(crate::job::missing(&dir));
        }
        // A lack of descriptors or a failing disk says nothing against the record.
        let is_lasting = file.as_ref().is_err_and(crate::store::is_absence);
        let kind = if is_lasting { ErrorKind::BadRecord } else { ErrorKind::Io };
        let file = file.context(kind, || format!("cannot open the log of job {}", job.id()))?;
        let is_live = job.is_running() || job.state.has_survivors;
        let mut gap = if is_live { None } else { gap::read(&dir.gap())? };
        if let Some(end) = job.status().end().filter(|_| is_recorded) {
            gap = gap.or(end.gap);
            let stored = Offset(file.metadata()?.len());
            if !is_live && gap.map_or(stored, |gap| gap.end.max(stored)) < end.log_end {
                // The machine went down before the end of the log reached the disk.
                let start = gap.map_or(stored, |gap| gap.start);
                gap = Some(Gap { start, end: end.log_end, lines: gap.map_or(0, |gap| gap.lines) });
            }
        }
        // They are opened now, since the job may be collected while its log is being read.
        let masks = match job.status().end().is_some_and(|end| end.has_no_secrets) {
            true => Masks::none(dir.clone()),
            false => Masks::new(dir.clone(), is_live),
        };
        if masks.exist().is_err() && !dir.exists() {
            return Err(crate::job::missing(&dir));
        }
        Ok(Self {
            masks,
            is_masked: true,
            awaited: None,
            file,
            dir,
            started_at: job.spec.started_at,
            recorded_gap: gap,
            is_live,
        })
    }

    /// For a stream of the exact bytes, or for a search, whose results must then be masked.
    #[must_use]
    pub fn unmasked(self) -> Self {
        Self { is_masked: false, ..self }
    }

    pub fn first_secret_in(&self, span: Span) -> io::Result<Option<Offset>> {
        let mut first = None;
        self.masks.each_in(span, |part, _| {
            first = Some(part.start);
            false
        })?;
        Ok(first)
    }

    /// The gap, if records of secrets may have been freed with it.
    pub fn gap_in_masks(&self) -> io::Result<Option<Gap>> {
        Ok(if self.masks.exist()? { self.gap()? } else { None })
    }

    /// Masks a marker's line, which ends at `end`, by the values that the log holds there.
    pub fn mask_quote(&self, line: &str, end: Offset) -> io::Result<String> {
        let mut places: Vec<Span> = Vec::new();
        self.masks.each_in(Offset(end.0.saturating_sub(SECRETS_REACH))..end, |part, _| {
            match places.last_mut().filter(|last| last.end >= part.start) {
                Some(last) => last.end = last.end.max(part.end),
                None => places.push(part),
            }
            true
        })?;
        let mut secrets = Secrets::default();
        for place in places {
            let mut value = vec![0; (place.end - place.start) as usize];
            let length = self.file.read_at(&mut value, place.start.0)?;
            secrets.add(&value[..length]);
        }
        Ok(secrets.mask_quote(line))
    }

    /// How much of `span` a reader may take while the job runs. That leaves out a half-written
    /// character, escape sequence or secret at its end.
    pub fn settled_end(&self, archive: &dyn Archive, span: Span) -> io::Result<Offset> {
        let mut end = xjob_text::settled_end(archive, span.clone())?;
        let mut suspects = Vec::new();
        let ending = Offset(end.0.saturating_sub(LONGEST_SUSPECT)).max(span.start)..end;
        self.masks.each_in(ending, |part, secrecy| {
            suspects.extend((secrecy == Secrecy::Suspect).then_some(part));
            true
        })?;
        while let Some(last) = suspects.pop().filter(|last| last.end >= end) {
            end = last.start;
        }
        Ok(end)
    }

    pub fn path(&self) -> PathBuf {
        self.dir.log()
    }

    pub fn gap(&self) -> io::Result<Option<Gap>> {
        let latest = if self.is_live { gap::read(&self.dir.gap())? } else { None };
        Ok(latest.or(self.recorded_gap))
    }

    /// All that the job has written so far, kept or not.
    pub fn span(&self) -> io::Result<Span> {
        let stored = Offset(self.file.metadata()?.len());
        if self.is_outdated() {
            return Ok(Span::default());
        }
        Ok(Offset::ZERO..self.gap()?.map_or(stored, |gap| gap.end.max(stored)))
    }

    pub fn checkpoints(&self) -> io::Result<Checkpoints> {
        let gap_start = self.gap()?.map_or(Offset::ZERO, |gap| gap.start);
        Checkpoints::open(&self.dir.checkpoints(), self.started_at, gap_start)
    }

    /// Where a line starts, or `end` if that comes first.
    pub fn line_start(&self, line: LineNumber, end: Offset) -> io::Result<Offset> {
        let near = self.checkpoints()?.before_line(line)?.offset.min(end);
        let from = self
            .gap()?
            .filter(|gap| (gap.start..gap.end).contains(&near))
            .map_or(near, |gap| gap.start);
        xjob_text::skip_lines(self, from..end, line.0.saturating_sub(self.line_at(from)?.0))
    }
}

impl Archive for Log {
    fn read_at(&self, at: Offset, buffer: &mut [u8]) -> io::Result<Piece> {
        let length = self.file.read_at(buffer, at.0)?;
        if self.is_masked && length > 0 {
            self.masks.each_in(at..at + length as u64, |part, _| {
                buffer[(part.start - at) as usize..(part.end - at) as usize].fill(b'*');
                true
            })?;
        }
        // A gap is published before its bytes are freed, so asking afterwards misses none.
        Ok(match self.gap()? {
            Some(gap) if (gap.start..gap.end).contains(&at) => Piece::Gap(gap),
            _ if length == 0 => Piece::End,
            Some(gap) if at < gap.start => {
                Piece::Bytes((length as u64).min(gap.start - at) as usize)
            }
            _ => Piece::Bytes(length),
        })
    }

    fn gap(&self) -> io::Result<Option<Gap>> {
        Log::gap(self)
    }

    fn line_at(&self, at: Offset) -> io::Result<LineNumber> {
        if at == Offset::ZERO {
            return Ok(LineNumber::FIRST);
        }
        // The gap's lines are counted as a whole, so counting cannot start inside it or enter it
        // halfway. That can still happen if the gap appears meanwhile, but only once, since its
        // start never moves.
        let count = || {
            let checkpoints = self.checkpoints()?;
            let (mut from, _) = checkpoints.at(at)?;
            if let Some(gap) =
                self.gap()?.filter(|gap| gap.start < from.offset && from.offset < gap.end)
            {
                (from, _) = checkpoints.at(gap.start)?;
            }
            let mut line = Some(from.line);
            xjob_text::read_raw(self, from.offset..at, &mut |raw| {
                let lines = match raw {
                    Raw::Bytes { bytes, .. } => Some(xjob_text::count_lines(bytes)),
                    Raw::Gap(missed) => {
                        missed.lines.map(|lines| if missed.end <= at { lines } else { 0 })
                    }
                };
                line = line.zip(lines).map(|(line, lines)| line + lines);
                Ok(())
            })?;
            io::Result::Ok(line)
        };
        let line = (0..3).find_map(|_| count().transpose());
        line.ok_or_else(|| io::Error::other("the record of the log's gap keeps changing"))?
    }
}

/// The stdout or the stderr of a split job. Its lines are numbered by themselves.
pub struct OneStream {
    log: Log,
    stream: Stream,
    /// The last answer of `line_at`, from which a later offset is counted on.
    counted: Mutex<(Offset, LineNumber)>,
}

impl OneStream {
    pub fn new(log: Log, stream: Stream) -> Self {
        Self { counted: Mutex::new((Offset::ZERO, LineNumber::FIRST)), log, stream }
    }
}

impl Archive for OneStream {
    fn read_at(&self, at: Offset, buffer: &mut [u8]) -> io::Result<Piece> {
        // A checkpoint is written before its bytes, so the length is taken before the checkpoints.
        let end = self.log.span()?.end;
        let (checkpoint, next) = self.log.checkpoints()?.at(at)?;
        let until = next.map_or(end, |next| next.min(end));
        let wanted = if checkpoint.stream == self.stream { until - at } else { 1 };
        let length = wanted.clamp(1, buffer.len().max(1) as u64) as usize;
        Ok(match self.log.read_at(at, buffer.get_mut(..length).unwrap_or_default())? {
            Piece::Bytes(_) if until <= at => Piece::End,
            Piece::Bytes(_) if checkpoint.stream != self.stream => {
                let gap_ahead = self.log.gap()?.map(|gap| gap.start).filter(|&start| start > at);
                Piece::Hidden { until: gap_ahead.map_or(until, |start| start.min(until)) }
            }
            piece => piece,
        })
    }

    fn gap(&self) -> io::Result<Option<Gap>> {
        self.log.gap()
    }

    fn line_at(&self, at: Offset) -> io::Result<LineNumber> {
        let mut counted = self.counted.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let (from, mut line) =
            if counted.0 <= at { *counted } else { (Offset::ZERO, LineNumber::FIRST) };
        xjob_text::read_raw(self, from..at, &mut |raw| {
            if let Raw::Bytes { bytes, .. } = raw {
                line = line + xjob_text::count_lines(bytes);
            }
            Ok(())
        })?;
        *counted = (at, line);
        Ok(line)
    }
}
