//! One portable API over the system: processes, signals, sockets, terminals and files.
//!
//! All unsafe code lives here, and no other crate names a platform's own types. The public modules
//! are that API. `system` is the part of it that `unix` and `windows` each provide. `platform` reads
//! the process table and does what else differs between `linux`, `macos` and `windows`.

#![allow(unsafe_code)]

pub mod activity;
pub mod command;
pub mod family;
pub mod faults;
pub mod files;
mod ignore;
pub mod inspect;
pub mod orphans;
pub mod poll;
pub mod ports;
pub mod process;
pub mod pty;
pub mod signals;
pub mod stdio;
pub mod tree;
pub mod usage;
pub mod user;

#[cfg_attr(unix, path = "unix/mod.rs")]
#[cfg_attr(windows, path = "windows/mod.rs")]
mod system;

#[cfg(target_os = "linux")]
#[path = "linux/mod.rs"]
mod platform;

#[cfg(target_os = "macos")]
#[path = "macos/mod.rs"]
mod platform;

#[cfg(windows)]
use system as platform;

#[cfg(any(target_os = "macos", all(unix, test)))]
mod portable;

#[cfg(not(any(
    target_os = "linux",
    target_os = "macos",
    all(windows, target_pointer_width = "64")
)))]
compile_error!("xjob is for Linux, macOS and 64-bit Windows");

pub use ignore::Ignore;
#[cfg(target_os = "linux")]
pub use platform::confinement;
pub use process::{Exit, Pid, StatusCode};
pub use signals::Signal;
pub use system::{bell, descriptors, lease, os_text, pipe, socket};
