//! The harness's own rules that deny a command or ask about it.
//!
//! A harness applies them to the rewritten command, where they no longer match. So a command that
//! one of them may cover is not rewritten. The match is loose, since erring only costs a wrap.

use crate::Harness;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use toml_edit::{DocumentMut, Item, Table};
use xjob_common::home::variable;

pub fn may_cover(harness: Harness, folder: &Path, command: &str) -> bool {
    let projects = folder.ancestors().map(Path::to_owned);
    let projects = projects.chain(variable("CLAUDE_PROJECT_DIR").map(PathBuf::from));
    let folders = projects.flat_map(|project| harness.settings_folder(Some(&project)));
    let folders =
        folders.chain(harness.settings_folder(None)).chain([system_folder(harness).into()]);
    let unquoted = command.replace(['\'', '"', '\\'], "");
    let has_every_word = |rule: String| words(&rule).all(|word| unquoted.contains(word));
    folders.flat_map(|folder| rules_in(harness, &folder)).any(has_every_word)
}

fn system_folder(harness: Harness) -> &'static str {
    match (harness, cfg!(target_os = "macos")) {
        (Harness::Claude, false) => "/etc/claude-code",
        (Harness::Claude, true) => "/Library/Application Support/ClaudeCode",
        (Harness::Codex, _) => "/etc/codex",
        (Harness::Gemini, false) => "/etc/gemini-cli",
        (Harness::Gemini, true) => "/Library/Application Support/GeminiCli",
    }
}

fn words(rule: &str) -> impl Iterator<Item = &str> {
    rule.split(|c: char| !c.is_alphanumeric())
}

/// Each as the text that a command must have. An empty one may cover anything.
fn rules_in(harness: Harness, folder: &Path) -> Vec<String> {
    match harness {
        Harness::Claude => {
            let lists = ["/permissions/deny", "/permissions/ask"];
            // Its rules for files also apply to the commands that name them.
            let rules = |text: String| listed(&text, &lists, &["Bash(", "Read(", "Edit("]);
            files(folder, "json").flat_map(rules).collect()
        }
        Harness::Codex => {
            files(&folder.join("rules"), "rules").flat_map(|it| prefixes(&it)).collect()
        }
        Harness::Gemini => {
            let lists = ["/tools/exclude", "/tools/confirmationRequired"];
            let rules = |text: String| listed(&text, &lists, &["run_shell_command(", "ShellTool("]);
            let policies = files(&folder.join("policies"), "toml").flat_map(|it| policies(&it));
            files(folder, "json").flat_map(rules).chain(policies).collect()
        }
    }
}

fn files(folder: &Path, extension: &'static str) -> impl Iterator<Item = String> + use<> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_wanted = move |path: &PathBuf| {
        let is_settings =
            path.file_name().is_some_and(|it| it.to_string_lossy().contains("settings"));
        path.extension().is_some_and(|it| it == extension) && (extension != "json" || is_settings)
    };
    let texts = paths.filter(is_wanted).filter(|path| path.is_file()).flat_map(fs::read_to_string);
    texts.map(|text| text.trim_start_matches('\u{feff}').to_owned())
}

/// Rules of the form `Tool(text)`.
fn listed(settings: &str, lists: &[&str], tools: &[&str]) -> Vec<String> {
    let settings: Value =
        jsonc_parser::parse_to_serde_value(settings, &Default::default()).unwrap_or_default();
    let rules = lists.iter().filter_map(|list| settings.pointer(list)?.as_array()).flatten();
    let text = |rule: &Value| {
        tools.iter().find_map(|tool| Some(rule.as_str()?.strip_prefix(tool)?.into()))
    };
    rules.filter_map(text).collect()
}

/// Codex's rules are a program. Of each, this takes the first word if that is written out.
fn prefixes(program: &str) -> Vec<String> {
    let is_allowance = |rule: &str| !rule.contains("forbidden") && !rule.contains("prompt");
    let first_word = |rule: &str| {
        let pattern =
            rule.split_once("pattern")?.1.trim_start_matches([' ', '=']).strip_prefix('[')?;
        let quoted = pattern.trim_start().strip_prefix(['"', '\''])?;
        quoted.split(['"', '\'']).next().map(String::from)
    };
    let rules = program.split("prefix_rule").skip(1).filter(|rule| !is_allowance(rule));
    rules.map(|rule| first_word(rule).unwrap_or_default()).collect()
}

/// Gemini CLI's. One with a regex has no words.
fn policies(text: &str) -> Vec<String> {
    let texts = |rule: &Table, key| -> Vec<String> {
        let list = rule.get(key).and_then(Item::as_array).into_iter().flatten();
        let all = list.chain(rule.get(key).and_then(Item::as_value));
        all.filter_map(|value| value.as_str().map(String::from)).collect()
    };
    let document: DocumentMut = text.parse().unwrap_or_default();
    let mut found = Vec::new();
    for rule in document.get("rule").and_then(Item::as_array_of_tables).into_iter().flatten() {
        let has_pattern = rule.contains_key("commandRegex") || rule.contains_key("argsPattern");
        let tools = texts(rule, "toolName");
        let is_for_shell =
            tools.is_empty() || tools.iter().any(|it| it == "*" || it == "run_shell_command");
        if is_for_shell && texts(rule, "decision") != ["allow"] {
            found.extend(
                texts(rule, "commandPrefix").into_iter().chain(has_pattern.then(String::new)),
            );
        }
    }
    found
}
