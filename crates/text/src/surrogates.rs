//! Half of a character in JSON text. JavaScript writes one where it has cut a string, and a Rust
//! string cannot hold it.

/// Where each `\uD800` to `\uDFFF` that is not part of a pair begins.
pub fn lone_surrogates(json: &[u8]) -> Vec<usize> {
    let unit = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut found, mut next) = (Vec::new(), 0);
    for at in memchr::memchr_iter(b'\\', json) {
        match (unit(at), unit(at + 6)) {
            _ if at < next => continue,
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => next = at + 12,
            (Some(0xD800..=0xDFFF), _) => found.push(at),
            _ => next = at + 2,
        }
    }
    found
}

/// Makes each a replacement character, as JavaScript does when it hands the string to a program.
pub fn replace_lone_surrogates(json: &mut [u8]) {
    for at in lone_surrogates(json) {
        json[at..at + 6].copy_from_slice(br"\ufffd");
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_pair_and_an_escaped_backslash_stay() {
        let mut json = *br#""\ud83d\ude80 \\ud83d \ud83d\ud83d\ude80 \uDE80\ud8"#;
        super::replace_lone_surrogates(&mut json);
        assert_eq!(&json, br#""\ud83d\ude80 \\ud83d \ufffd\ud83d\ude80 \ufffd\ud8"#);
    }
}
