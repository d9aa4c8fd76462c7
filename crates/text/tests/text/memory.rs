//! An archive in memory, which the fuzzer uses too.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use xjob_text::*;

#[derive(Debug)]
pub struct Memory {
    pub bytes: Vec<u8>,
    pub gap: Range<usize>,
    /// Every other run of this many bytes belongs to another stream.
    pub stripe: usize,
    pub largest_read: usize,
    pub bytes_read: AtomicUsize,
}

impl Memory {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            bytes: bytes.into(),
            gap: 0..0,
            stripe: usize::MAX,
            largest_read: usize::MAX,
            bytes_read: 0.into(),
        }
    }

    pub fn with_gap(self, gap: Range<usize>) -> Self {
        Self { gap, ..self }
    }

    /// Holds `visible`, with as much of another stream in between.
    pub fn striped(visible: &[u8], stripe: usize) -> Self {
        let runs: Vec<_> = visible.chunks(stripe).collect();
        Self { stripe, ..Self::new(runs.join(&vec![b'\n'; stripe][..])) }
    }

    pub fn span(&self) -> Span {
        Offset::ZERO..Offset(self.bytes.len() as u64)
    }

    pub fn clean(&self, span: Span) -> String {
        let mut all = String::new();
        let mut sink = |clean: Clean| {
            match clean {
                Clean::Text { text, .. } => all.push_str(text),
                Clean::Gap(gap) => all.push_str(&(gap.notice() + "\n")),
            }
            Ok(())
        };
        let mut reader = CleanReader::new(span.start);
        reader.read_to(self, span.end, &mut sink).unwrap();
        reader.finish(&mut sink).unwrap();
        all
    }

    pub fn raw(&self, span: Span) -> Vec<u8> {
        let mut all = Vec::new();
        read_raw(self, span, &mut |raw| {
            if let Raw::Bytes { bytes, .. } = raw {
                all.extend(bytes);
            }
            Ok(())
        })
        .unwrap();
        all
    }
}

impl Archive for Memory {
    fn read_at(&self, at: Offset, buffer: &mut [u8]) -> io::Result<Piece> {
        let at = at.0 as usize;
        let stripe_end = (at / self.stripe + 1) * self.stripe;
        if at >= self.bytes.len() {
            return Ok(Piece::End);
        }
        if let Some(gap) = self.gap.contains(&at).then(|| self.gap()).transpose()?.flatten() {
            return Ok(Piece::Gap(gap));
        }
        if at / self.stripe % 2 == 1 {
            return Ok(Piece::Hidden { until: Offset(stripe_end as u64) });
        }
        let end = if at < self.gap.start { self.gap.start } else { self.bytes.len() };
        let len = (end.min(stripe_end) - at).min(buffer.len()).min(self.largest_read);
        buffer[..len].copy_from_slice(&self.bytes[at..at + len]);
        self.bytes_read.fetch_add(len, Ordering::Relaxed);
        Ok(Piece::Bytes(len))
    }

    fn gap(&self) -> io::Result<Option<Gap>> {
        let [start, end] = [self.gap.start, self.gap.end].map(|at| Offset(at as u64));
        Ok((start < end).then(|| Gap {
            start,
            end,
            lines: count_lines(&self.bytes[self.gap.clone()]),
        }))
    }

    fn line_at(&self, at: Offset) -> io::Result<LineNumber> {
        Ok(LineNumber::FIRST + count_lines(&self.bytes[..at.0 as usize]))
    }
}
