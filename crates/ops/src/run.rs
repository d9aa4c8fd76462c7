//! Running a job in the foreground, and starting one in the background.

use crate::attach::{self, Keys};
use crate::log::{Cursor, LogRequest, Reading, Selection, Sink};
use crate::report::Woke;
use crate::show::{Output, PreviewOptions, Shown};
use crate::start::{Launcher, StartRequest, Started, start};
use crate::stream::Streaming;
use crate::wait::{self, Alarm, Outcome, Quorum, Waited, Watch};
use crate::{Caller, stop};
use std::io;
use std::os::fd::AsFd;
use std::time::{Duration, Instant};
use xjob_common::control::Request;
use xjob_common::seen::Seen;
use xjob_common::state::{Stopper, exit_status};
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_settings::Settings;
use xjob_sys::Signal;
use xjob_sys::poll::{Poll, earliest, is_due};
use xjob_sys::signals::Inbox;

/// A reader such as `head -1` often leaves just before a job that has no more to say ends.
const TIME_TO_END_UNREAD: Duration = Duration::from_millis(100);
/// How long an interrupted caller lets a slow reader take the last output.
const LAST_WRITE_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub enum Delivery {
    Stream,
    Preview(PreviewOptions),
}

pub struct Ran {
    pub shown: Shown,
    pub is_reused: bool,
    /// The caller should end by this signal, once it has reported.
    pub interrupted_by: Option<Signal>,
}

/// Runs a job until it ends, meets a condition, or is handed off. `sink` gets the output of a
/// reused job that is streamed. `release` hands the job off at once.
pub fn run(
    caller: &Caller,
    settings: &Settings,
    request: &StartRequest,
    (delivery, bg_after): (Delivery, Delay),
    release: Option<Alarm>,
    sink: &mut Sink,
) -> Result<Ran> {
    let streams = matches!(delivery, Delivery::Stream);
    let caught: Vec<Signal> =
        [Signal::INTERRUPT, Signal::TERMINATE, Signal::HANG_UP, Signal::SUSPEND]
            .into_iter()
            // An attached caller has a terminal to restore first.
            .chain((streams && request.has_pty()).then_some(Signal::QUIT))
            .filter(|signal| !signal.is_ignored())
            .collect();
    let launcher = if streams { Launcher::Streams } else { Launcher::Waits };
    let started = start(caller, settings, request, launcher, &caught)?;
    let signals = Inbox::open(&caught)?;
    let is_reused = matches!(started, Started::Reused(_));
    let is_attached = streams && !is_reused && request.has_pty() && attach::own_window().is_some();
    let (mut watch, streaming) = match started {
        Started::New { subscription, relays } => (
            Watch::of_launcher(subscription, &request.conditions),
            streams.then(|| Streaming::begin(relays, is_attached)).transpose()?,
        ),
        Started::Reused(job) => (watch_reused(caller, job, request, streams)?, None),
    };
    if settings.bg_on_input() {
        watch.wake_on_input();
    }
    Seen::prepare(&watch.job().dir, &caller.reader_of(watch.job()));
    let keys = is_attached.then(|| Keys::start(watch.job(), Some(Request::Release))).transpose()?;
    let mut foreground = Foreground { watch, signals, streaming, interrupted_by: None };
    let otherwise = foreground.attend(bg_after.deadline(), release, streams, sink)?;
    foreground.finish_streaming()?;
    drop(keys);

    let Foreground { watch, streaming, interrupted_by, .. } = foreground;
    let outcome = watch.finish(caller, Some(otherwise), sink)?;
    let (id, start) = (outcome.job.id(), outcome.job.spec.log.start);
    let streamed_to = streaming.as_ref().map(|streaming| start + streaming.copied());
    let output = match delivery {
        Delivery::Preview(options) => Output::Unread(options),
        Delivery::Stream => Output::Streamed(streamed_to.or(outcome.followed_to).unwrap_or(start)),
    };
    let mut shown = Shown::new(caller, outcome, output)?;
    match streaming.as_ref().and_then(Streaming::stdout_error) {
        Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            return Err(unwritten(id, error));
        }
        None if shown.report.stopped_by != Some(Stopper::OutputClosed) => {}
        _ => shown.exit_status = exit_status::OUTPUT_CLOSED,
    }
    Ok(Ran { shown, is_reused, interrupted_by })
}

fn unwritten(id: JobId, error: &io::Error) -> Error {
    let cause = xjob_common::error::cause(error);
    let message = format!("cannot write the job's output: {cause}; `xlog {id} --raw` has it");
    Error::new(ErrorKind::Io, message)
}

/// Its markers count from its start, so that starting a server twice is the same as once.
fn watch_reused(caller: &Caller, job: Job, request: &StartRequest, streams: bool) -> Result<Watch> {
    caller.refuse_own(job.id(), "reuse")?;
    let offset = Some(Seen::read(&job.dir, &caller.reader_of(&job)).output);
    let selection = Selection { offset, ..Selection::default() };
    let unread = LogRequest { selection, stream: None, reading: Reading::Raw };
    let follower = streams.then(|| Cursor::open(&caller.home, &job, unread)).transpose()?;
    let start = job.spec.log.start;
    Ok(Watch::of_reader(&caller.home, job, &request.conditions, start, follower)?.in_foreground())
}

struct Foreground {
    watch: Watch,
    signals: Inbox,
    streaming: Option<Streaming>,
    interrupted_by: Option<Signal>,
}

impl Foreground {
    /// Waits, acting on signals and on the fate of stdout. Returns why, if the job gave no reason.
    fn attend(
        &mut self,
        hand_off_at: Option<Instant>,
        release: Option<Alarm>,
        streams: bool,
        sink: &mut Sink,
    ) -> Result<Woke> {
        let stdout = io::stdout();
        let mut deadline = hand_off_at;
        let (mut is_copying, mut is_read) = (self.streaming.is_some(), streams);
        let mut is_stopping = false;
        let mut unread_stop_at = None;
        let otherwise = loop {
            let mut alarms = vec![Alarm::Readable(self.signals.as_fd())];
            let news = self.streaming.as_ref().filter(|_| is_copying).map(Streaming::news);
            alarms.extend(news.map(Alarm::Readable));
            alarms.extend(is_read.then(|| Alarm::Closed(stdout.as_fd())));
            let releasing = alarms.len();
            alarms.extend(release.filter(|_| !is_stopping));
            let watches = std::slice::from_mut(&mut self.watch);
            let until = earliest([deadline, unread_stop_at]);
            let stopper = match wait::wait(watches, Quorum::All, until, &alarms, sink)? {
                Waited::Deadline if !is_due(deadline) => Some(Stopper::OutputClosed),
                Waited::Woke | Waited::Deadline => break Woke::Deadline,
                // A signal that came just before the release must still count.
                Waited::Alarm(alarm) if alarm == 0 || alarm == releasing => {
                    match self.signals.take().into_iter().next() {
                        None if alarm == releasing => break Woke::Released,
                        Some(Signal::SUSPEND) if !is_stopping => break Woke::Released,
                        Some(Signal::SUSPEND) | None => None,
                        Some(signal) => {
                            self.interrupted_by.get_or_insert(signal);
                            Some(Stopper::Interrupt)
                        }
                    }
                }
                Waited::Alarm(1) if is_copying => {
                    is_copying = self.streaming.as_mut().is_some_and(Streaming::take_news);
                    is_copying.then_some(Stopper::OutputClosed).filter(|_| !is_stopping)
                }
                Waited::Alarm(_) => {
                    is_read = false;
                    unread_stop_at = (!is_stopping).then(|| Instant::now() + TIME_TO_END_UNREAD);
                    None
                }
            };
            if let Some(by) = stopper {
                // A second interrupt means now.
                deadline = self.stop(by, is_stopping.then_some(Delay::ZERO));
                (is_stopping, unread_stop_at) = (true, None);
            }
        };
        if !is_stopping {
            detach(&mut self.watch, sink)?;
        }
        Ok(otherwise)
    }

    /// Returns when the stop must be over.
    fn stop(&mut self, by: Stopper, grace: Option<Delay>) -> Option<Instant> {
        self.watch.await_only_the_end();
        if let Some(link) = self.watch.subscription.link() {
            link.send(&Request::Stop { by, grace });
        }
        stop::deadline(grace.unwrap_or(self.watch.job().spec.grace))
    }

    /// Lets the reader take what is on its way. Only a signal cuts that short.
    fn finish_streaming(&mut self) -> Result<()> {
        let Some(streaming) = &mut self.streaming else { return Ok(()) };
        let mut deadline = None;
        loop {
            if self.interrupted_by.is_some() {
                deadline = deadline.or(Instant::now().checked_add(LAST_WRITE_PATIENCE));
            }
            let mut poll = Poll::new();
            poll.readable(true, streaming.news());
            poll.readable(false, self.signals.as_fd());
            match poll.wait(deadline)?.first() {
                Some(true) if streaming.take_news() => {}
                Some(true) | None => return Ok(()),
                Some(false) => {
                    let mut signals = self.signals.take().into_iter();
                    let signal = signals.find(|&signal| signal != Signal::SUSPEND);
                    self.interrupted_by = self.interrupted_by.or(signal);
                }
            }
        }
    }
}

/// Leaves the job to the background, then looks once more: whatever happened before the
/// supervisor knew of that is for this caller to report.
fn detach(watch: &mut Watch, sink: &mut Sink) -> Result<()> {
    if watch.job().is_running() {
        watch.subscription.link().map(|link| link.ask(&Request::Detach));
        watch.subscription.refresh()?;
        watch.look(None, sink)?;
    }
    Ok(())
}

/// A job that has been started in the background, and may yet be waited for.
pub struct Background {
    watch: Watch,
    pub is_reused: bool,
    waits: bool,
}

impl Background {
    /// With `may_wait`, a wake condition in the request is waited for by [`Self::finish`].
    pub fn start(
        caller: &Caller,
        settings: &Settings,
        request: &StartRequest,
        may_wait: bool,
    ) -> Result<Self> {
        let waits = may_wait && request.conditions.wants_wake();
        let launcher = if waits { Launcher::AwaitsCondition } else { Launcher::Leaves };
        let (watch, is_reused) = match start(caller, settings, request, launcher, &[])? {
            Started::New { subscription, .. } => {
                (Watch::of_launcher(subscription, &request.conditions), false)
            }
            Started::Reused(job) => (watch_reused(caller, job, request, false)?, true),
        };
        Ok(Self { watch, is_reused, waits })
    }

    /// Absent if the command could not be started.
    pub fn id(&self) -> Option<JobId> {
        let job = self.watch.job();
        job.status().end().is_none_or(|end| end.launch_error.is_none()).then_some(job.id())
    }

    /// The report has a preview only when the wait did not go well. An alarm ends the wait.
    pub fn finish(
        mut self,
        caller: &Caller,
        max_wait: Delay,
        options: PreviewOptions,
        alarms: &[Alarm],
    ) -> Result<Shown> {
        let sink: &mut Sink = &mut |_, _| Ok(());
        let has_started = self.id().is_some();
        if !self.waits && has_started {
            let outcome = Outcome::without_waiting(self.watch.subscription.job);
            let mut shown = Shown::new(caller, outcome, Output::None)?;
            shown.exit_status = 0;
            return Ok(shown);
        }
        let watches = std::slice::from_mut(&mut self.watch);
        wait::wait(watches, Quorum::All, max_wait.deadline(), alarms, sink)?;
        detach(&mut self.watch, sink)?;
        let outcome = self.watch.finish(caller, Some(Woke::Deadline), sink)?;
        let output = match outcome.exit_status() {
            0 => Output::None,
            _ => Output::Unread(options),
        };
        Shown::new(caller, outcome, output)
    }
}
