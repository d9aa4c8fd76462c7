//! Arguments and paths in JSON, which has no form for text that is not UTF-8.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::path::Path;

/// An argument, a variable's name or a path. It is stored as a string if it can be, and otherwise
/// as a list of bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Word(#[serde(with = "self")] pub OsString);

impl Word {
    pub fn as_path(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl<T: Into<OsString>> From<T> for Word {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl Deref for Word {
    type Target = OsStr;

    fn deref(&self) -> &OsStr {
        &self.0
    }
}

/// With `#[serde(with = "word")]`, a path is stored as a [`Word`] is.
pub fn serialize<S: Serializer>(text: &impl AsRef<OsStr>, to: S) -> Result<S::Ok, S::Error> {
    match text.as_ref().to_str() {
        Some(text) => to.serialize_str(text),
        None => to.collect_seq(text.as_ref().as_encoded_bytes()),
    }
}

pub fn deserialize<'de, T: From<OsString>, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Stored {
        Text(String),
        Bytes(Vec<u8>),
    }
    Ok(T::from(match Stored::deserialize(from)? {
        Stored::Text(text) => text.into(),
        Stored::Bytes(bytes) => xjob_sys::os_text::from_bytes(bytes),
    }))
}
