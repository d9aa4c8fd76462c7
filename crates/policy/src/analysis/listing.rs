//! Reading folders, within limits: what a wildcard matches, and which links a tree holds.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fs::read_dir;
use std::path::{Path, PathBuf};

const MOST_MATCHED: usize = 20_000;
const MOST_SEARCHED: usize = 2000;
const LONGEST_PATTERN: usize = 1024;

/// Counts the entries that one call has had read.
#[derive(Default)]
pub struct Lister {
    matched: usize,
    searched: usize,
}

impl Lister {
    /// At least the paths that a pattern matches: only a name's text before its first wildcard and
    /// after its last is compared. `None` past the limits. With `is_loose`, letter case is ignored
    /// and a wildcard matches a leading dot, as on Windows.
    pub fn matches(
        &mut self,
        folder: &Path,
        pattern: &str,
        is_loose: bool,
    ) -> Option<Vec<PathBuf>> {
        let mut paths = (pattern.len() <= LONGEST_PATTERN).then(|| vec![folder.to_owned()])?;
        for name in Path::new(pattern).iter().map(|name| name.to_string_lossy()) {
            let Some((first, last)) = name.find(['*', '?', '[']).zip(name.rfind(['*', '?', ']']))
            else {
                paths.iter_mut().for_each(|path| path.push(&*name));
                continue;
            };
            let (start, end) = (&name.as_bytes()[..first], &name.as_bytes()[last + 1..]);
            let fits = |entry: &OsString| {
                if is_loose && entry != ".." {
                    // To cmd, `a.*` matches `a` too.
                    let fold = |text: &str| text.to_lowercase().trim_end_matches('.').to_owned();
                    let entry = fold(&entry.to_string_lossy());
                    return entry.starts_with(&fold(&name[..first]))
                        && entry.ends_with(&fold(&name[last + 1..]));
                }
                let entry = entry.as_encoded_bytes();
                entry.starts_with(start)
                    && entry.ends_with(end)
                    && entry.starts_with(b".") == name.starts_with('.')
            };
            // Before bash 5.2, `.*` matches `..` too.
            let may_match_parent = !["[!.", "[^."].iter().any(|not| name[first..].starts_with(not));
            let mut found = Vec::new();
            for path in &paths {
                let names =
                    self.names(path)?.into_iter().chain(may_match_parent.then(|| "..".into()));
                found.extend(names.filter(fits).map(|entry| path.join(entry)));
            }
            paths = found;
        }
        Some(paths)
    }

    fn names(&mut self, folder: &Path) -> Option<Vec<OsString>> {
        let room = MOST_MATCHED.checked_sub(self.matched)?;
        let entries = read_dir(folder).into_iter().flatten().flatten().take(room);
        let names: Vec<OsString> = entries.map(|entry| entry.file_name()).collect();
        self.matched += names.len() + 1;
        (names.len() < room).then_some(names)
    }

    /// The nearest come first. Those past the limit are missed, or no large tree could be searched.
    /// The paths that are `also_wanted` come with them.
    pub fn links_below(
        &mut self,
        root: PathBuf,
        also_wanted: impl Fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        let (mut waiting, mut links) = (VecDeque::from([root]), Vec::new());
        while let Some(folder) = waiting.pop_front().filter(|_| self.searched < MOST_SEARCHED) {
            let room = MOST_SEARCHED - self.searched;
            for entry in read_dir(folder).into_iter().flatten().flatten().take(room) {
                self.searched += 1;
                match entry.file_type() {
                    Ok(kind) if kind.is_symlink() || also_wanted(&entry.path()) => {
                        links.push(entry.path())
                    }
                    Ok(kind) if kind.is_dir() && entry.file_name() != ".git" => {
                        waiting.push_back(entry.path());
                    }
                    _ => {}
                }
            }
        }
        links
    }
}
