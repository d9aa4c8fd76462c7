//! The harness's own rules that deny a command or ask about it.
//!
//! A harness applies them to the text that its shell tool is given. They do not match a command
//! that a hook has wrapped, and never see one that comes by MCP.

mod claude;
mod codex;
mod gemini;

use crate::Harness;
use regex::Regex;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use xjob_common::home::variable;
use xjob_policy::{Decision, HarnessRule, Subject};

#[derive(Default)]
pub struct Restrictions {
    pub rules: Vec<HarnessRule>,
    /// For each rule that wrapping would get round, text whose words a command must have.
    texts: Vec<String>,
}

impl Restrictions {
    /// Those in force in `folder`, from the user's, the project's and the system's settings.
    pub fn of(harness: Harness, folder: &Path) -> Self {
        let projects = folder.ancestors().map(Path::to_owned);
        let projects = projects.chain(variable("CLAUDE_PROJECT_DIR").map(PathBuf::from));
        let folders = projects.flat_map(|project| harness.settings_folder(Some(&project)));
        let mut folders: Vec<PathBuf> = folders
            .chain(harness.settings_folder(None))
            .chain([system_folder(harness).into()])
            .collect();
        folders.sort_unstable();
        folders.dedup();
        let mut all = Self::default();
        match harness {
            Harness::Claude => claude::read(&folders, folder, &mut all),
            Harness::Codex => codex::read(&folders, &mut all),
            Harness::Gemini => gemini::read(&folders, folder, &mut all),
        }
        all
    }

    /// The match is loose, since erring only costs a wrap.
    pub(crate) fn may_cover(&self, command: &str) -> bool {
        let unquoted = command.replace(['\'', '"', '\\'], "");
        let has_every_word = |text: &String| {
            text.split(|c: char| !c.is_alphanumeric()).all(|word| unquoted.contains(word))
        };
        self.texts.iter().any(has_every_word)
    }

    /// `subject` is absent for a rule that is not understood, about which a person must be asked.
    fn add(&mut self, decision: Decision, subject: Option<Subject>, written: Written) {
        if !matches!(subject, Some(Subject::Any)) {
            self.texts.push(written.words.into());
        }
        let (decision, subject) =
            subject.map_or((Decision::Ask, Subject::Any), |it| (decision, it));
        let description =
            format!("rule `{}` in {}", xjob_text::clip(written.rule, 120), written.place);
        self.rules.push(HarnessRule { decision, subject, description });
    }

    /// Each file in `folder` whose name `is_wanted`, with its text. One that cannot be read may
    /// hold any rule.
    fn files(&mut self, folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, String)> {
        let entries = fs::read_dir(folder);
        if entries.as_ref().is_err_and(|error| !xjob_common::store::is_absence(error)) {
            self.add_unreadable(&folder.display().to_string());
        }
        let entries = entries.into_iter().flatten().flatten();
        let paths =
            entries.filter(|it| is_wanted(&it.file_name().to_string_lossy())).map(|it| it.path());
        paths.filter(|path| path.is_file()).filter_map(|path| self.file(&path)).collect()
    }

    fn file(&mut self, path: &Path) -> Option<(String, String)> {
        let place = path.display().to_string();
        let bytes = fs::read(path).inspect_err(|_| self.add_unreadable(&place)).ok()?;
        Some((place, xjob_text::decode_file(&bytes).text.into_owned()))
    }

    fn json(&mut self, place: &str, text: &str) -> Value {
        let mut bytes = text.as_bytes().to_vec();
        xjob_text::replace_lone_surrogates(&mut bytes);
        let parsed = jsonc_parser::parse_to_serde_value(
            &String::from_utf8_lossy(&bytes),
            &Default::default(),
        );
        parsed.inspect_err(|_| self.add_unreadable(place)).unwrap_or_default()
    }

    fn toml(&mut self, place: &str, text: &str) -> toml_edit::DocumentMut {
        text.parse().inspect_err(|_| self.add_unreadable(place)).unwrap_or_default()
    }

    fn add_unreadable(&mut self, place: &str) {
        let description = format!("unreadable file {place}");
        self.rules.push(HarnessRule {
            decision: Decision::Ask,
            subject: Subject::Any,
            description,
        });
        self.texts.push(String::new());
    }
}

#[derive(Clone, Copy)]
struct Written<'a> {
    rule: &'a str,
    /// The part of it that a command must have the words of. If it is empty, any command may.
    words: &'a str,
    place: &'a str,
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

fn is_settings(name: &str) -> bool {
    let stems =
        ["settings", "settings.local", "managed-settings", "remote-settings", "system-defaults"];
    name.strip_suffix(".json").is_some_and(|stem| stems.contains(&stem))
}

fn texts_at<'v>(settings: &'v Value, pointer: &str) -> impl Iterator<Item = &'v str> + use<'v> {
    settings
        .pointer(pointer)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

/// Parts `Tool(text)` into the tool and the text. A bare `Tool` has none.
fn tool_and_text(rule: &str) -> (&str, Option<&str>) {
    match rule.trim().strip_suffix(')').and_then(|rule| rule.split_once('(')) {
        Some((tool, text)) => (tool, Some(text)),
        None => (rule.trim(), None),
    }
}

/// The commands that begin with the whole words that `pattern` matches.
fn starting_with(pattern: &str) -> Option<Subject> {
    Regex::new(&format!(r"(?s)^(?:{pattern})(?:\s|$)")).ok().map(Subject::Command)
}
