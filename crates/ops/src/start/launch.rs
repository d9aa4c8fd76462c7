//! The last step of a start: the job's folder, and its supervisor.

use super::helper::Helper;
use super::ports::HeldPorts;
use crate::caller::Caller;
use crate::subscription::Subscription;
use std::io;
use xjob_common::control::{Checks, Silences};
use xjob_common::draft::{self, Draft, NewJob};
use xjob_common::index::{Entry, HeldIndex};
use xjob_common::recipe::Recipe;
use xjob_common::secrets::SecretNames;
use xjob_common::spare::Spare;
use xjob_common::spec::{Ports, Spec, Stdin};
use xjob_common::time::Timestamp;
use xjob_common::units::Delay;
use xjob_common::{Context, ErrorKind, FORMAT_VERSION, Home, JobDir, JobId, Result};
use xjob_ledger::retention::{self, Retention};
use xjob_report::{Hint, HintKind};
use xjob_settings::Settings;
use xjob_supervisor::{Launcher, Plan, Program, WorkloadPlan};
use xjob_sys::pipe;
use xjob_sys::{Ignore, Pid};
use xjob_text::{Encoding, Secrets};

/// All that a job needs, the values of its variables included. It holds the job's name and its id
/// against other calls, so it should be launched or dropped at once.
pub struct LaunchSpec {
    pub(super) draft: Draft,
    /// With its secrets masked. A terminal's shell and a typed command have none.
    pub(super) recipe: Option<Recipe>,
    pub(super) plan: Plan,
    pub(super) helper: Option<Helper>,
    /// The index of its name or of its terminal, in which it is to be entered.
    pub(super) index: Option<HeldIndex>,
    pub(super) ports: Option<HeldPorts>,
    /// What the caller should know about this start.
    pub(super) hints: Vec<Hint>,
}

impl LaunchSpec {
    pub fn spec(&self) -> &Spec {
        &self.draft.spec
    }

    pub(crate) fn wants_wake(&self) -> bool {
        self.plan.wants_wake()
    }
}

pub(crate) struct Launched {
    /// It is current only once it has been refreshed.
    pub subscription: Subscription,
    /// For [`Launcher::Streams`]: the job's stdout and, if it is split, its stderr.
    pub relays: Vec<pipe::Reader>,
    pub supervisor: Pid,
    pub hints: Vec<Hint>,
}

/// After an error, the command has not started.
pub(crate) fn launch(
    home: &Home,
    LaunchSpec { draft, mut recipe, plan, helper, index, ports, mut hints }: LaunchSpec,
) -> Result<Launched> {
    let (id, unusable) = (draft.spec.id, |error: io::Error| home.unusable(&error));
    let helper = helper.map(Helper::start).transpose();
    let helper = helper.context(ErrorKind::Io, || "cannot start a helper for the job".into())?;
    index.iter().try_for_each(|index| index.append(&[Entry::Start(id)])).map_err(unusable)?;
    let job = NewJob::create(home, draft).map_err(unusable)?;
    let mut store = |dir: &JobDir| {
        let stored = recipe.take().map_or(Ok(()), |recipe| draft::store_recipe(dir, &recipe));
        stored.ignore("the job's spec still says what it runs");
    };
    // The next call for the name compares its recipe with this. Other jobs need not wait for it.
    if job.spec.name.is_some() {
        store(&job.dir);
    }
    // Before a fork, or the supervisor would keep the locks.
    drop((index, ports));

    let launched = xjob_supervisor::launch(home, job, plan, helper, store)
        .inspect_err(|_| retention::remove(home, id).ignore("the job then reads as lost"))
        .context(ErrorKind::Io, || "cannot start a supervisor".into())?;
    // Inside a job, being part of that job is what is meant.
    if launched.supervisor.is_bound && launched.job.spec.parents.is_empty() {
        let message = "the job cannot leave its caller's Windows job object, so it ends if the caller's program closes that; to be sure that it lasts, start it from a terminal";
        hints.push(Hint { kind: HintKind::BoundToCaller, message: message.into() });
    }
    let subscription = Subscription::over(launched.job, Some(launched.connection));
    Ok(Launched {
        subscription,
        relays: launched.relays,
        supervisor: launched.supervisor.pid,
        hints,
    })
}

/// A job with nothing but the settings to go by.
pub(super) fn new_spec(
    caller: &Caller,
    settings: &Settings,
    id: JobId,
    command: String,
    cwd: String,
) -> Result<Spec> {
    Ok(Spec {
        version: FORMAT_VERSION,
        id,
        name: None,
        owner: caller.owner()?,
        project: caller.project()?,
        command,
        cwd,
        started_at: Timestamp::now(),
        parents: caller.parents.clone(),
        split: false,
        stdin: Stdin::Null,
        timeout: Delay::Never,
        grace: settings.grace(),
        stop_signal: None,
        spare: Spare(settings.spare().into()),
        pinned: false,
        expect_quiet: false,
        may_fail: false,
        terminal: None,
        sandbox: None,
        wrapped: false,
        command_hash: None,
        variables_hash: None,
        withheld: Vec::new(),
        after: Vec::new(),
        queue: None,
        ports: Ports::new(),
        own_port: None,
        max_memory: None,
        stack_depth: None,
        remote: None,
    })
}

/// For a job that nobody waits for, with nothing but the settings to go by.
pub(super) fn new_plan(workload: WorkloadPlan, program: Program, settings: &Settings) -> Plan {
    Plan {
        workload,
        program,
        launcher: Launcher::Leaves,
        secrets: Secrets::default(),
        secret_names: SecretNames::default(),
        timeout: None,
        retry: None,
        tie: None,
        wake: Vec::new(),
        fail_on: Vec::new(),
        markers: None,
        checks: Checks::default(),
        silences: Silences {
            quiet_after: settings.quiet_after(),
            stuck_after: settings.stuck_after(),
        },
        forbidden: None,
        encoding: Encoding::UTF_8,
        max_log: settings.max_log(),
        retention: Retention { keep_for: settings.keep_for(), keep_size: settings.keep_size() },
    }
}
