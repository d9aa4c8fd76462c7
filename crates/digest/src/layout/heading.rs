//! The line that says how each tool's run went.

use crate::diagnostic::Severity;
use crate::digest::{Digest, Ending};
use crate::run::Run;
use crate::tools::Role;

pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn of(digest: &Digest, mut comparison: Option<&str>) -> String {
    let mut text = String::new();
    for run in &digest.runs {
        text += &summary(run, digest.ending);
        text.extend(comparison.take_if(|_| run.has_tests).map(|words| format!(" ({words})")));
        text.push('\n');
    }
    text
}

impl Digest {
    /// One line, as in `pytest: 3 failed, 209 passed in 1.2s`.
    pub fn summary(&self) -> String {
        self.runs.iter().map(|run| summary(run, self.ending)).collect::<Vec<_>>().join("; ")
    }
}

fn summary(run: &Run, ending: Ending) -> String {
    let counts = run.counts.unwrap_or_default();
    let is_test_run = run.role == Role::Tests;
    let errors = run.with_severity(Severity::Error).filter(|it| it.test.is_none()).count() as u64;
    let errors = if is_test_run { errors } else { (errors + run.unlisted).max(counts.failed) };
    let warnings = counts.warnings.max(run.with_severity(Severity::Warning).count() as u64);
    let tests =
        [(run.failed_tests(), "failed"), (run.passed(), "passed"), (run.skipped(), "skipped")];
    let tests = tests.into_iter().chain([(Some(counts.deselected), "deselected")]);
    let tests =
        tests.filter_map(|(count, word)| Some(format!("{} {word}", count.filter(|&it| it > 0)?)));
    let mut phrases: Vec<String> = tests.collect();
    for (number, noun) in [(errors, "error"), (warnings, "warning")] {
        phrases.extend((number > 0).then(|| count(number, noun)));
    }
    if run.counts_packages {
        let all = count(counts.passed + counts.failed, "package");
        phrases.push(format!("{} of {all} ok", counts.passed));
    }
    if run.has_tests && run.failed() == Some(0) && counts.tests() == 0 {
        phrases.insert(0, "no tests ran".into());
    } else if phrases.is_empty() {
        phrases.push(if run.has_tests { "no failures" } else { "no errors" }.into());
    }
    let time = run.time.as_ref().map(|time| format!(" in {time}")).unwrap_or_default();
    let is_under_way = run.is_unfinished || ending == Ending::Running && run.failed().is_none();
    let end = if is_under_way { " so far" } else { &time };
    format!("{}: {}{end}", run.tool, phrases.join(", "))
}
