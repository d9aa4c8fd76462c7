//! What a digest shows, counts and doubts, whatever the tool.

use crate::invariants::{digest_from, text_of};
use crate::memory::Memory;
use crate::samples::text;
use xjob_digest::{Digest, Ending, Pattern, Request};
use xjob_text::Offset;

fn shown(log: &str, ending: Ending) -> (Digest, String) {
    let log = Memory::new(log);
    let digest = digest_from(&log, 0, ending).unwrap();
    let text = text_of(&digest, &log, 10 << 10);
    (digest, text)
}

fn chatter(lines: usize) -> String {
    (0..lines).map(|line| format!("request {line} was served\n")).collect()
}

#[test]
fn three_tools_in_one_script_each_have_their_say() {
    let log = [text("ruff/errors"), text("mypy/errors"), text("pytest/fail")].concat();
    let (digest, text) = shown(&log, Ending::Failed);
    assert!(digest.is_complete());
    for heading in ["ruff: 5 errors\n", "mypy: 5 errors, 1 warning\n", "pytest: 6 failed, 6 passed"]
    {
        assert!(text.contains(heading), "{text}");
    }
}

#[test]
fn the_runs_of_one_tool_add_up_in_any_order() {
    for runs in [
        ["fail", "pass_quiet"],
        ["pass_quiet", "fail"],
        ["fail_quiet", "pass"],
        ["pass", "fail_quiet"],
    ] {
        let (digest, text) =
            shown(&runs.map(|case| text(&format!("pytest/{case}"))).concat(), Ending::Passed);
        assert!(digest.is_complete() && text.starts_with("pytest: 6 failed, 18 passed"), "{text}");
    }
}

#[test]
fn other_output_is_shown_if_short_and_otherwise_has_a_gap_line() {
    let passing = text("pytest/pass_verbose");
    let (_, short) = shown(&format!("on branch main\n{passing}all done\n"), Ending::Passed);
    assert_eq!(short, "on branch main\npytest: 12 passed, 1 skipped in 0.04s\nall done\n");
    let (_, long) = shown(&(chatter(100) + &passing), Ending::Passed);
    assert!(long.ends_with("[... 100 other lines: xlog ID --lines 1:100 ...]\n"), "{long}");
}

#[test]
fn a_program_that_was_built_and_then_run_keeps_its_output() {
    let (_, text) = shown(&(text("rustc/warnings") + &chatter(100)), Ending::Passed);
    assert!(text.contains("warning: unused") && text.ends_with(&chatter(100)), "{text}");
}

#[test]
fn a_few_lines_with_places_do_not_make_a_log_a_linters() {
    let log = format!("{}server.go:41: listening\n{}", chatter(40), chatter(40));
    assert!(digest_from(&Memory::new(log), 0, Ending::Failed).is_none());
}

#[test]
fn counts_that_disagree_and_an_unexplained_failure_are_said_and_the_output_follows() {
    let miscounted = text("pytest/fail").replace("6 failed", "7 failed");
    let unexplained =
        text("pytest/pass_verbose") + &chatter(900) + "fatal: the disk is gone\n" + &chatter(900);
    let unfinished = text("cargo-test/pass").split("test result").next().unwrap().to_owned();
    for (log, doubt, evidence) in [
        (miscounted, "pytest counts 7 failed, and 6 were found", "short test summary info"),
        (unexplained, "nothing found says why", "fatal: the disk is gone"),
        (
            text("gcc/errors") + &chatter(900) + "fatal: the disk is gone\n",
            "went on after these errors",
            "the disk is gone",
        ),
        (unfinished, "cargo test did not reach its summary", "running 13 tests"),
    ] {
        let (digest, text) = shown(&log, Ending::Failed);
        assert!(!digest.is_complete() && text.contains(doubt) && text.contains(evidence), "{text}");
    }
}

#[test]
fn a_summary_that_a_test_printed_is_not_the_runs_own() {
    let (inner, marker) = (text("pytest/fail_tb_short"), "debug: cart has 2 lines\n");
    let passing = text("pytest/pass_verbose");
    let line = passing.lines().find(|line| line.contains("PASSED")).unwrap();
    let uncaptured = |inner: &str| passing.replacen(line, &format!("{inner}{line}"), 1);
    for (log, failed) in [
        (text("pytest/fail").replace(marker, &inner), 6),
        (text("cargo-test/fail").replace(marker, &inner), 6),
        (text("cargo-test/fail").replace(marker, &text("cargo-test/fail_quiet")), 6),
        (uncaptured(&inner), 0),
        (uncaptured("======= 3 failed, 1 passed in 0.10s =======\n"), 0),
        (uncaptured("3 failed, 1 passed in 0.10s\n"), 0),
        (uncaptured(&text("jest/fail")), 0),
    ] {
        let (digest, text) = shown(&log, if failed > 0 { Ending::Failed } else { Ending::Passed });
        let [run] = &digest.runs[..] else { panic!("{text}") };
        assert!(digest.is_complete() && run.failed() == Some(failed), "{text}");
    }
}

#[test]
fn past_its_size_the_rest_are_counted() {
    let failures: String =
        (0..900).map(|it| format!("FAILED test_a.py::test_number_{it} - boom\n")).collect();
    let (digest, text) = shown(&format!("{failures}900 failed in 1.00s\n"), Ending::Failed);
    let named = text.matches("test_number_").count();
    assert!(digest.is_complete() && named > 500);
    assert!(text.ends_with(&format!("[{} more failures]\n", 900 - named)), "{text}");
}

#[test]
fn a_failure_in_the_middle_of_a_huge_log_is_found() {
    let (failing, noise) = (text("go-test/fail"), chatter(90_000));
    let log = format!("{noise}{failing}{noise}ok  \texample.com/shop/last\t0.1s\nFAIL\n");
    let (digest, text) = shown(&log, Ending::Failed);
    assert_eq!(digest.failing_tests().iter().count(), 6, "{text}");
    let first = digest.diagnostics().next().unwrap().1.log_lines.start().0;
    assert!(log.lines().nth(first as usize - 1).unwrap().starts_with("--- FAIL: TestSummary"));
    assert!(text.contains("other lines: xlog ID --lines 1:"), "{text}");
}

#[test]
fn output_that_was_not_kept_is_told() {
    let log = Memory::new(chatter(100) + &text("pytest/fail")).with_gap(50..500);
    let digest = digest_from(&log, 0, Ending::Failed).unwrap();
    assert!(text_of(&digest, &log, 10 << 10).contains("[450 bytes"));
}

#[test]
fn a_running_job_tells_each_failure_once_and_an_ended_one_tells_them_all() {
    let (first, second) = (text("go-test/fail"), text("go-test/timeout"));
    let log = Memory::new(first.clone() + &second);
    for (ending, tells_earlier) in [(Ending::Running, false), (Ending::Failed, true)] {
        let text = text_of(&digest_from(&log, first.len() as u64, ending).unwrap(), &log, 10 << 10);
        assert!(text.contains("[5] panic: test timed out"), "{text}");
        assert_eq!(text.contains("TestSummary"), tells_earlier, "{text}");
    }
}

#[test]
fn a_pattern_makes_a_tool_known() {
    let patterns =
        [Pattern::new("house", r"^BAD (?<test>\w+) @(?<file>\S+)#(?<line>\d+) (?<message>.*)")
            .unwrap()];
    let log = Memory::new("GOOD a\nBAD b @x.h#4 too low\n  wanted 5\nGOOD c\n");
    let request = Request {
        span: log.span(),
        unread_from: Offset::ZERO,
        ending: Ending::Failed,
        patterns: &patterns,
    };
    let text = text_of(&Digest::of(&log, &request).unwrap().unwrap(), &log, 1_000);
    assert_eq!(text, "GOOD a\nhouse: 1 failed\n[1] too low\n    wanted 5\n  x.h:4 b\nGOOD c\n");
    for (regex, why) in
        [("(", "unclosed group"), ("x", "no named group"), ("(?<path>x)", "named path")]
    {
        assert!(Pattern::new("house", regex).unwrap_err().contains(why), "{regex}");
    }
}

#[test]
fn a_place_may_be_written_as_on_windows() {
    for (line, place) in [
        (r"C:\app\main.c:7:3: error: no", r"C:\app\main.c:7"),
        (r"d:/app/Shop.java:7: error: no", "d:/app/Shop.java:7"),
        (r"C:\app\main.c(7): error C2143: no", r"C:\app\main.c:7"),
        ("[ERROR] /C:/app/Shop.java:[7,3] no", " C:/app/Shop.java:7"),
        (r".\shop.go:7:3: no", " shop.go:7"),
    ] {
        let (_, text) = shown(&format!("{line}\r\n"), Ending::Failed);
        assert!(text.replace('\n', " ").contains(place) && !text.contains(line), "{text}");
    }
}
