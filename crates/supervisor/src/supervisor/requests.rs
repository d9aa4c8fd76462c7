//! Answering clients.

use super::{Cause, Supervisor, own_processes};
use crate::clients::ClientId;
use xjob_common::control::{Inspection, Reply, Request, Survivor};
use xjob_common::inbox::News;
use xjob_common::job::read_changes;
use xjob_sys::tree::signal_groups;

impl Supervisor {
    pub(super) fn on_request(&mut self, client: ClientId, request: Request) {
        match request {
            Request::WatchOutput => return self.clients.watch_output(client),
            Request::Stop { by, grace } => {
                self.stoppers.push(client);
                return self.stop(Cause::Stop(by), grace);
            }
            Request::Inspect => {
                let has_ended = !self.record.job.is_running();
                let survivors =
                    if has_ended { Survivor::list(&own_processes()) } else { Vec::new() };
                return self.clients.reply(client, &Reply::Inspection(Inspection { survivors }));
            }
            Request::Await { checks } => self.await_for(client, checks),
            // The launcher reports the first condition that was met.
            Request::Detach => self.go_to_background(1),
            Request::Release => {
                self.record.job.state.releases += 1;
                self.go_to_background(1);
                self.publish();
            }
            Request::Reload => {
                let job = &mut self.record.job;
                read_changes(&job.dir).unwrap_or_default().apply_to(&mut job.spec);
                self.activity.restart();
                self.watch(false);
                self.publish();
            }
            Request::Signal { signal } => {
                let processes = own_processes();
                signal_groups(processes.iter().filter(|process| !process.is_supervisor), signal);
            }
        }
        self.clients.reply(client, &Reply::Done);
    }

    pub(super) fn on_departure(&mut self, client: ClientId) {
        self.readiness.retain(|readiness| readiness.asker != Some(client));
        if client == ClientId::LAUNCHER {
            self.go_to_background(0);
        }
    }

    fn go_to_background(&mut self, conditions_told: usize) {
        self.capture.close_relays();
        if self.timeout_is_foreground_only {
            self.timeout_at = None;
        }
        if self.record.job.is_running() && !self.record.job.state.background {
            self.record.job.state.background = true;
            for position in conditions_told..self.record.job.state.met.len() {
                self.herald.post(&self.record.job, News::Met(position));
            }
            self.publish();
        }
    }
}
