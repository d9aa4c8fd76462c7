//! Whose jobs a listing covers: a project's, a repository's or everyone's.

use crate::caller::Caller;
use std::collections::BTreeSet;
use std::path::Path;
use xjob_common::git::Repository;
use xjob_common::git::history::History;
use xjob_common::index::Entries;
use xjob_common::{Job, JobId, Project, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    /// Every worktree of the project's repository, deleted ones too. Outside a repository it is the project.
    Repository,
    Everywhere,
}

/// The jobs of a scope, as its projects' indexes give them.
#[derive(Default)]
pub(super) struct Indexed {
    /// Oldest first.
    pub started: Vec<JobId>,
    pub unsettled: BTreeSet<JobId>,
}

impl Indexed {
    pub fn read(caller: &Caller, scope: Scope) -> Result<Self> {
        let (home, mut all) = (&caller.home, Self::default());
        let indexes = match scope.projects(caller)? {
            Some(projects) => projects.iter().map(|it| home.project_index(it)).collect(),
            None => home.project_indexes().map_err(|error| home.unusable(&error))?,
        };
        for index in &indexes {
            all.add(&caller.read_index(index)?, |_| true);
        }
        if scope == Scope::Repository {
            all.add_deleted_worktrees(caller)?;
        }
        all.started.sort_unstable();
        all.started.dedup();
        Ok(all)
    }

    fn add_deleted_worktrees(&mut self, caller: &Caller) -> Result<()> {
        let Some(repository) = Repository::at(caller.project_root()?) else { return Ok(()) };
        let (home, key) = (&caller.home, repository.key());
        let present: Vec<_> = worktrees(caller)?.iter().map(Project::key).collect();
        let recorded = home.recorded_worktrees(key).map_err(|error| home.unusable(&error))?;
        for project in recorded.into_iter().filter(|project| !present.contains(project)) {
            // A job is indexed before it is recorded, and comes into view only after both.
            let entries = caller.read_index(&home.index_of_project(project))?;
            let history = History::read(home, project).map_err(|error| home.unusable(&error))?;
            self.add(&entries, |id| history.repository_of(id) == Some(key));
        }
        Ok(())
    }

    fn add(&mut self, entries: &Entries, is_covered: impl Fn(JobId) -> bool) {
        self.started.extend(entries.started().filter(|&id| is_covered(id)));
        self.unsettled.extend(entries.unsettled().into_iter().filter(|&id| is_covered(id)));
    }

    pub fn has(&self, id: JobId) -> bool {
        self.started.binary_search(&id).is_ok()
    }
}

impl Scope {
    /// The projects that it covers and that exist now, or `None` for every project.
    pub fn projects(self, caller: &Caller) -> Result<Option<Vec<Project>>> {
        match self {
            Self::Project => Ok(Some(vec![caller.project()?])),
            Self::Repository => worktrees(caller).map(Some),
            Self::Everywhere => Ok(None),
        }
    }
}

/// The caller's project, and the other worktrees of its repository.
fn worktrees(caller: &Caller) -> Result<Vec<Project>> {
    let own = caller.project()?;
    let roots = Repository::at(caller.project_root()?).map_or(Vec::new(), |it| it.worktrees());
    let mut all: Vec<Project> = roots.iter().map(|root| Project::at(root)).collect();
    if !all.contains(&own) {
        all.push(own);
    }
    Ok(all)
}

/// Short names for the worktrees of a repository's jobs.
#[derive(Clone, Default)]
pub struct WorktreeNames(Vec<(Project, String)>);

impl WorktreeNames {
    pub fn of<'j>(caller: &Caller, jobs: impl IntoIterator<Item = &'j Job>) -> Result<Self> {
        let mut all = worktrees(caller)?;
        let present = all.len();
        for job in jobs {
            if !all.contains(&job.spec.project) {
                all.push(job.spec.project.clone());
            }
        }
        let paths: Vec<&Path> = all.iter().map(|project| Path::new(project.as_str())).collect();
        let name = |(place, path): (usize, &&Path)| {
            let ending = unique_ending(path, &paths).display();
            if place < present { ending.to_string() } else { format!("{ending} (deleted)") }
        };
        Ok(Self(all.iter().cloned().zip(paths.iter().enumerate().map(name)).collect()))
    }

    pub fn get(&self, project: &Project) -> Option<&str> {
        self.0.iter().find(|(known, _)| known == project).map(|(_, name)| name.as_str())
    }

    /// Whether there is more than one worktree to tell apart.
    pub fn are_several(&self) -> bool {
        self.0.len() > 1
    }
}

/// The fewest last components of `path` with which no other path ends.
fn unique_ending<'p>(path: &'p Path, all: &[&Path]) -> &'p Path {
    let mut endings = path.ancestors().skip(1).filter_map(|above| path.strip_prefix(above).ok());
    let is_unique = |ending: &&Path| all.iter().all(|it| *it == path || !it.ends_with(ending));
    endings.find(is_unique).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worktree_is_named_by_as_little_of_its_path_as_tells_it_apart() {
        let all = ["/src/shop", "/trees/a1/shop", "/tmp/fix", "/shop", "/"].map(Path::new);
        let names = all.map(|path| unique_ending(path, &all).to_str().unwrap());
        assert_eq!(names, ["src/shop", "a1/shop", "fix", "/shop", "/"]);
    }
}
