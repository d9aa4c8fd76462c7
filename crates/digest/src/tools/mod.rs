//! The known tools. Each is a table of the lines that it prints, in a file of its own.

mod biome;
mod bun;
mod cargo_test;
mod cc;
mod eslint;
mod go_build;
mod go_test;
mod golangci_lint;
mod gradle;
mod javac;
mod jest;
mod linker;
mod maven;
mod mocha;
mod mypy;
mod nextest;
mod node_test;
mod other;
mod pytest;
mod ruff;
mod rustc;
mod sympy;
mod tsc;
mod unittest;
mod vitest;

use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::{Draft, Mention};
use crate::parse::At;
use crate::run::Run;

/// Where the shapes of two tools overlap, the earlier tool is asked first.
pub const TOOLS: [&Tool; 25] = [
    &sympy::TOOL,
    &pytest::TOOL,
    &unittest::TOOL,
    &nextest::TOOL,
    &cargo_test::TOOL,
    &go_test::TOOL,
    &vitest::TOOL,
    &jest::TOOL,
    &mocha::TOOL,
    &bun::TOOL,
    &node_test::TOOL,
    &maven::TOOL,
    &gradle::TOOL,
    &rustc::TOOL,
    &golangci_lint::TOOL,
    &go_build::TOOL,
    &tsc::TOOL,
    &eslint::TOOL,
    &biome::TOOL,
    &javac::TOOL,
    &linker::TOOL,
    &cc::TOOL,
    &mypy::TOOL,
    &ruff::TOOL,
    &other::TOOL,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Its counts are of tests.
    Tests,
    /// A compiler or a linter, whose counts are of errors.
    Checks,
}

/// Reads what begins at a line, and says how many lines that was. None if it is not the tool's.
pub type Reader = fn(&mut Draft, &mut At) -> Option<usize>;

/// The shape of a line, without its indentation, and what reads from there on.
pub struct Rule(pub &'static str, pub Reader);

pub struct Tool {
    pub name: &'static str,
    pub role: Role,
    /// What stands between the parts of a test's name.
    pub separator: &'static str,
    pub rules: &'static [Rule],
    /// Shapes, one on a line, that say that a test passed. The first hole is its name.
    pub passes: &'static str,
    /// Spells a name from `passes` as that of a failure would be spelt.
    pub name_passed: fn(String) -> String,
    /// Shapes, one on a line, that tell nothing once the tool is recognised.
    pub routine: &'static str,
    /// The letters that it prints in rows, one for each test.
    pub progress: Option<&'static str>,
    /// It lists tests under the headings of their suites.
    pub has_outline: bool,
    pub counts_python_warnings: bool,
}

impl Tool {
    pub const BLANK: Self = Self {
        name: "",
        role: Role::Checks,
        separator: "::",
        rules: &[],
        passes: "",
        name_passed: std::convert::identity,
        routine: "",
        progress: None,
        has_outline: false,
        counts_python_warnings: false,
    };
}

/// A compiler that only built the tests, or a build tool that only started a runner, has no news.
pub fn drop_bystanders(runs: &mut Vec<Run>) {
    let has_news = |run: &Run| run.has_tests || !run.diagnostics.is_empty() || !run.adds_up();
    if runs.iter().any(has_news) {
        runs.retain(has_news);
    }
}

fn opens(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.open();
    at.take(1)
}

fn recognises(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.is_recognised = true;
    at.take(1)
}

/// A summary whose counts are in words, like `3 failed, 2 passed`.
fn sums_up(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.close(Counts::in_words(at.line.text)?, "");
    at.take(1)
}

/// The same, for a line that several tools print.
fn sums_up_if_recognised(draft: &mut Draft, at: &mut At) -> Option<usize> {
    if draft.is_recognised { sums_up(draft, at) } else { None }
}

/// A line of progress whose first hole names a failing test.
fn mentions(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let (name, lines) = (at.parts[0], &at.rest[..1]);
    let diagnostic = Diagnostic::of_test(name, lines);
    draft.mention(Mention { diagnostic, title: name.to_owned(), is_final: false });
    at.take(1)
}
