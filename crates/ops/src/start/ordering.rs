//! What a new job waits for: other jobs, and a turn in a queue.

use super::Resolved;
use crate::caller::Caller;
use std::path::Path;
use xjob_common::queue::{Membership, QueueRequest};
use xjob_common::recipe::Recipe;
use xjob_common::spec::Ports;
use xjob_common::{Error, ErrorKind, Job, Result};
use xjob_ledger::failures::{Readiness, readiness};

/// Each takes descriptors of the supervisor.
const MOST_AWAITED: usize = 200;

/// For a job that is to run in `cwd`.
pub(super) fn awaited(caller: &Caller, recipe: &Recipe, cwd: &Path) -> Result<Vec<Job>> {
    if recipe.after.len() > MOST_AWAITED {
        return Err(Error::usage(format!("a job can wait for at most {MOST_AWAITED} others")));
    }
    let mut jobs: Vec<Job> = Vec::new();
    for word in &recipe.after {
        if recipe.name.as_ref().is_some_and(|name| name.as_str() == word) {
            let message = format!("job `{word}` would wait for itself; give it another name");
            return Err(Error::usage(message));
        }
        // A command that runs in another worktree means that worktree's server.
        let there = recipe
            .cwd
            .as_ref()
            .filter(|_| word != "last")
            .and_then(|_| caller.in_worktree(cwd).ok());
        let find = |caller: &Caller| caller.find_preferring_running(&word.as_str().into());
        let job = match there.as_ref().map(find) {
            None | Some(Err(Error { kind: ErrorKind::UnknownJob, .. })) => find(caller)?,
            Some(found) => found?,
        };
        if readiness(&job) != Readiness::Ready {
            caller.refuse_own(job.id(), "wait for")?;
        }
        if jobs.iter().all(|earlier| earlier.id() != job.id()) {
            jobs.push(job);
        }
    }
    Ok(jobs)
}

impl Resolved<'_> {
    /// The ports of the jobs that it waits for, but for the variables that it sets by name.
    pub(super) fn inherited_ports(&self) -> Ports {
        let recipe = self.recipe();
        // They would mean nothing on another machine.
        let local = self.after.iter().filter(|_| recipe.remote.on.is_none());
        let mut ports: Ports = local.flat_map(|job| job.spec.ports.clone()).collect();
        ports.retain(|name, _| {
            !recipe.free_port.contains(name)
                && recipe.variable_names.iter().all(|it| it.0 != **name)
        });
        ports
    }

    pub(super) fn queue(&self) -> Result<Option<Membership>> {
        let (Self { caller, settings, .. }, recipe) = (self, self.recipe());
        // A server would keep its slot for good, and a named terminal cannot wait for one.
        let by_command = || {
            let name = (!recipe.expect_quiet && recipe.term.is_none())
                .then(|| settings.queue_of(&self.text))??;
            Some(QueueRequest { name: name.clone(), slots: None })
        };
        let Some(request) = recipe.queue.clone().or_else(by_command) else { return Ok(None) };
        let mut shares_slot = false;
        for &id in &caller.enclosing {
            let outer = Job::load_if_kept(&caller.home, id)?.and_then(|job| job.spec.queue);
            shares_slot |= outer.is_some_and(|outer| outer.name == request.name);
        }
        Ok(Some(Membership { slots: settings.slots(&request), name: request.name, shares_slot }))
    }
}
