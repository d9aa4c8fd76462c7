//! The lists in `commands/`: one command a line, with `↵` for a line end.

use crate::project::{Project, under};
use xjob_policy::Decision::{self, *};
use xjob_policy::Mode;

/// `expected` is for the modes ask, smart and full.
fn check(list: &str, expected: [Decision; 3]) {
    let (project, mut wrong) = (Project::new(), Vec::new());
    for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let judge = |mode| project.judge(&under(mode), &line.replace('↵', "\n"));
        let verdicts = [Mode::Ask, Mode::Smart, Mode::Full].map(judge);
        let decisions = verdicts.each_ref().map(|verdict| verdict.decision);
        if decisions != expected {
            wrong.push(format!("{line}\n    {decisions:?}: {}", verdicts[1].reason));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_command_that_only_reads_never_asks() {
    check(include_str!("commands/read_only.txt"), [Allow, Allow, Allow]);
}

#[test]
fn smart_mode_allows_creating_reading_with_git_and_harmless_chains() {
    check(include_str!("commands/harmless.txt"), [Ask, Allow, Allow]);
}

#[test]
fn what_may_write_run_or_leak_asks() {
    check(include_str!("commands/not_read_only.txt"), [Ask, Ask, Allow]);
}

#[test]
fn a_path_that_may_be_outside_or_steers_later_commands_asks() {
    check(include_str!("commands/paths.txt"), [Ask, Ask, Allow]);
}

#[test]
fn a_dangerous_part_decides_the_whole() {
    check(include_str!("commands/dangerous.txt"), [Deny, Ask, Deny]);
}
