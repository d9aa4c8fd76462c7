//! Making a job's report from its records, its log and its processes.

use crate::caller::Caller;
use crate::survey::Survey;
use crate::{hints, pending};
use std::collections::BTreeSet;
use std::net::SocketAddr;
use xjob_common::Job;
use xjob_common::control::{Connection, Reply, Request, Survivor};
use xjob_common::log::Log;
use xjob_common::remote::Contact;
use xjob_common::seen::Seen;
use xjob_common::state::{Activity, Status};
use xjob_common::time::Timestamp;
use xjob_report::{RemoteReport, Report};
use xjob_text::Offset;

impl Caller {
    /// The report without a preview.
    pub fn report(&self, job: &Job) -> Report {
        Survey::new(self).report(job)
    }
}

impl Survey<'_> {
    /// The report without a preview.
    pub fn report(&self, job: &Job) -> Report {
        let read_to = Seen::read(&job.dir, &self.caller.reader_of(job)).output;
        with_log(self, job, Log::open(job).ok().as_ref(), read_to, !self.caller.is_brief)
    }
}

pub(crate) fn with_log(
    survey: &Survey,
    job: &Job,
    log: Option<&Log>,
    read_to: Offset,
    needs_ports: bool,
) -> Report {
    let caller = survey.caller;
    let (spec, end) = (&job.spec, job.status().end());
    // The job may have been collected since it was read.
    let recorded = || end.map(|end| Offset::ZERO..end.log_end);
    let span = log.and_then(|log| log.span().ok()).or_else(recorded).unwrap_or_default();
    let gap = log.and_then(|log| log.gap().ok()).unwrap_or(end.and_then(|end| end.gap));
    let duration = job.ended_at().unwrap_or_else(Timestamp::now).since(job.started_at());
    let listeners = if needs_ports { survey.listeners(job) } else { Vec::new() };
    let addresses: Vec<_> = listeners.iter().map(|listener| listener.address).collect();
    let ports: BTreeSet<u16> = addresses.iter().map(SocketAddr::port).collect();
    let placement = job.state.remote.as_deref();
    let address = placement.map(|placement| placement.address.clone()).unwrap_or_default();
    Report {
        id: spec.id,
        name: spec.name.clone(),
        owner: spec.owner.clone(),
        project: spec.project.clone(),
        command: spec.command.clone(),
        cwd: spec.cwd.clone(),
        state: job.status().into(),
        exit_code: end.and_then(|end| end.exit_code),
        signal: end.and_then(|end| end.signal),
        launch_error: end.and_then(|end| end.launch_error.clone()),
        stopped_by: end.and_then(|end| end.stopped_by),
        started_at: job.started_at(),
        ended_at: job.ended_at(),
        duration_ms: duration.as_millis().try_into().unwrap_or(u64::MAX),
        woke: None,
        matched: None,
        output: None,
        truncated: false,
        digest: None,
        total_bytes: span.end - span.start,
        dropped_bytes: gap.map_or(0, |gap| gap.end - gap.start)
            + placement.map_or(0, |placement| placement.dropped_bytes),
        unread_bytes: span.end - read_to,
        log: job.dir.log().to_string_lossy().into_owned(),
        pinned: spec.pinned,
        expect_quiet: spec.expect_quiet,
        sandbox: spec.sandbox.as_ref().map(|sandbox| sandbox.method),
        takes_input: spec.takes_input() && job.is_running() && !job.is_pending(),
        terminal: spec.terminal.as_ref().map(|part| part.name.clone()),
        shell_restarted: end.is_some_and(|end| end.shell_restarted),
        activity: (job.is_running() && !job.is_pending()).then_some(job.state.activity),
        reason: reason(survey, job, log),
        open_failure: !caller.is_brief && survey.has_open_failure(job),
        hints: Vec::new(),
        urls: job.state.urls.iter().map(|url| url.reaching(&addresses).to_string()).collect(),
        ports: ports.into_iter().collect(),
        probe_status: job.state.probe_status,
        pid: job.state.process.as_ref().filter(|_| placement.is_none()).map(|process| process.pid),
        supervisor_pid: job.supervisor().map(|process| process.supervisor_pid),
        survivors: survivors(survey, job),
        spared: job.state.spared.clone(),
        queue: spec.queue.as_ref().map(|queue| queue.name.clone()),
        attempt: job.state.attempt,
        assigned_ports: spec.ports.clone(),
        usage: end.and_then(|end| end.usage),
        remote: spec.remote.as_ref().map(|destination| RemoteReport {
            engine: destination.on.engine,
            id: address.id,
            host: address.host,
        }),
        own_port: spec.own_port,
        is_own: caller.owns(job),
        is_unmet: false,
        first_omitted: None,
        unmentioned_loss: 0,
        abridged: None,
    }
}

pub(crate) fn survivors(survey: &Survey, job: &Job) -> Vec<Survivor> {
    if job.state.has_survivors
        && let Ok(Reply::Inspection { survivors }) =
            Connection::ask_once(&job.dir, Request::Inspect)
    {
        return survivors;
    }
    Survivor::list(&survey.strays(job), &Default::default())
}

fn reason(survey: &Survey, job: &Job, log: Option<&Log>) -> Option<String> {
    let open = job.spec.remote.as_ref().zip(job.state.open_placement());
    match open.map(|(destination, placement)| (&destination.on, &placement.contact)) {
        Some((on, Contact::Reconnecting(why))) => {
            return Some(format!("reconnecting to {on}: {why}"));
        }
        Some((on, Contact::Detached)) => {
            return Some(format!("detached from {on}; a call that names the job attaches again"));
        }
        _ => {}
    }
    match job.status() {
        Status::Pending(it) => Some(pending::reason(survey, job, &it.waits_for)),
        Status::Skipped(end) => end.skip.as_ref().map(|skip| skip.reason.clone()),
        _ => doing(job, log),
    }
}

/// A prompt is the last line of the output.
fn doing(job: &Job, log: Option<&Log>) -> Option<String> {
    let reason = job.state.reason.clone().filter(|_| job.is_running())?;
    let asking = log.filter(|_| job.state.activity == Activity::Input);
    let ending = asking.map(|log| hints::ending_of(job, log, 1024)).unwrap_or_default();
    Some(match ending.lines().map(str::trim).rfind(|line| !line.is_empty()) {
        Some(prompt) => format!("{reason}, after printing: {}", xjob_text::clip(prompt, 200)),
        None => reason,
    })
}
