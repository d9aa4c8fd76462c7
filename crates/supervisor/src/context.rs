//! What the loop and every workload share, and the ways in which they change the job's record.

use crate::Plan;
use crate::attempt::Attempt;
use crate::clients::Clients;
use crate::events::EventSender;
use crate::life::Phase;
use crate::record::Record;
use xjob_common::inbox::News;
use xjob_common::log::LogWriter;
use xjob_common::state::{Activity, Met, State};
use xjob_common::time::Moment;
use xjob_common::{Home, Job};

pub struct Context {
    pub home: Home,
    pub phase: Phase,
    pub record: Record,
    pub log: LogWriter,
    pub clients: Clients,
    pub events: EventSender,
    pub attempt: Attempt,
    pub plan: Plan,
}

impl Context {
    pub fn job(&self) -> &Job {
        &self.record.job
    }

    pub fn now(&self) -> Moment {
        self.home.now(self.job().id())
    }

    /// The change is saved at the end of this turn of the loop.
    pub fn change_state(&mut self) -> &mut State {
        self.record.has_news = true;
        &mut self.record.job.state
    }

    /// Saves the state now, and tells the clients.
    pub fn publish(&mut self) {
        self.record.save();
        // An end is sent whole, so that it arrives even if the job's folder has gone.
        if self.record.has_ever_failed || !self.job().is_running() {
            self.clients.send_state(&self.record.job.state);
        } else {
            self.clients.notify_all();
        }
        self.events.send();
    }

    pub fn post(&mut self, news: News) {
        self.events.post(&self.record.job, news);
    }

    /// For output that did not come through the attempt's own pipes.
    pub fn take_output(&mut self, bytes: &[u8]) {
        self.attempt.capture.take(&mut self.log, bytes);
    }

    /// Records what the output has shown since the last call: URLs, and markers that matched.
    pub fn record_findings(&mut self) {
        // Another machine's loopback is out of reach from here.
        let is_local = self.job().spec.remote.is_none();
        for url in self.attempt.capture.urls.take().into_iter().filter(|_| is_local) {
            let url = url.masked(|text: &str| self.log.mask_quote(text));
            self.change_state().urls.push(url);
        }
        let markers = &mut self.attempt.capture.markers;
        let (first, latest) = (markers.take_met(), markers.take_latest());
        for met in first {
            self.record_met(self.masked(met));
        }
        if let Some(met) = latest {
            self.change_state().latest = Some(self.masked(met).dated(self.now()));
        }
    }

    fn masked(&self, met: Met) -> Met {
        Met { line: self.log.mask_quote(&met.line), ..met }
    }

    /// For a condition that the job was started with.
    pub fn record_met(&mut self, met: Met) {
        let (met, armed) = (met.dated(self.now()), self.attempt.is_armed());
        let state = self.change_state();
        let position = state.met.len();
        state.met.push(met);
        state.armed = armed;
        self.post(News::Met(position));
    }

    /// With `is_news`, the owner gets an event too.
    pub fn record_activity(&mut self, activity: Activity, reason: Option<String>, is_news: bool) {
        let state = &self.job().state;
        if is_news || (state.activity, &state.reason) != (activity, &reason) {
            let state = self.change_state();
            (state.activity, state.reason) = (activity, reason);
        }
        if is_news {
            self.post(News::Silence(activity));
            let state = &mut self.record.job.state;
            state.silence_event = self.events.latest_unsent().or(state.silence_event);
        }
    }
}
