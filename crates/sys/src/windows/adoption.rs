//! Learning when a supervisor's children end, and when the last process of its job object has.
//!
//! A job object's own messages may get lost, so this waits on the processes themselves. The system takes
//! the children of a program from the Microsoft Store out of the job object. Those are known by
//! their parents, or by a variable that only this supervisor's descendants have.

use super::job_object::JobObject;
use super::table::Open;
use super::win32::{self, Trigger, is, raw};
use crate::process::Reaped;
use crate::tree::{Birth, Nested, Process, descendants};
use crate::{Exit, Pid, Signal, inspect};
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::windows::io::OwnedHandle;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};
use windows_sys::Win32::Foundation::{ERROR_INVALID_PARAMETER, STATUS_CONTROL_C_EXIT};
use windows_sys::Win32::System::Threading::GetExitCodeProcess;

/// How often a process is looked at that cannot be waited on.
const INTERVAL: Duration = Duration::from_millis(250);

static JOB: OnceLock<JobObject> = OnceLock::new();
static MARK: OnceLock<(OsString, OsString)> = OnceLock::new();
static WATCHED: Mutex<Watched> =
    Mutex::new(Watched { children: Vec::new(), others: Vec::new(), next_look: None });

struct Watched {
    /// Each has a trigger, unless none could be made.
    children: Vec<(Pid, OwnedHandle, Option<Trigger>)>,
    /// The job object's other processes, once no child is left.
    others: Vec<(Pid, Trigger)>,
    next_look: Option<Instant>,
}

fn watched() -> MutexGuard<'static, Watched> {
    WATCHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Puts this process in a job object of its own, which all its descendants then start in.
pub fn begin() -> io::Result<()> {
    let job = JobObject::for_supervisor(Pid::current(), Open::new(Pid::current())?.birth()?)?;
    JOB.get_or_init(|| job).take_in(win32::this_process())
}

pub fn own_job() -> Option<&'static JobObject> {
    JOB.get()
}

pub fn kill_on_close(kills: bool) -> io::Result<()> {
    own_job().ok_or(io::ErrorKind::NotFound)?.kill_on_close(kills)
}

pub fn recognise_by(variable: &str, value: &OsStr) {
    MARK.get_or_init(|| (variable.into(), value.into()));
}

/// Whether a process that is outside the job object, and has no parent, has come from inside it.
pub fn has_escaped(process: &Process, own_birth: Birth) -> bool {
    let has = |mark| inspect::environment(process.pid).is_some_and(|all| all.contains(mark));
    process.birth > own_birth && MARK.get().is_some_and(has)
}

pub fn expect_orphans() {}

pub fn next_reap() -> Option<Instant> {
    watched().next_look
}

pub fn adopt(pid: Pid, child: OwnedHandle) {
    let trigger = child.try_clone().and_then(|it| Trigger::new(it, Signal::CHILD, false)).ok();
    let mut watched = watched();
    watched.next_look = watched.next_look.or(trigger.is_none().then(Instant::now));
    watched.children.push((pid, child, trigger));
}

pub fn reap() -> Reaped {
    let mut watched = watched();
    if let Some(at) = watched.children.iter().position(|(_, it, _)| win32::is_signalled(it)) {
        let (pid, child, _) = watched.children.remove(at);
        return Reaped::Child(pid, exit_of(&child));
    }
    let is_all_watched = match watched.children.is_empty() {
        true => watched.watch_others().is_ok(),
        false => watched.children.iter().all(|(.., trigger)| trigger.is_some()),
    };
    watched.next_look = (!is_all_watched).then(|| Instant::now() + INTERVAL);
    let is_empty = watched.children.is_empty() && watched.others.is_empty();
    if is_all_watched && is_empty { Reaped::NoChildren } else { Reaped::AllRunning }
}

impl Watched {
    fn watch_others(&mut self) -> io::Result<()> {
        self.others.retain(|(_, trigger)| !win32::is_signalled(&trigger.object));
        let Some(job) = own_job() else { return Ok(()) };
        let mut passed_over = vec![Pid::current()];
        // One that has ended since the list was made may have started another before that.
        loop {
            let known = passed_over.len();
            let listed = descendants(Pid::current(), Nested::Enter).into_iter().map(|it| it.pid);
            for pid in listed.chain(job.members()?) {
                if passed_over.contains(&pid) || self.others.iter().any(|it| it.0 == pid) {
                    continue;
                }
                match Open::new(pid) {
                    Ok(it) if !it.has_ended() && !it.is_console_host() => {
                        self.others.push((pid, Trigger::new(it.0, Signal::CHILD, false)?));
                    }
                    Err(error) if !is(&error, &[ERROR_INVALID_PARAMETER]) => return Err(error),
                    _ => passed_over.push(pid),
                }
            }
            if passed_over.len() == known || !self.others.is_empty() {
                return Ok(());
            }
        }
    }
}

fn exit_of(process: &OwnedHandle) -> Exit {
    let mut code = u32::MAX;
    // SAFETY: it writes only the code, which stays a failure's if it fails.
    unsafe { GetExitCodeProcess(raw(process), &mut code) };
    match code.cast_signed() {
        STATUS_CONTROL_C_EXIT => Exit::Signal(Signal::INTERRUPT),
        _ => Exit::Code(code),
    }
}
