//! Job objects: sets of processes that their children join, and cannot leave.

use super::security::Private;
use super::win32::{self, check, is, raw, wide};
use crate::Pid;
use crate::tree::Birth;
use std::io;
use std::os::windows::io::OwnedHandle;
use std::ptr::{null, null_mut};
use windows_sys::Win32::Foundation::{ERROR_ALREADY_EXISTS, ERROR_MORE_DATA, HANDLE};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, IsProcessInJob, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, JOBOBJECT_EXTENDED_LIMIT_INFORMATION,
    JOBOBJECTINFOCLASS, JobObjectBasicAccountingInformation, JobObjectBasicProcessIdList,
    JobObjectExtendedLimitInformation, OpenJobObjectW, QueryInformationJobObject,
    SetInformationJobObject, TerminateJobObject,
};

/// `JOB_OBJECT_QUERY`.
const TO_QUERY: u32 = 4;

pub struct JobObject(OwnedHandle);

/// The name of an object that stands for one process. Other logins of the user see it too.
pub fn name_for(purpose: impl std::fmt::Display, pid: Pid, birth: Birth) -> Vec<u16> {
    wide(format!(r"Global\xjob-{purpose}-{pid}-{}", birth.0))
}

/// Whether a process is in any job object.
pub fn is_in_any(process: HANDLE) -> bool {
    let mut answer = 0;
    // SAFETY: it writes only the answer, which stays false if it fails.
    unsafe { IsProcessInJob(process, null_mut(), &mut answer) };
    answer != 0
}

impl JobObject {
    pub fn new() -> io::Result<Self> {
        // SAFETY: it takes no memory of ours.
        unsafe { win32::own(CreateJobObjectW(null(), null())) }.map(Self)
    }

    /// By its name, others know the supervisor for one, and can list its job's processes.
    pub fn for_supervisor(pid: Pid, birth: Birth) -> io::Result<Self> {
        let (private, name) = (Private::object()?, name_for("job", pid, birth));
        // SAFETY: the name ends with a NUL, and the attributes outlive the call.
        let job = unsafe { win32::own(CreateJobObjectW(private.attributes(), name.as_ptr())) }?;
        // One that exists already is somebody else's.
        let outcome = io::Error::last_os_error();
        if is(&outcome, &[ERROR_ALREADY_EXISTS]) { Err(outcome) } else { Ok(Self(job)) }
    }

    /// `None` unless that process is a supervisor.
    pub fn of_supervisor(pid: Pid, birth: Birth) -> Option<Self> {
        let name = name_for("job", pid, birth);
        // SAFETY: the name ends with a NUL.
        unsafe { win32::own(OpenJobObjectW(TO_QUERY, 0, name.as_ptr())) }.ok().map(Self)
    }

    pub fn take_in(&self, process: HANDLE) -> io::Result<()> {
        // SAFETY: it takes two handles, and fails for one that is not open.
        check(unsafe { AssignProcessToJobObject(raw(&self.0), process) })
    }

    /// Those of the job objects inside it too.
    pub fn members(&self) -> io::Result<Vec<Pid>> {
        // The first word holds how many there are and how many are listed, and each later one an id.
        let mut words = vec![0_usize; 64];
        loop {
            match self.query(JobObjectBasicProcessIdList, &mut words) {
                Err(error) if is(&error, &[ERROR_MORE_DATA]) => words.resize(4 * words.len(), 0),
                Err(error) => return Err(error),
                Ok(()) if words[0] as u32 as usize >= words.len() => {
                    words.resize(4 * words.len(), 0)
                }
                Ok(()) => {
                    let ids = words[1..].iter().take(words[0] >> 32);
                    return Ok(ids.filter_map(|&id| Pid::from_system(id as u32)).collect());
                }
            }
        }
    }

    /// `class` must be one whose record is plain numbers, laid out as `T` is.
    fn query<T>(&self, class: JOBOBJECTINFOCLASS, record: &mut [T]) -> io::Result<()> {
        let (size, record) = (size_of_val(record) as u32, record.as_mut_ptr().cast());
        // SAFETY: it writes no more than the record's size.
        check(unsafe { QueryInformationJobObject(raw(&self.0), class, record, size, null_mut()) })
    }

    pub fn accounts(&self) -> io::Result<JOBOBJECT_BASIC_ACCOUNTING_INFORMATION> {
        let mut record = [JOBOBJECT_BASIC_ACCOUNTING_INFORMATION::default()];
        self.query(JobObjectBasicAccountingInformation, &mut record).map(|()| record[0])
    }

    pub fn limits(&self) -> io::Result<JOBOBJECT_EXTENDED_LIMIT_INFORMATION> {
        let mut record = [JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default()];
        self.query(JobObjectExtendedLimitInformation, &mut record).map(|()| record[0])
    }

    /// Says whether its processes are ended when its last handle closes.
    pub fn kill_on_close(&self, kills: bool) -> io::Result<()> {
        self.limit(if kills { JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE } else { 0 })
    }

    fn limit(&self, flags: u32) -> io::Result<()> {
        let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
        limits.BasicLimitInformation.LimitFlags = flags;
        let (record, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
        // SAFETY: it reads no more than the record's size.
        check(unsafe {
            SetInformationJobObject(raw(&self.0), JobObjectExtendedLimitInformation, record, size)
        })
    }

    pub fn terminate(&self, status: u32) -> io::Result<()> {
        // SAFETY: the handle is open.
        check(unsafe { TerminateJobObject(raw(&self.0), status) })
    }
}

#[cfg(feature = "faults")]
pub fn enclose_this_process(lets_children_leave: bool) -> io::Result<()> {
    use windows_sys::Win32::System::JobObjects::JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    let job = std::mem::ManuallyDrop::new(JobObject::new()?);
    let leaving = if lets_children_leave { JOB_OBJECT_LIMIT_BREAKAWAY_OK } else { 0 };
    job.limit(JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | leaving)?;
    job.take_in(win32::this_process())
}
