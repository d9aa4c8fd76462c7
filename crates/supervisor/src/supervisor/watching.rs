//! Keeping the state current with what the job does: conditions met, URLs printed, silences.

use super::{Command, Supervisor};
use crate::clients::ClientId;
use crate::readiness::{Passed, Readiness};
use std::time::{Duration, Instant};
use xjob_common::control::{Checks, Reply};
use xjob_common::inbox::News;
use xjob_common::state::Met;
use xjob_sys::poll::{earliest, is_due};
use xjob_sys::{Exit, Pid};

const UNFINISHED_URL_SILENCE: Duration = Duration::from_millis(20);

impl Supervisor {
    /// The command runs, and nobody has asked it to end.
    fn is_working(&self) -> bool {
        matches!(self.command, Command::Running(_)) && self.stopping.is_none()
    }

    fn minds_silence(&self) -> bool {
        self.is_working() && !self.record.job.spec.expect_quiet
    }

    pub(super) fn next_watch(&self) -> Option<Instant> {
        let silence = self.activity.deadline().filter(|_| self.minds_silence());
        earliest(
            self.readiness.iter().map(Readiness::deadline).chain([silence, self.flush_urls_at]),
        )
    }

    pub(super) fn watch(&mut self, has_output: bool) {
        if has_output {
            self.on_output();
        } else if self.flush_urls_at.take_if(|at| is_due(Some(*at))).is_some() {
            self.capture.urls.flush();
        }
        self.take_findings();
        if self.is_working() {
            self.try_checks();
            self.mind_silence();
        }
    }

    fn on_output(&mut self) {
        self.activity.restart();
        self.readiness.iter_mut().for_each(Readiness::on_output);
        let is_unfinished = self.capture.urls.has_unfinished();
        self.flush_urls_at = is_unfinished.then(|| Instant::now() + UNFINISHED_URL_SILENCE);
    }

    /// What the output has shown since the last call.
    pub(super) fn take_findings(&mut self) {
        let urls = self.capture.urls.take();
        self.has_news |= !urls.is_empty();
        self.record.job.state.urls.extend(urls);
        self.capture.markers.take_met().into_iter().for_each(|met| self.record_met(met));
    }

    fn record_met(&mut self, met: Met) {
        let is_unmet = |readiness: &Readiness| readiness.asker.is_none() && !readiness.is_over();
        let state = &mut self.record.job.state;
        state.armed = self.capture.markers.is_armed() || self.readiness.iter().any(is_unmet);
        state.met.push(met);
        let position = state.met.len() - 1;
        self.herald.post(&self.record.job, News::Met(position));
        self.has_news = true;
    }

    pub(super) fn await_for(&mut self, client: ClientId, checks: Checks) {
        if self.is_working() {
            self.readiness.push(Readiness::new(Some(client), checks));
            self.try_checks();
        }
    }

    fn probe_groups(&self) -> Vec<Pid> {
        self.readiness.iter().filter_map(Readiness::probe_group).collect()
    }

    fn try_checks(&mut self) {
        for position in 0..self.readiness.len() {
            let (probes, urls) = (self.probe_groups(), &self.record.job.state.urls);
            for passed in self.readiness[position].advance(&self.program, urls, &probes) {
                self.on_passed(position, passed);
            }
        }
        self.readiness.retain(|readiness| !readiness.is_over());
        let status = self.readiness.iter().find_map(|readiness| readiness.probe_status);
        self.has_news |=
            std::mem::replace(&mut self.record.job.state.probe_status, status) != status;
    }

    /// A child that is not the command is an orphan, or a probe.
    pub(super) fn on_other_exit(&mut self, pid: Pid, exit: Exit) {
        for position in 0..self.readiness.len() {
            if let Some(passed) = self.readiness[position].on_exit(pid, exit) {
                self.on_passed(position, passed);
            }
        }
    }

    fn on_passed(&mut self, position: usize, (condition, detail): Passed) {
        // What the job printed before it was ready belongs in the answer.
        let log_end = self.capture.log.end();
        self.capture.drain();
        if self.capture.log.end() != log_end {
            self.on_output();
        }
        self.take_findings();
        let met = Met::now(condition, detail, self.capture.log.end());
        match self.readiness[position].asker {
            Some(client) => {
                self.publish();
                self.clients.reply(client, &Reply::Met(met));
            }
            None => self.record_met(met),
        }
    }

    fn mind_silence(&mut self) {
        if self.minds_silence() && is_due(self.activity.deadline()) {
            let probes = self.probe_groups();
            if let Some(activity) = self.activity.keep_time(&probes) {
                self.herald.post(&self.record.job, News::Silence(activity));
                self.has_news = true;
            }
        }
        let (activity, reason) = self.activity.current();
        let state = &mut self.record.job.state;
        if (state.activity, state.reason.as_deref()) != (activity, reason) {
            (state.activity, state.reason) = (activity, reason.map(String::from));
            self.has_news = true;
        }
    }
}
