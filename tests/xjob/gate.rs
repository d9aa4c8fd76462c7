//! What the policy refuses, which tools and options it covers, and who may loosen it.

use crate::support::{World, assert_has, json};

/// A world whose user has these settings.
pub fn world_with(settings: &str) -> World {
    let world = World::new();
    world.write(&world.config, settings);
    world
}

#[track_caller]
pub fn assert_nothing_ran(world: &World) {
    assert!(!world.has("made"));
    assert_eq!(std::fs::read_dir(world.home.join("jobs")).into_iter().flatten().count(), 0);
}

#[test]
fn a_refused_start_runs_nothing_and_makes_no_job() {
    let world = World::new();
    for tool in ["xrun", "xbg", "xjob run", "xjob bg"] {
        let call = |options: &str| world.sh(&format!("{tool} {options} touch made"));
        call("--mode ask").exits(76).prints("").says("xgate approve req1");
        let error = json!({ "error": { "kind": "needs_approval", "request": "req1" } });
        call("--mode ask --json").exits(76).reports(error);
        call("--mode explore").exits(77).prints("").says("creates no files");
        call("--mode explore --json").exits(77).fails_with("denied").hides("request");
    }
    assert_nothing_ran(&world);
}

#[test]
fn each_mode_judges_each_class() {
    let world = World::new();
    for (command, statuses) in [
        ("ls", [0, 0, 0, 0, 0]),
        ("touch made", [0, 76, 0, 0, 77]),
        ("git status", [0, 76, 0, 0, 0]),
        ("git push", [0, 76, 76, 0, 0]),
        ("ls | wc", [0, 76, 0, 0, 0]),
        ("npm test", [0, 76, 76, 0, 0]),
        ("cat ../outside", [0, 76, 76, 0, 76]),
        ("sudo ls", [0, 77, 76, 77, 77]),
    ] {
        for (mode, status) in ["off", "ask", "smart", "full", "explore"].iter().zip(statuses) {
            world.sh(&format!("xgate check --mode {mode} '{command}'")).exits(status);
        }
    }
    world.sh("xgate pending; xgate log").ok().prints("");
    assert_nothing_ran(&world);
}

#[test]
fn a_refused_stop_leaves_the_job_running() {
    let world = World::new();
    let id = world.bg("sleep 300");
    world.sh(&format!("xstop --mode ask {id}")).exits(76).says("req1");
    world.sh("XJOB_MODE=smart xstop --json --all").exits(76).fails_with("needs_approval");
    world.sh(&format!("XJOB_DENY=xstop xstop {id}")).exits(77);
    world.sh(&format!("XJOB_MODE=ask xcheck --json {id}")).reports(json!({ "state": "running" }));
    world.sh(&format!("XJOB_MODE=ask xlog {id}")).ok();
    world.sh(&format!("xstop --mode explore {id}")).ok();
}

#[test]
fn a_slip_in_another_key_does_not_free_a_stop() {
    let world = World::new();
    let id = world.bg("sleep 300");
    world.sh(&format!("XJOB_GRACE=soon XJOB_MODE=ask xstop {id}")).exits(76);
    world.write(&world.config, "grace = 'soon'\nmode = 'ask'");
    world.sh(&format!("xstop {id}")).exits(76);
    world.write(&world.config, "grace = 'soon'");
    world.sh(&format!("xstop {id}")).ok();
}

#[test]
fn a_probe_given_to_xcheck_is_judged() {
    let world = World::new();
    let id = world.bg("sleep 300");
    let probe = format!("xcheck {id} --wake-cmd 'touch made'");
    world.sh(&format!("XJOB_MODE=ask {probe}")).exits(76).says("req1");
    world.sh(&format!("XJOB_MODE=explore {probe} --json")).exits(77).fails_with("denied");
    assert!(!world.has("made"));
    world.sh(&format!("XJOB_MODE=smart {probe}")).ok();
    assert!(world.has("made"));
}

#[test]
fn the_strictest_source_wins() {
    for strict in 0..4 {
        let [flag, variable, project, user] =
            [0, 1, 2, 3].map(|source| if source == strict { "ask" } else { "full" });
        let world = world_with(&format!("mode = '{user}'"));
        world.write(".xjob.toml", format!("mode = '{project}'"));
        world.sh(&format!("XJOB_MODE={variable} xrun --mode {flag} touch made")).exits(76);
        assert_nothing_ran(&world);
    }
    // No mode is the stricter for every command.
    let world = world_with("mode = 'smart'");
    world.sh("xgate check --mode full npm test").exits(76);
    world.sh("xgate check --mode full sudo ls").exits(77);
    world.sh("XJOB_MODE=off xgate check --mode off npm test").exits(76);
}

#[test]
fn a_project_cannot_loosen_the_policy() {
    let loose = r#"allow = ["npm test"]
        allow_paths = ["~/notes"]
        reviewer.command = "echo '{\"decision\":\"allow\"}'"
        reviewer.url = "unused""#;
    let world = world_with("mode = 'smart'");
    world.write(".xjob.toml", loose);
    for (command, key) in [
        ("npm test", "allow"),
        ("cat ../notes/a", "allow_paths"),
        ("make", "reviewer.command"),
        ("make", "reviewer.url"),
    ] {
        world.sh(&format!("xgate check {command}")).exits(76).says(format!("`{key}` is ignored"));
    }
    world.write(&world.config, format!("mode = 'smart'\n{loose}"));
    world.sh("xgate check npm test && xgate check cat ../notes/a && xgate check make").ok();
}

#[test]
fn a_profile_cannot_hold_a_policy_key() {
    for key in ["mode", "deny", "allow", "allow_paths", "reviewer.command", "reviewer.url"] {
        let world = world_with(&format!("[profile.other]\n{key} = 'off'"));
        world.sh("xrun touch made").exits(125).says(format!(":2: `{key}` cannot be set for one"));
    }
}

#[test]
fn deny_rules_of_every_source_hold_in_mode_off() {
    let world = world_with("deny = ['touch made']");
    world.write(".xjob.toml", "deny = ['mkdir']");
    for command in ["touch made", "'true && timeout 5 touch made'", "mkdir made", "cp go made"] {
        world.sh(&format!("XJOB_DENY=cp xrun {command}")).exits(77).says("the rule");
    }
    assert_nothing_ran(&world);
    world.sh("xrun touch ../other").ok();
    assert_eq!(world.sh("xgate log").lines().len(), 4);
}

#[test]
fn the_longest_rule_wins_and_a_tie_denies() {
    let world = world_with("mode = 'ask'\nallow = ['npm test', 'make']\ndeny = ['npm', 'make']");
    world.sh("xgate check npm test -w").ok();
    world.sh("xgate check npm publish").exits(77);
    world.sh("xgate check make").exits(77);
    world.sh("xgate check 'npm test > out'").exits(76);
}

#[test]
fn with_no_mode_and_no_rule_nothing_is_recorded() {
    let world = World::new();
    world.sh("xrun touch made").ok();
    assert!(!world.home.join("gate").exists());
}

#[test]
fn options_that_run_or_change_something_else_are_judged() {
    let world = world_with("mode = 'ask'");
    world.write("paths.env", "PATH=/usr/bin:/bin\n");
    world.sh("ln -s /bin/sh own-shell").ok();
    for tool in ["xrun", "xbg"] {
        for options in [
            "--notify 'touch made'",
            "--wake-cmd 'touch made'",
            "--env PATH=/usr/bin:/bin",
            "--env-file paths.env",
            "--shell ./own-shell",
            "--cwd ..",
            "--name web --replace",
        ] {
            world.sh(&format!("{tool} {options} ls")).exits(76);
        }
        world.sh(&format!("XJOB_DENY=touch {tool} --notify 'touch made' ls")).exits(77);
    }
    assert_nothing_ran(&world);
    world.sh("xrun --env LC_ALL=C --shell sh --cwd .git --notify true --name web ls").ok();
}

#[test]
fn every_option_of_xrun_and_xbg_is_known_when_nested() {
    let world = world_with("mode = 'smart'");
    let option = regex::Regex::new(r"(?m)^ +(?:(-\w),? )?(--[\w-]+)?( <)?").unwrap();
    for tool in ["xrun", "xbg"] {
        let (help, mut tried) = (world.sh(&format!("{tool} --help")).stdout, 0);
        for found in option.captures_iter(&help) {
            let value = if found.get(3).is_some() { "sh" } else { "" };
            let names = [1, 2].into_iter().flat_map(|group| found.get(group));
            // These give the command, or run none.
            let is_exempt = |name: &&str| ["-c", "--script", "--help", "--version"].contains(name);
            for name in names.map(|name| name.as_str()).filter(|name| !is_exempt(name)) {
                let check = format!("xgate check --json '{tool} {name} {value} sudo ls'");
                world.sh(&check).reports(json!({ "class": "dangerous" }));
                world.sh(&check.replace("sudo ", "")).hides("hides what runs");
                tried += 1;
            }
        }
        assert!(tried > 30, "{help}");
        world.sh(&format!("xgate check '{tool} --novel ls'")).exits(76).shows("hides what runs");
    }
}

#[test]
fn a_batch_gets_an_answer_for_each_line() {
    let world = world_with("mode = 'ask'");
    world.write("lines", "\u{feff}\"ls\"\r\n\n\"touch made\"\n\"ls\\nsudo ls\"");
    let answers = world.sh("xgate check --batch <lines").ok().json_lines();
    let decisions: Vec<_> = answers.iter().map(|answer| &answer["decision"]).collect();
    assert_eq!(decisions, ["allow", "ask", "deny"]);

    world.write("lines", format!("ls\n\"{}\"\n\"ls\"\n", "a".repeat(9 << 20)));
    let answers = world.sh("xgate check --batch <lines").exits(125).shows("line 2").json_lines();
    let errors: Vec<_> = answers.iter().map(|answer| answer["error"].is_object()).collect();
    assert_eq!(errors, [true, true, false]);
    assert_nothing_ran(&world);
}

#[test]
fn a_batch_answers_before_its_input_ends() {
    let world = World::new();
    let mut batch = world.spawn(r#"(echo '"ls"'; read <go) | xgate check --batch"#);
    batch.await_output("allow");
    world.go();
    batch.finish().ok();
}

#[test]
fn the_log_has_each_decision_and_no_assigned_value() {
    let world = world_with("mode = 'ask'\nallow = ['touch']\ndeny = ['mkdir']");
    world.sh("xrun touch made; xrun --owner agent 'TOKEN=\"secret 1\" mkdir a'");
    world.sh("xrun -e KEY=secret2 --notify 'B=secret3 true' true --password=secret4").exits(76);
    let expected = json!([
        { "decision": "allow", "rule": "touch", "by": "policy", "cwd": world.project },
        { "decision": "deny", "rule": "mkdir", "owner": "agent", "command": "TOKEN=*** mkdir a" },
        { "decision": "ask", "request": "req1", "options": ["sets KEY", "also runs: B=*** true"] },
    ]);
    assert_has(&json!(world.sh("xgate log --json").json_lines()), expected);
    assert_eq!(world.sh("xgate log --tail 1").shows("true --password=***").lines().len(), 1);
    world.sh("cat $XJOB_HOME/gate/decisions.jsonl").ok().hides("secret");
    world.sh("grep -r secret2 $XJOB_HOME").exits(1);
}

#[test]
fn a_full_log_starts_anew_and_keeps_the_one_before() {
    let world = world_with("mode = 'ask'");
    world.sh(
        "xrun echo 1 && yes $(printf %0999d 0)x | head -c 8M >>$XJOB_HOME/gate/decisions.jsonl",
    );
    world.sh("echo >>$XJOB_HOME/gate/decisions.jsonl; xrun echo 2; xrun echo 3").ok();
    assert_eq!(world.sh("cat $XJOB_HOME/gate/decisions.jsonl").lines().len(), 1);
    assert_eq!(world.sh("xgate log").lines().len(), 3);
}
