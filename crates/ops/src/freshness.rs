//! Whether the project's files are as they were when its tests last passed.

use crate::caller::Caller;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};
use xjob_common::git::Repository;
use xjob_common::time::Timestamp;
use xjob_common::{Context, ErrorKind, Job, JobId, Result};
use xjob_ledger::test_runs;

/// Outside a repository, the project may be any folder, even a home.
const MOST_FILES: usize = 100_000;

pub enum Freshness {
    /// No test run of this owner has passed in this project.
    Untested,
    Fresh,
    /// The file, named from the project's root, is the latest that changed after the job began.
    Stale {
        job: JobId,
        file: PathBuf,
    },
}

pub fn of(caller: &Caller) -> Result<Freshness> {
    let (project, root) = (caller.project()?, caller.project_root()?);
    let runs = test_runs::recent(&caller.home, &caller.owner()?)?.into_iter();
    let mut runs = runs.filter_map(|(id, _)| Job::load(&caller.home, id).ok());
    let Some(job) = runs.find(|job| job.spec.project == project && test_runs::has_passed(job))
    else {
        return Ok(Freshness::Untested);
    };
    let began = SystemTime::UNIX_EPOCH + Duration::from_micros(job.started_at().micros());
    let files = match Repository::at(root) {
        Some(_) => not_ignored(root, job.started_at()),
        None => not_caches(root, caller.home.path()),
    };
    let attempt = || format!("cannot list the files of {}", root.display());
    let changes = files.context(ErrorKind::Io, attempt)?.into_iter();
    let changes = changes.filter(|file| !root.join(file).starts_with(caller.home.path()));
    let latest = changes.filter_map(|file| Some((changed_at(&root.join(&file))?, file))).max();
    Ok(match latest.filter(|it| it.0 > began) {
        Some((_, file)) => Freshness::Stale { job: job.id(), file },
        None => Freshness::Fresh,
    })
}

/// For a file that has been removed, when its folder last changed.
fn changed_at(file: &Path) -> Option<SystemTime> {
    let facts = file.ancestors().find_map(|it| it.symlink_metadata().ok())?;
    Some(xjob_sys::files::changed_at(&facts))
}

/// With the files that the repository had when the run began, so that a removal counts.
fn not_ignored(root: &Path, began: Timestamp) -> io::Result<Vec<PathBuf>> {
    let before = format!("--before=@{}", began.seconds());
    let commit = git(root, &["rev-list", "-1", "--ignore-missing", &before, "HEAD"])?;
    let with_tree = format!("--with-tree={}", String::from_utf8_lossy(&commit).trim());
    let mut arguments = vec!["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    arguments.extend((!commit.is_empty()).then_some(&*with_tree));
    let mut files = Vec::new();
    for name in git(root, &arguments)?.split(|&byte| byte == 0).filter(|it| !it.is_empty()) {
        let name = PathBuf::from(xjob_sys::os_text::from_bytes(name));
        let path = root.join(&name);
        // A submodule is listed as a folder, whose time says nothing of its files.
        if !path.symlink_metadata().is_ok_and(|it| it.is_dir()) {
            files.push(name);
        } else if path.join(".git").exists() {
            files.extend(not_ignored(&path, began)?.iter().map(|inner| name.join(inner)));
        }
    }
    Ok(files)
}

fn git(folder: &Path, arguments: &[&str]) -> io::Result<Vec<u8>> {
    // A repository's settings can name a program to run as its monitor.
    let mut git = Command::new("git");
    git.args(["-c", "core.fsmonitor=false"]).args(arguments);
    let output = git.current_dir(folder).stdin(Stdio::null()).output();
    match output.map_err(|error| io::Error::other(format!("git did not start: {error}")))? {
        output if output.status.success() => Ok(output.stdout),
        output => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}

/// Without git to say what is ignored, the folders that tools fill by themselves are left out.
fn not_caches(root: &Path, jobs: &Path) -> io::Result<Vec<PathBuf>> {
    let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
    let is_cache = |folder: &Path| {
        ["node_modules", "__pycache__"].iter().any(|name| folder.ends_with(name))
            || ["CACHEDIR.TAG", "pyvenv.cfg"].iter().any(|tag| folder.join(tag).exists())
    };
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(folder) = folders.pop() {
        for entry in root.join(&folder).read_dir()? {
            let entry = entry?;
            let (name, path) = (entry.file_name(), entry.path());
            match entry.file_type()?.is_dir() {
                _ if is_hidden(&name) => {}
                true if is_cache(&path) || path == jobs => {}
                true => folders.push(folder.join(name)),
                false => files.push(folder.join(name)),
            }
        }
        if files.len() + folders.len() > MOST_FILES {
            return Err(io::Error::other("it is no git repository, and has over 100,000 files"));
        }
    }
    Ok(files)
}
