//! `xjob setup`, in a home of the test's own.

use crate::support::{Value, World, assert_has, json};
use std::fs;

const CLAUDE: &str = r#"{
    "zeta": 1.50,
    "hooks": {
        "PreToolUse": [
            { "matcher": "Bash", "hooks": [{ "type": "command", "command": "echo xjob hook \u00e9" }] }
        ]
    },

    "alpha": []
}
"#;

const GEMINI: &str = r#"// Mine.
{
  "ui": { "theme": "dark" }, // Easier to read.
  "mcpServers": {
    "other": { "command": "other" }
  }
}
"#;

const CODEX: &str = r#"# Mine.
model = "large"   # The best.

[mcp_servers.other]
command = 'other'

[[hooks.PreToolUse]]
[[hooks.PreToolUse.hooks]]
type = "command"
command = "audit"

[tui]
animations = false
# The end.
"#;

const FILES: [(&str, &str, &str); 3] = [
    ("claude", ".claude/settings.json", CLAUDE),
    ("codex", ".codex/config.toml", CODEX),
    ("gemini", ".gemini/settings.json", GEMINI),
];

fn read(world: &World, file: &str) -> String {
    fs::read_to_string(world.root.join(file)).unwrap()
}

fn parsed(world: &World, file: &str) -> Value {
    serde_json::from_str(&read(world, file)).unwrap()
}

#[test]
fn without_write_it_only_shows() {
    let world = World::new();
    for (harness, file, _) in FILES {
        world
            .sh(&format!("xjob setup {harness}"))
            .ok()
            .shows(format!("xjob hook {harness}"))
            .shows("\"mcp\"")
            .says(file);
    }
    world.sh("ls -A ~").prints("config.toml\nproject\n");
    world.sh("xjob setup cursor").exits(125).says("claude, codex, gemini");
}

#[test]
fn writing_keeps_the_rest_and_removing_restores_every_byte() {
    for (harness, file, sample) in FILES {
        for before in
            [sample.to_owned(), sample.replace('\n', "\r\n"), format!("\u{feff}\n\n{sample}\n\n")]
        {
            let world = World::new();
            world.write(world.root.join(file), &before);
            world.sh(&format!("xjob setup {harness} --write")).ok().shows(file);
            let written = read(&world, file);
            assert!(written.contains(&format!("xjob hook {harness}")), "{written}");
            let mut rest = written.chars();
            assert!(before.chars().all(|old| rest.any(|new| new == old)), "{written}");
            assert!(!before.contains('\r') || !written.replace("\r\n", "").contains('\n'));

            let again = world.sh(&format!("xjob setup {harness} --write --json")).json_lines();
            assert!(again.iter().all(|file| file["changed"] == false));
            assert_eq!(read(&world, file), written);
            world.sh(&format!("xjob setup {harness} --remove")).ok();
            assert_eq!(read(&world, file), before);
        }
    }
}

#[test]
fn files_that_it_made_go_again() {
    let world = World::new();
    for (harness, file, _) in FILES {
        world.sh(&format!("xjob setup {harness} --remove")).ok().shows("unchanged");
        world
            .sh(&format!(
                "xjob setup {harness} --write && test -s ~/{file} && xjob setup {harness} --remove"
            ))
            .ok();
    }
    world.sh("cd; find . -type f").prints("./config.toml\n");
}

#[test]
fn claude_code_gets_its_hooks_and_the_server_and_they_run() {
    let world = World::new();
    world.sh("xjob setup claude --write --mode full").ok();
    let hooks = parsed(&world, ".claude/settings.json")["hooks"].take();
    let stop =
        json!([{ "hooks": [{ "type": "command" }] }, { "hooks": [{ "asyncRewake": true }] }]);
    assert_has(
        &hooks,
        json!({ "PreToolUse": [{ "matcher": "Bash|PowerShell" }, {}], "SessionStart": [{}], "Stop": stop }),
    );
    let event = json!({
        "session_id": "talk-1", "cwd": world.project, "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": { "command": "sudo true" },
    });
    let hook = hooks["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    world.sh(&format!("PATH= {hook} <<<'{event}'")).ok().shows("deny");
    let server = parsed(&world, ".claude.json")["mcpServers"]["xjob"].take();
    let words = server["args"].as_array().unwrap().iter().map(Value::to_string);
    world
        .sh(&format!("{} {} </dev/null", server["command"], words.collect::<Vec<_>>().join(" ")))
        .ok();
}

#[test]
fn new_options_replace_the_old_and_keep_what_the_user_added() {
    for (harness, file, before) in [
        (
            "gemini",
            ".gemini/settings.json",
            r#"{"mcpServers":{"xjob":{"command":"/old/xjob","trust":true}},
            "hooks":{"BeforeTool":[{"hooks":[{"command":"/old/xjob hook gemini"},{"command":"audit"}]}]}}"#,
        ),
        (
            "codex",
            ".codex/config.toml",
            r#"mcp_servers = { xjob = { command = "/old/xjob", trust = true } }
            hooks = { PreToolUse = [{ hooks = [{ command = "/old/xjob hook codex" }, { command = "audit" }] }] }"#,
        ),
    ] {
        let world = World::new();
        world.write(world.root.join(file), before);
        world
            .sh(&format!(
                "xjob setup {harness} --write --mode ask && xjob setup {harness} --write --wrap"
            ))
            .ok();
        let after =
            world.sh(&format!("cat ~/{file}")).shows("trust").shows("audit").shows("--wrap");
        assert_eq!(after.hides("/old").hides("--mode").stdout.matches("xjob hook").count(), 1);
        world
            .sh(&format!("xjob setup {harness} --remove >/dev/null 2>&1; cat ~/{file}"))
            .shows("audit")
            .hides("xjob");
    }
}

#[test]
fn a_broken_file_is_named_and_nothing_is_changed() {
    let deep = "[".repeat(100_000);
    for (harness, file, contents, cause) in [
        ("claude", ".claude.json", &b"{\n  \"a\": 1,\n}"[..], "line 2"),
        ("claude", ".claude.json", b"// Mine.\n{}", "Comments are not allowed"),
        ("claude", ".claude.json", b"[]", "not a JSON object"),
        ("claude", ".claude.json", b"\xff\xfe{\0}\0", "not UTF-8"),
        ("claude", ".claude.json", deep.as_bytes(), "nesting"),
        ("gemini", ".gemini/settings.json", br#"{"hooks": []}"#, "`hooks` is not an object"),
        ("gemini", ".gemini/settings.json", br#"{"hooks": {}, "hooks": {}}"#, "twice"),
        ("gemini", ".gemini/settings.json", br#"{"hooks": {"BeforeTool": 1}}"#, "not a list"),
        ("codex", ".codex/config.toml", b"a = 1\nb =\n", "line 2"),
        ("codex", ".codex/config.toml", b"mcp_servers = 1", "`mcp_servers` is not a table"),
    ] {
        let world = World::new();
        world.write(world.root.join(file), contents);
        world.sh(&format!("xjob setup {harness} --write")).exits(125).says(file).says(cause);
        assert_eq!(fs::read(world.root.join(file)).unwrap(), contents);
        assert!(!world.root.join(".claude").exists());
    }
}

#[test]
fn a_link_and_the_permissions_stay() {
    let world = World::new();
    world.write("real.toml", CODEX);
    world.sh("chmod 640 real.toml; mkdir ~/own; ln -s $PWD/real.toml ~/own/config.toml").ok();
    world.sh("CODEX_HOME=~/own xjob setup codex --write && test -L ~/own/config.toml").ok();
    world.sh("stat -c %a real.toml; cat real.toml").shows("640\n").shows("[mcp_servers.xjob]");
}

#[test]
fn a_project_gets_settings_that_work_on_any_machine_and_each_part_can_go_alone() {
    let world = World::new();
    world.sh("mkdir sub; cd sub; xjob setup claude --project --only mcp --write").ok();
    assert_eq!(parsed(&world, "project/.mcp.json")["mcpServers"]["xjob"]["command"], "xjob");
    assert!(!world.has(".claude"));
    world.sh("xjob setup gemini --project --write && xjob setup gemini --project --only mcp --remove").ok();
    world.sh("cat .gemini/settings.json").shows("\"xjob hook gemini\"").hides("mcpServers");
}

#[test]
fn half_a_character_stays_in_the_file() {
    let world = World::new();
    world.write("../.claude.json", r#"{ "history": ["ship \ud83d"] }"#);
    world
        .sh("xjob setup claude --write && cat ~/.claude.json")
        .ok()
        .shows(r#""ship \ud83d""#)
        .shows("mcpServers");
}

#[test]
fn codex_is_told_to_pass_on_every_setting_over_an_earlier_install_too() {
    let world = World::new();
    world.write("../.codex/config.toml", "[mcp_servers.xjob]\nenv_vars = ['MINE', 'XJOB_HOME']\n");
    let written = world.sh("xjob setup codex --write && cat ~/.codex/config.toml").ok();
    assert_eq!(
        written
            .shows("MINE")
            .shows("XJOB_DENY")
            .shows("XJOB_SANDBOX")
            .stdout
            .matches("XJOB_HOME")
            .count(),
        1
    );
}

#[test]
fn a_path_is_printed_as_text() {
    let world = World::new();
    world.write("a\x1b[2J/.git/HEAD", "");
    world.sh("cd a?*; xjob setup claude --project --write").ok().hides("\x1b");
}

#[test]
fn a_hook_for_bash_alone_comes_to_cover_powershell_and_a_matcher_of_the_users_stays() {
    for (old, new) in [("Bash", "Bash|PowerShell"), ("^Bash$", "^Bash$")] {
        let (world, file) = (World::new(), "project/.claude/settings.json");
        let hooks = json!([{ "type": "command", "command": "xjob hook claude" }]);
        let settings = json!({ "hooks": { "PreToolUse": [{ "matcher": old, "hooks": hooks }] } });
        world.write(world.root.join(file), settings.to_string());
        world.sh("xjob setup claude --project --write").ok();
        let groups = parsed(&world, file)["hooks"]["PreToolUse"].take();
        assert_eq!(groups[0], json!({ "matcher": new, "hooks": hooks }));
        assert_eq!(groups.as_array().unwrap().len(), 2);
    }
}
