//! The order in which a job ends.

use super::{Cause, Command, Supervisor};
use crate::markers::MarkerWatch;
use crate::stages;
use crate::stopping::Stopping;
use std::time::{Duration, Instant};
use xjob_common::control::{Reply, Request, Survivor};
use xjob_common::inbox::News;
use xjob_common::state::{Activity, End, Status};
use xjob_common::terminal::GuestEnd;
use xjob_common::units::Delay;
use xjob_sys::process::{Reaped, reap};
use xjob_sys::tree::Process;
use xjob_sys::{Exit, Signal};

/// Children that end just after the command, as in `cmd > >(tee log)`, are not survivors.
const SETTLING: Duration = Duration::from_millis(25);

impl Supervisor {
    pub(super) fn reap_children(&mut self) {
        while self.has_children {
            match (reap(), self.command) {
                (Reaped::Child(pid, exit), Command::Running(command)) if pid == command => {
                    if !self.restart_shell() {
                        self.drain_for_guest(exit);
                        self.command = Command::Exited {
                            exit: Some(exit),
                            settle_by: Instant::now() + SETTLING,
                        };
                        self.readiness.clear();
                    }
                }
                (Reaped::Child(pid, exit), _) => self.on_other_exit(pid, exit),
                (Reaped::AllRunning, _) | (Reaped::NoChildren, Command::Hosted) => return,
                (Reaped::NoChildren, _) => {
                    self.has_children = false;
                    self.record_end();
                    if std::mem::take(&mut self.record.job.state.has_survivors) {
                        self.drain();
                        self.remove_forbidden();
                        self.capture.log.finish();
                        self.publish();
                    }
                }
            }
        }
        self.finish_stop(&[]);
    }

    pub(super) fn stop(&mut self, cause: Cause, grace: Option<Delay>) {
        // A command that has already ended keeps its own status.
        self.reap_children();
        let grace = grace.unwrap_or(self.record.job.spec.grace);
        if let Some(stopping) = &mut self.stopping {
            stopping.hurry(grace);
        } else if let (Some(host), Command::Hosted) = (&mut self.host, self.command) {
            self.cause.get_or_insert(cause);
            self.readiness.clear();
            host.link.send(&Request::StopGuest { grace });
        } else if let Command::Running(pid) = self.command {
            self.cause = Some(cause);
            self.readiness.clear();
            self.stopping = Some(Stopping::begin(Some(pid), grace));
            // An interactive shell ignores TERM.
            if let Some(shell) = self.shell().filter(|_| self.terminal.is_some()) {
                let _ = shell.signal(Signal::HANG_UP);
            }
        } else if self.has_children {
            self.stopping = Some(Stopping::begin(None, grace));
        }
    }

    /// A terminal's shell has ended, and takes its guest's command with it.
    fn drain_for_guest(&mut self, exit: Exit) {
        if self.terminal.is_some() {
            self.read_tty(true);
            let exit_code = Some(match exit {
                Exit::Code(code) => code,
                Exit::Signal(signal) => signal.shell_status(),
            });
            self.end_guest(GuestEnd {
                exit_code,
                terminal_closed: self.cause.is_some(),
                ..GuestEnd::default()
            });
        }
    }

    fn remove_forbidden(&mut self) {
        if let Some(file) =
            self.forbidden.as_ref().filter(|file| std::fs::remove_file(file).is_ok())
        {
            let said =
                format!("xjob: removed {}, which a sandbox may not leave behind\n", file.display());
            self.capture.take(said.as_bytes());
        }
    }

    pub(super) fn finish_stop(&mut self, remaining: &[Process]) {
        self.stopping = None;
        for client in std::mem::take(&mut self.stoppers) {
            let remaining = Survivor::list(remaining, self.capture.log.secrets());
            self.clients.reply(client, &Reply::Stopped { remaining });
        }
    }

    /// Reap, drain, write the state, tell the waiters: in that order, and only once.
    pub(super) fn record_end(&mut self) {
        let exit = match std::mem::replace(&mut self.command, Command::Recorded) {
            Command::Recorded => return,
            Command::Exited { exit, .. } => exit,
            Command::Running(_) | Command::Hosted => None,
        };
        self.drain();
        self.remove_forbidden();
        self.capture.markers.test_unfinished();
        self.capture.urls.flush();
        self.take_findings();
        self.capture.markers = MarkerWatch::new(None, Vec::new());
        if !self.has_children {
            self.capture.log.finish();
        }
        let mut end = End::now(exit, self.capture.log.end(), self.capture.log.gap());
        if let Some(told) = self.host.take().and_then(|host| host.end) {
            (end.launch_error, end.shell_restarted) = (told.launch_error, told.shell_restarted);
            end.stages = told.stages;
        }
        if self.reports_stages {
            end.stages = stages::collect(&self.record.job.dir);
        }
        end.stages.retain(|_| exit == Some(Exit::Code(0)) && self.cause.is_none());
        let state = &mut self.record.job.state;
        (state.activity, state.reason, state.armed) = (Activity::Active, None, false);
        state.background |= self.announces_end;
        state.has_survivors = self.has_children;
        state.status = match self.cause {
            None => Status::Exited(end),
            Some(Cause::Timeout) => Status::TimedOut(end),
            Some(Cause::Stop(by)) => Status::Stopped(End { stopped_by: Some(by), ..end }),
        };
        self.herald.post(&self.record.job, News::Exit);
        self.publish();
        self.capture.close_relays();
    }
}
