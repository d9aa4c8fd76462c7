//! Which paths a confined command may write, and which it may not even read.

use crate::{caches, unavailable};
use std::path::{Path, PathBuf};
use xjob_common::home::variable;
use xjob_common::sandbox::Mount;
use xjob_common::settings::user_file;
use xjob_common::{Home, Result};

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
/// They decide what runs later, outside the sandbox.
const STEERING: [&str; 3] = [".git/hooks", ".git/config", ".xjob.toml"];

/// Every path here exists, and has no link in it.
pub struct Layout {
    pub project: PathBuf,
    pub shared: PathBuf,
    pub mounts: Vec<Mount>,
    /// The folders of the project that can be written: itself, or its caches.
    pub open: Vec<PathBuf>,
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
        let git_file = Some(project.join(".git")).filter(|git| git.is_file());
        let steering = STEERING.map(|name| project.join(name)).into_iter().chain(git_file);
        let layout = Self {
            shared: real(&home.shared())?,
            mounts: mounts.collect::<Result<_>>()?,
            open: if source_is_frozen { caches::of(&project, cwd) } else { vec![project.clone()] },
            protected: steering.filter(|path| !source_is_frozen && is_real(path)).collect(),
            hidden: hidden.into_iter().flat_map(|path| path.canonicalize()).collect(),
            project,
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
        for folder in writable.chain([&self.project]) {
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

    pub(crate) fn writable(&self) -> impl Iterator<Item = &PathBuf> {
        let mounts = self.mounts.iter().filter(|mount| !mount.read_only).map(|mount| &mount.path);
        mounts.chain(&self.open).chain([&self.shared])
    }

    /// By this sandbox, or by an earlier one in the same project.
    pub(crate) fn could_be_written(&self, path: &Path) -> bool {
        self.writable().chain([&self.project]).any(|folder| path.starts_with(folder))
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
