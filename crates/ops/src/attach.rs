//! Joining the caller's own terminal to a job's.

use crate::log::{self, Item, LogRequest, Reading, Selection};
use crate::wait::Alarm;
use crate::{Caller, screen};
use std::io::{self, IsTerminal, PipeReader, PipeWriter, Read};
use std::os::fd::AsFd;
use std::thread::JoinHandle;
use xjob_common::control::{Link, Reply, Request};
use xjob_common::log::Log;
use xjob_common::{Error, ErrorKind, Job, Result};
use xjob_sys::Signal;
use xjob_sys::descriptors::write_fully;
use xjob_sys::poll::Poll;
use xjob_sys::pty::{RawMode, WindowSize};
use xjob_sys::signals::Inbox;
use xjob_text::terminal::{LEAVE_FULL_SCREEN, Query, Screen, Trail};

/// Ctrl-\.
const DETACH: u8 = 0x1c;
/// Plain style, a visible cursor, the whole window scrolling, and no keypad, mouse, focus or paste mode.
const RESTORE: &[u8] = b"\x1b[m\x1b[?25h\x1b7\x1b[r\x1b8\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l";

/// The caller's window, if it has one to type in.
pub fn own_window() -> Option<WindowSize> {
    let is_person =
        io::stdout().is_terminal() && xjob_sys::descriptors::is_in_foreground(io::stdin());
    is_person.then(|| WindowSize::of(io::stdout()).unwrap_or(WindowSize { rows: 24, columns: 80 }))
}

pub fn require_window() -> Result<WindowSize> {
    own_window().ok_or_else(|| {
        Error::usage("attaching needs a terminal; use xsend and `xlog --screen` instead")
    })
}

/// Passes a job's output to the caller's terminal, and remembers what must be undone there.
#[derive(Default)]
pub(crate) struct Mirror(Trail);

impl Mirror {
    /// Leaves out the queries that the job's supervisor has answered already.
    pub fn show(&mut self, output: &[u8]) -> io::Result<()> {
        self.0.follow(output);
        let mut shown = 0;
        for (query, _) in Query::find_in(output) {
            write_fully(io::stdout(), &output[shown..query.start])?;
            shown = query.end;
        }
        write_fully(io::stdout(), &output[shown..])
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let leave = if self.0.is_full_screen { LEAVE_FULL_SCREEN } else { b"" };
        let line_end: &[u8] = if self.0.is_inside_line() { b"\r\n" } else { b"" };
        let _ = write_fully(io::stdout(), &[leave, RESTORE, line_end].concat());
    }
}

/// While it lives, the caller's keys and window size go to the job.
pub(crate) struct Keys {
    thread: Option<(JoinHandle<()>, PipeWriter)>,
    /// Readable once the person has detached, or the terminal has gone.
    detached: PipeReader,
    _raw: RawMode,
}

impl Keys {
    /// `on_detach` is sent to the job when the person leaves.
    pub fn start(job: &Job, on_detach: Option<Request>) -> io::Result<Option<Self>> {
        let Some(mut link) = Link::connect(&job.dir)? else { return Ok(None) };
        let ((stopped, stop), (detached, detach)) = (io::pipe()?, io::pipe()?);
        let (resizes, raw) = (Inbox::open(&[Signal::RESIZED])?, RawMode::enter()?);
        let thread = std::thread::Builder::new().spawn(move || {
            let _ = pass_keys(&mut link, resizes, &stopped);
            drop(detach);
            on_detach
                .filter(|_| xjob_sys::descriptors::is_open(&stopped))
                .map(|request| link.ask(&request));
        })?;
        Ok(Some(Self { thread: Some((thread, stop)), detached, _raw: raw }))
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        if let Some((thread, stop)) = self.thread.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}

fn pass_keys(link: &mut Link, mut resizes: Inbox, stopped: &PipeReader) -> io::Result<()> {
    enum Ready {
        Keys,
        Resized,
        Job,
        Stopped,
    }
    // Not through the standard library's buffer, in which keys would wait unseen.
    let mut keyboard = std::fs::File::from(io::stdin().as_fd().try_clone_to_owned()?);
    let view = |link: &mut Link| {
        own_window().into_iter().for_each(|size| link.send(&Request::View { size }))
    };
    view(link);
    loop {
        let mut poll = Poll::new();
        poll.readable(Ready::Stopped, stopped.as_fd());
        poll.readable(Ready::Keys, keyboard.as_fd());
        poll.readable(Ready::Resized, resizes.as_fd());
        if !link.is_closed() {
            poll.readable(Ready::Job, link.as_fd());
        }
        match poll.wait(None)?.first() {
            Some(Ready::Stopped) | None => return Ok(()),
            Some(Ready::Resized) => {
                resizes.take();
                view(link);
            }
            Some(Ready::Job) => {
                link.receive();
                while link.next_message::<Reply>().is_some() {}
            }
            Some(Ready::Keys) => {
                let mut keys = [0; 1024];
                let length = keyboard.read(&mut keys)?;
                let detach_at = keys[..length].iter().position(|&key| key == DETACH);
                link.ask(&Request::Input {
                    bytes: keys[..detach_at.unwrap_or(length)].into(),
                    eof: false,
                });
                if length == 0 || detach_at.is_some() {
                    return Ok(());
                }
            }
        }
    }
}

/// Returns when the job ends or the person leaves, with the job as it is then, and the signal
/// that the caller should end by.
pub fn attach(caller: &Caller, mut job: Job) -> Result<(Job, Option<Signal>)> {
    screen::require_pty(&job)?;
    caller.refuse_own(job.id(), "attach to")?;
    let window = require_window()?;
    let mut signals =
        Inbox::open(&[Signal::INTERRUPT, Signal::TERMINATE, Signal::HANG_UP, Signal::QUIT])?;
    let keys = if job.is_running() { Keys::start(&job, None)? } else { None };
    let mut mirror = Mirror::default();

    let log = Log::open(&caller.home, &job)?.unmasked();
    let (raw, end) = screen::raw_ending(&log, screen::REPLAYED)?;
    let mut screen = Screen::with_scrollback(window.rows, window.columns);
    screen.feed(&raw);
    mirror.show(&screen.redraw())?;
    let selection = Selection { offset: Some(end), ..Selection::default() };
    let request = LogRequest { selection, stream: None, reading: Reading::Raw };
    let mut alarms = vec![Alarm::Readable(signals.as_fd())];
    alarms.extend(keys.as_ref().map(|keys| Alarm::Readable(keys.detached.as_fd())));
    let followed =
        log::follow(caller, vec![job.clone()], request, &alarms, &mut |_, item| match item {
            Item::Bytes { bytes, .. } => mirror.show(bytes),
            _ => Ok(()),
        });
    match followed {
        Err(error) if error.kind != ErrorKind::OutputClosed => Err(error),
        _ => job.refresh().map(|()| (job, signals.take().pop())),
    }
}
