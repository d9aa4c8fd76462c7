//! A job on another machine. Its driver is the supervisor's child, and tells of all that happens there.
//!
//! The driver's own end says nothing of the job. Unless it has said that the job is gone, the
//! supervisor leaves too, and the job is detached.

mod bookmark;

use super::{Ready, Started, Workload};
use crate::RemotePlan;
use crate::child::LaunchFailure;
use crate::context::Context;
use crate::input::InputQueue;
use crate::life::{Cause, Ending, Event, Phase};
use crate::stopping::{Manner, longest_kill};
use bookmark::BookmarkFile;
use std::io;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use xjob_common::control::{Reply, Request};
use xjob_common::log::Stream;
use xjob_common::remote::frames::{self, Received};
use xjob_common::remote::protocol::{Instruction, Order, Step, Update};
use xjob_common::remote::{
    Address, Contact, DRIVER_FLAG, EngineKind, Fate, NamedSignal, Outcome, Placement, RemoteName,
};
use xjob_common::state::{Activity, End, Hindrance, Pending, Status, Stopper};
use xjob_common::time::Timestamp;
use xjob_common::units::Size;
use xjob_sys::command::CommandOptions;
use xjob_sys::descriptors::grow_pipe;
use xjob_sys::poll::{Poll, Pollable, earliest, is_due};
use xjob_sys::tree::Lineage;
use xjob_sys::{Ignore, Pid, Signal, pipe, process};
use xjob_text::Secrets;

/// A stop is called unconfirmed once its engine has been out of reach for this long.
const TIME_TO_RECONNECT: Duration = Duration::from_secs(5);
/// A driver that has closed its pipe exits well within this.
const TIME_TO_EXIT: Duration = Duration::from_millis(200);
const LARGE_PIPE: usize = 1 << 20;

pub struct Remote {
    driver: Pid,
    instructions: InputQueue,
    /// Absent once the driver has closed it.
    updates: Option<pipe::Reader>,
    received: Received,
    bookmark: BookmarkFile,
    has_large_pipe: bool,
    /// When the stop under way is to be called unconfirmed.
    confirm_by: Option<Instant>,
    /// When its `--timeout` must have ended it, even if no word of that can arrive.
    over_by: Option<Instant>,
    /// Set while the engine is out of reach. A job that should be over is waited for until then.
    reconnect_by: Option<Instant>,
}

impl Remote {
    /// Nothing is submitted unless its name is on record.
    pub fn start(context: &mut Context, plan: RemotePlan) -> Result<Started, LaunchFailure> {
        let unrecorded = |error| LaunchFailure::own("cannot record where it is to run", &error);
        let work = plan.work.ok_or_else(|| unrecorded(io::ErrorKind::NotFound.into()))?;
        let name = RemoteName::new(context.job().id()).map_err(unrecorded)?;
        let bookmark = BookmarkFile::begin(context).map_err(unrecorded)?;
        let earlier = context.change_state().remote.take();
        context.change_state().remote = Some(Box::new(Placement {
            name,
            address: Address::default(),
            contact: Contact::Connecting,
            is_open: true,
            stopping: None,
            outcome: None,
            gaps: earlier.as_ref().map_or(0, |it| it.gaps),
            dropped_bytes: earlier.map_or(0, |it| it.dropped_bytes),
        }));
        set_pending(context, None);
        context.record.save();
        let started = match context.record.retry_at {
            Some(_) => Err(unrecorded(io::Error::other("its state cannot be saved"))),
            None => Self::drive(context, &plan.driver, bookmark, Step::Submit(work))
                .map_err(|error| LaunchFailure::own("cannot start its driver", &error)),
        };
        started.inspect_err(|_| change(context, |placement| placement.is_open = false))
    }

    /// Takes over the attempt of a supervisor that has gone.
    pub fn resume(context: &mut Context, plan: &RemotePlan) -> io::Result<Started> {
        let bookmark = BookmarkFile::resume(context)?;
        change(context, |placement| placement.contact = Contact::Connecting);
        let step = if outcome(context).is_some() { Step::CleanUp } else { Step::Follow };
        Self::drive(context, &plan.driver, bookmark, step)
    }

    fn drive(
        context: &Context,
        program: &Path,
        bookmark: BookmarkFile,
        step: Step,
    ) -> io::Result<Started> {
        let job = context.job();
        let (destination, placement) = job
            .spec
            .remote
            .as_ref()
            .zip(job.state.remote.as_ref())
            .ok_or(io::ErrorKind::NotFound)?;
        let order = Order {
            home: context.home.clone(),
            destination: (**destination).clone(),
            name: placement.name.clone(),
            address: placement.address.clone(),
            bookmark: bookmark.bookmark().clone(),
            is_split: job.spec.split,
            stop_signal: job.spec.stop_signal.map(NamedSignal),
            step,
        };
        let ((stdin, instructions), (updates, stdout)) = (pipe::to_child()?, pipe::from_child()?);
        let (order, mut command) = (frames::header(&order, 0)?, Command::new(program));
        // The client's arguments may name files from there.
        let folder = &context.plan.program.cwd;
        command.current_dir(if folder.is_dir() { folder } else { Path::new("/") });
        command.arg(DRIVER_FLAG).stdin(stdin).stdout(stdout).stderr(Stdio::null());
        let driver = process::adopt(command.spawn_group()?);
        let mut instructions = InputQueue::new(instructions);
        instructions.send_instead(&order);
        let remote = Self {
            driver,
            instructions,
            updates: Some(updates),
            received: Received::default(),
            bookmark,
            has_large_pipe: false,
            confirm_by: None,
            over_by: over_by(context),
            reconnect_by: None,
        };
        Ok(Started {
            workload: Workload::Remote(remote.into()),
            outputs: Vec::new(),
            input: None,
            lineage: Lineage::of_child(driver, None),
            window: None,
        })
    }

    pub fn enlist<'a, Label: From<Ready>>(&'a self, context: &Context, poll: &mut Poll<'a, Label>) {
        self.instructions.enlist(poll, Ready::Writable.into());
        if let Some(pipe) = self.updates.as_ref().filter(|_| !context.attempt.capture.is_held_up())
        {
            poll.readable(Ready::Readable.into(), pipe.source());
        }
    }

    pub fn deadline(&self) -> Option<Instant> {
        let when_cut_off = self.reconnect_by.and_then(|reconnect_by| match self.confirm_by {
            Some(_) => Some(reconnect_by),
            None => Some(self.over_by?.max(reconnect_by)),
        });
        earliest([self.confirm_by, when_cut_off])
    }

    /// Says once why the job, which should be over by now, is not known to be.
    pub fn take_overdue(&mut self, context: &Context) -> Option<String> {
        is_due(self.deadline()).then_some(())?;
        (self.confirm_by, self.over_by) = (None, None);
        Some(match context.job().state.open_placement().map(|placement| &placement.contact) {
            Some(Contact::Reconnecting(why)) => why.clone(),
            _ => "it has not ended yet".into(),
        })
    }

    pub fn is_driven(&self) -> bool {
        self.updates.is_some()
    }

    fn instruct(&mut self, instruction: Instruction) {
        let frame = frames::header(&instruction, 0).unwrap_or_default();
        self.instructions
            .send(&frame)
            .ignore("a driver that has gone is noticed by its other pipe");
    }

    pub fn handle(&mut self, context: &mut Context, ready: Ready) -> Vec<Event> {
        let (mut received, mut events) = (std::mem::take(&mut self.received), Vec::new());
        let read = match (ready, &mut self.updates) {
            (Ready::Readable, Some(pipe)) => received.read_from(pipe),
            _ => {
                self.instructions.flush();
                Err(io::ErrorKind::WouldBlock.into())
            }
        };
        let mut is_over = read.is_ok_and(|length| length == 0);
        while let Some(frame) = received.next_frame().transpose() {
            let Ok((update, bytes)) = frame else {
                is_over = true;
                break;
            };
            events.extend(self.on_update(context, update, bytes));
        }
        self.received = received;
        if is_over {
            self.updates = None;
            let is_open = context.job().state.open_placement().is_some();
            if is_open {
                self.driver.signal_group(Signal::KILL).ignore("its clients may have gone too");
            }
            process::reap_by(self.driver, Instant::now() + TIME_TO_EXIT).ignore("it may be reaped");
            events.push(if is_open { Event::Detach } else { Event::NoProcessLeft });
        }
        events
    }

    fn on_update(&mut self, context: &mut Context, update: Update, bytes: &[u8]) -> Option<Event> {
        let masked = |text: &str| context.log.secrets().mask(text);
        match update {
            Update::Placed(address) => change(context, |placement| placement.address = address),
            // An attempt that has started is never pending again.
            Update::Pending(_) | Update::Started if !context.job().is_pending() => {}
            Update::Pending(reason) => set_pending(context, Some(masked(&reason))),
            Update::Started => {
                let state = context.change_state();
                state.status = Status::Running;
                state.began_at.get_or_insert_with(Timestamp::now);
                context.attempt.restart_clocks(&context.plan);
                self.over_by = over_by(context);
            }
            Update::Connected => {
                self.reconnect_by = None;
                change(context, |placement| placement.contact = Contact::Connected);
            }
            Update::Reconnecting(why) => {
                let contact = Contact::Reconnecting(masked(&why));
                self.reconnect_by.get_or_insert_with(|| Instant::now() + TIME_TO_RECONNECT);
                change(context, |placement| placement.contact = contact);
            }
            Update::Output(stream, bookmark) => {
                context.attempt.capture.take_from(&mut context.log, stream, bytes);
                self.bookmark.advance(context, bookmark);
                if !self.has_large_pipe && context.log.end().0 > LARGE_PIPE as u64 {
                    self.has_large_pipe = true;
                    self.updates.iter().for_each(|pipe| grow_pipe(pipe, LARGE_PIPE));
                }
            }
            Update::Gap { bytes, why, bookmark } => {
                let amount = bytes.map_or("output".into(), |it| format!("{} of output", Size(it)));
                let is_in_line = !context.log.unfinished_line().1.is_empty();
                let start = if is_in_line { "\n" } else { "" };
                let line = format!("{start}[xjob: gap: {amount} {why}]\n");
                context.attempt.capture.take_from(
                    &mut context.log,
                    Stream::Stderr,
                    line.as_bytes(),
                );
                self.bookmark.advance(context, bookmark);
                change(context, |placement| {
                    placement.gaps = placement.gaps.saturating_add(1);
                    placement.dropped_bytes =
                        placement.dropped_bytes.saturating_add(bytes.unwrap_or(0));
                });
            }
            Update::Secret => {
                let mut secrets = Secrets::default();
                secrets.add(bytes);
                context.log.keep_secret(&secrets);
            }
            Update::Activity(activity, reason) => {
                let is_news = ![Activity::Active, context.job().state.activity].contains(&activity);
                let reason = reason.map(|reason| masked(&reason));
                context.record_activity(activity, reason, is_news);
            }
            Update::Ended(outcome) => {
                let outcome = Outcome { detail: masked(&outcome.detail), ..outcome };
                self.save_bookmark();
                change(context, |placement| placement.outcome = Some(outcome));
                context.publish();
                self.instruct(Instruction::CleanUp);
                return ending(context);
            }
            Update::Gone => change(context, |placement| placement.is_open = false),
        }
        None
    }

    /// Call it once the state has what the output has shown, since that output will not come again.
    pub fn save_bookmark(&mut self) {
        self.bookmark.save().ignore("a later supervisor then goes on from an earlier one");
    }

    pub fn stop(&mut self, context: &mut Context, Manner { grace, first_signal }: Manner) {
        self.instruct(Instruction::Stop { grace, first_signal: first_signal.map(NamedSignal) });
        let by = match context.phase {
            Phase::Stopping(Ending { cause: Some(Cause::Stop(by)), .. }) => Some(by),
            Phase::Restarting(_) => None,
            _ => Some(Stopper::Request),
        };
        change(context, |placement| placement.stopping = by);
        let limit =
            grace.deadline().and_then(|it| it.checked_add(longest_kill(&context.job().spec)));
        self.confirm_by = earliest([self.confirm_by, limit]);
        self.reconnect_by = self.reconnect_by.map(|_| Instant::now() + TIME_TO_RECONNECT);
        context.attempt.capture.stop_holding_up();
    }

    pub fn on_request(&mut self, context: &Context, request: Request) -> Reply {
        let Request::Signal { signal } = request else {
            return Reply::refusal("it runs on another machine");
        };
        let contact = context.job().state.open_placement().map(|placement| &placement.contact);
        let signal = NamedSignal(signal);
        Reply::refusal(match engine(context) {
            Some(EngineKind::Kube) => "Kubernetes passes on no signal; stop the job instead",
            Some(EngineKind::Slurm) if !signal.spares_wrapper() => {
                "on Slurm a job can be sent HUP, INT, QUIT, TERM, USR1 or USR2"
            }
            _ if contact != Some(&Contact::Connected) => "it is reconnecting; try again",
            _ => {
                self.instruct(Instruction::Signal(signal));
                return Reply::Done;
            }
        })
    }
}

fn engine(context: &Context) -> Option<EngineKind> {
    context.job().spec.remote.as_ref().map(|destination| destination.on.engine)
}

pub fn outcome(context: &Context) -> Option<&Outcome> {
    context.job().state.remote.as_ref()?.outcome.as_ref()
}

/// The event for the outcome that is on record.
pub fn ending(context: &mut Context) -> Option<Event> {
    let (exit, fate) = outcome(context).map(|outcome| (outcome.exit(), outcome.fate))?;
    // Whoever has cancelled it does not want it back.
    context.plan.retry.take_if(|_| matches!(fate, Some(Fate::NotStarted | Fate::Cancelled)));
    let cause = fate.and_then(|fate| match fate {
        Fate::NotStarted | Fate::Unknown => None,
        Fate::TimedOut | Fate::TimeLimit => Some(Cause::Timeout),
        Fate::Stopped => Some(Cause::Stop(Stopper::Request)),
        Fate::OutOfMemory => Some(Cause::Stop(Stopper::Memory)),
        Fate::Cancelled | Fate::Preempted | Fate::Evicted | Fate::NodeFailed => {
            Some(Cause::Stop(Stopper::Engine))
        }
    });
    Some(Event::EndedElsewhere(Ending { exit, cause }))
}

/// Over ssh, the far supervisor looks at the silence. Nothing is known of one without a connection.
pub fn minds_silence(context: &Context) -> bool {
    let job = context.job();
    let is_connected =
        job.state.open_placement().is_some_and(|it| it.contact == Contact::Connected);
    is_connected
        && !job.is_pending()
        && !job.spec.expect_quiet
        && engine(context) != Some(EngineKind::Ssh)
}

pub fn describe_end(context: &Context, end: &mut End) {
    if let Some(outcome) = outcome(context) {
        (end.stages, end.usage) = (outcome.stages.clone(), outcome.usage);
        end.launch_error = (outcome.fate == Some(Fate::NotStarted)).then(|| outcome.detail.clone());
    }
}

fn change(context: &mut Context, change: impl FnOnce(&mut Placement)) {
    context.change_state().remote.as_deref_mut().map(change);
}

fn set_pending(context: &mut Context, reason: Option<String>) {
    let (waits_for, log_end) = (Hindrance::Engine(reason), context.log.end());
    let supervisor = Some(Lineage::of_child(Pid::current(), None));
    context.change_state().status = Status::Pending(Pending { waits_for, supervisor, log_end });
}

fn over_by(context: &Context) -> Option<Instant> {
    let timeout = context.plan.timeout.filter(|timeout| !timeout.foreground_only)?;
    context.job().spec.grace.deadline()?.checked_add(timeout.after)
}
