//! Removing finished jobs, and the index entries that they leave.

use crate::failures::{self, Ledger};
use crate::tombstones::Tombstones;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};
use xjob_common::git::history;
use xjob_common::inbox::Inbox;
use xjob_common::index::{Entries, Entry, Index};
use xjob_common::store::{self, Lock};
use xjob_common::time::Timestamp;
use xjob_common::units::{Delay, Size};
use xjob_common::{Home, Job, JobDir, JobId};
use xjob_sys::Ignore;
use xjob_sys::files::{RENAMES_OPEN_FOLDERS, bytes_on_disk};

const COLLECTION_INTERVAL: Duration = Duration::from_secs(3600);
/// Starts the name of a folder that is being deleted.
const TRASH: &str = ".trash";

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Retention {
    pub keep_for: Delay,
    pub keep_size: Size,
}

#[derive(Debug, Default, Serialize)]
pub struct Collected {
    pub removed_jobs: u64,
    pub freed_bytes: u64,
    pub kept_jobs: u64,
    pub kept_bytes: u64,
}

/// Its lock admits one collector, and its modification time is that of the last collection.
fn stamp(home: &Home) -> PathBuf {
    home.path().join("collected")
}

/// Collects unless that was done within the hour or is being done. The job that has just ended is
/// spared, since its caller may still be reading it.
pub fn collect_if_due(home: &Home, retention: Retention, just_ended: JobId) -> io::Result<()> {
    let last = stamp(home).metadata().and_then(|stamp| stamp.modified());
    // A stamp far in the future means that the clock has been set back.
    if last.is_ok_and(|last| Timestamp::now().distance_to(last.into()) < COLLECTION_INTERVAL) {
        return Ok(());
    }
    let stamp = store::open(&stamp(home))?;
    if store::try_lock(&stamp, Lock::Exclusive)? {
        sweep(home, &stamp, retention, Some(just_ended))?;
    }
    Ok(())
}

pub fn collect(home: &Home, retention: Retention) -> io::Result<Collected> {
    home.prepare()?;
    let stamp = store::open(&stamp(home))?;
    store::lock(&stamp, Lock::Exclusive)?;
    sweep(home, &stamp, retention, None)
}

fn sweep(
    home: &Home,
    stamp: &fs::File,
    keep: Retention,
    spared: Option<JobId>,
) -> io::Result<Collected> {
    store::touch(stamp)?;
    let mut collected = Collected::default();
    let mut removable = Vec::new();
    for id in home.all_jobs()? {
        let bytes = disk_use(home.job(id).path());
        collected.kept_jobs += 1;
        collected.kept_bytes += bytes;
        let ended = removable_job(home, id).filter(|_| Some(id) != spared);
        removable.extend(ended.and_then(|job| job.end_moment()).map(|ended| (ended, id, bytes)));
    }
    // After the jobs, so that the ledgers know of every end that was seen above.
    let obligations = Obligations::read(home)?;

    removable.sort_unstable();
    let mut finished_bytes: u64 = removable.iter().map(|&(_, _, bytes)| bytes).sum();
    for (ended, id, bytes) in removable {
        let age = Timestamp::now().since(ended.time);
        let is_old = keep.keep_for.duration().is_some_and(|limit| age >= limit);
        if (is_old || finished_bytes > keep.keep_size.0) && obligations.remove(home, id).is_ok() {
            finished_bytes -= bytes;
            collected.removed_jobs += 1;
            collected.freed_bytes += bytes;
        }
    }
    collected.kept_jobs -= collected.removed_jobs;
    collected.kept_bytes -= collected.freed_bytes;
    remove_abandoned_drafts(home).ignore("the next collection tries again");
    compact_indexes(home)?;
    forget_worktrees(home).ignore("the next collection tries again");
    Ok(collected)
}

/// `None` if the job is pinned or has live processes.
fn removable_job(home: &Home, id: JobId) -> Option<Job> {
    if home.job(id).is_supervised().unwrap_or(true) {
        return None;
    }
    // A record that cannot be read may be a pinned one, or a newer format: `xjob rm` removes it.
    let job = Job::load(home, id).ok().filter(|job| !job.spec.pinned)?;
    // One that runs with no supervisor is on another machine.
    (!job.is_running() && job.strays(JobDir::census).is_empty()).then_some(job)
}

/// What must be written down before a job goes, so that no owner's standing changes.
#[derive(Default)]
struct Obligations {
    /// For each job with an open failure, the folders of the owners for whom it is open.
    open: HashMap<JobId, Vec<PathBuf>>,
    /// Jobs whose supervisors were killed before they could tell the indexes.
    unsettled: HashSet<JobId>,
    /// Jobs that could not be read, and so may have failures that `open` lacks.
    unknown: HashSet<JobId>,
}

impl Obligations {
    /// Also removes the tombstones whose failures have closed.
    fn read(home: &Home) -> io::Result<Self> {
        let mut all = Self::default();
        for folder in store::subfolders(&home.owners())? {
            let ledger = Ledger::in_folder(home, &folder).map_err(io::Error::other)?;
            let open: HashSet<JobId> =
                ledger.failed_jobs(home, |_| false).map(|(id, _)| id).collect();
            let tombstones = Tombstones::in_folder(&folder);
            for closed in tombstones.ids()?.into_iter().filter(|id| !open.contains(id)) {
                tombstones.remove(closed).ignore("the next collection tries again");
            }
            open.into_iter().for_each(|id| all.open.entry(id).or_default().push(folder.clone()));
            all.unknown.extend(ledger.unreadable.iter().map(|(id, _)| id));
            all.unsettled.extend(ledger.unsettled);
        }
        Ok(all)
    }

    /// Fails if a call that has waited for the job has yet to read it.
    fn remove(&self, home: &Home, id: JobId) -> io::Result<()> {
        let log = store::open(&home.job(id).log())?;
        if self.unknown.contains(&id) || !store::try_lock(&log, Lock::Exclusive)? {
            return Err(io::ErrorKind::ResourceBusy.into());
        }
        let job = || Job::load(home, id).map_err(io::Error::other);
        for folder in self.open.get(&id).into_iter().flatten() {
            let write = || Tombstones::in_folder(folder).write(&job()?);
            // On a full disk, only the log can give up the room that this needs.
            write().or_else(|error| match error.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    store::set_length(&log, 0).and_then(|()| write())
                }
                _ => Err(error),
            })?;
        }
        if self.unsettled.contains(&id) {
            failures::settle(home, &job()?)?;
        }
        // Where an open file keeps its folder in place, that protects a reader as the lock would.
        let _held = RENAMES_OPEN_FOLDERS.then_some(log);
        remove(home, id)
    }
}

pub fn remove(home: &Home, id: JobId) -> io::Result<()> {
    discard(home.job(id).path())
}

/// Renames a folder before emptying it, so that nobody finds half of it, or takes it into use.
fn discard(folder: &Path) -> io::Result<()> {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let trash = match name.starts_with(TRASH) {
        true => folder.to_owned(),
        false => folder.with_file_name(format!("{TRASH}.{name}")),
    };
    store::rename(folder, &trash)?;
    match store::remove_folder(&trash) {
        // A collection has finished the work.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn disk_use(folder: &Path) -> u64 {
    let files = store::children(folder).unwrap_or_default();
    let size = |path: &PathBuf| match path.metadata() {
        Ok(it) if it.is_dir() && path.ends_with(JobDir::DECODED) => disk_use(path),
        facts => facts.map_or(0, |file| bytes_on_disk(path, &file)),
    };
    files.iter().map(size).sum()
}

/// Whoever is making a job holds a lock. So while that is free, every hidden job has been given up.
fn remove_abandoned_drafts(home: &Home) -> io::Result<()> {
    let serial = store::open(&home.serial())?;
    if !store::try_lock(&serial, Lock::Exclusive)? {
        return Ok(());
    }
    let mut hidden = store::children(&home.jobs())?;
    hidden.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with('.') && *path != home.spare_job()
            || name.parse().is_ok_and(|id| home.job(id).is_draft())
    });
    drop(serial);
    hidden.iter().for_each(|path| discard(path).ignore("the next collection tries again"));
    Ok(())
}

fn compact_indexes(home: &Home) -> io::Result<()> {
    let is_index = |file: &PathBuf| file.extension().is_some_and(|end| end == "index");
    let folders =
        [store::subfolders(&home.projects())?, store::subfolders(&home.owners())?].concat();
    for folder in &folders {
        let tombstones = Tombstones::in_folder(folder).ids()?.into_iter().collect();
        for file in store::children(folder)?.into_iter().filter(is_index) {
            let compacted = Index::at(file).compact(|all| still_needed(home, all, &tombstones));
            compacted.ignore("the entries only take up room");
        }
        if !store::children(folder)?.iter().any(is_index) {
            Inbox::clear_away(folder);
        }
        store::remove_folder_if_empty(folder);
    }
    Ok(())
}

/// A start relies on a worktree's record staying, so one is dropped only while no job is being made.
fn forget_worktrees(home: &Home) -> io::Result<()> {
    for repository in home.repositories()? {
        for project in home.recorded_worktrees(repository)? {
            let serial = store::open(&home.serial())?;
            if store::try_lock(&serial, Lock::Exclusive)? {
                history::forget_unused(home, repository, project)
                    .ignore("the next collection tries again");
            }
        }
    }
    Ok(())
}

fn still_needed(home: &Home, entries: &Entries, tombstones: &HashSet<JobId>) -> Vec<Entry> {
    // Hidden first: a job being made moves from there into view.
    let exists = |&id: &JobId| home.hidden_job(id).exists() || home.job(id).exists();
    let ids: HashSet<JobId> = entries.0.iter().map(Entry::id).collect();
    let kept: HashSet<JobId> = ids.into_iter().filter(exists).collect();
    let is_remembered = |id: JobId| kept.contains(&id) || tombstones.contains(&id);
    let failed_work: HashSet<_> = (entries.0.iter())
        .filter_map(|entry| match entry {
            Entry::Failed(verdict) if is_remembered(verdict.id) => Some(verdict.work),
            _ => None,
        })
        .collect();
    let is_needed = |entry: &&Entry| match entry {
        // Forgetting a success would reopen the failure that it closed.
        Entry::Passed(it) | Entry::Acked(it) if failed_work.contains(&it.work) => true,
        Entry::Failed(_) | Entry::Recovered(..) => is_remembered(entry.id()),
        _ => kept.contains(&entry.id()),
    };
    entries.0.iter().filter(is_needed).copied().collect()
}
