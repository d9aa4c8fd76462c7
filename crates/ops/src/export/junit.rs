//! JUnit XML, with a suite for each tool of each job.

use super::Exported;
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use std::io;
use xjob_common::Result;
use xjob_digest::{Diagnostic, Run};

/// A tool's count is only its word, and each unnamed test takes an element.
const MOST_UNNAMED: u64 = 200_000;

pub fn write(jobs: &[Exported]) -> Result<String> {
    let mut report = Report::new("xjob");
    for exported in jobs {
        let (job, runs) = (exported.job, exported.digest.iter().flat_map(|it| &it.runs));
        let mut suites: Vec<TestSuite> = runs.map(|run| suite(exported, run)).collect();
        // The command is a case of its own, so that no failure is missing and no report is empty.
        if exported.unexplained.is_some() || suites.iter().all(|it| it.tests == 0) {
            let status = match &exported.unexplained {
                Some((state, output)) => failure(NonSuccessKind::Error, state, output),
                None => TestCaseStatus::success(),
            };
            suites.retain(|it| it.tests > 0);
            let mut suite = TestSuite::new("command");
            suite.add_test_case(case("command", job.spec.command.trim(), status));
            suites.push(suite);
        }
        if let Some((suite, end)) = suites.first_mut().zip(job.ended_at()) {
            suite.set_time(end.since(job.started_at()));
        }
        for suite in &mut suites {
            suite.add_properties([
                ("job", &*job.id().to_string()),
                ("command", &xml_text(&job.spec.command)),
            ]);
        }
        report.add_test_suites(suites);
    }
    Ok(report.to_string().map_err(io::Error::other)?)
}

fn suite(exported: &Exported, run: &Run) -> TestSuite {
    let mut suite = TestSuite::new(xml_text(&run.tool));
    for diagnostic in run.diagnostics.iter().filter(|it| it.is_error()) {
        suite.add_test_case(failed_case(exported, run, diagnostic));
    }
    let named =
        run.passed_tests.iter().map(|(_, name)| case(&run.tool, name, TestCaseStatus::success()));
    suite.add_test_cases(named);
    // Most readers count the cases and pass over a suite's own counts.
    let unnamed = run.passed().unwrap_or(0).saturating_sub(run.passed_tests.len() as u64);
    let skipped = run.skipped().unwrap_or(0);
    for (count, word, status) in [
        (unnamed, "passed", TestCaseStatus::success()),
        (skipped, "skipped", TestCaseStatus::skipped()),
    ] {
        let names =
            (1..=count.min(MOST_UNNAMED)).map(|number| format!("unnamed {word} test {number}"));
        suite.add_test_cases(names.map(|name| case(&run.tool, &name, status.clone())));
    }
    suite
}

fn failed_case(exported: &Exported, run: &Run, diagnostic: &Diagnostic) -> TestCase {
    let place = diagnostic.place.as_ref().map(ToString::to_string);
    let frames = diagnostic.frames.iter().map(|frame| frame.place.to_string()).chain(place.clone());
    let lines: Vec<String> =
        diagnostic.message.iter().cloned().chain(frames.map(|it| format!("at {it}"))).collect();
    let kind =
        if diagnostic.test.is_some() { NonSuccessKind::Failure } else { NonSuccessKind::Error };
    let name = diagnostic.test.as_ref().or(place.as_ref()).unwrap_or(&run.tool);
    let mut case = case(&run.tool, name, failure(kind, diagnostic.headline(), &lines.join("\n")));
    let line = diagnostic.place.as_ref().and_then(|it| it.line).map(|it| it.to_string());
    for (name, value) in [("file", exported.file(diagnostic)), ("line", line)] {
        case.extra.extend(value.map(|value| (name.into(), xml_text(&value).into())));
    }
    if !diagnostic.printed.is_empty() {
        case.set_system_out(xml_text(&diagnostic.printed.join("\n")));
    }
    case
}

fn case(class: &str, name: &str, status: TestCaseStatus) -> TestCase {
    let mut case = TestCase::new(xml_text(name), status);
    case.set_classname(xml_text(class));
    case
}

fn failure(kind: NonSuccessKind, message: &str, description: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(xml_text(message)).set_description(xml_text(description));
    status
}

/// The library drops control characters, but XML forbids these two as well.
fn xml_text(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}
