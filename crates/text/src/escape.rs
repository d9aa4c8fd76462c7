//! Where escape sequences and characters end.
//!
//! No sequence holds a CR, an LF or a second ESC (the terminator `ESC \` counts as a sequence of
//! its own), so raw output can be understood from any line start, and backwards from any point.

use memchr::{memchr3_iter, memrchr};

pub const ESC: u8 = 0x1b;
pub const BEL: u8 = 0x07;

/// An unterminated sequence is given up at this length, so that it cannot swallow a long line.
const GIVE_UP_AT: usize = 4096;

/// The most bytes that one sequence or character can take.
pub const LONGEST_UNIT: usize = GIVE_UP_AT + 4;

/// The length of the sequence at the start of `raw`, or `None` if it needs more bytes.
#[inline]
pub fn sequence_len(raw: &[u8]) -> Option<usize> {
    match *raw.get(1)? {
        b'[' => through_final_byte(raw, 0x40),
        b']' | b'P' | b'X' | b'^' | b'_' => through_string(raw),
        0x20..=0x2f => through_final_byte(raw, 0x30),
        0x30..=0x7e => Some(2),
        _ => Some(1),
    }
}

#[inline]
fn through_final_byte(raw: &[u8], lowest_final: u8) -> Option<usize> {
    let mut at = 2;
    while at < GIVE_UP_AT {
        let byte = *raw.get(at)?;
        if !(0x20..lowest_final).contains(&byte) {
            return Some(at + usize::from((lowest_final..=0x7e).contains(&byte)));
        }
        at += 1;
    }
    Some(at)
}

fn through_string(raw: &[u8]) -> Option<usize> {
    for at in 2..LONGEST_UNIT - 1 {
        match *raw.get(at)? {
            BEL => return Some(at + 1),
            ESC | b'\r' | b'\n' => return Some(at),
            byte if at >= GIVE_UP_AT && !is_continuation(byte) => return Some(at),
            _ => {}
        }
    }
    Some(LONGEST_UNIT - 1)
}

pub fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The length of `raw` without a half-written sequence or character at its end.
pub fn settled_len(raw: &[u8]) -> usize {
    let mut text_start = raw.len().saturating_sub(LONGEST_UNIT);
    if let Some(found) = memrchr(ESC, &raw[text_start..]) {
        let escape = text_start + found;
        match sequence_len(&raw[escape..]) {
            Some(len) => text_start = escape + len,
            None => return escape,
        }
    }
    let last_bytes = text_start.max(raw.len().saturating_sub(3))..raw.len();
    let is_half_written =
        |&at: &usize| str::from_utf8(&raw[at..]).is_err_and(|error| error.error_len().is_none());
    last_bytes
        .rev()
        .find(|&at| !is_continuation(raw[at]))
        .filter(is_half_written)
        .unwrap_or(raw.len())
}

/// Whether a whole sequence moves the cursor to the first column, as a CR does.
pub fn is_return(sequence: &[u8]) -> bool {
    matches!(sequence, [ESC, b'[', b'G'] | [ESC, b'[', b'0' | b'1', b'G'])
}

/// The longest sequence for which [`is_return`] holds.
pub const LONGEST_RETURN: usize = 4;

/// The places of the bytes that end a frame: an LF, a CR, or the last byte of a sequence that acts as one.
pub fn frame_ends(raw: &[u8]) -> impl DoubleEndedIterator<Item = usize> {
    let ends_return = |at: usize| {
        (2..LONGEST_RETURN)
            .any(|back| at.checked_sub(back).is_some_and(|it| is_return(&raw[it..=at])))
    };
    memchr3_iter(b'\n', b'\r', b'G', raw).filter(move |&at| raw[at] != b'G' || ends_return(at))
}

/// How many spaces stand for a whole sequence. Programs draw gaps by moving the cursor to the right.
pub fn spaces(sequence: &[u8]) -> usize {
    /// A longer move only looks for the edge of the screen.
    const WIDEST: usize = 200;
    let count = |digits| match str::from_utf8(digits).map(str::parse::<usize>) {
        _ if digits.is_empty() => Some(1),
        parsed => parsed.ok()?.ok(),
    };
    match sequence {
        [ESC, b'[', digits @ .., b'C'] => match count(digits) {
            // Clean text is at most three times as long as the raw bytes.
            Some(count @ ..=WIDEST) => count.clamp(1, 3 * sequence.len()),
            _ => 0,
        },
        [ESC, b'[', digits @ .., b'G'] => count(digits).map_or(0, |column| usize::from(column > 1)),
        _ => 0,
    }
}

/// How many rows a whole sequence moves the cursor up; negative for down.
pub fn rows_up(sequence: &[u8]) -> i64 {
    let (digits, direction) = match sequence {
        [ESC, b'[', digits @ .., b'A' | b'F'] => (digits, 1),
        [ESC, b'[', digits @ .., b'B' | b'E'] => (digits, -1),
        _ => return 0,
    };
    if digits.is_empty() {
        return direction;
    }
    let rows = str::from_utf8(digits).ok().and_then(|digits| digits.parse::<u16>().ok());
    rows.map_or(0, |rows| i64::from(rows.max(1)) * direction)
}
