//! bubblewrap's options: the whole system read-only, with holes made and paths covered.

use super::JobFiles;
use crate::Layout;
use crate::stage::own_program;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use xjob_common::home::variable;
use xjob_common::{Home, Result, store};
use xjob_sys::Ignore;

/// Without its own process ids, a command could kill its supervisor. Root keeps its capabilities
/// unless they are dropped.
const BASE: &str =
    "--unshare-pid --unshare-ipc --cap-drop ALL --ro-bind / / --dev /dev --proc /proc";
/// Emptied, because a socket can be connected to even where it is read-only.
const EMPTIED: [&str; 3] = ["/tmp", "/var/tmp", "/run"];

/// Trying it takes as long as using it, so a success is remembered until the next boot.
pub fn check(program: &Path, home: &Home) -> Result<(), String> {
    let stamp = home.path().join("bubblewrap");
    let changed = program.metadata().and_then(|file| file.modified()).ok();
    let identity = format!("{program:?} {changed:?} {:?}\n", xjob_sys::tree::boot_id());
    if std::fs::read(&stamp).is_ok_and(|stored| stored == identity.as_bytes()) {
        return Ok(());
    }
    let mut trial = Command::new(program);
    trial.args(BASE.split(' ')).args(["--unshare-net", "/bin/sh", "-c", ":"]).stdin(Stdio::null());
    let said = match trial.output() {
        Ok(output) if output.status.success() => {
            store::replace(&stamp, identity.as_bytes())
                .ignore("the next call then tries bubblewrap again");
            return Ok(());
        }
        Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(format!("bubblewrap is blocked ({said}), so allow it user namespaces"))
}

struct Options(Vec<OsString>);

impl Options {
    fn add(&mut self, option: &str, paths: &[&Path]) {
        self.0.push(option.into());
        self.0.extend(paths.iter().map(Into::into));
    }

    fn bind(&mut self, option: &str, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        paths.into_iter().for_each(|path| self.add(option, &[path.as_ref(), path.as_ref()]));
    }
}

/// A later mount covers an earlier one, so the order matters.
pub fn options(
    layout: &Layout,
    has_network: bool,
    files: &JobFiles,
    cwd: &Path,
) -> Result<Vec<OsString>> {
    let mut options = Options(BASE.split(' ').map(Into::into).collect());
    options.0.extend((!has_network).then(|| "--unshare-net".into()));
    let emptied: Vec<&Path> =
        EMPTIED.map(Path::new).into_iter().filter(|folder| folder.is_dir()).collect();
    emptied.iter().for_each(|folder| options.add("--tmpfs", &[folder]));
    let is_gone =
        |path: &PathBuf| emptied.iter().any(|folder| path.starts_with(folder) && path != folder);
    let (needed, mut links) = (still_needed(), BTreeMap::new());
    needed.iter().for_each(|path| find_links(path, &mut links));
    for (link, target) in links.iter().filter(|(link, _)| is_gone(link)) {
        options.add("--symlink", &[target, link]);
    }
    options.bind("--ro-bind", needed.iter().flat_map(|path| path.canonicalize()).filter(is_gone));

    // The shorter first, so that a mount inside another is not covered by it.
    let mut binds: Vec<(&PathBuf, bool)> = vec![(&layout.project, false)];
    binds.extend(layout.open.iter().map(|path| (path, true)));
    binds.extend(layout.shared_git());
    binds.extend(layout.mounts.iter().map(|mount| (&mount.path, !mount.read_only)));
    binds.sort_by_key(|(path, _)| path.components().count());
    binds.iter().for_each(|(path, is_writable)| {
        options.bind(if *is_writable { "--bind" } else { "--ro-bind" }, [path])
    });
    options.bind("--bind", layout.pinned());
    options.bind("--ro-bind", &layout.protected);

    let is_wanted = |hidden: &PathBuf| binds.iter().any(|(path, _)| path.starts_with(hidden));
    for hidden in layout.hidden.iter().filter(|hidden| !is_wanted(hidden)) {
        match hidden.is_dir() {
            true => options.add("--tmpfs", &[hidden]),
            false => options.add("--ro-bind", &["/dev/null".as_ref(), hidden]),
        }
    }
    options.bind("--bind", [&layout.shared]);
    options.bind("--ro-bind", [own_program()?]);
    options.bind("--ro-bind-try", &files.read);
    options.bind("--bind-try", &files.written);
    // A write there should fail, and not seem to work.
    let covers = layout.hidden.iter().filter(|hidden| hidden.is_dir() && !is_wanted(hidden));
    covers.for_each(|hidden| options.add("--remount-ro", &[hidden]));
    options.add("--chdir", &[cwd]);
    options.add("--", &[]);
    Ok(options.0)
}

/// What must stay readable even if it lies in a folder that is emptied.
fn still_needed() -> Vec<PathBuf> {
    let programs: Vec<PathBuf> =
        std::env::split_paths(&variable("PATH").unwrap_or_default()).collect();
    let others = variable("HOME").map(PathBuf::from).into_iter().chain(["/etc/resolv.conf".into()]);
    programs.into_iter().filter(|folder| folder.is_absolute()).chain(others).collect()
}

/// Adds each link on the way to `path`, with its target as it is written.
fn find_links(path: &Path, links: &mut BTreeMap<PathBuf, PathBuf>) {
    for step in path.ancestors() {
        let folder = step.parent().and_then(|folder| folder.canonicalize().ok());
        if let (Some(folder), Some(name), Ok(target)) = (folder, step.file_name(), step.read_link())
            && links.insert(folder.join(name), target.clone()).is_none()
        {
            find_links(&folder.join(target), links);
        }
    }
}
