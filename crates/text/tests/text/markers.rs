//! Markers on a stream.

use crate::support::*;
use proptest::prelude::*;
use xjob_text::{MarkerKind::*, *};

fn markers(wake: &[&str], fail: &[&str]) -> Markers {
    Markers::new(&strings(wake), &strings(fail)).unwrap().unwrap()
}

fn all_matches(mut markers: Markers, raw: &[u8], size: usize) -> Vec<(MarkerKind, String, usize)> {
    let mut all = Vec::new();
    let mut at = 0;
    while at < raw.len() {
        let end = raw.len().min(at + size);
        let found = markers.feed(Offset(at as u64), &raw[at..end]);
        at = found.as_ref().map_or(end, |found| found.end.0 as usize);
        all.extend(found.map(|found| (found.kind, found.line, at)));
    }
    all
}

#[test]
fn the_earliest_frame_wins_and_on_one_frame_a_failure_does() {
    let found = all_matches(markers(&["up"], &["err"]), b"x\nu\x1b[1mp\rup err\n", 99);
    assert_eq!(found, [(Wake, "up".into(), 9), (Fail, "up err".into(), 16)]);
}

#[test]
fn an_unfinished_frame_is_tested_on_request_and_reported_once() {
    let mut markers = markers(&["READY$"], &["fatal"]);
    assert_eq!(markers.feed(Offset(0), b"READY"), None);
    assert!(markers.has_untested());
    assert_eq!(markers.test_unfinished().unwrap().end, Offset(5));
    assert!(!markers.has_untested());
    assert_eq!(markers.clone().feed(Offset(5), b"\n"), None);
    let found = markers.only_failures().unwrap().feed(Offset(5), b" fatal\n").unwrap();
    assert_eq!(found.line, "READY fatal");
}

#[test]
fn a_jump_drops_the_unfinished_frame() {
    let mut markers = markers(&["READY"], &[]);
    assert_eq!(markers.feed(Offset(0), b"REA"), None);
    assert_eq!(markers.feed(Offset(9), b"DY\n"), None);
}

#[test]
fn a_long_frame_is_matched_throughout_and_anchored_only_at_its_ends() {
    let raw = format!("a{0}NEEDLE{0}z\n", "x".repeat(600_000));
    assert_eq!(all_matches(markers(&["^x", "x+$"], &[]), raw.as_bytes(), 50_000), []);
    let found = all_matches(markers(&["NEEDLE"], &[]), raw.as_bytes(), 50_000);
    assert!(found[0].1.contains("xNEEDLEx") && found[0].1.len() <= 1000);
}

#[test]
fn a_bad_pattern_is_explained_in_one_line() {
    let error = Markers::new(&strings(&["a\n("]), &[]).err().unwrap();
    assert_eq!(error.to_string(), r"bad pattern 'a\n(': unclosed group");
    assert!(Markers::new(&[], &[]).unwrap().is_none());
}

#[test]
fn backspaces_can_erase_all_that_is_held_of_a_long_frame() {
    let mut markers = Markers::new(&strings(&["up$"]), &[]).unwrap().unwrap();
    let raw = "x".repeat(700_000) + &"\x08".repeat(700_000);
    assert_eq!(markers.feed(Offset(0), raw.as_bytes()), None);
    assert_eq!(markers.test_unfinished(), None);
    assert_eq!(markers.feed(Offset(1_400_000), "éup\n".as_bytes()).unwrap().line, "éup");
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn matches_are_those_of_each_frame_however_it_is_split(
        raw in output(),
        size in 1..200usize,
        wake in prop::sample::select(&["a", "^$", r"a\sb", "b$"][..]),
    ) {
        let patterns = [(Fail, "ab"), (Wake, wake)].map(|(kind, it)| (kind, regex::Regex::new(it).unwrap()));
        let mut expected = Vec::new();
        let mut start = 0;
        for end in (0..raw.len()).filter(|&at| b"\r\n".contains(&raw[at])) {
            let frame = clean(&raw[start..=end]).replace('\n', "");
            if !(frame.is_empty() && raw[..start].ends_with(b"\r")) {
                let found = patterns.iter().find(|(_, regex)| regex.is_match(&frame));
                expected.extend(found.map(|(kind, _)| (*kind, frame, end + 1)));
            }
            start = end + 1;
        }
        prop_assert_eq!(all_matches(markers(&[wake], &["ab"]), &raw, size), expected);
    }
}
