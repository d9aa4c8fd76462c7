//! Where a path leads, and whether a command may go there.

use std::path::{Component, Path, PathBuf};

const MOST_LINKS: usize = 40;
/// The last is the pipe of a process substitution.
const OUTPUT_DEVICES: [&str; 6] =
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2", "/dev/fd/63"];
const INPUT_DEVICES: [&str; 5] =
    ["/dev/null", "/dev/stdin", "/dev/zero", "/dev/random", "/dev/urandom"];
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
    /// The repository's worktrees, which count as inside for a command that only reads.
    pub worktrees: Vec<PathBuf>,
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

    /// `path` has been resolved.
    pub(crate) fn admits(&self, path: &Path, only_reads: bool) -> bool {
        let is_in_worktree = || {
            self.worktrees.iter().any(|root| path.starts_with(root))
                && !self.private.iter().any(|private| path.starts_with(resolve(private)))
        };
        self.holds(path) || only_reads && is_in_worktree()
    }

    /// A write there decides what later commands do.
    pub(crate) fn is_protected(&self, path: &Path) -> bool {
        let is_named = |path: &Path| {
            let is = |wanted| path.iter().any(|name| name.eq_ignore_ascii_case(wanted));
            is(".git") || is(".xjob.toml")
        };
        // The project itself may lie in a `.git` folder.
        let below =
            || path.strip_prefix(&self.project).or(path.strip_prefix(resolve(&self.project)));
        is_named(path) && below().ok().is_none_or(is_named)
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

pub(crate) fn is_input_device(path: &str) -> bool {
    let is_descriptor =
        path.strip_prefix("/dev/fd/").is_some_and(|number| number.parse::<u16>().is_ok());
    is_descriptor || INPUT_DEVICES.contains(&path)
}

/// Any other descriptor may be a file that was opened to be read, and a write would reopen it.
pub(crate) fn is_output_device(path: &str) -> bool {
    OUTPUT_DEVICES.contains(&path)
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
