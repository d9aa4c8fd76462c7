//! A supervisor's answers to its clients.

use super::Supervisor;
use crate::clients::{Asker, ClientId, Role};
use crate::life::{Cause, Event, Phase};
use crate::markers::Wakes;
use crate::workload::remote;
use xjob_common::control::{Reply, Request, Survivor};
use xjob_common::inbox::News;
use xjob_common::job::read_changes;
use xjob_common::sandbox::Method;
use xjob_common::spec::Stdin;
use xjob_common::state::Stopper;
use xjob_sys::tree::Nested;
use xjob_sys::{Pid, Signal};

impl Supervisor {
    /// `None` if no reply is due now.
    pub(super) fn on_request(&mut self, asker: Asker, request: Request) -> Option<Reply> {
        let context = &mut self.context;
        let is_pending = context.phase == Phase::Pending || context.job().is_pending();
        match request {
            Request::WatchOutput => {
                context.clients.watch_output(asker.client);
                return None;
            }
            Request::Pace { until } => {
                context.clients.pace(asker.client, until);
                return None;
            }
            Request::Abandon if context.job().state.open_placement().is_some() => {
                self.apply(Event::Detach)
            }
            Request::Stop { by, grace, first_signal } => {
                self.stoppers.push(asker);
                self.stop(Cause::Stop(by), grace, first_signal);
                return None;
            }
            Request::Inspect => return Some(Reply::Inspection { survivors: self.survivors() }),
            Request::Restart => return self.restart(asker),
            // These would end a command, and are meant to end the job.
            Request::Signal { signal: Signal::TERMINATE | Signal::INTERRUPT | Signal::KILL }
                if is_pending =>
            {
                self.stop(Cause::Stop(Stopper::Request), None, None);
            }
            // No terminal is there yet to turn Ctrl-C into a signal.
            Request::Input { bytes, .. }
                if context.phase == Phase::Pending
                    && context.job().spec.stdin == Stdin::Pty
                    && bytes.contains(&b'\x03') =>
            {
                self.stop(Cause::Stop(Stopper::Interrupt), None, None);
            }
            Request::Signal { .. } | Request::Input { .. } | Request::InputMode if is_pending => {
                return Some(Reply::refusal("it is pending, so it has no process yet"));
            }
            Request::Await { checks } => {
                self.awaited.push((asker, checks.clone()));
                if context.phase.is_working() {
                    context.attempt.add_checks(Some(asker), checks, self.workload.root());
                    self.try_checks();
                }
            }
            Request::Detach if asker.client.role() == Role::Observer => {
                return Some(Reply::refusal("only the call that started the job can hand it off"));
            }
            // The launcher reports the first condition that was met.
            Request::Detach => self.go_to_background(1),
            Request::Release => self.release(),
            Request::Reload => {
                let job = &mut context.record.job;
                match read_changes(&job.dir) {
                    Ok(changes) => changes.apply_to(&mut job.spec),
                    Err(error) => return Some(Reply::refusal(error.message)),
                }
                if job.spec.expect_quiet {
                    context.attempt.capture.markers.repeat(Wakes::Recoveries);
                }
                context.attempt.activity.restart();
                self.watch(false);
                self.context.publish();
            }
            request => return self.workload.on_request(context, asker, request),
        }
        Some(Reply::Done)
    }

    /// Makes every foreground caller hand the job off.
    pub(super) fn release(&mut self) {
        self.context.change_state().releases += 1;
        self.go_to_background(1);
        self.context.publish();
    }

    fn restart(&mut self, asker: Asker) -> Option<Reply> {
        if self.context.job().spec.terminal.is_some() {
            return Some(Reply::refusal("it runs in a named terminal"));
        } else if self.context.plan.remote().is_some_and(|plan| plan.work.is_none()) {
            return Some(Reply::refusal("its values went with its first supervisor"));
        } else if self.lent.has_piped_input && self.context.phase != Phase::Pending {
            return Some(Reply::refusal("its input was piped in, and cannot be read again"));
        }
        match self.context.phase {
            Phase::Pending => return Some(Reply::Done),
            Phase::Running | Phase::Restarting(_) | Phase::Settling(_) => {}
            Phase::Stopping(_) => return Some(Reply::refusal("it is being stopped")),
            _ => return Some(Reply::refusal("it has ended")),
        }
        self.restarters.push(asker);
        self.stop(Cause::Restart, None, None);
        None
    }

    fn survivors(&self) -> Vec<Survivor> {
        let job = self.context.job();
        if let Some(outcome) = remote::outcome(&self.context).filter(|_| !job.is_running()) {
            return outcome.survivors.clone();
        }
        let mut processes = if job.is_running() {
            Vec::new()
        } else {
            self.processes(Nested::SupervisorsOnly).to_end
        };
        match job.spec.sandbox.as_ref().map(|sandbox| sandbox.method) {
            // One process on the host stands for all those inside.
            Some(Method::Container) => {
                let command = "(processes in its container)".to_owned();
                return Vec::from_iter(
                    processes.first().map(|it| Survivor { pid: it.pid, command }),
                );
            }
            // bubblewrap's own first process is the parent of all the others.
            Some(Method::Bubblewrap) => {
                processes.retain(|process| process.parent != Some(Pid::current()))
            }
            Some(Method::Landlock) | None => {}
        }
        Survivor::list(&processes, self.context.log.secrets())
    }

    pub(super) fn on_departure(&mut self, client: ClientId) {
        self.context.attempt.cancel_checks(|asker| asker.is_some_and(|it| it.client == client));
        self.awaited.retain(|(asker, _)| asker.client != client);
        self.workload.on_departure(&mut self.context, client);
        if client.role() == Role::Launcher {
            self.go_to_background(0);
        }
    }

    /// The conditions that were met beyond the first `conditions_told` become events.
    fn go_to_background(&mut self, conditions_told: usize) {
        let context = &mut self.context;
        if self.workload.relays_to_launcher() {
            context.attempt.capture.close_relays();
        }
        context.attempt.lift_foreground_timeout();
        context.plan.timeout.take_if(|timeout| timeout.foreground_only);
        if context.job().is_running() && !context.job().state.background {
            context.change_state().background = true;
            (conditions_told..context.job().state.met.len())
                .for_each(|it| context.post(News::Met(it)));
            context.publish();
        }
    }
}
