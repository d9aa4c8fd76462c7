//! A job as a reader finds it at one moment.

use crate::spec::{Changes, Spec};
use crate::state::{State, Status, Stopper};
use crate::store::Lock;
use crate::time::Timestamp;
use crate::{Error, ErrorKind, FORMAT_VERSION, Home, JobDir, JobId, Result, store};
use serde::de::DeserializeOwned;
use std::fs::File;
use std::path::Path;
use std::sync::Arc;
use xjob_sys::tree::{self, Process};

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

    pub fn load(home: &Home, id: JobId) -> Result<Self> {
        let dir = home.job(id);
        let mut spec: Spec = read_record(&dir, &dir.spec())?.ok_or_else(|| missing(&dir))?;
        check_version(&dir, spec.version)?;
        read_changes(&dir)?.apply_to(&mut spec);
        let state = read_state(&dir)?;
        Ok(Self::new(dir, spec, state))
    }

    pub fn refresh(&mut self) -> Result<()> {
        self.state = read_state(&self.dir)?;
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

    /// The processes that its supervisor, by being killed, left behind.
    pub fn strays(&self) -> Vec<Process> {
        let may_have_some = matches!(self.status(), Status::Lost) || self.state.has_survivors;
        if !may_have_some || self.dir.is_supervised() {
            return Vec::new();
        }
        tree::strays(self.state.process.as_ref(), JobDir::VARIABLE, self.dir.path().as_os_str())
    }
}

pub fn read_changes(dir: &JobDir) -> Result<Changes> {
    Ok(read_record(dir, &dir.changes())?.unwrap_or_default())
}

fn read_state(dir: &JobDir) -> Result<State> {
    let read = || read_record::<State>(dir, &dir.state()).map(Option::unwrap_or_default);
    let mut state = read()?;
    if state.status.is_running() && !dir.is_supervised() {
        // The supervisor may have recorded the end and left between the two looks.
        state = read()?;
        if !dir.exists() {
            return Err(missing(dir));
        } else if state.status.is_running() {
            state.status = Status::Lost;
        }
    }
    check_version(dir, state.version)?;
    Ok(state)
}

fn read_record<T: DeserializeOwned>(dir: &JobDir, path: &Path) -> Result<Option<T>> {
    let bytes = store::read_if_present(path).map_err(|error| garbled(dir, path, &error))?;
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
    if dir.exists() {
        garbled(dir, &dir.spec(), &"it is missing")
    } else {
        Error::new(ErrorKind::UnknownJob, format!("job {} is no longer kept", dir.id))
    }
}

fn garbled(dir: &JobDir, path: &Path, cause: &dyn std::fmt::Display) -> Error {
    let (id, path) = (dir.id, path.display());
    let message =
        format!("job {id} has an unreadable record, {path}: {cause}; `xjob rm {id}` removes it");
    Error::new(ErrorKind::BadRecord, message)
}
