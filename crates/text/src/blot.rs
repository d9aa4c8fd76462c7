//! Overwriting text in raw output, so that it is gone and the output still draws as it did.

use crate::escape::{ESC, sequence_len};

/// Puts a `*` in the place of each visible byte, and of each byte of a window's title.
pub fn blot_out(raw: &mut [u8]) {
    blot(raw, true);
}

/// Shells put the running command in the window's title.
pub fn blot_titles(raw: &mut [u8]) {
    blot(raw, false);
}

fn blot(mut raw: &mut [u8], with_text: bool) {
    while let Some(&first) = raw.first() {
        let length = if first == ESC { sequence_len(raw).unwrap_or(raw.len()) } else { 1 };
        let (unit, rest) = raw.split_at_mut(length);
        let text = match unit {
            [ESC, b']', b'0'..=b'2', b';', title @ ..] => title,
            [_] if with_text => unit,
            _ => &mut [],
        };
        text.iter_mut().filter(|byte| !byte.is_ascii_control()).for_each(|byte| *byte = b'*');
        raw = rest;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_and_titles_go_and_the_drawing_stays() {
        let raw = *b"a\x1b[1mb\x08\x1b]0;cd\x07\r\n";
        let (mut all, mut titles) = (raw, raw);
        super::blot_out(&mut all);
        super::blot_titles(&mut titles);
        assert_eq!(&all, b"*\x1b[1m*\x08\x1b]0;**\x07\r\n");
        assert_eq!(&titles, b"a\x1b[1mb\x08\x1b]0;**\x07\r\n");
    }
}
