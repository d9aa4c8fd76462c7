//! Sandboxes, as the settings ask for them and a job's spec records them.

use crate::units::Size;
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::str::FromStr;

/// Set inside a sandbox, where xjob's own tools have no job directory.
pub const CONFINED_VARIABLE: &str = "XJOB_CONFINED";

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum SandboxKind {
    #[default]
    None,
    Os,
    Container,
}

impl FromStr for SandboxKind {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim().to_ascii_lowercase().as_str() {
            "none" => Ok(Self::None),
            "os" => Ok(Self::Os),
            "container" => Ok(Self::Container),
            _ => Err("expected none, os or container"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    Bubblewrap,
    Landlock,
    Container,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mount {
    pub path: PathBuf,
    pub read_only: bool,
}

impl FromStr for Mount {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let path = text.strip_suffix(":ro").or(text.strip_suffix(":rw")).unwrap_or(text);
        let mount = Self { path: path.into(), read_only: text.ends_with(":ro") };
        if path.is_empty() { Err("expected DIR or DIR:ro") } else { Ok(mount) }
    }
}

/// What a job runs in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Confinement {
    pub method: Method,
    pub has_network: bool,
    /// Of the project, only its caches can be written.
    pub source_is_frozen: bool,
    pub mounts: Vec<Mount>,
}

#[derive(Clone, Debug, Default)]
pub struct ContainerOptions {
    pub image: Option<String>,
    pub memory: Option<Size>,
    pub cpus: Option<f64>,
    pub pids: Option<u32>,
    pub published: Vec<u16>,
}
