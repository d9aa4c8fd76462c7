//! A git repository's worktrees, from its own files.
//!
//! A job can write such files, so a link between a worktree and a repository counts only if each
//! names the other.

pub mod history;

use std::io::Read;
use std::path::{Path, PathBuf};
use xjob_sys::files::canonical;

/// Every path here has no link in it.
pub struct Repository {
    /// The folder with the objects, the hooks and the settings, which all worktrees share.
    pub common: PathBuf,
    /// For a linked worktree, its own folder below that.
    pub linked: Option<PathBuf>,
}

impl Repository {
    /// `root` is the top of a worktree.
    pub fn at(root: &Path) -> Option<Self> {
        let entry = canonical(root).ok()?.join(".git");
        if entry.symlink_metadata().ok()?.is_dir() {
            return Some(Self { common: entry, linked: None });
        }
        let linked = path_in(&entry, "gitdir:")?;
        let list = linked.parent().filter(|list| list.ends_with("worktrees"))?;
        let common = list.parent()?.to_owned();
        (path_in(&linked.join("gitdir"), "")? == entry)
            .then_some(Self { common, linked: Some(linked) })
    }

    /// The top of each, the main one too.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let root = |linked: std::fs::DirEntry| {
            let root = path_in(&linked.path().join("gitdir"), "")?.parent()?.to_owned();
            (Self::at(&root)?.common == self.common).then_some(root)
        };
        let main = self.common.parent().filter(|_| self.common.ends_with(".git"));
        let linked = self.common.join("worktrees").read_dir().into_iter().flatten().flatten();
        main.map(Path::to_owned).into_iter().chain(linked.filter_map(root)).collect()
    }
}

/// The path that a file holds after `label`. A relative one starts at the file's folder.
fn path_in(file: &Path, label: &str) -> Option<PathBuf> {
    canonical(&file.parent()?.join(text_of(file)?.strip_prefix(label)?.trim())).ok()
}

/// The start of a regular file.
fn text_of(file: &Path) -> Option<String> {
    let mut text = String::with_capacity(256);
    let opened = std::fs::File::open(Some(file).filter(|file| file.is_file())?).ok()?;
    opened.take(16 << 10).read_to_string(&mut text).ok()?;
    Some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worktree_counts_only_if_it_and_the_repository_name_each_other() {
        let folder = tempfile::tempdir().unwrap();
        let top = xjob_sys::files::canonical(folder.path()).unwrap();
        for (file, text) in [
            ("main/.git/worktrees/a/gitdir", "../../../../a/.git\n"),
            ("a/.git", "gitdir: ../main/.git/worktrees/a\n"),
            ("claims/.git", "gitdir: ../main/.git/worktrees/a\n"),
            ("main/.git/worktrees/b/gitdir", "../../../../claimed/.git\n"),
            ("claimed/.git/HEAD", ""),
        ] {
            std::fs::create_dir_all(top.join(file).parent().unwrap()).unwrap();
            std::fs::write(top.join(file), text).unwrap();
        }
        assert_eq!(
            Repository::at(&top.join("a")).unwrap().worktrees(),
            [top.join("main"), top.join("a")]
        );
        assert!(Repository::at(&top.join("claims")).is_none());
    }
}
