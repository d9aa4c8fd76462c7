//! Where everything lives under `XJOB_HOME`.

use crate::index::Index;
use crate::units::Size;
use crate::{
    Context, Error, ErrorKind, FORMAT_VERSION, JobId, JobName, Owner, Project, Result, store,
};
use std::io;
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

pub fn user_folders() -> Option<directories::ProjectDirs> {
    directories::ProjectDirs::from("", "", "xjob")
}

/// An environment variable, where an empty one counts as unset.
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl Home {
    /// Finds the job directory, which need not exist yet, and checks its format.
    pub fn locate() -> Result<Self> {
        let default = || {
            let folders = user_folders()?;
            Some(folders.state_dir().unwrap_or(folders.data_local_dir()).to_owned())
        };
        let path = variable("XJOB_HOME").map(PathBuf::from).or_else(default).ok_or_else(|| {
            Error::new(ErrorKind::JobDirectory, "no home folder to keep jobs in; set XJOB_HOME")
        })?;
        let path = std::path::absolute(&path)
            .context(ErrorKind::JobDirectory, || format!("cannot resolve {}", path.display()))?;
        let home = Self(path);
        home.check_format()?;
        Ok(home)
    }

    fn check_format(&self) -> Result<()> {
        let stored = store::read_if_present(&self.format_file()).map_err(|e| self.unusable(&e))?;
        match stored.and_then(|text| String::from_utf8_lossy(&text).trim().parse::<u32>().ok()) {
            Some(version) if version > FORMAT_VERSION => Err(Error::new(
                ErrorKind::JobDirectory,
                format!(
                    "{} has format {version}, and this xjob reads up to {FORMAT_VERSION}; upgrade xjob",
                    self.0.display()
                ),
            )),
            _ => Ok(()),
        }
    }

    /// Makes whatever part of the job directory is missing.
    pub fn prepare(&self) -> io::Result<()> {
        if self.shared().exists() {
            return Ok(());
        }
        store::create_folder(&self.jobs())?;
        store::replace(&self.format_file(), format!("{FORMAT_VERSION}\n").as_bytes())?;
        store::create_folder(&self.shared())
    }

    pub fn unusable(&self, error: &io::Error) -> Error {
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                "free some space (xjob gc)"
            }
            _ => "repair it",
        };
        let (path, cause) = (self.0.display(), crate::error::cause(error));
        Error::new(
            ErrorKind::JobDirectory,
            format!("cannot use the job directory {path}: {cause}; {remedy} or set XJOB_HOME"),
        )
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn free_space(&self) -> io::Result<Size> {
        Size::free_at(&self.0)
    }

    fn format_file(&self) -> PathBuf {
        self.0.join("format")
    }

    /// The folder that every project shares, known to jobs as `SHARED_PATH`.
    pub fn shared(&self) -> PathBuf {
        self.0.join("shared")
    }

    /// Requests, remembered approvals and the log of decisions.
    pub fn gate(&self) -> PathBuf {
        self.0.join("gate")
    }

    pub fn jobs(&self) -> PathBuf {
        self.0.join("jobs")
    }

    pub fn job(&self, id: JobId) -> JobDir {
        JobDir { id, path: self.jobs().join(id.to_string()) }
    }

    /// Where a job is built, and where it is taken apart.
    pub fn hidden_job(&self, id: JobId) -> JobDir {
        JobDir { id, path: self.jobs().join(format!(".{id}")) }
    }

    pub fn spare_job(&self) -> PathBuf {
        self.jobs().join(".spare")
    }

    /// Where a job's supervisor builds a spare folder.
    pub fn hidden_spare(&self, id: JobId) -> JobDir {
        JobDir { id, path: self.jobs().join(format!(".spare.{id}")) }
    }

    /// Every job kept, oldest first. This is the one scan; the indexes answer the usual questions.
    pub fn all_jobs(&self) -> Vec<JobId> {
        let entries = std::fs::read_dir(self.jobs()).into_iter().flatten().flatten();
        let mut ids: Vec<JobId> =
            entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect();
        ids.sort_unstable();
        ids
    }

    pub fn projects(&self) -> PathBuf {
        self.0.join("projects")
    }

    pub fn owners(&self) -> PathBuf {
        self.0.join("owners")
    }

    fn project_folder(&self, project: &Project) -> PathBuf {
        self.projects().join(project.key().to_string())
    }

    pub fn owner_folder(&self, owner: &Owner) -> PathBuf {
        self.owners().join(owner.key().to_string())
    }

    pub fn project_index(&self, project: &Project) -> Index {
        Index::at(self.project_folder(project).join("jobs.index"))
    }

    pub fn name_index(&self, project: &Project, name: &JobName) -> Index {
        Index::at(self.project_folder(project).join(format!("name.{name}.index")))
    }

    pub fn terminal_index(&self, project: &Project, name: &JobName) -> Index {
        Index::at(self.project_folder(project).join(format!("terminal.{name}.index")))
    }

    pub fn owner_index(&self, owner: &Owner) -> Index {
        Index::at(self.owner_folder(owner).join("jobs.index"))
    }

    /// The indexes of every project.
    pub fn project_indexes(&self) -> Vec<Index> {
        let folders = std::fs::read_dir(self.projects()).into_iter().flatten().flatten();
        folders.map(|folder| Index::at(folder.path().join("jobs.index"))).collect()
    }
}

/// One job's folder.
#[derive(Clone, Debug)]
pub struct JobDir {
    pub id: JobId,
    path: PathBuf,
}

impl JobDir {
    /// The variable that gives a job its folder, and by which a lost job's processes are known.
    pub const VARIABLE: &str = "XJOB_DIR";

    #[cfg(test)]
    pub fn at(path: &Path) -> Self {
        Self { id: "abc1".parse().unwrap(), path: path.into() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn exists(&self) -> bool {
        self.path.exists()
    }

    pub fn spec(&self) -> PathBuf {
        self.path.join("spec.json")
    }

    pub fn state(&self) -> PathBuf {
        self.path.join("state.json")
    }

    pub fn state_reserve(&self) -> PathBuf {
        self.path.join("state.reserve")
    }

    pub fn changes(&self) -> PathBuf {
        self.path.join("changes.json")
    }

    pub fn log(&self) -> PathBuf {
        self.path.join("output.log")
    }

    pub fn checkpoints(&self) -> PathBuf {
        self.path.join("output.checkpoints")
    }

    pub fn gap(&self) -> PathBuf {
        self.path.join("output.gap")
    }

    /// Where the log holds secrets.
    pub fn masks(&self) -> PathBuf {
        self.path.join("output.masks")
    }

    /// Shell text too long to be an argument.
    pub fn script(&self) -> PathBuf {
        self.path.join("script")
    }

    /// What bash runs first, to learn how each stage of the last pipeline ended, and its answer.
    pub fn stages(&self) -> PathBuf {
        self.path.join("stages")
    }

    /// It exists once a reader's `--fail-on` has matched, which only the reader's index records.
    pub fn matched(&self) -> PathBuf {
        self.path.join("matched")
    }

    /// What the `--notify` command printed.
    pub fn notify_log(&self) -> PathBuf {
        self.path.join("notify.log")
    }

    /// The FIFO on which a named terminal passes this job's output, until both have opened it.
    pub fn feed(&self) -> PathBuf {
        self.path.join("feed")
    }

    /// What a named terminal's shell reads: its integration, and the next command.
    pub fn shell_files(&self) -> PathBuf {
        self.path.join("shell")
    }

    /// The FIFO to which a named terminal's shell writes its variables.
    pub fn shell_variables(&self) -> PathBuf {
        self.shell_files().join("variables")
    }

    /// A sandbox's private temporary folder, where it cannot have a `/tmp` of its own.
    pub fn temporary(&self) -> PathBuf {
        self.path.join("tmp")
    }

    pub fn lock(&self) -> PathBuf {
        self.path.join("lock")
    }

    pub fn socket(&self) -> PathBuf {
        self.path.join("control.sock")
    }

    pub fn seen_by(&self, owner: &Owner) -> PathBuf {
        self.path.join(format!("seen.{}.json", owner.key()))
    }

    /// Whether a supervisor holds the job's lock. This, and never a pid, says that it lives.
    pub fn is_supervised(&self) -> bool {
        let is_free = std::fs::File::open(self.lock())
            .and_then(|file| store::try_lock(&file, store::Lock::Shared));
        matches!(is_free, Ok(false))
    }
}
