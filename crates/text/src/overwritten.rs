//! Telling lines that end in CR alone from a progress bar. Clean text keeps only the last of either.

use crate::escape::ESC;

/// Whether some line of `raw` is overwritten by text that looks like no redraw of it.
pub fn hides_records(raw: &[u8]) -> bool {
    let is_table = |line: &[u8]| {
        let frames = line.split(|&byte| byte == b'\r').filter(|it| !it.trim_ascii().is_empty());
        let frames: Vec<&[u8]> = frames.collect();
        let changes = frames.windows(2).filter(|pair| first_word(pair[0]) != first_word(pair[1]));
        // A bar keeps its label, and ends with an LF. A file that has none ends with a CR.
        let is_whole_file = line.len() == raw.len() && line.ends_with(b"\r");
        let has_no_label =
            || frames.iter().all(|it| first_word(it).is_empty() && !it.contains(&b'%'));
        frames.len() > 1
            && !line.contains(&ESC)
            && (changes.count() * 2 > frames.len().max(3) - 1
                || is_whole_file && (has_no_label() || frames.iter().all(|it| it.contains(&b','))))
    };
    raw.contains(&b'\r') && raw.split(|&byte| byte == b'\n').any(is_table)
}

fn first_word(frame: &[u8]) -> &[u8] {
    frame
        .split(|byte| !byte.is_ascii_alphabetic())
        .find(|word| !word.is_empty())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::hides_records;

    #[test]
    fn records_differ_from_each_other_where_frames_do_not() {
        for records in
            ["name\rAda\rGrace\r", "1,2\r3,4\r", "a=1\rb=2\rc=3\rdone\n", "row,1\rrow,2\r"]
        {
            assert!(hides_records(records.as_bytes()), "{records:?}");
        }
        for frames in [
            "got 1%\rgot 2%\rgot 3%\rdone\n",
            "|\r/\r-\rok\n",
            "a\r\nb\r\n",
            "wait\rdone\n",
            "1%\r2%\r",
        ] {
            assert!(!hides_records(frames.as_bytes()), "{frames:?}");
        }
    }
}
