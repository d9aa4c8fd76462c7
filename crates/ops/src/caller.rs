//! Who is calling: from which folder and project, as which owner, and inside which jobs.

use crate::audience;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};
use xjob_common::git::Repository;
use xjob_common::home::variable;
use xjob_common::sandbox::CONFINED_VARIABLE;
use xjob_common::{Context, Error, ErrorKind, Home, Job, JobId, Owner, Project, Result, word};
use xjob_policy::HarnessRule;
use xjob_settings::{AGENT, Profile, STREAM, Settings};
use xjob_sys::files::{canonical, current_folder};
use xjob_sys::tree::Process;

#[derive(Clone, Serialize, Deserialize)]
pub struct Caller {
    pub home: Home,
    /// Absent when the caller's folder has been deleted.
    place: Option<Place>,
    pub named_owner: Option<Owner>,
    /// The jobs that the caller descends from, outermost first.
    pub(crate) parents: Vec<JobId>,
    /// Those whose commands still run. A daemon hands a job's id on long after that.
    pub enclosing: Vec<JobId>,
    /// It shows neither `ports` nor `open_failure`, so its reports may skip finding them.
    pub is_brief: bool,
    /// Where its harness was started. That project's restrictions hold wherever the caller stands.
    #[serde(skip)]
    pub outer_folder: Option<PathBuf>,
    /// The rules of the harness that it acts for, where the harness cannot apply them itself.
    #[serde(skip)]
    pub harness_rules: Vec<HarnessRule>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Place {
    #[serde(with = "word")]
    folder: PathBuf,
    #[serde(with = "word")]
    project_root: PathBuf,
}

impl Place {
    fn at(folder: PathBuf) -> Result<Self> {
        Ok(Self { project_root: Project::root_of(&folder)?.to_owned(), folder })
    }
}

impl Caller {
    pub fn new(owner: Option<Owner>) -> Result<Self> {
        if variable(CONFINED_VARIABLE).is_some() {
            let message = "xjob's tools do not work inside its sandbox; run the command directly, or call them from outside";
            return Err(Error::new(ErrorKind::NoSandbox, message));
        }
        let by_variable = || {
            let parsed = variable("XJOB_OWNER")?.to_string_lossy().parse();
            Some(parsed.map_err(|problem| Error::usage(format!("XJOB_OWNER: {problem}"))))
        };
        let ids = ["XJOB_PARENTS", "XJOB_ID"].into_iter().filter_map(variable);
        let ids: Vec<String> = ids.map(|ids| ids.to_string_lossy().into_owned()).collect();
        let parents: Vec<JobId> =
            ids.iter().flat_map(|ids| ids.split(' ')).flat_map(str::parse).collect();
        let (home, mut enclosing) = (Home::locate()?, Vec::new());
        for &id in &parents {
            match Job::load(&home, id) {
                Ok(job) if job.status().end().is_some() => {}
                Err(error) if error.kind == ErrorKind::Io => return Err(error),
                _ => enclosing.push(id),
            }
        }
        Ok(Self {
            home,
            is_brief: false,
            outer_folder: None,
            harness_rules: Vec::new(),
            place: current_folder().ok().map(Place::at).transpose()?,
            named_owner: owner.map(Ok).or_else(by_variable).transpose()?,
            parents,
            enclosing,
        })
    }

    /// A caller whose own folder has gone stands in the one that it asks to work in.
    pub fn or_in(mut self, folder: Option<&Path>) -> Result<Self> {
        if self.place.is_none() {
            self.place = folder.and_then(|it| canonical(it).ok()).map(Place::at).transpose()?;
        }
        Ok(self)
    }

    /// The same caller, as if it stood at the root of another project.
    pub(crate) fn in_project(&self, project: &Project) -> Self {
        let root = PathBuf::from(project.as_str());
        Self { place: Some(Place { folder: root.clone(), project_root: root }), ..self.clone() }
    }

    /// The same caller at the root of the worktree that `folder` lies in. The restrictions of its
    /// own project still hold. Another repository is refused, since the policy trusts the project.
    pub fn in_worktree(&self, folder: &Path) -> Result<Self> {
        let own = self.project_root()?;
        let cannot_enter = || format!("cannot run in {}", folder.display());
        let folder = canonical(folder).context(ErrorKind::BadFolder, cannot_enter)?;
        let root = Project::root_of(&folder)?;
        let is_worktree =
            || Repository::at(own).is_some_and(|it| it.worktrees().iter().any(|it| it == root));
        if root != own && !is_worktree() {
            let message =
                format!("{} is another project; make the call from there", root.display());
            return Err(Error::new(ErrorKind::BadFolder, message));
        }
        let outer_folder = self.outer_folder.clone().or_else(|| Some(own.into()));
        Ok(Self { outer_folder, ..self.in_project(&Project::at(root)) })
    }

    fn place(&self) -> Result<&Place> {
        let message = "the current folder has been deleted; change to another one";
        self.place.as_ref().ok_or_else(|| Error::new(ErrorKind::BadFolder, message))
    }

    pub fn folder(&self) -> Result<&Path> {
        Ok(&self.place()?.folder)
    }

    pub fn project_root(&self) -> Result<&Path> {
        Ok(&self.place()?.project_root)
    }

    pub fn project(&self) -> Result<Project> {
        self.project_root().map(Project::at)
    }

    pub fn owner(&self) -> Result<Owner> {
        self.named_owner.clone().map_or_else(|| Ok(self.project()?.default_owner()), Ok)
    }

    /// The owner whose read position counts when this caller looks at `job`.
    pub fn reader_of(&self, job: &Job) -> Owner {
        self.owner().unwrap_or_else(|_| job.spec.project.default_owner())
    }

    pub fn owns(&self, job: &Job) -> bool {
        self.reader_of(job) == job.spec.owner
    }

    pub fn runs_in(&self, id: JobId) -> bool {
        self.enclosing.contains(&id)
    }

    /// A job that waits for itself, or follows its own output, would never end.
    pub(crate) fn refuse_own(&self, id: JobId, action: &str) -> Result<()> {
        match self.runs_in(id) {
            true => Err(Error::usage(format!("cannot {action} job {id} from inside it"))),
            false => Ok(()),
        }
    }

    /// Also if it has cleared its environment, or the job has ended.
    pub fn is_in_a_job(&self) -> bool {
        !self.parents.is_empty() || Process::ancestors().any(|process| process.is_supervisor)
    }

    /// For a tool that has no choice between a preview and a stream.
    pub fn settings(&self) -> Result<Settings> {
        let outer = self.outer_folder.as_deref().map(Project::root_of).transpose()?;
        Settings::load_within(outer, self.project_root().ok(), Profile::or_agent)
    }

    /// For a run. Unless the call has `asked` for a profile, that goes by who reads its output.
    pub fn run_settings(&self, asked: Option<Profile>) -> Result<Settings> {
        let choose = |configured| asked.unwrap_or_else(|| self.profile(configured));
        Settings::load(self.project_root().ok(), choose)
    }

    fn profile(&self, configured: Option<Profile>) -> Profile {
        if !self.enclosing.is_empty() {
            return Profile::because(STREAM, "the call is inside a job");
        }
        let of_agent = |variable| {
            Profile::because(AGENT, format!("an agent typed the call; {variable} tells of it"))
        };
        match configured.or_else(|| audience::agent_variable().map(of_agent)) {
            Some(_) if audience::is_diverted() => {
                Profile::because(STREAM, "stdout is piped, redirected or captured")
            }
            Some(profile) => profile,
            None => Profile::because(STREAM, "no agent typed the call"),
        }
    }
}
