//! The second step of a start: the policy's verdict.

use super::{NameClash, Resolved};
use crate::gate::{self, Asking};
use std::ffi::OsStr;
use xjob_common::Result;
use xjob_common::recipe::CommandText;
use xjob_common::sandbox::SandboxKind;
use xjob_policy::{Call, Command, Mode};

/// Only [`judge`] makes one, so nothing starts without a verdict.
pub struct Approved<'a> {
    pub(super) resolved: Resolved<'a>,
    /// Explore mode lets it run only where it cannot change the project's source.
    pub(super) source_is_frozen: bool,
}

pub fn judge(resolved: Resolved, asking: Asking) -> Result<Approved> {
    let (settings, demand) = (resolved.settings, resolved.demand());
    let must_be_contained =
        gate::admit(resolved.caller, settings, asking, demand.reach(), || call(&resolved))?;
    // A terminal outlasts its first command, however harmless that is.
    let explores = settings.modes().chain(asking.mode).any(|mode| mode == Mode::Explore);
    let is_confined_anyway = demand.kind() != SandboxKind::None || resolved.recipe().term.is_some();
    Ok(Approved { source_is_frozen: must_be_contained || explores && is_confined_anyway, resolved })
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
    let shell = users.or(recipe.shell.as_deref()).or(resolved.settings.shell());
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
        shell: shell
            .filter(|shell| !["bash", "/bin/bash", "/usr/bin/bash"].contains(shell))
            .map(String::from),
        folder: Some(lossy(resolved.cwd.as_os_str())),
        variables: resolved
            .variables
            .iter()
            .map(|(name, value)| (lossy(name), lossy(value)))
            .collect(),
        helpers: recipe.notify.iter().chain(&recipe.conditions.wake_cmd).cloned().collect(),
        widenings: mounts.chain(image).collect(),
        stops_job: resolved.request.name_clash == NameClash::Replace,
        secret_names: recipe.secret.clone(),
    }
}
