//! Search, against a line-by-line reference.

use crate::support::*;
use proptest::prelude::*;
use xjob_text::*;

fn query(pattern: &str) -> Query {
    Query { patterns: strings(&[pattern]), line_numbers: true, ..Query::default() }
}

fn describe(found: Found, log: &Memory) -> String {
    let (mark, line, offset, text) = match found {
        Found::Match { line, offset, text } => (':', line, offset, text),
        Found::Context { line, offset, text } => ('-', line, offset, text),
        Found::Separator => return "--".into(),
        Found::Gap(_) => return "gap".into(),
    };
    let text = match text {
        LineText::Short(text) => text.to_owned(),
        LineText::Long(span) => log.clean(span),
    };
    format!("{line}{mark}{offset}{mark}{text}")
}

fn search(log: &Memory, query: &Query) -> (Vec<String>, u64) {
    let pattern = Pattern::new(query.clone()).unwrap();
    let mut search = Search::new(&pattern, Offset::ZERO, LineNumber::FIRST);
    let mut lines = Vec::new();
    let mut sink = |found: Found| {
        lines.push(describe(found, log));
        Ok(())
    };
    search.read_to(log, log.span().end, &mut sink).unwrap();
    search.finish(&mut sink).unwrap();
    (lines, search.matched_lines())
}

fn reference(raw: &[u8], query: &Query) -> (Vec<String>, u64) {
    let (start, end) = if query.word { (r"\b{start-half}", r"\b{end-half}") } else { ("", "") };
    let source = format!("{start}(?:{}){end}", query.patterns[0]);
    let regex =
        regex::RegexBuilder::new(&source).case_insensitive(query.ignore_case).build().unwrap();
    let mut lines = Vec::new();
    let mut offset = 0;
    for line in raw.split_inclusive(|&byte| byte == b'\n') {
        let text = clean(line);
        lines.extend((!text.is_empty()).then(|| (offset, text.replace('\n', ""))));
        offset += line.len();
    }
    let selected: Vec<_> = (0..lines.len())
        .filter(|&index| regex.is_match(&lines[index].1) != query.invert)
        .take(query.max_count.map_or(usize::MAX, |max| max as usize))
        .collect();
    let mut shown = Vec::new();
    let mut previous = None;
    for (index, (offset, text)) in lines.iter().enumerate() {
        let near = index.saturating_sub(query.after as usize)..=index + query.before as usize;
        if !near.into_iter().any(|other| selected.binary_search(&other).is_ok()) {
            continue;
        }
        if previous.replace(index).is_some_and(|it| it + 1 < index)
            && query.before + query.after > 0
        {
            shown.push("--".into());
        }
        let line = index + 1;
        match (selected.binary_search(&index).is_ok(), query.only_matching) {
            (true, false) => shown.push(format!("{line}:{offset}:{text}")),
            (false, false) => shown.push(format!("{line}-{offset}-{text}")),
            (true, true) => {
                let matches = regex.find_iter(text).filter(|found| !found.is_empty());
                shown.extend(matches.map(|found| format!("{line}:{offset}:{}", found.as_str())));
            }
            (false, true) => {
                let matches = regex.find_iter(text).filter(|it| query.invert && !it.is_empty());
                shown.extend(matches.map(|found| format!("{line}-{offset}-{}", found.as_str())));
            }
        }
    }
    (shown, selected.len() as u64)
}

#[test]
fn fixed_strings_and_words_match_as_in_grep() {
    let log = Memory::new("a.b\naxb\nx -a.b- y\na.bc\n");
    let found = search(&log, &Query { fixed: true, word: true, ..query("a.b") }).0;
    assert_eq!(found, ["1:0:a.b", "3:8:x -a.b- y"]);
}

#[test]
fn numbering_goes_on_after_a_gap() {
    let log = Memory::new(numbers(9)).with_gap(4..12);
    assert_eq!(search(&log, &query("[18]")).0, ["1:0:1", "gap", "8:14:8"]);
}

#[test]
fn reading_stops_once_enough_has_matched() {
    let log = Memory::new(numbers(100_000));
    assert_eq!(
        search(&log, &Query { max_count: Some(1), after: 1, ..query("5") }).0,
        ["5:8:5", "6-10-6"]
    );
    assert!(log.bytes_read.into_inner() < 10_000);
}

#[test]
fn long_lines_are_searched_in_pieces() {
    let long = format!("{}é12 ", "x".repeat(997)).repeat(700);
    let log = Memory::new(format!("a\n<{long}>\n{long}\rredrawn\n<{long}>"));
    for pattern in ["é12", "^x", "[^>n]$", "x+é", ">$", "redrawn"] {
        for (only_matching, before) in [(false, 0), (true, 0), (false, 1)] {
            let query = Query { only_matching, before, ..query(pattern) };
            assert!(search(&log, &query) == reference(&log.bytes, &query), "{query:?}");
        }
    }
}

#[test]
fn a_search_shared_between_threads_finds_the_same_in_the_same_order() {
    let line = |n: u32| {
        format!("{n} {}{}\n", if n.is_multiple_of(300) { "\x1b[1m" } else { "" }, "x".repeat(900))
    };
    let raw: String = (0..12_000).map(line).collect();
    let shared = query("7 ");
    assert!(search(&Memory::new(raw.clone()), &shared) == reference(raw.as_bytes(), &shared));

    let in_order = Query { max_count: Some(u64::MAX), ..shared.clone() };
    for log in [
        Memory::new(raw.clone()).with_gap(3_000_000..4_500_000),
        Memory::striped(raw.as_bytes(), 70_001),
    ] {
        assert!(search(&log, &shared) == search(&log, &in_order));
    }
}

prop_compose! {
    fn queries()(
        pattern in prop::sample::select(&[
            "a", "ab", "", "^$", r"\Aa", r"b\z", r"a\sb", "[^b]+", "(?s)a.b", r"a\nb", "é|b*", "(a+)?b", "(?:ab){2}|a??",
            r"\x{fffd}",
        ][..]),
        flags in any::<[bool; 4]>(),
        before in 0..3u64,
        after in 0..3u64,
        max_count in prop::option::of(0..4u64),
    ) -> Query {
        let [ignore_case, invert, word, only_matching] = flags;
        Query { ignore_case, invert, word, only_matching, before, after, max_count, ..query(pattern) }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn search_agrees_with_the_reference(raw in output(), query in queries(), largest_read in 1..100usize) {
        let log = Memory { largest_read, ..Memory::new(raw) };
        prop_assert_eq!(search(&log, &query), reference(&log.bytes, &query));
    }
}
