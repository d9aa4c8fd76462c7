//! The variables that a job gets on top of the caller's. None of their values is ever stored.

use super::editors;
use super::env_file::EnvFile;
use crate::caller::Caller;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use xjob_common::home::variable;
use xjob_common::recipe::Recipe;
use xjob_common::secrets::SecretNames;
use xjob_common::spec::Ports;
use xjob_common::{Error, JobDir, JobId, Result};
use xjob_settings::{Settings, parse_assignment};

pub(super) type Variables = Vec<(OsString, OsString)>;

/// Without some of Windows's, a program can neither open a socket nor find another.
const KEPT_WHEN_CLEAN: &str = cfg_select! {
    windows => "PATH PATHEXT SystemRoot SystemDrive windir ComSpec TEMP TMP USERPROFILE USERNAME APPDATA LOCALAPPDATA",
    _ => "PATH HOME USER LANG",
};

/// So that nothing waits on a screen that nobody sees, and output comes as it is written.
pub const UNATTENDED: [(&str, &str); 5] = [
    ("PAGER", "cat"),
    ("GIT_PAGER", "cat"),
    ("GH_PAGER", "cat"),
    ("GIT_TERMINAL_PROMPT", "0"),
    ("PYTHONUNBUFFERED", "1"),
];

const PYTHON_ENCODING: &str = "PYTHONIOENCODING";

/// The variables that the call asks for, which win over all others. Weakest first. `values` has an
/// entry for each of the recipe's names; a name with no value has the caller's.
pub(super) fn asked(
    recipe: &Recipe,
    values: &[Option<OsString>],
    files: &[EnvFile],
    ports: &Ports,
) -> Result<Variables> {
    let from_files = files.iter().map(|file| file.variables(ports));
    let mut all = from_files.collect::<Result<Vec<_>>>()?.concat();
    for (position, name) in recipe.variable_names.iter().enumerate() {
        let value = values.get(position).cloned().flatten().or_else(|| std::env::var_os(&**name));
        all.push((name.0.clone(), value.ok_or_else(|| unset(name))?));
    }
    all.extend(ports.iter().map(|(name, port)| (name.into(), port.to_string().into())));
    Ok(all)
}

fn unset(name: &OsStr) -> Error {
    // A word that looks like no variable may be a value whose name was forgotten.
    let is_name = |name: &&str| name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let name = name.to_str().filter(is_name).unwrap_or("that variable");
    Error::usage(format!(
        "--env takes NAME=VALUE, or the NAME of a variable that is set, and {name} is not"
    ))
}

/// The variables that stay out of a sandbox: the secrets, and any others that hold their values,
/// as a database's URL may. Those in `asked` go in all the same.
pub(super) fn withheld(
    names: &SecretNames,
    own: &[(OsString, OsString)],
    asked: &[(OsString, OsString)],
) -> Vec<OsString> {
    /// A shorter value may be part of any variable by chance.
    const TELLING: usize = 8;
    let is_asked = |name: &OsString| asked.iter().any(|(other, _)| other == name);
    let others: Variables = std::env::vars_os()
        .chain(own.iter().cloned())
        .filter(|(name, _)| !is_asked(name))
        .collect();
    let secrets = names.values_in(others.clone());
    let is_withheld = |(name, value): &(OsString, OsString)| {
        names.is_secret(name, value)
            || secrets.found_in(value.as_encoded_bytes()).any(|found| found.len() >= TELLING)
    };
    let withheld: BTreeSet<OsString> =
        others.into_iter().filter(is_withheld).map(|(name, _)| name).collect();
    withheld.into_iter().collect()
}

pub(super) fn unattended(recipe: &Recipe) -> impl Iterator<Item = (OsString, OsString)> {
    let all = UNATTENDED.into_iter().map(|(name, value)| (name.into(), value.into()));
    // On Windows, Python would write to a pipe in the system's old code page.
    let needs_encoding = cfg!(windows) && (recipe.clean_env || variable(PYTHON_ENCODING).is_none());
    all.chain(needs_encoding.then(|| (PYTHON_ENCODING.into(), "utf-8".into())))
        .chain(editors::for_git(recipe))
}

/// What xjob and the settings add. Weakest first.
pub(super) fn for_job(
    caller: &Caller,
    settings: &Settings,
    recipe: &Recipe,
    cwd: &Path,
) -> Result<Variables> {
    let kept = KEPT_WHEN_CLEAN.split(' ').filter(|_| recipe.clean_env);
    let mut all: Variables =
        kept.filter_map(|name| Some((name.into(), std::env::var_os(name)?))).collect();
    all.extend(
        unattended(recipe).chain(recipe.tty.then(|| terminal_kind(recipe.clean_env)).flatten()),
    );
    all.extend(recipe.cwd.is_some().then(|| ("PWD".into(), cwd.into())));
    all.extend(common(caller, settings)?);
    Ok(all)
}

/// A person wants pagers and editors to work.
pub(super) fn for_terminal(
    caller: &Caller,
    settings: &Settings,
    is_persons: bool,
    cwd: &Path,
) -> Result<Variables> {
    let recipe = Recipe::default();
    let own = unattended(&recipe)
        .filter(|_| !is_persons)
        .chain(terminal_kind(false))
        .chain([("PWD".into(), cwd.into())]);
    Ok(own.chain(common(caller, settings)?).collect())
}

/// A harness often says that it is no terminal at all.
fn terminal_kind(is_clean: bool) -> Option<(OsString, OsString)> {
    let is_missing = is_clean || variable("TERM").is_none_or(|kind| kind == "dumb");
    is_missing.then(|| ("TERM".into(), "xterm-256color".into()))
}

fn common(caller: &Caller, settings: &Settings) -> Result<Variables> {
    let mut all = Variables::new();
    let mut set = |name: &str, value: OsString| all.push((name.into(), value));
    set("PROJECT_PATH", caller.project_root()?.into());
    set("SHARED_PATH", caller.home.shared().into());
    // A tool called inside the job then finds the same jobs, as the same owner, from any folder.
    if std::env::var_os("XJOB_HOME").is_some() {
        set("XJOB_HOME", caller.home.path().into());
    }
    if let Some(owner) = &caller.named_owner {
        set("XJOB_OWNER", owner.as_str().into());
    }
    for (name, value) in settings.env().iter().flat_map(|text| parse_assignment(text)) {
        set(name, value.into());
    }
    Ok(all)
}

pub(super) fn identity(caller: &Caller, id: JobId) -> Variables {
    let parents: Vec<String> = caller.parents.iter().map(JobId::to_string).collect();
    vec![
        ("XJOB_ID".into(), id.to_string().into()),
        ("XJOB_PARENTS".into(), parents.join(" ").into()),
        (JobDir::VARIABLE.into(), caller.home.job(id).path().into()),
    ]
}
