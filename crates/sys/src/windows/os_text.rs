//! Bytes as arguments and variables, which are UTF-16 here.

use std::ffi::{OsStr, OsString};

/// The reverse of [`OsStr::as_encoded_bytes`], for valid text. Anything else is replaced.
pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> OsString {
    String::from_utf8_lossy(&bytes.into()).into_owned().into()
}

pub fn is_same_variable(first: &OsStr, second: &OsStr) -> bool {
    first.eq_ignore_ascii_case(second)
}
