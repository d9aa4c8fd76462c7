//! Heads, tails and pages.

use crate::support::*;
use proptest::prelude::*;
use xjob_text::*;

fn pages(log: &Memory, limit: u64, of: PageOf) -> Vec<Span> {
    let mut rest = log.span();
    let mut pages = Vec::new();
    while !rest.is_empty() {
        let end = page_end(log, rest.clone(), limit, of).unwrap();
        assert!(rest.start < end && end <= rest.end);
        pages.push(rest.start..end);
        rest.start = end;
    }
    pages
}

#[test]
fn a_tail_reads_only_the_end() {
    let log = Memory::new(numbers(100_000));
    let start = tail_start(&log, log.span(), 2).unwrap();
    assert_eq!(log.clean(start..log.span().end), "99999\n100000\n");
    assert!(log.bytes_read.into_inner() < 10_000);
}

#[test]
fn lines_in_a_gap_are_counted() {
    let log = Memory::new(numbers(9)).with_gap(4..12);
    let in_gap = skip_lines(&log, log.span(), 4).unwrap();
    assert_eq!(tail_start(&log, log.span(), 5).unwrap(), in_gap);
    assert_eq!(skip_lines(&log, in_gap..log.span().end, 3).unwrap(), Offset(14));
    assert_eq!(tail_start(&log, log.span(), 8).unwrap(), Offset(2));
}

#[test]
fn a_page_ends_at_a_line_end_where_one_fits() {
    let log = Memory::new("one\ntwo\nthree\n");
    assert_eq!(page_end(&log, log.span(), 10, PageOf::Raw).unwrap(), Offset(8));
}

#[test]
fn a_half_written_ending_is_not_settled() {
    for (raw, end) in [(&b"a\xe2\x82"[..], 1), (b"a\x1b[3", 1), (b"a\x1b[m", 4), (b"a\xff", 2)] {
        let log = Memory::new(raw);
        assert_eq!(settled_end(&log, log.span()).unwrap(), Offset(end));
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn pages_join_up_to_the_whole(raw in output(), limit in 1..30u64, stripe in 1..300usize) {
        let log = Memory::striped(&raw, stripe);
        let text: String = pages(&log, limit, PageOf::Clean).into_iter().map(|page| log.clean(page)).collect();
        prop_assert_eq!(text, clean(&raw));
        let bytes: Vec<_> = pages(&log, limit, PageOf::Raw).into_iter().map(|page| log.raw(page)).collect();
        prop_assert!(bytes.iter().all(|page| page.len() as u64 <= limit));
        prop_assert_eq!(bytes.concat(), raw);
    }

    #[test]
    fn a_gap_belongs_to_one_page(limit in 1..30u64, start in 0..40usize, len in 1..40usize) {
        let log = Memory::new(numbers(30)).with_gap(start..start + len);
        let text: String = pages(&log, limit, PageOf::Clean).into_iter().map(|page| log.clean(page)).collect();
        prop_assert_eq!(text.matches("not kept").count(), 1);
    }

    #[test]
    fn heads_and_tails_hold_the_lines_asked_for(raw in output(), count in 0..9usize, stripe in 1..300usize) {
        let log = Memory::striped(&raw, stripe);
        let lines: Vec<_> = raw.split_inclusive(|&byte| byte == b'\n').collect();
        let head = Offset::ZERO..skip_lines(&log, log.span(), count as u64).unwrap();
        let tail = tail_start(&log, log.span(), count as u64).unwrap()..log.span().end;
        prop_assert_eq!(log.raw(head), lines[..count.min(lines.len())].concat());
        prop_assert_eq!(log.raw(tail), lines[lines.len().saturating_sub(count)..].concat());
    }
}
