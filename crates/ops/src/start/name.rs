//! Giving a name to one running job at a time.

use super::StartRequest;
use crate::report::whose;
use crate::{Caller, stop};
use xjob_common::index::HeldIndex;
use xjob_common::{Error, ErrorKind, Job, JobName, Result};

/// What to do when a running job has the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameClash {
    Refuse,
    /// Take that job, if its command and folder are the same.
    Reuse,
    /// Stop it first.
    Replace,
}

pub(super) enum Claim {
    /// Nobody else can take the name while its index is held.
    Free(Option<HeldIndex>),
    Reuse(Box<Job>),
}

pub(super) fn claim(
    caller: &Caller,
    request: &StartRequest,
    command_identity: &str,
    cwd: &str,
) -> Result<Claim> {
    let Some(name) = &request.name else { return Ok(Claim::Free(None)) };
    let mut replaced = None;
    loop {
        let (held, holder) = caller.hold_name(name)?;
        let Some(holder) = holder else { return Ok(Claim::Free(Some(held))) };
        let (id, spec) = (holder.id(), &holder.spec);
        let advice = match request.name_clash {
            NameClash::Replace if replaced != Some(id) && stop::may_have_processes(&holder) => {
                // Stopping can take the whole grace, and others must not wait for the lock that long.
                drop(held);
                caller.refuse_own(id, "replace")?;
                stop::without_asking(caller, &[id], stop::Manner::Graceful(None));
                replaced = Some(id);
                continue;
            }
            _ if !holder.is_running() => return Ok(Claim::Free(Some(held))),
            NameClash::Reuse if spec.command_identity() == command_identity && spec.cwd == cwd => {
                return Ok(Claim::Reuse(holder.into()));
            }
            NameClash::Reuse | NameClash::Refuse if !caller.owns(&holder) => {
                &format!("{}, so choose another name", whose(&spec.owner))
            }
            NameClash::Reuse => "it has another command or folder, so use --replace",
            NameClash::Replace => "it could not be stopped",
            NameClash::Refuse => "use --reuse or --replace, or another name",
        };
        return Err(in_use(name, &holder, advice));
    }
}

pub(crate) fn in_use(name: &JobName, holder: &Job, advice: &str) -> Error {
    let (id, command) = (holder.id(), xjob_text::clip(&holder.spec.command, 60));
    let message = format!("the name `{name}` is held by running job {id} ({command}); {advice}");
    Error::new(ErrorKind::NameInUse, message)
}

impl Caller {
    /// Locks a name of the caller's project, and gives the newest job that has it.
    pub(crate) fn hold_name(&self, name: &JobName) -> Result<(HeldIndex, Option<Job>)> {
        let index = self.home.name_index(&self.project()?, name);
        let held = self.home.prepare().and_then(|()| index.hold());
        let held = held.map_err(|error| self.home.unusable(&error))?;
        let holder = self.newest_named(name)?.map(|id| Job::load(&self.home, id));
        match holder {
            Some(Ok(job)) => Ok((held, Some(job))),
            // A record that cannot be read must not keep its name for ever.
            _ => Ok((held, None)),
        }
    }
}
