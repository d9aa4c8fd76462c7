//! The digest of each sample, and what all the samples of one kind have in common.

use crate::invariants::{digest_from, text_of};
use crate::memory::Memory;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use xjob_digest::{Digest, Ending};

pub struct Sample {
    pub name: &'static str,
    pub ending: Ending,
    pub bytes: Vec<u8>,
}

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples")
}

pub fn all() -> Vec<Sample> {
    let rows = include_str!("../samples/index.tsv").lines().skip(1);
    let sample = |row: &'static str| {
        let mut fields = row.split('\t');
        let name = fields.next().unwrap();
        let ending = match fields.next().unwrap() {
            "0" => Ending::Passed,
            "running" => Ending::Running,
            _ => Ending::Failed,
        };
        Sample { name, ending, bytes: std::fs::read(folder().join(name)).unwrap() }
    };
    rows.map(sample).collect()
}

pub fn text(name: &str) -> String {
    std::fs::read_to_string(folder().join(format!("{name}.log"))).unwrap()
}

impl Sample {
    fn digest(&self) -> Option<Digest> {
        digest_from(&Memory::new(&*self.bytes), 0, self.ending)
    }

    fn shown(&self) -> Option<String> {
        Some(text_of(&self.digest()?, &Memory::new(&*self.bytes), 10 << 10))
    }
}

#[test]
fn each_digest_is_as_it_was_reviewed() {
    let mut by_tool: BTreeMap<&str, String> = BTreeMap::new();
    for sample in all() {
        let (tool, case) = sample.name.split_once('/').unwrap();
        let shown = sample.shown().unwrap_or_else(|| "(not digested)\n".into());
        *by_tool.entry(tool).or_default() += &format!("==> {case} <==\n{shown}\n");
    }
    for (tool, digests) in by_tool {
        let path = folder().join(tool).join("expected.txt");
        if std::env::var_os("RENEW_DIGESTS").is_some() {
            std::fs::write(&path, &digests).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == digests, "{tool}:\n{digests}");
    }
}

#[test]
fn every_runner_gives_the_six_failures_of_the_shop_with_their_places() {
    let is_whole_run = |name: &str| {
        ["/fail.log", "/fail_colour.log", "/fail_verbose.log"].iter().any(|it| name.ends_with(it))
            && !name.starts_with("sympy")
    };
    let samples: Vec<Sample> = all().into_iter().filter(|it| is_whole_run(it.name)).collect();
    assert!(samples.len() >= 30);
    for sample in samples {
        let digest = sample.digest().unwrap();
        assert!(digest.is_complete(), "{}", sample.name);
        assert_eq!(digest.failing_tests().iter().count(), 6, "{}", sample.name);
        for (_, it) in digest.diagnostics() {
            let has_line = it.place.as_ref().is_some_and(|place| place.line.is_some());
            assert!(has_line && !it.message.is_empty(), "{}: {it:?}", sample.name);
        }
    }
}

#[test]
fn a_test_has_one_name_whether_it_passes_or_fails() {
    let verbose = ["pytest", "unittest", "cargo-test", "go-test", "jest", "vitest", "gradle"];
    let plain = ["nextest", "mocha", "bun"].map(|tool| (tool, "pass"));
    for (tool, passing) in verbose.map(|tool| (tool, "pass_verbose")).into_iter().chain(plain) {
        let digest = |case: &str, ending| {
            digest_from(&Memory::new(text(&format!("{tool}/{case}"))), 0, ending).unwrap()
        };
        let (failed, passed) = (digest("fail", Ending::Failed), digest(passing, Ending::Passed));
        // unittest names a subtest only when it fails.
        for test in failed.failing_tests().iter().filter(|it| !it.name.contains("(quantity=")) {
            assert!(passed.passed_tests().has(test), "{tool}: {test:?}");
        }
    }
}

#[test]
fn a_test_of_the_same_name_in_another_suite_is_another_test() {
    for (tool, case, suite) in [
        ("go-test", "pass_verbose", "shop/cart"),
        ("cargo-test", "pass", "deps/shop-"),
        ("jest", "pass_verbose", "test/cart."),
    ] {
        let digest = |log: String, ending| digest_from(&Memory::new(log), 0, ending).unwrap();
        let failed = digest(text(&format!("{tool}/fail")), Ending::Failed);
        let moved = text(&format!("{tool}/{case}")).replace(suite, &suite.replace('/', "/other"));
        let (failed, passed) = (failed.failing_tests(), digest(moved, Ending::Passed));
        let summary = failed.iter().find(|it| it.name.to_lowercase().contains("summar")).unwrap();
        assert!(passed.passed_tests().iter().any(|it| it.name == summary.name), "{tool}");
        assert!(!passed.passed_tests().has(summary), "{tool}");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_make_no_difference() {
    for sample in all().into_iter().filter(|it| it.digest().is_some_and(|it| it.is_complete())) {
        let text = String::from_utf8_lossy(&sample.bytes).replace('\n', "\r\n");
        let saved = Sample { bytes: format!("\u{feff}{text}").into(), ..sample };
        assert_eq!(saved.shown(), sample.shown(), "{}", sample.name);
    }
}
