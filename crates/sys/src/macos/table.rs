//! The process table, as the kernel gives it: an orphan's parent is launchd.

use super::libproc;
use crate::Pid;
use crate::portable::arguments::Arguments;
use crate::tree::{Birth, Process, SUPERVISOR_NAME};
use std::ffi::OsStr;

pub fn processes() -> Vec<Process> {
    libproc::all_pids().into_iter().filter_map(process).collect()
}

pub fn process(pid: Pid) -> Option<Process> {
    let birth = Birth(libproc::serial_number(pid)?);
    let summary = libproc::summary(pid)?;
    // SAFETY: `getsid` takes an integer and touches no memory.
    let session = unsafe { libc::getsid(pid.into()) }.try_into().ok();
    let has_supervisors_name = |thread: libc::proc_threadinfo| {
        libproc::text(&thread.pth_name).as_bytes() == SUPERVISOR_NAME.to_bytes()
    };
    Some(Process {
        pid,
        parent: summary.pbsi_ppid.cast_signed().try_into().ok(),
        group: summary.pbsi_pgid.cast_signed().try_into().ok(),
        session,
        birth,
        is_zombie: summary.pbsi_status == libc::SZOMB,
        is_suspended: summary.pbsi_status == libc::SSTOP,
        is_supervisor: session == Some(pid)
            && libproc::first_thread(pid).is_some_and(has_supervisors_name),
    })
}

pub fn command_line(pid: Pid) -> String {
    let line = Arguments::parse(&libproc::arguments(pid)).command_line();
    if line.is_empty() { super::program_name(pid) } else { line }
}

pub fn own_pid() -> Pid {
    Pid::current()
}

pub fn arguments(pid: Pid) -> Vec<Vec<u8>> {
    Arguments::parse(&libproc::arguments(pid)).words.into_iter().map(Vec::from).collect()
}

/// An environment that the system hides looks like an empty one.
pub fn environment(pid: Pid) -> Option<Vec<Vec<u8>>> {
    let block = libproc::arguments(pid);
    let variables = Arguments::parse(&block).variables;
    (!variables.is_empty()).then(|| variables.into_iter().map(Vec::from).collect())
}

/// The system may hide the environment of its own programs.
pub fn has_variable(pid: Pid, variable: &str, value: &OsStr) -> bool {
    Arguments::parse(&libproc::arguments(pid)).has_variable(variable, value)
}

/// Each end of a pipe has a number of its own, which is reused, so none proves anything.
pub fn holds_pipe(_pid: Pid, _inode: u64) -> bool {
    false
}

/// The system does not say, so every look reads the whole table.
pub fn newest_pid() -> Option<Pid> {
    None
}

pub fn pid_limit() -> Option<u32> {
    None
}
