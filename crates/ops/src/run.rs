//! Running a job in the foreground, and starting one in the background.

use crate::attach::{self, Keys};
use crate::caller::Caller;
use crate::log::{Cursor, LogRequest, Reading, Selection, Sink};
use crate::preview::PreviewOptions;
use crate::show::{Output, Shown};
use crate::start::{self, Attendance, Launched, Launcher, Prepared};
use crate::stop;
use crate::stream::Streaming;
use crate::subscription::Alarm;
use crate::wait::{self, Outcome, Quorum, Waited, Watch};
use std::io;
use std::time::{Duration, Instant};
use xjob_common::control::Request;
use xjob_common::seen::Seen;
use xjob_common::spec::Stdin;
use xjob_common::state::{Status, Stopper, exit_status};
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_report::{Hint, HintKind, Report, Woke};
use xjob_sys::pipe;
use xjob_sys::poll::{Poll, Pollable, earliest, is_due};
use xjob_sys::pty::RawMode;
use xjob_sys::signals::{Held, Inbox};
use xjob_sys::stdio::Streams;
use xjob_sys::{Ignore, Pid, Signal, process};
use xjob_text::Offset;

/// A reader such as `head -1` often leaves just before a job that has no more to say ends.
const TIME_TO_END_UNREAD: Duration = Duration::from_millis(100);
/// How long an interrupted caller lets a slow reader take the last output.
const TIME_FOR_LAST_WRITE: Duration = Duration::from_millis(500);
/// A supervisor leaves well within this once its job is over, unless it is collecting old jobs.
const TIME_TO_LEAVE: Duration = Duration::from_millis(200);
/// Every remote job is pending for a moment, which is no news.
const TIME_TO_BE_PLACED: Duration = Duration::from_secs(4);

#[derive(Clone, Copy)]
pub enum Delivery<'p> {
    Stream(Streams),
    Preview(&'p PreviewOptions),
}

/// How a call waits for its job in the foreground.
#[derive(Clone, Copy)]
pub struct Waiting<'a> {
    pub delivery: Delivery<'a>,
    pub bg_after: Delay,
    /// Also hand the job off when it waits for input that xsend could give it.
    pub bg_on_input: bool,
    /// It hands the job off at once.
    pub release: Option<Alarm<'a>>,
    /// It is told if the job cannot start at once.
    pub on_pending: Option<&'a dyn Fn(&Report)>,
}

impl Waiting<'_> {
    fn streams(&self) -> Option<Streams> {
        if let Delivery::Stream(streams) = self.delivery { Some(streams) } else { None }
    }

    /// `has_pty` is the recipe's.
    pub fn attendance(&self, has_pty: bool) -> Attendance {
        let launcher = if self.streams().is_some() { Launcher::Streams } else { Launcher::Waits };
        Attendance {
            launcher,
            bg_after: self.bg_after,
            window: self.streams().filter(|_| has_pty).and_then(attach::window),
        }
    }
}

pub struct Ran {
    pub shown: Shown,
    pub is_reused: bool,
    /// The caller should end by this signal, once it has reported.
    pub interrupted_by: Option<Signal>,
    /// Set if the job is over, so that its supervisor is about to leave.
    pub leaving: Option<Leaving>,
}

/// A supervisor that is a child of this process, and is about to exit.
pub struct Leaving(Pid);

impl Leaving {
    fn of(supervisor: Option<Pid>, job: &Job) -> Option<Self> {
        supervisor.filter(|_| !job.is_running() && !job.state.has_survivors).map(Self)
    }

    /// Call it last, so that the call leaves no zombie.
    pub fn reap(self) {
        process::reap_by(self.0, Instant::now() + TIME_TO_LEAVE)
            .ignore("the job's status is known already");
    }
}

/// A job that a call has launched or reused, and watches.
struct Attended {
    watch: Watch,
    /// Absent for a job that is reused.
    supervisor: Option<Pid>,
    relays: Vec<pipe::Reader>,
    hints: Vec<Hint>,
}

impl Attended {
    /// The output of a reused job that is to be streamed is followed from its log.
    fn begin(caller: &Caller, prepared: Prepared, streams: bool) -> Result<Self> {
        match prepared {
            Prepared::New(spec) => {
                let (id, wants_wake) = (spec.spec().id, spec.wants_wake());
                let Launched { mut subscription, relays, supervisor, hints } =
                    start::launch(&caller.home, *spec)?;
                subscription.refresh().map_err(|error| naming(id, error))?;
                Ok(Self {
                    watch: Watch::of_launcher(subscription, wants_wake),
                    supervisor: Some(supervisor),
                    relays,
                    hints,
                })
            }
            Prepared::Reused(reused) => {
                let (job, conditions, checks) = *reused;
                caller.refuse_own(job.id(), "reuse")?;
                // A read position in a decoded log means nothing among the exact bytes.
                let read_to = Seen::read(&job.dir, &caller.reader_of(&job)).output;
                let offset = Some(if job.is_decoded()? { Offset::ZERO } else { read_to });
                let unread = LogRequest {
                    selection: Selection { offset, ..Selection::default() },
                    stream: None,
                    reading: Reading::Raw,
                };
                let follower = streams.then(|| Cursor::open(&job, unread)).transpose()?;
                // Its markers count from its start, so that starting a server twice is the same as once.
                let watch = Watch::of_reader(job, &conditions, checks, Offset::ZERO, follower)?
                    .in_foreground();
                Ok(Self { watch, supervisor: None, relays: Vec::new(), hints: Vec::new() })
            }
        }
    }

    /// Leaves the job to the background, then looks once more: whatever happened before the
    /// supervisor knew of that is for this caller to report.
    fn detach(&mut self, sink: &mut Sink) -> Result<()> {
        if self.watch.job().is_running() && self.supervisor.is_some() {
            if let Some(connection) = self.watch.subscription.connection() {
                connection.ask(Request::Detach).ignore("closing the connection detaches too");
            }
            self.watch.subscription.refresh()?;
            self.watch.look(None, sink)?;
        }
        Ok(())
    }
}

/// A call that fails once its job exists must say which job that is.
fn naming(id: JobId, mut error: Error) -> Error {
    if !error.message.contains(&id.to_string()) {
        error.message +=
            &format!("; its job is {id}, and `xcheck {id}` tells whether that still runs");
    }
    error
}

/// Runs a job until it ends, meets a condition, or is handed off. Of `signals`, SIGTSTP hands it off,
/// and any other stops it. `sink` gets the output of a reused job that is streamed.
pub fn run(
    caller: &Caller,
    prepared: Prepared,
    waiting: Waiting,
    signals: Held,
    sink: &mut Sink,
) -> Result<Ran> {
    let is_on_pty = matches!(&prepared, Prepared::New(new) if new.spec().stdin == Stdin::Pty);
    let terminal =
        waiting.streams().filter(|&streams| is_on_pty && attach::window(streams).is_some());
    // Before the job can print, since a person may answer that with a key such as Ctrl-\.
    let _raw = terminal.map(|streams| RawMode::enter(streams.input)).transpose()?;
    let job = Attended::begin(caller, prepared, waiting.streams().is_some())?;
    let id = job.watch.job().id();
    attend(caller, job, waiting, signals, terminal, sink).map_err(|error| naming(id, error))
}

fn attend(
    caller: &Caller,
    mut job: Attended,
    waiting: Waiting,
    signals: Held,
    terminal: Option<Streams>,
    sink: &mut Sink,
) -> Result<Ran> {
    let (signals, relays) = (signals.catch()?, std::mem::take(&mut job.relays));
    let begin = |streams| Streaming::begin(relays, streams, terminal.is_some());
    let streaming =
        waiting.streams().filter(|_| job.supervisor.is_some()).map(begin).transpose()?;
    if waiting.bg_on_input {
        job.watch.wake_on_input();
    }
    Seen::prepare(&job.watch.job().dir, &caller.reader_of(job.watch.job()));
    // Where the system reaps orphans, waiting for the supervisor would only cost time.
    let to_reap = job.supervisor.filter(|_| !process::orphans_are_reaped());
    let keys =
        terminal.map(|it| Keys::start(job.watch.job(), it, Some(Request::Release))).transpose()?;

    let mut foreground =
        Foreground { job, signals, streaming, interrupted_by: None, is_unread: false };
    let otherwise = foreground.wait(caller, waiting, sink)?;
    foreground.finish_streaming()?;
    drop(keys);

    let Foreground {
        job: Attended { watch, supervisor, hints, .. },
        streaming,
        interrupted_by,
        mut is_unread,
        ..
    } = foreground;
    is_unread |= watch.is_sink_closed();
    let outcome = watch.finish(caller, Some(otherwise), sink)?;
    let (id, leaving) = (outcome.job.id(), Leaving::of(to_reap, &outcome.job));
    let is_streamed_whole = outcome.job.state.remote.as_ref().is_none_or(|placement| {
        streaming.is_none() || placement.gaps == 0 && outcome.job.state.releases == 0
    });
    let streamed_to =
        streaming.as_ref().map(|streaming| Offset(streaming.copied())).or(outcome.followed_to);
    let output = match waiting.delivery {
        Delivery::Preview(options) => Output::Unread(options),
        Delivery::Stream(_) if outcome.job.is_decoded()? => Output::Streamed(Offset::ZERO),
        Delivery::Stream(_) => Output::Streamed(streamed_to.unwrap_or_default()),
    };
    let mut shown = Shown::new(caller, outcome, output)?;
    add_hints(&mut shown, hints);
    match streaming.as_ref().and_then(Streaming::error) {
        Some(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            return Err(unwritten(id, error));
        }
        None if !is_streamed_whole && shown.exit_status == 0 && !is_unread => {
            let message = format!(
                "job {id} has passed, but not all of its output has come through; `xlog {id}` has what was kept"
            );
            return Err(Error::new(ErrorKind::Io, message));
        }
        None if !is_unread && shown.report.stopped_by != Some(Stopper::OutputClosed) => {}
        _ => shown.exit_status = exit_status::OUTPUT_CLOSED,
    }
    Ok(Ran { shown, is_reused: supervisor.is_none(), interrupted_by, leaving })
}

/// `hints` are those of the job's start.
fn add_hints(shown: &mut Shown, mut hints: Vec<Hint>) {
    hints.retain(|hint| hint.kind != HintKind::BoundToCaller || shown.report.ended_at.is_none());
    shown.report.hints.extend(hints);
}

fn unwritten(id: JobId, error: &io::Error) -> Error {
    let cause = xjob_common::error::cause(error);
    let message = format!("cannot write the job's output: {cause}; `xlog {id} --raw` has it");
    Error::new(ErrorKind::Io, message)
}

struct Foreground {
    job: Attended,
    signals: Inbox,
    streaming: Option<Streaming>,
    interrupted_by: Option<Signal>,
    /// The call has left a reused job, because nobody reads its output.
    is_unread: bool,
}

/// What an alarm of a foreground call means.
#[derive(Clone, Copy)]
enum Rang {
    Signal,
    /// A stream has failed, or the copying is over.
    Streaming,
    ReaderLeft,
    Release,
}

impl Foreground {
    /// Waits, acting on signals and on the fate of the streams. Returns why, if the job gave no reason.
    fn wait(&mut self, caller: &Caller, waiting: Waiting, sink: &mut Sink) -> Result<Woke> {
        let job = self.job.watch.job();
        let delay = if job.spec.remote.is_some() { TIME_TO_BE_PLACED } else { Duration::ZERO };
        let mut tell_at =
            waiting.on_pending.filter(|_| job.is_pending()).map(|_| Instant::now() + delay);
        let mut deadline = waiting.bg_after.deadline();
        let mut watched_output = waiting.streams().map(|streams| streams.output);
        let (mut is_copying, mut is_stopping, mut unread_stop_at) =
            (self.streaming.is_some(), false, None);
        let otherwise = loop {
            if tell_at.take_if(|at| is_due(Some(*at))).is_some() {
                let job = self.job.watch.job();
                waiting
                    .on_pending
                    .filter(|_| job.is_pending())
                    .inspect(|tell| tell(&caller.report(job)));
            }
            let news = self.streaming.as_ref().filter(|_| is_copying).map(Streaming::news);
            let all = [
                Some((Rang::Signal, Alarm::Readable(self.signals.source()))),
                news.map(|news| (Rang::Streaming, Alarm::Readable(news))),
                watched_output.map(|output| (Rang::ReaderLeft, Alarm::Closed(output))),
                waiting.release.filter(|_| !is_stopping).map(|alarm| (Rang::Release, alarm)),
            ];
            let (meanings, alarms): (Vec<_>, Vec<_>) = all.into_iter().flatten().unzip();
            let (watches, until) = (
                std::slice::from_mut(&mut self.job.watch),
                earliest([deadline, unread_stop_at, tell_at]),
            );

            let (stopper, signal) = match wait::wait(watches, Quorum::All, until, &alarms, sink)? {
                Waited::Deadline if !is_due(earliest([deadline, unread_stop_at])) => continue,
                Waited::Deadline if !is_due(deadline) => (Stopper::OutputClosed, None),
                Waited::Woke | Waited::Deadline | Waited::SinkClosed => break Woke::Deadline,
                Waited::Alarm(position) => match meanings[position] {
                    // A signal that came just before the release must still count.
                    rang @ (Rang::Signal | Rang::Release) => {
                        match (self.signals.take().first(), rang) {
                            (Some(&Signal::SUSPEND), _) | (None, Rang::Release) if !is_stopping => {
                                break Woke::Released;
                            }
                            (Some(&Signal::SUSPEND) | None, _) => continue,
                            (Some(&signal), _) => (
                                Stopper::Interrupt,
                                Some(*self.interrupted_by.get_or_insert(signal)),
                            ),
                        }
                    }
                    Rang::Streaming => {
                        is_copying =
                            self.streaming.as_mut().map_or(Ok(false), Streaming::take_news)?;
                        if !is_copying || is_stopping {
                            continue;
                        }
                        (Stopper::OutputClosed, None)
                    }
                    Rang::ReaderLeft => {
                        (watched_output, unread_stop_at) =
                            (None, (!is_stopping).then(|| Instant::now() + TIME_TO_END_UNREAD));
                        continue;
                    }
                },
            };
            if !self.may_stop(stopper) {
                self.is_unread = stopper == Stopper::OutputClosed;
                break Woke::Released;
            }
            // A second interrupt means now.
            deadline = self.stop(stopper, signal, is_stopping.then_some(Delay::ZERO));
            (is_stopping, unread_stop_at) = (true, None);
        };
        if !is_stopping {
            self.job.detach(sink)?;
        }
        Ok(otherwise)
    }

    /// A call that has only joined a job must not end it under the call that started it.
    fn may_stop(&self, stopper: Stopper) -> bool {
        self.job.supervisor.is_some()
            || stopper == Stopper::Interrupt && self.job.watch.job().state.background
    }

    /// Returns when the stop must be over.
    fn stop(
        &mut self,
        by: Stopper,
        signal: Option<Signal>,
        grace: Option<Delay>,
    ) -> Option<Instant> {
        let watch = &mut self.job.watch;
        watch.await_only_the_end();
        // After Ctrl-C, a test runner prints its summary.
        let first_signal = signal.filter(|&signal| signal == Signal::INTERRUPT);
        watch
            .subscription
            .connection()
            .map(|it| it.send(Request::Stop { by, grace, first_signal }));
        stop::deadline(Some(watch.job()), grace.unwrap_or(watch.job().spec.grace))
    }

    /// Lets the reader take what is on its way. Only a signal cuts that short.
    fn finish_streaming(&mut self) -> Result<()> {
        let Some(streaming) = &mut self.streaming else { return Ok(()) };
        let mut deadline = None;
        loop {
            if self.interrupted_by.is_some() {
                deadline = deadline.or(Instant::now().checked_add(TIME_FOR_LAST_WRITE));
            }
            let mut poll = Poll::new();
            poll.readable(true, streaming.news());
            poll.readable(false, self.signals.source());
            match poll.wait(deadline)?.first() {
                Some(true) if streaming.take_news()? => {}
                Some(true) | None => return Ok(()),
                Some(false) => {
                    let signal =
                        self.signals.take().into_iter().find(|&signal| signal != Signal::SUSPEND);
                    self.interrupted_by = self.interrupted_by.or(signal);
                }
            }
        }
    }
}

/// A job that has been started in the background, and may yet be waited for.
pub struct Background {
    job: Attended,
    waits: bool,
}

impl Background {
    /// With `waits`, [`Self::finish`] waits for the recipe's wake condition.
    pub fn attendance(waits: bool) -> Attendance {
        let launcher = if waits { Launcher::AwaitsCondition } else { Launcher::Leaves };
        Attendance { launcher, bg_after: Delay::ZERO, window: None }
    }

    pub fn start(caller: &Caller, prepared: Prepared, waits: bool) -> Result<Self> {
        Ok(Self { job: Attended::begin(caller, prepared, false)?, waits })
    }

    pub fn is_reused(&self) -> bool {
        self.job.supervisor.is_none()
    }

    /// Absent if the command could not be started.
    pub fn id(&self) -> Option<JobId> {
        let job = self.job.watch.job();
        job.status().end().is_none_or(|end| end.launch_error.is_none()).then_some(job.id())
    }

    /// Lets go of the job, without a report.
    pub(crate) fn leave(self) -> JobId {
        self.job.watch.job().id()
    }

    /// The report has a preview only when the wait did not go well. An alarm ends the wait.
    pub fn finish(
        self,
        caller: &Caller,
        max_wait: Delay,
        options: &PreviewOptions,
        alarms: &[Alarm],
    ) -> Result<Shown> {
        let id = self.job.watch.job().id();
        self.await_condition(caller, max_wait, options, alarms).map_err(|error| naming(id, error))
    }

    fn await_condition(
        mut self,
        caller: &Caller,
        max_wait: Delay,
        options: &PreviewOptions,
        alarms: &[Alarm],
    ) -> Result<Shown> {
        let (sink, job): (&mut Sink, _) = (&mut |_, _| Ok(()), self.job.watch.job());
        let is_known_to_have_started = self.id().is_some()
            && !matches!(job.status(), Status::Lost)
            && (job.state.process.is_some() || job.is_pending() || self.is_reused());
        let mut shown = if !self.waits && is_known_to_have_started {
            let mut shown = Shown::new(
                caller,
                Outcome::without_waiting(self.job.watch.subscription.job),
                Output::None,
            )?;
            shown.exit_status = 0;
            shown
        } else {
            wait::wait(
                std::slice::from_mut(&mut self.job.watch),
                Quorum::All,
                max_wait.deadline(),
                alarms,
                sink,
            )?;
            self.job.detach(sink)?;
            let outcome = self.job.watch.finish(caller, Some(Woke::Deadline), sink)?;
            let output =
                if outcome.exit_status() == 0 { Output::None } else { Output::Unread(options) };
            Shown::new(caller, outcome, output)?
        };
        add_hints(&mut shown, self.job.hints);
        Ok(shown)
    }
}
