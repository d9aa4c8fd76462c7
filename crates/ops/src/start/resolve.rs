//! The first step of a start: everything that can be refused without changing anything.

use super::env_file::EnvFile;
use super::environment::{self, Variables};
use super::{NameClash, command, ordering, remote, script};
use crate::caller::Caller;
use crate::sandbox::Demand;
use crate::shell::Shell;
use crate::{terminals, wait};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use xjob_common::control::Checks;
use xjob_common::recipe::{CommandText, Recipe, StdinMode};
use xjob_common::sandbox::SandboxKind;
use xjob_common::spec::Ports;
use xjob_common::units::Size;
use xjob_common::word::Word;
use xjob_common::{Context, Error, ErrorKind, Job, Result};
use xjob_settings::Settings;
use xjob_sys::poll::Source;
use xjob_sys::process::ExitWatch;
use xjob_sys::{Pid, Signal};
use xjob_text::Markers;

/// A recipe, and what holds for this one start of it.
#[derive(Default)]
pub struct StartRequest {
    pub recipe: Recipe,
    /// A value for each of the recipe's `variable_names`. One with none has the caller's.
    pub values: Vec<Option<OsString>>,
    pub name_clash: NameClash,
    /// The job is stopped when this process ends.
    pub tie: Option<Pid>,
    /// It runs in the place of the agent's own shell, as through a hook or the MCP server.
    pub wrapped: bool,
    /// A program such as make is using xrun as its shell, and wants no advice on its text.
    pub is_shell_call: bool,
    /// This process's stdin, if the job may have it.
    pub stdin: Option<Source<'static>>,
    /// Set for a job of the project's stack.
    pub stack_depth: Option<usize>,
    /// The jobs that it waits for have yet to be made, and will be given to [`Approved::after`].
    ///
    /// [`Approved::after`]: super::Approved::after
    pub has_later_jobs: bool,
}

/// A request with its folder, shell and variables worked out. Nothing has run, or been written.
pub struct Resolved<'a> {
    pub(super) caller: &'a Caller,
    pub(super) settings: &'a Settings,
    pub(super) request: StartRequest,
    /// The command as shell text.
    pub(super) text: String,
    pub(super) cwd: PathBuf,
    /// The variables that the call asks for, before any port has been assigned.
    pub(super) variables: Variables,
    pub(super) env_files: Vec<EnvFile>,
    /// Absent when the command needs none on this machine.
    pub(super) shell: Option<Shell>,
    /// Where its terminal stands, if that is open.
    pub(super) terminal_cwd: Option<String>,
    pub(super) markers: Option<Markers>,
    pub(super) checks: Checks,
    pub(super) after: Vec<Job>,
}

impl Resolved<'_> {
    pub(super) fn recipe(&self) -> &Recipe {
        &self.request.recipe
    }

    pub(super) fn demand(&self) -> Demand<'_> {
        Demand { request: &self.recipe().confinement, settings: self.settings }
    }
}

pub fn resolve<'a>(
    caller: &'a Caller,
    settings: &'a Settings,
    request: StartRequest,
) -> Result<Resolved<'a>> {
    let recipe = &request.recipe;
    remote::check(&request, settings)?;
    refuse_contradictions(&request, settings)?;
    let terminal = recipe.term.as_ref().map(|name| caller.open_terminal(name)).transpose()?;
    let terminal = terminal.flatten().as_ref().and_then(terminals::part_of);
    let cwd = match (&recipe.cwd, &terminal) {
        (Some(asked), _) => enterable(asked.as_path())?,
        (None, Some(terminal)) => terminal.cwd.clone().into(),
        (None, None) => caller.folder()?.to_owned(),
    };

    let (named, usual) = (recipe.shell.as_deref(), recipe.shell.as_deref().or(settings.shell()));
    let is_powershells = |file: &Word| script::has_ending(file.as_path(), &["ps1"]);
    let shell = match (&terminal, &recipe.command) {
        (Some(terminal), _) => Some(same_shell(&terminal.shell, named)?),
        // It need not be installed here.
        _ if recipe.remote.on.is_some() => None,
        _ if recipe.term.is_some() => Some(Shell::interactive(named)?),
        _ if recipe.login => Some(Shell::of_user(named)?),
        (_, CommandText::Shell { .. }) => Some(Shell::find(usual)?),
        // Windows cannot start such a script by itself.
        (_, CommandText::Argv(words))
            if cfg!(windows) && words.first().is_some_and(is_powershells) =>
        {
            Some(Shell::find(None)?)
        }
        (_, CommandText::Argv(_)) => None,
    };
    let env_files = recipe.env_file.iter().map(|file| EnvFile::read(file.as_path(), request.stdin));
    let env_files = env_files.collect::<Result<Vec<_>>>()?;
    let variables = environment::asked(recipe, &request.values, &env_files, &Ports::new())?;
    command::check(&recipe.command)?;
    let (markers, checks) =
        (recipe.conditions.markers()?, wait::checks(&recipe.conditions, usual)?);
    wait::refuse_remote(&checks, recipe.remote.on.is_some())?;
    if let Some(pid) = request.tie {
        ExitWatch::new(pid)
            .context(ErrorKind::Usage, || format!("cannot tie a job to process {pid}"))?;
    }
    let after =
        if request.has_later_jobs { Vec::new() } else { ordering::awaited(caller, recipe, &cwd)? };
    let (text, terminal_cwd) =
        (command::as_text(&recipe.command), terminal.map(|terminal| terminal.cwd));
    Ok(Resolved {
        caller,
        settings,
        request,
        text,
        cwd,
        variables,
        env_files,
        shell,
        terminal_cwd,
        markers,
        checks,
        after,
    })
}

fn refuse_contradictions(request: &StartRequest, settings: &Settings) -> Result<()> {
    let recipe = &request.recipe;
    let has_parameters =
        matches!(&recipe.command, CommandText::Shell { parameters, .. } if !parameters.is_empty());
    let has_variables =
        recipe.clean_env || !recipe.env_file.is_empty() || !recipe.variable_names.is_empty();
    let sandbox = Demand { request: &recipe.confinement, settings }.kind();
    let is_in_container = || sandbox == SandboxKind::Container;
    let needs_own_process = !(recipe.after.is_empty() && recipe.free_port.is_empty())
        || recipe.queue.is_some()
        || recipe.retry.is_some()
        || recipe.max_memory.is_some();
    let is_set_twice = |name: &String| {
        recipe.variable_names.iter().any(|other| other.0 == **name)
            || recipe.free_port.iter().filter(|other| *other == name).count() > 1
    };

    Err(Error::usage(if recipe.secret.iter().any(|name| name.contains('=')) {
        "--secret takes a variable's NAME; give its value with --env"
    } else if cfg!(windows) && recipe.term.is_some() {
        "Windows has no named terminals; use --tty for one command, or WSL"
    } else if cfg!(windows) && recipe.login {
        "Windows has no --login; read the profile in the command, as with `. $PROFILE`"
    } else if cfg!(windows) && recipe.stop_signal == Some(Signal::KILL) {
        "on Windows a stop begins with Ctrl-C; --grace 0 ends the job at once"
    } else if recipe.has_pty() && (recipe.split || recipe.stdin.is_some()) {
        "on a terminal, stdin, stdout and stderr are all that terminal; drop --split and --stdin"
    } else if recipe.stdin == Some(StdinMode::Inherit)
        && request.stdin.is_none_or(Source::is_terminal)
    {
        "a job cannot inherit a terminal as its stdin; pipe the input in, or use --tty"
    } else if recipe.term.is_some() && (has_variables || recipe.pipefail || has_parameters) {
        "a named terminal keeps its own variables and options; set them in the command, as with `export`"
    } else if recipe.term.is_some() && is_in_container() {
        "a named terminal cannot be in a container; use --tty there, or --sandbox os"
    } else if recipe.stop_signal.is_some() && (recipe.term.is_some() || is_in_container()) {
        "--stop-signal works neither in a named terminal nor in a container; use `xstop --signal` there"
    } else if !recipe.spare.is_empty() && (recipe.term.is_some() || sandbox != SandboxKind::None) {
        "--spare works neither in a named terminal nor in a sandbox; start the daemon as a job of its own"
    } else if recipe.term.is_some() && needs_own_process {
        "--after, --queue, --retry, --free-port and --max-memory do not work in a named terminal; drop --term"
    } else if is_in_container() && (recipe.max_memory.is_some() || !recipe.free_port.is_empty()) {
        "--max-memory and --free-port cannot see into a container; use --memory and --publish"
    } else if recipe.retry_delay.is_some() && recipe.retry.is_none() {
        "--retry-delay needs --retry"
    } else if recipe.max_memory == Some(Size(0)) {
        "no job can run within a --max-memory of 0; give a size such as 2G"
    } else if recipe.free_port.iter().any(is_set_twice) {
        "--free-port sets a variable that --env or another --free-port sets too; drop one"
    } else {
        return Ok(());
    }))
}

fn enterable(asked: &Path) -> Result<PathBuf> {
    let checked = xjob_sys::files::canonical(asked).and_then(|folder| {
        xjob_sys::files::check_enterable(&folder)?;
        Ok(folder)
    });
    checked.context(ErrorKind::BadFolder, || format!("cannot run in {}", asked.display()))
}

fn same_shell(running: &str, named: Option<&str>) -> Result<Shell> {
    let shell = Shell::at(running.into());
    match named.map(|name| Shell::find(Some(name))).transpose()? {
        Some(other) if other.dialect != shell.dialect => Err(Error::usage(format!(
            "that terminal runs {running}; use another, or close it with `xstop --term`"
        ))),
        _ => Ok(shell),
    }
}
