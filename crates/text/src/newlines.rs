//! Counts and finds line ends in memory.

use memchr::{memchr, memchr_iter, memrchr};

/// The number of newlines.
pub fn count_lines(raw: &[u8]) -> u64 {
    bytecount::count(raw, b'\n') as u64
}

/// The start of the line that holds the byte at `at`.
pub fn line_start(bytes: &[u8], at: usize) -> usize {
    memrchr(b'\n', &bytes[..at]).map_or(0, |newline| newline + 1)
}

/// The end of the line that holds the byte at `at`, before its newline.
pub fn line_end(bytes: &[u8], at: usize) -> usize {
    memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |distance| at + distance)
}

/// The length of the first `lines` lines, or of everything if there are fewer.
pub fn len_of_lines(bytes: &[u8], lines: u64) -> usize {
    let Some(earlier) = to_usize(lines).checked_sub(1) else { return 0 };
    memchr_iter(b'\n', bytes).nth(earlier).map_or(bytes.len(), |newline| newline + 1)
}

pub fn to_usize(count: u64) -> usize {
    usize::try_from(count).unwrap_or(usize::MAX)
}
