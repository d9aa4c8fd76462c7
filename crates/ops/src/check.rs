//! Reading what is new in some jobs, at once or after a wait.

use crate::gate::{self, Asking};
use crate::log::{Cursor, LogRequest, Reading, Selection, Sink};
use crate::report::Woke;
use crate::show::{Output, PreviewOptions, Shown};
use crate::wait::{self, Alarm, Conditions, Outcome, Quorum, Waited, Watch};
use crate::{Caller, Survey, list};
use xjob_common::inbox::Inbox;
use xjob_common::seen::Seen;
use xjob_common::state::exit_status;
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Job, JobRef, Result};
use xjob_policy::{Call, Command};
use xjob_settings::Settings;

/// A marker may never come, so a wait for one is bounded unless the caller says otherwise.
pub const USUAL_CONDITION_WAIT: Delay = Delay::seconds(60);

pub struct CheckRequest {
    /// With none: the owner's running jobs, servers and watchers aside.
    pub jobs: Vec<JobRef>,
    pub wait: Option<WaitRequest>,
    pub preview: PreviewOptions,
    /// Leave the output unread.
    pub peek: bool,
    /// Look at output that has been read, too.
    pub from_start: bool,
    /// For a probe, which is judged as a command is.
    pub asking: Asking,
}

#[derive(Default)]
pub struct WaitRequest {
    pub conditions: Conditions,
    /// Return with the first job, not the last.
    pub any: bool,
    pub max_wait: Option<Delay>,
    /// Pass the output to the sink as it comes, in place of a preview.
    pub follow: bool,
    /// Also return for an unread event of a job.
    pub watch: bool,
}

pub struct Checked {
    pub jobs: Vec<Shown>,
    pub exit_status: u8,
}

/// An alarm abandons the wait, with [`ErrorKind::OutputClosed`].
pub fn check(
    caller: &Caller,
    settings: &Settings,
    request: &CheckRequest,
    alarms: &[Alarm],
    sink: &mut Sink,
) -> Result<Checked> {
    let jobs = match request.jobs.is_empty() {
        true => list::running_of_owner(caller)?,
        false => caller.find_all(&request.jobs)?,
    };
    if let Some(probe) = request.wait.as_ref().and_then(|wait| wait.conditions.probe.as_ref()) {
        // Once for each folder and sandbox, since the first would use up an approval that the next needs.
        let mut admitted = Vec::new();
        for job in jobs.iter().filter(|job| job.is_running()) {
            let place = (&job.spec.cwd, &job.spec.sandbox);
            if !admitted.contains(&place) {
                let folder = Some(job.spec.cwd.clone());
                let call = || Call { folder, ..Command::Shell(probe.clone()).into() };
                gate::admit_into(caller, settings, request.asking, job, call)?;
                admitted.push(place);
            }
        }
    }
    let outcomes = match &request.wait {
        Some(wait) => await_jobs(caller, jobs, wait, request.from_start, alarms, sink)?,
        None => jobs.into_iter().map(Outcome::without_waiting).collect(),
    };
    let exit_status = overall_status(&outcomes, request.wait.is_some());
    let survey = Survey::new(caller);
    let show = |outcome: Outcome| {
        let output = match (outcome.followed_to, request.peek) {
            (Some(_), true) => Output::None,
            (Some(end), false) => Output::Streamed(end),
            (None, true) => Output::Peek(request.preview),
            (None, false) => Output::Unread(request.preview),
        };
        Shown::surveyed(&survey, outcome, output)
    };
    Ok(Checked { jobs: outcomes.into_iter().map(show).collect::<Result<_>>()?, exit_status })
}

fn await_jobs(
    caller: &Caller,
    jobs: Vec<Job>,
    request: &WaitRequest,
    from_start: bool,
    alarms: &[Alarm],
    sink: &mut Sink,
) -> Result<Vec<Outcome>> {
    xjob_sys::descriptors::raise_limit();
    let usual = if request.conditions.wants_wake() { USUAL_CONDITION_WAIT } else { Delay::Never };
    let deadline = request.max_wait.unwrap_or(usual).deadline();
    let reading = if jobs.len() > 1 { Reading::Lines } else { Reading::Clean };
    let watch = |job: Job| {
        if request.follow || request.conditions.is_empty() {
            caller.refuse_own(job.id(), "wait for")?;
        }
        let read_to = Seen::read(&job.dir, &caller.reader_of(&job)).output;
        let start = if from_start { job.spec.log.start } else { read_to };
        let selection = Selection { offset: Some(start), ..Selection::default() };
        let unread = LogRequest { selection, stream: None, reading };
        let follower = request.follow.then(|| Cursor::open(&caller.home, &job, unread));
        let inbox = request.watch.then(|| Inbox::of(&caller.home, &caller.reader_of(&job)));
        let watch =
            Watch::of_reader(&caller.home, job, &request.conditions, start, follower.transpose()?)?;
        Ok(inbox.into_iter().fold(watch, Watch::until_event))
    };
    let mut watches = jobs.into_iter().map(watch).collect::<Result<Vec<_>>>()?;
    let quorum = if request.any || request.watch { Quorum::Any } else { Quorum::All };
    let otherwise = match wait::wait(&mut watches, quorum, deadline, alarms, sink)? {
        Waited::Woke => None,
        Waited::Deadline => Some(Woke::Deadline),
        Waited::Alarm(_) => {
            return Err(Error::new(ErrorKind::OutputClosed, "the wait was given up"));
        }
    };
    watches.into_iter().map(|watch| watch.finish(caller, otherwise, sink)).collect()
}

/// The first failure's, in argument order.
fn overall_status(outcomes: &[Outcome], has_waited: bool) -> u8 {
    let is_pending = |outcome: &&Outcome| {
        outcome.job.is_running() && outcome.exit_status() == exit_status::RUNNING
    };
    if outcomes.iter().filter(is_pending).any(|outcome| outcome.woke.is_some()) {
        return exit_status::RUNNING;
    }
    let settled = outcomes.iter().filter(|outcome| !is_pending(outcome));
    match settled.map(Outcome::exit_status).find(|&status| status != 0) {
        Some(status) => status,
        None if !has_waited && outcomes.iter().any(|o| is_pending(&o)) => exit_status::RUNNING,
        None => 0,
    }
}
