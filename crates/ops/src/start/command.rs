//! The command as the caller wrote it: shell text, or an argument vector.

use super::saved_file;
use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::Path;
use xjob_common::{Error, Result};
use xjob_text::Secrets;

const LONGEST_TEXT: usize = 1 << 20;

#[derive(Clone, Debug)]
pub enum CommandText {
    /// `parameters` become `$0`, `$1` and so on.
    Shell {
        text: OsString,
        parameters: Vec<OsString>,
    },
    Argv(Vec<OsString>),
}

impl CommandText {
    pub fn shell(text: impl Into<OsString>) -> Self {
        Self::Shell { text: text.into(), parameters: Vec::new() }
    }

    /// Shell text from a file, or from stdin for `-`.
    pub fn from_script(path: &Path, arguments: Vec<OsString>) -> Result<Self> {
        let text = OsString::from_vec(saved_file::read(path, "script", LONGEST_TEXT)?);
        let name = (!arguments.is_empty()).then(|| path.into());
        Ok(Self::Shell { text, parameters: name.into_iter().chain(arguments).collect() })
    }

    fn words(&self) -> impl Iterator<Item = &OsString> {
        let (text, rest) = match self {
            Self::Shell { text, parameters } => (Some(text), parameters),
            Self::Argv(words) => (None, words),
        };
        text.into_iter().chain(rest)
    }

    /// Words are masked before they are quoted, since quoting would disguise a value.
    pub(super) fn masked_text(&self, secrets: &Secrets) -> Result<String> {
        let mask = |word: &OsString| OsString::from(secrets.mask(&word.to_string_lossy()));
        let masked = match self {
            Self::Shell { text, parameters } => {
                Self::Shell { text: mask(text), parameters: parameters.iter().map(mask).collect() }
            }
            Self::Argv(words) => Self::Argv(words.iter().map(mask).collect()),
        };
        masked.checked_text()
    }

    /// The command as shell text.
    pub(super) fn checked_text(&self) -> Result<String> {
        if self.words().map(|word| word.len()).sum::<usize>() > LONGEST_TEXT {
            let message = "the command is longer than 1 MiB; put it in a file and run that file";
            return Err(Error::usage(message));
        } else if self.words().any(|word| word.as_encoded_bytes().contains(&0)) {
            return Err(Error::usage(
                "the command holds a NUL byte, which no program can be given",
            ));
        }
        let join = |words: &[OsString]| {
            words.iter().map(|word| quote(word).into_owned()).collect::<Vec<_>>().join(" ")
        };
        Ok(match self {
            Self::Argv(words) => join(words),
            Self::Shell { text, parameters } if parameters.len() < 2 => {
                text.to_string_lossy().into_owned()
            }
            Self::Shell { text, parameters } => {
                format!("set -- {}; {}", join(&parameters[1..]), text.to_string_lossy())
            }
        })
    }
}

/// The word as a POSIX shell would read it back.
pub(crate) fn quote(word: &OsStr) -> Cow<'_, str> {
    let word = word.to_string_lossy();
    let is_plain = |c: char| c.is_alphanumeric() || "%+,-./:=@_".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        word
    } else {
        format!("'{}'", word.replace('\'', r"'\''")).into()
    }
}
