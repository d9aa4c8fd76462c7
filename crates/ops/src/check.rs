//! Reading what is new in some jobs, at once or after a wait.

use crate::caller::Caller;
use crate::gate::{self, Asking};
use crate::list::{self, Listing};
use crate::log::{Cursor, LogRequest, Reading, Selection, Sink};
use crate::preview::PreviewOptions;
use crate::show::{Output, Shown};
use crate::subscription::Alarm;
use crate::survey::Survey;
use crate::wait::{self, Outcome, Quorum, Waited, Watch};
use xjob_common::inbox::Inbox;
use xjob_common::recipe::Conditions;
use xjob_common::seen::Seen;
use xjob_common::state::exit_status;
use xjob_common::units::Delay;
use xjob_common::{Error, Job, JobRef, Result};
use xjob_policy::{Call, Command};
use xjob_report::Woke;
use xjob_settings::Settings;
use xjob_sys::StatusCode;

/// A marker may never come, so a wait for one is bounded unless the caller says otherwise.
pub const USUAL_CONDITION_WAIT: Delay = Delay::seconds(60);

pub struct CheckRequest {
    /// With none, see [`list::awaited_by_owner`].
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
    /// Return with the first job that fails.
    pub fail_fast: bool,
    pub max_wait: Option<Delay>,
    /// Pass the output to the sink as it comes, in place of a preview.
    pub follow: bool,
    /// Also return for an unread event of a job.
    pub watch: bool,
    pub trouble: Trouble,
}

/// Whether a wait also returns for a job that needs input or is stuck.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Trouble {
    #[default]
    Ignored,
    /// Not if the job was so already, which the caller may know and mean to wait out.
    New,
    Any,
}

pub struct Checked {
    pub jobs: Vec<Shown>,
    /// One for each of the owner's jobs that may have counted, and whose record cannot be read.
    pub unreadable: Vec<Error>,
    pub exit_status: StatusCode,
}

/// An alarm abandons the wait, and so does a sink that has had enough. The status is then not 0.
pub fn check(
    caller: &Caller,
    settings: &Settings,
    request: &CheckRequest,
    alarms: &[Alarm],
    sink: &mut Sink,
) -> Result<Checked> {
    let Listing { jobs, unreadable, .. } = match request.jobs.is_empty() {
        true => list::awaited_by_owner(caller)?,
        false => Listing { jobs: caller.find_all(&request.jobs)?, ..Listing::default() },
    };
    if let Some(probe) = request.wait.as_ref().and_then(|wait| wait.conditions.wake_cmd.as_ref()) {
        // Once for each folder and sandbox, since the first would use up an approval that the next needs.
        let mut admitted = Vec::new();
        for job in jobs.iter().filter(|job| job.is_running()) {
            let place = (&job.spec.cwd, &job.spec.sandbox);
            if !admitted.contains(&place) {
                let folder = Some(job.spec.cwd.clone());
                let shell =
                    settings.judged_shell().filter(|&shell| shell != "bash").map(String::from);
                let call = || Call { folder, shell, ..Command::Shell(probe.clone()).into() };
                gate::admit_into(caller, settings, request.asking, job, call)?;
                admitted.push(place);
            }
        }
    }
    let (outcomes, is_abandoned) = match &request.wait {
        Some(wait) => await_jobs((caller, settings), jobs, wait, request.from_start, alarms, sink)?,
        None => (jobs.into_iter().map(Outcome::without_waiting).collect(), false),
    };
    let exit_status = match wait::overall_status(&outcomes, request.wait.is_some()) {
        0 if !unreadable.is_empty() => exit_status::OWN_FAILURE,
        0 if is_abandoned => exit_status::OUTPUT_CLOSED,
        status => status,
    };

    let survey = Survey::new(caller);
    let show = |mut outcome: Outcome| {
        let output = match (outcome.followed_to, request.peek) {
            (Some(_), true) => {
                outcome.matched_to = None;
                Output::None
            }
            (Some(end), false) => Output::Streamed(end),
            (None, true) => Output::Peek(&request.preview),
            (None, false) => Output::Unread(&request.preview),
        };
        Shown::surveyed(&survey, outcome, output)
    };
    Ok(Checked {
        jobs: outcomes.into_iter().map(show).collect::<Result<_>>()?,
        unreadable,
        exit_status,
    })
}

/// Also says whether the wait was abandoned.
fn await_jobs(
    (caller, settings): (&Caller, &Settings),
    jobs: Vec<Job>,
    request: &WaitRequest,
    from_start: bool,
    alarms: &[Alarm],
    sink: &mut Sink,
) -> Result<(Vec<Outcome>, bool)> {
    xjob_sys::descriptors::raise_limit();
    let usual = if request.conditions.wants_wake() { USUAL_CONDITION_WAIT } else { Delay::Never };
    let deadline = request.max_wait.unwrap_or(usual).deadline();
    let reading = if jobs.len() > 1 { Reading::Lines } else { Reading::Clean };
    let checks = wait::checks(&request.conditions, settings.shell())?;
    let watch = |job: Job| {
        if request.follow || request.conditions.is_empty() {
            caller.refuse_own(job.id(), "wait for")?;
        }
        let seen = if from_start {
            Seen::default()
        } else {
            Seen::read(&job.dir, &caller.reader_of(&job))
        };
        if job.is_running() {
            Seen::prepare(&job.dir, &caller.reader_of(&job));
        }
        let selection = Selection { offset: Some(seen.output), ..Selection::default() };
        let unread = LogRequest { selection, stream: None, reading };
        let follower = request.follow.then(|| Cursor::open(&job, unread));
        let inbox = request.watch.then(|| Inbox::of(&caller.home, &caller.reader_of(&job)));
        let mut watch = Watch::of_reader(
            job,
            &request.conditions,
            checks.clone(),
            seen.output.max(seen.answered),
            follower.transpose()?,
        )?
        .skipping_line(seen.woke)?;
        if request.trouble != Trouble::Ignored {
            let known =
                Some(watch.job().state.activity).filter(|_| request.trouble == Trouble::New);
            watch.wake_on_trouble(known);
        }
        Ok(inbox.into_iter().fold(watch, Watch::until_event))
    };
    let mut watches = jobs.into_iter().map(watch).collect::<Result<Vec<_>>>()?;
    let all = if request.fail_fast { Quorum::AllOrFailure } else { Quorum::All };
    let quorum = if request.any || request.watch { Quorum::Any } else { all };
    let waited = wait::wait(&mut watches, quorum, deadline, alarms, sink)?;
    let otherwise = (waited == Waited::Deadline).then_some(Woke::Deadline);
    let outcomes = watches.into_iter().map(|watch| watch.finish(caller, otherwise, sink));
    Ok((outcomes.collect::<Result<_>>()?, matches!(waited, Waited::Alarm(_) | Waited::SinkClosed)))
}
