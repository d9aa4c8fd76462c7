//! Starting the command once nothing holds it back, and making ready to start it again.

use super::Supervisor;
use crate::RemotePlan;
use crate::child::LaunchFailure;
use crate::context::Context;
use crate::life::{Cause, Ending, Event, Phase};
use crate::prerequisites::Verdict;
use crate::readiness::OthersPorts;
use crate::record::Record;
use crate::workload::remote::{self, Remote};
use crate::workload::{Started, Workload};
use std::io;
use xjob_common::attempts::AttemptStart;
use xjob_common::control::Reply;
use xjob_common::state::{Activity, Condition, Hindrance, Pending, Status};
use xjob_common::time::Timestamp;
use xjob_sys::tree::Lineage;
use xjob_sys::{Exit, Ignore, Pid};

impl Supervisor {
    /// Call it between two polls, since it changes what the labels of a poll stand for.
    pub(super) fn start_if_due(&mut self) {
        if self.context.phase != Phase::Pending {
            return;
        }
        match self.prerequisites.verdict(&self.context.home, &self.context.job().spec) {
            Verdict::Start => self.start_attempt(),
            Verdict::Wait(hindrance) => self.record_pending(hindrance),
            Verdict::Fail(failure) => self.fail_to_start(failure),
            Verdict::Skip(skip) => {
                self.skip = Some(skip);
                self.apply(Event::Skip);
            }
        }
        if !self.restarters.is_empty() {
            self.context.publish();
            self.answer_restarters(&Reply::Done);
        }
    }

    pub(super) fn answer_restarters(&mut self, reply: &Reply) {
        let clients = &mut self.context.clients;
        self.restarters.drain(..).for_each(|asker| clients.reply(asker, reply.clone()));
    }

    fn record_pending(&mut self, waits_for: Hindrance) {
        let known = self.context.job().status().pending();
        if known.is_none_or(|pending| pending.waits_for != waits_for) {
            let supervisor = Some(Lineage::of_child(Pid::current(), None));
            let log_end = self.context.log.end();
            let state = self.context.change_state();
            state.status = Status::Pending(Pending { waits_for, supervisor, log_end });
            // Even a server may have news now, since it may be skipped.
            (state.process, state.armed) = (None, true);
        }
    }

    pub(super) fn fail_to_start(&mut self, failure: LaunchFailure) {
        let exit = Exit::Code(failure.status);
        self.workload = Workload::Failed(failure);
        self.apply(Event::FailedToStart(exit));
    }

    fn start_attempt(&mut self) {
        let (context, is_first) = (&mut self.context, !std::mem::replace(&mut self.has_run, true));
        if !is_first {
            let exact = context.attempt.capture.exact_end().unwrap_or(context.log.end());
            let start = AttemptStart { text: context.log.end(), exact };
            let state = context.change_state();
            (state.attempt, state.attempt_start) = (state.attempt.next(), start);
            let recorded = start.record(&context.job().dir, context.job().state.attempt);
            recorded.ignore("`xlog --attempt` then says that it cannot tell");
        } else if context.job().is_pending() && context.plan.remote().is_none() {
            context.change_state().began_at = Some(Timestamp::now());
        }
        let spec = &context.job().spec;
        let others_ports =
            OthersPorts::at_start(context.plan.checks.needs_sockets(), spec.is_in_container());
        let Started { workload, outputs, input, lineage, window } =
            match self.workload.start_next(context, &mut self.lent, is_first) {
                Ok(started) => started,
                Err(failure) => return self.fail_to_start(failure),
            };
        // From here the command is running, so nothing may end the supervisor early.
        self.workload = workload;
        if context.plan.retry.is_none() {
            self.lent.close_descriptors();
        }
        let (attempt, root) = (&mut context.attempt, self.workload.root());
        attempt.begin(&context.plan, &context.record.job.spec, outputs, input, others_ports);
        attempt.add_checks(None, context.plan.checks.clone(), root);
        let armed = attempt.is_armed();
        for (asker, checks) in &self.awaited {
            attempt.add_checks(Some(*asker), checks.clone(), root);
        }
        let state = context.change_state();
        // A remote job is pending until its engine has started it.
        if state.remote.is_none() {
            state.status = Status::Running;
        }
        (state.process, state.armed, state.window) = (Some(lineage), armed, window);
        self.apply(Event::Started);
    }

    /// Goes on with a remote job from where an earlier supervisor has left it.
    pub(super) fn resume(&mut self, plan: &RemotePlan) -> io::Result<()> {
        let context = &mut self.context;
        let Started { workload, lineage, .. } = Remote::resume(context, plan)?;
        (self.workload, self.has_run) = (workload, true);
        let Context { attempt, plan, log, record: Record { job, .. }, .. } = context;
        attempt.begin(plan, &job.spec, Vec::new(), None, OthersPorts::at_start(false, false));
        let markers = &mut attempt.capture.markers;
        job.state.met.iter().chain(&job.state.latest).for_each(|met| markers.recall(met));
        let (stream, line) = log.unfinished_line();
        markers.feed(stream, &line, log.end());
        if job.state.met.iter().all(|met| met.condition != Condition::Probe) {
            attempt.add_checks(None, plan.checks.clone(), Pid::current());
        }
        let stopping = job.state.open_placement().and_then(|placement| placement.stopping);
        context.phase = if context.job().is_running() { Phase::Running } else { Phase::Lingering };
        if context.phase == Phase::Lingering {
            context.attempt.disarm_markers();
        }
        let state = context.change_state();
        // A caller that streams the output has missed some of it, and must hand the job off.
        (state.process, state.background) = (Some(lineage), true);
        state.releases += 1;
        stopping.into_iter().for_each(|by| self.apply(Event::Stop(Cause::Stop(by))));
        remote::ending(&mut self.context).into_iter().for_each(|event| self.apply(event));
        Ok(())
    }

    /// None of the attempt's processes is left. What it has shown no longer holds for the job.
    pub(super) fn end_attempt(&mut self, ending: Ending) {
        (self.settling, self.stopping) = (None, None);
        self.take_last_output();
        self.workload = Workload::waiting(None);
        let context = &mut self.context;
        let uptime = context.attempt.end();
        context.events.withdraw(context.job().id());
        let is_restart = ending.cause == Some(Cause::Restart);
        let state = context.change_state();
        (state.met, state.latest, state.urls) = Default::default();
        (state.activity, state.reason, state.probe_status) = (Activity::Active, None, None);
        state.failed_attempts =
            if is_restart { 0 } else { state.failed_attempts.saturating_add(1) };

        let uptime = context.job().spec.expect_quiet.then_some(uptime);
        let Some(retry) = &mut context.plan.retry else { return };
        if is_restart || !self.restarters.is_empty() {
            return retry.start_anew();
        }
        let delay = retry.next_delay(uptime);
        let at =
            delay.duration().map(|delay| u128::from(Timestamp::now().micros()) + delay.as_micros());
        let at = at.and_then(|at| at.try_into().ok()).map(Timestamp::from_micros);
        let hindrance = Hindrance::Retry { at, status: ending.status() };
        self.prerequisites.delay(delay.deadline(), hindrance);
    }
}
