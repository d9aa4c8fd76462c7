//! Reads an archive's exact bytes, forwards or backwards, in flat memory.

use crate::newlines::to_usize;
use crate::{Archive, Gap, Missed, Offset, Piece, Span};
use std::io;
use std::ops::ControlFlow::{self, Break, Continue};

/// Reads start small and double, so that a short look costs little.
const FIRST_READ: usize = 4 * 1024;
/// Small enough to stay in the processor's cache through several passes.
pub const LARGEST_READ: usize = 128 * 1024;
const CACHE_LINE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Raw<'a> {
    Bytes {
        offset: Offset,
        bytes: &'a [u8],
    },
    /// It may reach past the end of the span being read.
    Gap(Missed),
}

/// Passes the span's bytes and gap to `sink`, in order.
pub fn read_raw(
    archive: &dyn Archive,
    span: Span,
    sink: &mut dyn FnMut(Raw) -> io::Result<()>,
) -> io::Result<()> {
    let mut reader = RawReader::new(span.start);
    while let Some(raw) = reader.next(archive, span.end)? {
        sink(raw)?;
    }
    Ok(())
}

pub struct RawReader {
    pub position: Offset,
    buffer: Vec<u8>,
}

impl RawReader {
    pub fn new(position: Offset) -> Self {
        Self { position, buffer: Vec::new() }
    }

    pub fn next(&mut self, archive: &dyn Archive, end: Offset) -> io::Result<Option<Raw<'_>>> {
        let grown =
            (self.buffer.len().saturating_sub(CACHE_LINE) * 2).clamp(FIRST_READ, LARGEST_READ);
        while self.position < end {
            let offset = self.position;
            let wanted = grown.min(to_usize(end - offset));
            if self.buffer.len() < wanted + CACHE_LINE {
                self.buffer.resize(wanted + CACHE_LINE, 0);
            }
            // The kernel copies faster between addresses that are aligned alike.
            let start = (offset.0 as usize).wrapping_sub(self.buffer.as_ptr().addr()) % CACHE_LINE;
            match archive.read_at(offset, &mut self.buffer[start..start + wanted])? {
                Piece::End | Piece::Bytes(0) => break,
                Piece::Bytes(len) => {
                    let bytes = &self.buffer[start..start + len.min(wanted)];
                    self.position += bytes.len() as u64;
                    return Ok(Some(Raw::Bytes { offset, bytes }));
                }
                Piece::Hidden { until } => self.position = until.clamp(offset + 1, end),
                Piece::Gap(gap) => {
                    self.position = gap.end.max(offset + 1);
                    return Ok(Some(Raw::Gap(gap.missed_from(offset))));
                }
            }
        }
        Ok(None)
    }
}

/// Visits the span's pieces from last to first, until `visit` breaks.
pub fn read_backwards<T>(
    archive: &dyn Archive,
    span: Span,
    mut visit: impl FnMut(Raw) -> ControlFlow<T>,
) -> io::Result<Option<T>> {
    let mut end = span.end;
    let mut step = FIRST_READ;
    let mut reader = RawReader::new(end);
    let (mut window, mut runs) = (Vec::new(), Vec::new());
    while span.start < end {
        let start = Offset(end.0.saturating_sub(step as u64)).max(span.start);
        let mut last_gap = None;
        window.clear();
        reader.position = start;
        while let Some(raw) = reader.next(archive, end)? {
            match raw {
                Raw::Bytes { offset, bytes } => {
                    runs.push((offset, window.len()..window.len() + bytes.len()));
                    window.extend_from_slice(bytes);
                }
                // What precedes the gap is read by the next step.
                Raw::Gap(Missed { gap, .. }) => {
                    runs.clear();
                    last_gap = Some(gap.missed_from(span.start));
                }
            }
        }
        let pieces =
            runs.drain(..).rev().map(|(offset, run)| Raw::Bytes { offset, bytes: &window[run] });
        for raw in pieces.chain(last_gap.map(Raw::Gap)) {
            match visit(raw) {
                Break(found) => return Ok(Some(found)),
                Continue(()) => {}
            }
        }
        end = last_gap.map_or(start, |gap| gap.start.min(Offset(end.0 - 1)));
        step = (step * 2).min(LARGEST_READ);
    }
    Ok(None)
}

/// The gap that `at` lies in, if any.
pub fn gap_at(archive: &dyn Archive, at: Offset) -> io::Result<Option<Gap>> {
    Ok(match archive.read_at(at, &mut [0])? {
        Piece::Gap(gap) => Some(gap),
        _ => None,
    })
}
