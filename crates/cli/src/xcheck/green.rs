//! `xcheck --green` and `--ack`.

use super::listing::print_jobs;
use crate::console::Console;
use xjob_common::state::exit_status;
use xjob_common::{JobId, JobRef, Result};
use xjob_ops::freshness::{self, Freshness};
use xjob_ops::{Caller, Survey, green};

/// With `must_be_fresh`, the tests must have passed since the last change to a file.
pub fn print(caller: &Caller, must_be_fresh: bool, console: &mut Console) -> Result<u8> {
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
            "open failures: {failed}; each closes when its command succeeds, its whole suite passes, or by `xcheck --ack JOB`"
        ));
    }
    if running > 0 {
        console.notice(format_args!("still running: {running}; `xcheck --green --wait` waits"));
    }
    let doubt = match freshness::of(caller) {
        Ok(Freshness::Fresh) => None,
        Ok(Freshness::Stale { job, file }) => {
            Some(Stale { job: Some(job), file: Some(file.to_string_lossy().into_owned()) })
        }
        Ok(Freshness::Untested) => must_be_fresh.then_some(Stale { job: None, file: None }),
        Err(error) if must_be_fresh && status != green::RED => return Err(error),
        Err(_) => None,
    };
    let Some(stale) = doubt else { return Ok(status) };
    match (&stale.job, &stale.file) {
        _ if console.is_json && must_be_fresh => console.json(&serde_json::json!({ "stale": stale })),
        (Some(job), Some(file)) => console.notice(format_args!("{file} changed after job {job}, the last test run that passed, began; run the tests again")),
        _ => console.notice("no test run has passed in this project yet; run the tests"),
    }
    // A job that still runs may be those tests.
    Ok(if must_be_fresh && status != exit_status::RUNNING { green::RED } else { status })
}

#[derive(serde::Serialize)]
struct Stale {
    job: Option<JobId>,
    file: Option<String>,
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
