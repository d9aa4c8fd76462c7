//! Finds offsets by counting lines, and the last offset that is safe to read up to.
//!
//! Where a gap's lines lay is unknown, so its Nth line end is given the position N bytes into it.
//! Counting on from such a position then gives the right line after the gap.

use crate::escape::{LONGEST_UNIT, settled_len};
use crate::newlines::{count_lines, len_of_lines, to_usize};
use crate::raw::{RawReader, read_backwards};
use crate::{Archive, Missed, Offset, Raw, Span};
use memchr::memrchr_iter;
use std::io;
use std::ops::ControlFlow::{Break, Continue};

/// The start of the span's last `lines` lines, as `tail -n` counts them.
pub fn tail_start(archive: &dyn Archive, span: Span, lines: u64) -> io::Result<Offset> {
    let Some(mut to_pass) = lines.checked_sub(1) else { return Ok(span.end) };
    let mut at_end = true;
    let found = read_backwards(archive, span.clone(), |raw| {
        let is_last_piece = std::mem::take(&mut at_end);
        match raw {
            Raw::Bytes { offset, mut bytes } => {
                if is_last_piece {
                    bytes = bytes.strip_suffix(b"\n").unwrap_or(bytes);
                }
                let here = count_lines(bytes);
                if here > to_pass {
                    let newline = memrchr_iter(b'\n', bytes).nth(to_usize(to_pass));
                    return Break(offset + newline.map_or(0, |at| at as u64 + 1));
                }
                to_pass -= here;
            }
            Raw::Gap(Missed { gap, .. }) if gap.lines > to_pass => {
                return Break(gap.start + (gap.lines - to_pass));
            }
            Raw::Gap(Missed { gap, .. }) => to_pass -= gap.lines,
        }
        Continue(())
    })?;
    Ok(found.map_or(span.start, |start| start.min(span.end).max(span.start)))
}

/// The offset just after the span's Nth line end, or the span's end.
pub fn skip_lines(archive: &dyn Archive, span: Span, mut lines: u64) -> io::Result<Offset> {
    if lines == 0 {
        return Ok(span.start);
    }
    let mut reader = RawReader::new(span.start);
    while let Some(raw) = reader.next(archive, span.end)? {
        let here = match raw {
            Raw::Bytes { bytes, .. } => count_lines(bytes),
            Raw::Gap(Missed { gap, .. }) => gap.lines.saturating_sub(span.start - gap.start),
        };
        if here >= lines {
            return Ok(match raw {
                Raw::Bytes { offset, bytes } => offset + len_of_lines(bytes, lines) as u64,
                Raw::Gap(Missed { gap, .. }) => (gap.start.max(span.start) + lines).min(span.end),
            });
        }
        lines -= here;
    }
    Ok(span.end)
}

/// The span's end, moved back over a half-written character or escape sequence.
pub fn settled_end(archive: &dyn Archive, span: Span) -> io::Result<Offset> {
    let mut ending = Vec::new();
    let mut runs = Vec::new();
    read_backwards(archive, span.clone(), |raw| {
        let Raw::Bytes { offset, bytes } = raw else { return Break(()) };
        ending.splice(..0, bytes.iter().copied());
        runs.push((offset, bytes.len()));
        if ending.len() >= LONGEST_UNIT || bytes.contains(&b'\n') {
            Break(())
        } else {
            Continue(())
        }
    })?;
    let mut unsettled = ending.len() - settled_len(&ending);
    if unsettled > 0 {
        for (offset, len) in runs {
            if unsettled <= len {
                return Ok(offset + (len - unsettled) as u64);
            }
            unsettled -= len;
        }
    }
    Ok(span.end)
}
