//! Reading a settings file, and replacing it whole.

use super::entries::Edit;
use super::{json, toml};
use crate::Harness;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use xjob_common::{Context, Error, ErrorKind, Result};

pub struct SettingsFile {
    pub path: PathBuf,
    pub harness: Harness,
}

/// An edit that has been worked out, and not yet saved.
pub struct Change {
    pub path: PathBuf,
    /// Absent if the file is as it should be.
    text: Option<String>,
}

impl SettingsFile {
    pub fn change(self, edit: &Edit) -> Result<Change> {
        let before = match fs::read_to_string(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                return Err(self.broken("it is not UTF-8 text"));
            }
            read => {
                read.context(ErrorKind::Io, || format!("cannot read {}", self.path.display()))?
            }
        };
        // The file is UTF-8, so decoding removes only a byte order mark, which is written back.
        let text = xjob_text::decode_file(before.as_bytes()).text;
        let mark = &before[..before.len() - text.len()];
        let after = mark.to_owned() + &self.edited(&text, edit)?;
        Ok(Change { path: self.path, text: Some(after).filter(|after| *after != before) })
    }

    pub fn edited(&self, text: &str, edit: &Edit) -> Result<String> {
        let edited = match self.harness {
            Harness::Codex => toml::edit(text, edit),
            Harness::Claude => json::edit(text, edit, json::Comments::Refused),
            Harness::Gemini => json::edit(text, edit, json::Comments::Kept),
        };
        edited.map_err(|problem| self.broken(&problem))
    }

    fn broken(&self, problem: &str) -> Error {
        let path = self.path.display();
        let message = format!("{path}: {problem}; nothing was changed; mend it and try again");
        Error::new(ErrorKind::BadSettings, message)
    }
}

impl Change {
    /// Returns whether there was anything to save.
    pub fn save(&self) -> Result<bool> {
        let Some(text) = &self.text else { return Ok(false) };
        let is_spent = ["", "{}"].contains(&text.trim()) && !self.path.is_symlink();
        let saved = if is_spent { fs::remove_file(&self.path) } else { replace(&self.path, text) };
        saved.context(ErrorKind::Io, || format!("cannot write {}", self.path.display()))?;
        Ok(true)
    }
}

/// A running harness sees the old text or the new. A link and the permissions stay.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let path = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(&path) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path).map(drop).map_err(|failure| failure.error)
}
