//! Hashes under which lines that say the same, or that come from one template, are equal.

#[derive(Clone, Copy)]
pub struct Likeness {
    /// The words, without those that hold a digit: times, counts and ids differ between repeats.
    pub wording: u64,
    /// The spaces and punctuation alone, with any name or path as one word.
    pub layout: u64,
}

impl Likeness {
    pub fn of(line: &[u8]) -> Self {
        let (mut wording, mut layout) = (0, 0);
        let (mut before_word, mut has_digit, mut last_class) = (0, false, b' ');
        for &byte in line {
            if byte.is_ascii_alphanumeric() || !byte.is_ascii() {
                has_digit |= byte.is_ascii_digit();
                wording = if has_digit { before_word } else { mix(wording, byte) };
            } else {
                (before_word, has_digit) = (wording, false);
            }
            let is_name = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'/');
            let class = if is_name { b'a' } else { byte };
            if class != last_class {
                (layout, last_class) = (mix(layout, class), class);
            }
        }
        Self { wording, layout }
    }
}

pub fn mix(hash: u64, byte: u8) -> u64 {
    (hash.rotate_left(23) ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
