//! A process's threads, and what each is blocked in.

use super::calls::Call;
use super::table::read_text;
use crate::Pid;
use crate::activity::{Doing, Input};
use procfs::FromRead;
use procfs::process::Stat;
use std::fs;
use std::time::Duration;

pub fn cpu_time(pid: Pid) -> Option<Duration> {
    let mut clock = 0;
    let mut time = libc::timespec::default();
    // SAFETY: each call writes only through its last argument, which points to a live local.
    let is_read = unsafe {
        libc::clock_getcpuclockid(pid.into(), &mut clock) == 0
            && libc::clock_gettime(clock, &mut time) == 0
    };
    let time = Duration::new(time.tv_sec.try_into().ok()?, time.tv_nsec.try_into().ok()?);
    is_read.then_some(time)
}

pub fn program_name(pid: Pid) -> String {
    read_text(&format!("/proc/{pid}/comm")).unwrap_or_default().trim_end().to_owned()
}

pub fn doings(pid: Pid, input: Option<&Input>) -> Vec<Doing> {
    let Ok(stat) = Stat::from_file(format!("/proc/{pid}/stat")) else { return Vec::new() };
    if matches!(stat.state, 'T' | 't') {
        return vec![Doing::Stopped];
    }
    let terminal = u64::from(stat.tty_nr.cast_unsigned());
    let threads = if stat.num_threads > 1 { threads(pid) } else { vec![pid] };
    // A first thread that has exited stays listed for as long as the others run.
    let live = threads.into_iter().filter(|&thread| thread != pid || stat.state != 'Z');
    live.map(|thread| match read_text(&format!("/proc/{pid}/task/{thread}/syscall")) {
        // Yama shows the call only to an ancestor, but the state to anyone.
        None if thread == pid && stat.state == 'R' => Doing::Running,
        None => Doing::Hidden,
        Some(line) if line.starts_with("running") => Doing::Running,
        Some(line) => numbers_in(&line)
            .and_then(|(number, arguments)| {
                Call { pid, thread, number, arguments, input, terminal }.doing()
            })
            .unwrap_or(Doing::InOtherCall),
    })
    .collect()
}

fn threads(pid: Pid) -> Vec<Pid> {
    let Ok(entries) = fs::read_dir(format!("/proc/{pid}/task")) else { return Vec::new() };
    entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()).collect()
}

/// A call's number and arguments.
fn numbers_in(line: &str) -> Option<(libc::c_long, [u64; 6])> {
    let mut words = line.split_ascii_whitespace();
    let number = words.next()?.parse().ok()?;
    let mut arguments = [0; 6];
    for argument in &mut arguments {
        *argument = u64::from_str_radix(words.next()?.strip_prefix("0x")?, 16).ok()?;
    }
    Some((number, arguments))
}
