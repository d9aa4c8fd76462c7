//! Where a shell stands, as `cd` moves it.

use super::files::readings;
use crate::argument::Argument;
use crate::places::{normalise, resolve};
use crate::syntax::Dialect;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MOST_FOLDERS: usize = 16;
/// It is repeated for each path and each `$PWD`.
const LONGEST_FOLDER: usize = 512;

/// The folders that a shell may be in. With none, it could be anywhere.
#[derive(Clone)]
pub struct Folders(Rc<[PathBuf]>);

impl Folders {
    pub fn at(folder: Option<PathBuf>) -> Self {
        Self(folder.into_iter().collect())
    }

    fn among(mut folders: Vec<PathBuf>) -> Self {
        folders.sort();
        folders.dedup();
        let is_long = |folder: &PathBuf| folder.as_os_str().len() > LONGEST_FOLDER;
        let is_followed = folders.len() <= MOST_FOLDERS && !folders.iter().any(is_long);
        if is_followed { Self(folders.into()) } else { Self::at(None) }
    }

    pub fn all(&self) -> &[PathBuf] {
        &self.0
    }

    pub fn only(&self) -> Option<&Path> {
        if let [only] = self.all() { Some(only) } else { None }
    }

    /// A link is also kept as written, since a later `cd ..` goes back the way that it came.
    pub fn enter(&self, to: &Argument, dialect: Dialect) -> Self {
        let readings = readings(&to.repeatable(), dialect).unwrap_or_default();
        let is_followed = readings.iter().all(Argument::is_exact);
        let paths = readings.iter().filter(|_| is_followed);
        let paths = paths.flat_map(|to| self.starts(to).map(|start| start.join(&to.text)));
        Self::among(paths.flat_map(|path| [resolve(&path), normalise(&path)]).collect())
    }

    pub fn include(&mut self, others: &Self) {
        let is_unknown = self.0.is_empty() || others.0.is_empty();
        *self =
            Self::among(if is_unknown { Vec::new() } else { [self.all(), others.all()].concat() });
    }

    /// The folders that a path may start from.
    pub fn starts(&self, path: &Argument) -> impl Iterator<Item = &Path> {
        let root = Path::new(&path.text).is_absolute().then(|| Path::new("/"));
        root.into_iter().chain(self.0.iter().map(PathBuf::as_path).filter(move |_| root.is_none()))
    }
}
