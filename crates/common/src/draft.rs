//! Making a job: it is built under a hidden name, locked, indexed, and only then comes into view.
//!
//! The hidden name is its folder's. Windows cannot rename a folder with open files, so there it is its spec's.

use crate::git::history;
use crate::index::Entry;
use crate::recipe::Recipe;
use crate::spec::Spec;
use crate::store::{self, Lock};
use crate::{Home, Job, JobDir, JobId};
use std::fs::File;
use std::io;
use std::path::PathBuf;
use xjob_sys::Ignore;
use xjob_sys::files::RENAMES_OPEN_FOLDERS;
use xjob_sys::socket::Listener;

/// One disk block, which holds any final state.
const STATE_RESERVE: [u8; 4096] = [b' '; 4096];

/// An id that no job has yet. While this lives, collection leaves the job's hidden folder alone.
pub struct Reservation {
    pub id: JobId,
    _serial: File,
}

impl Reservation {
    pub fn new(home: &Home) -> io::Result<Self> {
        home.prepare()?;
        let serial = store::open_to_append(&home.serial())?;
        store::lock(&serial, Lock::Shared)?;
        Ok(Self { id: JobId::with_serial(store::count_in(&serial)?), _serial: serial })
    }
}

/// Leaves a folder of blank files for the next job. Making them is the slowest part of a start,
/// and a supervisor that has finished, or whose job is pending, keeps nobody waiting.
pub fn leave_spare(home: &Home, own: JobId) -> io::Result<()> {
    if !RENAMES_OPEN_FOLDERS || home.spare_job().exists() {
        return Ok(());
    }
    let dir = home.hidden_spare(own);
    // Not `create_folder`, which would bring back a job directory that has been removed.
    store::create_one_folder(dir.path())?;
    let files = [dir.lock(), dir.spec(), dir.recipe(), dir.log()];
    (files.iter().try_for_each(|file| store::open(file).map(drop)))
        .and_then(|()| reserve_state(&dir).map(drop))
        .and_then(|()| store::rename(dir.path(), &home.spare_job()))
        .or_else(|_| store::remove_folder(dir.path()))
}

/// The recipe must have its secrets masked.
pub fn store_recipe(dir: &JobDir, recipe: &Recipe) -> io::Result<()> {
    store::write_at(&store::open(&dir.recipe())?, 0, &store::json_line(recipe)?)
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
    /// Absent where a sandbox forbids sockets. The launcher's own connection needs none.
    pub listener: Option<Listener>,
}

/// What a job's folder starts with.
pub struct Draft {
    pub reservation: Reservation,
    pub spec: Spec,
    /// Text for a shell, each with the path that it is to have once the job is in view.
    pub files: Vec<(PathBuf, Vec<u8>)>,
}

impl NewJob {
    pub fn create(home: &Home, draft: Draft) -> io::Result<Self> {
        let id = draft.spec.id;
        let hidden = if RENAMES_OPEN_FOLDERS { home.hidden_job(id) } else { home.job(id) };
        Self::build(home, &hidden, draft).inspect_err(|_| {
            store::remove_folder(hidden.path()).ignore("the next collection removes it");
        })
    }

    /// For a detached job. `None` if it has a supervisor after all.
    pub fn reopen(job: &Job) -> io::Result<Option<Self>> {
        let (dir, lock) = (job.dir.clone(), store::open(&job.dir.lock())?);
        // Each reader takes a shared lock for a moment, to see whether there is a supervisor.
        while !store::try_lock(&lock, Lock::Exclusive)? {
            if dir.is_supervised()? {
                return Ok(None);
            }
            std::thread::yield_now();
        }
        store::remove(&dir.socket()).ignore("a supervisor that left in good order has removed it");
        Ok(Some(Self {
            spec: job.spec.clone(),
            lock,
            log: store::open(&dir.log())?,
            state_reserve: reserve_state(&dir)?,
            listener: Some(store::listen(&dir.socket())?),
            dir,
        }))
    }

    fn build(home: &Home, hidden: &JobDir, draft: Draft) -> io::Result<Self> {
        let Draft { reservation: _held, spec, files } = draft;
        let dir = home.job(spec.id);
        store::rename(&home.spare_job(), hidden.path())
            .or_else(|_| store::create_folder(hidden.path()))?;
        let spec_file = if RENAMES_OPEN_FOLDERS { hidden.spec() } else { hidden.draft_spec() };
        store::write_at(&store::open(&spec_file)?, 0, &store::json_line(&spec)?)?;
        let lock = store::open(&hidden.lock())?;
        store::lock(&lock, Lock::Exclusive)?;
        for (path, text) in files {
            let path = hidden.path().join(path.strip_prefix(dir.path()).map_err(io::Error::other)?);
            path.parent().filter(|it| *it != hidden.path()).map_or(Ok(()), store::create_folder)?;
            store::create(&path, &text)?;
        }
        let log = store::open(&hidden.log())?;
        let state_reserve = reserve_state(hidden)?;
        let listener = match store::listen(&hidden.socket()) {
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => None,
            listener => Some(listener?),
        };

        // Indexed first: readers skip an entry without a job, but would never find a job without one.
        let started = [Entry::Start(spec.id)];
        home.project_index(&spec.project).append(&started)?;
        home.owner_index(&spec.owner).append(&started)?;
        history::record(home, &spec.project, spec.id).ignore("the project's next job tries again");
        match RENAMES_OPEN_FOLDERS {
            true => store::rename(hidden.path(), dir.path())?,
            false => store::rename(&spec_file, &dir.spec())?,
        }
        Ok(Self { dir, spec, lock, log, state_reserve, listener })
    }
}
