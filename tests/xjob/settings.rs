//! Where settings come from, and what they do.

use crate::support::{Value, World, json};

#[track_caller]
fn setting(world: &World, variables: &str, key: &str) -> (String, String) {
    let all = world.sh(&format!("{variables} xjob config --json")).ok().json_lines();
    let found: &Value = all.iter().find(|setting| setting["key"] == key).unwrap();
    let text = |field: &str| found[field].as_str().map_or(found[field].to_string(), String::from);
    (text("value"), text("source"))
}

#[test]
fn a_flag_wins_then_a_variable_the_project_the_user_and_the_profile() {
    let world = World::new();
    let assert_size = |call: &str, size: usize| {
        let length = world.sh(&format!("{call} seq 20000")).ok().bytes.len();
        assert!((size - 100..=size).contains(&length), "{call}: {length} bytes, not {size}");
    };
    world.write(&world.config, "[profile.agent]\npreview = 5000\n");
    assert_size("xrun", 5000);
    world.write(&world.config, "preview = 4000\n[profile.agent]\npreview = 5000\n");
    assert_size("xrun", 4000);
    world.write(".xjob.toml", "preview = 3000\n");
    assert_size("mkdir sub; cd sub; xrun", 3000);
    assert_size("XJOB_PREVIEW=2000 xrun", 2000);
    assert_size("XJOB_PREVIEW=2000 xrun --preview 1000", 1000);
}

#[test]
fn config_shows_each_value_and_its_source() {
    let world = World::new();
    world.write(&world.config, "grace = '9s'\n");
    world.write(".xjob.toml", "excerpt = 'tail'\n");
    for (variables, key, value, source) in [
        ("", "grace", "9s", "config.toml"),
        ("", "excerpt", "tail", ".xjob.toml"),
        ("XJOB_GRACE=1m", "grace", "1m", "XJOB_GRACE"),
        ("", "bg_after", "15s", "agent"),
        ("XJOB_PROFILE=blocking", "timeout", "120s", "blocking"),
        ("XJOB_PROFILE=blocking", "bg_after", "never", "default"),
        ("", "max_log", "4", "default"),
    ] {
        let found = setting(&world, variables, key);
        assert!(found.0.contains(value) && found.1.contains(source), "{key}: {found:?}");
    }
    world.sh("xjob config").ok().shows("grace = ").shows("config.toml");
}

#[test]
fn a_profile_can_be_added_and_chosen() {
    let world = World::new();
    world.write(".xjob.toml", "[profile.hasty]\nbg_after = 0\n");
    world.sh("xrun -p hasty sleep 300").exits(75);
    world.sh("XJOB_PROFILE=hasty xrun sleep 300").exits(75);
    world.sh("xrun -p hastey true").exits(125).says("`hasty`");
    world.write(&world.config, "profile = 'hasty'\n");
    world.sh("xrun sleep 300").exits(75);
}

#[test]
fn a_misspelt_key_or_value_is_an_error_with_file_line_and_the_nearest_right_one() {
    let world = World::new();
    for (text, right) in
        [("bg_aftr = '1s'", "bg_after"), ("excerpt = 'tial'", "tail"), ("a = = 1", "")]
    {
        world.write(".xjob.toml", format!("# settings\n\n{text}\n"));
        world.sh("xrun touch ran").exits(125).says(".xjob.toml:3").says(right);
        world.sh("xbg --json touch ran").exits(125).fails_with("bad_settings");
    }
    world.write(".xjob.toml", "");
    world.sh("XJOB_GRACE=soon xrun touch ran").exits(125).says("XJOB_GRACE");
    assert!(!world.has("ran"));
}

#[test]
fn bad_settings_do_not_stand_in_the_way_of_a_stop() {
    let world = World::new();
    world.bg("sleep 300");
    world.write(".xjob.toml", "nonsense");
    world.sh("xstop last").ok();
    world.assert_nothing_is_left();
}

#[test]
fn only_the_users_own_file_may_choose_the_shell_and_the_environment() {
    let world = World::new();
    let text =
        "shell = 'sh'\nenv = ['GIVEN=yes']\nmax_log = '1k'\nkeep_for = '1d'\nkeep_size = '1G'\n";
    let call = "xrun 'echo ${0##*/} ${GIVEN-no}'";
    world.write(".xjob.toml", text);
    let ran = world.sh(call).ok().prints("bash no\n");
    ran.says("shell").says("env").says("max_log").says("keep_for").says("keep_size");
    world.write(".xjob.toml", "");
    world.write(&world.config, text);
    world.sh(call).ok().prints("sh yes\n").says_nothing();
    assert_ne!(world.report(&world.run("seq 100000"))["dropped_bytes"], 0);
}

#[test]
fn crlf_a_bom_and_blank_lines_change_nothing() {
    let world = World::new();
    world.write(".xjob.toml", "\u{feff}pipefail = true\r\n\r\n[profile.agent]\r\ngrace = '1s'\r\n");
    world.write("vars", "\u{feff}A=1\r\n\r\n# note\r\nB=\"two\"\r\n");
    let call = "xrun -p stream --env-file vars 'echo $A$B; (exit 3) | cat'";
    world.sh(call).exits(3).prints("1two\n").says_nothing();
}

#[test]
fn a_timeout_from_a_setting_covers_only_the_foreground_and_spares_exempt_commands() {
    let world = World::new();
    world.write(".xjob.toml", "timeout = '50ms'\ntimeout_exempt = ['sleep .3']\n");
    world.sh("xrun sleep 300").exits(124).says("timed out");
    world.sh("xrun sleep .3").ok();
    world.sh("xcheck $(xbg sleep .2) --wait").ok();
    world.sh("XJOB_TIMEOUT=1s xrun --bg-after 0 sleep 1.2").exits(75);
    world.sh("xcheck --json last --wait").ok().reports(json!({ "state": "exited" }));
}

#[test]
fn durations_and_sizes_take_every_documented_form() {
    let world = World::new();
    for form in ["90s", "90", "1m30s", "1.5M", "90000ms"] {
        let id = world.run(&format!("--timeout {form} true"));
        let spec = world.sh(&format!("cat $XJOB_HOME/jobs/{id}/spec.json"));
        spec.reports(json!({ "timeout": "1m 30s" }));
    }
    world.run("'yes 1234567 | head -c 2M'");
    for form in ["1048576", "1024k", "1024KB", "1MiB", "1m"] {
        assert_eq!(world.sh(&format!("xlog --limit {form}")).ok().bytes.len(), 1 << 20, "{form}");
    }
}
