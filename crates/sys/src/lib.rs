//! One portable API over the system: processes, signals, sockets, terminals and files.
//!
//! All unsafe code lives here, and no other crate names a platform's own types. The modules at the
//! top are that API. What differs between systems is in `linux` and `macos`, one of which is `platform`.

#![allow(unsafe_code)]

pub mod activity;
pub mod bell;
pub mod command;
pub mod descriptors;
pub mod family;
pub mod faults;
pub mod files;
mod ignore;
pub mod inspect;
pub mod orphans;
pub mod os_text;
pub mod poll;
pub mod ports;
pub mod process;
pub mod pty;
pub mod signals;
pub mod socket;
pub mod stdio;
pub mod tree;
pub mod usage;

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

pub use ignore::Ignore;
#[cfg(target_os = "linux")]
pub use platform::confinement;
pub use process::{Exit, Pid};
pub use signals::Signal;
