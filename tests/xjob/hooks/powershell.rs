//! Claude Code's PowerShell tool, which it has on every system.

use super::{Answer, answer, before, judge, send};
use crate::support::{World, assert_has, json, needs};

#[track_caller]
fn judge_powershell(world: &World, options: &str, command: &str) -> Answer {
    let mut event = before(world, "claude", command);
    event["tool_name"] = "PowerShell".into();
    answer(send(world, &format!("claude {options}"), &event))
}

#[test]
fn its_text_is_never_read_as_bash() {
    let world = World::new();
    // To bash, each is one harmless call.
    for command in [r"echo a\; npm publish", "echo 'a\u{2019}; npm publish; echo \u{2018}b'"] {
        judge(&world, "claude", command).is_silent();
        judge_powershell(&world, "", command).is("ask", "");
    }
}

#[test]
fn only_a_call_that_is_plain_to_powershell_is_left_to_ask_for_itself() {
    let world = World::new();
    world.write(&world.config, "mode = 'smart'");
    judge_powershell(&world, "", "xrun 'npm publish'").is_silent();
    judge_powershell(&world, "", r"xrun a\; npm publish").is("ask", "");
}

#[test]
fn its_text_is_not_wrapped() {
    let world = World::new();
    for command in ["make", "cd web; make", r#"git commit -m "a b""#] {
        judge_powershell(&world, "--wrap --mode off", command).is_silent();
    }
}

#[test]
fn a_plain_call_of_a_tool_gains_the_conversation_as_its_owner() {
    needs("pwsh");
    let world = World::new();
    let call = judge_powershell(&world, "--wrap --mode off", "xrun -n own 'echo ''$a'''");
    world.write("../call.ps1", call.command.unwrap());
    world.sh("POWERSHELL_TELEMETRY_OPTOUT=1 pwsh -NoProfile -File ../call.ps1").ok().prints("$a\n");
    assert_has(&world.report("own"), json!({ "owner": "talk-1" }));
}

#[test]
fn what_cannot_be_put_in_the_sandbox_is_denied() {
    let world = World::new();
    world.write(&world.config, "sandbox = 'os'");
    for command in ["make", "xrun make; make", "cd (make)"] {
        judge_powershell(&world, "--mode off", command).is("deny", "give the command to xrun");
    }
    judge_powershell(&world, "--mode off", "cd ..").is_silent();
    assert_eq!(judge_powershell(&world, "--mode off", "xrun make").decision, None);
}

#[test]
fn xrun_is_no_way_round_the_rules_for_powershell() {
    let world = World::new();
    let rules = json!({ "permissions": { "deny": ["PowerShell(git push *)", "Bash"] } });
    world.write("../.claude/settings.json", rules.to_string());
    judge_powershell(&world, "--mode off", "xrun git push").is("deny", "`PowerShell(git push *)`");
    judge_powershell(&world, "--mode off", "xrun git status").is_silent();
}

#[test]
fn a_stack_is_judged_with_the_commands_that_it_would_run() {
    let world = World::new();
    world.write(&world.config, "deny = ['npm publish']");
    world.write("Procfile", "web: npm publish\n");
    judge_powershell(&world, "--mode full", "& 'xjob' up").is("deny", "npm publish");
}
