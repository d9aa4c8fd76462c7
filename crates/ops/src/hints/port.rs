//! A port that is taken: by which job, or else by which process.

use super::Case;
use crate::list::{self, ListRequest};
use xjob_common::secrets::masked_command;
use xjob_common::{Job, Result};
use xjob_report::{Face, NextStep};
use xjob_sys::ports::listeners;
use xjob_sys::tree::Process;
use xjob_text::clip;

const PHRASES: [&str; 4] =
    ["already in use", "address in use", "eaddrinuse", "port is already allocated"];

pub fn in_use(case: &Case) -> Option<String> {
    let is_about_a_socket =
        |line: &&str| ["addr", "port"].iter().any(|word| line.to_ascii_lowercase().contains(word));
    let complaints: Vec<&str> = case.lines_with(&PHRASES).filter(is_about_a_socket).collect();
    complaints.first()?;
    // Many servers do not say which port, but their command does.
    let texts = complaints.into_iter().chain([case.job.spec.command.as_str()]);
    let numbers = texts.flat_map(|text| text.split(|c: char| !c.is_ascii_digit()));
    let ports: Vec<u16> = numbers.flat_map(str::parse).collect();

    let mut held = Vec::new();
    for job in other_jobs(case).unwrap_or_default() {
        held.extend(case.survey.listeners(&job).iter().map(|it| (it.address.port(), job.clone())));
    }
    // Later jobs first: of two that enclose one process, that is the inner one.
    let by_job = |port: &u16| held.iter().rfind(|(taken, _)| taken == port);
    let advice = |(port, job): &(u16, Job)| {
        let (id, command) = (job.id(), clip(&job.spec.command, 60));
        let next = match case.survey.caller.owns(job) {
            true => format!("use that one, or end it with `xstop {id}`"),
            false => format!(
                "{}, so choose another port",
                NextStep::LeaveTo(job.spec.owner.clone()).words(Face::Commands)
            ),
        };
        format!("port {port} is held by job {id} ({command}); {next}")
    };
    if let Some(holder) = ports.iter().find_map(by_job) {
        return Some(advice(holder));
    }
    let all = listeners(case.survey.table().all());
    let by_process = |port: &u16| all.iter().find(|listener| listener.address.port() == *port);
    if let Some(listener) = ports.iter().find_map(by_process) {
        let command = Process::find(listener.pid)
            .map(|process| masked_command(&process, &Default::default()))
            .unwrap_or_default();
        let (port, pid, command) = (listener.address.port(), listener.pid, clip(&command, 60));
        return Some(format!(
            "port {port} is held by process {pid} ({command}), which is no job; choose another port"
        ));
    }
    let twin = held.iter().rfind(|(_, job)| job.spec.work_key() == case.job.spec.work_key());
    Some(
        twin.map_or(
            "its port is taken; `ss -ltnp` shows by what, or choose another".into(),
            advice,
        ),
    )
}

fn other_jobs(case: &Case) -> Result<Vec<Job>> {
    let request = ListRequest { everywhere: true, ..ListRequest::default() };
    let mut jobs = list::list(case.survey, request)?.jobs;
    jobs.retain(|job| job.id() != case.job.id() && !case.job.spec.parents.contains(&job.id()));
    Ok(jobs)
}
