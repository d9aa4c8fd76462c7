//! The tests that a run names, for comparing it with another.

use crate::digest::Digest;
use crate::run::Run;
use std::collections::HashMap;
use xjob_text::LineNumber;

/// A test's name may be used again in another package, program or file, which is its suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TestId<'d> {
    pub name: &'d str,
    /// Empty where the runner does not say, or the name has it.
    suite: &'d str,
}

#[derive(Default)]
pub struct Tests<'d> {
    in_order: Vec<TestId<'d>>,
    suites: HashMap<&'d str, Vec<&'d str>>,
}

impl<'d> Tests<'d> {
    pub fn has(&self, test: TestId) -> bool {
        let is_its =
            |suite: &&str| *suite == test.suite || suite.is_empty() || test.suite.is_empty();
        self.suites.get(test.name).is_some_and(|suites| suites.iter().any(is_its))
    }

    /// Each once.
    pub fn iter(&self) -> impl Iterator<Item = TestId<'d>> {
        self.in_order.iter().copied()
    }
}

impl<'d> FromIterator<TestId<'d>> for Tests<'d> {
    fn from_iter<I: IntoIterator<Item = TestId<'d>>>(all: I) -> Self {
        let mut tests = Self::default();
        for test in all {
            if !tests.has(test) {
                tests.in_order.push(test);
                tests.suites.entry(test.name).or_default().push(test.suite);
            }
        }
        tests
    }
}

impl Run {
    fn test_at<'d>(&'d self, line: LineNumber, name: &'d str) -> TestId<'d> {
        let before = self.suites.partition_point(|suite| suite.0 <= line);
        // A package is named after its tests, and any other suite before them.
        let index = if self.counts_packages { Some(before) } else { before.checked_sub(1) };
        TestId {
            name,
            suite: index.and_then(|it| self.suites.get(it)).map_or("", |suite| &suite.1),
        }
    }
}

impl Digest {
    pub fn failing_tests(&self) -> Tests<'_> {
        let failing = self.diagnostics();
        failing
            .filter_map(|(run, it)| Some(run.test_at(*it.log_lines.start(), it.test.as_ref()?)))
            .collect()
    }

    /// Those that are named, which may be none of them.
    pub fn passed_tests(&self) -> Tests<'_> {
        let runs = self.runs.iter();
        runs.flat_map(|run| run.passed_tests.iter().map(|(line, name)| run.test_at(*line, name)))
            .collect()
    }
}
