//! A supervisor's life outside its loop: starting the command, and tidying up.

use super::visiting::{self, Host};
use super::{Command, Supervisor};
use crate::activity::ActivityWatch;
use crate::capture::Capture;
use crate::child::{self, LaunchFailure};
use crate::clients::{ClientId, Clients};
use crate::herald::Herald;
use crate::keyboard::Keyboard;
use crate::markers::{MarkerWatch, Wakes};
use crate::readiness::Readiness;
use crate::record::Record;
use crate::relay::Relay;
use crate::terminal::Terminal;
use crate::terminal::variables::Variables;
use crate::tty::Tty;
use crate::{Plan, stages};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, PipeReader, PipeWriter};
use std::os::unix::net::UnixStream;
use std::time::Instant;
use xjob_common::control::Reply;
use xjob_common::draft::{self, NewJob};
use xjob_common::error::cause;
use xjob_common::log::{LogWriter, Stream};
use xjob_common::spec::{Spec, Stdin};
use xjob_common::state::{End, State, Status, exit_status};
use xjob_common::{Home, Job, JobDir};
use xjob_ledger::{failures, retention};
use xjob_sys::activity::Input;
use xjob_sys::signals::Inbox;
use xjob_sys::tree::Lineage;
use xjob_sys::{Exit, Pid, Signal, descriptors};

/// The last two are caught only to be survived: ignoring them would pass to the command.
const CAUGHT: [Signal; 6] = [
    Signal::CHILD,
    Signal::TERMINATE,
    Signal::INTERRUPT,
    Signal::QUIT,
    Signal::HANG_UP,
    Signal::FILE_TOO_LARGE,
];

struct Begun {
    command: Command,
    outputs: Vec<PipeReader>,
    input: Option<File>,
    tty: Option<Tty>,
    host: Option<Host>,
}

fn begin(
    home: &Home,
    spec: &Spec,
    plan: &Plan,
    extra: &[(&str, OsString)],
) -> Result<Begun, LaunchFailure> {
    if let Some(host) = spec.terminal.as_ref().and_then(|part| part.host) {
        let (host, feed) = visiting::join(home, host, spec, plan)?;
        return Ok(Begun {
            command: Command::Hosted,
            outputs: vec![feed],
            input: None,
            tty: None,
            host: Some(host),
        });
    }
    let tty = plan.window.map(Tty::open).transpose().map_err(|error| LaunchFailure {
        status: exit_status::OWN_FAILURE,
        message: format!("cannot open a pseudo-terminal: {}", cause(&error)),
    })?;
    let child = child::start(spec, &plan.program, extra, tty.as_ref().map(|tty| &tty.pty))?;
    Ok(Begun {
        command: Command::Running(child.pid),
        outputs: child.outputs,
        input: child.input,
        tty,
        host: None,
    })
}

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
    xjob_sys::orphans::recognise_by(JobDir::VARIABLE, dir.path().as_os_str());
    let relays = relays.into_iter().map(Relay::new).collect::<io::Result<_>>()?;
    let clients = Clients::new(listener, launcher)?;

    if !plan.foreground {
        descriptors::close_inherited()?;
    }
    let variables = plan.terminal.as_ref().map(|terminal| &terminal.variables);
    let variables =
        variables.map(|fifo| Variables::open(fifo, plan.secret_names.clone())).transpose()?;
    let extra =
        plan.stage_report.map_or(Vec::new(), |how| stages::prepare(&dir, &plan.program, how));
    let started = begin(home, &spec, &plan, &extra);
    // From here the command runs, so nothing may end the supervisor early.
    let inherited_input =
        (spec.stdin == Stdin::Inherited).then(|| Input::of(io::stdin())).flatten();
    if plan.foreground {
        let _ = descriptors::close_inherited();
    }
    let _ = descriptors::release_standard_streams();
    let _ = std::env::set_current_dir("/");

    let mut state = State::default();
    let Begun { command, outputs, input, tty, host } = match started {
        Ok(begun) => {
            let output_pipe = begun.outputs.first().and_then(descriptors::inode);
            let own = if let Command::Running(pid) = begun.command { Some(pid) } else { None };
            let pid = own.or(begun.host.as_ref().map(|host| host.shell));
            state.process = pid.map(|pid| Lineage {
                has_own_session: begun.tty.is_some() || spec.is_in_container(),
                ..Lineage::of_child(pid, output_pipe)
            });
            state.background = plan.background;
            state.armed = plan.markers.is_some() || !plan.checks.is_empty();
            state.window = plan.window;
            begun
        }
        Err(LaunchFailure { status, message }) => {
            let end = End::now(Some(Exit::Code(status)), spec.log.start, None);
            state.status =
                Status::Exited(End { launch_error: Some(plan.secrets.mask(&message)), ..end });
            Begun {
                command: Command::Recorded,
                outputs: Vec::new(),
                input: None,
                tty: None,
                host: None,
            }
        }
    };
    let mut log = LogWriter::new(log, dir.clone(), spec.started_at, plan.max_log);
    log.keep_secret(&plan.secrets);
    host.iter().for_each(|host| log.keep_secret(&host.secrets));
    let terminal = plan.terminal.zip(variables).map(|(terminal, variables)| {
        terminal.scrollback.chunks(64 << 10).for_each(|chunk| log.append(Stream::Stdout, chunk));
        Terminal::new(&terminal.secret, terminal.clerk, variables)
    });
    let mut markers = MarkerWatch::new(plan.markers, plan.wake_patterns);
    if spec.expect_quiet {
        markers.repeat(Wakes::Recoveries);
    }
    let awaited_input = match &tty {
        Some(tty) => tty.pty.input(),
        None => input.as_ref().and_then(Input::of).or(inherited_input),
    };
    // An engine's client always reads its stdin, whatever the command does.
    let awaited_input = awaited_input.filter(|_| !spec.is_in_container());
    let root = host.as_ref().map_or(Pid::current(), |host| host.supervisor);
    let job = Job::new(dir, spec, state);
    let checks = Some(plan.checks).filter(|checks| job.is_running() && !checks.is_empty());
    let mut supervisor = Supervisor {
        herald: Herald::new(home, &job, plan.notifier),
        has_children: job.is_running(),
        record: Record::new(job, state_reserve),
        capture: Capture::new(log, markers, outputs, relays),
        clients,
        signals,
        command,
        home: home.clone(),
        keyboard: input.map(Keyboard::new),
        tty,
        terminal,
        restarts_shell: false,
        host,
        tie: plan.tie,
        timeout_at: plan.timeout.and_then(|timeout| Instant::now().checked_add(timeout.after)),
        timeout_is_foreground_only: plan.timeout.is_some_and(|timeout| timeout.foreground_only),
        cause: None,
        stopping: None,
        stoppers: Vec::new(),
        announces_end: !plan.foreground,
        reports_stages: plan.stage_report.is_some(),
        forbidden: plan.forbidden,
        program: plan.program,
        readiness: Vec::from_iter(checks.map(|checks| Readiness::new(None, checks, root))),
        activity: ActivityWatch::new(plan.quiet_after, plan.stuck_after, awaited_input),
        flush_urls_at: None,
        has_news: false,
    };
    if !supervisor.has_children {
        supervisor.capture.close_relays();
    }
    supervisor.record.save();
    if supervisor.record.has_ever_failed {
        supervisor.publish();
    }
    supervisor.clients.reply(ClientId::LAUNCHER, &Reply::Done);
    supervisor.herald.announce_start();
    // Its terminal may have said more along with the admission.
    supervisor.hear_host();
    supervisor.run();

    let Supervisor { mut record, clients, .. } = supervisor;
    if record.retry_at.is_some() {
        record.save();
    }
    // With no end on record the job reads as lost, and the indexes must keep it in view.
    if record.retry_at.is_none() {
        let _ = failures::settle(home, &record.job);
    }
    record.remove_spare_files();
    // The lock goes before the connections, so that a client who sees them close finds it free.
    drop(lock);
    drop(clients);
    let _ = draft::leave_spare(home, record.job.id());
    record.sync();
    retention::collect_if_due(home, plan.retention, record.job.id())
}
