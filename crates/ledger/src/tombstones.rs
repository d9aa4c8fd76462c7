//! The records of collected jobs whose failures are still open. Making room must close no failure,
//! and whoever is to fix one needs to know the command.

use serde::{Deserialize, Serialize};
use std::io;
use std::path::{Path, PathBuf};
use xjob_common::spec::Spec;
use xjob_common::state::{State, Status};
use xjob_common::{Home, Job, JobId, Result, store};

const EXTENSION: &str = "failure";

#[derive(Serialize, Deserialize)]
struct Tombstone {
    spec: Spec,
    /// Null for a lost job.
    state: Option<State>,
}

/// Those in one owner's folder.
pub(crate) struct Tombstones(PathBuf);

impl Tombstones {
    pub fn in_folder(folder: &Path) -> Self {
        Self(folder.into())
    }

    fn file(&self, id: JobId) -> PathBuf {
        self.0.join(format!("{id}.{EXTENSION}"))
    }

    pub fn write(&self, job: &Job) -> io::Result<()> {
        let state = job.status().end().map(|_| State { has_survivors: false, ..job.state.clone() });
        let tombstone = Tombstone { spec: job.spec.clone(), state };
        store::replace(&self.file(job.id()), &store::json_line(&tombstone)?)
    }

    pub fn read(&self, home: &Home, id: JobId) -> Result<Option<Job>> {
        let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(io::Error::from);
        let read = store::read_if_present(&self.file(id)).and_then(|it| it.map(parse).transpose());
        let found: Option<Tombstone> = read.map_err(|error| home.unusable(&error))?;
        Ok(found.map(|Tombstone { spec, state }| {
            let lost = || State { status: Status::Lost, ..State::default() };
            Job::new(home.job(id), spec, state.unwrap_or_else(lost))
        }))
    }

    pub fn ids(&self) -> io::Result<Vec<JobId>> {
        let id = |file: &PathBuf| {
            file.extension().filter(|end| *end == EXTENSION)?;
            file.file_stem()?.to_str()?.parse().ok()
        };
        Ok(store::children(&self.0)?.iter().filter_map(id).collect())
    }

    pub fn remove(&self, id: JobId) -> io::Result<()> {
        store::remove(&self.file(id))
    }
}
