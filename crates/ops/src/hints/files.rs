//! Hints that a look at the file system confirms.

use super::Case;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use xjob_common::state::exit_status;
use xjob_common::units::Size;
use xjob_sys::files::{Ownership, is_executable, ownership};
use xjob_sys::process::user_id;

/// Each manifest, and what else its tool may call it when it is missing.
const MANIFESTS: [(&str, &str); 14] = [
    ("Cargo.toml", ""),
    ("package.json", ""),
    ("tsconfig.json", ""),
    ("go.mod", ""),
    ("pyproject.toml", ""),
    ("requirements.txt", ""),
    ("Gemfile", ""),
    ("composer.json", ""),
    ("CMakeLists.txt", ""),
    ("mix.exs", ""),
    ("pom.xml", "no pom in this directory"),
    ("Makefile", "no rule to make target"),
    ("compose.yaml", "no configuration file provided"),
    ("docker-compose.yml", "no configuration file provided"),
];
const NOT_SOURCE: [&str; 5] = ["node_modules", "target", "vendor", "venv", "build"];
const MOST_FOLDERS_SEARCHED: usize = 500;

pub fn permission(case: &Case) -> Option<String> {
    if super::sandbox::denied(case).is_some() {
        return None;
    }
    let cannot_run = case.job.status().exit_status() == exit_status::CANNOT_EXECUTE;
    let phrases: &[&str] = &["permission denied", "eacces", "is a directory"];
    let mut lines = case.lines_with(if cannot_run { phrases } else { &phrases[..2] });
    let path = lines.find_map(|line| paths_in(line).find_map(|path| obstacle(case, path)));
    let Some(path) = path else {
        return cannot_run.then(|| {
            "the program cannot be executed; check its mode, its `#!` line and its line ends".into()
        });
    };
    let (file, shown) = (path.metadata().ok()?, case.shown(&path));
    let Ownership { user: owner, mode } = ownership(&file)?;
    Some(if cannot_run && file.is_dir() {
        format!("{shown} is a folder, not a program; to run a command in it, use --cwd")
    } else if file.is_file() && !is_executable(&path) && (cannot_run || user_id() == 0) {
        format!("{shown} is not executable; run `chmod +x {shown}`")
    } else {
        let user = user_id();
        format!(
            "{shown} belongs to user {owner} with mode {mode:o}, and the job ran as user {user}; use another path, or have its mode changed"
        )
    })
}

/// The words of a complaint that may be paths, latest first. The first is the program's own name.
pub fn paths_in(line: &str) -> impl Iterator<Item = &str> {
    let fields: Vec<&str> = line.split(": ").collect();
    let whole = fields.iter().rev().nth(1).copied();
    let rest = line.split_once(": ").map_or(line, |(_, rest)| rest);
    let words =
        rest.rsplit([' ', '\'', '"', '`', '‘', '’']).map(|word| word.trim_end_matches([':', ',']));
    whole.into_iter().chain(words).filter(|word| !word.is_empty())
}

/// The file itself, or for a path that could not be made, the folder that it would go in.
fn obstacle(case: &Case, word: &str) -> Option<PathBuf> {
    let path: PathBuf = case.cwd().join(word).components().collect();
    let above = || path.ancestors().find(|above| above.exists()).map(Path::to_owned);
    if path.exists() { Some(path) } else { word.starts_with('/').then(above).flatten() }
}

pub fn wrong_directory(case: &Case) -> Option<String> {
    const MISSING: [&str; 10] = [
        "could not",
        "couldn't",
        "cannot",
        "can't",
        "not found",
        "no such",
        "enoent",
        "does not",
        "no ",
        "neither",
    ];
    let complaints: Vec<String> = case.lines_with(&MISSING).map(str::to_ascii_lowercase).collect();
    MANIFESTS.iter().find_map(|&(manifest, other_words)| {
        let names_it = |line: &String| {
            line.contains(&manifest.to_ascii_lowercase())
                || !other_words.is_empty() && line.contains(other_words)
        };
        if !complaints.iter().any(names_it) || case.cwd().join(manifest).exists() {
            return None;
        }
        let folders: Vec<String> =
            folders_with(case, manifest).iter().map(|folder| case.shown(folder)).collect();
        let (first, all) = (folders.first()?, folders.join(", "));
        Some(format!("{manifest} is not in this folder, but in {all}; run it with `--cwd {first}`"))
    })
}

/// The nearest few, looking below the job's folder first and then in the rest of the project.
fn folders_with(case: &Case, manifest: &str) -> Vec<PathBuf> {
    let search = |root: &Path| {
        let (mut queue, mut found) = (VecDeque::from([root.to_owned()]), Vec::new());
        for _ in 0..MOST_FOLDERS_SEARCHED {
            let Some(folder) = queue.pop_front().filter(|_| found.len() < 3) else { break };
            match folder.join(manifest).is_file() {
                true => found.push(folder),
                false => queue.extend(source_folders(&folder)),
            }
        }
        found
    };
    Some(search(case.cwd()))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| search(case.project()))
}

fn source_folders(folder: &Path) -> Vec<PathBuf> {
    let is_source = |entry: &std::fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        entry.file_type().is_ok_and(|kind| kind.is_dir())
            && !name.starts_with('.')
            && !NOT_SOURCE.contains(&&*name)
    };
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().take(2000);
    let mut folders: Vec<PathBuf> = entries.filter(is_source).map(|entry| entry.path()).collect();
    folders.sort_unstable();
    folders
}

pub fn disk_full(case: &Case) -> Option<String> {
    if !case.says(&["no space left on device", "disk quota exceeded"]) {
        return None;
    }
    let places = [case.cwd().to_owned(), std::env::temp_dir()];
    let free = places.iter().filter_map(|place| {
        Some(format!("{} has {} free", place.display(), Size::free_at(place).ok()?))
    });
    let free = free.collect::<Vec<_>>().join(", ");
    Some(format!(
        "a disk is full ({free}); `df -h` and `df -i` show which, and `xjob gc --keep-for 0` removes old logs"
    ))
}
