//! From a call to its parts: every command that it would run, each with its class.

mod files;
mod folders;
mod listing;
mod walk;

use crate::argument::Argument;
use crate::names::{plain_name, system_name};
use crate::quoting::join;
use crate::syntax::{Dialect, LONGEST_TEXT};
use crate::{Call, Command, Places};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use walk::Walk;

/// From the mildest to the gravest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    ReadOnly,
    Create,
    Git,
    Other,
    /// Only a whole call is this.
    Chain,
    Dangerous,
}

#[derive(Clone, Debug, Serialize)]
pub struct Part {
    pub command: String,
    pub class: Class,
    /// Why it is not read-only, or what it reaches.
    pub reason: Option<String>,
    /// What rules are matched against.
    #[serde(skip)]
    pub(crate) words: Vec<Argument>,
    /// The dialect of the text that it stands in, which decides what its name means.
    #[serde(skip)]
    pub(crate) dialect: Dialect,
    /// The first path that it names outside the project.
    #[serde(skip)]
    pub(crate) outside: Option<String>,
    /// The files whose content it reads, and those that it changes, as named and as resolved.
    #[serde(skip)]
    pub(crate) reads: Vec<PathBuf>,
    #[serde(skip)]
    pub(crate) writes: Vec<PathBuf>,
    /// Read-only, or git that is.
    #[serde(skip)]
    pub(crate) only_reads: bool,
    /// It does no more than its first words suggest, so that a prefix may allow it.
    #[serde(skip)]
    pub(crate) is_coverable: bool,
    /// It only passes on to the parts after it, as `timeout` does.
    #[serde(skip)]
    pub(crate) is_wrapper: bool,
}

impl Part {
    /// With quotes removed. What is not known appears as `$…`.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.words.iter().map(|word| word.text.as_str())
    }
}

#[derive(Debug, Default)]
pub struct Analysis {
    pub parts: Vec<Part>,
    /// The first thing that was not understood.
    pub(crate) doubt: Option<String>,
    pub(crate) is_chain: bool,
    /// The limit that the text is past.
    pub(crate) excess: Option<&'static str>,
    /// The text, if an exact rule can stand for the whole call.
    pub(crate) exact: Option<String>,
}

impl Analysis {
    /// Without `places`, no path is looked at.
    pub fn of(call: &Call, places: Option<&Places>) -> Self {
        let length = match &call.command {
            Command::Shell(text) => text.len(),
            Command::Argv(words) => words.iter().map(String::len).sum(),
        };
        if length > LONGEST_TEXT {
            return Self { excess: Some("it is longer than 1 MiB"), ..Self::default() };
        }
        let mut walk = Walk::new(places);
        walk.call(call);
        let mut analysis = walk.analysis;
        let has_options = call.stops_job || !call.widenings.is_empty() || call.elsewhere.is_some();
        if !has_options && call.variables.is_empty() && call.helpers.is_empty() {
            analysis.exact = exact_text(call);
        }
        analysis
    }

    pub fn class(&self) -> Class {
        let gravest = self.parts.iter().map(|part| part.class).max().unwrap_or(Class::ReadOnly);
        match gravest {
            Class::Dangerous => gravest,
            _ if self.doubt.is_some() || self.excess.is_some() => Class::Other,
            _ if self.is_chain => Class::Chain,
            _ => gravest,
        }
    }
}

/// The call as one bash command. Text for PowerShell or cmd is written with its shell, so that an
/// approval never passes from one dialect to another.
fn exact_text(call: &Call) -> Option<String> {
    let shell = match &call.shell {
        Some(shell) if Dialect::of(shell) == Dialect::Bash => return None,
        Some(shell) => Some(plain_name(system_name(&Argument::exact(shell))?)),
        None => None,
    };
    Some(match (&call.command, shell.as_deref()) {
        (Command::Argv(words), _) => join(words.iter().map(String::as_str)),
        (Command::Shell(text), None) => text.trim().to_owned(),
        (Command::Shell(text), Some("cmd")) => join(["cmd", "/c", text.trim()]),
        (Command::Shell(text), Some(shell)) => join([shell, "-c", text.trim()]),
    })
}

/// A job's record does not say which shell had its text. On Windows that may be PowerShell too.
pub fn readings(text: &str) -> impl Iterator<Item = Analysis> {
    let shells = [None].into_iter().chain(cfg!(windows).then(|| Some("pwsh".into())));
    shells.map(|shell| Analysis::of(&Call { shell, ..Command::Shell(text.into()).into() }, None))
}

/// Whether a non-zero status of this shell text is an answer, such as "no match", and no failure.
pub fn only_inspects(text: &str) -> bool {
    /// They read nothing, so they have nothing to answer.
    const NO_QUESTION: [&str; 4] = ["false", "exit", "sleep", "yes"];
    let asks = |part: &Part| {
        part.only_reads && part.words.first().is_none_or(|name| !NO_QUESTION.contains(&&*name.text))
    };
    readings(text).any(|it| it.doubt.is_none() && it.excess.is_none() && it.parts.iter().all(asks))
}

/// Whether this shell text only prints files or their differences, as `cat` and `git diff` do.
pub fn only_prints_files(text: &str) -> bool {
    const PRINTERS: [&str; 10] =
        ["cat", "head", "tail", "sed", "nl", "bat", "diff", "xlog", "get-content", "gc"];
    const BETWEEN: [&str; 4] = ["cd", "echo", "printf", "wc"];
    let program = |part: &Part| part.words().next().map(plain_name);
    let prints = |part: &Part| match program(part).as_deref() {
        Some("git") => part.words().any(|word| ["diff", "show", "blame"].contains(&word)),
        name => name.is_some_and(|name| PRINTERS.contains(&name)),
    };
    let stands_between = |part: &Part| program(part).is_some_and(|name| BETWEEN.contains(&&*name));
    readings(text).any(|Analysis { parts, .. }| {
        parts.iter().any(prints)
            && parts.iter().all(|part| part.only_reads && (prints(part) || stands_between(part)))
    })
}
