//! Adding xjob to a harness's settings, and taking it out again. All else in a file stays.

mod entries;
mod file;
mod json;
mod launch;
mod toml;

pub use file::Change;
pub(crate) use toml::tables_of;

use crate::Harness;
use crate::platform::Platform;
use entries::{Edit, Entries};
use file::SettingsFile;
use std::path::{Path, PathBuf};
use xjob_common::Result;
use xjob_common::home::variable;
use xjob_policy::Mode;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Hooks,
    Server,
}

pub struct Setup<'s> {
    pub harness: Harness,
    /// Whose settings to change, if not the user's.
    pub project: Option<&'s Path>,
    pub only: Option<Part>,
    pub mode: Option<Mode>,
    pub wraps: bool,
}

impl Setup<'_> {
    /// Each file, with what would be added to it. It reads none.
    pub fn additions(&self) -> Result<Vec<(PathBuf, String)>> {
        let entries = Entries::of(self, Platform::HERE)?;
        let added = |(file, edit): (SettingsFile, Edit)| {
            file.edited("", &edit).map(|text| (file.path, text))
        };
        self.edits(&entries)?.into_iter().map(added).collect()
    }

    /// Every file is read and edited before any can be saved, so a broken one changes none.
    pub fn installation(&self) -> Result<Vec<Change>> {
        self.changes(&Entries::of(self, Platform::HERE)?)
    }

    pub fn removal(&self) -> Result<Vec<Change>> {
        self.changes(&Entries::default())
    }

    fn changes(&self, entries: &Entries) -> Result<Vec<Change>> {
        self.edits(entries)?.into_iter().map(|(file, edit)| file.change(&edit)).collect()
    }

    fn edits<'e>(&self, entries: &'e Entries) -> Result<Vec<(SettingsFile, Edit<'e>)>> {
        let hooks = (self.only != Some(Part::Server)).then_some(&entries.hooks[..]);
        let server = (self.only != Some(Part::Hooks)).then_some(&entries.server[..]);
        let both = Edit { hooks, server };
        let folder = self.harness.settings_folder(self.project)?;
        let mut edits = match self.harness {
            Harness::Claude => {
                let servers = match (self.project, variable("CLAUDE_CONFIG_DIR")) {
                    (Some(project), _) => project.join(".mcp.json"),
                    (None, Some(_)) => folder.join(".claude.json"),
                    (None, None) => folder.with_file_name(".claude.json"),
                };
                vec![
                    (folder.join("settings.json"), Edit { server: None, ..both }),
                    (servers, Edit { hooks: None, ..both }),
                ]
            }
            Harness::Codex => vec![(folder.join("config.toml"), both)],
            Harness::Gemini => vec![(folder.join("settings.json"), both)],
        };
        edits.retain(|(_, edit)| edit.hooks.is_some() || edit.server.is_some());
        let harness = self.harness;
        Ok(edits.into_iter().map(|(path, edit)| (SettingsFile { path, harness }, edit)).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::{Value, json};

    fn edited(harness: Harness, text: &str, entries: &Entries) -> String {
        let edit = Edit { hooks: Some(&entries.hooks), server: Some(&entries.server) };
        SettingsFile { path: PathBuf::new(), harness }.edited(text, &edit).unwrap()
    }

    fn entries(harness: Harness, project: Option<&Path>, platform: Platform) -> Entries {
        let setup = Setup { harness, project, only: None, mode: None, wraps: false };
        Entries::of(&setup, platform).unwrap()
    }

    #[test]
    fn the_entries_for_windows_are_written_once_replaced_by_another_systems_and_removed() {
        for harness in Harness::ALL {
            let [windows, linux] = [Platform::Windows, Platform::Linux]
                .map(|platform| entries(harness, Some(Path::new("project")), platform));
            let written = edited(harness, "", &windows);
            assert_eq!(edited(harness, &written, &windows), written);
            let count = |text: &str| text.matches("\"command\"").count();
            let replaced = edited(harness, &written, &linux);
            assert!(replaced != written && count(&replaced) == count(&written), "{replaced}");
            let removed = edited(harness, &written, &Entries::default());
            assert!(["", "{}"].contains(&removed.trim()), "{removed}");
        }
    }

    #[test]
    fn on_windows_claude_code_starts_the_hook_without_a_shell() {
        let entries = entries(Harness::Claude, None, Platform::Windows);
        let settings: Value = serde_json::from_str(&edited(Harness::Claude, "", &entries)).unwrap();
        let program = std::env::current_exe().unwrap();
        let handler = json!({ "type": "command", "command": program, "args": ["hook", "claude"] });
        let group = json!({ "matcher": "Bash|PowerShell", "hooks": [handler] });
        assert_eq!(settings["hooks"]["PreToolUse"][0], group);
    }
}
