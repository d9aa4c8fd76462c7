//! Where everything lives under `XJOB_HOME`.

use crate::index::Index;
use crate::time::{Moment, Timestamp};
use crate::units::Size;
use crate::{
    Context, Error, ErrorKind, FORMAT_VERSION, JobId, JobName, Owner, Project, Result, store,
};
use serde::{Deserialize, Serialize};
use std::io;
use std::path::{Path, PathBuf};
use xjob_sys::files::{is_private_folder, ownership};
use xjob_sys::process::user_id;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Home {
    #[serde(with = "crate::word")]
    path: PathBuf,
    /// It was found with this release's format.
    is_current: bool,
    /// It stands in for the usual job directory, which cannot be written from here.
    is_fallback: bool,
}

pub fn user_folders() -> Option<directories::ProjectDirs> {
    xjob_sys::user::prepare_lookup();
    directories::ProjectDirs::from("", "", "xjob")
}

/// An environment variable, where an empty one counts as unset.
pub fn variable(name: &str) -> Option<std::ffi::OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

impl Home {
    /// Finds the job directory, which need not exist yet, and checks its format.
    pub fn locate() -> Result<Self> {
        if let Some(path) = variable("XJOB_HOME") {
            return Self::at(path.into());
        }
        let usual = Self::usual()?;
        if usual.is_read_only() { Self::fallback() } else { Ok(usual) }
    }

    fn usual() -> Result<Self> {
        let folders = user_folders().ok_or_else(|| {
            Error::new(ErrorKind::JobDirectory, "no home folder to keep jobs in; set XJOB_HOME")
        })?;
        Self::at(folders.state_dir().unwrap_or(folders.data_local_dir()).to_owned())
    }

    /// Only trying tells, since a sandbox may refuse what the permissions allow.
    fn is_read_only(&self) -> bool {
        use io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        let opened = store::open_to_append(&self.serial());
        opened.is_err_and(|error| matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem))
    }

    /// A harness's sandbox lets a command write the temporary folder, which other users may share.
    fn fallback() -> Result<Self> {
        let path = std::env::temp_dir().join(format!("xjob-{}", user_id()));
        let home = Self { path, is_current: false, is_fallback: true };
        let made = store::create_folder(&home.path).and_then(|()| is_private_folder(&home.path));
        if !made.map_err(|error| home.unusable(&error))? {
            return Err(home.unusable(&io::Error::other("it is not a private folder of yours")));
        }
        Ok(Self { is_fallback: true, ..Self::at(home.path)? })
    }

    /// The job directory that this one stands in for, if it does.
    pub fn replaced(&self) -> Result<Option<Self>> {
        self.is_fallback.then(Self::usual).transpose()
    }

    pub fn at(path: PathBuf) -> Result<Self> {
        let path = std::path::absolute(&path)
            .context(ErrorKind::JobDirectory, || format!("cannot resolve {}", path.display()))?;
        let home = Self { path, is_current: false, is_fallback: false };
        let version = home.stored_format().map_err(|error| home.unusable(&error))?;
        if let Some(version) = version.filter(|&version| version > FORMAT_VERSION) {
            let path = home.path.display();
            let message = format!(
                "{path} has format {version}, and this xjob reads up to {FORMAT_VERSION}; upgrade xjob"
            );
            return Err(Error::new(ErrorKind::JobDirectory, message));
        }
        home.refuse_another_users()
            .map(|()| Self { is_current: version == Some(FORMAT_VERSION), ..home })
    }

    fn stored_format(&self) -> io::Result<Option<u32>> {
        let stored = store::read_if_present(&self.format_file())?;
        Ok(stored.and_then(|text| String::from_utf8_lossy(&text).trim().parse().ok()))
    }

    /// The system keeps out everyone but root, whose files would then lock the user out.
    fn refuse_another_users(&self) -> Result<()> {
        if user_id() != 0 {
            return Ok(());
        }
        let owner_of = |path: &Path| Some(ownership(&path.metadata().ok()?)?.user);
        let by_sudo = || {
            let caller: u32 = variable("SUDO_UID")?.to_str()?.parse().ok()?;
            self.path.ancestors().find_map(owner_of).filter(|&owner| owner == caller)
        };
        // Some file systems give every file one owner, whoever makes it.
        let would_own = |owner| {
            let probe = self.path.join(format!("probe.{}", std::process::id()));
            let made_for = store::open(&probe).ok().and_then(|_| owner_of(&probe));
            store::remove(&probe).is_ok() && made_for == Some(owner)
        };
        match owner_of(&self.format_file()).or_else(by_sudo) {
            Some(owner @ 1..) if !would_own(owner) => {
                let path = self.path.display();
                let message = format!(
                    "the job directory {path} belongs to user {owner}, who could not use root's files in it; call as that user, or set XJOB_HOME"
                );
                Err(Error::new(ErrorKind::JobDirectory, message))
            }
            _ => Ok(()),
        }
    }

    /// Makes whatever part of the job directory is missing, and raises an older format.
    ///
    /// Format 2 only adds to format 1, so raising the number is the whole migration.
    pub fn prepare(&self) -> io::Result<()> {
        if self.shared().exists()
            && (self.is_current || self.stored_format()? >= Some(FORMAT_VERSION))
        {
            return Ok(());
        }
        store::create_folder(&self.jobs())?;
        store::replace(&self.format_file(), format!("{FORMAT_VERSION}\n").as_bytes())?;
        store::create_folder(&self.shared())
    }

    /// The present, for something that happens to this job.
    pub fn now(&self, job: JobId) -> Moment {
        let made = self.serial().metadata().map_or(0, |tally| tally.len());
        Moment { jobs_made: made.max(job.serial()), time: Timestamp::now() }
    }

    /// It has one byte for each id given out. Whoever is making a job holds a shared lock on it.
    pub fn serial(&self) -> PathBuf {
        self.path.join("serial")
    }

    pub fn unusable(&self, error: &io::Error) -> Error {
        let remedy = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                "free some space (xjob gc)"
            }
            _ => "repair it",
        };
        let (path, cause) = (self.path.display(), crate::error::cause(error));
        Error::new(
            ErrorKind::JobDirectory,
            format!("cannot use the job directory {path}: {cause}; {remedy} or set XJOB_HOME"),
        )
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn free_space(&self) -> io::Result<Size> {
        Size::free_at(&self.path)
    }

    fn format_file(&self) -> PathBuf {
        self.path.join("format")
    }

    /// The folder that every project shares, known to jobs as `SHARED_PATH`.
    pub fn shared(&self) -> PathBuf {
        self.path.join("shared")
    }

    /// Requests, remembered approvals and the log of decisions.
    pub fn gate(&self) -> PathBuf {
        self.path.join("gate")
    }

    /// For each running harness, the owner that its present conversation is.
    pub fn conversations(&self) -> PathBuf {
        self.path.join("conversations")
    }

    /// The tickets of every queue.
    pub fn queues(&self) -> PathBuf {
        self.path.join("queues")
    }

    /// Which ports have been given to which jobs.
    pub fn ports(&self) -> PathBuf {
        self.path.join("ports")
    }

    /// Slurm's latest list of jobs, which all of this directory's drivers share.
    pub fn slurm_lists(&self) -> PathBuf {
        self.path.join("slurm-lists")
    }

    /// For each job that another machine has asked for over ssh, its id here.
    pub fn remote_names(&self) -> PathBuf {
        self.path.join("remote-names")
    }

    pub fn jobs(&self) -> PathBuf {
        self.path.join("jobs")
    }

    pub fn job(&self, id: JobId) -> JobDir {
        JobDir { id, path: self.jobs().join(id.to_string()) }
    }

    /// Where a job is built.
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
    pub fn all_jobs(&self) -> io::Result<Vec<JobId>> {
        let id = |folder: &PathBuf| folder.file_name()?.to_str()?.parse().ok();
        let mut ids: Vec<JobId> = store::children(&self.jobs())?.iter().filter_map(id).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    pub fn projects(&self) -> PathBuf {
        self.path.join("projects")
    }

    pub fn owners(&self) -> PathBuf {
        self.path.join("owners")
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
    pub fn project_indexes(&self) -> io::Result<Vec<Index>> {
        let folders = store::children(&self.projects())?;
        Ok(folders.iter().map(|folder| Index::at(folder.join("jobs.index"))).collect())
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
    pub const DECODED: &str = "decoded";

    #[cfg(test)]
    pub fn at(path: &Path) -> Self {
        Self { id: "abc1".parse().unwrap(), path: path.into() }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A folder that cannot be looked at is not taken for one that has gone.
    pub fn exists(&self) -> bool {
        self.path.try_exists().unwrap_or(true)
    }

    pub fn recipe(&self) -> PathBuf {
        self.path.join("recipe.json")
    }

    /// Where piped input waits that the job has not read yet. It has this name only for a moment.
    pub fn spool(&self) -> PathBuf {
        self.path.join("input.spool")
    }

    pub fn spec(&self) -> PathBuf {
        self.path.join("spec.json")
    }

    /// The spec of a job that is being built in its own folder.
    pub fn draft_spec(&self) -> PathBuf {
        self.path.join("spec.draft")
    }

    /// Where jobs are built in their own folders, whether this one has yet to come into view.
    /// Its draft is made before its lock, and goes only by becoming its spec.
    pub fn is_draft(&self) -> bool {
        let is_missing = |path: PathBuf| path.try_exists().is_ok_and(|exists| !exists);
        !xjob_sys::files::RENAMES_OPEN_FOLDERS
            && (is_missing(self.lock()) || self.draft_spec().exists())
            && is_missing(self.spec())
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

    /// The folder of a second log, in UTF-8, for a job whose output is in another encoding.
    pub fn decoded(&self) -> Self {
        Self { id: self.id, path: self.path.join(Self::DECODED) }
    }

    pub fn checkpoints(&self) -> PathBuf {
        self.path.join("output.checkpoints")
    }

    /// Where in the log each attempt begins.
    pub fn attempts(&self) -> PathBuf {
        self.path.join("attempts")
    }

    /// How far a remote job's output has been stored.
    pub fn bookmark(&self) -> PathBuf {
        self.path.join("output.bookmark")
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
    pub fn is_supervised(&self) -> io::Result<bool> {
        store::is_locked(&self.lock())
    }
}
