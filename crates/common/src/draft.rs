//! Making a job: it is built under a hidden name, locked, indexed, and only then comes into view.

use crate::index::Entry;
use crate::spec::Spec;
use crate::store::{self, Lock};
use crate::{Home, JobDir, JobId};
use std::fs::File;
use std::io;
use std::os::unix::net::UnixListener;

/// One disk block, which holds any final state.
const STATE_RESERVE: [u8; 4096] = [b' '; 4096];

pub fn new_id(home: &Home) -> io::Result<JobId> {
    home.prepare()?;
    store::count_one(&home.path().join("serial")).map(JobId::with_serial)
}

/// Leaves a folder of blank files for the next job. Making them is the slowest part of a start,
/// and a supervisor that has finished keeps nobody waiting.
pub fn leave_spare(home: &Home, finished: JobId) -> io::Result<()> {
    if home.spare_job().exists() {
        return Ok(());
    }
    let dir = home.hidden_spare(finished);
    // Not `create_folder`, which would bring back a job directory that has been removed.
    store::create_one_folder(dir.path())?;
    let files = [dir.lock(), dir.spec(), dir.log()];
    (files.iter().try_for_each(|file| store::open(file).map(drop)))
        .and_then(|()| reserve_state(&dir).map(drop))
        .and_then(|()| store::rename(dir.path(), &home.spare_job()))
        .or_else(|_| store::remove_folder(dir.path()))
}

fn reserve_state(dir: &JobDir) -> io::Result<File> {
    let file = store::open(&dir.state_reserve())?;
    if file.metadata()?.len() < STATE_RESERVE.len() as u64 {
        store::write_at(&file, 0, &STATE_RESERVE)?;
    }
    Ok(file)
}

/// A visible job whose command has not started, and the files that its supervisor will hold.
pub struct NewJob {
    pub dir: JobDir,
    pub spec: Spec,
    pub lock: File,
    pub log: File,
    pub state_reserve: File,
    pub listener: UnixListener,
}

impl NewJob {
    pub fn create(home: &Home, spec: Spec, script: Option<&[u8]>) -> io::Result<Self> {
        let hidden = home.hidden_job(spec.id);
        Self::build(home, &hidden, spec, script).inspect_err(|_| {
            let _ = store::remove_folder(hidden.path());
        })
    }

    fn build(home: &Home, hidden: &JobDir, spec: Spec, script: Option<&[u8]>) -> io::Result<Self> {
        store::rename(&home.spare_job(), hidden.path())
            .or_else(|_| store::create_folder(hidden.path()))?;
        let lock = store::open(&hidden.lock())?;
        store::lock(&lock, Lock::Exclusive)?;
        store::write_at(&store::open(&hidden.spec())?, 0, &store::json_line(&spec)?)?;
        if let Some(script) = script {
            store::create(&hidden.script(), script)?;
        }
        let log = store::open(&hidden.log())?;
        let state_reserve = reserve_state(hidden)?;
        let listener = store::listen(&hidden.socket())?;

        // Indexed first: readers skip an entry without a job, but would never find a job without one.
        let started = [Entry::Start(spec.id)];
        home.project_index(&spec.project).append(&started)?;
        home.owner_index(&spec.owner).append(&started)?;
        let dir = home.job(spec.id);
        store::rename(hidden.path(), dir.path())?;
        Ok(Self { dir, spec, lock, log, state_reserve, listener })
    }
}
