//! Shares a large search between threads, and passes on what they find in order.

use super::scanner::Scanner;
use super::{Found, LineText, Pattern, Query, Search, Sink};
use crate::{Archive, LineNumber, Offset, Piece, Span};
use memchr::memchr;
use std::ops::Range;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::{io, mem, thread};

const SEGMENT: u64 = 2 << 20;
const FEWEST_SEGMENTS: u64 = 4;
const MOST_THREADS: usize = 8;
/// With `BATCHES_AHEAD`, bounds what a thread holds for a slow reader.
const BATCH_BYTES: usize = 256 * 1024;
const BATCHES_AHEAD: usize = 12;

pub struct Plan {
    /// Each is just after a newline, so a search can begin there knowing nothing of what precedes.
    line_starts: Vec<Offset>,
    threads: usize,
}

impl Plan {
    /// `None` if the search is small, or if what it shows of a line depends on other lines.
    pub fn new(query: &Query, archive: &dyn Archive, span: Span) -> io::Result<Option<Self>> {
        let segments = (span.end - span.start) / SEGMENT;
        if segments < FEWEST_SEGMENTS || query.has_context() || query.max_count.is_some() {
            return Ok(None);
        }
        let threads = thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
        if threads == 1 {
            return Ok(None);
        }
        let mut line_starts = Vec::new();
        let mut probe = [0; 2048];
        let mut at = span.start;
        while span.end - at > probe.len() as u64 {
            match archive.read_at(at, &mut probe)? {
                Piece::Bytes(len) => {
                    let newline = memchr(b'\n', &probe[..len.min(probe.len())]);
                    line_starts.extend(newline.map(|newline| at + (newline as u64 + 1)));
                }
                Piece::Gap(gap) => at = at.max(gap.end),
                Piece::Hidden { .. } => {}
                Piece::End => break,
            }
            at += SEGMENT;
        }
        Ok((line_starts.len() > 2).then_some(Self { line_starts, threads }))
    }

    fn segments(&self) -> impl Iterator<Item = Span> {
        self.line_starts.windows(2).map(|pair| pair[0]..pair[1])
    }
}

/// Results on their way to the main thread. Lines count from 0 in each segment, up to a gap.
#[derive(Default)]
struct Batch {
    entries: Vec<Entry>,
    text: String,
}

enum Entry {
    Short { line: LineNumber, offset: Offset, text: Range<usize> },
    Long { line: LineNumber, span: Span },
    Gap(crate::Missed),
    SegmentEnd { next_line: LineNumber, matched_lines: u64, position: Offset },
}

impl Batch {
    fn push(&mut self, found: Found) {
        self.entries.push(match found {
            Found::Match { line, offset, text: LineText::Short(text) } => {
                let start = self.text.len();
                self.text.push_str(text);
                Entry::Short { line, offset, text: start..self.text.len() }
            }
            Found::Match { line, text: LineText::Long(span), .. } => Entry::Long { line, span },
            Found::Gap(gap) => Entry::Gap(gap),
            Found::Context { .. } | Found::Separator => return,
        });
    }

    fn is_full(&self) -> bool {
        self.text.len() + self.entries.len() * size_of::<Entry>() >= BATCH_BYTES
    }
}

impl Search<'_> {
    /// Searches as much of the plan as it can, and leaves the search ready to go on from there.
    pub(super) fn read_in_parallel(
        &mut self,
        archive: &dyn Archive,
        plan: &Plan,
        sink: &mut Sink,
    ) -> io::Result<()> {
        let Some(&start) = plan.line_starts.first() else { return Ok(()) };
        self.read_in_order(archive, start, sink)?;
        let pattern = self.pattern;
        thread::scope(|scope| {
            let mut queues = Vec::new();
            for first in 0..plan.threads {
                let (sender, receiver) = sync_channel(BATCHES_AHEAD);
                let segments = plan.segments().skip(first).step_by(plan.threads);
                let work = move || {
                    if let Err(error) = search_segments(pattern, archive, segments, &sender) {
                        // This fails only if the main thread has stopped listening.
                        drop(sender.send(Err(error)));
                    }
                };
                if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                    return Ok(());
                }
                queues.push(receiver);
            }
            for (segment, queue) in plan.segments().zip(queues.iter().cycle()) {
                // The gap has grown over the segment's start, so it is no line start any more.
                if self.splitter.position() != segment.start {
                    break;
                }
                self.relay_segment(queue, sink)?;
            }
            Ok(())
        })
    }

    fn relay_segment(
        &mut self,
        queue: &Receiver<io::Result<Batch>>,
        sink: &mut Sink,
    ) -> io::Result<()> {
        let mut base = self.scanner.line.0;
        loop {
            let batch = queue.recv().map_err(io::Error::other)??;
            for entry in batch.entries {
                sink(match entry {
                    Entry::Short { line, offset, text } => Found::Match {
                        line: line + base,
                        offset,
                        text: LineText::Short(&batch.text[text]),
                    },
                    Entry::Long { line, span } => Found::Match {
                        line: line + base,
                        offset: span.start,
                        text: LineText::Long(span),
                    },
                    Entry::Gap(gap) => {
                        base = 0;
                        Found::Gap(gap)
                    }
                    Entry::SegmentEnd { next_line, matched_lines, position } => {
                        self.scanner.line = next_line + base;
                        self.scanner.matched_lines += matched_lines;
                        self.splitter.jump_to(position);
                        return Ok(());
                    }
                })?;
            }
        }
    }
}

fn search_segments(
    pattern: &Pattern,
    archive: &dyn Archive,
    segments: impl Iterator<Item = Span>,
    sender: &SyncSender<io::Result<Batch>>,
) -> io::Result<()> {
    // Threads that share a regex contend for its cache.
    let pattern = pattern.clone();
    let mut search = Search::new(&pattern, Offset::ZERO, LineNumber(0));
    let mut batch = Batch::default();
    let send = |batch: &mut Batch| {
        sender.send(Ok(mem::take(batch))).map_err(|_| io::Error::from(io::ErrorKind::BrokenPipe))
    };
    for segment in segments {
        search.splitter.jump_to(segment.start);
        search.scanner = Scanner::new(&pattern, LineNumber(0));
        search.read_in_order(archive, segment.end, &mut |found| {
            batch.push(found);
            if batch.is_full() { send(&mut batch) } else { Ok(()) }
        })?;
        batch.entries.push(Entry::SegmentEnd {
            next_line: search.scanner.line,
            matched_lines: search.matched_lines(),
            position: search.splitter.position(),
        });
        send(&mut batch)?;
    }
    Ok(())
}
