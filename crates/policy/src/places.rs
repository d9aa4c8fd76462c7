//! Where a path leads, and whether a command may go there.

use std::path::{Component, Path, PathBuf};

const MOST_LINKS: usize = 40;
/// Past this, a wildcard is judged by what has been seen of its folders.
const MOST_ENTRIES: usize = 5000;
const HARMLESS_DEVICES: [&str; 7] = [
    "/dev/null",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
    "/dev/zero",
    "/dev/random",
    "/dev/urandom",
];
const SYSTEM_FOLDERS: [&str; 19] = [
    "bin", "boot", "dev", "etc", "home", "lib", "lib32", "lib64", "opt", "proc", "root", "run",
    "sbin", "sys", "usr", "var", "Users", "System", "Library",
];

/// Every path here is absolute.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// The caller's own folder.
    pub folder: PathBuf,
    pub project: PathBuf,
    pub home: Option<PathBuf>,
    pub shared: Option<PathBuf>,
    /// Other folders that count as inside.
    pub allowed: Vec<PathBuf>,
    /// They count as outside even when the project holds them, as it does when it is the home folder.
    pub private: Vec<PathBuf>,
}

impl Places {
    pub(crate) fn variable(&self, name: &str) -> Option<&Path> {
        match name {
            "HOME" => self.home.as_deref(),
            "PROJECT_PATH" => Some(&self.project),
            "SHARED_PATH" => self.shared.as_deref(),
            _ => None,
        }
    }

    /// `path` has been resolved.
    pub(crate) fn holds(&self, path: &Path) -> bool {
        let is_under = |root: &PathBuf| path.starts_with(root) || path.starts_with(resolve(root));
        let is_private = || {
            self.private
                .iter()
                .any(|private| private.starts_with(&self.project) && is_under(private))
        };
        is_under(&self.project) && !is_private()
            || self.shared.iter().chain(&self.allowed).any(is_under)
    }

    /// The root, a home or a system folder. `path` has been resolved.
    pub(crate) fn is_vital(&self, path: &Path) -> bool {
        let holds_home = |home: &PathBuf| home.starts_with(path) || resolve(home).starts_with(path);
        let is_system = SYSTEM_FOLDERS.iter().any(|top| path.starts_with(Path::new("/").join(top)));
        let is_in_home = self.home.as_ref().is_some_and(|home| path.starts_with(home));
        match path.components().count() {
            _ if self.home.iter().any(holds_home) => true,
            1 => true,
            2 => is_system,
            3 => is_system && !is_in_home && path.is_dir() && !self.holds(path),
            _ => false,
        }
    }
}

pub(crate) fn is_harmless_device(path: &str) -> bool {
    let is_descriptor =
        path.strip_prefix("/dev/fd/").is_some_and(|number| number.parse::<u16>().is_ok());
    is_descriptor || HARMLESS_DEVICES.contains(&path)
}

/// A write there decides what later commands do.
pub(crate) fn is_protected(path: &Path) -> bool {
    path.iter()
        .any(|name| name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case(".xjob.toml"))
}

/// Follows `..` and links as far as the path exists, and takes the rest as written.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    let (mut done, mut waiting, mut links) = (PathBuf::new(), path.to_owned(), 0);
    'path: loop {
        let mut components = waiting.components();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(done.pop()),
                _ => done.push(component),
            }
            let may_be_link =
                matches!(component, Component::Normal(_)) && done.as_os_str().len() < 4096;
            if may_be_link
                && links < MOST_LINKS
                && let Ok(target) = done.read_link()
            {
                done.pop();
                (waiting, links) = (target.join(components.as_path()), links + 1);
                continue 'path;
            }
        }
        return done;
    }
}

/// Takes `..` as written, as `cd` does.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut done, component| {
        if component == Component::ParentDir {
            done.pop();
        } else {
            done.push(component)
        }
        done
    })
}

/// At least the paths that a pattern matches: only a name's text before its first wildcard and
/// after its last is compared. `budget` counts the entries that may still be read.
pub(crate) fn matches(folder: &Path, pattern: &str, budget: &mut Budget) -> Vec<PathBuf> {
    let mut paths = vec![folder.to_owned()];
    for name in Path::new(pattern).iter().map(|name| name.to_string_lossy()) {
        let (Some(first), Some(last)) = (name.find(['*', '?', '[']), name.rfind(['*', '?', ']']))
        else {
            paths.iter_mut().for_each(|path| path.push(&*name));
            continue;
        };
        let (start, end) = (&name[..first], &name[last + 1..]);
        let fits = |entry: &String| {
            entry.starts_with(start)
                && entry.ends_with(end)
                && entry.starts_with('.') == name.starts_with('.')
        };
        let mut found = Vec::new();
        for path in &paths {
            let entries = std::fs::read_dir(path).into_iter().flatten().flatten();
            let entries = entries.take_while(|_| budget.spend());
            let names = entries.map(|entry| entry.file_name().to_string_lossy().into_owned());
            // Before bash 5.2, `.*` matches `..` too.
            let may_match_parent =
                !name[first..].starts_with("[!") && !name[first..].starts_with("[^");
            let parent = may_match_parent.then(|| "..".to_owned());
            found.extend(names.chain(parent).filter(fits).map(|entry| path.join(entry)));
        }
        paths = found;
    }
    paths
}

pub(crate) struct Budget(usize);

impl Default for Budget {
    fn default() -> Self {
        Self(MOST_ENTRIES)
    }
}

impl Budget {
    fn spend(&mut self) -> bool {
        self.0 = self.0.saturating_sub(1);
        self.0 > 0
    }
}
