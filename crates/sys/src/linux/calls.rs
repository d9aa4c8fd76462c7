//! The meaning of the system call in which a thread is blocked.

use super::open_files::FileName;
use super::table::read_text;
use super::{locks, waits};
use crate::Pid;
use crate::activity::{Doing, Input};
use std::fs::{self, File};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

pub struct Call<'a> {
    pub pid: Pid,
    pub thread: Pid,
    pub number: libc::c_long,
    pub arguments: [u64; 6],
    pub input: Option<&'a Input>,
    /// The device that `/dev/tty` means to this process.
    pub terminal: u64,
}

/// An `int` argument fills only the low half of its register.
fn int(argument: u64) -> i32 {
    argument as i32
}

impl Call<'_> {
    /// `None` for a call that is not known, or whose arguments cannot be read.
    #[expect(non_upper_case_globals, reason = "the names are libc's")]
    pub fn doing(&self) -> Option<Doing> {
        use libc::*;
        let [first, second, third, fourth, fifth, _] = self.arguments;
        let unless_timed =
            |timeout: u64, doing| if timeout == 0 { doing } else { Doing::WaitingWithTimeout };
        Some(match self.number {
            SYS_read | SYS_readv | SYS_pread64 | SYS_preadv | SYS_preadv2 | SYS_recvfrom
            | SYS_recvmsg => self.reading(int(first))?,
            SYS_splice | SYS_tee => self.reading(int(first))?,
            SYS_write | SYS_writev | SYS_pwrite64 | SYS_sendto | SYS_sendmsg => {
                Doing::Writing(self.file(int(first))?.into_target())
            }
            SYS_accept | SYS_accept4 => Doing::Accepting,
            SYS_connect => Doing::Connecting,
            SYS_nanosleep | SYS_clock_nanosleep => Doing::Sleeping,
            // A timed wait goes on under this number after its process was stopped and continued.
            SYS_restart_syscall => Doing::WaitingWithTimeout,
            SYS_wait4 | SYS_waitid => Doing::WaitingForChild,
            SYS_rt_sigsuspend => Doing::WaitingForSignal,
            SYS_rt_sigtimedwait => unless_timed(third, Doing::WaitingForSignal),
            SYS_futex => unless_timed(fourth, Doing::WaitingForThread),
            SYS_flock => self.locking(int(first))?,
            SYS_fcntl if matches!(int(second), F_SETLKW | F_OFD_SETLKW) => {
                self.locking(int(first))?
            }
            SYS_openat => self.opening(int(first), second, int(third))?,
            SYS_ppoll => self.waiting(waits::polled(self, first, second)?, third != 0),
            SYS_pselect6 => self.waiting(waits::selected(self, int(first), second)?, fifth != 0),
            SYS_epoll_pwait => self.waiting(waits::enrolled(self, int(first))?, int(fourth) >= 0),
            SYS_epoll_pwait2 => self.waiting(waits::enrolled(self, int(first))?, fourth != 0),
            // Newer architectures have only the general forms above.
            #[cfg(target_arch = "x86_64")]
            older => match older {
                SYS_pause => Doing::WaitingForSignal,
                SYS_open => self.opening(AT_FDCWD, first, int(second))?,
                SYS_poll => self.waiting(waits::polled(self, first, second)?, int(third) >= 0),
                SYS_select => self.waiting(waits::selected(self, int(first), second)?, fifth != 0),
                SYS_epoll_wait => {
                    self.waiting(waits::enrolled(self, int(first))?, int(fourth) >= 0)
                }
                _ => return None,
            },
            #[cfg(not(target_arch = "x86_64"))]
            _ => return None,
        })
    }

    /// Up to `len` bytes of the process's memory.
    pub fn memory(&self, address: u64, len: usize) -> Option<Vec<u8>> {
        let mut bytes = vec![0; len];
        let memory = File::open(format!("/proc/{}/mem", self.thread)).ok()?;
        let read = memory.read_at(&mut bytes, address).ok()?;
        bytes.truncate(read);
        Some(bytes)
    }

    pub fn details(&self, descriptor: i32) -> Option<String> {
        read_text(&format!("/proc/{}/fdinfo/{descriptor}", self.thread))
    }

    fn file(&self, descriptor: i32) -> Option<FileName> {
        FileName::of(self.thread, descriptor)
    }

    fn reading(&self, descriptor: i32) -> Option<Doing> {
        let file = self.file(descriptor)?;
        let is_input = |input: &Input| {
            input.name == file
                || file.as_str() == "/dev/tty" && input.terminal == Some(self.terminal)
        };
        let is_set = |details: String| !details.contains("it_value: (0, 0)");
        Some(if self.input.is_some_and(is_input) {
            Doing::ReadingInput
        } else if file.as_str() == "anon_inode:[timerfd]" && is_set(self.details(descriptor)?) {
            Doing::WaitingWithTimeout
        } else {
            Doing::Reading(file.into_target())
        })
    }

    /// A wait until any of some descriptors can be read.
    fn waiting(&self, descriptors: Vec<i32>, has_timeout: bool) -> Doing {
        let reads: Vec<Doing> = descriptors.iter().filter_map(|&each| self.reading(each)).collect();
        match &reads[..] {
            _ if reads.contains(&Doing::ReadingInput) => Doing::ReadingInput,
            [] if has_timeout => Doing::Sleeping,
            _ if has_timeout || reads.contains(&Doing::WaitingWithTimeout) => {
                Doing::WaitingWithTimeout
            }
            [only] => only.clone(),
            _ => Doing::WaitingForEvents,
        }
    }

    fn locking(&self, descriptor: i32) -> Option<Doing> {
        let path = self.file(descriptor)?.as_str().to_owned();
        Some(Doing::Locking { path, holder: locks::holder_blocking(self.pid) })
    }

    fn opening(&self, folder: i32, name_address: u64, flags: i32) -> Option<Doing> {
        let memory = self.memory(name_address, libc::PATH_MAX as usize)?;
        let name = String::from_utf8_lossy(memory.split(|&byte| byte == 0).next()?);
        let folder = match folder {
            libc::AT_FDCWD => fs::read_link(format!("/proc/{}/cwd", self.thread)).ok(),
            _ => self.file(folder).map(|folder| PathBuf::from(folder.as_str())),
        };
        let path = folder.unwrap_or_default().join(Path::new(&*name));
        let path = path.components().collect::<PathBuf>().display().to_string();
        // Asking the file for its type would hang this process too, if its mount is what hangs.
        let place = read_text(&format!("/proc/{}/wchan", self.thread)).unwrap_or_default();
        let is_fifo =
            ["wait_for_partner", "fifo_open", "pipe_wait"].iter().any(|at| place.starts_with(at));
        let to_write = flags & libc::O_ACCMODE == libc::O_WRONLY;
        Some(if is_fifo { Doing::OpeningFifo { path, to_write } } else { Doing::Opening { path } })
    }
}
