//! A write or a connection that the job's sandbox blocked.

use super::Case;
use super::files::paths_in;
use std::path::{Path, PathBuf};
use xjob_common::sandbox::Method;

const NO_NETWORK: [&str; 9] = [
    "network is unreachable",
    "could not resolve",
    "name resolution",
    "name or service not known",
    "eai_again",
    "enetunreach",
    "connection refused",
    "couldn't connect",
    "failed to connect",
];

/// A secret that the command or its output names, and that the job did not get.
pub fn withheld(case: &Case) -> Option<String> {
    let is_named =
        |name: &&String| case.output.contains(*name) || case.job.spec.command.contains(*name);
    let name = case.job.spec.withheld.iter().find(is_named)?;
    Some(format!("its sandbox keeps the secret {name} out; `-e {name}` would pass it in"))
}

pub fn denied(case: &Case) -> Option<String> {
    let sandbox = case.job.spec.sandbox.as_ref()?;
    match sandbox.method {
        Method::Landlock
            if case.says(&[
                "out of pty",
                "ptmx",
                "openpty",
                "forkpty",
                "more ptys",
                "pseudo-terminal",
                "pseudo terminal",
            ]) =>
        {
            return Some("under Landlock a job cannot open a pty of its own; install bubblewrap, or use --sandbox none".into());
        }
        Method::Container
            if case.says(&[
                "setgroups 65534 failed",
                "seteuid 100 failed",
                "seteuid 42 failed",
            ]) =>
        {
            return Some("in a container, apt may not change its user; add -o APT::Sandbox::User=root, or build the package into the image".into());
        }
        _ => {}
    }
    let phrases: &[&str] = match sandbox.method {
        Method::Landlock => &["permission denied", "eacces"],
        Method::Bubblewrap | Method::Container => &["read-only file system", "erofs"],
    };
    let complaints: Vec<&str> = case.lines_with(phrases).collect();
    let is_path = |word: &&str| {
        word.starts_with('/')
            || !word.contains(' ') && (word.contains('/') || sandbox.source_is_frozen)
    };
    let path = complaints
        .iter()
        .flat_map(|line| paths_in(line))
        .find(is_path)
        .map(|word| case.cwd().join(word));
    let is_about_sockets = sandbox.method == Method::Landlock
        && complaints.iter().any(|line| path.is_none() || line.contains("socket"));
    if !sandbox.has_network && (case.says(&NO_NETWORK) || is_about_sockets) {
        return Some(
            "its sandbox has no network; --net on gives it one, unless a setting says off".into(),
        );
    }
    let path = path.or_else(|| {
        complaints.first().filter(|_| sandbox.method != Method::Landlock).map(|_| case.cwd().into())
    })?;
    let path: PathBuf = path.components().collect();
    Some(if !path.starts_with(case.project()) {
        let folder = path.ancestors().find(|above| above.is_dir()).unwrap_or(Path::new("/"));
        format!(
            "its sandbox keeps it from {}; `--mount {}` would let it in",
            case.shown(&path),
            case.shown(folder)
        )
    } else if sandbox.source_is_frozen {
        "explore mode keeps the project's source unchanged; only a mode such as --mode smart can write there".into()
    } else if sandbox.method == Method::Landlock {
        return None;
    } else {
        "its sandbox keeps .git/hooks, .git/config and .xjob.toml read-only; only --sandbox none can write those".into()
    })
}
