//! Sending Ctrl-C to other processes' consoles. A process is on one console at a time and must keep
//! its own, so this program is run again to do it.

use super::launch::{Console, Launch};
use super::win32;
use crate::Pid;
use crate::tree::Process;
use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::time::{Duration, Instant};
use windows_sys::Win32::System::Console::{
    AttachConsole, CTRL_C_EVENT, FreeConsole, GenerateConsoleCtrlEvent, GetConsoleProcessList,
    SetConsoleCtrlHandler,
};

pub const FLAG: &str = "--xjob-interrupt";
const PATIENCE: Duration = Duration::from_secs(2);
/// A command line has room for two lists of this many ids.
const MOST_LISTED: usize = 1400;

/// Returns once Ctrl-C has been sent.
pub fn run(targets: &[&Process], spared: &[Process]) -> io::Result<()> {
    let list = |all: &mut dyn Iterator<Item = &Process>| {
        let ids = all.filter(|it| it.is_alive()).take(MOST_LISTED).map(|it| it.pid.to_string());
        Vec::from_iter(ids).join(",").into()
    };
    let words = [FLAG.into(), list(&mut targets.iter().copied()), list(&mut spared.iter())];
    let interrupter = Launch::new(&words, Console::None).start()?;
    let has_ended = win32::is_signalled_by(&interrupter.process, Some(Instant::now() + PATIENCE));
    has_ended.then_some(()).ok_or_else(|| io::ErrorKind::TimedOut.into())
}

/// The work of the process that [`run`] starts.
pub fn serve(lists: [&OsString; 2]) {
    let [targets, spared] = lists.map(|list| {
        let list = list.to_string_lossy();
        Vec::from_iter(list.split(',').filter_map(|id| Process::find(id.parse().ok()?)))
    });
    let oldest = targets.iter().map(|target| target.birth).min();
    // An older process shows that the console is not the job's own, but perhaps a person's.
    let must_be_left_alone = |&pid: &Pid| {
        spared.iter().any(|it| it.pid == pid)
            || Process::find(pid)
                .is_some_and(|it| !it.is_supervisor && Some(it.birth) < oldest && !it.is_zombie)
    };
    let (mut reached, mut ids) = (HashSet::new(), vec![0; 1 << 16]);
    for target in &targets {
        // SAFETY: these take numbers, and the list is written only if it has room.
        unsafe {
            if reached.contains(&target.pid) || AttachConsole(target.pid.to_system()) == 0 {
                continue;
            }
            // This process is on the console now too. Attaching has removed its handlers.
            SetConsoleCtrlHandler(None, 1);
            let count = GetConsoleProcessList(ids.as_mut_ptr(), ids.len() as u32) as usize;
            let attached = ids.get(..count).unwrap_or_default().iter();
            let attached: Vec<Pid> = attached.filter_map(|&id| Pid::from_system(id)).collect();
            if !attached.is_empty() && !attached.iter().any(must_be_left_alone) {
                GenerateConsoleCtrlEvent(CTRL_C_EVENT, 0);
            }
            reached.extend(attached);
            FreeConsole();
        }
    }
}
