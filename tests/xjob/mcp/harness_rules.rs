//! A harness's own deny and ask rules bind the commands that come through the server.

use super::client::{Client, PROTOCOLS, Protocol};
use crate::support::{World, json, needs_to_be_outside_jobs};

/// The kind of the refusal, or "ran". The commands are harmless, since a failing test runs them.
fn outcome(client: &mut Client, command: &str) -> String {
    let result = client.result("run_command", json!({ "command": command }));
    result["structuredContent"]["error"]["kind"].as_str().unwrap_or("ran").into()
}

fn server(world: &World, harness: &str) -> Client {
    Client::connect(world, &["--mode", "off", "--harness", harness], Protocol::Handshake, json!({}))
}

#[test]
fn each_harnesss_rules_deny_and_ask() {
    needs_to_be_outside_jobs();
    let claude = r#"{"permissions": {"deny": ["Bash(echo no:*)"], "ask": ["Bash(echo maybe *)"]}}"#;
    let codex = "# prefix_rule(pattern=['echo'], decision='forbidden')\r\nprefix_rule(pattern=['echo'])\r\n\
        prefix_rule(pattern = ['echo', ['never', 'no']], decision = 'forbidden')\r\n\
        prefix_rule(decision='prompt', pattern=['echo', 'maybe'])";
    let listed = r#"{"tools": {"exclude": ["run_shell_command(echo no)"], "confirmationRequired": ["ShellTool(echo maybe)"]}}"#;
    let policy = "[[rule]]\ntoolName = 'run_shell_command'\ncommandRegex = 'echo no\\b'\ndecision = 'deny'\n\
        [[rule]]\ntoolName = 'run_shell_command'\ncommandPrefix = 'echo maybe'\ndecision = 'ask_user'";
    for (harness, file, rules) in [
        ("claude", "../.claude/settings.json", claude),
        ("claude", ".claude/settings.local.json", claude),
        ("codex", "../.codex/rules/own.rules", codex),
        ("gemini", ".gemini/settings.json", listed),
        ("gemini", "../.gemini/policies/own.toml", policy),
    ] {
        let world = World::new();
        let mut client = server(&world, harness);
        assert_eq!(outcome(&mut client, "echo no"), "ran");
        world.write(file, format!("\u{feff}{rules}"));
        for (command, expected) in [
            ("echo not", "ran"),
            ("echo no", "denied"),
            ("true && /bin/echo 'no' more", "denied"),
            ("A=1 timeout 5 sh -c 'x=$(echo no)'", "denied"),
            ("echo maybe", "needs_approval"),
            ("$(printf echo) no", "needs_approval"),
        ] {
            assert_eq!(outcome(&mut client, command), expected, "{file}: {command}");
        }
        assert_eq!(
            client.refusal("start_command", json!({ "command": "echo no" }))["kind"],
            "denied"
        );
        world.sh("xgate approve req1").ok();
        assert_eq!(outcome(&mut client, "echo maybe"), "ran");
        assert_eq!(outcome(&mut client, "echo maybe"), "needs_approval");
    }
}

#[test]
fn claude_codes_rules_for_files_cover_the_commands_that_name_them() {
    let world = World::new();
    world.write("keys/one", "");
    let rules = json!({ "permissions": { "deny": ["Read(./keys/**)", "Edit(*.lock)"] } });
    world.write(".claude/settings.json", rules.to_string());
    let mut client = server(&world, "claude");
    for command in ["cat keys/one", "cd keys && head *", "echo >keys/../a.lock"] {
        assert_eq!(outcome(&mut client, command), "denied", "{command}");
    }
    assert_eq!(outcome(&mut client, "ls keys; cat a.lock"), "ran");
}

#[test]
fn a_harness_is_known_by_its_name_and_binds_no_other_client() {
    let world = World::new();
    world.write("../.claude/settings.json", r#"{"permissions": {"deny": ["Bash(echo:*)"]}}"#);
    for protocol in PROTOCOLS {
        for (name, expected) in
            [("claude-code", "denied"), ("codex-mcp-client", "ran"), ("other", "ran")]
        {
            let mut client = Client::named(name, &world, &[], protocol, json!({}));
            assert_eq!(outcome(&mut client, "echo no"), expected, "{name}");
        }
    }
}

#[test]
fn a_rule_that_cannot_be_read_is_not_dropped() {
    for (harness, file, rules) in [
        ("claude", ".claude/settings.json", "{\"permissions\": {"),
        ("codex", ".codex/rules/own.rules", "prefix_rule(pattern = WORDS, decision = 'forbidden')"),
        (
            "gemini",
            ".gemini/policies/own.toml",
            "[[rule]]\ncommandRegex = '(?!x)'\ndecision = 'deny'",
        ),
    ] {
        let world = World::new();
        world.write(file, rules);
        assert_eq!(outcome(&mut server(&world, harness), "echo one"), "needs_approval", "{file}");
    }
}

#[test]
fn a_stop_of_all_covers_all_the_owners_jobs() {
    let world = World::new();
    world.bg("sleep 300");
    assert_eq!(outcome(&mut Client::trusted(&world), "xstop --all"), "ran");
    world.assert_nothing_is_left();
}
