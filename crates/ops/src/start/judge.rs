//! The second step of a start: the policy's verdict.

use super::{NameClash, Resolved, prepare};
use crate::caller::Caller;
use crate::gate::requests::{self, Question};
use crate::gate::{self, Asking};
use std::ffi::OsStr;
use xjob_common::recipe::{CommandText, Recipe};
use xjob_common::sandbox::SandboxKind;
use xjob_common::{Error, ErrorKind, Job, Result};
use xjob_policy::{Call, Command, Elsewhere, Mode};
use xjob_settings::Settings;

/// Only [`judge`] makes one, so nothing starts without a verdict.
pub struct Approved<'a> {
    pub(super) resolved: Resolved<'a>,
    /// Explore mode lets it run only where it cannot change the project's source.
    pub(super) source_is_frozen: bool,
}

impl Approved<'_> {
    /// For a start that [has later jobs](super::StartRequest::has_later_jobs).
    pub(crate) fn after(mut self, jobs: Vec<Job>) -> Self {
        self.resolved.after = jobs;
        self
    }
}

pub fn judge(resolved: Resolved, asking: Asking) -> Result<Approved> {
    judge_keeping(resolved, asking, None)
}

/// Approves all or none. An approval is used up only if all may run, so that a person can give
/// several, one after another. `about` says to an error which start it is for.
pub(crate) fn judge_all<'a>(
    all: Vec<Resolved<'a>>,
    asking: Asking,
    about: impl Fn(usize, Error) -> Error,
) -> Result<Vec<Approved<'a>>> {
    let (mut approved, mut approvals, mut unanswered) = (Vec::new(), Vec::new(), Vec::new());
    for (position, resolved) in all.into_iter().enumerate() {
        match judge_keeping(resolved, asking, Some(&mut approvals)) {
            Ok(start) => approved.push(start),
            Err(error) if error.kind == ErrorKind::NeedsApproval => {
                unanswered.push(about(position, error))
            }
            Err(error) => return Err(about(position, error)),
        }
    }
    if let Some((first, others)) = unanswered.split_first() {
        let ids: Vec<&str> = others.iter().flat_map(|error| error.request.as_deref()).collect();
        let mut error = first.clone();
        if !ids.is_empty() {
            error.message += &format!("; other jobs need approval too: {}", ids.join(" "));
        }
        return Err(error);
    }
    approved.first().map_or(Ok(()), |it| requests::use_up(&it.resolved.caller.home, &approvals))?;
    Ok(approved)
}

/// For a job that is running already, and is to run its command again.
pub(crate) fn judge_restart(
    caller: &Caller,
    settings: &Settings,
    asking: Asking,
    job: &Job,
) -> Result<()> {
    let recipe = Recipe::stored(&job.dir)?.unwrap_or_default();
    // A spec has an argument vector as text for bash.
    let is_text = matches!(recipe.command, CommandText::Shell { .. });
    let shell = recipe.shell.as_deref().or(settings.judged_shell()).filter(|_| is_text);
    gate::admit_into(caller, settings, asking, job, || Call {
        shell: shell.filter(|shell| !is_bash(shell)).map(String::from),
        folder: Some(job.spec.cwd.clone()),
        helpers: helpers(&recipe),
        elsewhere: elsewhere(&recipe),
        stops_job: true,
        ..Command::Shell(job.spec.command.clone()).into()
    })
}

fn judge_keeping<'a>(
    resolved: Resolved<'a>,
    asking: Asking,
    approvals: Option<&mut Vec<Question>>,
) -> Result<Approved<'a>> {
    let (Resolved { caller, settings, .. }, demand) = (&resolved, resolved.demand());
    let must_be_contained =
        gate::admit_keeping(caller, settings, asking, demand.reach(), approvals, || {
            call(&resolved)
        })?;
    // A terminal outlasts its first command, however harmless that is.
    let explores = settings.modes().chain(asking.mode).any(|mode| mode == Mode::Explore);
    let is_confined_anyway = demand.kind() != SandboxKind::None || resolved.recipe().term.is_some();
    Ok(Approved { source_is_frozen: must_be_contained || explores && is_confined_anyway, resolved })
}

fn is_bash(shell: &str) -> bool {
    ["bash", "/bin/bash", "/usr/bin/bash"].contains(&shell)
}

fn helpers(recipe: &Recipe) -> Vec<String> {
    recipe.notify.iter().chain(&recipe.conditions.wake_cmd).cloned().collect()
}

fn elsewhere(recipe: &Recipe) -> Option<Elsewhere> {
    let remote = &recipe.remote;
    Some(Elsewhere {
        on: remote.on.as_ref()?.to_string(),
        folder: remote.remote_dir.as_ref().map(|folder| folder.to_string_lossy().into_owned()),
        arguments: remote.on_arg.clone(),
    })
}

fn stops_job(resolved: &Resolved) -> bool {
    let (Resolved { caller, settings, .. }, recipe) = (resolved, resolved.recipe());
    let has_changed_holder = |name| {
        let holder = caller.holder_of(name)?.filter(Job::may_have_processes);
        let Some(holder) = holder else { return Ok(false) };
        let secrets =
            settings.secret_names(&recipe.secret).of_call(&resolved.variables, &resolved.text);
        prepare::work(resolved, &secrets)
            .map(|work| !holder.is_running() || !work.is_that_of(&holder))
    };
    match (resolved.request.name_clash, &recipe.name) {
        (NameClash::KeepOrReplace, Some(name)) => has_changed_holder(name).unwrap_or(true),
        (clash, _) => clash == NameClash::Replace,
    }
}

/// What the policy judges. What comes from the user's own settings is left out, but for the shell.
fn call(resolved: &Resolved) -> Call {
    let (recipe, lossy) = (resolved.recipe(), |text: &OsStr| text.to_string_lossy().into_owned());
    // The user's own shell is what its name says, wherever it is installed.
    let is_users = recipe.shell.is_none() && (recipe.login || recipe.term.is_some());
    let users = resolved
        .shell
        .as_ref()
        .and_then(|shell| shell.path.file_name()?.to_str())
        .filter(|_| is_users);
    let shell = users.or(recipe.shell.as_deref()).or(resolved.settings.judged_shell());
    let mounts = recipe.confinement.mount.iter().map(|mount| {
        format!("--mount {}{}", mount.path.display(), if mount.read_only { ":ro" } else { "" })
    });
    let image = recipe.confinement.image.iter().map(|image| format!("--image {image}"));
    Call {
        command: match &recipe.command {
            CommandText::Argv(words) => {
                Command::Argv(words.iter().map(|word| lossy(word)).collect())
            }
            CommandText::Shell { .. } => Command::Shell(resolved.text.clone()),
        },
        shell: shell.filter(|shell| !is_bash(shell)).map(String::from),
        folder: Some(lossy(resolved.cwd.as_os_str())),
        variables: resolved
            .variables
            .iter()
            .map(|(name, value)| (lossy(name), lossy(value)))
            .chain(recipe.free_port.iter().map(|name| (name.clone(), "0".into())))
            .collect(),
        helpers: helpers(recipe),
        widenings: mounts.chain(image).collect(),
        elsewhere: elsewhere(recipe),
        stops_job: stops_job(resolved),
        secret_names: recipe.secret.clone(),
    }
}
