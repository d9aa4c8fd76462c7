//! Starting a job: everything that can be refused is checked before anything runs.

mod aside;
mod command;
pub(crate) mod environment;
mod login;
mod name;
mod notifier;
mod prepared;
mod request;
mod saved_file;
mod shell;
pub(crate) mod stages;

pub(crate) use aside::fork_aside;
pub use command::CommandText;
pub(crate) use command::quote;
pub use environment::EnvironmentRequest;
pub(crate) use login::slow_profile;
pub use name::NameClash;
pub(crate) use name::in_use;
pub use request::StartRequest;
pub(crate) use shell::{Dialect, Shell};

use crate::terminal::{self, Opening};
use crate::wait::Subscription;
use crate::{Caller, attach, gate};
use name::Claim;
use notifier::Notifier;
use prepared::Prepared;
use std::io::{self, IsTerminal, PipeReader};
use std::path::Path;
use xjob_common::Error;
use xjob_common::draft::{self, NewJob};
use xjob_common::index::Entry;
use xjob_common::sandbox::{Confinement, SandboxKind};
use xjob_common::spec::{LogPlace, Spec, Stdin};
use xjob_common::terminal::TerminalPart;
use xjob_common::time::Timestamp;
use xjob_common::units::Delay;
use xjob_common::{Context, ErrorKind, FORMAT_VERSION, Job, Result};
use xjob_policy::Mode;
use xjob_sandbox::{Sandbox, Streams};
use xjob_settings::Settings;
use xjob_supervisor::{Plan, Timeout};
use xjob_sys::process::ExitWatch;
use xjob_sys::pty::WindowSize;
use xjob_sys::{Pid, Signal};
use xjob_text::Offset;

/// What the starting caller does next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Launcher {
    Streams,
    Waits,
    /// It waits for a condition, but lends the job nothing of its own.
    AwaitsCondition,
    Leaves,
}

impl Launcher {
    fn is_foreground(self) -> bool {
        matches!(self, Self::Streams | Self::Waits)
    }
}

pub(crate) enum Started {
    New { subscription: Subscription, relays: Vec<PipeReader> },
    Reused(Job),
}

/// The signals in `caught` are held back from the moment that there is a job to stop.
pub(crate) fn start(
    caller: &Caller,
    settings: &Settings,
    request: &StartRequest,
    launcher: Launcher,
    caught: &[Signal],
) -> Result<Started> {
    request.check()?;
    let mut prepared = Prepared::new(caller, settings, request)?;
    let markers = request.conditions.markers()?;
    let checks = request.conditions.checks(prepared.helper_shell)?;
    let tie = request.tie.map(watch_tie).transpose()?;
    let reach = request.sandbox.reach(settings);
    let must_be_contained =
        gate::admit(caller, settings, request.asking, reach, || prepared.call())?;
    let sandbox = sandbox_for(caller, settings, request, &prepared.program.cwd, must_be_contained)?;
    sandbox.iter().try_for_each(|sandbox| prepared.confine(sandbox))?;
    let notifier = Notifier::of(caller, settings, request, &prepared.program)?;

    let cwd = prepared.program.cwd.to_string_lossy().into_owned();
    let mut script = prepared.invoke(settings)?;
    let secrets = prepared.secrets();
    let command = request.command.masked_text(&secrets)?;
    let real = request.command.masked_text(&Default::default())?;
    let hash = || crate::gate::requests::keyed_hash(&caller.home, &real);
    let command_hash = (real != command).then(hash).transpose()?;
    let identity = command_hash.as_ref().unwrap_or(&command);
    if request.terminal.is_some() {
        // A job that is to be replaced may be what keeps the terminal busy.
        if let Claim::Reuse(job) = name::claim(caller, request, identity, &cwd)? {
            return Ok(Started::Reused(*job));
        }
    }
    let (terminal, confinement) =
        enter_terminal(caller, settings, request, &prepared, sandbox.as_ref())?;
    request.conditions.refuse_hidden(confinement.as_ref())?;
    let held_name = match name::claim(caller, request, identity, &cwd)? {
        Claim::Reuse(job) => return Ok(Started::Reused(*job)),
        Claim::Free(held) => held,
    };
    xjob_sys::signals::hold(caught);
    let timeout = timeout(request, settings, &prepared.text, launcher);
    let mut spec = Spec {
        name: request.name.clone(),
        split: request.split,
        stdin: request.stdin.unwrap_or_else(|| usual_stdin(request, launcher)),
        timeout: timeout.map_or(Delay::Never, |timeout| Delay::After(timeout.after)),
        grace: request.grace.unwrap_or(settings.grace()),
        pinned: request.pin,
        expect_quiet: request.expect_quiet,
        may_fail: request.may_fail,
        terminal,
        sandbox: confinement,
        wrapped: request.wrapped,
        command_hash,
        withheld: prepared
            .program
            .withheld
            .iter()
            .map(|name| name.to_string_lossy().into())
            .collect(),
        ..new_spec(caller, settings, command, cwd)?
    };
    if let (Some(host), Some(shell)) =
        (spec.terminal.as_ref().and_then(|part| part.host), &prepared.shell)
    {
        spec.parents.push(host);
        let move_to = request.cwd.as_ref().map(|_| prepared.program.cwd.as_path());
        script = Some(terminal::guest_script(&spec, shell, &request.command, move_to));
    }
    let mut program = prepared.program;
    program.environment.extend(environment::identity(caller, spec.id));
    if let Some(sandbox) = &sandbox {
        let streams = if request.has_pty() {
            Streams::Pty
        } else if request.split {
            Streams::Split
        } else {
            Streams::Merged
        };
        program.wrapper =
            sandbox.wrapper(Some(&caller.home.job(spec.id)), &program.cwd, streams)?;
    }

    let unusable = |error: io::Error| caller.home.unusable(&error);
    held_name
        .iter()
        .try_for_each(|index| index.append(&[Entry::Start(spec.id)]))
        .map_err(unusable)?;
    let (id, job) =
        (spec.id, NewJob::create(&caller.home, spec, script.as_deref()).map_err(unusable)?);
    // Before the fork, or the supervisor would keep the name's lock.
    drop(held_name);
    let (job, notifier) = match notifier {
        Some(notifier) => fork_aside(job, |notices| notifier.serve(id, notices))
            .map(|(job, pipe)| (job, Some(pipe)))?,
        None => (job, None),
    };
    let own_window = || attach::own_window().filter(|_| launcher == Launcher::Streams);
    let plan = Plan {
        secrets,
        secret_names: prepared.secret_names,
        foreground: launcher.is_foreground(),
        relay: launcher == Launcher::Streams,
        background: launcher == Launcher::Leaves,
        timeout,
        tie,
        markers,
        wake_patterns: request.conditions.wake.clone(),
        checks,
        quiet_after: request.quiet_after.unwrap_or(settings.quiet_after()),
        stuck_after: request.stuck_after.unwrap_or(settings.stuck_after()),
        notifier,
        stage_report: prepared.stage_report,
        window: (request.tty && request.terminal.is_none())
            .then(|| own_window().unwrap_or(WindowSize::UNATTENDED)),
        forbidden: sandbox.and_then(|sandbox| sandbox.layout.forbidden()),
        max_log: request.max_log.unwrap_or(settings.max_log()),
        ..Plan::new(program, settings)
    };
    let (subscription, relays) = supervise(caller, job, plan)?;
    Ok(Started::New { subscription, relays })
}

/// A job with a new id, and nothing but the settings to go by.
pub(crate) fn new_spec(
    caller: &Caller,
    settings: &Settings,
    command: String,
    cwd: String,
) -> Result<Spec> {
    let id = draft::new_id(&caller.home).map_err(|error| caller.home.unusable(&error))?;
    Ok(Spec {
        version: FORMAT_VERSION,
        id,
        name: None,
        owner: caller.owner()?,
        project: caller.project()?,
        command,
        cwd,
        started_at: Timestamp::now(),
        parents: caller.enclosing.clone(),
        log: LogPlace { job: id, start: Offset::ZERO },
        split: false,
        stdin: Stdin::Null,
        timeout: Delay::Never,
        grace: settings.grace(),
        pinned: false,
        expect_quiet: false,
        may_fail: false,
        terminal: None,
        sandbox: None,
        wrapped: false,
        command_hash: None,
        withheld: Vec::new(),
    })
}

/// Also returns the job's streams, if the plan relays them.
pub(crate) fn supervise(
    caller: &Caller,
    new: NewJob,
    plan: Plan,
) -> Result<(Subscription, Vec<PipeReader>)> {
    let launched = xjob_supervisor::launch(&caller.home, new, plan);
    let launched = launched.context(ErrorKind::Io, || "cannot start a supervisor".into())?;
    let mut subscription = Subscription::over(launched.job, Some(launched.link), false);
    subscription.refresh()?;
    Ok((subscription, launched.relays))
}

fn sandbox_for(
    caller: &Caller,
    settings: &Settings,
    request: &StartRequest,
    cwd: &Path,
    must_be_contained: bool,
) -> Result<Option<Sandbox>> {
    if request.terminal.is_some() && request.sandbox.kind(settings) == SandboxKind::Container {
        return Err(Error::usage(
            "a named terminal cannot be in a container; use --tty there, or --sandbox os",
        ));
    }
    // A terminal outlasts its first command, however harmless that is.
    let explores = settings.modes().chain(request.asking.mode).any(|mode| mode == Mode::Explore);
    let has_sandbox = request.sandbox.kind(settings) != SandboxKind::None;
    request.sandbox.build(
        caller,
        settings,
        cwd,
        must_be_contained || explores && (has_sandbox || request.terminal.is_some()),
    )
}

/// Also returns what the job runs in, which for a guest is what its terminal does.
fn enter_terminal(
    caller: &Caller,
    settings: &Settings,
    request: &StartRequest,
    prepared: &Prepared,
    sandbox: Option<&Sandbox>,
) -> Result<(Option<TerminalPart>, Option<Confinement>)> {
    let asked = sandbox.map(|sandbox| sandbox.confinement.clone());
    let Some(name) = &request.terminal else { return Ok((None, asked)) };
    let (cwd, shell) = (&prepared.program.cwd, request.shell.as_deref());
    let opening = Opening {
        name,
        shell,
        cwd,
        login: request.login,
        window: None,
        sandbox,
        secret_names: &prepared.secret_names,
    };
    let host = terminal::open(caller, settings, &opening)?;
    if asked.is_some() && asked != host.spec.sandbox {
        let message = format!(
            "terminal `{name}` was opened with another sandbox, or none; use another, or close it with `xstop --term {name}`"
        );
        return Err(Error::new(ErrorKind::NoSandbox, message));
    }
    terminal::refuse_if_busy(caller, &host, name)?;
    // The terminal refuses the job unless it still stands where the command was judged.
    let judged_in = request.cwd.is_none().then_some(prepared.terminal_cwd.clone()).flatten();
    let part = terminal::part_of(&host)
        .map(|part| TerminalPart { cwd: judged_in.unwrap_or(part.cwd), ..part });
    Ok((part, host.spec.sandbox))
}

fn watch_tie(pid: Pid) -> Result<ExitWatch> {
    ExitWatch::new(pid).context(ErrorKind::Usage, || format!("cannot tie a job to process {pid}"))
}

fn usual_stdin(request: &StartRequest, launcher: Launcher) -> Stdin {
    if request.has_pty() {
        return Stdin::Pty;
    } else if request.expect_quiet {
        return Stdin::Open;
    }
    // A job is in another session, where reading the caller's terminal would steal its keys.
    if launcher.is_foreground() && !io::stdin().is_terminal() {
        Stdin::Inherited
    } else {
        Stdin::Null
    }
}

fn timeout(
    request: &StartRequest,
    settings: &Settings,
    command: &str,
    launcher: Launcher,
) -> Option<Timeout> {
    let is_exempt = || settings.timeout_exempt().iter().any(|words| starts_with(command, words));
    let by_setting = || (launcher.is_foreground() && !is_exempt()).then(|| settings.timeout());
    let after = request.timeout.or_else(by_setting)?.duration().filter(|after| !after.is_zero())?;
    Some(Timeout { after, foreground_only: request.timeout.is_none() })
}

fn starts_with(command: &str, prefix: &str) -> bool {
    let mut words = command.split_whitespace();
    !prefix.trim().is_empty() && prefix.split_whitespace().all(|word| words.next() == Some(word))
}
