//! Placing the files that a command names.

use super::folders::Folders;
use super::walk::Walk;
use super::{Class, Part};
use crate::Places;
use crate::argument::{Argument, Certainty};
use crate::places::{is_input_device, normalise, resolve};
use crate::programs::Effects;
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
        let read =
            effects.reads.iter().filter(|file| !file.is_exact() || !is_input_device(&file.text));
        // The shell lists a wildcard's files, whatever the program does with their names.
        let is_glob =
            |word: &&Argument| word.certainty == Certainty::Glob && !word.text.starts_with('-');
        let mut seen = HashSet::new();
        let mut is_new = |file: &&Argument| seen.insert((file.text.clone(), file.certainty));
        for file in read.filter(&mut is_new) {
            let paths = self.place(file, places, folders, part);
            if reads_content(&effects.words) {
                part.reads.extend(paths.iter().flat_map(|path| both_forms(path)));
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
            let paths = self.paths(&contents_of(file), folders).unwrap_or_default();
            if paths.iter().any(|path| places.is_vital(&without_last_link(path))) {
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
        for start in folders.starts(file).filter(|_| file.is_known()) {
            let mut found = vec![start.join(&file.text)];
            if file.certainty == Certainty::Glob {
                found.extend(self.lister.matches(start, &file.text)?);
            }
            found.iter().all(|path| self.may_resolve(path)).then(|| paths.append(&mut found))?;
        }
        Some(paths)
    }

    fn may_resolve(&mut self, path: &Path) -> bool {
        self.resolved += path.as_os_str().len();
        if self.resolved > MOST_RESOLVED {
            self.analysis.excess = Some("it names too many paths to check");
        }
        self.resolved <= MOST_RESOLVED
    }
}

/// Whether `xargs` could make a word of it that leads out of its folder, or that is an option.
fn splits_into_another_path(path: &Path) -> bool {
    let text = path.to_string_lossy();
    let leads_out =
        |word: &str| word.is_empty() || word.starts_with(['/', '-']) || word.starts_with("..");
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
