//! What this program does when a wrapper runs it again.

use crate::{INSIDE_PREFIX, MAIN_VARIABLE, container, os};
use serde::{Deserialize, Serialize};
use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::process::{Command, ExitCode};
use xjob_common::error::cause;
use xjob_common::sandbox::CONFINED_VARIABLE;
use xjob_common::state::exit_status;
use xjob_common::{Context, ErrorKind, Result};
use xjob_sys::StatusCode;
use xjob_sys::command::CommandOptions;
#[cfg(target_os = "linux")]
use xjob_sys::confinement::Handover;
use xjob_sys::os_text;

const FLAG: &str = "--xjob-stage";

#[derive(Serialize, Deserialize)]
pub(crate) enum Stage {
    /// Runs bubblewrap deaf to signals, so that those for the command do not end it first.
    ///
    /// bubblewrap refuses more than 9,000 arguments, so the command passes it in a file in memory.
    Shield {
        /// How many words come before the command: bubblewrap and its options.
        bubblewrap_words: usize,
    },
    /// Inside bubblewrap. It holds the command's words, each ended by a NUL.
    #[cfg(target_os = "linux")]
    Bubbled(Handover),
    Landlock(os::Rules),
    /// Runs a program that may leave daemons, which must not hold the caller's descriptors.
    Detached,
    Container(container::Visit),
}

impl Stage {
    /// The words that run this stage. The command follows them.
    pub fn words(&self) -> Result<Vec<OsString>> {
        let text = serde_json::to_string(self).map_err(io::Error::from);
        let text = text.context(ErrorKind::NoSandbox, || "cannot describe the sandbox".into())?;
        Ok(vec![own_program()?.into(), FLAG.into(), text.into()])
    }
}

pub(crate) fn own_program() -> Result<PathBuf> {
    std::env::current_exe()
        .context(ErrorKind::NoSandbox, || "cannot find this program's own file".into())
}

/// `None` unless these arguments, which follow the program's name, are a stage's.
pub fn run(arguments: &[OsString]) -> Option<ExitCode> {
    let [flag, stage, words @ ..] = arguments else { return None };
    let stage = serde_json::from_slice((flag == FLAG).then_some(stage.as_encoded_bytes())?);
    let outcome = stage.map_err(io::Error::from).and_then(|stage| match stage {
        #[cfg(target_os = "linux")]
        Stage::Shield { bubblewrap_words } => {
            xjob_sys::signals::ignore_requests_to_end();
            start_bubblewrap(words, bubblewrap_words)
        }
        #[cfg(not(target_os = "linux"))]
        Stage::Shield { .. } => Err(io::ErrorKind::Unsupported.into()),
        #[cfg(target_os = "linux")]
        Stage::Bubbled(handover) => {
            xjob_sys::signals::restore_defaults();
            os::scope_sockets();
            let packed = handover.take()?;
            let words = packed.split_inclusive(|&byte| byte == 0);
            let words = words.map(|word| os_text::from_bytes(&word[..word.len() - 1]));
            enter(&words.collect::<Vec<_>>(), Some("/tmp".as_ref()))
        }
        Stage::Landlock(rules) => {
            rules.enforce().and_then(|()| enter(words, rules.temporary.as_deref()))
        }
        Stage::Detached => xjob_sys::descriptors::close_inherited()
            .and_then(|()| Err(command(words)?.replace_this_process())),
        Stage::Container(visit) => visit.run(words),
    });
    Some(xjob_sys::process::exit_code(outcome.unwrap_or_else(|error| {
        eprintln!("xjob: not run, since its sandbox could not be set up: {}", cause(&error));
        exit_status::OWN_FAILURE
    })))
}

/// Returns only if bubblewrap cannot be run.
#[cfg(target_os = "linux")]
fn start_bubblewrap(words: &[OsString], own_words: usize) -> io::Result<StatusCode> {
    let (bubblewrap, words) =
        words.split_at_checked(own_words).ok_or(io::ErrorKind::InvalidInput)?;
    let packed: Vec<&[u8]> =
        words.iter().flat_map(|word| [word.as_encoded_bytes(), b"\0"]).collect();
    let inside = Stage::Bubbled(Handover::new(&packed.concat())?).words();
    let inside = inside.map_err(|error| io::Error::other(error.message))?;
    Err(command(bubblewrap)?.args(inside).replace_this_process())
}

fn command(words: &[OsString]) -> io::Result<Command> {
    let (name, arguments) = words.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let mut command = Command::new(name);
    command.args(arguments);
    Ok(command)
}

/// The job's own variables: each one's name outside, its name inside, and its value.
pub(crate) fn inside_variables() -> impl Iterator<Item = (OsString, OsString, OsString)> {
    std::env::vars_os().filter_map(|(outside, value)| {
        let inside =
            os_text::from_bytes(outside.as_encoded_bytes().strip_prefix(INSIDE_PREFIX.as_bytes())?);
        Some((outside, inside, value))
    })
}

/// Returns only if the command cannot be run, with the status that a shell would give.
fn enter(words: &[OsString], temporary: Option<&std::path::Path>) -> io::Result<StatusCode> {
    let mut command = command(words)?;
    if let Some(folder) = temporary {
        command.env("TMPDIR", folder).env("XDG_CACHE_HOME", folder.join("cache"));
    }
    for (outside, inside, value) in inside_variables() {
        command.env_remove(outside).env(inside, value);
    }
    let error =
        command.env(CONFINED_VARIABLE, "os").env_remove(MAIN_VARIABLE).replace_this_process();
    eprintln!("xjob: {}: {}", command.get_program().display(), cause(&error));
    Ok(if error.kind() == io::ErrorKind::NotFound {
        exit_status::NOT_FOUND
    } else {
        exit_status::CANNOT_EXECUTE
    })
}
