//! Writing a log within its cap and the free disk space. It never fails and never holds the job
//! up: what cannot be kept becomes part of the gap, which is counted.

use super::checkpoints::RECORD_BYTES;
use super::masks::MaskWriter;
use super::{Checkpoint, Checkpoints, Stream, gap};
use crate::time::Timestamp;
use crate::units::Size;
use crate::{JobDir, store};
use std::fs::File;
use std::io;
use xjob_sys::Ignore;
use xjob_sys::files::AtOffset;
use xjob_text::{Gap, LineNumber, Offset, Secrets, count_lines};

const CHECKPOINT_SPACING: u64 = 256 << 10;
const DISK_KEPT_FREE: u64 = 256 << 20;
const DISK_CHECK_SPACING: u64 = 16 << 20;
/// What is kept of each end however full the disk is, and at most when it is nearly full.
const LEAST_END: u64 = 8 << 10;
const LOW_DISK_END: u64 = 1 << 20;
/// The most that is given up at once beyond the excess, so that the loop stays responsive.
const LARGEST_TRIM: u64 = 4 << 20;
/// Only whole blocks can be freed. No common file system has larger ones.
const BLOCK: u64 = 64 << 10;

/// A place up to which a log has been written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct LogPosition {
    end: Offset,
    line: LineNumber,
}

pub struct LogWriter {
    file: File,
    dir: JobDir,
    started_at: Timestamp,
    end: Offset,
    line: LineNumber,
    /// The gap starts at about this offset, and at most `tail_limit` bytes follow it.
    head_limit: u64,
    tail_limit: u64,
    next_disk_check: Offset,
    gap: Option<Gap>,
    gap_file: Option<File>,
    can_free: bool,
    /// The newest bytes of the gap, when they were never written. They are tried again at the end.
    unwritten: Vec<u8>,
    checkpoint: Checkpoint,
    checkpoint_file: Option<File>,
    checkpoint_count: u64,
    masks: MaskWriter,
    /// Output before this offset may hold a secret whose place could not be recorded.
    masked_from: Offset,
}

impl LogWriter {
    pub fn new(file: File, dir: JobDir, started_at: Timestamp, cap: Size) -> Self {
        // The newest output is what a reader of an endless job wants.
        let head_limit = cap.0 / 4;
        Self {
            masks: MaskWriter::new(dir.clone()),
            masked_from: Offset::ZERO,
            file,
            dir,
            started_at,
            end: Offset::ZERO,
            line: LineNumber::FIRST,
            head_limit,
            tail_limit: cap.0 - head_limit,
            next_disk_check: Offset(LEAST_END),
            gap: None,
            gap_file: None,
            can_free: true,
            unwritten: Vec::new(),
            checkpoint: Checkpoint::implied(started_at),
            checkpoint_file: None,
            checkpoint_count: 0,
        }
    }

    /// Makes this the writer of the job's decoded log, and returns the writer of the exact bytes.
    /// Call it before the first output, since a reader that sees any looks for that log only once.
    pub fn begin_decoding(&mut self) -> io::Result<Self> {
        let dir = self.dir.decoded();
        store::create_one_folder(dir.path())?;
        self.resume_decoding()
    }

    /// The same, for a decoded log that an earlier supervisor has begun.
    pub fn resume_decoding(&mut self) -> io::Result<Self> {
        let dir = self.dir.decoded();
        let (file, cap) = (store::open(&dir.log())?, Size(self.head_limit + self.tail_limit));
        let mut decoded = Self::new(file, dir, self.started_at, cap);
        decoded.keep_secret(self.secrets());
        Ok(std::mem::replace(self, decoded))
    }

    pub fn position(&self) -> LogPosition {
        LogPosition { end: self.end, line: self.line }
    }

    /// Whether the log on disk is that long. After a power cut it may not be.
    pub fn reaches(&self, position: LogPosition) -> io::Result<bool> {
        let gap_end = gap::read(&self.dir.gap())?.map_or(Offset::ZERO, |gap| gap.end);
        Ok(gap_end.max(Offset(self.file.metadata()?.len())) >= position.end)
    }

    /// Goes on with an earlier supervisor's log. What that wrote after `position` is given up.
    pub fn resume(&mut self, LogPosition { end, line }: LogPosition) -> io::Result<()> {
        let stored = gap::read(&self.dir.gap())?;
        self.gap =
            stored.filter(|gap| gap.start < end).map(|it| Gap { end: it.end.min(end), ..it });
        (self.end, self.line) = (end, line);
        store::set_length(&self.file, end.0)?;
        if stored.is_some() {
            self.publish_gap()?;
        }
        let gap_start = self.gap.map_or(Offset::ZERO, |gap| gap.start);
        (self.checkpoint_count, self.checkpoint) =
            Checkpoints::open(&self.dir.checkpoints(), self.started_at, gap_start)?.before(end)?;
        let checkpoints = self.checkpoint_file.insert(store::open(&self.dir.checkpoints())?);
        store::set_length(checkpoints, self.checkpoint_count * RECORD_BYTES)?;
        self.masks.resume(end)
    }

    /// The first bytes of the log, which may be a byte order mark.
    pub fn first_bytes(&self, length: u64) -> Vec<u8> {
        self.read(Offset::ZERO, length)
    }

    /// What has been stored of a last line that has no end yet, and its stream.
    pub fn unfinished_line(&self) -> (Stream, Vec<u8>) {
        let from = Offset(self.end.0.saturating_sub(4096));
        let from = self.gap.map_or(from, |gap| gap.end.max(from));
        let mut tail = self.read(from, self.end - from);
        tail.drain(..memchr::memrchr(b'\n', &tail).map_or(0, |at| at + 1));
        (self.checkpoint.stream, tail)
    }

    pub fn end(&self) -> Offset {
        self.end
    }

    pub fn gap(&self) -> Option<Gap> {
        self.gap
    }

    /// From now on, readers mask these values too.
    pub fn keep_secret(&mut self, secrets: &Secrets) {
        self.masks.include(secrets);
    }

    /// Whether readers have nothing to mask in what has been stored so far.
    pub fn has_no_secrets(&self) -> bool {
        self.masks.is_empty()
    }

    pub fn secrets(&self) -> &Secrets {
        self.masks.secrets()
    }

    /// For text that was taken from the output, and may break off inside a value as that does.
    pub fn mask_quote(&self, text: &str) -> String {
        let mut secrets = self.secrets().clone();
        self.masks.suspects().for_each(|start| secrets.add(start));
        secrets.mask_quote(text)
    }

    pub fn append(&mut self, stream: Stream, bytes: &[u8]) {
        if self.end + bytes.len() as u64 > self.next_disk_check {
            self.fit_to_disk();
        }
        self.write_checkpoint(stream);
        // Output after a gap that readers cannot know of would show them zeroes as output.
        let may_write = self.can_free && (self.unwritten.is_empty() || self.publish_gap().is_ok());
        let lines = count_lines(bytes);
        let is_masked = self.masks.record(stream, self.end, bytes).is_ok();
        if !is_masked {
            self.masked_from = self.end + bytes.len() as u64;
        }
        if may_write && is_masked && store::write_at(&self.file, self.end.0, bytes).is_ok() {
            self.unwritten.clear();
            self.advance(bytes, lines);
            self.trim();
        } else {
            self.drop_output(bytes, lines);
        }
    }

    fn advance(&mut self, bytes: &[u8], lines: u64) {
        self.end += bytes.len() as u64;
        self.line = self.line + lines;
    }

    /// Stores the end of the output if it could not be stored when it came.
    pub fn flush(&mut self) {
        let Some(gap) = self.gap.filter(|_| !self.unwritten.is_empty()) else { return };
        let start = Offset(self.end.0 - self.unwritten.len() as u64);
        if start >= self.masked_from
            && store::write_at(&self.file, start.0, &self.unwritten).is_ok()
        {
            let lines = gap.lines.saturating_sub(count_lines(&self.unwritten));
            self.gap = Some(Gap { end: start, lines, ..gap }).filter(|gap| gap.start < gap.end);
            self.unwritten.clear();
            self.publish_gap().ignore("the state repeats the gap");
        }
    }

    /// Overwrites the text from `start` on, as far as it has been kept. That is a command's echo.
    pub fn blot_out_from(&mut self, start: Offset) {
        const LONGEST_ECHO: u64 = 1 << 20;
        let start = start.max(Offset(self.end.0.saturating_sub(LONGEST_ECHO)));
        let start = self.gap.map_or(start, |gap| gap.end.max(start));
        let mut echo = self.read(start, self.end - start);
        xjob_text::blot_out(&mut echo);
        xjob_text::blot_out(&mut self.unwritten);
        store::write_at(&self.file, start.0, &echo)
            .ignore("these bytes have their room on the disk");
    }

    /// Call it when the command has ended, and its output has been taken in.
    pub fn finish(&mut self) {
        self.masks.finish();
    }

    fn write_checkpoint(&mut self, stream: Stream) {
        let last = self.checkpoint;
        let time = last.time_for(Timestamp::now());
        if stream == last.stream && time == last.time && self.end - last.offset < CHECKPOINT_SPACING
        {
            return;
        }
        let checkpoint = Checkpoint { offset: self.end, line: self.line, time, stream };
        if self.checkpoint_file.is_none() {
            self.checkpoint_file = store::open(&self.dir.checkpoints()).ok();
        }
        let place = self.checkpoint_count * RECORD_BYTES;
        if let Some(file) = &self.checkpoint_file
            && store::write_at(file, place, checkpoint.record().as_bytes()).is_ok()
        {
            self.checkpoint = checkpoint;
            self.checkpoint_count += 1;
        }
    }

    /// Stops the log from growing once the disk is nearly full.
    fn fit_to_disk(&mut self) {
        let Ok(free) = fs2::available_space(self.dir.path()) else { return };
        let spare = free.saturating_sub(DISK_KEPT_FREE);
        self.next_disk_check = self.end + (spare / 2).clamp(LOW_DISK_END, DISK_CHECK_SPACING);
        if spare < LOW_DISK_END {
            let little = (free / 16).clamp(LEAST_END, LOW_DISK_END);
            let tail = self.gap.map_or(0, |gap| self.end - gap.end);
            self.head_limit = self.head_limit.min(self.end.0.max(little));
            self.tail_limit = self.tail_limit.min(tail.max(little));
            // Claims the gap record's block while there may still be one.
            self.publish_gap().ignore("the state repeats the gap");
        }
    }

    fn trim(&mut self) {
        let tail_start = self.gap.map_or(Offset(self.head_limit), |gap| gap.end);
        if self.end - tail_start <= self.tail_limit {
            return;
        }
        let keep = self.tail_limit - (self.tail_limit / 4).min(LARGEST_TRIM);
        let new_tail = self.line_start_near(Offset(self.end.0 - keep), keep / 4);
        let start = self.gap.map_or_else(|| self.head_end(), |gap| gap.start);
        let before = self.gap;
        self.widen_gap(start, new_tail);
        if self.publish_gap().is_err() {
            // Bytes that readers do not know to be gone must stay.
            self.gap = before;
        } else {
            self.free_gap();
        }
    }

    /// The end of a line just before the head's limit, or that limit.
    fn head_end(&self) -> Offset {
        let reach = (self.head_limit / 4).min(4096);
        let from = Offset(self.head_limit - reach);
        memchr::memrchr(b'\n', &self.read(from, reach))
            .map_or(from + reach, |at| from + (at as u64 + 1))
    }

    fn line_start_near(&self, from: Offset, reach: u64) -> Offset {
        memchr::memchr(b'\n', &self.read(from, reach.min(4096)))
            .map_or(from, |at| from + (at as u64 + 1))
    }

    fn read(&self, from: Offset, length: u64) -> Vec<u8> {
        let mut bytes = vec![0; length as usize];
        let read = self.file.read_at(&mut bytes, from.0).unwrap_or(0);
        bytes.truncate(read);
        bytes
    }

    /// Makes the gap reach `end`, counting the stored lines that it takes in.
    fn widen_gap(&mut self, start: Offset, end: Offset) {
        let mut gap = self.gap.unwrap_or(Gap { start, end: start, lines: 0 });
        while gap.end < end {
            let length = (end - gap.end).min(BLOCK);
            gap.lines += count_lines(&self.read(gap.end, length));
            gap.end += length;
        }
        self.gap = Some(gap);
    }

    fn drop_output(&mut self, bytes: &[u8], lines: u64) {
        // The first loss gives up a little more, to make room for the gap's record and the end.
        let start = Offset(self.end.0.saturating_sub(2 * LEAST_END).max(self.end.0.min(LEAST_END)));
        self.widen_gap(start, self.end);
        self.advance(bytes, lines);
        self.gap = self.gap.map(|gap| Gap { end: self.end, lines: gap.lines + lines, ..gap });
        self.unwritten.extend_from_slice(&bytes[bytes.len().saturating_sub(LEAST_END as usize)..]);
        self.unwritten.drain(..self.unwritten.len().saturating_sub(LEAST_END as usize));
        self.publish_gap().ignore("the state repeats the gap");
        if let Some(gap) = self.gap {
            // Nothing follows the gap, so shortening the file frees it on any file system.
            store::set_length(&self.file, gap.start.0).ignore("the bytes only take up room");
        }
    }

    fn publish_gap(&mut self) -> io::Result<()> {
        let file = match self.gap_file.take() {
            Some(file) => file,
            None => store::open(&self.dir.gap())?,
        };
        gap::publish(self.gap_file.insert(file), self.gap.as_ref())
    }

    fn free_gap(&mut self) {
        let Some(gap) = self.gap else { return };
        let freed = store::punch_hole(&self.file, gap.start.0..gap.end.0);
        self.can_free = !freed.is_err_and(|error| error.kind() == io::ErrorKind::Unsupported);
        self.masks.free(gap).ignore("the records only take up room");
        if let Some(file) = &self.checkpoint_file
            && self.checkpoint_count * RECORD_BYTES > BLOCK
        {
            Checkpoints::open(&self.dir.checkpoints(), self.started_at, gap.start)
                .and_then(|records| records.bytes_within(gap))
                .and_then(
                    |bytes| if bytes.is_empty() { Ok(()) } else { store::punch_hole(file, bytes) },
                )
                .ignore("the records only take up room");
        }
    }
}
