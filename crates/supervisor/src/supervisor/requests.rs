//! Answering clients.

use super::{Cause, Supervisor, own_processes};
use crate::clients::ClientId;
use crate::markers::Wakes;
use xjob_common::control::{Inspection, Reply, Request, Survivor};
use xjob_common::inbox::News;
use xjob_common::job::read_changes;
use xjob_common::sandbox::Method;
use xjob_sys::Pid;
use xjob_sys::tree::signal_groups;

impl Supervisor {
    pub(super) fn on_request(&mut self, client: ClientId, request: Request) {
        let is_guest = self.terminal.as_ref().is_some_and(|terminal| terminal.is_guest(client));
        match request {
            Request::StopGuest { grace } => {
                return if is_guest {
                    self.stop_guest(grace)
                };
            }
            Request::Guest { id, quiet_after, stuck_after, secrets, secret_names } => {
                self.capture.log.keep_secret(&secrets);
                self.terminal
                    .iter_mut()
                    .for_each(|it| it.variables.secret_names.include(secret_names.clone()));
                self.learn_secrets();
                let reply = self.admit(client, id, (quiet_after, stuck_after));
                let reply =
                    reply.unwrap_or_else(|error| Reply::Refused { reason: error.to_string() });
                return self.clients.reply(client, &reply);
            }
            Request::Input { bytes, eof } => {
                let reply = self.on_input(client, bytes, eof);
                return self.clients.reply(client, &reply);
            }
            Request::InputMode => {
                let reads_lines = self.tty.as_ref().is_some_and(|tty| tty.pty.reads_lines());
                return self.clients.reply(client, &Reply::InputMode { reads_lines });
            }
            Request::View { size } => return self.on_view(client, Some(size)),
            Request::WatchOutput => return self.clients.watch_output(client),
            Request::Stop { by, grace } => {
                self.stoppers.push(client);
                return self.stop(Cause::Stop(by), grace);
            }
            Request::Inspect => {
                let has_ended = !self.record.job.is_running();
                let survivors = if has_ended { self.survivors() } else { Vec::new() };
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
                if job.spec.expect_quiet {
                    self.capture.markers.repeat(Wakes::Recoveries);
                }
                self.activity.restart();
                self.watch(false);
                self.publish();
            }
            Request::Signal { signal } => match (self.shell(), &mut self.host, &self.terminal) {
                (_, Some(host), _) => host.link.send(&Request::Signal { signal }),
                (Some(shell), _, Some(terminal)) if is_guest => {
                    terminal
                        .command_processes(shell)
                        .iter()
                        .for_each(|process| process.signal(signal));
                }
                _ => signal_groups(
                    own_processes().iter().filter(|process| {
                        !process.is_supervisor || self.record.job.spec.is_in_container()
                    }),
                    signal,
                ),
            },
        }
        self.clients.reply(client, &Reply::Done);
    }

    /// bubblewrap's own process stays for as long as any other does. In a container, one process
    /// on the host stands for them all.
    fn survivors(&self) -> Vec<Survivor> {
        let mut processes = own_processes();
        match self.record.job.spec.sandbox.as_ref().map(|sandbox| sandbox.method) {
            // Only their stand-in can be seen from here.
            Some(Method::Container) => {
                let stand_in = processes.first().map(|process| process.pid);
                let command = "(processes in its container)".to_owned();
                return Vec::from_iter(stand_in.map(|pid| Survivor { pid, command }));
            }
            // bubblewrap's own first process is the parent of all the others.
            Some(Method::Bubblewrap) => {
                processes.retain(|process| process.parent != Some(Pid::current()));
            }
            Some(Method::Landlock) | None => {}
        }
        Survivor::list(&processes, self.capture.log.secrets())
    }

    pub(super) fn on_departure(&mut self, client: ClientId) {
        self.readiness.retain(|readiness| readiness.asker != Some(client));
        self.on_view(client, None);
        if let Some(terminal) = self.terminal.as_mut().filter(|terminal| terminal.is_guest(client))
        {
            // Its job is lost, and nothing else would free the terminal.
            terminal.guest.iter_mut().for_each(|guest| guest.client = None);
            self.stop_guest(self.record.job.spec.grace);
        }
        if client == ClientId::LAUNCHER {
            self.go_to_background(0);
        }
    }

    fn go_to_background(&mut self, conditions_told: usize) {
        // A terminal's relay is its guest's.
        if self.terminal.is_none() {
            self.capture.close_relays();
        }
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
