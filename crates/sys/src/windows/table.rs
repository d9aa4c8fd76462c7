//! The process table. A process keeps its parent's id for ever, so job objects tell whose an orphan is.

use super::adoption::has_escaped;
use super::job_object::{self, JobObject};
use super::win32::{self, check, raw};
use crate::Pid;
use crate::tree::{Birth, Process};
use std::collections::{HashMap, HashSet};
use std::io;
use std::os::windows::io::OwnedHandle;
use std::path::Path;
use std::time::Duration;
use windows_sys::Wdk::System::Threading::{NtQueryInformationProcess, ProcessBasicInformation};
use windows_sys::Win32::Foundation::FILETIME;
use windows_sys::Win32::System::Diagnostics::ToolHelp::{
    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
};
use windows_sys::Win32::System::Threading::{
    GetProcessTimes, OpenProcess, PROCESS_ACCESS_RIGHTS, PROCESS_BASIC_INFORMATION,
    PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE, QueryFullProcessImageNameW,
};

/// Each serves a console, and leaves with it. They are no part of anyone's work.
const CONSOLE_HOSTS: [&str; 2] = ["conhost", "openconsole"];

/// While it is open, no other process can have its id.
pub struct Open(pub OwnedHandle);

impl Open {
    /// `more` are the rights beyond those to look at it and to wait for it.
    pub fn with(pid: Pid, more: PROCESS_ACCESS_RIGHTS) -> io::Result<Self> {
        let rights = PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE | more;
        // SAFETY: it takes numbers.
        unsafe { win32::own(OpenProcess(rights, 0, pid.to_system())) }.map(Self)
    }

    pub fn new(pid: Pid) -> io::Result<Self> {
        Self::with(pid, 0)
    }

    pub fn has_ended(&self) -> bool {
        win32::is_signalled(&self.0)
    }

    /// Its start, its end, and its processor time in the kernel and outside, in units of 100 ns.
    fn times(&self) -> io::Result<[u64; 4]> {
        let mut times = [FILETIME::default(); 4];
        let [start, end, kernel, user] = &mut times;
        // SAFETY: it writes only the four records.
        check(unsafe { GetProcessTimes(raw(&self.0), start, end, kernel, user) })?;
        Ok(times.map(|it| u64::from(it.dwHighDateTime) << 32 | u64::from(it.dwLowDateTime)))
    }

    pub fn birth(&self) -> io::Result<Birth> {
        self.times().map(|[start, ..]| Birth(start))
    }

    pub fn basics(&self) -> Option<PROCESS_BASIC_INFORMATION> {
        let (mut basics, mut length) = (PROCESS_BASIC_INFORMATION::default(), 0);
        let (record, size) = ((&raw mut basics).cast(), win32::size::<PROCESS_BASIC_INFORMATION>());
        // SAFETY: it writes no more than the record's size.
        let status = unsafe {
            NtQueryInformationProcess(
                raw(&self.0),
                ProcessBasicInformation,
                record,
                size,
                &mut length,
            )
        };
        (status >= 0).then_some(basics)
    }

    pub fn name(&self) -> String {
        let mut path = vec![0; 1 << 15];
        let mut length = path.len() as u32;
        // SAFETY: it writes at most `length` units, and the buffer stays empty if it fails.
        unsafe { QueryFullProcessImageNameW(raw(&self.0), 0, path.as_mut_ptr(), &mut length) };
        name_in(&path)
    }

    pub fn is_console_host(&self) -> bool {
        CONSOLE_HOSTS.contains(&&*self.name())
    }
}

/// A program's name in lower case, without its folder and its ending.
fn name_in(path: &[u16]) -> String {
    let path = String::from_utf16_lossy(win32::until_nul(path)).to_lowercase();
    Path::new(&path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn program_name(pid: Pid) -> String {
    Open::new(pid).map(|process| process.name()).unwrap_or_default()
}

pub fn from_ticks(ticks: u64) -> Duration {
    Duration::from_nanos(ticks.saturating_mul(100))
}

pub fn cpu_time(pid: Pid) -> Option<Duration> {
    let [.., kernel, user] = Open::new(pid).and_then(|process| process.times()).ok()?;
    Some(from_ticks(kernel + user))
}

/// With its job object, if it is a supervisor. Its parent's id may be another process's by now.
fn describe(pid: Pid, open: &Open) -> Option<(Process, Option<JobObject>)> {
    let birth = open.birth().ok()?;
    let parent = Pid::from_system(open.basics()?.InheritedFromUniqueProcessId as u32);
    let job = JobObject::of_supervisor(pid, birth);
    let (is_zombie, is_supervisor) = (open.has_ended(), job.is_some());
    let (group, session, is_suspended) = (None, None, false);
    let process =
        Process { pid, parent, group, session, birth, is_zombie, is_suspended, is_supervisor };
    Some((process, job))
}

pub fn process(pid: Pid) -> Option<Process> {
    let open = Open::new(pid).ok()?;
    let (process, _) = describe(pid, &open)?;
    let is_older =
        |parent: Open| !parent.has_ended() && parent.birth().is_ok_and(|it| it <= process.birth);
    if process.parent.is_some_and(|parent| Open::new(parent).is_ok_and(is_older)) {
        return Some(process);
    }
    let may_be_adopted = !process.is_zombie && job_object::is_in_any(raw(&open.0));
    let listed = may_be_adopted.then(|| processes().into_iter().find(|it| it.pid == pid));
    Some(listed.flatten().unwrap_or(Process { parent: None, ..process }))
}

/// The ids of all processes but the consoles' hosts.
fn listed() -> io::Result<Vec<Pid>> {
    let mut entry =
        PROCESSENTRY32W { dwSize: win32::size::<PROCESSENTRY32W>(), ..Default::default() };
    let mut all = Vec::new();
    // SAFETY: each call writes only the record, whose size it has been told.
    unsafe {
        let snapshot = win32::own(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0))?;
        let mut has_entry = Process32FirstW(raw(&snapshot), &mut entry);
        while has_entry != 0 {
            let is_host = CONSOLE_HOSTS.contains(&&*name_in(&entry.szExeFile));
            all.extend(Pid::from_system(entry.th32ProcessID).filter(|_| !is_host));
            has_entry = Process32NextW(raw(&snapshot), &mut entry);
        }
    }
    Ok(all)
}

/// An orphan is listed as a child of the supervisor of the innermost job that it is in.
pub fn processes() -> Vec<Process> {
    let (mut all, mut jobs) = (Vec::new(), Vec::new());
    let open = |pid| describe(pid, &Open::new(pid).ok()?);
    for (process, job) in listed().unwrap_or_default().into_iter().filter_map(open) {
        let members = job.and_then(|job| job.members().ok());
        jobs.extend(members.map(|members| (process.pid, HashSet::<Pid>::from_iter(members))));
        all.push(process);
    }
    jobs.sort_by_key(|(_, members)| members.len());
    let births: HashMap<Pid, Birth> = all.iter().map(|it| (it.pid, it.birth)).collect();
    let (groups, own_birth) = (super::command::group_members(), births.get(&Pid::current()));
    for process in &mut all {
        let (pid, birth) = (process.pid, process.birth);
        process.parent.take_if(|parent| births.get(parent).is_none_or(|&its| its > birth));
        let job = jobs.iter().find(|(leader, members)| *leader != pid && members.contains(&pid));
        if let Some((supervisor, members)) = job {
            process.parent = process.parent.filter(|it| members.contains(it)).or(Some(*supervisor));
        }
        if process.parent.is_none() && own_birth.is_some_and(|&own| has_escaped(process, own)) {
            process.parent = Some(Pid::current());
        }
        process.group = groups.get(&pid).copied();
    }
    all
}
