//! The settings that decide what a command runs in.

use super::Settings;
use xjob_common::sandbox::{ContainerOptions, SandboxKind};
use xjob_common::units::Delay;

impl Settings {
    /// The strictest that any source asks for.
    pub fn sandbox(&self) -> SandboxKind {
        self.every_value("sandbox").max().unwrap_or_default()
    }

    /// Only a sandbox can take the network away.
    pub fn demands_sandbox(&self) -> bool {
        self.sandbox() != SandboxKind::None || !self.allows_network()
    }

    pub fn allows_network(&self) -> bool {
        self.every_value::<String>("net").all(|net| net == "on")
    }

    /// `auto`, `bubblewrap` or `landlock`.
    pub fn os_sandbox(&self) -> &str {
        self.text("os_sandbox")
    }

    pub fn highest_landlock_abi(&self) -> Option<u8> {
        self.text("landlock_abi").parse().ok()
    }

    pub fn container(&self) -> ContainerOptions {
        ContainerOptions {
            image: Some(self.text("image").to_owned()).filter(|image| !image.is_empty()),
            memory: self.text("memory").parse().ok(),
            cpus: self.text("cpus").parse().ok(),
            pids: self.text("pids").parse().ok(),
            published: Vec::new(),
        }
    }

    pub fn container_engine(&self) -> Option<&str> {
        Some(self.text("container_engine")).filter(|engine| !engine.is_empty())
    }

    pub fn container_idle(&self) -> Delay {
        self.delay("container_idle")
    }
}
