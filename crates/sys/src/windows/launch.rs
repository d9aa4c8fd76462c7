//! Running this program again, with just the console and the handles that it is meant to have.
//!
//! The standard library would pass on every handle that can be inherited. A caller that reads
//! xbg's output would then wait for the job.

use super::job_object;
use super::win32::{self, check, is, raw, wide};
use crate::Pid;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{BorrowedHandle, OwnedHandle};
use std::path::Path;
use std::ptr::{null, null_mut};
use windows_sys::Win32::Foundation::{
    DUPLICATE_SAME_ACCESS, DuplicateHandle, ERROR_ACCESS_DENIED, HANDLE, HANDLE_FLAG_INHERIT,
    SetHandleInformation,
};
use windows_sys::Win32::System::Console::HPCON;
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NO_WINDOW, CREATE_SUSPENDED, CREATE_UNICODE_ENVIRONMENT,
    CreateProcessW, DETACHED_PROCESS, DeleteProcThreadAttributeList, EXTENDED_STARTUPINFO_PRESENT,
    InitializeProcThreadAttributeList, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
    PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, PROCESS_INFORMATION, ResumeThread, STARTF_USESTDHANDLES,
    STARTUPINFOEXW, TerminateProcess, UpdateProcThreadAttribute,
};

#[derive(Clone, Copy)]
pub enum Console {
    None,
    /// A new one with no window. The process leaves its caller's job object too, if it may.
    Hidden,
    Pseudo(HPCON),
}

pub struct Launch<'a> {
    arguments: &'a [OsString],
    console: Console,
    /// It is the only handle that is inherited.
    pub stdin: Option<BorrowedHandle<'a>>,
    pub folder: Option<&'a Path>,
    /// The changes to this process's variables. `None` removes one.
    pub variables: Vec<(&'a OsStr, Option<&'a OsStr>)>,
}

pub struct Launched {
    pub pid: Pid,
    pub process: OwnedHandle,
    /// It has started inside a job object.
    pub is_bound: bool,
}

impl<'a> Launch<'a> {
    pub fn new(arguments: &'a [OsString], console: Console) -> Self {
        Self { arguments, console, stdin: None, folder: None, variables: Vec::new() }
    }

    pub fn start(&self) -> io::Result<Launched> {
        match self.console {
            Console::None => self.create(DETACHED_PROCESS),
            Console::Pseudo(_) => self.create(0),
            Console::Hidden => match self.create(CREATE_NO_WINDOW | CREATE_BREAKAWAY_FROM_JOB) {
                Err(error) if is(&error, &[ERROR_ACCESS_DENIED]) => self.create(CREATE_NO_WINDOW),
                created => created,
            },
        }
    }

    fn create(&self, flags: u32) -> io::Result<Launched> {
        let program = std::env::current_exe()?;
        let words = [OsStr::new("xjob")].into_iter().chain(self.arguments.iter().map(|it| &**it));
        let (program, mut line) = (wide(program), command_line(words));
        let (folder, variables) = (self.folder.map(wide), self.environment());
        let handles: Vec<HANDLE> = self.stdin.iter().map(raw).collect();

        let mut attributes = Attributes::new()?;
        let mut startup =
            STARTUPINFOEXW { lpAttributeList: attributes.list(), ..Default::default() };
        startup.StartupInfo.cb = win32::size::<STARTUPINFOEXW>();
        // Without this flag, it could be given this process's own streams.
        startup.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
        startup.StartupInfo.hStdInput = self.stdin.as_ref().map_or(null_mut(), raw);
        let mut started = PROCESS_INFORMATION::default();
        // SAFETY: every text ends with a NUL, and all that the attributes lead to outlives the call.
        unsafe {
            for &handle in &handles {
                check(SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT))?;
            }
            if !handles.is_empty() {
                let (start, size) =
                    (handles.as_ptr().expose_provenance(), size_of_val(&handles[..]));
                attributes.set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, start, size)?;
            }
            if let Console::Pseudo(console) = self.console {
                let (value, size) = (console.cast_unsigned(), size_of::<HPCON>());
                attributes.set(PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, value, size)?;
            }
            check(CreateProcessW(
                program.as_ptr(),
                line.as_mut_ptr(),
                null(),
                null(),
                (!handles.is_empty()).into(),
                flags
                    | CREATE_SUSPENDED
                    | CREATE_UNICODE_ENVIRONMENT
                    | EXTENDED_STARTUPINFO_PRESENT,
                variables.as_ptr().cast(),
                folder.as_ref().map_or(null(), Vec::as_ptr),
                &startup.StartupInfo,
                &mut started,
            ))?;
            let (process, thread) = (win32::own(started.hProcess)?, win32::own(started.hThread)?);
            // Once it runs, it joins a job object of its own.
            let is_bound = job_object::is_in_any(raw(&process));
            if ResumeThread(raw(&thread)) == u32::MAX {
                let error = io::Error::last_os_error();
                TerminateProcess(raw(&process), 1);
                return Err(error);
            }
            let pid = Pid::from_system(started.dwProcessId).ok_or(io::ErrorKind::InvalidData)?;
            Ok(Launched { pid, process, is_bound })
        }
    }

    /// The system wants them in order, whatever their letter case.
    fn environment(&self) -> Vec<u16> {
        let own = std::env::vars_os().map(|(name, value)| (name, Some(value)));
        let changes =
            self.variables.iter().map(|&(name, value)| (name.into(), value.map(Into::into)));
        let all: BTreeMap<OsString, (OsString, Option<OsString>)> =
            own.chain(changes).map(|it| (it.0.to_ascii_uppercase(), it)).collect();
        let entry = |(name, value)| Some(wide(OsString::from_iter([name, "=".into(), value?])));
        all.into_values().filter_map(entry).flatten().chain([0, 0]).collect()
    }
}

impl Launched {
    /// Gives it a handle of the same open file, which its children do not inherit. Returns its number there.
    pub fn give(&self, open: BorrowedHandle) -> io::Result<usize> {
        let (own, mut theirs) = (win32::this_process(), null_mut());
        // SAFETY: the handles are open, and it writes only the new one's number.
        check(unsafe {
            DuplicateHandle(
                own,
                raw(&open),
                raw(&self.process),
                &mut theirs,
                0,
                0,
                DUPLICATE_SAME_ACCESS,
            )
        })?;
        Ok(theirs.addr())
    }
}

/// Quotes each word so that a Rust or C program reads it back as it is.
fn command_line<'w>(words: impl Iterator<Item = &'w OsStr>) -> Vec<u16> {
    let [quote, backslash, space] = [b'"', b'\\', b' '].map(u16::from);
    let mut line = Vec::new();
    for word in words {
        line.push(quote);
        // Backslashes are doubled only before a quote, and so also before the closing one.
        let mut backslashes = 0;
        for unit in word.encode_wide() {
            line.extend(std::iter::repeat_n(
                backslash,
                if unit == quote { backslashes + 1 } else { 0 },
            ));
            backslashes = if unit == backslash { backslashes + 1 } else { 0 };
            line.push(unit);
        }
        line.extend(std::iter::repeat_n(backslash, backslashes).chain([quote, space]));
    }
    line.pop();
    line.push(0);
    line
}

/// A list with room for two attributes.
struct Attributes(Vec<usize>);

impl Attributes {
    fn new() -> io::Result<Self> {
        let mut size = 0;
        // SAFETY: the first call only gives the size, and the second has that much room.
        unsafe {
            InitializeProcThreadAttributeList(null_mut(), 2, 0, &mut size);
            let mut words = vec![0_usize; size.div_ceil(size_of::<usize>())];
            check(InitializeProcThreadAttributeList(words.as_mut_ptr().cast(), 2, 0, &mut size))?;
            Ok(Self(words))
        }
    }

    fn list(&mut self) -> *mut std::ffi::c_void {
        self.0.as_mut_ptr().cast()
    }

    /// # Safety
    ///
    /// `value` must be what the attribute takes, and whatever it leads to must outlive the list.
    unsafe fn set(&mut self, attribute: u32, value: usize, size: usize) -> io::Result<()> {
        let (list, value) = (self.list(), std::ptr::with_exposed_provenance(value));
        // SAFETY: the list has been initialised, and the caller answers for the value.
        check(unsafe {
            UpdateProcThreadAttribute(list, 0, attribute as usize, value, size, null_mut(), null())
        })
    }
}

impl Drop for Attributes {
    fn drop(&mut self) {
        // SAFETY: the list has been initialised, and is deleted once.
        unsafe { DeleteProcThreadAttributeList(self.list()) };
    }
}
