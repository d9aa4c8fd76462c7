//! Adding xjob to a harness's settings, and taking it out again. All else in a file stays.

mod entries;
mod file;
mod json;
mod toml;

pub use file::Change;
pub(crate) use toml::tables_of;

use crate::Harness;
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
        let entries = Entries::of(self)?;
        let added = |(file, edit): (SettingsFile, Edit)| {
            file.edited("", &edit).map(|text| (file.path, text))
        };
        self.edits(&entries)?.into_iter().map(added).collect()
    }

    /// Every file is read and edited before any can be saved, so a broken one changes none.
    pub fn installation(&self) -> Result<Vec<Change>> {
        self.changes(&Entries::of(self)?)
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
