//! Turns bytes into text: those of a saved file, and output that is not plain UTF-8.

use serde::{Deserialize, Serialize};
use std::borrow::Cow;
use std::str::FromStr;

/// An encoding, by any name that the WHATWG Encoding Standard has for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub struct Encoding(&'static encoding_rs::Encoding);

impl Encoding {
    pub const UTF_8: Self = Self(encoding_rs::UTF_8);

    /// Whether output that begins with these bytes must be decoded before it is read as text.
    pub fn changes(self, first_bytes: &[u8]) -> bool {
        self != Self::UTF_8 || encoding_rs::Encoding::for_bom(first_bytes).is_some()
    }

    /// The encoding of output that began with these bytes, for a decoder that will not see them.
    #[must_use]
    pub fn unless_marked(self, first_bytes: &[u8]) -> Self {
        encoding_rs::Encoding::for_bom(first_bytes).map_or(self, |(marked, _)| Self(marked))
    }

    /// A byte order mark overrules the encoding.
    pub fn decoder(self) -> Decoder {
        Decoder(self.0.new_decoder())
    }
}

impl FromStr for Encoding {
    type Err = &'static str;
    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let found = encoding_rs::Encoding::for_label_no_replacement(name.as_bytes());
        found.map(Self).ok_or(
            "expected an encoding's name, such as utf-16le, windows-1252, koi8-r or shift_jis",
        )
    }
}

impl TryFrom<String> for Encoding {
    type Error = &'static str;
    fn try_from(name: String) -> Result<Self, Self::Error> {
        name.parse()
    }
}

impl From<Encoding> for &str {
    fn from(encoding: Encoding) -> Self {
        encoding.0.name()
    }
}

/// Decodes a stream that may be split anywhere.
pub struct Decoder(encoding_rs::Decoder);

impl Decoder {
    pub fn decode(&mut self, bytes: &[u8]) -> String {
        let mut text =
            String::with_capacity(self.0.max_utf8_buffer_length(bytes.len()).unwrap_or(0));
        // With that much room, it takes all of the bytes.
        let (_all_taken, ..) = self.0.decode_to_string(bytes, &mut text, false);
        text
    }
}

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
    fn a_character_may_be_split_between_two_reads() {
        let mut decoder = "Shift_JIS".parse::<Encoding>().unwrap().decoder();
        assert_eq!([decoder.decode(b"a\x93"), decoder.decode(b"\xfa\n")], ["a", "日\n"]);
    }

    #[test]
    fn no_other_encoding_is_guessed() {
        assert_eq!(
            decode_file(b"caf\xe9"),
            Decoded { text: "caf\u{fffd}".into(), is_malformed: true }
        );
    }
}
