//! What a start with `--on` has of its own: the options that an engine cannot honour, how the engine
//! is reached, and what travels to it.

use super::environment::Variables;
use super::resolve::{Resolved, StartRequest};
use crate::piped_input::{self, Offer};
use crate::sandbox::Demand;
use crate::shell::{LONGEST_ARGUMENT, Shell};
use std::path::{Path, PathBuf};
use xjob_common::directory_key::DirectoryKey;
use xjob_common::home::{user_folders, variable};
use xjob_common::recipe::{CommandText, Recipe, StdinMode, variable_name};
use xjob_common::remote::fingerprints::Fingerprinter;
use xjob_common::remote::protocol::Work;
use xjob_common::remote::{Destination, EngineKind, NamedSignal, RemoteRequest, Target};
use xjob_common::sandbox::{SandboxKind, SandboxRequest};
use xjob_common::secrets::assignments;
use xjob_common::word::Word;
use xjob_common::{Error, ErrorKind, Result};
use xjob_settings::Settings;
use xjob_supervisor::{Program, find_program};
use xjob_sys::files::canonical;
use xjob_text::Secrets;

/// Refuses whatever the call's engine cannot honour, or needs and has not been given.
pub(super) fn check(request: &StartRequest, settings: &Settings) -> Result<()> {
    let (recipe, limits) = (&request.recipe, &request.recipe.confinement);
    let RemoteRequest { on, remote_dir, gpus, on_arg } = &recipe.remote;
    let Some(Target { engine, .. }) = on else {
        return match remote_dir.is_some() || gpus.is_some() || !on_arg.is_empty() {
            true => Err(Error::usage("--remote-dir, --gpus and --on-arg need --on")),
            false => Ok(()),
        };
    };
    if settings.demands_sandbox() {
        let message = "not run, since the settings demand a sandbox, and --on has none";
        return Err(Error::new(ErrorKind::NoSandbox, message));
    }
    let (is_ssh, is_kube) = (*engine == EngineKind::Ssh, *engine == EngineKind::Kube);
    let has_sandbox = Demand { request: limits, settings }.kind() != SandboxKind::None
        || !limits.mount.is_empty()
        || !limits.publish.is_empty()
        || limits.pids.is_some();
    let has_input = || match recipe.stdin {
        Some(mode) => mode != StdinMode::Null,
        None => request.stdin.is_some_and(|it| piped_input::offer(it) == Offer::ForThisCall),
    };
    let needs_xjob = recipe.login
        || recipe.clean_env
        || !recipe.spare.is_empty()
        || recipe.stuck_after.is_some();
    Err(Error::usage(if cfg!(windows) {
        "Windows has no --on; use WSL"
    } else if has_sandbox {
        "--sandbox, --net, --mount, --publish and --pids do not work with --on; drop them"
    } else if recipe.has_pty() || has_input() {
        "a job on another machine has no terminal and gets no input; put the input in a file there, or give --stdin null"
    } else if !recipe.free_port.is_empty() {
        "--free-port cannot tell which ports are free on another machine; give one with --env"
    } else if is_ssh && (limits.cpus.is_some() || limits.memory.is_some() || gpus.is_some()) {
        "ssh takes no requests for --cpus, --memory or --gpus; --max-memory limits a job there"
    } else if !is_ssh && recipe.max_memory.is_some() {
        "--max-memory cannot see into Slurm or Kubernetes; use --memory"
    } else if !is_ssh && needs_xjob {
        "--login, --clean-env, --spare and --stuck-after need an xjob on the far side, as over ssh; drop them"
    } else if !is_ssh && recipe.stop_signal.is_some_and(|it| !NamedSignal(it).spares_wrapper()) {
        "on Slurm and Kubernetes, --stop-signal is HUP, INT, QUIT, TERM, USR1 or USR2"
    } else if is_kube && recipe.split {
        "Kubernetes keeps stdout and stderr in one log; drop --split"
    } else if is_kube && limits.image.is_none() {
        "--on kube needs an --image"
    } else if !is_kube && limits.image.is_some() {
        "--image needs --on kube, or --sandbox container"
    } else if remote_dir.as_ref().is_some_and(|folder| folder.is_empty()) {
        "--remote-dir takes a folder's path"
    } else {
        return Ok(());
    }))
}

/// How this call reaches the engine, with none of the job's own fingerprints.
pub fn destination(on: &Target, arguments: &[String], settings: &Settings) -> Result<Destination> {
    let own = |name: &&str| (name.to_string(), variable(name).map(Word));
    let usual = || {
        let folders = user_folders()?;
        Some(folders.state_dir().unwrap_or(folders.data_local_dir()).join("slurm"))
    };
    let slurm_dir = || {
        let folder = settings.slurm_dir().map(PathBuf::from).or_else(usual);
        let message =
            "the slurm_dir setting must be the absolute path of a folder that the nodes share";
        let folder = folder.filter(|folder| folder.is_absolute());
        folder.map(Word::from).ok_or_else(|| Error::new(ErrorKind::BadSettings, message))
    };
    Ok(Destination {
        on: on.clone(),
        arguments: arguments.into(),
        client_variables: on.engine.client_variables().iter().map(own).collect(),
        slurm_dir: (on.engine == EngineKind::Slurm).then(slurm_dir).transpose()?,
        fingerprints: Vec::new(),
    })
}

/// Gives the path of each of the engine's clients.
pub fn find_clients(engine: EngineKind) -> Result<Vec<PathBuf>> {
    let find = |client: &&str| {
        find_program(client.as_ref(), variable("PATH").as_deref(), Path::new("")).ok_or_else(|| {
            let engine = engine.word();
            Error::usage(format!(
                "--on {engine} needs `{client}`, which is not on PATH; install it"
            ))
        })
    };
    engine.clients().iter().map(find).collect()
}

/// `None` for a local job. `secrets` are all that the call has.
pub(super) fn plan(resolved: &Resolved, secrets: &Secrets) -> Result<Option<(Destination, Work)>> {
    let (Resolved { caller, settings, variables, .. }, recipe) = (resolved, resolved.recipe());
    let Some(on) = &recipe.remote.on else { return Ok(None) };
    if recipe.remote.on_arg.iter().any(|argument| secrets.mask(argument) != *argument) {
        return Err(Error::usage(
            "--on-arg is stored and shown, so it cannot hold a secret; put that in the client's own settings",
        ));
    }
    find_clients(on.engine)?;
    let mut destination = destination(on, &recipe.remote.on_arg, settings)?;

    let names = settings.secret_names(&recipe.secret);
    let mut sent = names.values_in(variables.iter().cloned().chain(assignments(&resolved.text)));
    let values = variables.iter().map(|(_, value)| value.as_encoded_bytes());
    for text in values.chain(recipe.command.words().map(|word| word.as_encoded_bytes())) {
        secrets.found_in(text).for_each(|secret| sent.add(secret));
    }
    if !sent.is_empty() {
        let key = DirectoryKey::of(&caller.home).map_err(|error| caller.home.unusable(&error))?;
        let fingerprinter = Fingerprinter::new(key);
        destination.fingerprints = sent.lines().iter().map(|it| fingerprinter.of(it)).collect();
    }
    Ok(Some((destination, work(on.engine, recipe, &resolved.cwd, variables, settings)?)))
}

pub(super) fn work(
    engine: EngineKind,
    recipe: &Recipe,
    cwd: &Path,
    variables: &Variables,
    settings: &Settings,
) -> Result<Work> {
    let SandboxRequest { image, memory, cpus, .. } = recipe.confinement.clone();
    let far = Recipe {
        command: recipe.command.clone(),
        shell_options: recipe.shell_options.clone(),
        is_script_file: recipe.is_script_file,
        secret: recipe.secret.clone(),
        clean_env: recipe.clean_env,
        shell: recipe.shell.clone().or(settings.shell().map(String::from)),
        pipefail: recipe.pipefail || settings.pipefail(),
        timeout: recipe.timeout,
        grace: recipe.grace.or(Some(settings.grace())),
        spare: recipe.spare.clone(),
        split: recipe.split,
        max_log: recipe.max_log.or(Some(settings.max_log())),
        expect_quiet: recipe.expect_quiet,
        quiet_after: recipe.quiet_after.or(Some(settings.quiet_after())),
        stuck_after: recipe.stuck_after.or(Some(settings.stuck_after())),
        login: recipe.login,
        max_memory: recipe.max_memory,
        confinement: SandboxRequest { image, memory, cpus, ..SandboxRequest::default() },
        remote: RemoteRequest { gpus: recipe.remote.gpus, ..RemoteRequest::default() },
        ..Recipe::default()
    };
    let words = if engine == EngineKind::Ssh { Vec::new() } else { words(&far, variables)? };
    Ok(Work {
        words,
        prefers_bash: far.shell.is_none() && matches!(far.command, CommandText::Shell { .. }),
        variables: variables.iter().map(|(name, value)| (name.into(), value.into())).collect(),
        folder: folder(engine, cwd, recipe.remote.remote_dir.as_ref()),
        recipe: far,
    })
}

/// The words for a machine that has only `sh` to start them, and to set the variables.
fn words(recipe: &Recipe, variables: &Variables) -> Result<Vec<Word>> {
    let is_settable =
        |name: &std::ffi::OsStr| name.to_str().is_some_and(|it| variable_name(it).is_ok());
    let words: Vec<Word> = match &recipe.command {
        CommandText::Argv(words) => words.clone(),
        CommandText::Shell { text, .. } if text.len() > LONGEST_ARGUMENT => {
            return Err(Error::usage(
                "on Slurm and Kubernetes a command has at most 100 KiB; put it in a file there",
            ));
        }
        CommandText::Shell { text, parameters } => {
            let shell = Shell::at(recipe.shell.as_deref().unwrap_or("sh").into());
            let (mut program, mut options) = (Program::default(), recipe.shell_options.clone());
            options.extend(
                ["-o", "pipefail"].map(String::from).into_iter().filter(|_| recipe.pipefail),
            );
            let text = Some(text.as_encoded_bytes().into());
            shell.invoke(&mut program, Vec::new(), text, &options, parameters)?;
            [program.name].into_iter().chain(program.arguments).map(Word).collect()
        }
    };
    Err(Error::usage(if !variables.iter().all(|(name, _)| is_settable(name)) {
        "on Slurm and Kubernetes a variable's name has only letters, digits and _; rename it"
    } else if words.first().is_some_and(|program| program.as_encoded_bytes().starts_with(b"-")) {
        "on Slurm and Kubernetes a program's name cannot begin with -; give its path"
    } else {
        return Ok(words);
    }))
}

/// The job's folder on the far side, given its folder here and any `--remote-dir`.
pub fn folder(engine: EngineKind, cwd: &Path, asked: Option<&Word>) -> Word {
    let (home, asked) = (xjob_sys::user::home(), asked.map(Word::as_path));
    let in_home = asked.and_then(|folder| folder.strip_prefix("~").ok());
    let folder = match (engine, asked) {
        (EngineKind::Ssh, Some(asked)) => in_home.unwrap_or(asked).into(),
        (EngineKind::Ssh, None) => {
            // With `/` for a home, every path would be under it.
            let home =
                home.and_then(|home| canonical(&home).ok()).filter(|it| it.parent().is_some());
            home.and_then(|home| cwd.strip_prefix(home).ok()).unwrap_or(cwd).into()
        }
        (EngineKind::Slurm, Some(asked)) => match home.zip(in_home) {
            Some((home, rest)) => home.join(rest),
            None => cwd.join(asked),
        },
        (EngineKind::Slurm, None) => cwd.into(),
        (EngineKind::Kube, asked) => asked.map(PathBuf::from).unwrap_or_default(),
    };
    Word::from(folder)
}
