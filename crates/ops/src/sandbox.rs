//! Which sandbox a call runs in: the strictest that any source asks for.

use crate::caller::Caller;
use std::path::{Path, PathBuf};
use xjob_common::sandbox::{
    Confinement, ContainerOptions, Method, Network, SandboxKind, SandboxRequest,
};
use xjob_common::{Error, ErrorKind, Result};
use xjob_sandbox::container::{self, Container, Engine};
use xjob_sandbox::os::Os;
use xjob_sandbox::{Layout, Means, Sandbox};
use xjob_settings::Settings;

/// A call's options, together with the settings.
#[derive(Clone, Copy)]
pub(crate) struct Demand<'a> {
    pub request: &'a SandboxRequest,
    pub settings: &'a Settings,
}

impl Demand<'_> {
    pub(crate) fn has_network(self) -> bool {
        self.request.net != Some(Network::Off) && self.settings.allows_network()
    }

    /// Only a sandbox can take the network away.
    pub(crate) fn kind(self) -> SandboxKind {
        let for_network = if self.has_network() { SandboxKind::None } else { SandboxKind::Os };
        self.request.sandbox.unwrap_or_default().max(self.settings.sandbox()).max(for_network)
    }

    /// The paths beyond the project that a command in the sandbox may name, if there is one.
    pub(crate) fn reach(self) -> Option<Vec<PathBuf>> {
        let mut paths: Vec<PathBuf> =
            self.request.mount.iter().flat_map(|mount| mount.path.canonicalize()).collect();
        if self.kind() == SandboxKind::Container {
            paths.extend([container::WORKSPACE, container::SHARED].map(PathBuf::from));
        }
        (self.kind() != SandboxKind::None).then_some(paths)
    }

    /// Whether a job that runs in `confinement` is confined at least as much as this asks.
    pub(crate) fn is_met_by(self, confinement: Option<&Confinement>, must_freeze: bool) -> bool {
        confinement.map_or(self.kind() == SandboxKind::None && !must_freeze, |it| {
            (it.method == Method::Container || self.kind() < SandboxKind::Container)
                && (!it.has_network || self.has_network())
                && (it.source_is_frozen || !must_freeze)
        })
    }

    /// `source_is_frozen` is for explore mode, which needs a sandbox even if none is asked for.
    pub(crate) fn build(
        self,
        caller: &Caller,
        cwd: &Path,
        source_is_frozen: bool,
    ) -> Result<Option<Sandbox>> {
        let (kind, has_network, own) = (self.kind(), self.has_network(), self.request);
        let has_container_options = own.image.is_some()
            || own.memory.is_some()
            || own.cpus.is_some()
            || own.pids.is_some()
            || !own.publish.is_empty();
        if has_container_options && kind != SandboxKind::Container {
            return Err(Error::usage(
                "--image, --memory, --cpus, --pids and --publish need --sandbox container",
            ));
        } else if kind == SandboxKind::None && !source_is_frozen {
            return if self.request.mount.is_empty() {
                Ok(None)
            } else {
                Err(Error::usage("--mount needs --sandbox"))
            };
        } else if cfg!(windows) {
            let way = if source_is_frozen { "leave explore mode" } else { "run it without one" };
            let message =
                format!("not run, since xjob has no sandbox on Windows; {way}, or use WSL");
            return Err(Error::new(ErrorKind::NoSandbox, message));
        } else if source_is_frozen && self.request.mount.iter().any(|mount| !mount.read_only) {
            return Err(Error::new(
                ErrorKind::Denied,
                "not run, since explore mode mounts only with DIR:ro",
            ));
        }
        let layout = Layout::new(
            &caller.home,
            caller.project_root()?,
            cwd,
            &self.request.mount,
            source_is_frozen,
        )?;
        let (method, means) = if kind == SandboxKind::Container {
            container::inside(&layout, cwd)?;
            let options = self.container_options();
            let container = Container::ensure(
                (&caller.home, &caller.owner()?),
                self.settings,
                &layout,
                &options,
                has_network,
            )?;
            (Method::Container, Means::Container(container))
        } else {
            let os = Os::find(&caller.home, self.settings, Some(&layout))?;
            (os.method(), Means::Os(os))
        };
        let confinement =
            Confinement { method, has_network, source_is_frozen, mounts: layout.mounts.clone() };
        Ok(Some(Sandbox { confinement, layout, means }))
    }

    /// A flag can lower the user's limits, and not raise them.
    fn container_options(self) -> ContainerOptions {
        let (own, usual) = (self.request.clone(), self.settings.container());
        ContainerOptions {
            image: own.image.or(usual.image),
            memory: own.memory.into_iter().chain(usual.memory).min(),
            cpus: own.cpus.into_iter().chain(usual.cpus).reduce(f64::min),
            pids: own.pids.into_iter().chain(usual.pids).min(),
            published: own.publish,
        }
    }
}

/// Returns how many were removed.
pub fn remove_idle_containers(caller: &Caller, settings: &Settings) -> usize {
    Engine::find(settings, None).map_or(0, |engine| container::remove_idle(&caller.home, &engine))
}

/// Each sandbox, with how it works here or how to get it.
pub(crate) fn examine(
    caller: &Caller,
    settings: &Settings,
) -> [(&'static str, Result<String, String>); 3] {
    let describe = |os| match os {
        Os::Bubblewrap(program) => program.display().to_string(),
        Os::Landlock(abi) => {
            format!(
                "interface version {abi}; without bubblewrap, a git repository needs os_sandbox = \"landlock\""
            )
        }
    };
    let engine = Engine::find(settings, None).map_err(|error| error.message).and_then(|engine| {
        let answer = engine.call(&["ps", "--quiet"]).map(|_| engine.0.display().to_string());
        answer.map_err(|said| {
            format!("{} does not work: {}", engine.name(), said.lines().next().unwrap_or_default())
        })
    });
    [
        ("bubblewrap", Os::bubblewrap(&caller.home, None).map(describe)),
        ("landlock", Os::landlock(settings).map(describe)),
        ("container", engine),
    ]
}
