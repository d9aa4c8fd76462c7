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
    pub(super) fn is_working(&self) -> bool {
        matches!(self.command, Command::Running(_) | Command::Hosted) && self.cause.is_none()
    }

    /// A guest's processes are its terminal's to look at, since only an ancestor may.
    fn minds_silence(&self) -> bool {
        let is_expected = match &self.terminal {
            Some(terminal) => {
                !terminal.takes_guest_input()
                    || terminal.guest.iter().any(|guest| guest.expect_quiet)
            }
            None => self.record.job.spec.expect_quiet || self.host.is_some(),
        };
        self.is_working() && !is_expected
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
        let mask = |text: &str| self.capture.log.mask_quote(text);
        self.record.job.state.urls.extend(urls.into_iter().map(|url| url.masked(mask)));
        for met in self.capture.markers.take_met() {
            self.record_met(Met { line: self.capture.log.mask_quote(&met.line), ..met });
        }
        if let Some(met) = self.capture.markers.take_latest() {
            let line = self.capture.log.mask_quote(&met.line);
            (self.record.job.state.latest, self.has_news) = (Some(Met { line, ..met }), true);
        }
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
            self.readiness.push(Readiness::new(
                Some(client),
                checks,
                self.host.as_ref().map_or(Pid::current(), |host| host.supervisor),
            ));
            self.try_checks();
        }
    }

    /// The process groups below the supervisor that are not the command's.
    fn other_groups(&self) -> Vec<Pid> {
        let mut groups: Vec<Pid> =
            self.readiness.iter().filter_map(Readiness::probe_group).collect();
        groups.extend(self.host.iter().flat_map(|host| &host.older_groups));
        groups.extend(self.terminal.iter().flat_map(|terminal| terminal.older_groups()));
        groups
    }

    fn try_checks(&mut self) {
        for position in 0..self.readiness.len() {
            let (probes, urls) = (self.other_groups(), &self.record.job.state.urls);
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
        self.drain();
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
        let is_time = self.minds_silence() && is_due(self.activity.deadline());
        let others = if is_time { self.other_groups() } else { Vec::new() };
        let news = is_time.then(|| self.activity.keep_time(&others)).flatten();
        let (activity, reason) = self.activity.current();
        let reason = reason.map(|reason| self.capture.log.secrets().mask(reason));
        let state = &mut self.record.job.state;
        let shown = match &mut self.terminal {
            Some(terminal) => (&mut terminal.told_activity.0, &mut terminal.told_activity.1),
            None => (&mut state.activity, &mut state.reason),
        };
        if self.host.is_some() || news.is_none() && (*shown.0, &*shown.1) == (activity, &reason) {
            return;
        }
        (*shown.0, *shown.1) = (activity, reason.clone());
        if let Some(terminal) = &self.terminal {
            let told = Reply::Activity { activity, reason, is_news: news.is_some() };
            terminal
                .guest
                .iter()
                .flat_map(|guest| guest.client)
                .for_each(|client| self.clients.reply(client, &told));
        } else {
            news.into_iter()
                .for_each(|news| self.herald.post(&self.record.job, News::Silence(news)));
            self.has_news = true;
        }
    }
}
