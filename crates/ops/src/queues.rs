//! Each queue, with the jobs that run in it and those that wait for a turn.

use crate::survey::Survey;
use std::collections::BTreeMap;
use xjob_common::queue::{QueueName, QueueRequest};
use xjob_common::{Job, Result};
use xjob_report::Queue;
use xjob_settings::Settings;

/// Those that have a job or a table in the settings, by name.
pub fn list(survey: &Survey, settings: &Settings) -> Result<Vec<Queue>> {
    let mut jobs: BTreeMap<&QueueName, Vec<Job>> =
        settings.queues.iter().map(|table| (&table.name, Vec::new())).collect();
    for ticket in survey.tickets()? {
        let job = Job::load_if_kept(&survey.caller.home, ticket.job)?;
        jobs.entry(&ticket.queue).or_default().extend(job.filter(Job::is_running));
    }
    let queue = |(name, jobs): (&QueueName, Vec<Job>)| {
        // Each job goes by its own number, and the newest tells what callers ask for now.
        let newest = jobs.last().and_then(|job| Some(job.spec.queue.as_ref()?.slots));
        let slots =
            newest.unwrap_or(settings.slots(&QueueRequest { name: name.clone(), slots: None }));
        let (pending, running): (Vec<_>, Vec<_>) = jobs.iter().partition(|job| job.is_pending());
        let reports = |jobs: Vec<&Job>| jobs.into_iter().map(|job| survey.report(job)).collect();
        Queue { name: name.clone(), slots, running: reports(running), pending: reports(pending) }
    };
    Ok(jobs.into_iter().map(queue).collect())
}
