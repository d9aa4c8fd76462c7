//! The tools' own failures. Each message gives the cause and, where there is one, the next step.

use serde::{Deserialize, Serialize};
use std::{fmt, io};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    Usage,
    UnknownJob,
    UnknownRequest,
    UnknownRule,
    NeedsApproval,
    Denied,
    NameInUse,
    BadFolder,
    BadSettings,
    BadRecord,
    JobDirectory,
    NoSandbox,
    Busy,
    Io,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    /// The request that a person can approve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), request: None }
    }

    pub fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::new(ErrorKind::Io, cause(&error))
    }
}

impl From<xjob_text::PatternError> for Error {
    fn from(error: xjob_text::PatternError) -> Self {
        Self::usage(error.to_string())
    }
}

/// The system's words for an error, without its number.
pub fn cause(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_owned()
}

pub trait Context<T> {
    /// Says what was being attempted when a system call failed.
    fn context(self, kind: ErrorKind, attempt: impl FnOnce() -> String) -> Result<T>;
}

impl<T> Context<T> for io::Result<T> {
    fn context(self, kind: ErrorKind, attempt: impl FnOnce() -> String) -> Result<T> {
        self.map_err(|error| Error::new(kind, format!("{}: {}", attempt(), cause(&error))))
    }
}
