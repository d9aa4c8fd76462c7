//! The usual workload: a child of the supervisor, on pipes or on a pseudo-terminal.

use super::{Ready, Started, Workload, open_tty, signal_children, view};
use crate::child::{self, LaunchFailure};
use crate::clients::{Asker, ClientId};
use crate::context::Context;
use crate::input::{InputQueue, Undelivered};
use crate::life::{Cause, Event};
use crate::spool::Spool;
use crate::tty::{READS_A_TURN, Tty};
use crate::{ProcessPlan, Program, stages};
use std::fs::File;
use xjob_common::Job;
use xjob_common::control::{Reply, Request};
use xjob_common::error::cause;
use xjob_common::spec::Stdin;
use xjob_common::state::Stopper;
use xjob_sys::activity::Input;
use xjob_sys::poll::{Poll, Pollable};
use xjob_sys::tree::Lineage;
use xjob_sys::{Pid, descriptors};

pub struct Process {
    pub child: Option<Pid>,
    feed: Feed,
    reports_stages: bool,
}

/// How the supervisor supplies the command's input.
enum Feed {
    /// The command has its caller's own stdin, or none.
    Nothing,
    /// Clients send it.
    Pipe(InputQueue),
    Spool(Spool),
    Tty(Tty),
}

impl Process {
    /// One that has yet to start. Its piped input is taken in meanwhile.
    pub fn waiting(spool: Option<Spool>) -> Self {
        Self { child: None, feed: spool.map_or(Feed::Nothing, Feed::Spool), reports_stages: false }
    }

    /// `lent` is the stdin that the job has from its caller.
    pub fn start(
        &mut self,
        job: &Job,
        program: &Program,
        plan: &ProcessPlan,
        lent: Option<File>,
    ) -> Result<Started, LaunchFailure> {
        let spec = &job.spec;
        let extra =
            plan.stage_report.map_or(Vec::new(), |how| stages::prepare(&job.dir, program, how));
        let tty = plan.window.map(open_tty).transpose()?;
        let stdin = match (&tty, &lent, spec.stdin) {
            (Some(tty), ..) => child::Stdin::Pty(&tty.pty),
            (_, Some(file), _) => child::Stdin::Lent(file),
            (.., Stdin::Open) => child::Stdin::Pipe,
            (.., Stdin::Inherited | Stdin::Null | Stdin::Pty) => child::Stdin::Null,
        };
        let child = child::start(spec, program, &extra, stdin)?;

        let input = match stdin {
            // An engine's client always reads its stdin, whatever the command does.
            _ if spec.is_in_container() => None,
            child::Stdin::Pty(pty) => pty.input(),
            child::Stdin::Lent(file) => Input::of(file),
            child::Stdin::Pipe | child::Stdin::Null => child.input.as_ref().and_then(Input::of),
        };
        let lineage = Lineage {
            has_own_session: tty.is_some() || spec.is_in_container(),
            ..Lineage::of_child(child.pid, child.outputs.first().and_then(descriptors::inode))
        };
        let feed = match (tty, child.input) {
            (Some(tty), _) => Feed::Tty(tty),
            (None, Some(pipe)) => Feed::Pipe(InputQueue::new(pipe)),
            (None, None) => std::mem::replace(&mut self.feed, Feed::Nothing),
        };
        let process =
            Self { child: Some(child.pid), feed, reports_stages: plan.stage_report.is_some() };
        let workload = Workload::Process(process.into());
        Ok(Started { workload, outputs: child.outputs, input, lineage, window: plan.window })
    }

    pub fn enlist<'a, Label: From<Ready>>(&'a self, context: &Context, poll: &mut Poll<'a, Label>) {
        match &self.feed {
            Feed::Nothing => {}
            Feed::Pipe(queue) => queue.enlist(poll, Ready::Writable.into()),
            Feed::Spool(spool) => {
                let labels = [Ready::Producer, Ready::Writable].map(Into::into);
                spool.enlist(poll, context.job().state.background, labels);
            }
            Feed::Tty(tty) => {
                tty.input.enlist(poll, Ready::Writable.into());
                if !context.attempt.capture.is_held_up() {
                    poll.readable(Ready::Readable.into(), tty.pty.source());
                }
            }
        }
    }

    pub fn handle(&mut self, context: &mut Context, ready: Ready) -> Option<Event> {
        match (&mut self.feed, ready) {
            (Feed::Spool(spool), _) => {
                let passed =
                    if matches!(ready, Ready::Producer) { spool.read() } else { spool.pass_on() };
                let error = passed.err()?;
                spool.abandon();
                let said = format!(
                    "xjob: stopping the job, since some of its input is lost: {}\n",
                    cause(&error)
                );
                context.take_output(said.as_bytes());
                return Some(Event::Stop(Cause::Stop(Stopper::Interrupt)));
            }
            (Feed::Pipe(queue) | Feed::Tty(Tty { input: queue, .. }), Ready::Writable) => {
                queue.flush()
            }
            _ => self.read_tty(context, false),
        }
        None
    }

    /// With `to_the_end`, a slow reader is no reason to stop.
    pub fn read_tty(&mut self, context: &mut Context, to_the_end: bool) {
        let Feed::Tty(tty) = &mut self.feed else { return };
        for _ in 0..READS_A_TURN {
            let may_read = to_the_end || !context.attempt.capture.is_held_up();
            match may_read.then(|| tty.read()).filter(|output| !output.is_empty()) {
                Some(output) => context.take_output(&output),
                None => return,
            }
        }
    }

    pub fn on_exit(&mut self, context: &mut Context) {
        self.child = None;
        if let Feed::Tty(tty) = &mut self.feed {
            context.take_output(&tty.pty.flush());
        }
    }

    pub fn stages(&self, context: &Context) -> Vec<u8> {
        if self.reports_stages { stages::collect(&context.job().dir) } else { Vec::new() }
    }

    pub fn on_request(
        &mut self,
        context: &mut Context,
        asker: Asker,
        request: Request,
    ) -> Option<Reply> {
        Some(match (request, &mut self.feed) {
            (Request::Input { bytes, eof }, _) => self.on_input(context, &bytes, eof),
            (Request::InputMode, Feed::Tty(tty)) => Reply::InputMode(tty.pty.input_mode()),
            (Request::View { size }, feed) => {
                if let Feed::Tty(tty) = feed {
                    view(tty, context, asker.client, Some(size));
                }
                return None;
            }
            (Request::Signal { signal }, _) => {
                signal_children(context, signal);
                Reply::Done
            }
            _ => Reply::refusal("it is no named terminal"),
        })
    }

    fn on_input(&mut self, context: &mut Context, bytes: &[u8], eof: bool) -> Reply {
        // What it printed before the input must not pass for its answer.
        self.read_tty(context, false);
        context.attempt.activity.restart();
        let sent = match &mut self.feed {
            Feed::Tty(tty) => tty.type_in(bytes, eof),
            Feed::Pipe(queue) => queue.send(bytes).inspect(|()| {
                if eof {
                    queue.close()
                }
            }),
            Feed::Nothing | Feed::Spool(_) => Err(Undelivered::Closed),
        };
        sent.map_or_else(
            |why| Reply::refusal(why.reason()),
            |()| Reply::Sent { log_end: context.log.end() },
        )
    }

    pub fn on_departure(&mut self, context: &mut Context, client: ClientId) {
        if let Feed::Tty(tty) = &mut self.feed {
            view(tty, context, client, None);
        }
    }
}
