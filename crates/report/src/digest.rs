//! A digest as data, for programs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use xjob_digest::{Digest, Run};

/// What the test runners, compilers and linters in a job's output said.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DigestReport {
    pub tools: Vec<String>,
    /// Counts of tests. Each is null if no test ran, or if the runner does not tell.
    pub passed: Option<u64>,
    pub failed: Option<u64>,
    pub skipped: Option<u64>,
    /// The diagnostics add up to the tools' own counts, and explain the job's status.
    pub complete: bool,
    pub diagnostics: Vec<DiagnosticReport>,
    /// The failing tests that did not fail in the owner's last run of that runner in that folder.
    pub new: Vec<String>,
    /// The tests that failed in that run, and that this one ran and passed.
    pub fixed: Vec<String>,
}

/// A failing test, an error or a warning. What is unknown is null.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct DiagnosticReport {
    pub tool: String,
    pub severity: Severity,
    pub test: Option<String>,
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    /// What went wrong, and on further lines the compared values, a diff or a suggestion.
    pub message: Option<String>,
    /// The first and the last of its lines in the log, counted from 1.
    pub log_lines: [u64; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Warning,
}

impl DigestReport {
    /// Files in the folder `cwd` are named from it.
    pub fn new(digest: &Digest, cwd: &str) -> Self {
        let sum = |count: fn(&Run) -> Option<u64>| {
            digest.test_runs().next().and_then(|_| digest.test_runs().map(count).sum())
        };
        let diagnostics = digest.diagnostics().map(|(run, it)| DiagnosticReport {
            tool: run.tool.clone(),
            severity: if it.is_error() { Severity::Error } else { Severity::Warning },
            test: it.test.clone(),
            file: it.place.as_ref().map(|place| place.file_from(cwd).to_owned()),
            line: it.place.as_ref().and_then(|place| place.line),
            column: it.place.as_ref().and_then(|place| place.column),
            message: (!it.message.is_empty()).then(|| it.message.join("\n")),
            log_lines: [it.log_lines.start().0, it.log_lines.end().0],
        });
        Self {
            tools: digest.runs.iter().map(|run| run.tool.clone()).collect(),
            passed: sum(Run::passed),
            failed: sum(Run::failed_tests),
            skipped: sum(Run::skipped),
            complete: digest.is_complete(),
            diagnostics: diagnostics.collect(),
            new: Vec::new(),
            fixed: Vec::new(),
        }
    }
}
