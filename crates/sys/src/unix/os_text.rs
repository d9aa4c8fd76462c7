//! Bytes as arguments and variables, which need not be UTF-8.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

/// The reverse of [`std::ffi::OsStr::as_encoded_bytes`].
pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> OsString {
    OsString::from_vec(bytes.into())
}

pub fn is_same_variable(first: &OsStr, second: &OsStr) -> bool {
    first == second
}
