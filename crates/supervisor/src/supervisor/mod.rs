//! The supervisor's loop. It turns what it sees into [events](Event), and carries out the
//! [actions](Action) that the table gives for them.

mod attempts;
mod lifetime;
mod requests;

pub use lifetime::{Connections, supervise};

use crate::attempt::Finding;
use crate::capture::Flow;
use crate::clients::{Asker, Call};
use crate::context::Context;
use crate::lent::Lent;
use crate::life::{self, Action, Cause, Ending, Event, Phase};
use crate::prerequisites::{Change, Prerequisites};
use crate::stopping::{Manner, Stopping, Targets};
use crate::workload::{self, Workload, remote};
use std::time::{Duration, Instant};
use xjob_common::Job;
use xjob_common::control::{Checks, Reply, Survivor};
use xjob_common::inbox::News;
use xjob_common::state::{Activity, End, Met, Skip, Status, Stopper, Usage};
use xjob_common::units::Delay;
use xjob_ledger::test_runs;
use xjob_sys::activity::{Doing, doings};
use xjob_sys::inspect::{self, Descriptor};
use xjob_sys::poll::{Poll, Pollable, earliest, is_due};
use xjob_sys::process::{self, ExitWatch, Reaped};
use xjob_sys::signals::Inbox;
use xjob_sys::tree::{Nested, Process};
use xjob_sys::{Exit, Ignore, Pid, Signal, orphans, usage};

/// Children that end just after the command, as in `cmd > >(tee log)`, are not survivors.
const SETTLING: Duration = Duration::from_millis(25);
/// Such a filter gets up to this long, for as long as it is at work.
const LONGEST_SETTLING: Duration = Duration::from_secs(1);
/// A remote job's end waits this long for its engine to forget it.
const LONGEST_CLEAN_UP: Duration = Duration::from_secs(10);

enum Ready {
    Signals,
    TieEnded,
    Workload(workload::Ready),
    Flow(Flow),
    Call(Call),
    Prerequisite(Change),
}

impl From<Change> for Ready {
    fn from(change: Change) -> Self {
        Self::Prerequisite(change)
    }
}

impl From<workload::Ready> for Ready {
    fn from(ready: workload::Ready) -> Self {
        Self::Workload(ready)
    }
}

impl From<Flow> for Ready {
    fn from(flow: Flow) -> Self {
        Self::Flow(flow)
    }
}

impl From<Call> for Ready {
    fn from(call: Call) -> Self {
        Self::Call(call)
    }
}

#[derive(Clone, Copy)]
struct Settling {
    next_look: Instant,
    at_the_latest: Instant,
}

struct Supervisor {
    context: Context,
    workload: Workload,
    prerequisites: Prerequisites,
    lent: Lent,
    signals: Option<Inbox>,
    tie: Option<ExitWatch>,
    settling: Option<Settling>,
    stopping: Option<Stopping>,
    /// The clients that wait for a stop to be over.
    stoppers: Vec<Asker>,
    /// The clients that wait for a restart's new attempt.
    restarters: Vec<Asker>,
    /// The conditions that clients wait for. Each attempt is tried for them anew.
    awaited: Vec<(Asker, Checks)>,
    skip: Option<Skip>,
    has_run: bool,
    /// Its launcher does not stay to report the end, so that is always an event.
    announces_end: bool,
    is_launch_confirmed: bool,
}

/// The loop.
impl Supervisor {
    fn run(&mut self) {
        // A terminal may have said more along with its acceptance.
        if self.workload.runs_elsewhere() {
            self.handle(workload::Ready::Readable.into());
        }
        loop {
            match self.context.phase {
                Phase::Lost => return self.workload.drain(&mut self.context),
                Phase::Over if !self.context.attempt.capture.is_relaying() => return,
                _ => {}
            }
            let log_end = self.context.log.end();
            self.wait().into_iter().for_each(|ready| self.handle(ready));
            self.keep_time();
            self.start_if_due();
            let has_output = self.context.log.end() != log_end;
            self.watch(has_output);
            if self.context.record.has_news {
                self.context.publish();
            } else if has_output {
                self.context.clients.notify_of_output();
            }
            if let Workload::Remote(remote) = &mut self.workload {
                remote.save_bookmark();
            }
            self.confirm_launch();
            // After the end is on record, so that the next job is not seen to run beside this one.
            if !self.context.phase.needs_ticket() {
                self.prerequisites.let_go();
            }
        }
    }

    fn wait(&self) -> Vec<Ready> {
        let (Self { context, workload, .. }, mut poll) = (self, Poll::new());
        self.signals.iter().for_each(|signals| poll.readable(Ready::Signals, signals.source()));
        self.tie.iter().for_each(|tie| poll.readable(Ready::TieEnded, tie.source()));
        workload.enlist(context, &mut poll);
        if context.clients.allow_output_at(context.log.end()) || !context.phase.is_working() {
            context.attempt.capture.enlist(&mut poll);
        }
        context.clients.enlist(&mut poll);
        self.prerequisites.enlist(&mut poll);
        let deadline = earliest([
            context.attempt.deadline(),
            context.attempt.activity.deadline().filter(|_| workload.minds_silence(context)),
            context.record.retry_at,
            workload.deadline(),
            self.prerequisites.deadline(),
            self.settling.map(|settling| settling.next_look),
            self.stopping.as_ref().and_then(Stopping::deadline),
            orphans::next_reap(),
        ]);
        poll.wait(deadline).unwrap_or_default()
    }

    fn handle(&mut self, ready: Ready) {
        let context = &mut self.context;
        match ready {
            Ready::Signals => {
                let signals: Vec<Signal> = self.signals.iter_mut().flat_map(Inbox::take).collect();
                signals.into_iter().for_each(|signal| self.on_signal(signal));
            }
            Ready::TieEnded => {
                self.tie = None;
                self.stop(Cause::Stop(Stopper::Tie), None, None);
            }
            Ready::Workload(ready) => {
                let ran_elsewhere = self.workload.runs_elsewhere();
                self.workload
                    .handle(context, ready)
                    .into_iter()
                    .for_each(|event| self.apply(event));
                // No signal tells of the end of a process that is not a child.
                if ran_elsewhere && !self.workload.runs_elsewhere() {
                    self.reap();
                }
            }
            Ready::Prerequisite(change) => self.prerequisites.handle(change),
            Ready::Flow(flow) => context.attempt.capture.handle(&mut context.log, flow),
            Ready::Call(Call::Connecting) => {
                context.clients.accept();
                // The new client cannot read from the disk what could not be saved.
                context.record.has_news |= context.record.retry_at.is_some();
            }
            Ready::Call(Call::From(client)) => {
                for (asker, request) in context.clients.requests(client) {
                    if let Some(reply) = self.on_request(asker, request) {
                        self.context.clients.reply(asker, reply);
                    }
                }
                if !self.context.clients.is_connected(client) {
                    self.on_departure(client);
                }
            }
        }
    }

    fn keep_time(&mut self) {
        self.context.attempt.capture.keep_time();
        self.context.attempt.others_ports.keep_time();
        self.context.record.has_news |= is_due(self.context.record.retry_at);
        if self.context.attempt.take_timeout() {
            self.stop(Cause::Timeout, None, None);
        }
        if self.context.attempt.is_out_of_memory() {
            // During a grace it would go on growing.
            self.stop(Cause::Stop(Stopper::Memory), Some(Delay::ZERO), None);
        }
        if is_due(orphans::next_reap()) {
            self.reap();
        }
        if let Some(settling) = self.settling.take_if(|it| is_due(Some(it.next_look))) {
            if !is_due(Some(settling.at_the_latest)) && self.is_winding_down() {
                self.settling = Some(Settling { next_look: Instant::now() + SETTLING, ..settling });
            } else {
                self.reap();
                self.apply(Event::Settled);
            }
        }
        let targets = |nested| self.workload.processes(&self.context.job().spec, nested);
        if self.stopping.as_mut().is_some_and(|stopping| stopping.advance(&targets)) {
            self.apply(Event::GaveUp);
        }
        self.workload.keep_time(&mut self.context);
        if let Workload::Remote(remote) = &mut self.workload
            && let Some(reason) = remote.take_overdue(&self.context)
        {
            self.finish_stop(&Reply::Unconfirmed { reason });
            self.release();
        }
    }

    /// Whether the job's end should wait a little longer for what is left of it.
    fn is_winding_down(&self) -> bool {
        match remote::outcome(&self.context) {
            Some(outcome) => outcome.survivors.is_empty(),
            None => self.has_busy_filter(),
        }
    }

    /// Whether some process reads a pipe, and is still working off what the command wrote to it.
    fn has_busy_filter(&self) -> bool {
        let is_busy_filter = |process: &Process| {
            let is_at_work = |doing: &Doing| matches!(doing, Doing::Running | Doing::Writing(_));
            inspect::file_at(process.pid, Descriptor::STDIN).is_some_and(|stdin| !stdin.has_path())
                && doings(process.pid, None).iter().any(is_at_work)
        };
        self.processes(Nested::SupervisorsOnly).to_end.iter().any(is_busy_filter)
    }

    fn processes(&self, nested: Nested) -> Targets {
        self.workload.processes(&self.context.job().spec, nested)
    }
}

/// Events, and the table's actions.
impl Supervisor {
    fn on_signal(&mut self, signal: Signal) {
        let grace = match signal {
            Signal::CHILD => return self.reap(),
            Signal::TERMINATE if self.outlasts_its_supervisor() => {
                return self.apply(Event::Detach);
            }
            Signal::TERMINATE | Signal::INTERRUPT => None,
            Signal::QUIT => Some(Delay::ZERO),
            _ => return,
        };
        // Not even an enclosing job's timeout is a reason to try again.
        self.context.plan.retry = None;
        // An enclosing job that has already passed has no failure of its own to show for its timeout.
        let mut parents = self
            .context
            .job()
            .spec
            .parents
            .iter()
            .flat_map(|&id| Job::load(&self.context.home, id));
        let is_timeout = parents.any(|parent| parent.state.survivors_timed_out);
        self.stop(
            if is_timeout { Cause::Timeout } else { Cause::Stop(Stopper::Signal) },
            grace,
            None,
        );
    }

    /// TERM is how a machine shuts down, and a remote job is to survive that. But it is also how an
    /// enclosing job passes on its stop, unless that job has merely attached to this one.
    fn outlasts_its_supervisor(&self) -> bool {
        let (job, plan) = (self.context.job(), self.context.plan.remote());
        job.state.open_placement().is_some()
            && (job.spec.parents.is_empty() || plan.is_some_and(|plan| plan.earlier.is_some()))
    }

    fn reap(&mut self) {
        loop {
            match process::reap() {
                Reaped::Child(pid, exit) if Some(pid) == self.workload.child() => {
                    self.workload
                        .on_exit(&mut self.context, exit)
                        .into_iter()
                        .for_each(|it| self.apply(it));
                }
                Reaped::Child(pid, exit) => {
                    self.context
                        .attempt
                        .on_child_exit(pid, exit)
                        .into_iter()
                        .for_each(|it| self.on_passed(it));
                }
                Reaped::NoChildren if !self.workload.runs_elsewhere() => {
                    return self.apply(Event::NoProcessLeft);
                }
                Reaped::NoChildren => return,
                Reaped::AllRunning => return self.end_if_only_spared(),
            }
        }
    }

    /// Shared daemons are no reason for the job to go on.
    fn end_if_only_spared(&mut self) {
        let has_command = self.workload.child().is_some() || self.workload.runs_elsewhere();
        if self.context.job().spec.spare.is_empty() || has_command {
            return;
        }
        let Targets { to_end, spared } = self.processes(Nested::Enter);
        if to_end.is_empty() && !spared.is_empty() {
            self.context.change_state().spared =
                Survivor::list(&spared, self.context.log.secrets());
            self.apply(Event::NoProcessLeft);
        }
    }

    fn stop(&mut self, cause: Cause, grace: Option<Delay>, first_signal: Option<Signal>) {
        // The command may have ended by itself a moment ago.
        self.reap();
        // A limit of an attempt that has failed already must not end the next one.
        let is_retried = self.context.plan.retry.is_some() && self.context.phase == Phase::Pending;
        if cause.is_limit() && is_retried {
            return;
        }
        let grace = grace.unwrap_or(self.context.job().spec.grace);
        self.apply_with(Event::Stop(cause), Manner { grace, first_signal });
    }

    fn apply(&mut self, event: Event) {
        self.apply_with(event, Manner { grace: self.context.job().spec.grace, first_signal: None });
    }

    fn apply_with(&mut self, event: Event, manner: Manner) {
        let context = &mut self.context;
        let actions;
        let is_retried =
            |ending| context.plan.retry.is_some_and(|it| it.follows(ending, context.job()));
        (context.phase, actions) = life::next(context.phase, event, is_retried);
        if !context.phase.is_working() {
            context.attempt.stop_checking();
        }
        if let Phase::Restarting(_) = context.phase {
            context.attempt.lift_timeout();
        }
        for action in actions {
            self.act(action, manner);
        }
    }

    fn act(&mut self, action: Action, manner: Manner) {
        match (action, &mut self.stopping) {
            (Action::BeginSettling, _) => {
                let now = Instant::now();
                let is_remote = self.context.job().spec.remote.is_some();
                let longest = if is_remote { LONGEST_CLEAN_UP } else { LONGEST_SETTLING };
                self.settling =
                    Some(Settling { next_look: now + SETTLING, at_the_latest: now + longest });
                self.context.attempt.capture.stop_holding_up();
            }
            (Action::HurryStop, Some(stopping)) => stopping.hurry(manner.grace),
            (Action::StopTheRest, Some(stopping)) => stopping.note_command_ended(),
            // Until now, the stop was its terminal's work.
            (Action::BeginStop | Action::HurryStop | Action::StopTheRest, _) => {
                self.stopping = self.workload.begin_stop(&mut self.context, manner);
            }
            (Action::EndAttempt(ending), _) => self.end_attempt(ending),
            (Action::RecordEnd { ending, has_survivors }, _) => {
                self.record_end(ending, has_survivors)
            }
            (Action::RecordSurvivorsTimedOut, _) => {
                self.context.change_state().survivors_timed_out = true;
                self.context.publish();
            }
            (Action::RecordNoSurvivors, _) => {
                self.take_last_output();
                self.context.log.finish();
                self.context.change_state().has_survivors = false;
                self.context.publish();
            }
            (Action::ReplyStopped, _) => self.finish_stop(&Reply::Stopped),
            (Action::ReplyNotStopped, _) => {
                let remaining = Survivor::list(
                    &self.processes(Nested::Enter).to_end,
                    self.context.log.secrets(),
                );
                self.finish_stop(&Reply::NotStopped { remaining });
            }
        }
    }

    fn finish_stop(&mut self, reply: &Reply) {
        self.stopping = None;
        self.stoppers.drain(..).for_each(|asker| self.context.clients.reply(asker, reply.clone()));
    }

    fn take_last_output(&mut self) {
        self.workload.drain(&mut self.context);
        if let Some(file) = self
            .context
            .plan
            .forbidden
            .as_ref()
            .filter(|file| std::fs::remove_file(file.as_path()).is_ok())
        {
            let said =
                format!("xjob: removed {}, which a sandbox may not leave behind\n", file.display());
            self.context.take_output(said.as_bytes());
        }
    }

    /// Drains the output, writes the state and tells the waiters, in that order.
    fn record_end(&mut self, Ending { exit, cause }: Ending, has_survivors: bool) {
        self.settling = None;
        // No client waits for the stop that a restart has given up on.
        self.stopping.take_if(|_| self.context.phase == Phase::Lingering);
        self.lent.give_back();
        self.take_last_output();
        let context = &mut self.context;
        context.attempt.finish_output();
        context.record_findings();
        context.attempt.disarm_markers();
        if !has_survivors {
            context.log.finish();
        }

        let mut end = End::new(context.now(), exit, context.log.end(), context.log.gap());
        // A remote job's supervisor may learn of a secret only when that is printed.
        let has_none_to_print = context.log.secrets().is_empty() && context.plan.remote().is_none();
        end.has_no_secrets = context.log.has_no_secrets() && (has_none_to_print || !has_survivors);
        end.is_decoded = context.attempt.capture.is_decoding();
        // A terminal's command is no child of this process, and nor is a remote one.
        let spec = &context.job().spec;
        let is_measured = self.has_run && spec.host().is_none() && spec.remote.is_none();
        end.usage = is_measured.then(usage::of_reaped_children).map(|spent| Usage {
            cpu_ms: spent.cpu.as_millis().try_into().unwrap_or(u64::MAX),
            peak_memory_bytes: spent.largest.max(context.attempt.peak_memory),
        });
        self.workload.describe_end(context, &mut end);
        end.stages.retain(|_| matches!(exit, Some(Exit::Code(0 | 1))) && cause.is_none());
        let state = context.change_state();
        (state.activity, state.reason, state.armed) = (Activity::Active, None, false);
        state.background |= self.announces_end;
        state.has_survivors = has_survivors;
        state.status = match cause {
            None if self.skip.is_some() => Status::Skipped(End { skip: self.skip.take(), ..end }),
            None => Status::Exited(end),
            Some(Cause::Restart) => {
                Status::Stopped(End { stopped_by: Some(Stopper::Request), ..end })
            }
            Some(Cause::Timeout) => Status::TimedOut(end),
            Some(Cause::Stop(by)) => Status::Stopped(End { stopped_by: Some(by), ..end }),
        };
        // A call that returns at this end may ask next whether all is green.
        let tests = test_runs::observe(context.job());
        if let Some(end) = context.change_state().status.end_mut() {
            end.tests = tests;
        }
        test_runs::enter(&context.home, context.job())
            .ignore("the failures that it covers stay open");
        context.post(News::Exit);
        context.publish();
        context.attempt.capture.close_relays();
        self.answer_restarters(&Reply::refusal("it has ended"));
    }
}

/// Keeping the state current with what the job does.
impl Supervisor {
    fn watch(&mut self, has_output: bool) {
        if has_output {
            self.context.attempt.on_output()
        } else {
            self.context.attempt.on_silence()
        }
        self.context.record_findings();
        if self.context.phase.is_working() && !self.context.job().is_pending() {
            self.try_checks();
            self.watch_silence();
        }
    }

    fn try_checks(&mut self) {
        let Context { attempt, plan, record, .. } = &mut self.context;
        if attempt.has_checks() {
            let findings = attempt.try_checks(
                &plan.program,
                &record.job.state.urls,
                &self.workload.foreign_groups(),
            );
            findings.into_iter().for_each(|finding| self.on_passed(finding));
        }
        let status = self.context.attempt.probe_status();
        if self.context.job().state.probe_status != status {
            self.context.change_state().probe_status = status;
        }
    }

    fn on_passed(&mut self, (asker, (condition, detail)): Finding) {
        // What the job printed before it was ready belongs in the answer.
        let context = &mut self.context;
        let log_end = context.log.end();
        self.workload.drain(context);
        if context.log.end() != log_end {
            context.attempt.on_output();
        }
        context.record_findings();
        let met = Met::new(condition, detail, context.log.end());
        match asker {
            Some(asker) => {
                context.publish();
                context.clients.reply(asker, Reply::Met(met));
            }
            None => context.record_met(met),
        }
    }

    fn watch_silence(&mut self) {
        let Self { context, workload, .. } = self;
        let mut is_news = false;
        if workload.minds_silence(context) && is_due(context.attempt.activity.deadline()) {
            let others: Vec<Pid> =
                context.attempt.probe_groups().chain(workload.foreign_groups()).collect();
            is_news = context.attempt.activity.keep_time(&others).is_some();
        }
        let (activity, reason) = context.attempt.activity.current();
        let reason = reason.map(|reason| context.log.secrets().mask(reason));
        workload.report_activity(context, activity, reason, is_news);
    }
}
