//! The process table, read from `/proc`.

use crate::Pid;
use crate::tree::{Birth, Process, SUPERVISOR_NAME};
use procfs::FromRead;
use procfs::process::{FDTarget, Process as Entry, Stat};
use std::fs::File;
use std::io::Read;

pub fn processes() -> Vec<Process> {
    let Ok(entries) = std::fs::read_dir("/proc") else { return Vec::new() };
    entries.filter_map(|entry| process(entry.ok()?.file_name().to_str()?.parse().ok()?)).collect()
}

pub fn process(pid: Pid) -> Option<Process> {
    let stat = Stat::from_read(read_text(&format!("/proc/{pid}/stat"))?.as_bytes()).ok()?;
    Some(Process {
        pid,
        parent: stat.ppid.try_into().ok(),
        group: stat.pgrp.try_into().ok(),
        session: stat.session.try_into().ok(),
        birth: Birth(stat.starttime),
        // A process whose first thread has exited shows as a zombie while the others run.
        is_zombie: matches!(stat.state, 'Z' | 'X') && stat.num_threads <= 1,
        is_suspended: stat.state == 'T',
        is_supervisor: stat.comm.as_bytes() == SUPERVISOR_NAME.to_bytes()
            && stat.session == stat.pid,
    })
}

pub fn command_line(pid: Pid) -> String {
    let read = |file| std::fs::read(format!("/proc/{pid}/{file}")).ok().filter(|b| !b.is_empty());
    let bytes = read("cmdline").or_else(|| read("comm")).unwrap_or_default();
    String::from_utf8_lossy(&bytes).replace('\0', " ").trim_end().to_owned()
}

/// This process's id in the process table. In some sandboxes that is not the one that it knows.
pub fn own_pid() -> Pid {
    let link = std::fs::read_link("/proc/self").ok();
    link.and_then(|link| link.to_str()?.parse().ok()).unwrap_or_else(Pid::current)
}

pub fn arguments(pid: Pid) -> Vec<Vec<u8>> {
    strings(pid, "cmdline").unwrap_or_default()
}

pub fn environment(pid: Pid) -> Option<Vec<Vec<u8>>> {
    strings(pid, "environ")
}

fn strings(pid: Pid, file: &str) -> Option<Vec<Vec<u8>>> {
    // The file has no length to go by, and a buffer that grows from nothing takes many reads.
    let mut bytes = Vec::with_capacity(8 << 10);
    File::open(format!("/proc/{pid}/{file}")).ok()?.read_to_end(&mut bytes).ok()?;
    bytes.pop_if(|last| *last == 0);
    Some(bytes.split(|&byte| byte == 0).map(Vec::from).collect())
}

pub fn holds_pipe(pid: Pid, inode: u64) -> bool {
    let Ok(descriptors) = Entry::new(pid.into()).and_then(|entry| entry.fd()) else { return false };
    descriptors.flatten().any(|open| matches!(open.target, FDTarget::Pipe(held) if held == inode))
}

pub fn boot_id() -> Option<String> {
    procfs::sys::kernel::random::boot_id().ok().map(|id| id.trim().to_owned())
}

/// The pid that was given out last. They are given in rising order, up to [`pid_limit`].
pub fn newest_pid() -> Option<Pid> {
    read_text("/proc/loadavg")?.split_ascii_whitespace().nth(4)?.parse().ok()
}

pub fn pid_limit() -> Option<u32> {
    read_text("/proc/sys/kernel/pid_max")?.trim().parse().ok()
}

/// Reads a short file in one call, where `fs::read` would make four.
pub fn read_text(path: &str) -> Option<String> {
    let mut bytes = [0; 4096];
    let len = File::open(path).ok()?.read(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes[..len]).into_owned())
}
