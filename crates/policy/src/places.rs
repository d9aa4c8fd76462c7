//! Where a path leads, and whether a command may go there.

use crate::windows_paths;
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
        let is_under = |root: &PathBuf| is_below(path, root) || is_below(path, &resolve(root));
        // On Windows, one of the two may be spelled with short names.
        let is_in_project = |private: &Path| {
            is_below(private, &self.project)
                || cfg!(windows) && is_below(&resolve(private), &resolve(&self.project))
        };
        let is_private =
            || self.private.iter().any(|private| is_in_project(private) && is_under(private));
        if is_remote(path) {
            return false;
        }
        is_under(&self.project) && !is_private()
            || self.shared.iter().chain(&self.allowed).any(is_under)
    }

    /// `path` has been resolved.
    pub(crate) fn admits(&self, path: &Path, only_reads: bool) -> bool {
        let is_in_worktree = || {
            self.worktrees.iter().any(|root| is_below(path, root))
                && !self.private.iter().any(|private| is_below(path, &resolve(private)))
        };
        self.holds(path) || only_reads && !is_remote(path) && is_in_worktree()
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
        let holds_home = |home: &PathBuf| is_below(home, path) || is_below(&resolve(home), path);
        let is_system = SYSTEM_FOLDERS.iter().any(|top| path.starts_with(Path::new("/").join(top)));
        let is_in_home = self.home.as_ref().is_some_and(|home| path.starts_with(home));
        match path.components().count() {
            _ if self.home.iter().any(holds_home) => true,
            4.. if self.holds(path) => false,
            _ if cfg!(windows) => windows_paths::is_vital(&path.to_string_lossy()),
            1 => true,
            2 => is_system,
            3 => is_system && !is_in_home && path.is_dir() && !self.holds(path),
            _ => false,
        }
    }
}

fn is_below(path: &Path, root: &Path) -> bool {
    match cfg!(windows) {
        true => windows_paths::is_below(&path.to_string_lossy(), &root.to_string_lossy()),
        false => path.starts_with(root),
    }
}

fn is_remote(path: &Path) -> bool {
    cfg!(windows) && windows_paths::is_remote(&path.to_string_lossy())
}

/// Windows gives canonical paths and the targets of links with a `\\?\` before them.
fn without_verbatim(path: &Path) -> PathBuf {
    match path.to_str().filter(|_| cfg!(windows)) {
        Some(text) => windows_paths::with_slashes(text).replace('/', "\\").into(),
        None => path.to_owned(),
    }
}

/// Replaces a last name such as `PROGRA~1` by the long name that it stands for.
fn lengthen(path: &mut PathBuf) {
    let is_short = path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'~'));
    if cfg!(windows)
        && is_short
        && let Ok(long) = path.canonicalize()
        && let Some(name) = long.file_name()
    {
        path.set_file_name(name);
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
    let (mut done, mut waiting, mut links) = (PathBuf::new(), without_verbatim(path), 0);
    'path: loop {
        let mut components = waiting.components();
        while let Some(component) = components.next() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => drop(done.pop()),
                _ => done.push(component),
            }
            let may_be_link = matches!(component, Component::Normal(_))
                && done.as_os_str().len() < 4096
                && !is_remote(&done);
            if may_be_link
                && links < MOST_LINKS
                && let Ok(target) = done.read_link()
            {
                done.pop();
                (waiting, links) =
                    (without_verbatim(&target).join(components.as_path()), links + 1);
                continue 'path;
            } else if may_be_link {
                lengthen(&mut done);
            }
        }
        return done;
    }
}

/// Takes `..` as written, as `cd` does.
pub(crate) fn normalise(path: &Path) -> PathBuf {
    without_verbatim(path).components().fold(PathBuf::new(), |mut done, component| {
        if component == Component::ParentDir {
            done.pop();
        } else {
            done.push(component)
        }
        done
    })
}
