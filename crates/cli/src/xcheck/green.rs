//! `xcheck --green` and `--ack`.

use super::listing::print_jobs;
use crate::console::Console;
use xjob_common::state::exit_status;
use xjob_common::{JobRef, Result};
use xjob_ops::freshness::{self, Freshness};
use xjob_ops::{Caller, Survey, green};
use xjob_sys::StatusCode;

/// With `must_be_fresh`, the tests must have passed since the last change to a file.
pub fn print(caller: &Caller, must_be_fresh: bool, console: &mut Console) -> Result<StatusCode> {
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
    // JSON has no place for a mere mention.
    if console.is_json && !must_be_fresh {
        return Ok(status);
    }
    let (job, file, notice) = match freshness::of(caller) {
        Ok(Freshness::Stale { job, file }) => {
            let file = file.to_string_lossy().into_owned();
            let notice = format!(
                "{file} changed after job {job}, the last test run that passed, began; run the tests again"
            );
            (Some(job), Some(file), notice)
        }
        Ok(Freshness::Untested) if must_be_fresh => {
            (None, None, "no test run has passed in this project yet; run the tests".into())
        }
        Err(error) if must_be_fresh && status != green::RED => return Err(error),
        Ok(Freshness::Fresh | Freshness::Untested) | Err(_) => return Ok(status),
    };
    if console.is_json {
        console.json(&serde_json::json!({ "stale": { "job": job, "file": file } }));
    }
    console.notice(notice);
    // A job that still runs may be those tests.
    Ok(if must_be_fresh && status != exit_status::RUNNING { green::RED } else { status })
}

pub fn acknowledge(caller: &Caller, jobs: &[JobRef], console: &mut Console) -> Result<StatusCode> {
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
