//! Pseudoconsoles, and the modes of the caller's own console.

use super::launch::{Console, Launch};
use super::poll::Awaitable;
use super::win32::raw;
use super::{adoption, console, signals};
use crate::activity::Input;
use crate::command::CommandOptions;
use crate::pipe::{self, Reader, Writer};
use crate::poll::{Poll, Pollable, Source, is_due};
use crate::pty::{InputMode, WindowSize};
use crate::stdio::Streams;
use crate::{Ignore, Pid, StatusCode};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::windows::io::BorrowedHandle;
use std::os::windows::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};
use windows_sys::Win32::System::Console::{
    CONSOLE_MODE, CONSOLE_SCREEN_BUFFER_INFO, COORD, ClosePseudoConsole, CreatePseudoConsole,
    ENABLE_ECHO_INPUT, ENABLE_LINE_INPUT, ENABLE_PROCESSED_INPUT, ENABLE_VIRTUAL_TERMINAL_INPUT,
    ENABLE_WINDOW_INPUT, GetConsoleScreenBufferInfo, HPCON, ResizePseudoConsole,
};
use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;

pub(super) const FIRST_PROCESS_FLAG: &str = "--xjob-console";
/// What a person types to end the input.
pub const END_OF_INPUT: &[u8] = b"\x1a\r";
/// A console drops what a line has beyond the room that its reader gave. This is cmd's.
pub const LONGEST_LINE: usize = 8191;
const TIME_TO_FLUSH: Duration = Duration::from_secs(2);

impl WindowSize {
    pub fn of(terminal: impl Pollable) -> Option<Self> {
        let (screen, mut facts) =
            (terminal.source().0.handle()?, CONSOLE_SCREEN_BUFFER_INFO::default());
        // SAFETY: it writes only the record.
        let is_known = unsafe { GetConsoleScreenBufferInfo(raw(&screen), &mut facts) } != 0;
        let (window, span) =
            (facts.srWindow, |first: i16, last: i16| first.abs_diff(last).saturating_add(1));
        is_known.then(|| Self {
            rows: span(window.Top, window.Bottom),
            columns: span(window.Left, window.Right),
        })
    }

    fn coordinates(self) -> COORD {
        let cells = |count: u16| count.max(1).try_into().unwrap_or(i16::MAX);
        COORD { X: cells(self.columns), Y: cells(self.rows) }
    }
}

pub struct Pty {
    /// Absent once it has been told to close.
    console: Option<HPCON>,
    /// Absent once the console's host has left.
    output: Option<Reader>,
    keyboard: Writer,
}

impl Pty {
    pub fn open(size: WindowSize) -> io::Result<Self> {
        let ((keys, keyboard), (output, screen), mut console) =
            (pipe::to_child()?, pipe::from_child()?, 0);
        // SAFETY: it duplicates the two handles, and writes only the console's own.
        match unsafe {
            CreatePseudoConsole(size.coordinates(), raw(&keys), raw(&screen), 0, &mut console)
        } {
            0.. => Ok(Self { console: Some(console), output: Some(output), keyboard }),
            failure => Err(io::Error::from_raw_os_error(failure)),
        }
    }

    /// Returns 0 if there is no output for now.
    pub fn read(&mut self, buffer: &mut [u8]) -> usize {
        let Some(output) = &mut self.output else { return 0 };
        let length = output.read(buffer);
        self.output.take_if(|_| matches!(length, Ok(0)));
        length.unwrap_or(0)
    }

    pub fn resize(&mut self, size: WindowSize) {
        if let Some(console) = self.console {
            // SAFETY: the console is open. If the call fails, the window keeps its old size.
            unsafe { ResizePseudoConsole(console, size.coordinates()) };
        }
    }

    /// Takes what is typed. It does not block.
    pub fn keyboard(&self) -> io::Result<Writer> {
        self.keyboard.try_clone()
    }

    /// Call it when the program has ended. The host draws in its own time, and only closing the
    /// console makes it write the rest, which is returned. That ends any process that is still on it.
    pub fn flush(&mut self) -> Vec<u8> {
        self.close();
        let (deadline, mut rest) = (Some(Instant::now() + TIME_TO_FLUSH), Vec::new());
        while let Some(output) = self.output.as_mut().filter(|_| !is_due(deadline)) {
            let mut poll = Poll::new();
            poll.readable((), output.source());
            poll.wait(deadline).ignore("the read tells");
            let read = output.read_to_end(&mut rest);
            self.output.take_if(|_| read.is_ok());
        }
        rest
    }

    fn close(&mut self) {
        if let Some(console) = self.console.take() {
            // SAFETY: it is closed once. The call may wait until its output has been read.
            let close = move || unsafe { ClosePseudoConsole(console) };
            std::thread::Builder::new().spawn(close).ignore("its host then ends with this process");
        }
    }

    /// Starts a child on this console. The standard library cannot do that, so this program goes
    /// first and starts it there. The command must not have had its environment cleared.
    pub fn start(&self, command: &mut Command) -> io::Result<Pid> {
        let words = [FIRST_PROCESS_FLAG.as_ref(), command.get_program()].into_iter();
        let words: Vec<OsString> = words.chain(command.get_args()).map(Into::into).collect();
        let console = self.console.ok_or(io::ErrorKind::BrokenPipe)?;
        let mut launch = Launch::new(&words, Console::Pseudo(console));
        (launch.folder, launch.variables) =
            (command.get_current_dir(), command.get_envs().collect());
        let child = launch.start()?;
        adoption::adopt(child.pid, child.process);
        Ok(child.pid)
    }

    pub fn input(&self) -> Option<Input> {
        None
    }

    /// Ctrl-C reaches every process on a console.
    pub fn foreground(&self) -> Option<Pid> {
        None
    }

    /// Only a process on the console could ask for it.
    pub fn input_mode(&self) -> InputMode {
        InputMode::default()
    }
}

impl Drop for Pty {
    fn drop(&mut self) {
        self.close();
    }
}

/// It is readable when there is output.
impl Pollable for Pty {
    fn source(&self) -> Source<'_> {
        self.output.as_ref().map_or(Source(Awaitable::Never), Pollable::source)
    }
}

/// The work of a pseudoconsole's first process. Returns the program's status.
pub(super) fn run_on_own_console(program: &OsStr, arguments: &[OsString]) -> StatusCode {
    /// What a shell gives for a program that it cannot run.
    const CANNOT_RUN: StatusCode = 126;
    console::use_utf_8();
    signals::leave_ctrl_c_to_others();
    let open = |name| File::options().read(true).write(true).open(name);
    let run = || {
        let mut command = Command::new(program);
        command.arguments(arguments).stdin(open("CONIN$")?).stdout(open("CONOUT$")?);
        command.stderr(open("CONOUT$")?).status()
    };
    match run() {
        Ok(status) => status.code().map_or(CANNOT_RUN, i32::cast_unsigned),
        Err(error) => {
            let said = format!("xjob: {}: {error}\r\n", program.display());
            let told =
                open("CONOUT$").and_then(|mut it| io::Write::write_all(&mut it, said.as_bytes()));
            told.ignore("the status tells of it too");
            CANNOT_RUN
        }
    }
}

/// Keeps a program off the caller's console. Only a [`Pty`] can give it another to read.
pub fn start_session(command: &mut Command, _on_stdin: bool) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// While it lives, every key on a console is passed on as a terminal would send it.
pub struct RawMode {
    keyboard: BorrowedHandle<'static>,
    before: CONSOLE_MODE,
}

impl RawMode {
    pub fn enter(terminal: Source<'static>) -> io::Result<Self> {
        let keyboard = terminal.0.handle().ok_or(io::ErrorKind::NotFound)?;
        let before = console::mode(keyboard)?;
        let cooked = ENABLE_ECHO_INPUT | ENABLE_LINE_INPUT | ENABLE_PROCESSED_INPUT;
        console::set_mode(
            keyboard,
            before & !cooked | ENABLE_VIRTUAL_TERMINAL_INPUT | ENABLE_WINDOW_INPUT,
        )?;
        Streams::STANDARD.output.0.handle().into_iter().for_each(console::enable_escapes);
        Ok(Self { keyboard, before })
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        console::set_mode(self.keyboard, self.before)
            .ignore("it fails only if the console has gone");
    }
}
