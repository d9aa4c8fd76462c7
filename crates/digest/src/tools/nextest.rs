use super::{Role, Rule, Tool, opens};
use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits_any, parts};
use crate::traces::rust;
use crate::transcript::Line;

pub const TOOL: Tool = Tool {
    name: "nextest",
    role: Role::Tests,
    rules: &[
        Rule("Starting {n} test{} across {}", opens),
        Rule("Summary [{}] {} run: {}", summary),
        Rule("{}s] {}", outcome),
    ],
    routine: "
        ────────────
        Nextest run ID {}
        Cancelling due to {}
        error: test run failed
        SKIP [{}] {}
        START [{}] {}
        command: {} --exact {}
    ",
    ..Tool::BLANK
};

/// The test harness's own lines, in what nextest captured.
const HARNESS: &str = "
    stdout ───
    stderr ───
    output ───
    --- STD{w}: {} ---
    ──── STD{w}: {}
    running 1 test
    test {w} ... FAILED
    failures:
    test result: {}
";

/// The status and the test's name, from `FAIL [ 0.1s] (2/9) binary name`.
fn status<'t>(line: &Line<'t>) -> Option<(&'t str, &'t str)> {
    let [status, _, name, ..] = parts(line.trimmed(), "{} [{}s] {}")?;
    let is_status =
        status.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || " -+/".contains(c));
    let name = parts(name, "({}) {}").map_or(name, |it| it[1]);
    (is_status || status == "Summary").then_some((status, name))
}

fn outcome(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let (outcome, name) = status(&at.line)?;
    let last_word = outcome.rsplit(' ').next()?;
    if ["PASS", "LEAK"].contains(&last_word) {
        // An earlier try may have failed.
        if outcome.starts_with("TRY ") {
            draft.run.diagnostics.retain(|it| it.test.as_deref() != Some(name));
        }
        draft.run.passed_tests.push((at.line.number, name.to_owned()));
    }
    if !["FAIL", "SIG", "ABRT", "ABORT", "TIMEOUT", "TMT", "XFAIL"]
        .iter()
        .any(|it| last_word.contains(it))
    {
        return at.take(1);
    }
    let ends = |it: &Line| {
        status(it).is_some()
            || it.text.starts_with("────────────")
            || it.text.starts_with("error: test run")
    };
    let lines = at.block(ends);
    let test = name.rsplit(' ').next()?;
    let is_own =
        |it: &&Line| !fits_any(it.trimmed(), HARNESS) && !fits_any(it.trimmed(), TOOL.routine);
    let output: Vec<Line> =
        lines[1..].iter().filter(is_own).filter(|it| it.trimmed() != test).copied().collect();
    let mut diagnostic = Diagnostic::of_test(name, lines);
    if last_word != "FAIL" {
        diagnostic.say(last_word);
    }
    rust::read(&mut diagnostic, &output);
    match draft.run.diagnostics.iter_mut().find(|it| it.test == diagnostic.test) {
        Some(earlier) if earlier.message.len() < diagnostic.message.len() => *earlier = diagnostic,
        Some(_) => {}
        None => draft.report(diagnostic),
    }
    at.take(lines.len())
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.close(Counts::in_words(at.parts[2])?, at.parts[0].trim());
    at.take(1)
}
