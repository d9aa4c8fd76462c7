//! `xcheck --green` and `--ack`.

use super::listing::print_jobs;
use crate::console::Console;
use xjob_common::state::exit_status;
use xjob_common::{JobRef, Result};
use xjob_ops::{Caller, Survey, green};

pub fn print(caller: &Caller, console: &mut Console) -> Result<u8> {
    let standing = green::standing(caller)?;
    let status = standing.exit_status();
    let (failed, running) = (standing.failed.len(), standing.running.len());
    let mut jobs = standing.failed;
    jobs.extend(standing.running);
    jobs.sort_by_key(xjob_common::Job::id);
    jobs.dedup_by_key(|job| job.id());
    print_jobs(&Survey::new(caller), &jobs, false, console);
    standing.unreadable.iter().for_each(|error| console.error(error));
    if failed > 0 {
        console.notice(format_args!(
            "open failures: {failed}; each closes when its command succeeds, or by `xcheck --ack JOB`"
        ));
    }
    if running > 0 {
        console.notice(format_args!("still running: {running}; `xcheck --green --wait` waits"));
    }
    Ok(status)
}

pub fn acknowledge(caller: &Caller, jobs: &[JobRef], console: &mut Console) -> Result<u8> {
    let green::Acknowledged { jobs: closed, unreadable } = green::acknowledge(caller, jobs)?;
    if console.is_json {
        let survey = Survey::new(caller);
        closed.iter().for_each(|job| console.json(&survey.report(job)));
    }
    let ids: Vec<String> = closed.iter().map(|job| job.id().to_string()).collect();
    match ids.is_empty() {
        true => console.notice("no failure was open"),
        false => console.notice(format_args!("acknowledged {}", ids.join(" "))),
    }
    unreadable.iter().for_each(|error| console.error(error));
    Ok(if unreadable.is_empty() { 0 } else { exit_status::OWN_FAILURE })
}
