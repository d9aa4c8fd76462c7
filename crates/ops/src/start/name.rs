//! Giving a name to one running job at a time.

use super::Resolved;
use crate::find::name_in_use;
use crate::stop;
use xjob_common::index::HeldIndex;
use xjob_common::sandbox::Confinement;
use xjob_common::spec::Spec;
use xjob_common::{Job, Result};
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
}

/// What makes two jobs runs of the same thing, as a spec records it.
pub(super) struct Work {
    /// With its secrets masked.
    pub command: String,
    pub command_hash: Option<String>,
    pub variables_hash: Option<String>,
    pub cwd: String,
}

impl Work {
    /// In what a running job differs, if it does.
    fn difference(&self, sandbox: Option<&Confinement>, other: &Spec) -> Option<&'static str> {
        if other.command_identity() != self.command_hash.as_ref().unwrap_or(&self.command)
            || other.cwd != self.cwd
        {
            Some("another command or folder")
        } else if other.variables_hash != self.variables_hash {
            Some("other variables")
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
        let advice = match (resolved.request.name_clash, work.difference(sandbox, &holder.spec)) {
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
            (NameClash::Refuse, _) => "use --reuse or --replace, or another name".into(),
        };
        return Err(name_in_use(name, &holder, &advice));
    }
}
