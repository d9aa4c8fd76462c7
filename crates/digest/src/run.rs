//! All that one tool said in a job's output, and whether that agrees with its own counts.

use crate::counts::Counts;
use crate::diagnostic::{Diagnostic, Severity};
use crate::tools::Role;
use std::collections::HashSet;
use xjob_text::LineNumber;

#[derive(Clone, Debug)]
pub struct Run {
    pub tool: String,
    pub role: Role,
    /// What stands between the parts of a test's name.
    pub separator: &'static str,
    pub diagnostics: Vec<Diagnostic>,
    /// The sum of the tool's own summaries.
    pub counts: Option<Counts>,
    /// The tests that it named as passed, each with the line that says so.
    pub passed_tests: Vec<(LineNumber, String)>,
    /// The packages, programs or files that it named, in the same way.
    pub(crate) suites: Vec<(LineNumber, String)>,
    /// It ran tests. A build tool may not have.
    pub has_tests: bool,
    /// It began to run tests and has not summed them up.
    pub is_unfinished: bool,
    /// Its counts are of packages, since it names no test that passes.
    pub counts_packages: bool,
    /// As the tool gave it, if it gave just one.
    pub time: Option<String>,
    /// Failures that the tool counts and that need no entry, such as the parent of a failing test,
    /// or a package whose failure is explained.
    pub(crate) implied: u64,
    /// The same, where the output does not say whether the tool counts them.
    pub(crate) maybe_implied: u64,
    /// Diagnostics past the most that are kept.
    pub unlisted: u64,
}

impl Run {
    pub fn with_severity(&self, severity: Severity) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(move |it| it.severity == severity)
    }

    /// How many of the failures that the tool counts were found.
    pub fn found(&self) -> u64 {
        let counted = || {
            let errors = self.with_severity(Severity::Error);
            errors.filter(|it| it.test.is_some() || self.role == Role::Checks)
        };
        let implied = if self.counts_packages { 0 } else { self.implied };
        let entries = counted().count() as u64 + implied + self.unlisted;
        let failed = self.failed().filter(|_| self.role == Role::Tests).unwrap_or(entries);
        if failed >= entries {
            return failed.min(entries + self.maybe_implied);
        }
        // One test may fail twice, as in its body and in its clean-up, and be counted once.
        let tests = counted().map(|it| &it.test).collect::<HashSet<_>>().len() as u64;
        if tests + implied == failed { failed } else { entries }
    }

    /// The tool's own count of its failures.
    pub fn failed(&self) -> Option<u64> {
        self.counts.filter(|_| !self.counts_packages).map(|counts| counts.failed)
    }

    /// How many tests failed: by the tool's count, or else as many as were found.
    pub fn failed_tests(&self) -> Option<u64> {
        let counted = self.failed().filter(|_| !self.is_unfinished);
        self.has_tests
            .then(|| counted.unwrap_or_else(|| self.found().max(self.failed().unwrap_or(0))))
    }

    /// None where the tool neither counts nor names the tests that pass.
    pub fn passed(&self) -> Option<u64> {
        let named = Some(self.passed_tests.len() as u64).filter(|&it| it > 0);
        let counted = self.counts.filter(|_| self.has_tests && !self.counts_packages);
        counted.map(|counts| counts.passed).or(named)
    }

    pub fn skipped(&self) -> Option<u64> {
        self.counts.filter(|_| self.has_tests && !self.counts_packages).map(|counts| counts.skipped)
    }

    pub fn adds_up(&self) -> bool {
        match self.counts {
            Some(counts) if self.counts_packages => counts.failed == self.implied,
            Some(counts) => counts.failed == self.found(),
            None => true,
        }
    }

    pub fn has_errors(&self) -> bool {
        self.with_severity(Severity::Error).next().is_some()
    }
}
