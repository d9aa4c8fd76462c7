//! Processes, signals, descriptors and sockets, by platform. All unsafe code lives here.
#![allow(unsafe_code)]

pub mod activity;
pub mod bell;
pub mod descriptors;
pub mod family;
pub mod files;
pub mod inspect;
pub mod orphans;
pub mod poll;
pub mod ports;
pub mod process;
pub mod pty;
pub mod signals;
pub mod socket;
pub mod tree;

#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod platform;

#[cfg(target_os = "macos")]
#[path = "macos/mod.rs"]
mod platform;

#[cfg(any(target_os = "macos", test))]
mod portable;

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
compile_error!("xjob is for Linux and macOS; on Windows, use WSL");

#[cfg(target_os = "linux")]
pub use platform::confinement;
pub use process::{Exit, Pid};
pub use signals::Signal;
