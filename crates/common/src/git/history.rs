//! Which projects have been linked worktrees of which repositories. Git forgets a worktree once it
//! has been deleted, but its jobs may still run.
//!
//! A repository's folder in the job directory has an empty file for each such project. The project's
//! own [`History`] says which of its jobs are meant, since its path may have served another repository too.

use super::{Repository, text_of};
use crate::ids::Key;
use crate::index::Index;
use crate::{Home, JobId, Project, store};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

/// What a project was from one job on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Period {
    since: JobId,
    /// `None` if it was not a linked worktree.
    worktree: Option<Link>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Link {
    /// The text of the worktree's `.git` file. While that is the same, so is the repository.
    git_file: String,
    /// The repository's key.
    repository: String,
}

/// A project's periods, oldest first. One that has never been a linked worktree has none.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History(Vec<Period>);

impl History {
    /// A damaged record counts as none, and the project's next job writes a new one.
    pub fn read(home: &Home, project: Key) -> io::Result<Self> {
        let bytes = store::read_if_present(&home.history_file(project))?;
        Ok(bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default())
    }

    fn write(&self, home: &Home, project: Key) -> io::Result<()> {
        store::replace(&home.history_file(project), &store::json_line(self)?)
    }

    /// The first period also stands for the jobs that were stored before any was recorded.
    fn place_of(&self, job: JobId) -> usize {
        self.0.iter().rposition(|period| period.since <= job).unwrap_or(0)
    }

    /// The repository that the project was a linked worktree of when this job started.
    pub fn repository_of(&self, job: JobId) -> Option<Key> {
        self.0.get(self.place_of(job))?.repository()
    }
}

impl Period {
    fn repository(&self) -> Option<Key> {
        self.worktree.as_ref()?.repository.parse().ok()
    }
}

/// Call it when a job has entered its project's index. It writes only if the project has become
/// something else since its last job, and otherwise reads at most two small files.
pub(crate) fn record(home: &Home, project: &Project, job: JobId) -> io::Result<()> {
    let (root, key) = (Path::new(project.as_str()), project.key());
    let git_file = text_of(&root.join(".git")).filter(|text| text.contains("worktrees"));
    let mut history = History::read(home, key)?;
    let known = history.0.last().and_then(|period| period.worktree.as_ref());
    if known.map(|link| &link.git_file) == git_file.as_ref() {
        return Ok(());
    }
    let worktree = match git_file.zip(Repository::at(root)) {
        Some((git_file, repository)) => {
            // This comes first, since nothing is tried again once the history has been written.
            store::open_to_append(&home.repository_folder(repository.key()).join(key.to_string()))?;
            Some(Link { git_file, repository: repository.key().to_string() })
        }
        None if known.is_none() => return Ok(()),
        None => None,
    };
    history.0.push(Period { since: job, worktree });
    history.write(home, key)
}

/// Drops what no kept job of the project needs. No job may be made meanwhile.
pub fn forget_unused(home: &Home, repository: Key, project: Key) -> io::Result<()> {
    let history = History::read(home, project)?;
    let entries = home.index_of_project(project).read()?;
    let used: BTreeSet<usize> = entries.started().map(|job| history.place_of(job)).collect();
    let kept = History(used.iter().filter_map(|&place| history.0.get(place)).cloned().collect());
    if kept.0.iter().all(|period| period.worktree.is_none()) {
        match store::remove(&home.history_file(project)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            removed => removed?,
        }
    } else if kept != history {
        kept.write(home, project)?;
    }
    if kept.0.iter().all(|period| period.repository() != Some(repository)) {
        let folder = home.repository_folder(repository);
        store::remove(&folder.join(project.to_string()))?;
        store::remove_folder_if_empty(&folder);
        store::remove_folder_if_empty(&home.folder_of_project(project));
    }
    Ok(())
}

impl Repository {
    pub fn key(&self) -> Key {
        Key::of_bytes([self.common.as_os_str().as_encoded_bytes()])
    }
}

impl Home {
    /// The keys of the repositories that have had a job in a linked worktree.
    pub fn repositories(&self) -> io::Result<Vec<Key>> {
        keys_in(&self.repositories_folder())
    }

    /// The keys of the projects that have had a job as a linked worktree of this repository.
    pub fn recorded_worktrees(&self, repository: Key) -> io::Result<Vec<Key>> {
        keys_in(&self.repository_folder(repository))
    }

    /// For a project whose path is not known.
    pub fn index_of_project(&self, project: Key) -> Index {
        Index::at(self.folder_of_project(project).join("jobs.index"))
    }

    fn folder_of_project(&self, project: Key) -> PathBuf {
        self.projects().join(project.to_string())
    }

    fn history_file(&self, project: Key) -> PathBuf {
        self.folder_of_project(project).join("worktree.json")
    }

    fn repositories_folder(&self) -> PathBuf {
        self.path().join("repositories")
    }

    fn repository_folder(&self, repository: Key) -> PathBuf {
        self.repositories_folder().join(repository.to_string())
    }
}

fn keys_in(folder: &Path) -> io::Result<Vec<Key>> {
    let key = |path: &PathBuf| path.file_name()?.to_str()?.parse().ok();
    Ok(store::children(folder)?.iter().filter_map(key).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::Entry;
    use std::fs;

    struct Fixture {
        top: PathBuf,
        home: Home,
        project: Project,
        _folder: tempfile::TempDir,
    }

    fn id(serial: u64) -> JobId {
        format!("abc{serial}").parse().unwrap()
    }

    impl Fixture {
        fn new() -> Self {
            let folder = tempfile::tempdir().unwrap();
            let top = xjob_sys::files::canonical(folder.path()).unwrap();
            fs::create_dir(top.join("tree")).unwrap();
            let (home, project) =
                (Home::at(top.join("home")).unwrap(), Project::at(&top.join("tree")));
            Self { top, home, project, _folder: folder }
        }

        /// Makes the project a worktree of this repository, and gives the repository's key.
        fn link_to(&self, name: &str) -> Key {
            let linked = self.top.join(name).join(".git/worktrees/tree");
            fs::create_dir_all(&linked).unwrap();
            fs::write(linked.join("gitdir"), "../../../../tree/.git\n").unwrap();
            fs::write(self.top.join("tree/.git"), format!("gitdir: {}\n", linked.display()))
                .unwrap();
            Repository::at(&self.top.join(name)).unwrap().key()
        }

        fn start(&self, serial: u64) {
            self.home.project_index(&self.project).append(&[Entry::Start(id(serial))]).unwrap();
            record(&self.home, &self.project, id(serial)).unwrap();
        }

        fn history(&self) -> History {
            History::read(&self.home, self.project.key()).unwrap()
        }
    }

    #[test]
    fn a_project_that_is_no_linked_worktree_records_nothing() {
        let fixture = Fixture::new();
        fixture.start(1);
        fs::write(fixture.top.join("tree/.git"), "gitdir: /gone/.git/worktrees/tree").unwrap();
        fixture.start(2);
        assert!(!fixture.home.history_file(fixture.project.key()).exists());
        assert_eq!(fixture.home.repositories().unwrap(), []);
    }

    #[test]
    fn a_path_that_is_used_again_gives_each_job_to_the_repository_of_its_time() {
        let fixture = Fixture::new();
        let first = fixture.link_to("first");
        fixture.start(2);
        fixture.start(3);
        let second = fixture.link_to("second");
        fixture.start(4);
        fs::remove_file(fixture.top.join("tree/.git")).unwrap();
        fixture.start(5);
        let history = fixture.history();
        assert_eq!(history.0.len(), 3);
        let repositories = [1, 2, 3, 4, 5].map(|serial| history.repository_of(id(serial)));
        assert_eq!(repositories, [Some(first), Some(first), Some(first), Some(second), None]);
    }

    #[test]
    fn only_what_kept_jobs_need_is_remembered() {
        let fixture = Fixture::new();
        let (home, project) = (&fixture.home, fixture.project.key());
        let first = fixture.link_to("first");
        fixture.start(1);
        let second = fixture.link_to("second");
        fixture.start(2);
        let keep_only = |kept: &[Entry]| {
            home.index_of_project(project).compact(|_| kept.to_vec()).unwrap();
            for repository in home.repositories().unwrap() {
                forget_unused(home, repository, project).unwrap();
            }
        };
        keep_only(&[Entry::Start(id(1))]);
        assert_eq!(home.repositories().unwrap(), [first]);
        fixture.start(3);
        assert_eq!(home.recorded_worktrees(second).unwrap(), [project]);
        assert_eq!(fixture.history().repository_of(id(3)), Some(second));
        keep_only(&[]);
        assert_eq!(home.repositories().unwrap(), []);
        assert!(!home.folder_of_project(project).exists());
    }
}
