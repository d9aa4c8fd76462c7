//! The harness's own rules that deny a command or ask about it.
//!
//! A harness applies them to the text that its shell tool is given. They do not match a command
//! that a hook has wrapped, and never see one that comes by MCP.

mod claude;
mod claude_paths;
mod codex;
mod gemini;
mod spellings;

use crate::Harness;
use crate::platform::Platform;
use crate::shell::Shell;
use regex::{Regex, escape};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use xjob_common::Project;
use xjob_common::home::variable;
use xjob_policy::{Decision, HarnessRule, Subject};
use xjob_settings::Settings;

pub struct Restrictions {
    pub rules: Vec<HarnessRule>,
    /// For each rule that wrapping would get round, text whose words a command must have.
    texts: Vec<String>,
    platform: Platform,
}

impl Restrictions {
    /// Those in force in `folder` for a command that comes through none of the harness's shell tools.
    pub fn of(harness: Harness, folder: &Path) -> Self {
        let settings = Settings::despite_errors(Project::root_of(folder).ok());
        Self::read(harness, folder, Shell::standing_in(settings.shell(), Platform::HERE))
    }

    /// Those for a command that the tool of this shell is given.
    pub(crate) fn of_tool(harness: Harness, folder: &Path, shell: Shell) -> Self {
        Self::read(harness, folder, &[shell])
    }

    fn none(platform: Platform) -> Self {
        Self { rules: Vec::new(), texts: Vec::new(), platform }
    }

    /// From the user's, the project's and the system's settings.
    fn read(harness: Harness, folder: &Path, shells: &[Shell]) -> Self {
        let projects = folder.ancestors().map(Path::to_owned);
        let projects = projects.chain(variable("CLAUDE_PROJECT_DIR").map(PathBuf::from));
        let folders = projects.flat_map(|project| harness.settings_folder(Some(&project)));
        let mut folders: Vec<PathBuf> = folders
            .chain(harness.settings_folder(None))
            .chain([system_folder(harness, Platform::HERE)])
            .collect();
        folders.sort_unstable();
        folders.dedup();
        let mut all = Self::none(Platform::HERE);
        match harness {
            Harness::Claude => claude::read(&folders, folder, shells, &mut all),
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

    /// The pattern for a command's first word, in each spelling that this system runs.
    fn program(&self, pattern: &str) -> String {
        match self.platform {
            Platform::Windows => spellings::of_program(pattern),
            _ => pattern.into(),
        }
    }

    /// The commands that begin with these whole words.
    fn starting_with_text(&self, text: &str) -> Option<Subject> {
        let (program, rest) = program_and_rest(text.trim());
        starting_with(&(self.program(&escape(program)) + &escape(rest)))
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

fn system_folder(harness: Harness, platform: Platform) -> PathBuf {
    let folder = match (harness, platform) {
        (Harness::Claude, Platform::Linux) => "/etc/claude-code",
        (Harness::Claude, Platform::MacOs) => "/Library/Application Support/ClaudeCode",
        (Harness::Claude, Platform::Windows) => r"C:\Program Files\ClaudeCode",
        (Harness::Codex, Platform::Windows) => {
            let data = variable("ProgramData").unwrap_or_else(|| r"C:\ProgramData".into());
            return Path::new(&data).join("OpenAI").join("Codex");
        }
        (Harness::Codex, _) => "/etc/codex",
        (Harness::Gemini, Platform::Linux) => "/etc/gemini-cli",
        (Harness::Gemini, Platform::MacOs) => "/Library/Application Support/GeminiCli",
        (Harness::Gemini, Platform::Windows) => r"C:\ProgramData\gemini-cli",
    };
    folder.into()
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

/// Parts a command's text or pattern into its first word, and the rest with its leading space.
fn program_and_rest(command: &str) -> (&str, &str) {
    command.split_at(command.find(' ').unwrap_or(command.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_on_windows_does_a_rule_cover_other_spellings_of_its_program() {
        for (rule, command, on_windows) in [
            ("git push", "Git.EXE push origin", true),
            ("git push", r"C:\tools\git.exe push", true),
            ("git.exe push", "git push", true),
            ("npm publish", "npm.cmd publish", true),
            ("git branch -D", "git branch -d", false),
            ("git push", "legit push", false),
            ("git push", r"echo a\git push", false),
        ] {
            let covers = |platform| match Restrictions::none(platform).starting_with_text(rule) {
                Some(Subject::Command(pattern)) => pattern.is_match(command),
                _ => panic!("{rule}"),
            };
            assert_eq!(
                (covers(Platform::Windows), covers(Platform::Linux)),
                (on_windows, false),
                "{command}"
            );
        }
    }
}
