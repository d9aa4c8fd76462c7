//! The one route by which a command is let through: judged, then reviewed or asked about, and logged.

pub mod decisions;
pub mod remembered;
pub mod requests;
mod reviewer;
mod screening;

pub use reviewer::Opinion;
pub use screening::{Runner, Screened};

use crate::audience;
use crate::caller::Caller;
use crate::sandbox::Demand;
use decisions::{Decider, Logged};
use remembered::Scope;
use requests::{Question, RequestId, Standing};
use std::path::{Path, PathBuf};
use xjob_common::Job;
use xjob_common::git::Repository;
use xjob_common::sandbox::SandboxRequest;
use xjob_common::units::Delay;
use xjob_common::{Error, ErrorKind, Result};
use xjob_policy::{
    Analysis, Call, Decision, HarnessRule, Mode, Places, Policy, Rule, Rules, Verdict, objection,
};
use xjob_sandbox::CREDENTIALS;
use xjob_sandbox::os::Os;
use xjob_settings::{Settings, user_file};
use xjob_sys::poll::{Poll, Pollable, is_due};
use xjob_text::Secrets;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Once,
    Remember(Scope),
    No,
}

/// What a call adds to the settings, and how it can get an answer.
#[derive(Clone, Copy, Default)]
pub struct Asking {
    pub mode: Option<Mode>,
    /// How long to wait for `xgate approve`.
    pub wait: Option<Delay>,
    pub person: Option<&'static dyn Person>,
}

/// Someone who can be asked whether a command may run.
pub trait Person {
    /// `None` if there is nobody to answer after all.
    fn ask(&self, question: &Question) -> Option<Answer>;
}

/// The policy in force for one caller.
pub struct Gate<'a> {
    caller: &'a Caller,
    settings: &'a Settings,
    /// The mode given with `--mode`, if any.
    mode: Option<Mode>,
    policy: Policy,
    places: Option<Places>,
    reach: Option<Vec<PathBuf>>,
}

pub struct Judged {
    pub analysis: Analysis,
    pub verdict: Verdict,
    by: Decider,
    secrets: Secrets,
}

impl<'a> Gate<'a> {
    pub fn new(caller: &'a Caller, settings: &'a Settings, mode: Option<Mode>) -> Result<Self> {
        Self::within(
            caller,
            settings,
            mode,
            Demand { request: &SandboxRequest::default(), settings }.reach(),
        )
    }

    /// `reach` is what a sandbox adds to the project, if the command will run in one.
    fn within(
        caller: &'a Caller,
        settings: &'a Settings,
        mode: Option<Mode>,
        reach: Option<Vec<PathBuf>>,
    ) -> Result<Self> {
        let modes = settings.modes().chain(mode).collect();
        let rules = Rules { allow: Vec::new(), deny: settings.deny().collect() };
        let mut policy = Policy { modes, rules, is_sandboxed: reach.is_some() };
        let needs_places = policy.judges_paths() || !caller.harness_rules.is_empty();
        let mut places = needs_places.then(|| places(caller, settings)).transpose()?;
        places.iter_mut().for_each(|places| places.allowed.extend(reach.iter().flatten().cloned()));
        if !policy.is_idle() {
            policy.rules.allow = settings.allow().map(Rule::Prefix).collect();
        }
        if policy.judges_paths() {
            policy
                .rules
                .allow
                .extend(remembered::in_force(caller)?.into_iter().map(|kept| kept.rule));
        }
        Ok(Self { caller, settings, mode, policy, places, reach })
    }

    fn judge(&self, call: &Call) -> Judged {
        let analysis = Analysis::of(call, self.places.as_ref());
        let mut verdict = self.policy.judge(&analysis);
        if verdict.must_be_contained && Os::find(&self.caller.home, self.settings, None).is_err() {
            verdict.decision = Decision::Deny;
            verdict.reason =
                "explore mode runs this only in a sandbox, and none works here; see `xjob doctor`"
                    .into();
        }
        if let Some((decision, reason)) = objection(&self.caller.harness_rules, &analysis)
            && decision >= verdict.decision
        {
            // Only a person can make an exception to it, and only for one run.
            verdict = Verdict {
                decision,
                reason,
                rule: None,
                remember: None,
                is_reviewable: false,
                ..verdict
            };
        }
        let mut judged =
            Judged { analysis, verdict, by: Decider::Policy, secrets: self.secrets_of(call) };
        judged.mask_secrets(call);
        judged
    }

    fn secrets_of(&self, call: &Call) -> Secrets {
        let variables: Vec<_> =
            call.variables.iter().map(|(name, value)| (name.into(), value.into())).collect();
        let text = call.texts().collect::<Vec<_>>().join("\n");
        self.settings.secret_names(&call.secret_names).of_call(&variables, &text)
    }

    fn question(&self, call: &Call, judged: &Judged) -> Result<Question> {
        Question::about(self.caller, call, &judged.verdict, &judged.secrets)
    }

    fn review(&self, call: &Call, judged: &mut Judged) -> Result<()> {
        if judged.verdict.decision == Decision::Ask && judged.verdict.is_reviewable {
            let question = self.question(call, judged)?;
            if let Some(opinion) = reviewer::consult(self.settings, &question, &judged.analysis) {
                (judged.verdict.decision, judged.verdict.reason) =
                    (opinion.decision, opinion.reason);
                judged.by = Decider::Reviewer;
            }
        }
        Ok(())
    }

    /// Judges, and consults the reviewer. It asks nobody and logs nothing.
    pub fn check(&self, call: &Call) -> Result<Judged> {
        let mut judged = self.judge(call);
        self.review(call, &mut judged)?;
        Ok(judged)
    }

    fn log(&self, call: &Call, judged: &Judged, request: Option<RequestId>) -> Result<()> {
        if self.policy.judges_paths() || judged.verdict.decision != Decision::Allow {
            let question = self.question(call, judged)?;
            let (decision, rule) = (judged.verdict.decision, judged.verdict.rule.as_deref());
            Logged::now(&question, decision, judged.by, rule, request).append(&self.caller.home);
        }
        Ok(())
    }
}

impl Judged {
    /// A verdict quotes the command, and goes to logs, requests and reviewers.
    fn mask_secrets(&mut self, call: &Call) {
        let Self { secrets, verdict, analysis, .. } = self;
        let found: Vec<&[u8]> =
            call.texts().flat_map(|text| secrets.found_in(text.as_bytes())).collect();
        if found.is_empty() {
            return;
        }
        // A model must not vouch for shell syntax that it was not shown.
        let is_syntax = |byte: &u8| byte.is_ascii_whitespace() || b";&|<>()$`".contains(byte);
        verdict.is_reviewable &= !found.iter().any(|value| value.iter().any(is_syntax));
        verdict.remember.take_if(|rule| secrets.mask(&rule.to_string()) != rule.to_string());
        let texts = analysis
            .parts
            .iter_mut()
            .flat_map(|part| [Some(&mut part.command), part.reason.as_mut()]);
        for text in texts.chain([Some(&mut verdict.reason), verdict.rule.as_mut()]).flatten() {
            *text = secrets.mask_clipped(text);
        }
    }

    fn answered(&mut self, by: Decider, is_approved: bool) {
        self.by = by;
        (self.verdict.decision, self.verdict.reason) = match is_approved {
            true => (Decision::Allow, "it was approved".into()),
            false if by == Decider::Prompt => (Decision::Deny, "the answer was no".into()),
            false => (Decision::Deny, "its request was rejected".into()),
        };
    }
}

/// For a call that acts through a job that is running already, and so in that job's sandbox.
pub(crate) fn admit_into(
    caller: &Caller,
    settings: &Settings,
    asking: Asking,
    job: &Job,
    call: impl FnOnce() -> Call,
) -> Result<()> {
    let must_freeze = settings.modes().chain(asking.mode).any(|mode| mode == Mode::Explore);
    let demand = Demand { request: &SandboxRequest::default(), settings };
    if !demand.is_met_by(job.spec.sandbox.as_ref(), must_freeze) {
        let message = format!(
            "not run, since job {} is not in the sandbox that the settings or the mode ask for",
            job.id()
        );
        return Err(Error::new(ErrorKind::Denied, message));
    }
    let reach = job
        .spec
        .sandbox
        .as_ref()
        .map(|sandbox| sandbox.mounts.iter().map(|mount| mount.path.clone()).collect());
    admit(caller, settings, asking, reach, call).map(drop)
}

/// Returns only if the call may run, with whether it must be contained. `reach` is what its
/// sandbox, if it has one, adds to the project. `call` is not built unless it could be refused.
pub(crate) fn admit(
    caller: &Caller,
    settings: &Settings,
    asking: Asking,
    reach: Option<Vec<PathBuf>>,
    call: impl FnOnce() -> Call,
) -> Result<bool> {
    admit_keeping(caller, settings, asking, reach, None, call)
}

/// The same. With `approvals`, one that lets the call through is added there, and not used up.
pub(crate) fn admit_keeping(
    caller: &Caller,
    settings: &Settings,
    asking: Asking,
    reach: Option<Vec<PathBuf>>,
    approvals: Option<&mut Vec<Question>>,
    call: impl FnOnce() -> Call,
) -> Result<bool> {
    let gate = Gate::within(caller, settings, asking.mode, reach)?;
    if gate.policy.is_idle() && caller.harness_rules.is_empty() {
        return Ok(false);
    }
    let call = call();
    let mut judged = gate.judge(&call);
    let request = match judged.verdict.decision {
        Decision::Ask => ask(&gate, asking, &call, &mut judged, approvals)?,
        Decision::Allow | Decision::Deny => None,
    };
    gate.log(&call, &judged, request)?;
    let reason = &judged.verdict.reason;
    match (judged.verdict.decision, request) {
        (Decision::Allow, _) => Ok(judged.verdict.must_be_contained),
        (Decision::Ask, Some(id)) => {
            let message = format!(
                "not run, since it needs approval: {reason}; ask the user to run `xgate approve {id}`, then repeat the call"
            );
            Err(Error {
                request: Some(id.to_string()),
                ..Error::new(ErrorKind::NeedsApproval, message)
            })
        }
        _ => Err(Error::new(ErrorKind::Denied, format!("not run, since it is denied: {reason}"))),
    }
}

/// Changes the verdict if it gets an answer. Returns the request that was made or answered.
fn ask(
    gate: &Gate,
    asking: Asking,
    call: &Call,
    judged: &mut Judged,
    approvals: Option<&mut Vec<Question>>,
) -> Result<Option<RequestId>> {
    let (caller, home) = (gate.caller, &gate.caller.home);
    let mut question = gate.question(call, judged)?.keyed(home)?;
    if let Some(approvals) = approvals
        && let Some(id) = requests::approval(home, &question)
    {
        judged.answered(Decider::Approval, true);
        approvals.push(question);
        return Ok(Some(id));
    } else if let Some((id, is_approved)) = requests::take_answer(home, &question)? {
        judged.answered(Decider::Approval, is_approved);
        return Ok(Some(id));
    }
    gate.review(call, judged)?;
    if judged.verdict.decision != Decision::Ask {
        return requests::withdraw(home, &question).map(|()| None);
    }
    question.reason.clone_from(&judged.verdict.reason);
    // An agent on a pty, or whoever started a job, could type the answer.
    let is_persons = || !caller.is_in_a_job() && audience::agent_variable().is_none();
    let person = asking.person.filter(|_| asking.wait.is_none() && is_persons());
    if let Some(answer) = person.and_then(|person| person.ask(&question)) {
        if let (Answer::Remember(scope), Some(rule)) = (answer, &question.remember) {
            remembered::add(home, rule.clone(), scope.of(&question.owner))?;
        }
        requests::withdraw(home, &question)?;
        judged.answered(Decider::Prompt, answer != Answer::No);
        return Ok(None);
    }
    let deadline = asking.wait.unwrap_or(Delay::ZERO).deadline();
    loop {
        let bell = requests::listen(home)?;
        // It may have been remembered meanwhile.
        let anew =
            Gate::within(caller, gate.settings, asking.mode, gate.reach.clone())?.judge(call);
        if anew.verdict.decision != Decision::Ask {
            *judged = anew;
            return requests::withdraw(home, &question).map(|()| None);
        }
        match requests::open(home, &question)? {
            Standing::Answered(id, is_approved) => {
                judged.answered(Decider::Approval, is_approved);
                return Ok(Some(id));
            }
            Standing::Open(id) if is_due(deadline) => return Ok(Some(id)),
            Standing::Open(_) => {}
        }
        let mut poll = Poll::new();
        poll.readable((), bell.source());
        poll.wait(deadline)?;
    }
}

/// What a harness's own rules would say of a command, if the harness could see it.
pub fn harness_objection(
    caller: &Caller,
    settings: &Settings,
    rules: &[HarnessRule],
    call: &Call,
) -> Result<Option<(Decision, String)>> {
    if rules.is_empty() {
        return Ok(None);
    }
    Ok(objection(rules, &Analysis::of(call, Some(&places(caller, settings)?))))
}

fn places(caller: &Caller, settings: &Settings) -> Result<Places> {
    let (project, home) = (caller.project_root()?.to_owned(), xjob_sys::user::home());
    let mut private = vec![caller.home.path().to_owned()];
    private.extend(user_file().and_then(|file| std::path::absolute(file).ok()));
    private.extend(home.iter().flat_map(|home| CREDENTIALS.map(|name| home.join(name))));
    let allowed = settings.allow_paths().iter().map(Path::new).filter_map(|path| {
        match path.strip_prefix("~") {
            Ok(rest) => Some(home.as_ref()?.join(rest)),
            Err(_) => Some(project.join(path)),
        }
    });
    Ok(Places {
        folder: caller.folder()?.to_owned(),
        allowed: allowed.collect(),
        worktrees: Repository::at(&project).map_or(Vec::new(), |it| it.worktrees()),
        shared: Some(caller.home.shared()),
        project,
        home,
        private,
    })
}

/// Only a person may approve, and a job is not one.
fn refuse_in_a_job(caller: &Caller) -> Result<()> {
    let message = "approvals cannot be given from inside a job; run this in a terminal of your own";
    if caller.is_in_a_job() { Err(Error::new(ErrorKind::Denied, message)) } else { Ok(()) }
}
