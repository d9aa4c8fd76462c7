//! `xjob down`: stopping each job before those that it waited for.

use crate::caller::Caller;
use crate::gate::Asking;
use crate::stop::{self, Manner};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_report::Stopped;
use xjob_settings::Settings;
use xjob_settings::stack::Stack;

pub struct Down {
    pub stopped: Vec<Stopped>,
    /// Why some job of the stack may have been missed.
    pub errors: Vec<Error>,
    /// Why the stack could not be read, where the jobs' own records have made up for that.
    pub unread: Option<Error>,
}

/// With no names, it also stops what `up` has started and the stack no longer has.
pub fn down(
    caller: &Caller,
    settings: &Settings,
    asking: Asking,
    names: &[String],
    procfile: Option<&Path>,
) -> Result<Down> {
    let stack = Stack::read(caller.project_root()?, settings, procfile);
    let (mut jobs, mut errors) = (Vec::new(), Vec::new());
    for id in caller.read_index(&caller.home.project_index(&caller.project()?))?.unsettled() {
        match Job::load_if_kept(&caller.home, id) {
            Ok(job) => jobs.extend(job.filter(Job::may_have_processes)),
            Err(error) => errors.push(error),
        }
    }
    // A job that was started by hand under a name of the stack stands in its place.
    for job in &mut jobs {
        let member = || stack.as_ref().ok()?.member(job.spec.name.as_ref()?.as_str()).ok();
        job.spec.stack_depth = member().map(|member| member.depth).or(job.spec.stack_depth);
    }
    jobs.retain(|job| {
        job.spec.stack_depth.is_some()
            && (names.is_empty() || names.iter().any(|it| job.spec.is_named(it)))
    });
    // One mistyped name must not leave the other jobs running.
    let absent = names.iter().filter(|name| !jobs.iter().any(|job| job.spec.is_named(name)));
    errors.extend(absent.flat_map(|name| {
        stack.as_ref().map_err(Error::clone).and_then(|it| it.member(name)).err()
    }));
    errors.extend(jobs.iter().flat_map(|job| caller.refuse_own(job.id(), "stop").err()));
    jobs.retain(|job| !caller.runs_in(job.id()));
    let mut unread = stack.err().filter(|_| names.is_empty());
    // With no stack at all, and nothing of one, the call is probably in the wrong folder.
    errors.extend(unread.take_if(|error| jobs.is_empty() && error.kind == ErrorKind::Usage));

    stop::admit(caller, settings, asking, &Vec::from_iter(jobs.iter().map(Job::id)))?;
    Ok(Down { stopped: stop_in_order(caller, jobs.iter()), errors, unread })
}

/// The pending jobs go first, so that none starts or is skipped meanwhile. It asks no policy.
pub fn stop_in_order<'j>(caller: &Caller, jobs: impl Iterator<Item = &'j Job>) -> Vec<Stopped> {
    let mut rounds: BTreeMap<_, Vec<JobId>> = BTreeMap::new();
    for job in jobs {
        let is_pending = Job::load(&caller.home, job.id()).is_ok_and(|job| job.is_pending());
        rounds.entry(Reverse((is_pending, job.spec.stack_depth))).or_default().push(job.id());
    }
    let stop = |ids: &Vec<JobId>| stop::without_asking(caller, ids, Manner::Graceful(None));
    rounds.values().flat_map(stop).collect()
}
