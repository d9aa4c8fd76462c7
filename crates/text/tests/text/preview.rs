//! Previews.

use crate::support::*;
use proptest::prelude::*;
use xjob_text::{Excerpt::*, *};

fn show(log: &Memory, size: u64, excerpt: Excerpt) -> Preview {
    let shown = preview(log, log.span(), &PreviewRequest { size, excerpt, failed: false }).unwrap();
    assert!(shown.text.len() as u64 <= size, "{shown:?} is over {size}");
    shown
}

fn text_of(raw: impl Into<Vec<u8>>) -> String {
    show(&Memory::new(raw), 1000, Smart).text
}

fn noise(len: usize) -> Vec<u8> {
    let mut state = 1u64;
    let next = || {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 56) as u8
    };
    std::iter::repeat_with(next).take(len).collect()
}

#[test]
fn clean_text_that_fits_is_given_exactly() {
    let log = Memory::new(format!("{}\x1b[1mb", "\x1b[K\r50%".repeat(20_000) + "\ra\r\n"));
    assert_eq!(show(&log, 3, Smart), Preview { text: "a\nb".into(), ..Preview::default() });
}

#[test]
fn each_excerpt_says_which_lines_it_omits() {
    let log = Memory::new(numbers(99));
    assert_eq!(show(&log, 40, Head).text, "1\n2\n3\n4\n[... lines 5-99 omitted ...]\n");
    assert_eq!(show(&log, 40, Tail).text, "[... lines 1-96 omitted ...]\n97\n98\n99\n");
    let smart = show(&log, 46, Smart);
    assert_eq!(smart.text, "1\n2\n3\n[... lines 4-96 omitted ...]\n97\n98\n99\n");
    assert_eq!(smart.first_omitted, Some(LineNumber(4)..=LineNumber(96)));
}

#[test]
fn only_the_ends_of_a_large_output_are_read() {
    let log = Memory::new(numbers(300_000));
    assert!(show(&log, 1000, Smart).text.ends_with("\n300000\n"));
    assert!(log.bytes_read.into_inner() < 30_000);
}

#[test]
fn a_long_line_shows_its_two_ends() {
    let text = text_of(format!("START{}END\n", "é".repeat(300_000)));
    assert!(text.starts_with("STARTé") && text.ends_with("éEND\n") && text.len() > 900, "{text}");
    let (start, rest) = text.split_once("[... ").unwrap();
    let (omitted, end) = rest.split_once(" bytes omitted ...]").unwrap();
    assert_eq!(start.len() + omitted.parse::<usize>().unwrap() + end.len(), 600_009);
}

#[test]
fn a_gap_is_shown_even_far_from_both_ends() {
    let shown = show(&Memory::new(numbers(100_000)).with_gap(100_000..400_000), 1000, Smart);
    assert!(
        shown.truncated && shown.text.contains("[300000 bytes (50000 lines) were not kept here]\n")
    );
}

#[test]
fn cursor_up_redraws_are_collapsed() {
    assert_eq!(
        text_of(format!("top\na 0\nb 0\n{}", "\x1b[2Aa 1\nb 1\n".repeat(5000))),
        "top\na 1\nb 1\n"
    );
    assert_eq!(text_of("a\nb\n\x1b[2A\rc\x1b[2B\n"), "a\nb\nc\n");
}

#[test]
fn stray_controls_and_latin1_are_still_text() {
    assert_eq!(text_of(&b"caf\xe9\0 ax\x08b\x07\tc\n"[..]), "caf\u{fffd}  ab\tc\n");
}

#[test]
fn binary_output_is_summarised() {
    let text = text_of([b"the start\n", &noise(50_000)[..], b"\nthe ending\n"].concat());
    assert!(
        text.starts_with("the start\n[... lines 2-")
            && text.ends_with("binary output ...]\nthe ending\n"),
        "{text}"
    );
    assert_eq!(text.lines().count(), 3, "{text}");
    assert!(
        text_of("\0".repeat(5000) + "error: boom\n").ends_with("binary output ...]\nerror: boom\n")
    );
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_preview_is_never_over_its_size(
        parts in prop::collection::vec((output(), 1..30usize), 0..4),
        size in prop_oneof![0..100u64, 0..2000u64],
        excerpt in prop::sample::select(&[Smart, Head, Tail][..]),
        gap in prop::option::of(any::<[prop::sample::Index; 2]>()),
    ) {
        let raw: Vec<u8> = parts.iter().flat_map(|(part, times)| part.repeat(*times)).collect();
        let [start, end] = gap.map_or([0, 0], |ends| ends.map(|it| it.index(raw.len() + 1)));
        let shown = show(&Memory::new(raw).with_gap(start.min(end)..end), size, excerpt);
        prop_assert!(!shown.text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    }

    #[test]
    fn shown_and_omitted_lines_add_up_to_the_whole(
        last in 1..4000u32,
        size in 60..3000u64,
        excerpt in prop::sample::select(&[Smart, Head, Tail][..]),
    ) {
        let log = Memory::new(numbers(last));
        let shown = show(&log, size, excerpt);
        prop_assert_eq!(shown.truncated, log.bytes.len() as u64 > size);
        let omitted = shown.first_omitted.map_or(0..0, |lines| lines.start().0..lines.end().0 + 1);
        let expected: Vec<_> = (1..=u64::from(last)).filter(|n| !omitted.contains(n)).collect();
        let numbers: Vec<u64> = shown.text.lines().filter_map(|line| line.parse().ok()).collect();
        prop_assert_eq!(numbers, expected);
    }
}
