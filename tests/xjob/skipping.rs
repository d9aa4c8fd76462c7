//! The totals of a test run tell which tests could not run.

use crate::support::{Ran, World, needs_namespaces};

const NEEDS_PYTHON: &str = "sending::a_python_repl_is_driven";
const APPROVES: &str = "approvals::racing_calls_use_an_approval_once";

/// Runs this very executable, after the words in `before`.
fn run_tests(before: &str, arguments: &str) -> Ran {
    let tests = std::env::current_exe().unwrap();
    let call = format!("{before} '{}' {arguments}", tests.display());
    World::new().spawn(&call).with_patience().finish()
}

#[test]
fn a_test_whose_tool_is_missing_is_ignored_with_its_reason() {
    let ran = run_tests("PATH=/nowhere", NEEDS_PYTHON).ok().says_nothing();
    ran.shows("python3 is not installed").shows("0 passed; 0 failed; 1 ignored");
}

#[test]
fn under_ci_it_fails_and_says_where() {
    let ran = run_tests("CI=true PATH=/nowhere", NEEDS_PYTHON).exits(101);
    ran.shows("sending.rs:").shows("python3 is not installed").shows("1 failed; 0 ignored");
}

#[test]
fn a_test_that_approves_runs_inside_a_job_too() {
    needs_namespaces();
    run_tests("xrun -p stream", APPROVES).ok().shows("1 passed; 0 failed; 0 ignored");
}

#[test]
fn several_names_can_be_given() {
    let ran = run_tests("", &format!("--list --exact {NEEDS_PYTHON} {APPROVES} green")).ok();
    ran.prints(format!("{APPROVES}: test\n{NEEDS_PYTHON}: test\n"));
}
