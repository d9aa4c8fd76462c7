//! Clean text, whole and streamed.

use crate::support::*;
use proptest::prelude::*;
use xjob_text::*;

#[test]
fn escape_sequences_are_removed() {
    assert_eq!(clean(b"\x1b[1;31ma\x1b(Bb\x1b7c\x1b]0;t\x07d\x1bPq\x1b\\e\x1b[?25l"), "abcde");
}

#[test]
fn an_unterminated_sequence_ends_with_its_line_or_at_a_cap() {
    assert_eq!(clean(b"a\x1b]0;title\nb\x1b[1\nc"), "a\nb\nc");
    assert!(clean(format!("\x1b]{}END", "é".repeat(5000)).as_bytes()).ends_with("éEND"));
}

#[test]
fn only_the_last_non_empty_frame_is_kept() {
    assert_eq!(clean(b"a\r\n1%\r100%\r\x1b[K\r\nlong\rb\r"), "a\n100%\nb");
}

#[test]
fn bad_utf8_is_replaced_and_controls_are_dropped_except_tabs_and_line_ends() {
    assert_eq!(clean(b"caf\xe9\0a\x0e\x7f\xc2\x9b\xc2\xb0\t\n"), "caf\u{fffd} a°\t\n");
}

#[test]
fn a_backspace_erases_one_character_of_its_own_line() {
    assert_eq!(clean("E\x08E_\x08R é\x1b[m\x08!\n\x08\x08b".as_bytes()), "ER !\nb");
}

#[test]
fn a_long_line_is_read_whole_unless_it_is_redrawn() {
    let long = "é".repeat(400_000);
    for raw in
        [format!("{long}\r\nb"), format!("{long}\r{long}x\rdone\n"), format!("a\r{long}\r\x1b[K")]
    {
        let log = Memory::new(raw);
        assert!(log.clean(log.span()) == clean(&log.bytes));
    }
}

#[test]
fn a_gap_comes_at_a_line_start() {
    let log = Memory::new("one\ntwo\nthree\n").with_gap(6..10);
    assert_eq!(log.clean(log.span()), "one\ntw\n[4 bytes (1 lines) were not kept here]\nree\n");
}

#[test]
fn each_line_can_come_with_its_raw_offset() {
    let log = Memory::new("\x1b[1ma\r\nb\nc");
    let mut lines = Vec::new();
    let mut sink = |clean: Clean| {
        if let Clean::Text { offset, text } = clean {
            lines.push(format!("{offset}:{text}"));
        }
        Ok(())
    };
    let mut reader = CleanReader::new(Offset::ZERO).line_by_line();
    reader.read_to(&log, log.span().end, &mut sink).unwrap();
    reader.finish(&mut sink).unwrap();
    assert_eq!(lines, ["0:a\n", "7:b\n", "9:c"]);
}

#[test]
fn listings_get_one_harmless_line() {
    assert_eq!(printable("a\n\t\x1b\x7f\u{9b}\u{202e}é"), r"a\n\t\x1b\x7f\u{9b}\u{202e}é");
    assert_eq!([clip("héllo", 5), clip("héllo", 3), clip("héllo", 0)], ["héllo", "hé…", ""]);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn clean_text_does_not_depend_on_how_reads_fall(raw in output(), size in 1..20usize) {
        let log = Memory { largest_read: size, ..Memory::new(raw.clone()) };
        prop_assert_eq!(log.clean(log.span()), clean(&raw));
        let log = Memory::striped(&raw, size);
        prop_assert_eq!(log.clean(log.span()), clean(&raw));
    }

    #[test]
    fn a_preview_of_text_shows_its_clean_text(
        tokens in prop::collection::vec(prop::sample::select(&["word", "é", "\x08", "\r", "\n", "\x07", "\x1b[1m"][..]), 0..80),
    ) {
        let log = Memory::new(tokens.concat());
        let request = PreviewRequest { size: 1000, excerpt: Excerpt::Smart, failed: false };
        prop_assert_eq!(preview(&log, log.span(), &request).unwrap().text, clean(&log.bytes));
    }

    #[test]
    fn a_clean_line_depends_on_its_raw_line_alone(raw in output()) {
        let lines: String = raw.split_inclusive(|&byte| byte == b'\n').map(clean).collect();
        prop_assert_eq!(lines, clean(&raw));
    }
}
