//! Giving a name to one running job at a time.

use super::Resolved;
use crate::find::name_in_use;
use crate::stop;
use xjob_common::index::HeldIndex;
use xjob_common::recipe::Recipe;
use xjob_common::sandbox::Confinement;
use xjob_common::spec::Spec;
use xjob_common::{Job, JobId, Result};
use xjob_ledger::failures::{Readiness, readiness};
use xjob_report::{Face, NextStep};

/// What to do when a running job has the name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NameClash {
    #[default]
    Refuse,
    /// Take that job, if its command, folder, variables and sandbox are the same.
    Reuse,
    /// Stop it first.
    Replace,
    /// Take that job if it was started in just this way, and otherwise stop it first.
    KeepOrReplace,
}

/// What makes two jobs runs of the same thing, as a spec records it.
pub(super) struct Work {
    /// With its secrets masked.
    pub command: String,
    pub command_hash: Option<String>,
    pub variables_hash: Option<String>,
    pub cwd: String,
    /// As it is stored.
    pub recipe: Recipe,
}

impl Work {
    /// Whether a running job has these options and variables. Its sandbox and ports are left out.
    pub fn is_that_of(&self, other: &Job) -> bool {
        self.difference(other.spec.sandbox.as_ref(), &other.spec).is_none()
            && Recipe::stored(&other.dir).is_ok_and(|it| it.as_ref() == Some(&self.recipe))
    }

    /// In what a running job differs, if it does.
    fn difference(&self, sandbox: Option<&Confinement>, other: &Spec) -> Option<&'static str> {
        if other.command_identity() != self.command_hash.as_ref().unwrap_or(&self.command)
            || other.cwd != self.cwd
        {
            Some("another command or folder")
        } else if other.variables_hash != self.variables_hash {
            Some("other variables, or runs elsewhere")
        } else {
            (other.sandbox.as_ref() != sandbox).then_some("another sandbox, or none")
        }
    }
}

pub(super) enum Claim {
    /// Nobody else can take the name while its index is held.
    Free(Option<HeldIndex>),
    Reuse(Box<Job>),
}

pub(super) fn claim(
    resolved: &Resolved,
    work: &Work,
    sandbox: Option<&Confinement>,
) -> Result<Claim> {
    let Some(name) = &resolved.recipe().name else { return Ok(Claim::Free(None)) };
    let (caller, mut replaced) = (resolved.caller, None);
    loop {
        let (held, holder) = caller.hold_name(name)?;
        let Some(holder) = holder else { return Ok(Claim::Free(Some(held))) };
        let difference = work.difference(sandbox, &holder.spec);
        let clash = match resolved.request.name_clash {
            NameClash::KeepOrReplace
                if holder.is_running()
                    && difference.is_none()
                    && is_current(resolved, work, &holder) =>
            {
                NameClash::Reuse
            }
            NameClash::KeepOrReplace => NameClash::Replace,
            clash => clash,
        };
        let advice = match (clash, difference) {
            (NameClash::Replace, _)
                if replaced != Some(holder.id()) && holder.may_have_processes() =>
            {
                // Stopping can take the whole grace, and others must not wait for the lock that long.
                drop(held);
                caller.refuse_own(holder.id(), "replace")?;
                stop::without_asking(
                    caller,
                    &[*replaced.insert(holder.id())],
                    stop::Manner::Graceful(None),
                );
                continue;
            }
            _ if !holder.is_running() => return Ok(Claim::Free(Some(held))),
            (NameClash::Reuse, None) => return Ok(Claim::Reuse(holder.into())),
            (NameClash::Replace, _) => "it could not be stopped".into(),
            _ if !caller.owns(&holder) => {
                let whose = NextStep::LeaveTo(holder.spec.owner.clone());
                format!("{}, so choose another name", whose.words(Face::Commands))
            }
            (NameClash::Reuse, Some(difference)) => {
                format!("it has {difference}, so use --replace")
            }
            (NameClash::Refuse | NameClash::KeepOrReplace, _) => {
                "use --reuse or --replace, or another name".into()
            }
        };
        return Err(name_in_use(name, &holder, &advice));
    }
}

/// A job is out of date if those that it waits for have other ports now, or if it still waits for
/// one that has been replaced.
fn is_current(resolved: &Resolved, work: &Work, holder: &Job) -> bool {
    let mut inherited = holder.spec.ports.clone();
    inherited.retain(|name, _| !resolved.recipe().free_port.contains(name));
    let has_yet_to_run = holder.is_pending() && holder.state.failed_attempts == 0;
    let may_get_ready = |&id: &JobId| {
        Job::load(&resolved.caller.home, id).is_ok_and(|job| readiness(&job) != Readiness::Never)
    };
    work.is_that_of(holder)
        && inherited == resolved.inherited_ports()
        && (!has_yet_to_run || holder.spec.after.iter().all(may_get_ready))
}
