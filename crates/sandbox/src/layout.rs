//! Which paths a confined command may write, and which it may not even read.

use crate::{caches, unavailable};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use xjob_common::git::Repository;
use xjob_common::home::variable;
use xjob_common::sandbox::Mount;
use xjob_common::{Home, Result};
use xjob_settings::user_file;
use xjob_sys::Ignore;

/// Below the home folder.
pub const CREDENTIALS: [&str; 16] = [
    ".ssh",
    ".aws",
    ".azure",
    ".gnupg",
    ".kube",
    ".docker",
    ".netrc",
    ".git-credentials",
    ".npmrc",
    ".pypirc",
    ".config/gh",
    ".config/gcloud",
    ".cargo/credentials.toml",
    ".password-store",
    ".local/share/keyrings",
    ".local/share/containers",
];
/// In a repository's own folder, they decide what runs later, outside the sandbox.
const STEERING: [&str; 3] = ["hooks", "config", "config.worktree"];
/// Submodules and worktrees have such folders of their own below these.
const INNER_REPOSITORIES: [&str; 2] = ["modules", "worktrees"];
/// A repository keeps its data in these, which are too large to search.
const BULK: [&str; 5] = ["objects", "refs", "logs", "lfs", "rr-cache"];
const DEEPEST_REPOSITORY: usize = 12;

/// Every path here exists, and has no link in it.
pub struct Layout {
    pub project: PathBuf,
    pub shared: PathBuf,
    pub mounts: Vec<Mount>,
    /// The folders of the project that can be written: itself, or its caches.
    pub open: Vec<PathBuf>,
    /// For a linked worktree, the repository that has its index and its objects.
    repository: Option<Repository>,
    /// Inside those, what stays read-only.
    pub protected: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
}

impl Layout {
    pub fn new(
        home: &Home,
        project: &Path,
        cwd: &Path,
        mounts: &[Mount],
        source_is_frozen: bool,
    ) -> Result<Self> {
        home.prepare().map_err(|error| home.unusable(&error))?;
        let real = |path: &Path| {
            path.canonicalize().map_err(|error| {
                unavailable(format!(
                    "cannot put {} in a sandbox: {}",
                    path.display(),
                    xjob_common::error::cause(&error)
                ))
            })
        };
        let (project, jobs) = (real(project)?, real(home.path())?);
        let user = variable("HOME").and_then(|user| Path::new(&user).canonicalize().ok());
        if project.parent().is_none()
            || user.as_ref().is_some_and(|user| user.starts_with(&project))
        {
            let project = project.display();
            return Err(unavailable(format!(
                "the project {project} holds your whole home folder; run from a folder of its own, or `git init` one"
            )));
        }
        let mounts = mounts.iter().map(|mount| Ok(Mount { path: real(&mount.path)?, ..*mount }));
        let mut hidden = vec![jobs.clone()];
        hidden.extend(user_file());
        hidden.extend(user.iter().flat_map(|user| CREDENTIALS.map(|name| user.join(name))));
        hidden.extend(sockets());
        let is_real = |path: &PathBuf| path.canonicalize().is_ok_and(|real| real == *path);
        let repository = Repository::at(&project).filter(|it| !it.common.starts_with(&project));
        let mut steering = Vec::new();
        if !source_is_frozen {
            let git = project.join(".git");
            steering.extend(
                [project.join(".xjob.toml")].into_iter().chain(git.is_file().then(|| git.clone())),
            );
            find_steering(repository.as_ref().map_or(&git, |it| &it.common), 0, &mut steering);
        }
        let layout = Self {
            shared: real(&home.shared())?,
            mounts: mounts.collect::<Result<_>>()?,
            open: if source_is_frozen { caches::of(&project, cwd) } else { vec![project.clone()] },
            protected: steering.into_iter().filter(is_real).collect(),
            hidden: hidden.into_iter().flat_map(|path| path.canonicalize()).collect(),
            project,
            repository,
        };
        layout.refuse_ways_out(&jobs)?;
        Ok(layout)
    }

    /// Hiding a path is no help where the folders above it can be renamed.
    fn refuse_ways_out(&self, jobs: &Path) -> Result<()> {
        let settings = user_file().and_then(|file| std::path::absolute(file).ok()).map(|file| {
            let existing =
                file.ancestors().find_map(|above| Some((above, above.canonicalize().ok()?)));
            existing.map_or(file.clone(), |(above, real)| {
                real.join(file.strip_prefix(above).unwrap_or(&file))
            })
        });
        let writable = self.mounts.iter().filter(|mount| !mount.read_only).map(|mount| &mount.path);
        for folder in writable.chain([&self.project]).chain(self.shared_git().map(|it| it.0)) {
            for (own, remedy) in [(Some(jobs), "XJOB_HOME"), (settings.as_deref(), "XJOB_CONFIG")] {
                if let Some(own) = own.filter(|own| own.starts_with(folder)) {
                    let (folder, own) = (folder.display(), own.display());
                    return Err(unavailable(format!(
                        "a sandbox that can write {folder} could change {own}; mount less, or move that with {remedy}"
                    )));
                }
            }
        }
        let is_in_jobs =
            |mount: &&Mount| mount.path.starts_with(jobs) && !mount.path.starts_with(&self.shared);
        match self.mounts.iter().find(is_in_jobs) {
            Some(mount) => Err(unavailable(format!(
                "{} is in the job directory, which no sandbox may reach",
                mount.path.display()
            ))),
            None => Ok(()),
        }
    }

    /// A linked worktree's repository, and whether it can be written.
    pub(crate) fn shared_git(&self) -> Option<(&PathBuf, bool)> {
        Some((&self.repository.as_ref()?.common, self.open.contains(&self.project)))
    }

    /// The parts of that which a commit writes, for a sandbox that cannot protect the rest within it.
    #[cfg(target_os = "linux")]
    pub(crate) fn shared_git_data(&self) -> Vec<PathBuf> {
        let Some(Repository { common, linked }) = &self.repository else { return Vec::new() };
        let parts = BULK.map(|name| common.join(name)).into_iter().chain(linked.clone());
        parts
            .filter(|part| self.open.contains(&self.project) && part.is_dir() && !part.is_symlink())
            .collect()
    }

    /// The folders between the project and what is protected, outermost first. Each must be a
    /// mount point, which cannot be renamed, or it could be swapped for a copy.
    pub(crate) fn pinned(&self) -> BTreeSet<&Path> {
        let above = self.protected.iter().flat_map(|path| path.ancestors().skip(1));
        let roots = || [&self.project].into_iter().chain(self.shared_git().map(|it| it.0));
        above
            .filter(|folder| roots().any(|root| folder.starts_with(root) && folder != root))
            .collect()
    }

    /// A file that would send git to other hooks and settings. It cannot be protected, since it
    /// does not exist, so it must be removed if the job makes it.
    pub fn forbidden(&self) -> Option<PathBuf> {
        let link = self
            .shared_git()
            .map_or(self.project.join(".git"), |it| it.0.clone())
            .join("commondir");
        (self.open.contains(&self.project) && link.symlink_metadata().is_err()).then_some(link)
    }

    pub(crate) fn writable(&self) -> impl Iterator<Item = &PathBuf> {
        let mounts = self.mounts.iter().filter(|mount| !mount.read_only).map(|mount| &mount.path);
        mounts.chain(&self.open).chain([&self.shared])
    }

    /// By this sandbox, or by an earlier one in the same project.
    pub(crate) fn could_be_written(&self, path: &Path) -> bool {
        let git = self.shared_git().map(|it| it.0);
        self.writable().chain([&self.project]).chain(git).any(|folder| path.starts_with(folder))
    }
}

/// `folder` is `.git` or lies below it. A repository is known by files that are themselves
/// protected, so that one job cannot hide it from the next.
fn find_steering(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) {
    let link = folder.join("commondir");
    let is_repository = depth == 0 || folder.join("config").is_file() || link.is_file();
    if is_repository {
        if !link.exists() && folder.is_dir() {
            // What does not exist cannot be protected. If it cannot be made, no command can either.
            std::fs::create_dir(folder.join("hooks"))
                .ignore("it exists already, or no command can make it either");
        }
        found.extend(STEERING.map(|name| folder.join(name)).into_iter().chain([link]));
    }
    for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_among = |names: &[&str]| names.iter().any(|name| entry.file_name() == *name);
        let leads_on = match depth {
            0 => is_among(&INNER_REPOSITORIES),
            _ => depth < DEEPEST_REPOSITORY && !(is_repository && is_among(&BULK)),
        };
        if leads_on && entry.file_type().is_ok_and(|it| it.is_dir()) {
            find_steering(&entry.path(), depth + 1, found);
        }
    }
}

/// Whoever can reach one of these can run a command outside.
fn sockets() -> impl Iterator<Item = PathBuf> {
    let named = ["DOCKER_HOST", "CONTAINER_HOST", "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR"]
        .into_iter()
        .filter_map(variable);
    let named =
        named.map(|value| PathBuf::from(value.to_string_lossy().trim_start_matches("unix://")));
    named.chain(["/run/docker.sock", "/run/podman", "/run/containerd"].map(PathBuf::from))
}
