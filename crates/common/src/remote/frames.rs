//! Messages over a pipe, each with any bytes that belong to it.
//!
//! A frame is one line of JSON, `[LENGTH, MESSAGE]`, and then that many bytes.

use serde::Serialize;
use serde::de::DeserializeOwned;
use std::io::{self, Read};

/// Most jobs print little, and an idle one should not hold a large buffer.
const FIRST_BUFFER: usize = 4 << 10;
const USUAL_BUFFER: usize = 1 << 20;
/// It holds a command and its variables of 1 MiB each, however they are escaped.
const LARGEST_BUFFER: usize = 64 << 20;

/// The line that goes before `length` bytes.
pub fn header(message: &impl Serialize, length: usize) -> io::Result<Vec<u8>> {
    crate::store::json_line(&(length, message))
}

/// The bytes that have been read from a pipe, and not yet used.
#[derive(Default)]
pub struct Received {
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// The last read has filled the buffer, so more is likely to be waiting.
    was_filled: bool,
}

impl Received {
    /// Reads once. It returns 0 at the end of the pipe.
    pub fn read_from(&mut self, mut pipe: impl Read) -> io::Result<usize> {
        let size = self.buffer.len();
        if self.start == self.end || size - self.end < size / 2 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.end == size && size >= LARGEST_BUFFER {
            return Err(io::Error::other("a message has no end"));
        } else if self.end == size || self.was_filled && size < USUAL_BUFFER {
            self.buffer.resize((size * 4).max(FIRST_BUFFER), 0);
        }
        let length = pipe.read(&mut self.buffer[self.end..])?;
        self.end += length;
        self.was_filled = self.end == self.buffer.len();
        Ok(length)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Uses up this many bytes, or all that there are.
    pub fn take(&mut self, length: usize) -> &[u8] {
        let start = self.start;
        self.start = self.end.min(start.saturating_add(length));
        &self.buffer[start..self.start]
    }

    /// `None` until all of the next frame has arrived.
    pub fn next_frame<T: DeserializeOwned>(&mut self) -> io::Result<Option<(T, &[u8])>> {
        let Some(line_end) = memchr::memchr(b'\n', self.bytes()) else { return Ok(None) };
        let (length, message): (usize, T) = serde_json::from_slice(&self.bytes()[..line_end])?;
        if self.bytes().len() - line_end <= length {
            return Ok(None);
        }
        self.take(line_end + 1);
        Ok(Some((message, self.take(length))))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_out_whole_however_their_bytes_arrive() {
        let payloads = [vec![], b"\n[3,0]\n".to_vec(), vec![0xff; 70_000], vec![]];
        let framed = |(number, bytes): (usize, &Vec<u8>)| {
            [header(&number, bytes.len()).unwrap(), bytes.clone()].concat()
        };
        let wire: Vec<u8> = payloads.iter().enumerate().flat_map(framed).collect();
        for step in [1, 7, 5000, wire.len()] {
            let (mut received, mut found) = (Received::default(), Vec::new());
            for mut piece in wire.chunks(step) {
                while received.read_from(&mut piece).unwrap() > 0 {
                    while let Some((number, bytes)) = received.next_frame::<usize>().unwrap() {
                        assert_eq!(number, found.len());
                        found.push(bytes.to_vec());
                    }
                }
            }
            assert_eq!(found, payloads);
        }
    }

    #[test]
    fn a_line_that_is_no_header_is_an_error() {
        let mut received = Received::default();
        received.read_from(&b"Welcome\n"[..]).unwrap();
        assert!(received.next_frame::<usize>().is_err());
    }
}
