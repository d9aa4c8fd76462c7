//! From an id, a name or `last` to a job.

use crate::caller::Caller;
use crate::subscription::{Subscription, block};
use std::collections::HashSet;
use std::time::{Duration, Instant};
use xjob_common::index::{Entries, HeldIndex, Index};
use xjob_common::remote::{Contact, Placement};
use xjob_common::{Error, ErrorKind, Job, JobId, JobName, JobRef, Result, spelling};
use xjob_sys::poll::is_due;

/// How many of the project's newest jobs are looked at for a word that was probably meant.
const SUGGESTION_REACH: usize = 50;
const TIME_TO_CATCH_UP: Duration = Duration::from_secs(5);

impl Caller {
    /// Attaches to the job if it is detached.
    pub fn find(&self, job: &JobRef) -> Result<Job> {
        Ok(self.find_all(std::slice::from_ref(job))?.swap_remove(0))
    }

    /// Like [`Self::find`], but a name means the job that runs under it, whoever owns that.
    pub(crate) fn find_preferring_running(&self, job: &JobRef) -> Result<Job> {
        let found = self.find(job)?;
        let is_asked_for = |name: &&JobName| *job == name.as_str().into();
        match found.spec.name.as_ref().filter(is_asked_for).filter(|_| !found.is_running()) {
            Some(name) => Ok(self.running_named(name)?.unwrap_or(found)),
            None => Ok(found),
        }
    }

    /// Only the project's newest job of a name can be running.
    pub(crate) fn running_named(&self, name: &JobName) -> Result<Option<Job>> {
        Ok(self.holder_of(name)?.filter(Job::is_running))
    }

    /// The project's newest job of a name, whoever owns it.
    pub(crate) fn holder_of(&self, name: &JobName) -> Result<Option<Job>> {
        let newest = self.newest_named(name, |_| true)?;
        newest.map_or(Ok(None), |id| Job::load_if_kept(&self.home, id))
    }

    /// Each job once, in the order given.
    pub fn find_all(&self, jobs: &[JobRef]) -> Result<Vec<Job>> {
        let mut found: Vec<Job> = Vec::new();
        for job in jobs {
            let id = self.find_id(job)?;
            if found.iter().all(|earlier| earlier.id() != id) {
                found.push(Job::load(&self.home, id)?);
            }
        }
        catch_up(found.iter_mut().filter(|job| job.is_detached()).collect())?;
        Ok(found)
    }

    /// Works also for a job whose record cannot be read.
    pub fn find_id(&self, job: &JobRef) -> Result<JobId> {
        let JobRef::Word(word) = job else { return self.last() };
        if let Some(id) = word.parse().ok().filter(|&id| self.home.job(id).exists()) {
            return Ok(id);
        }
        let named = word.parse().ok().map(|name| self.named(&name)).transpose()?;
        named.flatten().ok_or_else(|| self.unknown(word))
    }

    pub(crate) fn read_index(&self, index: &Index) -> Result<Entries> {
        index.read().map_err(|error| self.home.unusable(&error))
    }

    fn last(&self) -> Result<JobId> {
        let entries = self.read_index(&self.home.owner_index(&self.owner()?))?;
        let last = entries.started().rfind(|&id| {
            !self.runs_in(id) && self.home.job(id).exists() && !self.is_typed_call(id)
        });
        last.ok_or_else(|| {
            let message = "there is no `last` job, since this owner has none; `xcheck` lists jobs";
            Error::new(ErrorKind::UnknownJob, message)
        })
    }

    /// A command that was typed in a terminal does not know its own id.
    fn is_typed_call(&self, id: JobId) -> bool {
        let is_here = |job: &Job| job.spec.host().is_some_and(|host| self.runs_in(host));
        !self.enclosing.is_empty()
            && Job::load(&self.home, id).is_ok_and(|job| job.is_running() && is_here(&job))
    }

    /// The owner's own newest job of that name, or else the project's newest.
    fn named(&self, name: &JobName) -> Result<Option<JobId>> {
        let Some(newest) = self.newest_named(name, |_| true)? else { return Ok(None) };
        if Job::load(&self.home, newest).is_ok_and(|job| self.owns(&job)) {
            return Ok(Some(newest));
        }
        let own: HashSet<JobId> =
            self.read_index(&self.home.owner_index(&self.owner()?))?.started().collect();
        Ok(self.newest_named(name, |id| own.contains(&id))?.or(Some(newest)))
    }

    fn newest_named(
        &self,
        name: &JobName,
        is_wanted: impl Fn(JobId) -> bool,
    ) -> Result<Option<JobId>> {
        let entries = self.read_index(&self.home.name_index(&self.project()?, name))?;
        Ok(entries.started().filter(|&id| is_wanted(id)).rfind(|&id| {
            match Job::load_if_kept(&self.home, id) {
                Ok(job) => job.is_some_and(|job| job.spec.name.as_ref() == Some(name)),
                // An older job of the name must not pass for one that cannot be read.
                Err(_) => true,
            }
        }))
    }

    /// Locks a name of the caller's project, and gives the newest job that has it, whoever owns that.
    pub(crate) fn hold_name(&self, name: &JobName) -> Result<(HeldIndex, Option<Job>)> {
        let index = self.home.name_index(&self.project()?, name);
        let held = self.home.prepare().and_then(|()| index.hold());
        let held = held.map_err(|error| self.home.unusable(&error))?;
        let Some(id) = self.newest_named(name, |_| true)? else { return Ok((held, None)) };
        match Job::load_if_kept(&self.home, id) {
            // A record that cannot be read must not keep its name once its supervisor has gone.
            Err(error)
                if error.kind == ErrorKind::BadRecord && !self.home.job(id).is_supervised()? =>
            {
                Ok((held, None))
            }
            holder => Ok((held, holder?)),
        }
    }

    fn unknown(&self, word: &str) -> Error {
        let words = self.recent_words(SUGGESTION_REACH);
        let advice = match spelling::near(word, words.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`xcheck --all` lists this project's jobs".to_owned(),
        };
        let word = xjob_text::clip(word, 80);
        Error::new(ErrorKind::UnknownJob, format!("no job has the id or name `{word}`; {advice}"))
    }

    /// The names and ids of the project's running jobs and of its newest ones.
    pub fn recent_words(&self, newest: usize) -> Vec<String> {
        let index = self.project().map(|project| self.home.project_index(&project));
        let Ok(entries) = index.and_then(|index| self.read_index(&index)) else {
            return Vec::new();
        };
        let mut ids = entries.unsettled();
        ids.extend(entries.started().rev().take(newest));
        let jobs = ids.into_iter().rev().filter_map(|id| Job::load(&self.home, id).ok());
        let mut words = Vec::new();
        for job in jobs {
            let name = job.spec.name.as_ref().map(JobName::to_string);
            words.extend(name.filter(|name| !words.contains(name)));
            words.push(job.id().to_string());
        }
        words
    }
}

/// Attaches to these jobs, and gives their engines a moment to tell what has happened meanwhile.
fn catch_up(mut detached: Vec<&mut Job>) -> Result<()> {
    let open = |job: &&mut Job| Subscription::open((**job).clone(), false);
    let subscriptions = detached.iter().map(open).collect::<Result<Vec<_>>>()?;
    let deadline = Instant::now().checked_add(TIME_TO_CATCH_UP);
    let is_behind = |job: &Job| {
        let is_passing = |it: &Placement| match it.contact {
            Contact::Reconnecting(_) => false,
            Contact::Connected => it.outcome.is_some(),
            Contact::Connecting | Contact::Detached => true,
        };
        job.is_running() && job.state.remote.as_deref().is_some_and(is_passing)
    };
    for (job, mut subscription) in detached.iter_mut().zip(subscriptions) {
        while is_behind(&subscription.job) && !is_due(deadline) {
            block(&mut [&mut subscription], deadline, &[])?;
        }
        **job = subscription.job;
        // Nothing that has ended is subscribed to.
        job.attach()?;
    }
    Ok(())
}

pub(crate) fn name_in_use(name: &JobName, holder: &Job, advice: &str) -> Error {
    let (id, command) = (holder.id(), xjob_text::clip(&holder.spec.command, 60));
    let message = format!("the name `{name}` is held by running job {id} ({command}); {advice}");
    Error::new(ErrorKind::NameInUse, message)
}
