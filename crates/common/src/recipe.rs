//! How to run a job: its command and every option, but no variable's value.
//!
//! The fields are also the flags of xrun and xbg, and their comments are the help text. So a new
//! option is declared here, once. Each job's recipe is stored as `recipe.json`.

use crate::attempts::Retries;
use crate::control::WantedPort;
use crate::queue::QueueRequest;
use crate::remote::{EngineKind, RemoteRequest};
use crate::sandbox::SandboxRequest;
use crate::units::{Delay, Size};
use crate::word::Word;
use crate::{Error, ErrorKind, JobDir, JobName, Result, store};
use clap::{Args, ValueEnum, ValueHint};
use serde::{Deserialize, Serialize};
use xjob_sys::Signal;
use xjob_text::{Encoding, Markers, Secrets};

// What is left out comes from the settings.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recipe {
    #[arg(skip)]
    pub command: CommandText,
    /// Options of `sh`, such as `-e`.
    #[arg(skip)]
    pub shell_options: Vec<String>,
    /// The command is the text of the file that its first parameter names.
    #[arg(skip)]
    pub is_script_file: bool,
    /// A secret has been taken out of some text, so this cannot be run again.
    #[arg(skip)]
    pub has_masked_text: bool,
    /// The names of the variables that were given with `--env`.
    #[arg(skip)]
    #[serde(rename = "env")]
    pub variable_names: Vec<Word>,
    /// Set the variables in a .env file (repeatable)
    #[arg(long, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    pub env_file: Vec<Word>,
    /// Mask this variable's value, and keep it out of a sandbox (repeatable)
    #[arg(long, value_name = "NAME")]
    pub secret: Vec<String>,
    /// Start from only PATH, HOME, USER and LANG
    #[arg(long)]
    pub clean_env: bool,
    /// Run in this folder
    #[arg(short = 'C', long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cwd: Option<Word>,
    /// bash, sh, zsh, fish, pwsh or a path [default: bash]
    #[arg(long, value_name = "NAME")]
    pub shell: Option<String>,
    /// Fail if any stage of a pipeline fails
    #[arg(long)]
    pub pipefail: bool,
    /// Kill the job and all it started after this long, in the background too
    #[arg(short, long, value_name = "DUR")]
    pub timeout: Option<Delay>,
    /// Time between TERM and KILL [default: 5s]
    #[arg(long, value_name = "DUR")]
    pub grace: Option<Delay>,
    /// Begin a stop or a timeout with this signal, instead of TERM
    #[arg(long, value_name = "SIG")]
    pub stop_signal: Option<Signal>,
    /// Leave this shared daemon running when the job ends or is stopped (repeatable)
    #[arg(long, value_name = "PROGRAM")]
    pub spare: Vec<String>,
    /// Name the job; a running job's name is an error
    #[arg(short, long)]
    pub name: Option<JobName>,
    /// Give it no input (null), a pipe that stays open (open), or this call's own (inherit)
    #[arg(long, value_name = "MODE", ignore_case = true, hide_possible_values = true)]
    pub stdin: Option<StdinMode>,
    /// Record stdout and stderr apart
    #[arg(long)]
    pub split: bool,
    /// Read its output as this, such as windows-1252 [default: utf-8]
    #[arg(long, value_name = "NAME")]
    pub encoding: Option<Encoding>,
    /// Past this, keep only the log's start and end [default: 4GiB]
    #[arg(long, value_name = "SIZE")]
    pub max_log: Option<Size>,
    /// Never remove the job for age or size
    #[arg(long)]
    pub pin: bool,
    #[command(flatten)]
    #[serde(flatten)]
    pub conditions: Conditions,
    /// It is a server or a watcher: never report its silence, and keep its stdin open
    #[arg(long)]
    pub expect_quiet: bool,
    /// Report it as quiet after this long without output [default: 60s]
    #[arg(long, value_name = "DUR")]
    pub quiet_after: Option<Delay>,
    /// Report it as stuck after this long without progress [default: 5m]
    #[arg(long, value_name = "DUR")]
    pub stuck_after: Option<Delay>,
    /// Run this on each of its events, with the event's JSON on stdin
    #[arg(long, value_name = "TEXT")]
    pub notify: Option<String>,
    /// Its failure does not count for xcheck --green
    #[arg(long)]
    pub may_fail: bool,
    /// Run it on a pseudo-terminal, which xsend and xjob attach can type into
    #[arg(long)]
    pub tty: bool,
    /// Run it in your $SHELL, with your profile's variables and aliases
    #[arg(long)]
    pub login: bool,
    /// Run it in the lasting shell of this name, where cd and export carry over
    #[arg(long, value_name = "NAME")]
    pub term: Option<JobName>,
    /// Start once this job has succeeded or is ready, and get its ports (repeatable)
    #[arg(long, value_name = "JOB")]
    pub after: Vec<String>,
    /// Set this variable to a free TCP port (repeatable)
    #[arg(long, value_name = "VARIABLE", value_parser = variable_name)]
    pub free_port: Vec<String>,
    /// Run it again after a failure, up to this many more times
    #[arg(long, value_name = "N|always")]
    pub retry: Option<Retries>,
    /// Wait this long before the first retry; it doubles up to 30s [default: 1s]
    #[arg(long, value_name = "DUR")]
    pub retry_delay: Option<Delay>,
    /// Take turns with the other jobs of this queue, N at a time [default N: 1]
    #[arg(long, value_name = "NAME[:N]")]
    pub queue: Option<QueueRequest>,
    /// Kill the job when its processes together use more memory
    #[arg(long, value_name = "SIZE")]
    pub max_memory: Option<Size>,
    #[command(flatten)]
    #[serde(flatten)]
    pub confinement: SandboxRequest,
    #[command(flatten)]
    #[serde(flatten)]
    pub remote: RemoteRequest,
}

pub fn variable_name(text: &str) -> Result<String, &'static str> {
    let is_name = text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_name { Ok(text.into()) } else { Err("expected a variable's name, such as PORT") }
}

impl Recipe {
    /// `None` for a job that has none, such as a terminal's shell or a job of an earlier release.
    pub fn stored(dir: &JobDir) -> Result<Option<Self>> {
        let bytes = store::read_if_present(&dir.recipe())?.filter(|bytes| !bytes.is_empty());
        bytes.map(|bytes| serde_json::from_slice(&bytes)).transpose().map_err(|problem| {
            let message = format!("the options of job {} cannot be read: {problem}", dir.id);
            Error::new(ErrorKind::BadRecord, message)
        })
    }

    pub fn retries(&self) -> bool {
        self.retry.is_some_and(|retries| retries.allow_another(0))
    }

    pub fn has_pty(&self) -> bool {
        self.tty || self.term.is_some()
    }

    /// A terminal has one stream for both, and so has a Kubernetes log.
    pub fn can_split(&self) -> bool {
        !self.has_pty() && self.remote.on.as_ref().is_none_or(|on| on.engine != EngineKind::Kube)
    }

    /// The recipe as it may be stored. Any of its texts may have a secret written out in it.
    #[must_use]
    pub fn masked(mut self, secrets: &Secrets) -> Self {
        let command = self.command.masked(secrets);
        self.has_masked_text = std::mem::replace(&mut self.command, command) != self.command;
        let Conditions { wake, fail_on, wake_cmd, .. } = &mut self.conditions;
        for text in wake.iter_mut().chain(fail_on).chain(wake_cmd).chain(&mut self.notify) {
            let masked = secrets.mask(text);
            self.has_masked_text |= std::mem::replace(text, masked) != *text;
        }
        self
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum CommandText {
    /// A program and its arguments, which need no shell.
    Argv(Vec<Word>),
    /// `parameters` become `$0`, `$1` and so on.
    Shell { text: Word, parameters: Vec<Word> },
}

impl Default for CommandText {
    fn default() -> Self {
        Self::Argv(Vec::new())
    }
}

impl CommandText {
    pub fn shell(text: impl Into<Word>) -> Self {
        Self::Shell { text: text.into(), parameters: Vec::new() }
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        let (text, rest) = match self {
            Self::Shell { text, parameters } => (Some(text), parameters),
            Self::Argv(words) => (None, words),
        };
        text.into_iter().chain(rest)
    }

    /// Words are masked before they are quoted, since quoting would disguise a value.
    #[must_use]
    pub fn masked(&self, secrets: &Secrets) -> Self {
        let mask = |word: &Word| {
            let text = word.to_string_lossy();
            let masked = secrets.mask(&text);
            let has_secret = secrets.found_in(word.as_encoded_bytes()).next().is_some();
            if has_secret || masked != text { masked.into() } else { word.clone() }
        };
        match self {
            Self::Shell { text, parameters } => {
                Self::Shell { text: mask(text), parameters: parameters.iter().map(mask).collect() }
            }
            Self::Argv(words) => Self::Argv(words.iter().map(mask).collect()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StdinMode {
    Null,
    Open,
    Inherit,
}

// What, besides a job's end, makes a wait return.
#[derive(Args, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conditions {
    /// Return when the output matches; the job runs on (repeatable)
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    pub wake: Vec<String>,
    /// Return 1 when the output matches; the job runs on (repeatable)
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    pub fail_on: Vec<String>,
    /// Return when the job listens on this TCP port, or on any
    #[arg(long, value_name = "N|any")]
    pub wake_port: Option<WantedPort>,
    /// Return when it serves a local URL that it printed
    #[arg(long)]
    pub wake_url: bool,
    /// Return when this probe, retried, exits 0
    #[arg(long, value_name = "TEXT")]
    pub wake_cmd: Option<String>,
}

impl Conditions {
    pub fn wants_wake(&self) -> bool {
        !self.wake.is_empty()
            || self.wake_port.is_some()
            || self.wake_url
            || self.wake_cmd.is_some()
    }

    pub fn is_empty(&self) -> bool {
        !self.wants_wake() && self.fail_on.is_empty()
    }

    pub fn markers(&self) -> Result<Option<Markers>> {
        Markers::new(&self.wake, &self.fail_on).map_err(Error::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_recipe_is_read_back_exactly() {
        let odd = Word(xjob_sys::os_text::from_bytes(b"caf\xe9"));
        let shell = CommandText::Shell { text: "cat \"$1\"".into(), parameters: vec![odd.clone()] };
        for command in [CommandText::Argv(vec!["cat".into(), odd.clone()]), shell] {
            let mut recipe = Recipe { command, cwd: Some(odd.clone()), ..Recipe::default() };
            (recipe.timeout, recipe.max_log) = (Some(Delay::seconds(90)), Some(Size(1025)));
            recipe.conditions.wake_port = Some(WantedPort::Number(80));
            recipe.confinement.mount.push("/data:ro".parse().unwrap());
            let stored = serde_json::to_string(&recipe).unwrap();
            assert_eq!(serde_json::from_str::<Recipe>(&stored).unwrap(), recipe);
        }
    }

    #[test]
    fn no_text_of_a_masked_recipe_holds_a_secret() {
        let (mut secrets, text) = (Secrets::default(), || "call with s3cr3t-value".to_owned());
        secrets.add(b"s3cr3t-value");
        let conditions = Conditions {
            wake: vec![text()],
            fail_on: vec![text()],
            wake_cmd: Some(text()),
            ..Conditions::default()
        };
        let command = CommandText::shell(text());
        let recipe = Recipe { command, conditions, notify: Some(text()), ..Recipe::default() };
        let stored = serde_json::to_string(&recipe.masked(&secrets)).unwrap();
        assert!(!stored.contains("s3cr3t") && stored.matches("call with").count() == 5);
    }
}
