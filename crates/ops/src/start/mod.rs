//! Starting a job: everything that can be refused is checked before anything runs.

mod command;
mod environment;
mod name;
mod notifier;
mod saved_file;
mod shell;

pub use command::CommandText;
pub(crate) use command::quote;
pub use environment::EnvironmentRequest;
pub use name::NameClash;
pub(crate) use name::in_use;
pub(crate) use shell::Shell;

use crate::Caller;
use crate::gate::{self, Asking};
use crate::show::PreviewOptions;
use crate::wait::{Conditions, Subscription};
use name::Claim;
use notifier::Notifier;
use std::ffi::OsString;
use std::io::{self, IsTerminal, PipeReader};
use std::path::{Path, PathBuf};
use xjob_common::draft::{self, NewJob};
use xjob_common::index::Entry;
use xjob_common::settings::Settings;
use xjob_common::spec::{LogPlace, Spec, Stdin};
use xjob_common::time::Timestamp;
use xjob_common::units::{Delay, Size};
use xjob_common::{Context, ErrorKind, FORMAT_VERSION, Job, JobName, Result};
use xjob_policy::{Call, Command};
use xjob_supervisor::{Plan, Program, Timeout};
use xjob_sys::process::ExitWatch;
use xjob_sys::{Pid, Signal};
use xjob_text::Offset;

/// What is left out comes from the settings.
pub struct StartRequest {
    pub command: CommandText,
    pub cwd: Option<PathBuf>,
    pub environment: EnvironmentRequest,
    pub shell: Option<String>,
    pub pipefail: bool,
    pub timeout: Option<Delay>,
    pub grace: Option<Delay>,
    pub name: Option<JobName>,
    pub name_clash: NameClash,
    pub stdin: Option<Stdin>,
    pub split: bool,
    pub tie: Option<Pid>,
    pub max_log: Option<Size>,
    pub pin: bool,
    pub conditions: Conditions,
    pub expect_quiet: bool,
    pub may_fail: bool,
    pub quiet_after: Option<Delay>,
    pub stuck_after: Option<Delay>,
    /// Shell text to run on each event.
    pub notify: Option<String>,
    pub asking: Asking,
}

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
    let cwd = working_folder(caller, request.cwd.as_deref())?;
    let command = request.command.checked_text()?;
    let markers = request.conditions.markers()?;
    let tie = request.tie.map(watch_tie).transpose()?;
    let mut environment = environment::for_job(caller, settings, request, &cwd)?;
    let first_own_variable = environment.len();
    environment.extend(request.environment.variables()?);
    let mut program = Program {
        name: Default::default(),
        arguments: Vec::new(),
        clear_environment: request.environment.clean,
        environment,
        cwd,
    };
    let shell = request.shell.as_deref().or(settings.shell());
    let checks = request.conditions.checks(shell)?;
    let notifier = notifier(caller, settings, request, &program)?;
    let pipefail = request.pipefail || settings.pipefail();
    let invocation = request.command.fill_in(&mut program, || Shell::find(shell), pipefail)?;
    let cwd = program.cwd.to_string_lossy().into_owned();

    let own_variables = &program.environment[first_own_variable..];
    gate::admit(caller, settings, request.asking, || {
        call(request, shell, &command, &cwd, own_variables)
    })?;

    let unusable = |error: io::Error| caller.home.unusable(&error);
    let held_name = match name::claim(caller, request, &command, &cwd)? {
        Claim::Reuse(job) => return Ok(Started::Reused(*job)),
        Claim::Free(held) => held,
    };
    xjob_sys::signals::hold(caught);
    let id = draft::new_id(&caller.home).map_err(unusable)?;
    program.environment.splice(..0, environment::identity(caller, id));
    let timeout = timeout(request, settings, &command, launcher);
    let spec = Spec {
        version: FORMAT_VERSION,
        id,
        name: request.name.clone(),
        owner: caller.owner()?,
        project: caller.project()?,
        command,
        cwd,
        started_at: Timestamp::now(),
        parents: caller.enclosing.clone(),
        log: LogPlace { job: id, start: Offset::ZERO },
        split: request.split,
        stdin: request.stdin.unwrap_or_else(|| usual_stdin(request, launcher)),
        timeout: timeout.map_or(Delay::Never, |timeout| Delay::After(timeout.after)),
        grace: request.grace.unwrap_or(settings.grace()),
        pinned: request.pin,
        expect_quiet: request.expect_quiet,
        may_fail: request.may_fail,
    };
    if let Some(index) = &held_name {
        index.append(&[Entry::Start(id)]).map_err(unusable)?;
    }
    let new_job =
        NewJob::create(&caller.home, spec.clone(), invocation.script).map_err(unusable)?;
    // Before the fork, or the supervisor would keep the name's lock.
    drop(held_name);
    let cannot_fork = || "cannot start a supervisor".into();
    let (new_job, notifier) = match notifier {
        Some(notifier) => {
            let (new_job, pipe) = notifier.fork(new_job).context(ErrorKind::Io, cannot_fork)?;
            (new_job, Some(pipe))
        }
        None => (new_job, None),
    };

    let plan = Plan {
        program,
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
        reports_stages: invocation.may_hide_failure,
        max_log: request.max_log.unwrap_or(settings.max_log()),
        retention: settings.retention(),
    };
    let job = Job { dir: new_job.dir.clone(), spec, state: Default::default() };
    let launched =
        xjob_supervisor::launch(&caller.home, new_job, plan).context(ErrorKind::Io, cannot_fork)?;
    let mut subscription = Subscription::over(job, Some(launched.link), false);
    subscription.refresh()?;
    Ok(Started::New { subscription, relays: launched.relays })
}

/// What the policy judges. What comes from the user's own settings is left out, but for the shell.
fn call(
    request: &StartRequest,
    shell: Option<&str>,
    text: &str,
    cwd: &str,
    variables: &[(OsString, OsString)],
) -> Call {
    let lossy = |text: &OsString| text.to_string_lossy().into_owned();
    let command = match &request.command {
        CommandText::Argv(words) => Command::Argv(words.iter().map(lossy).collect()),
        CommandText::Shell { .. } => Command::Shell(text.into()),
    };
    Call {
        command,
        shell: shell.map(String::from),
        folder: Some(cwd.into()),
        variables: variables.iter().map(|(name, value)| (lossy(name), lossy(value))).collect(),
        helpers: request.notify.iter().chain(&request.conditions.probe).cloned().collect(),
        stops_job: request.name_clash == NameClash::Replace,
    }
}

fn working_folder(caller: &Caller, asked: Option<&Path>) -> Result<PathBuf> {
    let Some(asked) = asked else { return caller.folder().map(Path::to_owned) };
    let checked = asked.canonicalize().and_then(|folder| {
        xjob_sys::files::check_enterable(&folder)?;
        Ok(folder)
    });
    checked.context(ErrorKind::BadFolder, || format!("cannot run in {}", asked.display()))
}

fn watch_tie(pid: Pid) -> Result<ExitWatch> {
    ExitWatch::new(pid).context(ErrorKind::Usage, || format!("cannot tie a job to process {pid}"))
}

/// `surroundings` give the folder and environment to run in.
fn notifier(
    caller: &Caller,
    settings: &Settings,
    request: &StartRequest,
    surroundings: &Program,
) -> Result<Option<Notifier>> {
    let Some(text) = request.notify.as_deref().or(settings.notify()) else { return Ok(None) };
    let mut words =
        Shell::find(settings.shell())?.words_for(text, "--notify")?.into_iter().map(Into::into);
    let command = Program {
        name: words.next().unwrap_or_default(),
        arguments: words.collect(),
        ..surroundings.clone()
    };
    let mut caller = caller.clone();
    caller.is_brief = false;
    let preview = PreviewOptions { size: settings.preview(), excerpt: settings.excerpt() };
    Ok(Some(Notifier { caller, command, preview }))
}

fn usual_stdin(request: &StartRequest, launcher: Launcher) -> Stdin {
    if request.expect_quiet {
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
