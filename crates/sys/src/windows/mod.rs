//! The Windows side of the API, and of every platform-specific call.
//!
//! A job is a job object that its supervisor is in, and that has a hidden console. Pipes are named
//! pipes, since only those can be waited on. Signals are Ctrl-C, or named events between xjob's own
//! processes.

pub mod adoption;
pub mod bell;
pub mod command;
mod console;
pub mod descriptors;
pub mod files;
pub mod input;
mod interrupter;
pub mod job_object;
mod launch;
pub mod lease;
mod named_pipe;
pub mod os_text;
mod parameters;
pub mod pipe;
pub mod poll;
mod ports;
pub mod process;
pub mod pty;
pub mod readiness;
mod security;
pub mod signals;
pub mod socket;
pub mod stdio;
mod table;
pub mod usage;
mod win32;

pub use parameters::{arguments, command_line, environment};
pub use ports::{listeners, open_ports};
pub use table::{cpu_time, process, processes, program_name};
pub use usage as memory;

use crate::Pid;
use crate::activity::{Doing, Input};
use windows_sys::Win32::System::SystemInformation::{ComputerNameDnsHostname, GetComputerNameExW};

pub fn host_name() -> String {
    let (mut name, mut length) = ([0; 256], 256);
    // SAFETY: it writes at most `length` units, and the buffer stays empty if it fails.
    unsafe { GetComputerNameExW(ComputerNameDnsHostname, name.as_mut_ptr(), &mut length) };
    String::from_utf16_lossy(win32::until_nul(&name))
}

/// A birth is a date here, so it stays unique across restarts, and only the machine matters.
pub fn boot_id() -> Option<String> {
    Some(host_name())
}

pub fn own_pid() -> Pid {
    Pid::current()
}

pub fn pid_namespace() -> Option<u64> {
    None
}

pub fn sees_whole_machine() -> bool {
    true
}

/// Ids are given out in no order.
pub fn newest_pid() -> Option<Pid> {
    None
}

pub fn pid_limit() -> Option<u32> {
    None
}

// Only a debugger may ask what another process has open, or what it waits for.

#[derive(Debug, PartialEq, Eq)]
pub enum FileIdentity {}

impl FileIdentity {
    pub(crate) fn of(_pid: Pid, _descriptor: i32) -> Option<Self> {
        None
    }

    pub fn has_path(&self) -> bool {
        match *self {}
    }
}

pub fn descriptors(_pid: Pid) -> Option<Vec<i32>> {
    None
}

pub fn is_writable(_pid: Pid, _descriptor: i32) -> bool {
    false
}

pub fn holds_pipe(_pid: Pid, _pipe: u64) -> bool {
    false
}

pub fn doings(_pid: Pid, _input: Option<&Input>) -> Vec<Doing> {
    vec![Doing::Hidden]
}
