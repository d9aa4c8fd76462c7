//! The container that an owner's commands share. It ends by itself once it has been idle.

mod engine;
mod visit;

pub use engine::Engine;
pub(crate) use visit::Visit;

use crate::stage::Stage;
use crate::{Layout, Streams, unavailable};
use engine::script;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use xjob_common::ids::Key;
use xjob_common::sandbox::{CONFINED_VARIABLE, ContainerOptions};
use xjob_common::{Home, JobId, Owner, Result};
use xjob_settings::Settings;

pub const WORKSPACE: &str = "/workspace";
pub const SHARED: &str = "/shared";
/// Added to a job's number, it gives a tag of ten digits.
const FIRST_TAG: u64 = 1_000_000_000;
const ANY_TAG: &str = "1?????????";
/// An engine would copy these in from its caller or its settings, with any password in them.
const PROXY_VARIABLES: [&str; 5] =
    ["http_proxy", "https_proxy", "ftp_proxy", "all_proxy", "no_proxy"];

pub struct Container {
    engine: Engine,
    name: String,
}

impl Container {
    /// Starts it unless it runs. Other options make another container.
    pub fn ensure(
        whose: (&Home, &Owner),
        settings: &Settings,
        layout: &Layout,
        options: &ContainerOptions,
        has_network: bool,
    ) -> Result<Self> {
        let container = Self::start(whose, settings, layout, options, has_network)?;
        container.check_limits(options).map(|()| container)
    }

    /// An engine that cannot enforce a limit drops it, and only warns.
    fn check_limits(&self, options: &ContainerOptions) -> Result<()> {
        let asked = [
            ("memory", options.memory.is_some(), &["Memory"][..]),
            ("cpus", options.cpus.is_some(), &["NanoCpus", "CpuQuota"]),
            ("pids", options.pids.is_some(), &["PidsLimit"]),
        ];
        if asked.iter().all(|(_, is_asked, _)| !is_asked) {
            return Ok(());
        }
        let said = self.engine.call(&[
            "container",
            "inspect",
            "--format",
            "{{json .HostConfig}}",
            &self.name,
        ]);
        let held: serde_json::Value =
            said.ok().and_then(|it| serde_json::from_str(&it).ok()).unwrap_or_default();
        let holds = |fields: &[&str]| fields.iter().any(|field| held[field].as_i64() > Some(0));
        match asked.iter().find(|(_, is_asked, fields)| *is_asked && !holds(fields)) {
            Some((limit, ..)) => Err(unavailable(format!(
                "not run, since {} does not enforce the `{limit}` limit here; a rootless engine needs cgroup v2 for that",
                self.engine.name()
            ))),
            None => Ok(()),
        }
    }

    fn start(
        (home, owner): (&Home, &Owner),
        settings: &Settings,
        layout: &Layout,
        options: &ContainerOptions,
        has_network: bool,
    ) -> Result<Self> {
        let engine = Engine::find(settings, Some(layout))?;
        let image = options.image.as_deref().filter(|image| !image.starts_with('-'));
        let image = image.ok_or_else(|| {
            unavailable("a container needs an image; give --image, or set `image`")
        })?;
        let mut shape = shape(layout, options, has_network)?;
        if engine.is_podman() {
            shape.push("--http-proxy=false".into());
        } else {
            let names =
                PROXY_VARIABLES.into_iter().flat_map(|name| [name.to_owned(), name.to_uppercase()]);
            shape.extend(names.map(|name| format!("--env={name}=")));
        }
        let mut identity = vec![owner.as_str(), image];
        identity.extend(shape.iter().map(String::as_str));
        let container = Self { name: format!("xjob-{}", Key::of(&identity)), engine };
        if container.is_running() {
            return Ok(container);
        }
        let own = [
            "run",
            "--detach",
            "--rm",
            "--pull=never",
            "--name",
            &container.name,
            "--label",
            &label(home),
        ];
        let limits = [
            "--cap-drop=ALL",
            "--security-opt=no-new-privileges",
            // Under SELinux it could not read the volumes otherwise, unless the user's files were relabelled.
            "--security-opt=label=disable",
            "--stop-signal=KILL",
            "--entrypoint=sh",
        ];
        let mut words: Vec<OsString> = own.into_iter().chain(limits).map(Into::into).collect();
        words.extend(
            shape.into_iter().chain(container.user()).chain([image.into()]).map(Into::into),
        );
        let idle = settings
            .container_idle()
            .duration()
            .map_or(u64::from(u32::MAX), |idle| idle.as_secs().max(1));
        let step = (idle / 60).clamp(1, 60);
        words.extend(
            script("keep", ANY_TAG)
                .into_iter()
                .chain([step, idle / step].map(|number| number.to_string().into())),
        );
        let mut started = container.engine.call(&words).map(drop);
        // Another call may be starting it too, or one that ended may not have been removed.
        for attempt in 0..5 {
            if !started.as_ref().is_err_and(|said| said.contains("already in use")) {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(200));
            if container.is_running() {
                return Ok(container);
            } else if attempt == 4 && container.engine.call(&["rm", &container.name]).is_ok() {
                started = container.engine.call(&words).map(drop);
            }
        }
        let name = container.engine.name();
        started.map(|()| container).map_err(|said| {
            let said = said.lines().rfind(|line| line.to_lowercase().contains("error")).unwrap_or(&said);
            unavailable(format!("not run, since {name} cannot start a container: {said}; if the image is missing, `{name} pull {image}` gets it"))
        })
    }

    fn is_running(&self) -> bool {
        self.engine.runs(&self.name)
    }

    /// So that the files it writes are the caller's. In a rootless engine, the caller is root.
    fn user(&self) -> Vec<String> {
        let (user, group) = (xjob_sys::process::user_id(), xjob_sys::process::group_id());
        let says = |format| self.engine.call(&["info", "--format", format]).unwrap_or_default();
        let is_root = user == 0
            || says("{{.Host.Security.Rootless}}") == "true"
            || says("{{.SecurityOptions}}").contains("rootless");
        if is_root {
            vec!["--user=0:0".into()]
        } else {
            vec![format!("--user={user}:{group}"), "--env=HOME=/tmp".into()]
        }
    }

    pub(crate) fn wrapper(
        &self,
        layout: &Layout,
        job: Option<JobId>,
        cwd: &Path,
        streams: Streams,
    ) -> Result<Vec<OsString>> {
        let visit = Visit {
            engine: self.engine.clone(),
            container: self.name.clone(),
            folder: inside(layout, cwd)?,
            tag: FIRST_TAG + job.map_or(0, JobId::serial),
            shared: layout.shared.clone(),
            streams,
            only_waits: false,
        };
        Stage::Container(visit).words()
    }
}

/// Where a folder of the host is in the container.
pub fn inside(layout: &Layout, folder: &Path) -> Result<PathBuf> {
    let under = |host: &Path, place: &str| {
        Some(Path::new(place).join(folder.strip_prefix(host).ok()?).components().collect())
    };
    let mounted = || {
        let mut roots =
            layout.mounts.iter().map(|mount| &mount.path).chain(layout.shared_git().map(|it| it.0));
        roots.any(|root| folder.starts_with(root)).then(|| folder.to_owned())
    };
    let found = under(&layout.project, WORKSPACE)
        .or_else(|| under(&layout.shared, SHARED))
        .or_else(mounted);
    found.ok_or_else(|| {
        unavailable(format!("{} is not in the container; add it with --mount", folder.display()))
    })
}

fn shape(layout: &Layout, options: &ContainerOptions, has_network: bool) -> Result<Vec<String>> {
    let mut volumes = vec![
        (layout.project.clone(), !layout.open.contains(&layout.project)),
        (layout.shared.clone(), false),
    ];
    volumes.extend(
        layout
            .open
            .iter()
            .filter(|path| **path != layout.project)
            .map(|cache| (cache.clone(), false)),
    );
    volumes.extend(layout.shared_git().map(|(folder, is_writable)| (folder.clone(), !is_writable)));
    volumes.extend(layout.pinned().into_iter().map(|folder| (folder.to_owned(), false)));
    volumes.extend(layout.protected.iter().map(|path| (path.clone(), true)));
    volumes.extend(layout.mounts.iter().map(|mount| (mount.path.clone(), mount.read_only)));
    let mut words =
        vec![format!("--env={CONFINED_VARIABLE}=container"), format!("--workdir={WORKSPACE}")];
    for (path, is_read_only) in volumes {
        if layout.hidden.iter().any(|hidden| hidden.starts_with(&path) && *hidden != path) {
            return Err(unavailable(format!(
                "{} holds the job directory or credentials; mount less",
                path.display()
            )));
        }
        let host = path.to_str().filter(|text| !text.contains(':'));
        let host = host.ok_or_else(|| {
            unavailable(format!(
                "{} cannot be mounted, for the characters in its name",
                path.display()
            ))
        })?;
        words.push(format!(
            "--volume={host}:{}{}",
            inside(layout, &path)?.display(),
            if is_read_only { ":ro" } else { "" }
        ));
    }
    words.extend((!has_network).then(|| "--network=none".into()));
    words.extend(
        options.memory.iter().flat_map(|size| {
            ["memory", "memory-swap"].map(|limit| format!("--{limit}={}", size.0))
        }),
    );
    words.extend(options.cpus.map(|cpus| format!("--cpus={cpus}")));
    words.extend(options.pids.map(|pids| format!("--pids-limit={pids}")));
    words.extend(options.published.iter().map(|port| format!("--publish=127.0.0.1:{port}:{port}")));
    Ok(words)
}

fn label(home: &Home) -> String {
    format!("xjob.home={}", Key::of(&[&home.path().to_string_lossy()]))
}

/// Removes this job directory's containers in which no command runs, and returns how many.
pub fn remove_idle(home: &Home, engine: &Engine) -> usize {
    let listed = engine.call(&[
        "ps",
        "--all",
        "--filter",
        &format!("label={}", label(home)),
        "--format",
        "{{.Names}} {{.Status}}",
    ]);
    let remove = |line: &&str| {
        let (name, status) = line.split_once(' ').unwrap_or((line, ""));
        let ask = [vec!["exec".into(), name.into(), "sh".into()], script("idle", ANY_TAG)].concat();
        (!status.starts_with("Up") || engine.call(&ask).is_ok())
            && engine.call(&["rm", "--force", name]).is_ok()
    };
    listed.unwrap_or_default().lines().filter(remove).count()
}
