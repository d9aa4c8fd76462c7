//! Placing the files that a command names.

use super::folders::Folders;
use super::walk::Walk;
use super::{Class, Part};
use crate::Places;
use crate::argument::{Argument, Certainty};
use crate::places::{is_input_device, normalise, resolve};
use crate::programs::Effects;
use crate::syntax::Dialect;
use crate::windows_paths;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Folders and wildcards multiply paths, so the length of all together is limited.
const MOST_RESOLVED: usize = 4 << 20;

impl Walk<'_> {
    pub(super) fn place_files(&mut self, part: &mut Part, effects: &Effects, folders: &Folders) {
        let Some(places) = self.places else { return };
        let only_reads = part.only_reads;
        if effects.uses_folder {
            let is_outside = |folder: &&PathBuf| !places.admits(&resolve(folder), only_reads);
            let outside =
                folders.all().iter().filter(|folder| self.may_resolve(folder)).find(is_outside);
            let unknown = folders.all().is_empty().then(|| "$PWD".into());
            part.outside = outside.map(|folder| folder.display().to_string()).or(unknown);
        }
        let has_devices = self.dialect == Dialect::Bash;
        let is_device =
            |file: &Argument| has_devices && file.is_exact() && is_input_device(&file.text);
        let read = effects.reads.iter().filter(|file| !is_device(file));
        // The shell lists a wildcard's files, whatever the program does with their names.
        let is_glob =
            |word: &&Argument| word.certainty == Certainty::Glob && !word.text.starts_with('-');
        let mut seen = HashSet::new();
        let mut is_new = |file: &&Argument| seen.insert((file.text.clone(), file.certainty));
        for file in read.filter(&mut is_new) {
            let paths = self.place(file, places, folders, part);
            if effects.reads_content.unwrap_or_else(|| reads_content(&effects.words)) {
                part.reads.extend(paths.iter().flat_map(|path| both_forms(path)));
                // To git, the name after a colon is a file and no stream.
                let in_commit = file
                    .text
                    .rsplit_once(':')
                    .filter(|(commit, _)| cfg!(windows) && commit.len() != 1);
                part.reads.extend(in_commit.map(|(_, name)| places.project.join(name)));
            }
        }
        for file in effects.words.iter().filter(is_glob).filter(is_new) {
            self.place(file, places, folders, part);
        }
        let env_file = part
            .reads
            .iter()
            .filter_map(|path| path.file_name()?.to_str())
            .find(|name| is_env_file(name));
        if let Some(reason) =
            env_file.map(|name| format!("it reads `{name}`, which may hold secrets"))
        {
            part.escalate(Class::Other, &reason);
        }
        for file in effects.writes.iter().chain(&effects.deletes) {
            let (paths, first) = (self.place(file, places, folders, part), part.writes.len());
            part.writes.extend(paths.iter().flat_map(|path| both_forms(path)));
            if part.writes[first..].iter().any(|path| places.is_protected(path)) {
                let reason = format!("it changes `{}`, which steers later commands", file.text);
                part.escalate(Class::Other, &reason);
            } else if part.class == Class::Create
                && file.text.split('/').any(|name| name.starts_with('-'))
            {
                let reason = format!("a wildcard could turn `{}` into an option", file.text);
                part.escalate(Class::Other, &reason);
            }
        }
        for file in &effects.deletes {
            let on_windows = self.dialect.may_be_on_windows();
            let slashed =
                on_windows.then(|| file.with_text(&windows_paths::with_slashes(&file.text)));
            let whole = contents_of(slashed.as_ref().unwrap_or(file));
            let paths = self.paths(&whole, folders).unwrap_or_default();
            // A path that cannot be placed, or Git Bash's `/c`, may still name a drive.
            let is_unplaced = paths.is_empty() || cfg!(windows) && whole.text.starts_with('/');
            if paths.iter().any(|path| places.is_vital(&without_last_link(path)))
                || on_windows && is_unplaced && windows_paths::is_vital(&whole.text)
            {
                part.escalate(Class::Dangerous, &format!("it deletes `{}`", file.text));
            }
        }
        for tree in &effects.trees {
            for root in self.paths(tree, folders).unwrap_or_default() {
                if part.outside.is_none() {
                    let comes_apart =
                        |path: &Path| effects.splits_names && splits_into_another_path(path);
                    let mut links = self.lister.links_below(root.clone(), comes_apart).into_iter();
                    let leaving = Some(root).filter(|root| comes_apart(root)).or_else(|| {
                        links.find(|link| {
                            comes_apart(link) || !places.admits(&resolve(link), only_reads)
                        })
                    });
                    part.outside = leaving.map(|link| normalise(&link).display().to_string());
                }
            }
        }
    }

    /// Notes a file that may be outside, and returns its paths.
    fn place(
        &mut self,
        file: &Argument,
        places: &Places,
        folders: &Folders,
        part: &mut Part,
    ) -> Vec<PathBuf> {
        let paths = self.paths(file, folders).unwrap_or_default();
        let only_reads = part.only_reads;
        let is_outside = |path: &PathBuf| !places.admits(&resolve(path), only_reads);
        if part.outside.is_none() && (paths.is_empty() || paths.iter().any(is_outside)) {
            part.outside = Some(file.text.clone());
        }
        let is_like_option = |path: &PathBuf| {
            let mut relative =
                folders.all().iter().filter_map(|folder| path.strip_prefix(folder).ok());
            relative.any(|path| path.as_os_str().as_encoded_bytes().starts_with(b"-"))
        };
        if file.text.starts_with(['*', '?', '[']) && paths.iter().any(is_like_option) {
            let reason = format!("`{}` matches a file whose name is an option", file.text);
            part.escalate(Class::Other, &reason);
        }
        paths
    }

    /// Each path that an argument may stand for, unresolved, if that is known.
    fn paths(&mut self, file: &Argument, folders: &Folders) -> Option<Vec<PathBuf>> {
        let mut paths = Vec::new();
        let is_loose = self.dialect.may_be_on_windows();
        for file in readings(file, self.dialect).filter(|_| file.is_known())? {
            for start in folders.starts(&file) {
                let mut found = vec![start.join(&file.text)];
                // Windows and PowerShell apply `..` before they follow a link.
                let direct = (is_loose && file.text.contains("..")).then(|| normalise(&found[0]));
                if file.certainty == Certainty::Glob {
                    for pattern in direct.iter().flat_map(|it| it.to_str()).chain([&*file.text]) {
                        found.extend(self.lister.matches(start, pattern, is_loose)?);
                    }
                }
                found.extend(direct);
                found
                    .iter()
                    .all(|path| self.may_resolve(path))
                    .then(|| paths.append(&mut found))?;
            }
        }
        Some(paths)
    }

    /// Whether cmd could find a program of this name in its folder, where it looks before `PATH`.
    pub(super) fn may_be_in_folder(&mut self, name: &str, folders: &Folders) -> bool {
        const EXTENSIONS: &str = "com exe bat cmd vbs vbe js jse wsf wsh msc py";
        let name = name.to_lowercase();
        let is_it = |path: &PathBuf| {
            let file = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            file.rsplit_once('.').is_some_and(|(stem, extension)| {
                (stem == name || file == name) && EXTENSIONS.split(' ').any(|it| it == extension)
            })
        };
        let mut holds_it = |folder: &PathBuf| {
            let found = self.lister.matches(folder, &format!("{name}*"), true);
            found.is_none_or(|found| found.iter().any(is_it))
        };
        folders.all().is_empty() || folders.all().iter().any(&mut holds_it)
    }

    fn may_resolve(&mut self, path: &Path) -> bool {
        self.resolved += path.as_os_str().len();
        if self.resolved > MOST_RESOLVED {
            self.analysis.excess = Some("it names too many paths to check");
        }
        self.resolved <= MOST_RESOLVED
    }
}

/// Each file that a path may mean in this dialect. Returns `None` if one of them cannot be placed.
pub(super) fn readings(file: &Argument, dialect: Dialect) -> Option<Vec<Argument>> {
    if !dialect.may_be_on_windows() {
        return Some(vec![file.clone()]);
    }
    let mut plain = file.with_text(&windows_paths::plain(&file.text)?);
    // On Windows each program expands wildcards itself, and cannot tell which were quoted.
    if plain.text.contains(['*', '?']) {
        plain.certainty = plain.certainty.max(Certainty::Glob);
    }
    if cfg!(windows) || plain.text == file.text && !windows_paths::has_drive(&plain.text) {
        return Some(vec![plain]);
    }
    (!windows_paths::has_drive(&plain.text)).then(|| vec![plain, file.clone()])
}

/// Whether `xargs` could make a word of it that leads out of its folder, or that is an option.
fn splits_into_another_path(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let leads_out =
        |word: &str| word.is_empty() || word.starts_with(['/', '-']) || word.starts_with("..");
    let text = if cfg!(windows) { windows_paths::with_slashes(&text).into() } else { text };
    text.contains(['\\', '"', '\'']) || text.split(char::is_whitespace).skip(1).any(leads_out)
}

/// A rule may name a link, or what it leads to.
fn both_forms(path: &Path) -> [PathBuf; 2] {
    [normalise(path), resolve(path)]
}

/// The others tell only a file's name, size or sum.
fn reads_content(words: &[Argument]) -> bool {
    const PROGRAMS: &str = "ls dir vdir tree stat file du find test [ [[ realpath readlink wc md5sum sha1sum sha256sum";
    const OF_GIT: &str = "status check-ignore check-attr ls-files ls-tree";
    let is_in = |list: &str, at: usize| {
        words.get(at).is_some_and(|word| list.split(' ').any(|it| word.is(it)))
    };
    !(is_in(PROGRAMS, 0) || is_in("git", 0) && is_in(OF_GIT, 1))
}

/// A file of variables, unless it is a sample to copy. git puts a commit before the name.
fn is_env_file(name: &str) -> bool {
    const SAMPLES: [&str; 5] = ["example", "sample", "template", "dist", "defaults"];
    let name = name.rsplit(':').next().unwrap_or_default().to_ascii_lowercase();
    (name.ends_with(".env") || name.starts_with(".env.") || name == ".envrc")
        && !name.split('.').any(|part| SAMPLES.contains(&part))
}

/// To delete all that a folder holds is as grave as to delete it.
fn contents_of(file: &Argument) -> Argument {
    let trimmed = file.text.trim_end_matches('/');
    let (folder, name) = trimmed.split_at(trimmed.rfind('/').map_or(0, |slash| slash + 1));
    match file.certainty == Certainty::Glob && ["*", "**", ".*", "*.*"].contains(&name) {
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
