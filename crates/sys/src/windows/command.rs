//! Groups of processes, detached processes, and the handles that those are given.

use super::files::NULL_DEVICE;
use super::job_object::JobObject;
use super::launch::{Console, Launch};
use super::win32::{self, check, is, raw};
use super::{interrupter, pty};
use crate::command::{CommandOptions, Detached, Inherits};
use crate::stdio::Streams;
use crate::{Ignore, Pid, Signal};
use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::os::windows::io::{AsHandle, IntoRawHandle, OwnedHandle};
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use windows_sys::Win32::Foundation::{
    ERROR_COMMITMENT_LIMIT, ERROR_NO_SYSTEM_RESOURCES, ERROR_NOT_ENOUGH_MEMORY,
    ERROR_NOT_ENOUGH_QUOTA, ERROR_OUTOFMEMORY, ERROR_TOO_MANY_OPEN_FILES,
};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, TH32CS_SNAPTHREAD, THREADENTRY32, Thread32First, Thread32Next,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NEW_PROCESS_GROUP, CREATE_SUSPENDED, OpenThread, ResumeThread, THREAD_SUSPEND_RESUME,
};

const ON_STDIN: &str = "-";

/// The job object of each group that this process has started, by its first process.
static GROUPS: Mutex<BTreeMap<Pid, JobObject>> = Mutex::new(BTreeMap::new());

fn groups() -> MutexGuard<'static, BTreeMap<Pid, JobObject>> {
    GROUPS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For each process in one of those groups, the group's id.
pub(super) fn group_members() -> HashMap<Pid, Pid> {
    let members = |(&group, job): (&Pid, &JobObject)| {
        job.members().into_iter().flatten().map(move |member| (member, group))
    };
    groups().iter().flat_map(members).collect()
}

pub(super) fn end_group(group: Pid) -> io::Result<()> {
    groups().get(&group).ok_or(io::ErrorKind::NotFound)?.terminate(Signal::KILL.shell_status())
}

impl CommandOptions for Command {
    fn in_own_group(&mut self) -> &mut Self {
        self.creation_flags(CREATE_NEW_PROCESS_GROUP)
    }

    fn spawn_group(&mut self) -> io::Result<Child> {
        let job = JobObject::new()?;
        // It must start nothing before it is in the job object.
        let mut child = self.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_SUSPENDED).spawn()?;
        (job.take_in(raw(&child)).and_then(|()| resume(&child)))
            .inspect_err(|_| child.kill().ignore("it has never run"))?;
        let mut groups = groups();
        groups.retain(|_, job| job.members().is_ok_and(|members| !members.is_empty()));
        groups.insert(Pid::of(&child), job);
        Ok(child)
    }

    fn called(&mut self, _name: impl AsRef<OsStr>) -> &mut Self {
        self
    }

    fn arguments(&mut self, words: &[impl AsRef<OsStr>]) -> &mut Self {
        let is = |word: &OsStr, name| word.eq_ignore_ascii_case(name);
        let is_cmd = Path::new(self.get_program()).file_stem().is_some_and(|it| is(it, "cmd"));
        match words {
            // It drops the outer quotes, and reads all between them as it stands.
            [.., run, text] if is_cmd && is(run.as_ref(), "/c") => {
                let quote = OsStr::new("\"");
                let text = OsString::from_iter([quote, text.as_ref(), quote]);
                self.args(&words[..words.len() - 1]).raw_arg(text)
            }
            _ => self.args(words),
        }
    }

    fn replace_this_process(&mut self) -> io::Error {
        io::ErrorKind::Unsupported.into()
    }
}

/// The standard library keeps no handle of a child's first thread.
fn resume(child: &Child) -> io::Result<()> {
    let mut entry = THREADENTRY32 { dwSize: win32::size::<THREADENTRY32>(), ..Default::default() };
    // SAFETY: each call writes only the record, whose size it has been told.
    unsafe {
        let snapshot = win32::own(CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0))?;
        check(Thread32First(raw(&snapshot), &mut entry))?;
        while entry.th32OwnerProcessID != child.id() {
            check(Thread32Next(raw(&snapshot), &mut entry))?;
        }
        let thread = win32::own(OpenThread(THREAD_SUSPEND_RESUME, 0, entry.th32ThreadID))?;
        check((ResumeThread(raw(&thread)) != u32::MAX).into())
    }
}

/// Runs this program again on a hidden console, and outside the caller's job object if it may.
/// Its arguments are `flag` and the one from which [`receive_handles`] takes the handles.
pub fn start_detached(
    flag: &str,
    handles: Vec<Handle>,
    inherits: Inherits,
) -> io::Result<Detached> {
    // Handles that could be inherited would also reach whatever another thread starts meanwhile.
    // So it is given its handles once it exists, and reads their numbers from its stdin.
    let (arguments, (numbers, mut teller)) = ([flag.into(), ON_STDIN.into()], io::pipe()?);
    let mut launch = Launch::new(&arguments, Console::Hidden);
    launch.stdin = Some(numbers.as_handle());
    // A folder cannot be removed while it is a process's own, and the system's never is.
    let system = std::env::var_os("SystemRoot").filter(|folder| Path::new(folder).is_dir());
    launch.folder = system.as_deref().map(Path::new);
    let (launched, own) = (launch.start()?, Streams::STANDARD.input);
    let has_stdin = inherits == Inherits::Streams && !own.is_terminal();
    let stdin = if has_stdin { own.duplicate()? } else { File::open(NULL_DEVICE)? };
    let mut line = String::new();
    for open in [stdin.as_handle()].into_iter().chain(handles.iter().map(|it| it.0.as_handle())) {
        line += &format!("{} ", launched.give(open)?);
    }
    writeln!(teller, "{line}")?;
    Ok(Detached { pid: launched.pid, is_bound: launched.is_bound })
}

/// If these arguments, which follow the program's name, ask for work on a console, this does that
/// work and never returns. Every program must call it first.
pub fn run_if_console_helper(arguments: &[OsString]) {
    match arguments {
        [flag, targets, spared] if flag == interrupter::FLAG => {
            interrupter::serve([targets, spared]);
            crate::process::exit_now(0)
        }
        [flag, program, arguments @ ..] if flag == pty::FIRST_PROCESS_FLAG => {
            crate::process::exit_now(pty::run_on_own_console(program, arguments))
        }
        _ => {}
    }
}

/// An open file or pipe on its way to another process.
pub struct Handle(OwnedHandle);

impl Handle {
    pub fn of(open: impl Into<OwnedHandle>) -> Self {
        Self(open.into())
    }

    pub fn open<T: From<OwnedHandle>>(self) -> T {
        self.0.into()
    }
}

/// Takes over the handles that [`start_detached`] has given, and the stdin that is meant for it.
pub fn receive_handles(argument: &str) -> io::Result<Vec<Handle>> {
    static IS_TAKEN: AtomicBool = AtomicBool::new(false);
    let (mut line, missing) = (String::new(), || io::Error::other("no handles were passed on"));
    if argument == ON_STDIN && !IS_TAKEN.swap(true, Ordering::SeqCst) {
        BufReader::new(Streams::STANDARD.input).read_line(&mut line)?;
    }
    let receive = |number: &str| {
        let handle = std::ptr::without_provenance_mut(number.parse().map_err(io::Error::other)?);
        // SAFETY: the caller has made this handle for this process, which takes it only once.
        unsafe { win32::own(handle) }.map(Handle)
    };
    let mut handles = line.strip_suffix('\n').ok_or_else(missing)?.split_whitespace().map(receive);
    let stdin = handles.next().ok_or_else(missing)??;
    crate::descriptors::release_standard_streams();
    // SAFETY: the handle is open, and no Rust value owns it from here on.
    check(unsafe { SetStdHandle(STD_INPUT_HANDLE, stdin.0.into_raw_handle()) })?;
    handles.collect()
}

/// Whether a start failed for want of handles or memory, whatever the program.
pub fn is_out_of_resources(error: &io::Error) -> bool {
    let memory = [ERROR_NOT_ENOUGH_MEMORY, ERROR_OUTOFMEMORY, ERROR_COMMITMENT_LIMIT];
    let others = [ERROR_TOO_MANY_OPEN_FILES, ERROR_NO_SYSTEM_RESOURCES, ERROR_NOT_ENOUGH_QUOTA];
    is(error, &memory) || is(error, &others)
}
