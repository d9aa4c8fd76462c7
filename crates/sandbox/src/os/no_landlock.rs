//! In the place of Landlock on a system that lacks it: every use is refused.

use super::JobFiles;
use crate::Layout;
use serde::{Deserialize, Serialize};
use std::io;
use std::path::PathBuf;

const REFUSAL: &str = "Landlock needs Linux, so use --sandbox container";

#[derive(Serialize, Deserialize)]
pub struct Rules {
    pub temporary: Option<PathBuf>,
}

pub fn usable_abi(_highest: Option<u8>) -> Result<u8, String> {
    Err(REFUSAL.into())
}

impl Rules {
    pub(super) fn new(_abi: u8, _layout: &Layout, _has_network: bool, files: JobFiles) -> Self {
        Self { temporary: files.temporary }
    }

    pub fn enforce(&self) -> io::Result<()> {
        Err(io::Error::new(io::ErrorKind::Unsupported, REFUSAL))
    }
}
