//! Previews of failed jobs.

use crate::support::*;
use proptest::prelude::*;
use xjob_text::*;

const CARGO_BUILD: &str = "\
error[E0308]: mismatched types
 --> src/lib.rs:7:18
  |
7 |     let x: u32 = \"NAME\";
  |            ---   ^^^ expected `u32`, found `&str`
";
const CARGO_TEST: &str = "\
---- NAME stdout ----

thread 'NAME' (81) panicked at src/lib.rs:9:5:
assertion `left == right` failed
  left: 2
 right: 3
";
const PYTEST: &str = "\
_______________ test_NAME _______________

    def test_NAME():
>       assert total([1]) == 2
E       assert 1 == 2

test_sums.py:4: AssertionError
";
const TSC: &str = "src/a.ts(1,26): error TS2304: Cannot find name 'NAME'.\n";
const VITEST: &str = " FAIL  a.test.js > NAME
AssertionError: expected 1 to be 2 // Object.is equality
 ❯ a.test.js:3:20
";
const GCC: &str = "\
a.c: In function ‘main’:
a.c:2:22: error: ‘NAME’ undeclared (first use in this function)
    2 | int main(void) { return NAME; }
      |                         ^~~~
";

fn request(size: u64) -> PreviewRequest {
    PreviewRequest { size, excerpt: Excerpt::Smart, failed: true }
}

fn show(log: &Memory, size: u64) -> Preview {
    let shown = preview(log, log.span(), &request(size)).unwrap();
    assert!(shown.text.len() as u64 <= size, "{shown:?} is over {size}");
    shown
}

#[track_caller]
fn assert_shows(raw: impl Into<Vec<u8>>, wanted: &str) {
    let text = show(&Memory::new(raw), 2000).text;
    assert!(text.contains(wanted), "no {wanted:?} in\n{text}");
}

/// A different word for each number.
fn word(number: u32) -> String {
    number.to_string().bytes().map(|digit| char::from(digit - b'0' + b'a')).collect()
}

fn buried(text: &str) -> String {
    let chatter: String = (0..15_000).map(|n| format!("Building {}\n", word(n))).collect();
    [&chatter, text, &chatter].concat()
}

#[test]
fn the_first_of_many_errors_is_shown_whole() {
    for sample in [CARGO_BUILD, CARGO_TEST, PYTEST, TSC, VITEST, GCC] {
        let first = sample.replace("NAME", "culprit");
        let rest: String = (0..200).map(|n| sample.replace("NAME", &word(n))).collect();
        assert_shows(buried(&format!("{first}{rest}")), &first);
    }
}

#[test]
fn each_form_of_report_is_found_far_from_both_ends() {
    let around = numbers(20_000);
    for report in [
        "\x1b[1;31merror\x1b[0m: in colour",
        "fatal: not a repository",
        "TypeError: x is not a function",
        "java.lang.IllegalStateException: closed",
        "Traceback (most recent call last):",
        "not ok 7 - adds",
        "a.o: undefined reference to `f'",
        "Segmentation fault",
        "make: *** No rule to make target 'a'.  Stop.",
        "npm ERR! missing script",
        "  ✗ adds",
        "the upload failed",
        "Downloaerror: after an unfinished line",
        "ls: cannot access 'a': No such file or directory",
        "sh: 1: mke: not found",
    ] {
        assert_shows(format!("{around}{report}\n{around}"), &clean(report.as_bytes()));
    }
}

#[test]
fn the_start_and_the_end_are_still_shown() {
    let text = show(&Memory::new(format!("START\n{}END\n", buried("error: boom\n"))), 2000).text;
    assert!(text.starts_with("START\n") && text.ends_with("END\n"), "{text}");
}

#[test]
fn harmless_words_and_repeats_do_not_hide_an_error() {
    let floods: [fn(u32) -> String; 4] = [
        |n| format!("test error_{} ... ok\n", word(n)),
        |n| format!("cc -Werror src/error.c: 0 errors, 0 failed in {}\n", word(n)),
        |_| "error: the same\n".into(),
        |n| format!("{n:06} error: retry {n:06}\n"),
    ];
    for line in floods {
        let flood: String = (0..20_000).map(line).collect();
        assert_shows(format!("{flood}error: boom\n{flood}{flood}"), "error: boom\n");
    }
}

#[test]
fn a_log_searched_by_two_threads_loses_no_error_between_them() {
    let half = format!("{}\n", ".".repeat(999)).repeat(4500);
    assert_shows(format!("{half}error: boom\n{half}"), "\nerror: boom\n");
}

#[test]
fn an_error_inside_a_giant_line_is_quoted() {
    let half = "word ".repeat(300_000);
    let line = format!("START {half}error: boom {half}END\n");
    for wanted in ["[... within line 1: ", "error: boom", "START", "END\n"] {
        assert_shows(line.clone(), wanted);
    }
    assert_shows(buried(&line), "error: boom");
}

#[test]
fn errors_on_both_sides_of_a_gap_are_shown() {
    let raw = buried(&format!("error: before\n{}fatal: after\n", numbers(50_000)));
    let gap = raw.find("\n5\n").unwrap()..raw.find("\n49995\n").unwrap();
    let text = show(&Memory::new(raw).with_gap(gap), 2000).text;
    let places = ["error: before", "were not kept here", "fatal: after"].map(|it| text.find(it));
    assert!(places[0].is_some() && places.is_sorted(), "{text}");
}

#[test]
fn redraws_and_binary_output_near_an_error_are_collapsed() {
    let redrawn = format!("a 0\n{}error: boom\n", "\x1b[Aa 1\n".repeat(9));
    assert_shows(buried(&redrawn), "bejjj\na 1\nerror: boom\n");
    assert_shows(buried(&("\0".repeat(500) + "\nerror: boom\n")), "output ...]\nerror: boom\n");
}

#[test]
fn nothing_more_is_read_if_the_output_fits_or_the_job_succeeded() {
    let bytes_read = |raw: &str, failed| {
        let log = Memory::new(raw);
        preview(&log, log.span(), &PreviewRequest { failed, ..request(1000) }).unwrap();
        log.bytes_read.into_inner()
    };
    assert_eq!(bytes_read("error: boom\n", true), bytes_read("error: boom\n", false));
    assert!(bytes_read(&buried("error: boom\n"), false) < 30_000);
}

fn omitted_lines(notice: &str) -> Option<std::ops::RangeInclusive<u64>> {
    let lines = notice.strip_suffix(" omitted ...]")?.rsplit(' ').next()?;
    let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
    Some(first.parse().ok()?..=last.parse().ok()?)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, ..config() })]

    #[test]
    fn a_ranked_preview_is_never_over_its_size(
        parts in prop::collection::vec((output(), any::<bool>(), 1..200usize), 0..5),
        size in prop_oneof![0..100u64, 0..2000u64],
        gap in prop::option::of(any::<[prop::sample::Index; 2]>()),
        stripe in prop_oneof![Just(usize::MAX), 1..3000usize],
    ) {
        let raw: Vec<u8> = (parts.iter())
            .flat_map(|(part, fails, times)| {
                [&part.repeat(*times)[..], if *fails { b" error: x" } else { b"" }].concat()
            })
            .collect();
        let [start, end] = gap.map_or([0, 0], |ends| ends.map(|it| it.index(raw.len() + 1)));
        let log = Memory { stripe, ..Memory::new(raw).with_gap(start.min(end)..end) };
        let shown = show(&log, size);
        prop_assert!(!shown.text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'));
    }

    #[test]
    fn ranked_lines_and_omissions_add_up_to_the_whole_in_order(
        last in 1000..25_000u64,
        errors in prop::collection::vec(1..25_000u64, 0..6),
        size in 100..3000u64,
    ) {
        let line = |n: u64| {
            if errors.contains(&n) { format!("error: {}", word(n as u32)) } else { n.to_string() }
        };
        let shown = show(&Memory::new(String::from_iter((1..=last).map(|n| line(n) + "\n"))), size);
        let (mut next, mut omitted) = (1, Vec::new());
        for text in shown.text.lines() {
            if let Some(lines) = omitted_lines(text) {
                prop_assert_eq!(*lines.start(), next);
                next = lines.end() + 1;
                omitted.extend([*lines.start(), *lines.end()].map(LineNumber));
            } else {
                prop_assert_eq!(text, line(next));
                next += 1;
            }
        }
        prop_assert_eq!(next, last + 1);
        prop_assert_eq!(shown.first_omitted, Some(omitted[0]..=omitted[omitted.len() - 1]));
        if size > 500 && errors.iter().any(|&n| n <= last) {
            prop_assert!(shown.text.contains("error: "));
        }
    }
}
