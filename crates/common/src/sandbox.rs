//! Sandboxes, as the settings ask for them and a job's spec records them.

use crate::units::Size;
use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;
use std::str::FromStr;

/// Set inside a sandbox, where xjob's own tools have no job directory.
pub const CONFINED_VARIABLE: &str = "XJOB_CONFINED";

/// From the most lenient to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Network {
    On,
    Off,
}

// What a call adds to the settings. The fields are flags, and their comments are the help text.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SandboxRequest {
    /// none, os or container; the strictest source wins
    #[arg(long, value_name = "KIND")]
    pub sandbox: Option<SandboxKind>,
    /// With off, it has no network
    #[arg(long, value_name = "on|off")]
    #[arg(ignore_case = true, hide_possible_values = true)]
    pub net: Option<Network>,
    /// Also let it write this folder, or with :ro read it (repeatable)
    #[arg(long, value_name = "DIR[:ro]")]
    pub mount: Vec<Mount>,
    /// The image of a container, or for --on kube
    #[arg(long)]
    pub image: Option<String>,
    /// Its memory limit, on Slurm and Kubernetes too
    #[arg(long, value_name = "SIZE")]
    pub memory: Option<Size>,
    /// How many cores it gets, on Slurm and Kubernetes too
    #[arg(long, value_name = "N", value_parser = crate::units::parse_positive)]
    pub cpus: Option<f64>,
    /// How many processes it may have
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    pub pids: Option<u32>,
    /// Offer this port of it on loopback (repeatable)
    #[arg(long, value_name = "PORT")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub publish: Vec<u16>,
}
