//! The digest of any job, whole or one group at a time. Nothing here moves a read position.

use crate::caller::Caller;
use crate::preview::{Digested, PreviewOptions};
use std::ops::RangeInclusive;
use xjob_common::log::Log;
use xjob_common::{Error, Job, Result};
use xjob_digest::Pattern;
use xjob_ledger::test_runs;
use xjob_text::LineNumber;

/// Also of a command that only reads, since the caller has asked. None if no tool is recognised.
pub fn of(caller: &Caller, job: &Job, patterns: &[Pattern]) -> Result<Option<Digested>> {
    Ok(test_runs::digest(job, patterns)?.map(|digest| Digested::new(caller, job, digest)))
}

pub fn text(job: &Job, digested: &Digested, options: &PreviewOptions) -> Result<String> {
    Ok(digested.show(job, &Log::open(job)?, options)?.text)
}

pub fn unrecognised(job: &Job) -> String {
    let id = job.id();
    format!(
        "no test runner, compiler or linter is recognised in job {id}; `xlog {id} --excerpt smart` previews it"
    )
}

/// Where the members of the group with this number stand in the log, in order.
pub fn lines_of_group(
    job: &Job,
    number: usize,
    patterns: &[Pattern],
) -> Result<Vec<RangeInclusive<LineNumber>>> {
    let digest =
        test_runs::digest(job, patterns)?.ok_or_else(|| Error::usage(unrecognised(job)))?;
    let (groups, id) = (digest.groups(), job.id());
    let group = number.checked_sub(1).and_then(|index| groups.get(index)).ok_or_else(|| {
        Error::usage(match groups.len() {
            0 => format!("job {id} has no failure in its digest; `xlog {id}` prints its output"),
            last => format!("job {id} has no failure {number}; they run from 1 to {last}"),
        })
    })?;
    let mut lines: Vec<_> = group.members.iter().map(|it| it.log_lines.clone()).collect();
    lines.sort_by_key(|it| *it.start());
    lines.dedup();
    Ok(lines)
}
