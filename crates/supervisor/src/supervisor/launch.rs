//! A supervisor's life outside its loop: starting the command, and tidying up.

use super::{Command, Supervisor};
use crate::activity::ActivityWatch;
use crate::capture::Capture;
use crate::child::{self, LaunchFailure};
use crate::clients::{ClientId, Clients};
use crate::herald::Herald;
use crate::markers::MarkerWatch;
use crate::readiness::Readiness;
use crate::record::Record;
use crate::relay::Relay;
use crate::{Plan, stages};
use std::io::{self, PipeWriter};
use std::os::unix::net::UnixStream;
use std::time::Instant;
use xjob_common::control::Reply;
use xjob_common::draft::{self, NewJob};
use xjob_common::log::LogWriter;
use xjob_common::spec::Stdin;
use xjob_common::state::{End, State, Status};
use xjob_common::{Home, Job, failures, retention};
use xjob_sys::activity::Input;
use xjob_sys::signals::Inbox;
use xjob_sys::tree::Lineage;
use xjob_sys::{Exit, Signal, descriptors};

/// The last two are caught only to be survived: ignoring them would pass to the command.
const CAUGHT: [Signal; 6] = [
    Signal::CHILD,
    Signal::TERMINATE,
    Signal::INTERRUPT,
    Signal::QUIT,
    Signal::HANG_UP,
    Signal::FILE_TOO_LARGE,
];

pub fn supervise(
    home: &Home,
    job: NewJob,
    plan: Plan,
    launcher: UnixStream,
    relays: Vec<PipeWriter>,
) -> io::Result<()> {
    xjob_sys::signals::hold(&CAUGHT);
    xjob_sys::process::become_supervisor()?;
    xjob_sys::signals::restore_defaults();
    let signals = Inbox::open(&CAUGHT)?;
    let NewJob { dir, spec, lock, log, state_reserve, listener } = job;
    let relays = relays.into_iter().map(Relay::new).collect::<io::Result<_>>()?;
    let clients = Clients::new(listener, launcher)?;

    if !plan.foreground {
        descriptors::close_inherited()?;
    }
    let extra = if plan.reports_stages { stages::prepare(&dir, &plan.program) } else { Vec::new() };
    let started = child::start(&spec, &plan.program, &extra);
    // From here the command runs, so nothing may end the supervisor early.
    let inherited_input =
        (spec.stdin == Stdin::Inherited).then(|| Input::of(io::stdin())).flatten();
    if plan.foreground {
        let _ = descriptors::close_inherited();
    }
    let _ = descriptors::release_standard_streams();
    let _ = std::env::set_current_dir("/");

    let mut state = State::default();
    let (command, outputs, input) = match started {
        Ok(child) => {
            let output_pipe = child.outputs.first().and_then(descriptors::inode);
            state.process = Some(Lineage::of_child(child.pid, output_pipe));
            state.background = plan.background;
            state.armed = plan.markers.is_some() || !plan.checks.is_empty();
            (Command::Running(child.pid), child.outputs, child.input)
        }
        Err(LaunchFailure { status, message }) => {
            let end = End::now(Some(Exit::Code(status)), spec.log.start, None);
            state.status = Status::Exited(End { launch_error: Some(message), ..end });
            (Command::Recorded, Vec::new(), None)
        }
    };
    let log = LogWriter::new(log, dir.clone(), spec.started_at, plan.max_log);
    let markers = MarkerWatch::new(plan.markers, plan.wake_patterns);
    let awaited_input = input.as_ref().and_then(Input::of).or(inherited_input);
    let job = Job { dir, spec, state };
    let checks = Some(plan.checks).filter(|checks| job.is_running() && !checks.is_empty());
    let mut supervisor = Supervisor {
        herald: Herald::new(home, &job, plan.notifier),
        has_children: job.is_running(),
        record: Record::new(job, state_reserve),
        capture: Capture::new(log, markers, outputs, relays),
        clients,
        signals,
        command,
        _input: input,
        tie: plan.tie,
        timeout_at: plan.timeout.and_then(|timeout| Instant::now().checked_add(timeout.after)),
        timeout_is_foreground_only: plan.timeout.is_some_and(|timeout| timeout.foreground_only),
        cause: None,
        stopping: None,
        stoppers: Vec::new(),
        announces_end: !plan.foreground,
        reports_stages: plan.reports_stages,
        program: plan.program,
        readiness: Vec::from_iter(checks.map(|checks| Readiness::new(None, checks))),
        activity: ActivityWatch::new(plan.quiet_after, plan.stuck_after, awaited_input),
        flush_urls_at: None,
        has_news: false,
    };
    supervisor.record.save();
    supervisor.clients.reply(ClientId::LAUNCHER, &Reply::Done);
    supervisor.herald.announce_start();
    supervisor.run();

    let Supervisor { record, clients, .. } = supervisor;
    let _ = failures::settle(home, &record.job);
    record.remove_spare_files();
    // The lock goes before the connections, so that a client who sees them close finds it free.
    drop(lock);
    drop(clients);
    let _ = draft::leave_spare(home, record.job.id());
    record.sync();
    retention::collect_if_due(home, plan.retention, record.job.id())
}
