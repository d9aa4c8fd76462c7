//! Loading from all sources together.

use super::*;
use std::fs;
use xjob_common::sandbox::SandboxKind;
use xjob_common::units::{Delay, Size};
use xjob_policy::Mode;

fn read(variables: &[(&str, &str)], project: impl AsRef<[u8]>, user: impl AsRef<[u8]>) -> Sources {
    let folder = tempfile::tempdir().unwrap();
    let user_file = folder.path().join("config.toml");
    fs::write(folder.path().join(Project::SETTINGS_FILE), project).unwrap();
    fs::write(&user_file, user).unwrap();
    let variable = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.into());
    Sources::read(variable, Some(folder.path()), Some(user_file))
}

fn load(variables: &[(&str, &str)], project: &str, user: &str) -> Settings {
    read(variables, project, user).into_settings(Profile::or_agent).unwrap()
}

fn error(variables: &[(&str, &str)], user: impl AsRef<[u8]>) -> String {
    read(variables, "", user).into_settings(Profile::or_agent).err().unwrap().message
}

/// Each value in force for `key`, with the last part of its source.
fn shown(settings: &Settings, key: &str) -> Vec<String> {
    let line = |setting: &Setting| {
        format!(
            "{} {}",
            setting.value,
            setting.source.to_string().rsplit(std::path::is_separator).next().unwrap()
        )
    };
    settings.in_force().filter(|setting| setting.key == key).map(line).collect()
}

#[test]
fn a_variable_wins_then_the_project_the_user_their_profile_tables_and_the_built_in_profile() {
    let table = |seconds| format!("[profile.agent]\nbg_after = {seconds}\n");
    let both = |seconds: u64| format!("bg_after = {seconds}\n{}", table(seconds + 2));
    for (settings, seconds, source) in [
        (load(&[("XJOB_BG_AFTER", "1")], &both(2), &both(3)), 1, "XJOB_BG_AFTER"),
        (load(&[], &both(2), &both(3)), 2, ".xjob.toml:1"),
        (load(&[], &table(4), &both(3)), 3, "config.toml:1"),
        (load(&[], &table(4), &table(5)), 4, ".xjob.toml:2"),
        (load(&[], "", &table(5)), 5, "config.toml:2"),
        (load(&[], "", "[profile.other]\nbg_after = 6"), 15, "profile agent"),
    ] {
        assert_eq!(settings.bg_after(), Delay::seconds(seconds));
        assert!(matches!(&shown(&settings, "bg_after")[..], [line] if line.ends_with(source)));
    }
}

#[test]
fn with_no_source_each_key_is_shown_once_with_its_default() {
    let settings = load(&[], "", "");
    assert!(settings.in_force().map(|it| it.key).eq(KEYS.iter().map(|key| key.name)));
    assert_eq!(shown(&settings, "quiet_after"), ["\"60s\" default"]);
    assert_eq!(shown(&settings, "deny"), ["[] default"]);
}

#[test]
fn no_source_loosens_another() {
    let variables =
        [("XJOB_SANDBOX", "none"), ("XJOB_NET", "on"), ("XJOB_MODE", "full"), ("XJOB_DENY", "[]")];
    let settings = load(
        &variables,
        "deny = 'rm'\nnet = 'off'",
        "deny = ['git push']\nsandbox = 'os'\nmode = 'ask'",
    );
    assert_eq!((settings.sandbox(), settings.allows_network()), (SandboxKind::Os, false));
    assert!(settings.modes().eq([Mode::Full, Mode::Ask, Mode::Off]));
    assert!(settings.deny().map(String::from).eq(["rm", "git push"]));
    assert_eq!(shown(&settings, "net"), ["\"on\" XJOB_NET", "\"off\" .xjob.toml:2"]);
}

#[test]
fn a_project_cannot_set_the_users_keys_even_in_a_profile() {
    let settings =
        load(&[], "allow = ['rm']\nreviewer.url = 'x'\n[profile.agent]\nshell = 'sh'", "");
    assert_eq!(
        (settings.allow().count(), settings.reviewer().url, settings.shell()),
        (0, None, None)
    );
    assert_eq!(settings.warnings.len(), 3);
}

#[test]
fn only_the_user_can_name_an_agents_mode() {
    assert_eq!(load(&[], "mode = 'off'", "").mode_for_agent(None), Some(Mode::Smart));
    assert_eq!(load(&[], "", "mode = 'off'").mode_for_agent(None), None);
    assert_eq!(load(&[("XJOB_MODE", "off")], "", "").mode_for_agent(None), None);
}

#[test]
fn spelling_is_forgiving_and_is_shown_in_its_usual_form() {
    let user = "\u{feff}Bg-On-Input = 'NO'\r\nEXCERPT = ' Tail'\r\nenv = 'A=1,2'\r\n[Reviewer]\r\ntimeout = 0\r\n";
    let settings =
        load(&[("XJOB_TIMEOUT_EXEMPT", "a b, c,"), ("XJOB_REVIEWER_MODEL", "m")], "", user);
    assert_eq!((settings.bg_on_input(), settings.excerpt()), (false, Excerpt::Tail));
    assert_eq!(settings.timeout_exempt(), ["a b", "c"]);
    assert_eq!((settings.reviewer().model, settings.reviewer().timeout), ("m", Delay::Never));
    assert_eq!(shown(&settings, "bg_on_input"), ["\"false\" config.toml:1"]);
    assert_eq!(shown(&settings, "env"), ["[\"A=1,2\"] config.toml:3"]);
}

#[test]
fn a_file_may_be_utf16_but_not_malformed() {
    let utf16: Vec<u8> = "\u{feff}grace = 9".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(
        read(&[], "", utf16).into_settings(Profile::or_agent).unwrap().grace(),
        Delay::seconds(9)
    );
    assert!(error(&[], b"shell = 'caf\xe9'").contains("not UTF-8"));
}

#[test]
fn an_error_names_its_place_and_what_was_expected() {
    for (line, said) in [
        ("grase = 1", "the nearest is `grace`"),
        ("excerpt = 'tial'", "the nearest is `tail`"),
        ("grace = [1]", "not a list"),
        ("pids = 0", "above 0"),
        ("deny = ['a | b']", "`a | b` will not do"),
        ("profile = 'agnet'", "the nearest is `agent`"),
        ("profile.x.mode = 'ask'", "cannot be set for one profile"),
        ("profile.unused.grace = 'soon'", "expected a duration"),
    ] {
        let message = error(&[], format!("\n{line}"));
        assert!(message.contains("config.toml:2") && message.contains(said), "{message}");
    }
    assert_eq!(error(&[("XJOB_ENV", "hush")], ""), "XJOB_ENV: env: expected NAME=VALUE");
}

#[test]
fn a_profile_variable_of_agent_leaves_the_choice_to_the_files() {
    let user = "profile = 'Patient'\n[profiles.patient]\ngrace = 9";
    let settings = load(&[("XJOB_PROFILE", "agent")], "", user);
    assert_eq!((settings.profile(), settings.grace()), ("patient", Delay::seconds(9)));
    assert_eq!(load(&[("XJOB_PROFILE", "blocking")], "", user).preview(), Size(30000));
}

#[test]
fn a_slip_hides_no_other_key_from_a_call_that_reads_on() {
    let user =
        "a = 1\ndeny = ['rm']\ngrace = 9\n[profile.a]\npreview = 1\n[profile.agent]\npreview = 2";
    let settings = read(&[("XJOB_GRACE", "soon")], "nonsense", user).despite_errors();
    assert_eq!((settings.deny().count(), settings.grace()), (1, Delay::seconds(9)));
    assert_eq!(settings.preview(), Size(2));
}
