//! A job as a reader finds it at one moment.

use crate::error::cause;
use crate::remote::{self, Contact};
use crate::spec::{Changes, Spec};
use crate::state::{Condition, Hindrance, Pending, State, Status, Stopper};
use crate::store::Lock;
use crate::time::{Moment, Timestamp};
use crate::{Context, Error, ErrorKind, FORMAT_VERSION, Home, JobDir, JobId, Result, store};
use serde::de::DeserializeOwned;
use std::borrow::Borrow;
use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;
use xjob_sys::tree::{Census, Lineage, Process};

#[derive(Clone, Debug)]
pub struct Job {
    pub dir: JobDir,
    pub spec: Spec,
    pub state: State,
    /// See [`Job::hold`].
    hold: Option<Arc<File>>,
}

impl Job {
    pub fn new(dir: JobDir, spec: Spec, state: State) -> Self {
        Self { dir, spec, state, hold: None }
    }

    /// Keeps collection away until this and its clones are dropped, so that whoever has waited for
    /// a job can still read it.
    pub fn hold(&mut self) {
        let is_locked = |log: &File| store::try_lock(log, Lock::Shared).unwrap_or(false);
        let lock = || File::open(self.dir.log()).ok().filter(is_locked).map(Arc::new);
        self.hold = self.hold.take().or_else(lock);
    }

    /// The log, which a held job still has after its folder has been deleted or moved.
    pub(crate) fn open_log(&self) -> io::Result<Arc<File>> {
        self.hold.clone().map_or_else(|| File::open(self.dir.log()).map(Arc::new), Ok)
    }

    /// Its text is in a second log, whose offsets are not those of the bytes that it wrote.
    pub fn is_decoded(&self) -> io::Result<bool> {
        match self.status().end().filter(|_| !self.state.has_survivors) {
            Some(end) => Ok(end.is_decoded),
            None => self.dir.decoded().log().try_exists(),
        }
    }

    pub fn load(home: &Home, id: JobId) -> Result<Self> {
        let dir = home.job(id);
        let mut spec: Spec = read_required(&dir, || read_record(&dir, &dir.spec()))?;
        check_version(&dir, spec.version)?;
        read_changes(&dir)?.apply_to(&mut spec);
        let state = read_state(&dir, &spec)?;
        Ok(Self::new(dir, spec, state))
    }

    /// `None` for a job that is no longer kept. One that cannot be read is an error.
    pub fn load_if_kept(home: &Home, id: JobId) -> Result<Option<Self>> {
        match Self::load(home, id) {
            Err(error) if error.kind == ErrorKind::UnknownJob => Ok(None),
            loaded => loaded.map(Some),
        }
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.state = read_state(&self.dir, &self.spec)?;
        Ok(())
    }

    pub fn id(&self) -> JobId {
        self.dir.id
    }

    pub fn status(&self) -> &Status {
        &self.state.status
    }

    pub fn is_running(&self) -> bool {
        self.status().is_running()
    }

    pub fn is_pending(&self) -> bool {
        self.status().pending().is_some()
    }

    /// It is on another machine, and has no supervisor here until a call attaches to it.
    pub fn is_detached(&self) -> bool {
        self.state.remote.as_ref().is_some_and(|placement| placement.contact == Contact::Detached)
    }

    /// Gives it a new supervisor if it is detached.
    pub fn attach(&mut self) -> Result<()> {
        if self.is_detached() {
            remote::attach(&self.dir)?;
            self.refresh()?;
        }
        Ok(())
    }

    /// When its command first started, or else when the job was made.
    pub fn started_at(&self) -> Timestamp {
        self.state.began_at.unwrap_or(self.spec.started_at)
    }

    /// What tells its supervisor from a later process with the same id.
    pub fn supervisor(&self) -> Option<&Lineage> {
        self.state.process.as_ref().or_else(|| self.status().pending()?.supervisor.as_ref())
    }

    /// Whether its latest attempt has met a wake condition that it was started with.
    pub fn has_woken(&self) -> bool {
        self.state.met.iter().any(|met| met.condition != Condition::FailMarker)
    }

    /// A server or a watcher that is pending, or has yet to meet the wake condition of its start.
    pub fn is_starting_up(&self) -> bool {
        let is_unready = self.is_pending() || self.state.wants_wake && !self.has_woken();
        self.spec.expect_quiet && self.is_running() && is_unready
    }

    /// By `xstop` or `--replace`, or with a job that encloses it.
    pub fn was_stopped_on_request(&self) -> bool {
        match self.status().end().and_then(|end| end.stopped_by) {
            Some(Stopper::Request) => true,
            // That is how an enclosing job passes on its own stop.
            Some(Stopper::Signal) => !self.spec.parents.is_empty(),
            _ => false,
        }
    }

    /// Nobody is looking at it, so its owner is to be told what becomes of it.
    pub fn has_events(&self) -> bool {
        let part = self.spec.terminal.as_ref();
        self.state.background && !part.is_some_and(|part| part.typed || part.host.is_none())
    }

    /// For a lost job, its last sign of life.
    pub fn ended_at(&self) -> Option<Timestamp> {
        match self.status() {
            Status::Lost => {
                let written = self.dir.log().metadata().and_then(|log| log.modified());
                Some(written.map_or(self.spec.started_at, Into::into).max(self.spec.started_at))
            }
            status => status.end().map(|end| end.ended_at),
        }
    }

    /// Nothing tells when a lost job ended, so any job that was made after it counts as later.
    pub fn end_moment(&self) -> Option<Moment> {
        let lost = || Some(Moment { jobs_made: self.id().serial(), time: self.ended_at()? });
        self.status().end().map(|end| end.moment()).or_else(lost)
    }

    pub fn may_have_processes(&self) -> bool {
        self.status().end().is_none() || self.state.has_survivors
    }

    /// The processes that its supervisor, by being killed, left behind.
    /// `census` is called only if there may be some.
    pub fn strays<C: Borrow<Census>>(&self, census: impl FnOnce() -> C) -> Vec<Process> {
        let may_have_some = matches!(self.status(), Status::Lost) || self.state.has_survivors;
        if !may_have_some || self.spec.remote.is_some() || self.dir.is_supervised().unwrap_or(false)
        {
            return Vec::new();
        }
        let (lineage, census) = (self.state.process.as_ref(), census());
        let mut strays = self.dir.processes(census.borrow(), lineage);
        self.spec.spare.take_from(&mut strays, lineage.map(|lineage| lineage.pid));
        strays
    }
}

impl JobDir {
    pub fn census() -> Census {
        Census::take(Self::VARIABLE)
    }

    /// The job's processes, as far as they can be told without its supervisor.
    pub fn processes(&self, census: &Census, lineage: Option<&Lineage>) -> Vec<Process> {
        // The directory may have another path here: through a link, a mount, or after a move.
        // Where the process's path leads nowhere, the id's random letters are the proof.
        let is_this_folder = |value: &OsStr| {
            let (theirs, own) = (Path::new(value), self.path());
            let is_another = || theirs.exists() && !xjob_sys::files::are_same(theirs, own);
            theirs.file_name() == own.file_name() && (theirs == own || !is_another())
        };
        census.strays(lineage, is_this_folder)
    }
}

pub fn read_changes(dir: &JobDir) -> Result<Changes> {
    Ok(read_record(dir, &dir.changes())?.unwrap_or_default())
}

/// How a job stands until its supervisor has saved a state.
fn first_state(spec: &Spec) -> State {
    let jobs = (!spec.after.is_empty()).then(|| Hindrance::Jobs(spec.after.clone()));
    let hindrance = jobs.or(spec.own_queue().map(|_| Hindrance::Turn));
    let pending = |waits_for| {
        Status::Pending(Pending { waits_for, supervisor: None, log_end: Default::default() })
    };
    State { status: hindrance.map_or(Status::Running, pending), ..State::default() }
}

fn read_state(dir: &JobDir, spec: &Spec) -> Result<State> {
    let read = || read_record(dir, &dir.state()).map(|it| it.unwrap_or_else(|| first_state(spec)));
    let mut state = read()?;
    let attempt = || format!("cannot tell whether job {} is running", dir.id);
    let needs_supervisor = state.status.is_running() || state.open_placement().is_some();
    if needs_supervisor && !dir.is_supervised().context(ErrorKind::Io, attempt)? {
        // The supervisor may have recorded the end and left between the two looks.
        state = read()?;
        if !dir.exists() {
            return Err(missing(dir));
        } else if let Some(placement) = state.remote.as_mut().filter(|it| it.is_open) {
            placement.contact = Contact::Detached;
        } else if state.status.is_running() {
            state.status = Status::Lost;
        }
    }
    check_version(dir, state.version)?;
    Ok(state)
}

/// A job is indexed before it comes into view, which may happen just after a look has missed it.
/// So a record is called damaged only if its folder was there before the look.
fn read_required<T>(dir: &JobDir, read: impl Fn() -> Result<Option<T>>) -> Result<T> {
    match read()? {
        Some(record) => Ok(record),
        None if dir.exists() && !dir.is_draft() => read()?.ok_or_else(|| missing(dir)),
        None => Err(gone(dir)),
    }
}

/// A blank file counts as a missing one. A power cut leaves that where data had yet to reach the disk.
fn read_record<T: DeserializeOwned>(dir: &JobDir, path: &Path) -> Result<Option<T>> {
    let bytes = store::read_if_present(path).map_err(|error| match error.kind() {
        io::ErrorKind::PermissionDenied
        | io::ErrorKind::IsADirectory
        | io::ErrorKind::NotADirectory => garbled(dir, path, &cause(&error)),
        // The record may be sound, so this must not advise removing it.
        _ => {
            Error::new(ErrorKind::Io, format!("cannot read {}: {}", path.display(), cause(&error)))
        }
    })?;
    let bytes = bytes.filter(|bytes| !bytes.iter().all(|byte| b"\0 ".contains(byte)));
    let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|e| garbled(dir, path, &e));
    bytes.map(parse).transpose()
}

fn check_version(dir: &JobDir, version: u32) -> Result<()> {
    if version <= FORMAT_VERSION {
        return Ok(());
    }
    let message = format!("job {} was stored by a newer xjob (format {version}); upgrade", dir.id);
    Err(Error::new(ErrorKind::BadRecord, message))
}

pub(crate) fn missing(dir: &JobDir) -> Error {
    if dir.exists() { garbled(dir, &dir.spec(), &"it is missing or empty") } else { gone(dir) }
}

fn gone(dir: &JobDir) -> Error {
    Error::new(ErrorKind::UnknownJob, format!("job {} is no longer kept", dir.id))
}

fn garbled(dir: &JobDir, path: &Path, cause: &dyn std::fmt::Display) -> Error {
    let (id, path) = (dir.id, path.display());
    let message =
        format!("job {id} has an unreadable record, {path}: {cause}; `xjob rm {id}` removes it");
    Error::new(ErrorKind::BadRecord, message)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_that_comes_into_view_during_a_look_is_not_taken_for_a_damaged_one() {
        let folder = tempfile::tempdir().unwrap();
        let (hidden, visible) = (folder.path().join("hidden"), folder.path().join("visible"));
        std::fs::create_dir(&hidden).unwrap();
        std::fs::write(JobDir::at(&hidden).spec(), "7").unwrap();
        std::fs::write(JobDir::at(&hidden).lock(), "").unwrap();
        let dir = JobDir::at(&visible);
        let read_and_arrive = || {
            let found = read_record::<u8>(&dir, &dir.spec());
            if hidden.exists() {
                std::fs::rename(&hidden, &visible).unwrap();
            }
            found
        };
        assert_eq!(read_required(&dir, read_and_arrive).unwrap(), 7);

        std::fs::remove_file(dir.spec()).unwrap();
        let read = || read_record::<u8>(&dir, &dir.spec());
        assert_eq!(read_required(&dir, read).unwrap_err().kind, ErrorKind::BadRecord);
        std::fs::remove_dir_all(&visible).unwrap();
        assert_eq!(read_required(&dir, read).unwrap_err().kind, ErrorKind::UnknownJob);
    }
}
