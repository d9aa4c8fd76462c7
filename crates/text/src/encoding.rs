//! Turns the bytes of a saved file into text.

use std::borrow::Cow;

#[derive(Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    /// Without the byte order mark. Line ends are as they were saved.
    pub text: Cow<'a, str>,
    /// Some bytes were not valid, and stand in `text` as replacement characters.
    pub is_malformed: bool,
}

/// Reads UTF-8, or UTF-16 if a byte order mark says so.
pub fn decode_file(bytes: &[u8]) -> Decoded<'_> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    Decoded { text, is_malformed }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_chooses_the_encoding_and_is_removed() {
        let saved: [&[u8]; 4] = [
            b"\xc3\xa9\r\n",
            b"\xef\xbb\xbf\xc3\xa9\r\n",
            b"\xff\xfe\xe9\0\r\0\n\0",
            b"\xfe\xff\0\xe9\0\r\0\n",
        ];
        for bytes in saved {
            assert_eq!(decode_file(bytes), Decoded { text: "é\r\n".into(), is_malformed: false });
        }
    }

    #[test]
    fn no_other_encoding_is_guessed() {
        assert_eq!(
            decode_file(b"caf\xe9"),
            Decoded { text: "caf\u{fffd}".into(), is_malformed: true }
        );
    }
}
