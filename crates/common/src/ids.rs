//! The names of things: jobs, owners and projects.

use crate::{Context, ErrorKind};
use serde::{Deserialize, Serialize};
use std::fmt::{self, Write};
use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::str::FromStr;

/// Stores a type as the text that its `Display` writes and its `FromStr` reads.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                to.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                String::deserialize(from)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;

/// Without vowels, a tag spells no word.
const TAG_LETTERS: &[u8] = b"bcdfghjkmnpqrstvwxz";

/// Three random letters and a serial number, such as `kqz42`. The number is never reused in a job
/// directory; the letters keep an id from another directory, or a typo, from naming a job here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JobId {
    serial: u64,
    tag: [u8; 3],
}

impl JobId {
    pub fn serial(self) -> u64 {
        self.serial
    }

    pub(crate) fn with_serial(serial: u64) -> Self {
        // The letters are no secret, and this needs no file to be opened in a static program.
        let [a, b, c, ..] = RandomState::new().hash_one(serial).to_le_bytes();
        let tag = [a, b, c].map(|byte| TAG_LETTERS[usize::from(byte) % TAG_LETTERS.len()]);
        Self { serial, tag }
    }
}

impl FromStr for JobId {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match *text.as_bytes() {
            [a @ b'a'..=b'z', b @ b'a'..=b'z', c @ b'a'..=b'z', b'1'..=b'9', ..] => {
                let serial = text[3..].parse().map_err(|_| "not a job id")?;
                Ok(Self { serial, tag: [a, b, c] })
            }
            _ => Err("not a job id"),
        }
    }
}

impl fmt::Display for JobId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tag.iter().try_for_each(|&letter| f.write_char(letter.into()))?;
        write!(f, "{}", self.serial)
    }
}

serde_as_text!(JobId);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JobName(String);

impl JobName {
    pub(crate) fn is_well_formed(text: &str) -> bool {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
        (1..=64).contains(&text.len()) && text.bytes().all(is_allowed)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for JobName {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text == "last" {
            Err("`last` always means the newest job; choose another name")
        } else if Self::is_well_formed(text) {
            Ok(Self(text.to_owned()))
        } else {
            Err("a name is 1 to 64 of A-Z a-z 0-9 . _ -")
        }
    }
}

impl fmt::Display for JobName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(JobName);

/// How a caller refers to a job.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum JobRef {
    Last,
    /// An id if a job has it, and otherwise a name.
    Word(String),
}

impl From<&str> for JobRef {
    fn from(text: &str) -> Self {
        if text == "last" { Self::Last } else { Self::Word(text.to_owned()) }
    }
}

/// One agent conversation, person or CI run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Owner(String);

impl Owner {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn key(&self) -> Key {
        Key::of(&[&self.0])
    }
}

impl FromStr for Owner {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.len() {
            1..=4096 => Ok(Self(text.to_owned())),
            _ => Err("an owner is any text of 1 to 4096 bytes"),
        }
    }
}

/// The path of a project's root.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Project(String);

impl Project {
    pub const SETTINGS_FILE: &str = ".xjob.toml";

    /// The root of the project that `folder` lies in.
    pub fn root_of(folder: &Path) -> crate::Result<&Path> {
        for entry in [".git", Self::SETTINGS_FILE] {
            for above in folder.ancestors() {
                match above.join(entry).metadata() {
                    Ok(_) => return Ok(above),
                    Err(error) if crate::store::is_absence(&error) => {}
                    // Another root would have other rules and other failures.
                    failed => {
                        let attempt =
                            || format!("cannot tell whether {} is a project", above.display());
                        failed.context(ErrorKind::BadFolder, attempt)?;
                    }
                }
            }
        }
        Ok(folder)
    }

    pub fn at(root: &Path) -> Self {
        Self(root.to_string_lossy().into_owned())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn default_owner(&self) -> Owner {
        Owner(self.0.clone())
    }

    pub fn key(&self) -> Key {
        Key::of(&[&self.0])
    }
}

/// Stands for any text in a file name or an index. FNV-1a, since it may never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(u64);

impl Key {
    pub fn number(self) -> u64 {
        self.0
    }

    pub fn of(parts: &[&str]) -> Self {
        Self::of_bytes(parts.iter().map(|part| part.as_bytes()))
    }

    pub fn of_bytes<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let bytes = parts.into_iter().flat_map(|part| part.iter().copied().chain([0]));
        Self(bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        }))
    }
}

impl FromStr for Key {
    type Err = std::num::ParseIntError;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        u64::from_str_radix(text, 16).map(Self)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_survives_being_written_and_read() {
        let id = JobId::with_serial(1042);
        assert_eq!(id.to_string().parse(), Ok(id));
    }

    #[test]
    fn paths_and_odd_text_are_not_ids() {
        for text in ["", "abc", "abc0", "abc1/..", "../1", "äb1", "abc99999999999999999999999"] {
            assert!(text.parse::<JobId>().is_err(), "{text}");
        }
    }
}
