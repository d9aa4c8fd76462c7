//! The options that confine a job.

use clap::{Args, ValueEnum};
use xjob_common::sandbox::{ContainerOptions, Mount, SandboxKind};
use xjob_common::units::Size;
use xjob_ops::sandbox::SandboxRequest;
use xjob_settings::parse_positive;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Network {
    On,
    Off,
}

#[derive(Args, Default)]
pub struct SandboxOptions {
    /// none, os or container; the strictest source wins
    #[arg(long, value_name = "KIND", help_heading = "Sandbox")]
    sandbox: Option<SandboxKind>,
    /// With off, it has no network
    #[arg(
        long,
        value_name = "on|off",
        ignore_case = true,
        hide_possible_values = true,
        help_heading = "Sandbox"
    )]
    net: Option<Network>,
    /// Also let it write this folder, or with :ro read it (repeatable)
    #[arg(long, value_name = "DIR[:ro]", help_heading = "Sandbox")]
    mount: Vec<Mount>,
    /// The container's image
    #[arg(long, help_heading = "Sandbox")]
    image: Option<String>,
    /// Its memory limit
    #[arg(long, value_name = "SIZE", help_heading = "Sandbox")]
    memory: Option<Size>,
    /// How many cores it may use
    #[arg(long, value_name = "N", value_parser = parse_positive, help_heading = "Sandbox")]
    cpus: Option<f64>,
    /// How many processes it may have
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Sandbox")]
    pids: Option<u32>,
    /// Offer this port of it on loopback (repeatable)
    #[arg(long, value_name = "PORT", value_parser = clap::value_parser!(u16).range(1..), help_heading = "Sandbox")]
    publish: Vec<u16>,
}

impl From<SandboxOptions> for SandboxRequest {
    fn from(options: SandboxOptions) -> Self {
        let SandboxOptions { sandbox, net, mount, image, memory, cpus, pids, publish } = options;
        Self {
            kind: sandbox.unwrap_or_default(),
            without_network: net == Some(Network::Off),
            mounts: mount,
            container: ContainerOptions { image, memory, cpus, pids, published: publish },
        }
    }
}
