//! What Linux and macOS do alike.

pub mod bell;
pub mod command;
pub mod descriptors;
pub mod files;
pub mod input;
pub mod lease;
pub mod os_text;
pub mod pipe;
pub mod poll;
pub mod process;
pub mod pty;
pub mod signals;
pub mod socket;
pub mod stdio;
pub mod usage;

pub fn host_name() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
