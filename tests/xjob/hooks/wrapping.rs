//! `--wrap`: routing a harness's commands through xrun.

use super::{Answer, HARNESSES, answer, before, judge, send};
use crate::support::{Ran, World, assert_has, json, needs_to_be_outside_jobs};

/// As the harness would.
fn run(world: &World, answer: &Answer) -> Ran {
    world.write(world.root.join("rewritten"), answer.command.as_ref().unwrap());
    world.sh("bash ~/rewritten")
}

#[test]
fn a_wrapped_command_reaches_xrun_byte_for_byte_as_the_conversations() {
    let world = World::new();
    let commands = [
        "echo 'it'\\''s' \"$((1 + 1))\" `echo é` # '",
        "cat <<'E'\n$x \\\\ !\nE\n",
        "--help",
        "A=1",
    ];
    for (harness, command) in
        HARNESSES.into_iter().flat_map(|it| commands.map(|command| (it, command)))
    {
        let mut event = before(&world, harness, command);
        event["session_id"] = "-x'; touch broke; '".into();
        run(&world, &answer(send(&world, &format!("{harness} --wrap --mode off"), &event)));
        let job = world.sh("xcheck -q").lines().last().unwrap().to_string();
        assert_has(
            &world.report(&job),
            json!({ "command": command, "owner": event["session_id"] }),
        );
    }
    assert!(!world.has("broke"));
}

#[test]
fn a_rewrite_keeps_the_other_input_and_is_no_approval() {
    let world = World::new();
    let wrap =
        |harness| send(&world, &format!("{harness} --wrap"), &before(&world, harness, "ls")).ok();
    let claude = json!({ "hookEventName": "PreToolUse", "updatedInput": { "description": "Do it", "timeout": 120_000 } });
    wrap("claude").hides("ecision").reports(json!({ "hookSpecificOutput": claude }));
    wrap("gemini").hides("ecision").reports(json!({ "hookSpecificOutput": { "tool_input": {} } }));
    // Codex refuses a rewrite without this word, which it does not take for an approval.
    wrap("codex").reports(
        json!({ "hookSpecificOutput": { "permissionDecision": "allow", "updatedInput": {} } }),
    );
    assert_eq!(judge(&world, "codex --wrap", "npm test").is("deny", "req1").command, None);
}

#[test]
fn a_plain_call_of_an_own_tool_or_of_cd_is_not_wrapped() {
    let world = World::new();
    for command in [
        "xcheck last --wait",
        " xlog $id 2>&1",
        "xrun 'ls | wc'",
        "/opt/bin/xbg ls",
        "'xjob' doctor",
        "cd src",
    ] {
        judge(&world, "claude --wrap --mode full", command).is_silent();
    }
    for command in ["xlog; ls", "xlog $(ls)", "xlogs", "cd src && ls"] {
        assert!(
            judge(&world, "claude --wrap --mode full", command).command.unwrap().contains("xrun")
        );
    }
}

#[test]
fn the_own_tools_see_what_was_wrapped_where_no_variable_can_name_the_owner() {
    for arguments in ["codex --wrap", "gemini --wrap"] {
        let world = World::new();
        run(&world, &judge(&world, arguments, "false")).exits(1);
        let check = judge(&world, arguments, "xcheck --green");
        assert_eq!(check.command.as_deref(), Some("xcheck --owner=talk-1 --green"));
        run(&world, &check).exits(1);
        judge(&world, arguments, "xcheck --owner me").is_silent();
    }
}

#[test]
fn one_approval_takes_a_command_through_the_hook_and_xrun() {
    needs_to_be_outside_jobs();
    for arguments in ["codex --wrap", "gemini --wrap"] {
        let world = World::new();
        judge(&world, arguments, "echo >>ran").is("deny", "req1");
        world.sh("xgate approve req1").ok();
        let approved = judge(&world, arguments, "echo >>ran");
        run(&world, &approved).ok();
        run(&world, &approved).exits(76);
        world.sh("wc -l <ran").prints("1\n");
    }
}

#[test]
fn claude_codes_question_approves_nothing_until_its_command_runs() {
    needs_to_be_outside_jobs();
    let world = World::new();
    let asked = judge(&world, "claude --wrap", "echo >>ran").is("ask", "ran");
    world.sh("xrun --owner talk-1 --mode smart 'echo >>ran'").exits(76);
    run(&world, &asked).ok();
    run(&world, &asked).exits(76);
    world.sh("wc -l <ran").prints("1\n");
}

#[test]
fn what_the_harness_puts_in_the_background_is_streamed() {
    let world = World::new();
    for (harness, field) in [("claude", "run_in_background"), ("gemini", "is_background")] {
        let mut event = before(&world, harness, "seq 20000");
        event["tool_input"][field] = true.into();
        let ran = run(&world, &answer(send(&world, &format!("{harness} --wrap"), &event)));
        assert_eq!(ran.ok().lines().len(), 20000);
    }
}

#[test]
fn a_command_that_the_harness_would_refuse_is_not_hidden_from_it() {
    let policy =
        "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = ['git push']\ndecision = 'deny'";
    for (harness, file, rules) in [
        (
            "claude",
            ".claude/settings.json",
            r#"{"permissions": {"deny": ["Bash(git push:*)"], "allow": ["Bash(ls)"]}}"#,
        ),
        (
            "claude",
            "project/.claude/settings.local.json",
            r#"{"permissions": {"ask": ["Bash(git * main)"]}}"#,
        ),
        (
            "claude",
            ".claude/settings.json",
            r#"{"permissions": {"deny": ["Read(./main/**)", "WebFetch"]}}"#,
        ),
        (
            "codex",
            ".codex/rules/own.rules",
            "prefix_rule(pattern=['ls'])\nprefix_rule(\n  pattern = [\"git\", \"push\"],\n  decision = \"forbidden\",\n)",
        ),
        ("gemini", ".gemini/policies/own.toml", policy),
        (
            "gemini",
            "project/.gemini/settings.json",
            "// Mine.\n{\"tools\": {\"exclude\": [\"run_shell_command(git)\"]}}",
        ),
    ] {
        let (world, arguments) = (World::new(), format!("{harness} --wrap --mode full"));
        world.write(world.root.join(file), rules);
        judge(&world, &arguments, "ls && git pu'sh' origin main").is_silent();
        assert!(judge(&world, &arguments, "ls").command.is_some(), "{file}");
    }
}

#[test]
fn the_sandbox_setting_binds_the_harnesss_own_shell() {
    crate::support::needs_that("bwrap --unshare-pid --ro-bind / / --proc /proc true");
    for (harness, setting) in
        HARNESSES.into_iter().zip(["sandbox = 'os'", "net = 'off'", "sandbox = 'os'"])
    {
        let (world, arguments) = (World::new(), format!("{harness} --mode off"));
        world.write(&world.config, setting);
        for command in
            ["touch made ~/outside", "cd . && touch made ~/outside", "./xrun; touch made ~/outside"]
        {
            run(&world, &judge(&world, &arguments, command)).exits(1);
            assert!(world.has("made") && !world.has("../outside"), "{command}");
        }
        for command in [
            "xrun true >~/outside",
            "XJOB_CONFIG=none xrun true",
            "./xrun true",
            "xjob man --dir ~",
        ] {
            judge(&world, &arguments, command).is("deny", "sandbox");
        }
        judge(&world, &arguments, "cd ..").is_silent();
        let own = judge(&world, &arguments, "xrun true");
        assert!(
            own.decision.as_deref() != Some("deny")
                && own.command.is_none_or(|it| !it.contains("--wrapped"))
        );
    }
}

#[test]
fn a_command_that_must_be_confined_keeps_the_harnesss_rules_and_its_project() {
    let world = World::new();
    world.write(&world.config, "sandbox = 'os'");
    let rules = json!({ "permissions": { "deny": ["Bash(rm:*)"], "ask": ["Bash(git push *)"] } });
    world.write("../.claude/settings.json", rules.to_string());
    judge(&world, "claude --mode off", "ls; rm file").is("deny", "`Bash(rm:*)`");
    assert!(judge(&world, "claude --mode off", "git push").is("ask", "git push").command.is_some());
    assert!(judge(&world, "claude --mode off", "cargo format").command.is_some());
    let mut elsewhere = before(&world, "gemini", "true");
    elsewhere["tool_input"]["dir_path"] = "..".into();
    answer(send(&world, "gemini --mode off", &elsewhere)).is("deny", "outside the project");
}

#[test]
fn xrun_is_no_way_round_the_harnesss_rules() {
    let world = World::new();
    world.write("../.claude/settings.json", r#"{"permissions": {"deny": ["Bash(git push:*)"]}}"#);
    judge(&world, "claude --mode full", "xrun 'git push'").is("deny", "`Bash(git push:*)`");
    judge(&world, "claude --mode full", "xrun 'git status'").is_silent();
}

#[test]
fn a_wrapped_stop_of_all_covers_all_the_conversations_jobs() {
    let world = World::new();
    world.bg("--owner talk-1 sleep 300");
    run(&world, &judge(&world, "claude --wrap --mode full", "true; xstop --all")).ok();
    world.assert_nothing_is_left();
}

#[test]
fn an_administrators_rules_and_policies_elsewhere_keep_a_command_unwrapped() {
    let world = World::new();
    let pattern = "[{ token = 'git' }, { any_of = ['push', 'pull'] }]";
    world.write(
        "../.codex/requirements.toml",
        format!("[rules]\nprefix_rules = [{{ pattern = {pattern}, decision = 'forbidden' }}]"),
    );
    world.write(
        "../.gemini/settings.json",
        r#"{ "policyPaths": ["~/team/git.toml"], "note": "\ud83d" }"#,
    );
    world.write(
        "../team/git.toml",
        "[[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'git push'\ndecision = 'deny'",
    );
    for harness in ["codex", "gemini"] {
        let arguments = format!("{harness} --wrap --mode full");
        assert!(judge(&world, &arguments, "make").command.is_some());
        judge(&world, &arguments, "git push").is_silent();
        judge(&world, &arguments, "xrun git push").is("deny", "git push");
    }
}

#[test]
fn half_a_character_blocks_no_command() {
    let world = World::new();
    world.write("event", before(&world, "claude", "ls").to_string().replace("Do it", r"\ud83d"));
    world.sh("xjob hook claude <event").ok().prints("");
}
