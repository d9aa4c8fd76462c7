//! The far side of ssh: it starts an ordinary job, and tells a driver what becomes of it.
//!
//! The job does not depend on this process, which lasts for one connection.

use super::claim::Claim;
use super::protocol::{Answer, BEAT, GREETING, Request, VERSION};
use crate::channel::Channel;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use xjob_common::control::{self, Connection};
use xjob_common::error::cause;
use xjob_common::inbox::Inbox;
use xjob_common::log::{Log, Stream};
use xjob_common::recipe::Recipe;
use xjob_common::remote::protocol::{Instruction, Work};
use xjob_common::remote::{Fate, NamedSignal, Outcome};
use xjob_common::state::{Activity, Status, Stopper, exit_status};
use xjob_common::subscription::Subscription;
use xjob_common::units::{Delay, Size};
use xjob_common::{Error, ErrorKind, Job, JobId, Result};
use xjob_ops::gate::Asking;
use xjob_ops::run::Background;
use xjob_ops::start::{Prepared, StartRequest, judge, prepare, resolve};
use xjob_ops::stop::{self, Manner};
use xjob_ops::{Caller, manage};
use xjob_sys::Ignore;
use xjob_sys::poll::{Poll, earliest, is_due};
use xjob_text::{Archive, Offset, Piece};

/// Its jobs' events and failures are the near side's business, and no owner's here.
const OWNER: &str = "xjob-remote";
const CHUNK: usize = 256 << 10;
/// A job is held up once it is a quarter of its log's cap ahead, so that nothing unsent is dropped.
/// That needs a cap well above what is in the pipes.
const LEAST_CAP: Size = Size(32 << 20);
/// After this the near side is taken to have gone, and holds the job up no longer.
const LONGEST_SILENCE: Duration = Duration::from_secs(30);

pub fn serve(name: &str) -> Result<()> {
    let caller = new_caller()?;
    let claim = Claim::take(&caller.home, &name.parse().map_err(Error::usage)?);
    let claim = claim.map_err(|error| caller.home.unusable(&error))?;
    let mut far = Far {
        caller,
        claim,
        channel: Channel::standard()?,
        followed: None,
        is_to_clean_up: false,
        is_over: false,
    };
    far.channel.write(format!("{GREETING}{VERSION} {}\n", env!("CARGO_PKG_VERSION")).as_bytes());
    far.run()
}

fn new_caller() -> Result<Caller> {
    let mut caller = Caller::new(OWNER.parse().ok())?;
    caller.is_brief = true;
    Ok(caller)
}

struct Far {
    caller: Caller,
    claim: Claim,
    channel: Channel,
    followed: Option<Followed>,
    is_to_clean_up: bool,
    is_over: bool,
}

/// The job, and how much of it has been told.
struct Followed {
    subscription: Subscription,
    offset: Offset,
    /// How far the log reached at the start, until that has been sent.
    backlog_end: Option<Offset>,
    /// How far the job may run ahead, and where it was last told that the sending is.
    lead: u64,
    paced_at: Option<Offset>,
    has_told_start: bool,
    has_told_end: bool,
    activity: (Activity, Option<String>),
    buffer: Vec<u8>,
}

impl Far {
    fn run(&mut self) -> Result<()> {
        let (mut heard_at, mut beat_at) = (Instant::now(), Instant::now() + BEAT);
        while !self.channel.is_closed() && heard_at.elapsed() < LONGEST_SILENCE {
            while let Some((request, _)) = self.channel.received.next_frame()? {
                self.on_request(request)?;
            }
            let has_more = match &mut self.followed {
                Some(followed) if !self.channel.has_backlog() => {
                    followed.tell(&self.caller, &mut self.channel)?
                }
                _ => false,
            };
            if self.is_to_clean_up && !has_more && !self.channel.has_backlog() {
                self.clean_up()?;
            }
            if is_due(Some(beat_at)) {
                beat_at = Instant::now() + BEAT;
                self.channel.send(&Answer::Beat, &[])?;
            }
            if self.is_over && !self.channel.has_backlog() {
                break;
            }

            let (mut poll, subscription) =
                (Poll::new(), self.followed.as_ref().map(|it| &it.subscription));
            self.channel.enlist(&mut poll, true);
            // While the connection is full, the job's news must not keep this loop turning.
            let is_full = self.channel.has_backlog();
            let subscription = subscription.filter(|_| !is_full);
            subscription.inspect(|it| it.enlist(&mut poll, || ()));
            let at_once = (has_more && !is_full).then(Instant::now);
            poll.wait(earliest([
                Some(beat_at),
                at_once,
                subscription.and_then(|it| it.deadline()),
            ]))?;
            self.channel.flush();
            if self.channel.read() {
                heard_at = Instant::now();
            }
        }
        Ok(())
    }

    fn on_request(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Beat => {}
            Request::Follow { from, work, stop_signal } => {
                if let Some(work) = work
                    && self.claim.job()?.is_none()
                    && let Err(error) = self.start(*work, stop_signal)
                {
                    return Ok(self.channel.send(&Answer::Ended(refusal(error)), &[])?);
                }
                self.follow(from)?;
            }
            Request::Do(Instruction::Stop { grace, first_signal }) => {
                self.stop(grace, first_signal)?
            }
            Request::Do(Instruction::Signal(NamedSignal(signal))) => {
                let connection = self.followed.as_mut().and_then(|it| it.subscription.connection());
                connection.map(|it| it.send(control::Request::Signal { signal }));
            }
            Request::Do(Instruction::CleanUp) => self.is_to_clean_up = true,
            Request::Examine(folder) => {
                let entered = enter(folder.as_path()).map(|path| path.display().to_string());
                self.channel.send(&Answer::Examined(entered.map_err(|it| it.message)), &[])?;
            }
        }
        Ok(())
    }

    /// This machine's settings and policy hold for it too.
    fn start(&mut self, work: Work, stop_signal: Option<NamedSignal>) -> Result<()> {
        let folder = enter(work.folder.as_path())?;
        let (variable_names, values) =
            work.variables.into_iter().map(|(name, value)| (name, Some(value.0))).unzip();
        let recipe = Recipe {
            variable_names,
            cwd: Some(folder.into()),
            stop_signal: stop_signal.map(|signal| signal.0),
            max_log: work.recipe.max_log.map(|cap| cap.max(LEAST_CAP)),
            may_fail: true,
            ..work.recipe
        };
        let caller = new_caller()?;
        let (settings, request) =
            (caller.settings()?, StartRequest { recipe, values, ..StartRequest::default() });
        let approved = judge(resolve(&caller, &settings, request)?, Asking::default())?;
        let prepared = prepare(approved, Background::attendance(false))?;
        let Prepared::New(new) = &prepared else { return Ok(()) };
        self.claim.start(new.spec().id, || Background::start(&caller, prepared, false).map(drop))
    }

    fn follow(&mut self, from: Offset) -> Result<()> {
        let id = self.claim.job()?;
        let Some(mut job) = id.map_or(Ok(None), |id| Job::load_if_kept(&self.caller.home, id))?
        else {
            id.map_or(Ok(()), |id| self.channel.send(&Answer::Placed(id), &[]))?;
            return Ok(self.channel.send(&Answer::NoJob, &[])?);
        };
        job.hold();
        if job.status().end().is_none_or(|end| end.launch_error.is_none()) {
            self.channel.send(&Answer::Placed(job.id()), &[])?;
        }
        let cap = Recipe::stored(&job.dir)?.and_then(|recipe| recipe.max_log).unwrap_or(LEAST_CAP);
        // A subscription of its own making would not hear of the survivors of a job that has ended.
        let mut connection = Connection::open(&job.dir)?;
        connection.as_mut().map(|it| it.send(control::Request::WatchOutput));
        self.followed = Some(Followed {
            backlog_end: Some(Log::exact(&job)?.span()?.end),
            subscription: Subscription::over(job, connection),
            offset: from,
            lead: cap.0 / 4,
            paced_at: None,
            has_told_start: false,
            has_told_end: false,
            activity: (Activity::Active, None),
            buffer: Vec::new(),
        });
        Ok(())
    }

    fn stop(&mut self, grace: Delay, first_signal: Option<NamedSignal>) -> Result<()> {
        let Some(Followed { subscription, .. }) = &mut self.followed else { return Ok(()) };
        let (id, first_signal) = (subscription.job.id(), first_signal.map(|signal| signal.0));
        match subscription.connection().filter(|connection| !connection.is_closed()) {
            Some(connection) => {
                let by = Stopper::Request;
                connection.send(control::Request::Stop { by, grace: Some(grace), first_signal });
                Ok(())
            }
            None => end_strays(&self.caller, id),
        }
    }

    /// Removes the job once its survivors have gone too.
    fn clean_up(&mut self) -> Result<()> {
        if let Some(Followed { subscription: Subscription { job, .. }, has_told_end, .. }) =
            &self.followed
        {
            if !has_told_end || job.state.has_survivors && job.dir.is_supervised()? {
                return Ok(());
            } else if job.may_have_processes() {
                end_strays(&self.caller, job.id())?;
            }
            manage::remove(&self.caller, job.id())?;
            let inbox = Inbox::of(&self.caller.home, &job.spec.owner);
            inbox.remove(|notice| notice.id == job.id()).ignore("a collection removes them");
        }
        self.claim.remove()?;
        (self.followed, self.is_to_clean_up, self.is_over) = (None, false, true);
        Ok(self.channel.send(&Answer::Gone, &[])?)
    }
}

impl Followed {
    /// Sends the next piece of output, or else any change of state. Says whether to call it again at once.
    fn tell(&mut self, caller: &Caller, channel: &mut Channel) -> Result<bool> {
        self.subscription.keep_time()?;
        self.subscription.refresh()?;
        let job = &self.subscription.job;
        let has_run = job.state.process.is_some() && !job.is_pending();
        if has_run && !std::mem::replace(&mut self.has_told_start, true) {
            channel.send(&Answer::Started, &[])?;
        }
        let has_more = self.send_output(channel)?;
        let job = &self.subscription.job;
        // Survivors may never stop printing.
        let is_told =
            |end: Offset| !has_more || !job.is_decoded().unwrap_or(true) && self.offset >= end;
        if job.is_pending() {
            channel.send(&Answer::Pending(caller.report(job).reason.unwrap_or_default()), &[])?;
        } else if job.is_running() {
            let activity = (job.state.activity, job.state.reason.clone());
            if std::mem::replace(&mut self.activity, activity) != self.activity {
                channel.send(&Answer::Activity(self.activity.0, self.activity.1.clone()), &[])?;
            }
        } else if !self.has_told_end
            && job.status().end().map_or(!has_more, |end| is_told(end.log_end))
        {
            self.has_told_end = true;
            channel.send(&Answer::Ended(outcome(caller, job)), &[])?;
        }
        if self.backlog_end.take_if(|end| self.offset >= *end).is_some() {
            channel.send(&Answer::CaughtUp, &[])?;
        }
        if self.paced_at.is_none_or(|at| self.offset - at >= self.lead / 4) {
            self.paced_at = Some(self.offset);
            let request = control::Request::Pace { until: self.offset + self.lead };
            self.subscription.connection().map(|connection| connection.send(request));
        }
        Ok(has_more)
    }

    /// Says whether there was any.
    fn send_output(&mut self, channel: &mut Channel) -> Result<bool> {
        let job = &self.subscription.job;
        let log = Log::exact(job)?;
        let mut end = log.span()?.end.min(self.offset + CHUNK as u64);
        if end <= self.offset {
            return Ok(false);
        }
        let mut stream = Stream::Stdout;
        if job.spec.split {
            let (checkpoint, until) = log.checkpoints()?.at(self.offset)?;
            (stream, end) = (checkpoint.stream, until.map_or(end, |until| until.min(end)));
        }
        self.buffer.resize(self.buffer.len().max((end - self.offset) as usize), 0);
        let (start, buffer) = (self.offset, &mut self.buffer[..(end - self.offset) as usize]);
        match log.read_at(start, buffer)? {
            Piece::End | Piece::Hidden { .. } => return Ok(false),
            Piece::Bytes(length) => {
                self.offset += length as u64;
                channel.send(&Answer::Output(stream, self.offset), &buffer[..length])?;
            }
            Piece::Gap(gap) => {
                self.offset = gap.end;
                channel.send(&Answer::Gap { start, end: gap.end }, &[])?;
            }
        }
        Ok(true)
    }
}

/// A relative path starts in the home, which need not be where sshd has started this process.
fn enter(folder: &Path) -> Result<PathBuf> {
    let folder = xjob_sys::user::home().unwrap_or_default().join(folder);
    std::env::set_current_dir(&folder).map_err(|error| {
        let (path, cause) = (folder.display(), cause(&error));
        let message = format!("cannot run in {path} there: {cause}; make it, or give --remote-dir");
        Error::new(ErrorKind::BadFolder, message)
    })?;
    Ok(std::env::current_dir()?)
}

/// For a job whose supervisor has been killed. Its end is told already, so no grace is needed.
fn end_strays(caller: &Caller, id: JobId) -> Result<()> {
    let stopped = stop::without_asking(caller, &[id], Manner::Graceful(Some(Delay::ZERO)));
    match stopped.iter().find(|stopped| !stopped.has_worked()) {
        Some(failed) => Err(Error::new(ErrorKind::Busy, failed.sentences().join("; "))),
        None => Ok(()),
    }
}

fn refusal(error: Error) -> Outcome {
    let (status, whose) = match error.kind {
        ErrorKind::NeedsApproval => (exit_status::NEEDS_APPROVAL, "on the far side, "),
        ErrorKind::Denied => (exit_status::DENIED, "on the far side, "),
        ErrorKind::BadFolder => (exit_status::OWN_FAILURE, ""),
        _ => (exit_status::OWN_FAILURE, "on the far side, "),
    };
    Outcome::not_started(status, format!("{whose}{}", error.message))
}

fn outcome(caller: &Caller, job: &Job) -> Outcome {
    let Some(end) = job.status().end() else {
        return Outcome::of(Fate::Unknown, "its supervisor there was killed, as by a restart");
    };
    let fate = match job.status() {
        _ if end.launch_error.is_some() => Some(Fate::NotStarted),
        _ if end.is_out_of_memory() => Some(Fate::OutOfMemory),
        Status::TimedOut(_) => Some(Fate::TimedOut),
        Status::Stopped(_) => Some(Fate::Stopped),
        _ => None,
    };
    Outcome {
        exit_code: end.exit_code,
        signal: end.signal.map(NamedSignal),
        fate,
        detail: end.launch_error.clone().unwrap_or_default(),
        stages: end.stages.clone(),
        usage: end.usage,
        survivors: if job.state.has_survivors { caller.report(job).survivors } else { Vec::new() },
    }
}
