//! The settings that decide what a command runs in.

use super::Settings;
use xjob_common::sandbox::{ContainerOptions, SandboxKind};

impl Settings {
    /// Only a sandbox can take the network away.
    pub fn demands_sandbox(&self) -> bool {
        self.sandbox() != SandboxKind::None || !self.allows_network()
    }

    pub fn container(&self) -> ContainerOptions {
        ContainerOptions {
            image: self.image().map(String::from),
            memory: self.memory(),
            cpus: self.cpus(),
            pids: self.pids(),
            published: Vec::new(),
        }
    }
}
