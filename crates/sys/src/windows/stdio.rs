//! The standard streams as handles, which may be missing, and may be a console's.

use super::console;
use super::poll::Awaitable;
use super::win32::{self, Event, raw};
use crate::Pid;
use crate::poll::Source;
use crate::stdio::{FileKind, Streams};
use std::fs::File;
use std::io::{self, Read, Write};
use std::mem::ManuallyDrop;
use std::os::windows::io::{BorrowedHandle, FromRawHandle};
use std::sync::OnceLock;
use std::time::Duration;
use windows_sys::Wdk::Storage::FileSystem::{
    FILE_PIPE_CLOSING_STATE, FILE_PIPE_DISCONNECTED_STATE, FILE_PIPE_LOCAL_INFORMATION,
    FilePipeLocalInformation, NtQueryInformationFile,
};
use windows_sys::Win32::Foundation::INVALID_HANDLE_VALUE;
use windows_sys::Win32::Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType};
use windows_sys::Win32::System::Console::{
    GetStdHandle, STD_ERROR_HANDLE, STD_HANDLE, STD_INPUT_HANDLE, STD_OUTPUT_HANDLE,
};
use windows_sys::Win32::System::IO::IO_STATUS_BLOCK;
use windows_sys::Win32::System::Pipes::GetNamedPipeServerProcessId;

/// Nothing tells a pipe's writer that its reader has gone, so it has to ask.
const READER_INTERVAL: Duration = Duration::from_millis(250);
/// A call on a pipe waits for any read that another process has under way on the same end.
const LONGEST_QUESTION: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standard {
    Input,
    Output,
    Errors,
}

impl Standard {
    pub const ALL: [Self; 3] = [Self::Input, Self::Output, Self::Errors];

    pub fn number(self) -> STD_HANDLE {
        [STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE][self as usize]
    }

    pub fn handle(self) -> Option<BorrowedHandle<'static>> {
        // SAFETY: a standard handle is closed only by a detached process, which has one thread then.
        unsafe {
            let handle = GetStdHandle(self.number());
            let is_open = !handle.is_null() && handle != INVALID_HANDLE_VALUE;
            is_open.then(|| BorrowedHandle::borrow_raw(handle))
        }
    }

    /// For a pipe, an event that is set once nobody reads it.
    pub fn closed(self) -> Option<&'static Event> {
        static EVENTS: [OnceLock<Option<Event>>; 3] = [const { OnceLock::new() }; 3];
        let event = &EVENTS[self as usize];
        let start = || {
            let is_pipe = Source(Awaitable::Standard(self)).kind() == FileKind::Pipe;
            let pipe = self.handle().filter(|_| is_pipe)?;
            // It has a thread of its own, since the question waits behind a write that is blocked.
            let watch = move || {
                while !is_closing(pipe) {
                    std::thread::sleep(READER_INTERVAL);
                }
                event.wait().iter().for_each(Event::set);
            };
            std::thread::Builder::new().stack_size(64 << 10).spawn(watch).ok()?;
            Event::new().ok()
        };
        event.get_or_init(start).as_ref()
    }
}

fn is_closing(pipe: BorrowedHandle) -> bool {
    let (mut status, mut facts) =
        (IO_STATUS_BLOCK::default(), FILE_PIPE_LOCAL_INFORMATION::default());
    let (record, size) = ((&raw mut facts).cast(), win32::size::<FILE_PIPE_LOCAL_INFORMATION>());
    // SAFETY: it writes only the two records, and leaves the second zero if it fails.
    unsafe {
        NtQueryInformationFile(raw(&pipe), &mut status, record, size, FilePipeLocalInformation)
    };
    [FILE_PIPE_CLOSING_STATE, FILE_PIPE_DISCONNECTED_STATE].contains(&facts.NamedPipeState)
}

impl Streams {
    pub const STANDARD: Self = Self {
        input: Source(Awaitable::Standard(Standard::Input)),
        output: Source(Awaitable::Standard(Standard::Output)),
        errors: Source(Awaitable::Standard(Standard::Errors)),
    };
}

impl Source<'_> {
    pub fn kind(self) -> FileKind {
        // SAFETY: the handle is open.
        match self.0.handle().map(|handle| (unsafe { GetFileType(raw(&handle)) }, handle)) {
            Some((FILE_TYPE_PIPE, _)) => FileKind::Pipe,
            Some((FILE_TYPE_DISK, _)) => FileKind::Regular,
            Some((_, handle)) if console::mode(handle).is_ok() => FileKind::Terminal,
            _ => FileKind::Other,
        }
    }

    /// Another handle of the same open file, which no program inherits.
    pub fn duplicate(self) -> io::Result<File> {
        match self.0.handle() {
            Some(handle) => handle.try_clone_to_owned().map(Into::into),
            None => File::options().read(true).write(true).open(super::files::NULL_DEVICE),
        }
    }

    /// The process that made this pipe.
    pub fn maker(self) -> Option<Pid> {
        self.ask(|pipe| {
            let mut maker = 0;
            // SAFETY: it writes only the id, which stays 0 if it fails.
            unsafe { GetNamedPipeServerProcessId(raw(pipe), &mut maker) };
            Pid::from_system(maker)
        })
    }

    /// For another program's pipe. `None` if there is no answer in time.
    pub(super) fn ask<T: Send + 'static>(self, question: fn(&File) -> Option<T>) -> Option<T> {
        let (pipe, (answerer, answer)) = (self.duplicate().ok()?, std::sync::mpsc::channel());
        std::thread::Builder::new().spawn(move || drop(answerer.send(question(&pipe)))).ok()?;
        answer.recv_timeout(LONGEST_QUESTION).ok()?
    }

    pub fn is_terminal(self) -> bool {
        self.kind() == FileKind::Terminal
    }

    /// `None` if the stream is missing.
    pub(super) fn with_file<T>(self, act: impl FnOnce(&File) -> T) -> Option<T> {
        // SAFETY: the handle is open for the whole call, and is not closed here.
        let file = |handle| ManuallyDrop::new(unsafe { File::from_raw_handle(raw(&handle)) });
        self.0.handle().map(|handle| act(&file(handle)))
    }
}

impl Read for Source<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.handle() {
            Some(keyboard) if self.is_terminal() => console::read(keyboard, buffer),
            _ => self.with_file(|mut file| file.read(buffer)).unwrap_or(Ok(0)),
        }
    }
}

/// The keyboard and the screen of the person at this process's console. Its stderr must be that.
pub fn open_terminal() -> Option<(impl Read, impl Write)> {
    Some((File::options().read(true).write(true).open("CONIN$").ok()?, io::stderr()))
}
