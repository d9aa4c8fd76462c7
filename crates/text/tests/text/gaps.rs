//! What readers are told of output that was not kept.

use crate::support::*;
use proptest::prelude::*;
use xjob_text::{Excerpt::*, *};

#[test]
fn a_reader_inside_the_gap_is_told_of_the_rest_and_of_no_line_count() {
    let log = Memory::new(numbers(9)).with_gap(4..12);
    assert_eq!(log.clean(Offset(8)..log.span().end), "[4 bytes were not kept here]\n7\n8\n9\n");
    assert!(log.clean(Offset(4)..log.span().end).starts_with("[8 bytes (4 lines) were"));
}

#[test]
fn a_search_that_meets_the_grown_gap_again_counts_each_byte_once_and_keeps_true_line_numbers() {
    let query = Query { patterns: strings(&["[19]"]), line_numbers: true, ..Query::default() };
    let pattern = Pattern::new(query).unwrap();
    let mut search = Search::new(&pattern, Offset::ZERO, LineNumber::FIRST);
    let mut seen = Vec::new();
    for (gap, end) in [(2..6, 10), (2..14, 18)] {
        let log = Memory::new(numbers(9)).with_gap(gap);
        let mut sink = |found: Found| {
            match found {
                Found::Match { line, .. } => seen.push(line.to_string()),
                Found::Gap(missed) => seen.push(missed.notice()),
                _ => {}
            }
            Ok(())
        };
        search.read_to(&log, Offset(end), &mut sink).unwrap();
    }
    let notices = ["[4 bytes (2 lines) were not kept here]", "[4 bytes were not kept here]"];
    assert_eq!(seen, ["1", notices[0], notices[1], "9"]);
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_preview_tells_of_the_part_of_any_gap_that_is_in_its_span(
        last in prop_oneof![9..300u32, 9..30_000u32],
        places in any::<[prop::sample::Index; 2]>(),
        length in prop_oneof![1..20usize, 1..100_000usize],
        size in prop_oneof![0..200u64, 0..3000u64],
        excerpt in prop::sample::select(&[Smart, Head, Tail][..]),
        failed in any::<bool>(),
    ) {
        let log = Memory::new(numbers(last));
        let start = places[0].index(log.bytes.len());
        let end = log.bytes.len().min(start + length);
        let log = log.with_gap(start..end);
        let from = Offset(places[1].index(end) as u64);
        let missed = log.gap().unwrap().unwrap().missed_from(from);
        let shown = preview(&log, from..log.span().end, &PreviewRequest { size, excerpt, failed }).unwrap();
        let notice = missed.notice() + "\n";
        let has_room = notice.len() as u64 <= size;
        prop_assert!(shown.text.len() as u64 <= size);
        prop_assert_eq!(shown.text.matches(&notice).count(), usize::from(has_room), "{}", shown.text);
        prop_assert_eq!(shown.unreported_gap, (!has_room).then_some(missed));
    }
}
