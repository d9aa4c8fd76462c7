//! Removing finished jobs, and the index entries that they leave.

use std::collections::HashSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};
use xjob_common::inbox::Inbox;
use xjob_common::index::{Entries, Entry, Index};
use xjob_common::store::{self, Lock};
use xjob_common::time::Timestamp;
use xjob_common::units::{Delay, Size};
use xjob_common::{Home, Job, JobId};

const COLLECTION_INTERVAL: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Debug)]
pub struct Retention {
    pub keep_for: Delay,
    pub keep_size: Size,
}

#[derive(Debug, Default, serde::Serialize)]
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

fn age(path: &Path) -> Option<Duration> {
    Some(Timestamp::now().since(path.metadata().ok()?.modified().ok()?.into()))
}

/// Collects unless that was done within the hour or is being done. The job that has just ended is
/// spared, since its caller may still be reading it.
pub fn collect_if_due(home: &Home, retention: Retention, just_ended: JobId) -> io::Result<()> {
    if age(&stamp(home)).is_some_and(|age| age < COLLECTION_INTERVAL) {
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
    for id in home.all_jobs() {
        let bytes = disk_use(home.job(id).path());
        collected.kept_jobs += 1;
        collected.kept_bytes += bytes;
        if let Some(ended_at) = removable_since(home, id).filter(|_| Some(id) != spared) {
            removable.push((ended_at, id, bytes));
        }
    }
    removable.sort_unstable();
    let mut finished_bytes: u64 = removable.iter().map(|&(_, _, bytes)| bytes).sum();
    for (ended_at, id, bytes) in removable {
        let is_old =
            keep.keep_for.duration().is_some_and(|limit| Timestamp::now().since(ended_at) >= limit);
        if (is_old || finished_bytes > keep.keep_size.0) && remove_unless_held(home, id) {
            finished_bytes -= bytes;
            collected.removed_jobs += 1;
            collected.freed_bytes += bytes;
        }
    }
    collected.kept_jobs -= collected.removed_jobs;
    collected.kept_bytes -= collected.freed_bytes;
    remove_abandoned_drafts(home);
    compact_indexes(home);
    Ok(collected)
}

/// When the job ended, unless it is pinned or has live processes.
fn removable_since(home: &Home, id: JobId) -> Option<Timestamp> {
    let dir = home.job(id);
    if dir.is_supervised() {
        return None;
    }
    // A record that cannot be read may be a pinned one, or a newer format: `xjob rm` removes it.
    let job = Job::load(home, id).ok()?;
    job.ended_at().filter(|_| !job.spec.pinned && job.strays().is_empty())
}

fn remove_unless_held(home: &Home, id: JobId) -> bool {
    let log = fs::File::open(home.job(id).log());
    let is_held =
        log.as_ref().is_ok_and(|log| matches!(store::try_lock(log, Lock::Exclusive), Ok(false)));
    !is_held && remove(home, id).is_ok()
}

/// Hides the job first, so that no reader finds half of it.
pub fn remove(home: &Home, id: JobId) -> io::Result<()> {
    let hidden = home.hidden_job(id);
    store::rename(home.job(id).path(), hidden.path())?;
    store::remove_folder(hidden.path())
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn disk_use(folder: &Path) -> u64 {
    children(folder).filter_map(|file| file.metadata().ok()).map(|file| file.blocks() * 512).sum()
}

fn remove_abandoned_drafts(home: &Home) {
    for path in children(&home.jobs()) {
        let is_hidden =
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if is_hidden && age(&path).is_some_and(|age| age > COLLECTION_INTERVAL) {
            let _ = store::remove_folder(&path);
        }
    }
}

fn compact_indexes(home: &Home) {
    let is_index = |file: &Path| file.extension().is_some_and(|end| end == "index");
    for folder in children(&home.projects()).chain(children(&home.owners())) {
        for file in children(&folder).filter(|file| is_index(file)) {
            let _ = Index::at(file).compact(|entries| still_needed(home, entries));
        }
        if !children(&folder).any(|file| is_index(&file)) {
            Inbox::clear_away(&folder);
        }
        store::remove_folder_if_empty(&folder);
    }
}

fn still_needed(home: &Home, entries: &Entries) -> Vec<Entry> {
    // Hidden first: a job being made moves from there into view.
    let exists = |&id: &JobId| home.hidden_job(id).exists() || home.job(id).exists();
    let ids: HashSet<JobId> = entries.0.iter().map(Entry::id).collect();
    let kept: HashSet<JobId> = ids.into_iter().filter(exists).collect();
    let failed_work: HashSet<_> = (entries.0.iter())
        .filter_map(|entry| match entry {
            Entry::Failed(verdict) if kept.contains(&verdict.id) => Some(verdict.work),
            _ => None,
        })
        .collect();
    // Forgetting a success would reopen the failure that it closed.
    let closes_failure = |entry: &Entry| matches!(entry, Entry::Passed(v) | Entry::Acked(v) if failed_work.contains(&v.work));
    entries
        .0
        .iter()
        .filter(|entry| kept.contains(&entry.id()) || closes_failure(entry))
        .copied()
        .collect()
}
