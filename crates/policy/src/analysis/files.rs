//! Placing the files that a command names.

use super::walk::Walk;
use super::{Class, Part};
use crate::argument::{Argument, Certainty};
use crate::places::{self, is_harmless_device, is_protected, normalise, resolve};
use crate::programs::Effects;
use std::path::{Path, PathBuf};

const MOST_FOLDERS: usize = 16;

/// The folders that a shell may be in. With none, it could be anywhere.
#[derive(Clone)]
pub struct Folders(Vec<PathBuf>);

impl Folders {
    pub fn at(folder: Option<PathBuf>) -> Self {
        Self(Vec::from_iter(folder))
    }

    pub fn only(&self) -> Option<&Path> {
        if let [only] = &self.0[..] { Some(only) } else { None }
    }

    pub fn enter(&self, to: &Argument) -> Self {
        let starts = self.starts(to).filter(|_| to.is_exact());
        let mut entered = Vec::from_iter(starts.flat_map(|start| {
            let path = start.join(&to.text);
            [resolve(&path), resolve(&normalise(&path))]
        }));
        entered.dedup();
        Self(if entered.len() > MOST_FOLDERS { Vec::new() } else { entered })
    }

    pub fn include(&mut self, others: &Self) {
        let is_unknown = self.0.is_empty() || others.0.is_empty();
        let new: Vec<_> =
            others.0.iter().filter(|other| !self.0.contains(other)).cloned().collect();
        self.0.extend(new);
        if is_unknown || self.0.len() > MOST_FOLDERS {
            self.0.clear();
        }
    }

    /// The folders that a path may start from.
    fn starts(&self, path: &Argument) -> impl Iterator<Item = &Path> {
        let root = path.text.starts_with('/').then(|| Path::new("/"));
        root.into_iter().chain(self.0.iter().map(PathBuf::as_path).filter(move |_| root.is_none()))
    }
}

impl Walk<'_> {
    /// Each path that an argument may stand for, unresolved. None, if that is not known.
    fn paths(&mut self, file: &Argument, folders: &Folders) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for start in folders.starts(file).filter(|_| file.is_known()) {
            paths.push(start.join(&file.text));
            if file.certainty == Certainty::Glob {
                paths.extend(places::matches(start, &file.text, &mut self.budget));
            }
        }
        paths
    }

    pub(super) fn place_files(&mut self, part: &mut Part, effects: &Effects, folders: &Folders) {
        let Some(places) = self.places else { return };
        let is_inside = |folder: &PathBuf| places.holds(folder);
        if effects.uses_folder && (folders.0.is_empty() || !folders.0.iter().all(is_inside)) {
            let folder = folders.0.iter().find(|folder| !is_inside(folder));
            part.outside =
                Some(folder.map_or("its folder".into(), |folder| folder.display().to_string()));
        }
        let named = effects.reads.iter().chain(&effects.writes).chain(&effects.deletes);
        let globs = effects
            .words
            .iter()
            .filter(|word| word.certainty == Certainty::Glob && !word.text.starts_with('-'));
        let is_named =
            |glob: &&Argument| effects.reads.first().is_some_and(|file| file.text == glob.text);
        for file in named.chain(globs.filter(|glob| !is_named(glob))) {
            if file.is_exact() && is_harmless_device(&file.text) {
                continue;
            }
            let paths = self.paths(file, folders);
            if paths.is_empty() || paths.iter().any(|path| !places.holds(&resolve(path))) {
                part.outside.get_or_insert_with(|| file.text.clone());
            }
            let is_like_option =
                |path: &PathBuf| path.iter().any(|name| name.as_encoded_bytes().starts_with(b"-"));
            if file.text.starts_with(['*', '?', '[']) && paths.iter().any(is_like_option) {
                part.escalate(
                    Class::Other,
                    &format!("`{}` matches a file whose name is an option", file.text),
                );
            }
        }
        for file in effects.writes.iter().chain(&effects.deletes) {
            for path in self.paths(file, folders) {
                let resolved = resolve(&path);
                let in_project =
                    |path: &Path| path.strip_prefix(&places.project).is_ok_and(is_protected);
                if in_project(&resolved) || in_project(&normalise(&path)) {
                    part.escalate(
                        Class::Other,
                        &format!("it writes to `{}`, which steers later commands", file.text),
                    );
                }
            }
        }
        for file in &effects.deletes {
            if self
                .paths(&contents_of(file), folders)
                .iter()
                .any(|path| places.is_vital(&without_last_link(path)))
            {
                part.escalate(Class::Dangerous, &format!("it deletes `{}`", file.text));
            }
        }
    }
}

/// To delete all that a folder holds is as grave as to delete it.
fn contents_of(file: &Argument) -> Argument {
    let trimmed = file.text.trim_end_matches('/');
    let (folder, name) = trimmed.split_at(trimmed.rfind('/').map_or(0, |slash| slash + 1));
    match file.certainty == Certainty::Glob && ["*", "**", ".*"].contains(&name) {
        true => file.with_text(&format!("{folder}.")),
        false => file.clone(),
    }
}

/// Deleting a link leaves what it leads to, unless the path goes on into it.
fn without_last_link(path: &Path) -> PathBuf {
    let text = path.as_os_str().as_encoded_bytes();
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !text.ends_with(b"/") && !text.ends_with(b"/.") => {
            resolve(folder).join(name)
        }
        _ => resolve(path),
    }
}
