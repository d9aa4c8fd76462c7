//! The supervisor's loop. It turns what it sees into [events](Event), and carries out the
//! [actions](Action) that the table gives for them.

use crate::activity::ActivityWatch;
use crate::attempt::{Attempt, Finding};
use crate::capture::{Capture, Flow};
use crate::child::LaunchFailure;
use crate::clients::{Asker, Call, ClientId, Clients, Role};
use crate::context::Context;
use crate::events::EventSender;
use crate::life::{self, Action, Cause, Ending, Event, Phase};
use crate::markers::{MarkerWatch, Wakes};
use crate::readiness::OthersPorts;
use crate::record::Record;
use crate::relay::Relay;
use crate::stopping::{Manner, Stopping, Targets};
use crate::workload::{self, Started, Workload};
use crate::{Launcher, Plan};
use std::io::{self, PipeReader, PipeWriter, Read};
use std::time::{Duration, Instant};
use xjob_common::control::{Reply, Request, Survivor};
use xjob_common::draft::{self, NewJob};
use xjob_common::inbox::News;
use xjob_common::job::read_changes;
use xjob_common::log::LogWriter;
use xjob_common::sandbox::Method;
use xjob_common::state::{Activity, End, Met, State, Status, Stopper};
use xjob_common::units::Delay;
use xjob_common::word::Word;
use xjob_common::{Home, Job, JobDir};
use xjob_ledger::{failures, retention};
use xjob_sys::activity::{Doing, doings};
use xjob_sys::inspect::{self, Descriptor};
use xjob_sys::poll::{Poll, Pollable, earliest, is_due};
use xjob_sys::process::{self, ExitWatch, Reaped};
use xjob_sys::signals::{self, Held, Inbox};
use xjob_sys::socket::Stream;
use xjob_sys::tree::{Nested, Process};
use xjob_sys::{Exit, Ignore, Pid, Signal, descriptors, orphans};
use xjob_text::Markers;

/// The last two are caught only to be survived: ignoring them would pass to the command.
const CAUGHT: [Signal; 6] = [
    Signal::CHILD,
    Signal::TERMINATE,
    Signal::INTERRUPT,
    Signal::QUIT,
    Signal::HANG_UP,
    Signal::FILE_TOO_LARGE,
];
/// Children that end just after the command, as in `cmd > >(tee log)`, are not survivors.
const SETTLING: Duration = Duration::from_millis(25);
/// Such a filter gets up to this long, for as long as it is at work.
const LONGEST_SETTLING: Duration = Duration::from_secs(1);

/// What leads from a supervisor to the processes that its launcher has set up.
pub struct Connections {
    pub launcher: Stream,
    pub relays: Vec<PipeWriter>,
    pub helper: Option<PipeWriter>,
}

/// Sees a job through, and returns the supervisor's own exit status. `detached` says whether this
/// process has managed to leave its caller's session.
pub fn supervise(
    home: &Home,
    job: NewJob,
    plan: Plan,
    connections: Connections,
    detached: io::Result<()>,
) -> u8 {
    let NewJob { dir, spec, lock, log, state_reserve, listener } = job;
    let Connections { launcher, relays, helper } = connections;
    let (retention, is_foreground) = (plan.retention, plan.launcher.is_foreground());
    let log = LogWriter::new(log, dir.clone(), spec.started_at, plan.max_log);
    let record = Record::new(Job::new(dir, spec, State::default()), state_reserve);
    let parts = Parts { record, log, clients: Clients::new(listener, launcher), relays, helper };

    let mut supervisor = Supervisor::start(home, plan, parts, detached);
    supervisor.run();

    let Supervisor {
        context: Context { mut record, mut clients, attempt, .. }, mut signals, ..
    } = supervisor;
    if record.retry_at.is_some() {
        record.save();
    }
    // With no end on record the job reads as lost, and the indexes must keep it in view.
    if record.retry_at.is_none() && !record.job.is_running() {
        failures::settle(home, &record.job).ignore("readers then go by the job's own record");
    }
    record.remove_spare_files();
    // The lock goes before the connections, so that a client who sees them close finds it free.
    drop(lock);
    send_last_messages(&mut clients, &mut signals);

    draft::leave_spare(home, record.job.id()).ignore("the next start makes its own files");
    // Where orphans stay zombies, the launcher waits for this process, and must not wait for the disk.
    if !is_foreground || record.job.state.background || process::orphans_are_reaped() {
        record.sync();
    }
    let collected = retention::collect_if_due(home, retention, record.job.id());
    if !record.job.state.spared.is_empty() {
        drop(record);
        discard_output(attempt.capture.into_pipes(), signals);
    }
    u8::from(collected.is_err())
}

/// A spared daemon that still has the job's pipe would die if it wrote there with nobody reading.
fn discard_output(mut pipes: Vec<PipeReader>, mut signals: Option<Inbox>) {
    while !pipes.is_empty() {
        let mut poll = Poll::new();
        pipes.iter().for_each(|pipe| poll.readable((), pipe.source()));
        signals.iter().for_each(|signals| poll.readable((), signals.source()));
        let waited = poll.wait(None);
        if waited.is_err() || signals.iter_mut().flat_map(Inbox::take).any(|it| it != Signal::CHILD)
        {
            return;
        }
        while let Reaped::Child(..) = process::reap() {}
        pipes.retain(|mut pipe| !matches!(pipe.read(&mut [0; 16 << 10]), Ok(0)));
    }
}

/// A client that is slow or suspended still gets its replies, unless the supervisor is told to end.
fn send_last_messages(clients: &mut Clients, signals: &mut Option<Inbox>) {
    while !clients.close_finished() {
        let mut poll = Poll::new();
        clients.enlist(&mut poll);
        signals.iter().for_each(|signals| poll.readable(Ready::Signals, signals.source()));
        for ready in poll.wait(None).unwrap_or_default() {
            match ready {
                Ready::Call(Call::From(client)) => drop(clients.requests(client)),
                _ if signals.iter_mut().flat_map(Inbox::take).any(|it| it != Signal::CHILD) => {
                    return;
                }
                _ => {}
            }
        }
    }
}

enum Ready {
    Signals,
    TieEnded,
    Workload(workload::Ready),
    Flow(Flow),
    Call(Call),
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

/// What a supervisor has before its command starts.
struct Parts {
    record: Record,
    log: LogWriter,
    clients: Clients,
    relays: Vec<PipeWriter>,
    helper: Option<PipeWriter>,
}

/// What must work before the command may start.
#[derive(Default)]
struct Means {
    signals: Option<Inbox>,
    tie: Option<ExitWatch>,
    relays: Vec<Relay>,
    markers: Option<Markers>,
}

impl Means {
    fn set_up(&mut self, plan: &mut Plan, relays: Vec<PipeWriter>) -> io::Result<()> {
        let held = Held::new(&CAUGHT);
        signals::restore_defaults();
        self.signals = Some(held.catch()?);
        self.tie = plan.tie.map(ExitWatch::new).transpose()?;
        self.relays = relays.into_iter().map(Relay::new).collect::<io::Result<_>>()?;
        self.markers = match plan.markers.take() {
            None => Markers::new(&plan.wake, &plan.fail_on)
                .map_err(|it| io::Error::other(it.to_string()))?,
            compiled => compiled,
        };
        if plan.launcher.is_foreground() { Ok(()) } else { descriptors::close_inherited() }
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
    signals: Option<Inbox>,
    tie: Option<ExitWatch>,
    settling: Option<Settling>,
    stopping: Option<Stopping>,
    /// The clients that wait for a stop to be over.
    stoppers: Vec<Asker>,
    /// Its launcher does not stay to report the end, so that is always an event.
    announces_end: bool,
    forbidden: Option<Word>,
}

/// The loop.
impl Supervisor {
    fn start(home: &Home, mut plan: Plan, parts: Parts, detached: io::Result<()>) -> Self {
        let Parts { mut record, mut log, clients, relays, mut helper } = parts;
        orphans::recognise_by(JobDir::VARIABLE, record.job.dir.path().as_os_str());
        log.keep_secret(&plan.secrets);
        let (mut means, wants_wake) = (Means::default(), plan.wants_wake());
        let others_ports =
            OthersPorts::at_start(plan.checks.needs_sockets(), record.job.spec.is_in_container());
        let started = (means.set_up(&mut plan, relays).and(detached))
            .map_err(|error| LaunchFailure::own("cannot start its supervisor", &error))
            .and_then(|()| Workload::start(home, &record.job, &plan, &mut log, &mut helper));
        // From here the command may be running, so nothing may end the supervisor early.
        let Started { workload, outputs, input, lineage, window } =
            started.unwrap_or_else(Started::from);
        let_go_of_caller(&record.job, plan.launcher);

        let mut markers = MarkerWatch::new(means.markers, plan.wake);
        if record.job.spec.expect_quiet {
            markers.repeat(Wakes::Recoveries);
        }
        let capture = Capture::new(markers, plan.encoding, outputs, means.relays);
        let mut attempt = Attempt::new(
            capture,
            ActivityWatch::new(plan.silences, input),
            others_ports,
            plan.timeout,
        );
        attempt.add_checks(None, plan.checks, workload.root());
        let has_started = lineage.is_some();
        let background = has_started && plan.launcher == Launcher::Leaves;
        record.job.state = State {
            process: lineage,
            background,
            armed: attempt.is_armed(),
            wants_wake,
            window,
            ..State::default()
        };

        let events = EventSender::new(home, &record.job, helper);
        let (home, phase, program) = (home.clone(), Phase::Starting, plan.program);
        let mut supervisor = Self {
            context: Context { home, phase, record, log, clients, events, attempt, program },
            workload,
            signals: means.signals,
            tie: means.tie,
            settling: None,
            stopping: None,
            stoppers: Vec::new(),
            announces_end: has_started && !plan.launcher.is_foreground(),
            forbidden: plan.forbidden,
        };
        if let Workload::Failed(failure) = &supervisor.workload {
            supervisor.apply(Event::FailedToStart(Exit::Code(failure.status)));
        } else {
            supervisor.apply(Event::Started);
            supervisor.context.publish();
        }
        supervisor.context.clients.reply(Asker::LAUNCH, Reply::Done);
        supervisor.context.events.announce_start();
        supervisor
    }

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
            let has_output = self.context.log.end() != log_end;
            self.watch(has_output);
            if self.context.record.has_news {
                self.context.publish();
            } else if has_output {
                self.context.clients.notify_of_output();
            }
        }
    }

    fn wait(&self) -> Vec<Ready> {
        let (Self { context, workload, .. }, mut poll) = (self, Poll::new());
        self.signals.iter().for_each(|signals| poll.readable(Ready::Signals, signals.source()));
        self.tie.iter().for_each(|tie| poll.readable(Ready::TieEnded, tie.source()));
        workload.enlist(context, &mut poll);
        context.attempt.capture.enlist(&mut poll);
        context.clients.enlist(&mut poll);
        let deadline = earliest([
            context.attempt.deadline(),
            context.attempt.activity.deadline().filter(|_| workload.minds_silence(context)),
            context.record.retry_at,
            workload.deadline(),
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
        if is_due(orphans::next_reap()) {
            self.reap();
        }
        if let Some(settling) = self.settling.take_if(|it| is_due(Some(it.next_look))) {
            if !is_due(Some(settling.at_the_latest)) && self.has_busy_filter() {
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
            Signal::TERMINATE | Signal::INTERRUPT => None,
            Signal::QUIT => Some(Delay::ZERO),
            _ => return,
        };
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
        let grace = grace.unwrap_or(self.context.job().spec.grace);
        self.apply_with(Event::Stop(cause), Manner { grace, first_signal });
    }

    fn apply(&mut self, event: Event) {
        self.apply_with(event, Manner { grace: self.context.job().spec.grace, first_signal: None });
    }

    fn apply_with(&mut self, event: Event, manner: Manner) {
        let actions;
        (self.context.phase, actions) = life::next(self.context.phase, event);
        if !self.context.phase.is_working() {
            self.context.attempt.cancel_checks(|_| true);
        }
        for action in actions {
            self.act(action, manner);
        }
    }

    fn act(&mut self, action: Action, manner: Manner) {
        match (action, &mut self.stopping) {
            (Action::BeginSettling, _) => {
                let now = Instant::now();
                self.settling = Some(Settling {
                    next_look: now + SETTLING,
                    at_the_latest: now + LONGEST_SETTLING,
                });
                self.context.attempt.capture.stop_holding_up();
            }
            (Action::HurryStop, Some(stopping)) => stopping.hurry(manner.grace),
            (Action::StopTheRest, Some(stopping)) => stopping.note_command_ended(),
            // Until now, the stop was its terminal's work.
            (Action::BeginStop | Action::HurryStop | Action::StopTheRest, _) => {
                self.stopping = self.workload.begin_stop(&self.context.job().spec, manner);
            }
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
        if let Some(file) =
            self.forbidden.as_ref().filter(|file| std::fs::remove_file(file.as_path()).is_ok())
        {
            let said =
                format!("xjob: removed {}, which a sandbox may not leave behind\n", file.display());
            self.context.take_output(said.as_bytes());
        }
    }

    /// Drains the output, writes the state and tells the waiters, in that order.
    fn record_end(&mut self, Ending { exit, cause }: Ending, has_survivors: bool) {
        self.settling = None;
        self.take_last_output();
        let context = &mut self.context;
        context.attempt.finish_output();
        context.record_findings();
        context.attempt.disarm_markers();
        if !has_survivors {
            context.log.finish();
        }

        let mut end = End::new(context.now(), exit, context.log.end(), context.log.gap());
        end.has_no_secrets =
            context.log.secrets().is_empty() || !has_survivors && context.log.has_no_secrets();
        end.is_decoded = context.attempt.capture.is_decoding();
        self.workload.describe_end(context, &mut end);
        end.stages.retain(|_| matches!(exit, Some(Exit::Code(0 | 1))) && cause.is_none());
        let state = context.change_state();
        (state.activity, state.reason, state.armed) = (Activity::Active, None, false);
        state.background |= self.announces_end;
        state.has_survivors = has_survivors;
        state.status = match cause {
            None => Status::Exited(end),
            Some(Cause::Timeout) => Status::TimedOut(end),
            Some(Cause::Stop(by)) => Status::Stopped(End { stopped_by: Some(by), ..end }),
        };
        context.post(News::Exit);
        context.publish();
        context.attempt.capture.close_relays();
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
        if self.context.phase.is_working() {
            self.try_checks();
            self.watch_silence();
        }
    }

    fn try_checks(&mut self) {
        let Context { attempt, program, record, .. } = &mut self.context;
        if attempt.has_checks() {
            let findings = attempt.try_checks(
                program,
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

/// Answering clients.
impl Supervisor {
    /// `None` if no reply is due now.
    fn on_request(&mut self, asker: Asker, request: Request) -> Option<Reply> {
        let context = &mut self.context;
        match request {
            Request::WatchOutput => {
                context.clients.watch_output(asker.client);
                return None;
            }
            Request::Stop { by, grace, first_signal } => {
                self.stoppers.push(asker);
                self.stop(Cause::Stop(by), grace, first_signal);
                return None;
            }
            Request::Inspect => return Some(Reply::Inspection { survivors: self.survivors() }),
            Request::Await { checks } => {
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
            Request::Release => {
                context.change_state().releases += 1;
                self.go_to_background(1);
                self.context.publish();
            }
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

    fn survivors(&self) -> Vec<Survivor> {
        let job = self.context.job();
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

    fn on_departure(&mut self, client: ClientId) {
        self.context.attempt.cancel_checks(|asker| asker.is_some_and(|it| it.client == client));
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
        if context.job().is_running() && !context.job().state.background {
            context.change_state().background = true;
            (conditions_told..context.job().state.met.len())
                .for_each(|it| context.post(News::Met(it)));
            context.publish();
        }
    }
}

/// Whoever reads the caller's output must not wait for the job, and `ps` must not show the call.
fn let_go_of_caller(job: &Job, launcher: Launcher) {
    if launcher.is_foreground() {
        descriptors::close_inherited().ignore("the command holds the same descriptors");
    }
    descriptors::release_standard_streams();
    std::env::set_current_dir("/").ignore("it only keeps a folder in use");
    process::set_title(&format!("xjob-supervisor {}", job.id()));
}
