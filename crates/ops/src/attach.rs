//! Joining the caller's own terminal to a job's.

use crate::caller::Caller;
use crate::log::{self, Item, LogRequest, Reading, Selection};
use crate::screen;
use crate::subscription::Alarm;
use std::io::{self, Read};
use std::thread::JoinHandle;
use xjob_common::control::{Connection, Request};
use xjob_common::log::Log;
use xjob_common::{Error, Job, Result};
use xjob_sys::descriptors::{is_in_foreground, is_open, write_fully};
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable, Source};
use xjob_sys::pty::{RawMode, WindowSize};
use xjob_sys::signals::Inbox;
use xjob_sys::stdio::Streams;
use xjob_sys::{Ignore, Signal};
use xjob_text::terminal::{LEAVE_FULL_SCREEN, Query, Screen, Trail};

/// Ctrl-\.
const DETACH: u8 = 0x1c;
/// Plain style, a visible cursor, the whole window scrolling, and no keypad, mouse, focus or paste mode.
const RESTORE: &[u8] = b"\x1b[m\x1b[?25h\x1b7\x1b[r\x1b8\x1b[?1l\x1b>\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l";

/// A pseudoconsole turns on a form for keys in which the one that detaches would not be seen.
const WINDOWS_KEYS: [&[u8]; 2] = [b"\x1b[?9001h", b"\x1b[?9001l"];

/// The caller's window, if it has one to type in.
pub fn window(streams: Streams) -> Option<WindowSize> {
    let is_person = streams.output.is_terminal() && is_in_foreground(streams.input);
    is_person
        .then(|| WindowSize::of(streams.output).unwrap_or(WindowSize { rows: 24, columns: 80 }))
}

pub fn require_window(streams: Streams) -> Result<WindowSize> {
    window(streams).ok_or_else(|| {
        Error::usage("attaching needs a terminal; use xsend and `xlog --screen` instead")
    })
}

/// Passes a job's output to the caller's terminal, and remembers what must be undone there.
pub(crate) struct Mirror {
    terminal: Source<'static>,
    trail: Trail,
}

impl Mirror {
    pub fn on(terminal: Source<'static>) -> Self {
        Self { terminal, trail: Trail::default() }
    }

    /// Leaves out the queries that the job's supervisor has answered already.
    pub fn show(&mut self, output: &[u8]) -> io::Result<()> {
        self.trail.follow(output);
        let mut shown = 0;
        for (query, _) in Query::find_in(output) {
            write_fully(self.terminal, &output[shown..query.start])?;
            shown = query.end;
        }
        write_fully(self.terminal, &output[shown..])?;
        let [on, off] = WINDOWS_KEYS;
        let is_turned_on = cfg!(windows) && output.windows(on.len()).any(|bytes| bytes == on);
        write_fully(self.terminal, if is_turned_on { off } else { b"" })
    }
}

impl Drop for Mirror {
    fn drop(&mut self) {
        let leave = if self.trail.is_full_screen { LEAVE_FULL_SCREEN } else { b"" };
        let line_end: &[u8] = if self.trail.is_inside_line() { b"\r\n" } else { b"" };
        write_fully(self.terminal, &[leave, RESTORE, line_end].concat())
            .ignore("the terminal may have gone");
    }
}

/// While it lives, the caller's keys and window size go to the job. The terminal must be raw.
pub(crate) struct Keys {
    thread: Option<(JoinHandle<()>, pipe::Writer)>,
    /// Readable once the person has detached, or the terminal has gone.
    detached: pipe::Reader,
}

impl Keys {
    /// `on_detach` is sent to the job when the person leaves.
    pub fn start(
        job: &Job,
        streams: Streams,
        on_detach: Option<Request>,
    ) -> io::Result<Option<Self>> {
        let Some(mut connection) = Connection::open(&job.dir)? else { return Ok(None) };
        let ((stopped, stop), (detached, detach)) = (pipe::pair()?, pipe::pair()?);
        let resizes = Inbox::open(&[Signal::RESIZED])?;
        let thread = std::thread::Builder::new().spawn(move || {
            pass_keys(&mut connection, streams, resizes, &stopped)
                .ignore("the person is then detached");
            drop(detach);
            if let Some(request) = on_detach.filter(|_| is_open(&stopped)) {
                connection.ask(request).ignore("the job may have ended");
            }
        })?;
        Ok(Some(Self { thread: Some((thread, stop)), detached }))
    }
}

impl Drop for Keys {
    fn drop(&mut self) {
        if let Some((thread, stop)) = self.thread.take() {
            drop(stop);
            thread.join().ignore("the thread has no result");
        }
    }
}

fn pass_keys(
    job: &mut Connection,
    mut streams: Streams,
    mut resizes: Inbox,
    stopped: &pipe::Reader,
) -> io::Result<()> {
    enum Ready {
        Keys,
        Resized,
        Job,
        Stopped,
    }
    window(streams).map(|size| job.send(Request::View { size }));
    loop {
        let mut poll = Poll::new();
        poll.readable(Ready::Stopped, stopped.source());
        poll.readable(Ready::Keys, streams.input);
        poll.readable(Ready::Resized, resizes.source());
        if !job.is_closed() {
            job.enlist(&mut poll, || Ready::Job);
        }
        match poll.wait(None)?.first() {
            Some(Ready::Stopped) | None => return Ok(()),
            Some(Ready::Resized) => {
                resizes.take();
                window(streams).map(|size| job.send(Request::View { size }));
            }
            Some(Ready::Job) => {
                job.exchange();
                while job.next_reply().is_some() {}
            }
            Some(Ready::Keys) => {
                let mut keys = [0; 1024];
                let length = streams.input.read(&mut keys)?;
                let detach_at = keys[..length].iter().position(|&key| key == DETACH);
                let input = Request::Input {
                    bytes: keys[..detach_at.unwrap_or(length)].into(),
                    eof: false,
                };
                job.ask(input).ignore("the person sees whether the job takes the keys");
                if length == 0 || detach_at.is_some() {
                    return Ok(());
                }
            }
        }
    }
}

/// Returns when the job ends, the person leaves or the alarm goes off, with the job as it is then.
pub fn attach(caller: &Caller, mut job: Job, streams: Streams, alarm: Alarm) -> Result<Job> {
    screen::require_pty(&job)?;
    caller.refuse_own(job.id(), "attach to")?;
    let window = require_window(streams)?;
    let _raw = job.is_running().then(|| RawMode::enter(streams.input)).transpose()?;
    let keys = if job.is_running() { Keys::start(&job, streams, None)? } else { None };

    let mut mirror = Mirror::on(streams.output);
    let (raw, end) = screen::raw_ending(&Log::exact(&job)?, screen::REPLAYED)?;
    let mut screen = Screen::with_scrollback(window.rows, window.columns);
    screen.feed(&raw);
    mirror.show(&screen.redraw())?;

    let selection = Selection { offset: Some(end), ..Selection::default() };
    let request = LogRequest { selection, stream: None, reading: Reading::Raw };
    let mut alarms = vec![alarm];
    alarms.extend(keys.as_ref().map(|keys| Alarm::Readable(keys.detached.source())));
    log::follow(caller, vec![job.clone()], request, &alarms, &mut |_, item| match item {
        Item::Bytes { bytes, .. } => mirror.show(bytes),
        _ => Ok(()),
    })?;
    job.refresh().map(|()| job)
}
