//! The third step of a start: all that has an effect, short of making the job itself.

use super::environment::{self, Variables};
use super::helper::Helper;
use super::launch::{LaunchSpec, new_plan, new_spec};
use super::name::{self, Claim, Work};
use super::notifier::Notifier;
use super::terminal::{self, Entered};
use super::{Approved, Resolved, command, login, ports, remote, script, stages};
use crate::piped_input::{self, Offer};
use crate::shell::{self, Dialect};
use crate::{hints, wait};
use std::collections::BTreeMap;
use std::time::Duration;
use xjob_common::control::{Checks, Silences};
use xjob_common::directory_key::DirectoryKey;
use xjob_common::draft::{Draft, Reservation};
use xjob_common::ids::Key;
use xjob_common::recipe::{CommandText, Conditions, Recipe, StdinMode};
use xjob_common::remote::driver_program;
use xjob_common::sandbox::Method;
use xjob_common::secrets::SecretNames;
use xjob_common::spec::{Spec, Stdin};
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, Result};
use xjob_report::{Hint, HintKind};
use xjob_sandbox::{Sandbox, Streams, container};
use xjob_settings::Settings;
use xjob_supervisor::{
    Launcher, Plan, ProcessPlan, Program, RemotePlan, Retry, StageReport, Timeout, WorkloadPlan,
};
use xjob_sys::poll::Source;
use xjob_sys::pty::WindowSize;
use xjob_sys::stdio::FileKind;
use xjob_text::Secrets;

const USUAL_RETRY_DELAY: Delay = Delay::seconds(1);
const ONLY_FOR_THE_HOST: [&str; 7] =
    ["PATH", "HOME", "USER", "LANG", "PWD", "XJOB_HOME", "XJOB_OWNER"];

/// How the starting call will attend to the job.
#[derive(Clone, Copy)]
pub struct Attendance {
    pub launcher: Launcher,
    /// A call in the foreground hands the job off after this long.
    pub bg_after: Delay,
    /// The window of the person who watches the job's output.
    pub window: Option<WindowSize>,
}

pub enum Prepared {
    New(Box<LaunchSpec>),
    /// `--reuse` has found this job, and the call is to wait for these conditions itself.
    Reused(Box<(Job, Conditions, Checks)>),
}

pub fn prepare(
    Approved { resolved, source_is_frozen }: Approved,
    attendance: Attendance,
) -> Result<Prepared> {
    let (Resolved { caller, settings, .. }, recipe) = (&resolved, resolved.recipe());
    let secret_names = settings.secret_names(&recipe.secret);
    let sandbox = match (&recipe.remote.on, source_is_frozen) {
        (None, _) => resolved.demand().build(caller, &resolved.cwd, source_is_frozen)?,
        (Some(_), false) => None,
        (Some(_), true) => {
            let message = "not run, since explore mode needs a sandbox, and --on has none";
            return Err(Error::new(ErrorKind::Denied, message));
        }
    };
    let mut program = surroundings(&resolved, sandbox.as_ref(), &secret_names)?;
    let input = Input::of(&resolved, attendance);
    input.refuse_replay(&resolved)?;
    let mut notifier = Notifier::of(caller, settings, recipe, &program)?;
    let invocation = invoke(&resolved, &mut program, sandbox.as_ref(), &secret_names)?;
    let mut secrets = secret_names.of_call(&program.environment, &resolved.text);
    let (destination, far_work) = remote::plan(&resolved, &secrets)?.unzip();
    let driver = far_work.as_ref().map(|_| driver_program()).transpose()?;

    let mut terminal = terminal::enter(&resolved, sandbox.as_ref(), &secret_names)?;
    let confinement = match &terminal {
        Some(terminal) => terminal.shell.spec.sandbox.clone(),
        None => sandbox.as_ref().map(|sandbox| sandbox.confinement.clone()),
    };
    wait::refuse_hidden(&resolved.checks, confinement.as_ref())?;
    let work = work(&resolved, &secrets)?;
    let index = match name::claim(&resolved, &work, confinement.as_ref())? {
        Claim::Reuse(job) => {
            return Ok(Prepared::Reused((*job, recipe.conditions.clone(), resolved.checks).into()));
        }
        Claim::Free(index) => index,
    };
    // Only now, since the job that was replaced may be what kept the terminal busy.
    let part = terminal.as_mut().map(|terminal| terminal.take_turn(&resolved)).transpose()?;

    let timeout = timeout(recipe, settings, &resolved.text, attendance.launcher);
    let queue = resolved.queue()?;
    let reservation =
        Reservation::new(&caller.home).map_err(|error| caller.home.unusable(&error))?;
    let (id, dir) = (reservation.id, caller.home.job(reservation.id));
    let mut spec = Spec {
        name: recipe.name.clone(),
        split: recipe.split,
        stdin: input.stdin,
        timeout: timeout.map_or(Delay::Never, |timeout| Delay::After(timeout.after)),
        grace: recipe.grace.unwrap_or(settings.grace()),
        stop_signal: recipe.stop_signal,
        pinned: recipe.pin,
        expect_quiet: recipe.expect_quiet,
        may_fail: recipe.may_fail,
        terminal: part,
        sandbox: confinement,
        wrapped: resolved.request.wrapped,
        command_hash: work.command_hash,
        variables_hash: work.variables_hash,
        withheld: program.withheld.iter().map(|name| name.to_string_lossy().into()).collect(),
        after: resolved.after.iter().map(Job::id).collect(),
        queue,
        ports: resolved.inherited_ports(),
        // The processes of a container or a terminal are not below the job's supervisor.
        max_memory: (recipe.max_memory.or(settings.max_memory().filter(|_| destination.is_none())))
            .filter(|limit| limit.0 > 0 && terminal.is_none() && !is_container(sandbox.as_ref())),
        stack_depth: resolved.request.stack_depth,
        remote: destination.map(Box::new),
        ..new_spec(caller, settings, id, work.command, work.cwd)?
    };
    spec.parents.extend(spec.host());
    spec.spare.0.extend_from_slice(&recipe.spare);
    // A daemon that is left in a sandbox would serve later jobs with this one's rights.
    spec.spare.0.retain(|_| spec.sandbox.is_none());
    let mut held_ports = None;
    if !recipe.free_port.is_empty() {
        let (own, held) = ports::assign(&caller.home, &spec, &recipe.free_port)?;
        spec.own_port = recipe.free_port.first().and_then(|name| own.get(name).copied());
        spec.ports.extend(own);
        held_ports = Some(held);
    }
    if !spec.ports.is_empty() {
        let Resolved { request, env_files, .. } = &resolved;
        let variables = environment::asked(recipe, &request.values, env_files, &spec.ports)?;
        notifier.iter_mut().for_each(|notifier| notifier.add_variables(&variables));
        program.environment.extend(variables);
        secrets = secret_names.of_call(&program.environment, &resolved.text);
    }
    program.environment.extend(environment::identity(caller, id));
    if let Some(sandbox) = &sandbox {
        program.wrapper = sandbox.wrapper(Some(&dir), &program.cwd, streams(recipe))?;
    }

    let (workload, script) = match (&terminal, driver) {
        (_, Some(driver)) => {
            let plan = RemotePlan { driver, work: far_work.map(Box::new), earlier: None };
            (WorkloadPlan::Remote(plan), None)
        }
        (Some(Entered { shell, .. }), _) => {
            (WorkloadPlan::TerminalCommand(shell.id()), terminal::script(&spec, &resolved))
        }
        (None, None) => {
            let window = recipe.tty.then(|| attendance.window.unwrap_or(WindowSize::UNATTENDED));
            let plan = ProcessPlan {
                window,
                stage_report: invocation.stage_report,
                spools_input: input.is_spooled,
            };
            (WorkloadPlan::Process(plan), invocation.script)
        }
    };
    let mut hints = advice(&resolved, sandbox.as_ref());
    let stored = Some(work.recipe);
    let draft = Draft {
        reservation,
        spec,
        files: Vec::from_iter(script.map(|script| (dir.script(), script))),
    };
    let plan = Plan {
        launcher: attendance.launcher,
        secrets,
        secret_names,
        timeout,
        tie: resolved.request.tie,
        forbidden: sandbox.and_then(|sandbox| sandbox.layout.forbidden()).map(Into::into),
        markers: resolved.markers.clone(),
        checks: resolved.checks.clone(),
        ..plan_of(recipe, workload, program, settings)
    };
    hints.extend(input.hint.into_iter().chain(terminal.and_then(|terminal| terminal.hint)));
    let helper = notifier.map(|notifier| Helper::Notifier(id, Box::new(notifier)));
    Ok(Prepared::New(
        LaunchSpec { draft, recipe: stored, plan, helper, index, ports: held_ports, hints }.into(),
    ))
}

/// The part of a plan that follows from the recipe and the settings alone.
pub(super) fn plan_of(
    recipe: &Recipe,
    workload: WorkloadPlan,
    program: Program,
    settings: &Settings,
) -> Plan {
    // The processes of a remote job cannot be looked at from here.
    let stuck_after = recipe.remote.on.as_ref().map(|_| Delay::Never).or(recipe.stuck_after);
    Plan {
        retry: (recipe.retry.filter(|_| recipe.retries()))
            .map(|retries| Retry::new(retries, recipe.retry_delay.unwrap_or(USUAL_RETRY_DELAY))),
        wake: recipe.conditions.wake.clone(),
        fail_on: recipe.conditions.fail_on.clone(),
        silences: Silences {
            quiet_after: recipe.quiet_after.unwrap_or(settings.quiet_after()),
            stuck_after: stuck_after.unwrap_or(settings.stuck_after()),
        },
        encoding: recipe.encoding.unwrap_or(settings.encoding()),
        max_log: recipe.max_log.unwrap_or(settings.max_log()),
        ..new_plan(workload, program, settings)
    }
}

/// What the call seems to ask for, and will not get.
fn advice(resolved: &Resolved, sandbox: Option<&Sandbox>) -> Vec<Hint> {
    let (recipe, mut all) = (resolved.recipe(), Vec::new());
    if resolved.request.is_shell_call || recipe.remote.on.is_some() {
        return all;
    } else if recipe.term.is_none() && resolved.shell.is_some() && !recipe.is_script_file {
        all.extend(hints::misuse::no_lasting_effect(&resolved.text));
    }
    // Whoever has set an image knows that the limits go with it.
    let limits = resolved.settings.container();
    let set = [
        ("memory", limits.memory.is_some()),
        ("cpus", limits.cpus.is_some()),
        ("pids", limits.pids.is_some()),
    ];
    let ignored =
        set.iter().find(|(_, is_set)| *is_set && limits.image.is_none() && !is_container(sandbox));
    all.extend(ignored.map(|(key, _)| Hint {
        kind: HintKind::LimitIgnored,
        message: format!("the `{key}` setting limits only a container, and this job ran without it; give --sandbox container, or remove the setting"),
    }));
    all
}

/// The folder, the variables and the sandbox of the job, which its probes and `--notify` have too.
fn surroundings(
    resolved: &Resolved,
    sandbox: Option<&Sandbox>,
    secret_names: &SecretNames,
) -> Result<Program> {
    let (Resolved { caller, settings, cwd, variables, .. }, recipe) = (resolved, resolved.recipe());
    let mut own = environment::for_job(caller, settings, recipe, cwd)?;
    let mut program =
        Program { cwd: cwd.clone(), clear_environment: recipe.clean_env, ..Program::default() };
    if let Some(sandbox) = sandbox {
        program.wrapper = sandbox.wrapper(None, cwd, Streams::Split)?;
        program.withheld = environment::withheld(secret_names, &own, variables);
    }
    if is_container(sandbox) {
        if recipe.login || resolved.text.len() > shell::LONGEST_ARGUMENT {
            return Err(Error::usage(
                "in a container there is no --login, and a command has at most 100 KiB",
            ));
        }
        // The caller's variables stay outside in any case, and the engine needs them.
        program.clear_environment = false;
        let withheld = std::mem::take(&mut program.withheld);
        own.retain(|(name, _)| {
            !ONLY_FOR_THE_HOST.iter().any(|host| name == host) && !withheld.contains(name)
        });
        let places = [("PROJECT_PATH", container::WORKSPACE), ("SHARED_PATH", container::SHARED)];
        own.extend(places.map(|(name, path)| (name.into(), path.into())));
    }
    program.environment = [own, variables.clone()].concat();
    Ok(program)
}

fn is_container(sandbox: Option<&Sandbox>) -> bool {
    sandbox.is_some_and(|sandbox| sandbox.confinement.method == Method::Container)
}

#[derive(Default)]
struct Invocation {
    /// Shell text that must be stored in the job's folder.
    script: Option<Vec<u8>>,
    stage_report: Option<StageReport>,
}

/// Sets the program's name and arguments. A terminal's command has none, since its shell runs it.
fn invoke(
    resolved: &Resolved,
    program: &mut Program,
    sandbox: Option<&Sandbox>,
    secret_names: &SecretNames,
) -> Result<Invocation> {
    let (recipe, settings) = (resolved.recipe(), resolved.settings);
    let Some(mut shell) = resolved.shell.clone().filter(|_| recipe.term.is_none()) else {
        let mut words =
            recipe.command.words().filter(|_| recipe.term.is_none()).map(|word| word.0.clone());
        (program.name, program.arguments) = (words.next().unwrap_or_default(), words.collect());
        return Ok(Invocation::default());
    };
    shell.may_prompt = recipe.tty;
    let (mut text, parameters) = match &recipe.command {
        CommandText::Shell { text, parameters } => {
            (text.as_encoded_bytes().to_vec(), &parameters[..])
        }
        CommandText::Argv(words) => (shell.join(words), &[][..]),
    };
    if is_container(sandbox) {
        shell.path = shell.path.file_name().unwrap_or_default().into();
    }

    let mut definitions = Vec::new();
    if recipe.login {
        let profile = login::read_profile(&shell, program, settings.shell_start_timeout())?;
        let stronger = environment::unattended(recipe).chain(resolved.variables.iter().cloned());
        program.environment.extend(profile.variables.into_iter().chain(stronger));
        definitions = profile.definitions;
        if sandbox.is_some() {
            program.withheld =
                environment::withheld(secret_names, &program.environment, &resolved.variables);
        }
    }
    let (mut options, mut stage_report) = (recipe.shell_options.clone(), None);
    // A script runs from the text that was judged, since its file may change once the call returns.
    let reads_file = !recipe.login
        && sandbox.is_none()
        && script::asks_for_its_file(shell.dialect, &resolved.text)
        && script::is_on_disk(recipe, &resolved.cwd);
    // The setting is for the shells that have the option.
    let has_pipefail = !cfg!(windows) || !shell.dialect.is_of_windows();
    if recipe.pipefail || settings.pipefail() && has_pipefail {
        options.extend(["-o".into(), "pipefail".into()]);
    } else if !is_container(sandbox)
        && !reads_file
        && let Some((report, line)) = stages::for_job(&shell, &resolved.text, recipe.login)
    {
        stage_report = Some(report);
        text.extend(line.bytes());
    }
    if recipe.is_script_file && shell.dialect == Dialect::Bash {
        // bash lets text set this array only if the name came from its environment.
        program.environment.push(("BASH_SOURCE".into(), "".into()));
        text.splice(..0, *br#"BASH_SOURCE=("$0"); "#);
    }
    // fish has no `$0`, and would take the name for the first argument.
    let drops_name = recipe.is_script_file && !reads_file && shell.dialect == Dialect::Fish;
    let (text, parameters) = ((!reads_file).then_some(text), parameters.get(drops_name.into()..));
    let script =
        shell.invoke(program, definitions, text, &options, parameters.unwrap_or_default())?;
    Ok(Invocation { script, stage_report })
}

pub(super) fn work(resolved: &Resolved, secrets: &Secrets) -> Result<Work> {
    let home = &resolved.caller.home;
    let hash = |values: Key| {
        DirectoryKey::of(home).map(|key| key.hash(values)).map_err(|it| home.unusable(&it))
    };
    let command = command::as_text(&resolved.recipe().command.masked(secrets));
    Ok(Work {
        command_hash: (command != resolved.text)
            .then(|| hash(Key::of(&[&resolved.text])))
            .transpose()?,
        variables_hash: key_of(&[&resolved.variables[..], &place(resolved.recipe())].concat())
            .map(hash)
            .transpose()?,
        cwd: resolved.cwd.to_string_lossy().into_owned(),
        recipe: stored(resolved).masked(secrets),
        command,
    })
}

/// Where a remote job runs, as variables whose names none can have. So a pass on one machine closes no
/// failure on another.
fn place(recipe: &Recipe) -> Variables {
    let Some(on) = &recipe.remote.on else { return Vec::new() };
    let folder = recipe.remote.remote_dir.clone().unwrap_or_default().0;
    let image = recipe.confinement.image.clone().unwrap_or_default();
    vec![
        ("=on".into(), on.to_string().into()),
        ("=in".into(), folder),
        ("=image".into(), image.into()),
    ]
}

/// It depends only on what the job gets: not on the order, nor on a value that a later one replaces.
fn key_of(variables: &Variables) -> Option<Key> {
    let in_force: BTreeMap<_, _> = variables.iter().map(|(name, value)| (name, value)).collect();
    let parts = in_force
        .iter()
        .flat_map(|(name, value)| [name.as_encoded_bytes(), value.as_encoded_bytes()]);
    (!variables.is_empty()).then(|| Key::of_bytes(parts))
}

/// The recipe with paths that mean the same from any folder.
fn stored(resolved: &Resolved) -> Recipe {
    let mut recipe = resolved.recipe().clone();
    if recipe.term.is_none() || recipe.cwd.is_some() {
        recipe.cwd = Some(resolved.cwd.as_path().into());
    }
    // Later, `last` would mean another job.
    if recipe.after.iter().any(|word| word == "last") {
        recipe.after = resolved.after.iter().map(|job| job.id().to_string()).collect();
    }
    if let Ok(folder) = resolved.caller.folder() {
        let files = recipe.env_file.iter_mut().filter(|file| file.0 != "-");
        files.for_each(|file| *file = folder.join(file.as_path()).into());
        recipe.confinement.mount.iter_mut().for_each(|mount| {
            mount.path = folder.join(&mount.path).to_string_lossy().into_owned().into();
        });
    }
    recipe
}

fn streams(recipe: &Recipe) -> Streams {
    match (recipe.has_pty(), recipe.split) {
        (true, _) => Streams::Pty,
        (false, true) => Streams::Split,
        (false, false) => Streams::Merged,
    }
}

/// What becomes of the call's stdin.
struct Input {
    stdin: Stdin,
    is_spooled: bool,
    hint: Option<Hint>,
}

impl Input {
    /// A second attempt would take an empty pipe for the whole input.
    fn refuse_replay(&self, resolved: &Resolved) -> Result<()> {
        let recipe = resolved.recipe();
        let is_piped = |source: Source| {
            matches!(source.kind(), FileKind::Pipe | FileKind::Socket)
                && (recipe.stdin.is_some() || piped_input::offer(source) == Offer::ForThisCall)
        };
        let is_replayed = recipe.retries() && self.stdin == Stdin::Inherited;
        match is_replayed && (self.is_spooled || resolved.request.stdin.is_some_and(is_piped)) {
            true => Err(Error::usage(
                "--retry cannot read piped input again; redirect a file, pipe it in inside the command, or give --stdin null",
            )),
            false => Ok(()),
        }
    }

    fn of(resolved: &Resolved, Attendance { launcher, bg_after, .. }: Attendance) -> Self {
        let (recipe, just) =
            (resolved.recipe(), |stdin| Self { stdin, is_spooled: false, hint: None });
        let is_remote = recipe.remote.on.is_some();
        let otherwise = if recipe.expect_quiet && !is_remote { Stdin::Open } else { Stdin::Null };
        // A job is in another session, where reading the caller's terminal would steal its keys.
        let source =
            match (recipe.stdin, resolved.request.stdin.filter(|source| !source.is_terminal())) {
                _ if recipe.has_pty() => return just(Stdin::Pty),
                (Some(StdinMode::Null), _) => return just(Stdin::Null),
                (Some(StdinMode::Open), _) => return just(Stdin::Open),
                (_, None) => return just(otherwise),
                (_, Some(source)) => source,
            };
        let inherits = recipe.stdin.is_some()
            || launcher.is_foreground() && !recipe.expect_quiet && !is_remote;
        let may_leave =
            !launcher.is_foreground() || bg_after != Delay::Never || !recipe.conditions.is_empty();
        match if inherits && !may_leave { Offer::Nothing } else { piped_input::offer(source) } {
            Offer::ForThisCall => {
                Self { is_spooled: source.kind() != FileKind::Regular, ..just(Stdin::Inherited) }
            }
            _ if inherits => just(Stdin::Inherited),
            Offer::Nothing => just(otherwise),
            Offer::Shared => {
                let message = if is_remote {
                    "a job on another machine does not get the input that is waiting on stdin; --stdin null says that this is meant"
                } else {
                    "the job does not get the input that is waiting on stdin, since the caller can read that too; --stdin inherit passes it on, and --stdin null leaves it"
                };
                Self {
                    hint: Some(Hint { kind: HintKind::InputIgnored, message: message.into() }),
                    ..just(otherwise)
                }
            }
        }
    }
}

fn timeout(
    recipe: &Recipe,
    settings: &Settings,
    command: &str,
    launcher: Launcher,
) -> Option<Timeout> {
    let is_exempt = || settings.timeout_exempt().iter().any(|words| starts_with(command, words));
    let by_setting = || (launcher.is_foreground() && !is_exempt()).then(|| settings.timeout());
    let after =
        recipe.timeout.or_else(by_setting)?.duration().filter(|after| *after != Duration::ZERO)?;
    Some(Timeout { after, foreground_only: recipe.timeout.is_none() })
}

fn starts_with(command: &str, prefix: &str) -> bool {
    let mut words = command.split_whitespace();
    !prefix.trim().is_empty() && prefix.split_whitespace().all(|word| words.next() == Some(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn key(variables: &[(&str, &str)]) -> Option<Key> {
        key_of(&variables.iter().map(|(name, value)| (name.into(), value.into())).collect())
    }

    #[test]
    fn variables_are_the_same_if_the_job_would_get_the_same() {
        let both = key(&[("A", "1"), ("B", "2")]);
        assert_eq!(both, key(&[("B", "2"), ("A", "0"), ("A", "1")]));
        assert_ne!(both, key(&[("A", "2"), ("B", "1")]));
        assert_ne!(key(&[("A", "B1")]), key(&[("AB", "1")]));
        assert_eq!(key(&[]), None);
    }
}
