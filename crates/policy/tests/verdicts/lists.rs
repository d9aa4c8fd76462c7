//! The lists in `commands/`: one command a line, with `↵` for a line end.
//! Some of those for bash need the project's links and the system folders of Unix.

use crate::project::{Project, call_in, under};
use xjob_policy::Decision::{self, *};
use xjob_policy::Mode;

/// `expected` is for the modes ask, smart and full.
fn check_in(project: &Project, shell: &str, list: &str, expected: [Decision; 3]) {
    let mut wrong = Vec::new();
    for line in list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let judge =
            |mode| project.judge_call(&under(mode), &call_in(shell, &line.replace('↵', "\n")));
        let verdicts = [Mode::Ask, Mode::Smart, Mode::Full].map(judge);
        let decisions = verdicts.each_ref().map(|verdict| verdict.decision);
        if decisions != expected {
            wrong.push(format!("{line}\n    {decisions:?}: {}", verdicts[1].reason));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn check(list: &str, expected: [Decision; 3]) {
    check_in(&Project::new(), "bash", list, expected);
}

#[cfg(unix)]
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

#[cfg(unix)]
#[test]
fn a_path_that_may_be_outside_or_steers_later_commands_asks() {
    check(include_str!("commands/paths.txt"), [Ask, Ask, Allow]);
}

#[cfg(unix)]
#[test]
fn a_dangerous_part_decides_the_whole() {
    check(include_str!("commands/dangerous.txt"), [Deny, Ask, Deny]);
}

#[test]
fn powershell_text_has_the_same_classes() {
    let project = Project::new().with_hidden_files();
    for (list, expected) in [
        (include_str!("commands/powershell/read_only.txt"), [Allow, Allow, Allow]),
        (include_str!("commands/powershell/harmless.txt"), [Ask, Allow, Allow]),
        (include_str!("commands/powershell/asks.txt"), [Ask, Ask, Allow]),
        (include_str!("commands/powershell/dangerous.txt"), [Deny, Ask, Deny]),
    ] {
        check_in(&project, "pwsh", list, expected);
    }
}

#[test]
fn cmd_text_has_the_same_classes() {
    let project = Project::new().with_hidden_files();
    for (list, expected) in [
        (include_str!("commands/cmd/read_only.txt"), [Allow, Allow, Allow]),
        (include_str!("commands/cmd/harmless.txt"), [Ask, Allow, Allow]),
        (include_str!("commands/cmd/asks.txt"), [Ask, Ask, Allow]),
        (include_str!("commands/cmd/dangerous.txt"), [Deny, Ask, Deny]),
    ] {
        check_in(&project, "cmd", list, expected);
    }
}
