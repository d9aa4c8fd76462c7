//! The caller's env files, scripts, editors and shell profiles.

use super::hint_kinds;
use crate::support::{World, needs};

#[test]
fn an_env_files_values_arrive_as_they_are_written() {
    let world = World::new();
    world.write("a.env", "\u{feff}A={\"k\": \"v\"}\r\n\r\nB=My App # a note\r\nC=pa$$word\r\n");
    world
        .sh("xrun --env-file a.env printenv A B C")
        .ok()
        .prints("{\"k\": \"v\"}\nMy App\npa$$word\n");
    world.write("a.env", "# C=\"x\nB=2\nC=\"x\n");
    world.sh("xrun --env-file a.env true").exits(125).says("a.env:3");
}

#[test]
fn a_script_runs_as_its_file_would() {
    let world = World::new();
    for ending in ["\n", "\r\n"] {
        world.write(
            "tools/a.sh",
            "#!/bin/bash -e\necho $0 $BASH_SOURCE\nfalse\necho deployed\n".replace('\n', ending),
        );
        world.sh("xrun --script tools/a.sh").exits(1).prints("tools/a.sh tools/a.sh\n");
    }
    world.write("tools/lib.sh", "echo $BASH_SOURCE");
    world.write(
        "tools/b.sh",
        "trap : EXIT\nown() { echo $BASH_SOURCE; }\nown | cat\n. tools/lib.sh\nbash tools/lib.sh\n",
    );
    world.sh("xrun --script tools/b.sh").ok().prints("tools/b.sh\ntools/lib.sh\ntools/lib.sh\n");
    world.write("tools/server.sh", "sleep 300\r\n");
    world.write("tools/probe.sh", "test $BASH_SOURCE = tools/probe.sh");
    world.sh("xbg --wake-cmd 'bash tools/probe.sh' --script tools/server.sh").ok();
    world.write("other", "#!/bin/cat\ntext\n");
    world.sh("xrun --script other").ok().shows("text");
    world.sh("XJOB_DENY=cat xrun --script other").exits(77);
}

#[test]
fn a_shell_script_runs_as_it_was_when_the_call_began() {
    let world = World::new();
    world.write("step.sh", "cp /dev/null step.sh\nexit 3\n");
    world.sh("xrun --script step.sh").exits(3);
}

#[test]
fn zsh_and_fish_scripts_know_their_path_and_their_arguments() {
    needs("zsh");
    needs("fish");
    let world = World::new();
    for (shell, text, printed) in [
        ("zsh", "echo $0 $@", "tools/a one\n"),
        ("zsh", "echo ${(%):-%x} $@ | cat", "tools/a one\n"),
        ("fish", "echo $argv", "one\n"),
        ("fish", "echo (status filename) $argv", "tools/a one\n"),
    ] {
        world.write("tools/a", format!("#!/usr/bin/env {shell}\n{text}\n"));
        world.sh("xrun --script tools/a one").ok().prints(printed);
    }
}

#[test]
fn a_scripted_git_editor_is_used_and_one_with_a_screen_is_not() {
    needs("git");
    let world = World::new();
    let commit = "git -c user.name=a -c user.email=a@example.test commit -q --allow-empty";
    world.sh(&format!("git init -q && {commit} -m draft")).ok();
    world.sh(&format!("GIT_EDITOR='sed -i s/draft/final/' xrun {commit} --amend")).ok();
    world.sh(&format!("GIT_EDITOR='code --wait' xrun {commit} --amend")).ok();
    world.sh("git log --format=%s").prints("final\n");
}

#[test]
fn a_terminal_names_the_variables_that_have_changed_since_it_opened() {
    let world = World::new();
    let call =
        |value| world.sh(&format!("DATABASE={value} xrun --term t --shell bash 'echo $DATABASE'"));
    call("one").ok();
    call("one").ok().says_nothing();
    call("two").ok().prints("one\n").says("DATABASE");
}

#[test]
fn a_profile_that_keeps_a_terminal_from_opening_is_not_called_slow() {
    for (profile, cause) in [
        ("exec sh", "another shell"),
        ("read -p 'Update? ' reply", "waits for input"),
        ("readonly PROMPT_COMMAND=:", "PROMPT_COMMAND"),
    ] {
        let world = World::new();
        world.write("../.bashrc", profile);
        world
            .sh("XJOB_SHELL_START_TIMEOUT=3s xrun --term t --shell bash true")
            .exits(125)
            .says(cause);
    }
}

#[test]
fn powershell_prints_its_table_when_the_command_fails() {
    needs("pwsh");
    let text = r#"'[pscustomobject]@{Suite="parser"}; sh -c "exit 3"'"#;
    let call = format!("POWERSHELL_TELEMETRY_OPTOUT=1 xrun -p stream --shell pwsh {text}");
    World::new().spawn(&call).with_patience().finish().exits(3).shows("parser");
}

#[test]
fn a_containers_limit_is_said_not_to_hold_outside_one() {
    assert_eq!(hint_kinds(&World::new().sh("XJOB_MEMORY=64M xrun --json true")), ["limit_ignored"]);
}

#[test]
fn a_daemon_of_an_ended_job_is_inside_no_job_but_still_approves_nothing() {
    let world = World::new();
    let later = "read <go; xcheck --green; a=$?; xgate allow make; echo $a $? >go";
    world.sh(&format!("xrun '({later}) & exit 3'")).exits(3);
    world.go();
    world.sh("cat go").prints("1 77\n");
}

#[test]
fn a_last_filter_that_finds_nothing_closes_a_failure_and_opens_none() {
    let world = World::new();
    for (tests, status, green) in
        [("exit 2", 1, 1), ("echo FAILED; exit 1", 0, 1), ("echo passed", 1, 0)]
    {
        world.write("tests", tests);
        world.sh("xrun 'sh tests | grep FAILED'").exits(status);
        world.sh("xcheck --green").exits(green);
    }
}
