//! Trying a job's port, URL and probe conditions until they pass.
//!
//! The kernel announces none of these, so they are tried less and less often, and sooner after
//! output, since a server mostly says when it is ready.

mod others;
mod page;

pub use others::OthersPorts;

use crate::clients::Asker;
use crate::{Program, child};
use page::{Answer, PageRequest};
use std::net::SocketAddr;
use std::time::{Duration, Instant};
use xjob_common::control::{Checks, WantedPort};
use xjob_common::state::{Condition, exit_status};
use xjob_sys::StatusCode;
use xjob_sys::family::Family;
use xjob_sys::poll::is_due;
use xjob_sys::tree::{Nested, Process, descendants, signal_groups};
use xjob_sys::{Exit, Ignore, Pid, Signal, inspect, ports};
use xjob_text::LocalUrl;

const FASTEST: Duration = Duration::from_millis(10);
const SLOWEST: Duration = Duration::from_secs(1);
const SOONEST_AFTER_OUTPUT: Duration = Duration::from_millis(50);
/// A server may log each request, so one that is not ready is asked no more often than this.
const SOONEST_AFTER_REFUSAL: Duration = Duration::from_millis(200);
/// Doubled each time it runs out, so that a hung probe is retried and a slow one still passes.
const FIRST_PROBE_PATIENCE: Duration = Duration::from_secs(5);

/// A condition that came true, and its port or URL.
pub type Passed = (Condition, String);

pub struct Readiness {
    /// The client that asked; none for the conditions that the job was started with.
    pub asker: Option<Asker>,
    checks: Checks,
    family: Family,
    since: Instant,
    last_try: Instant,
    next_try: Instant,
    /// The requests that await an answer, the job's own servers first.
    pages: Vec<PageRequest>,
    next_request: Instant,
    /// The running probe, and when it is given up.
    probe: Option<(Pid, Instant)>,
    next_probe: Instant,
    probe_patience: Duration,
    pub probe_status: Option<StatusCode>,
}

impl Readiness {
    /// The job's processes are those below `root`.
    pub fn new(asker: Option<Asker>, checks: Checks, root: Pid) -> Self {
        let now = Instant::now();
        Self {
            asker,
            checks,
            family: Family::established(root),
            since: now,
            last_try: now,
            next_try: now,
            pages: Vec::new(),
            next_request: now,
            probe: None,
            next_probe: now,
            probe_patience: FIRST_PROBE_PATIENCE,
            probe_status: None,
        }
    }

    pub fn is_over(&self) -> bool {
        self.checks.is_empty()
    }

    pub fn probe_group(&self) -> Option<Pid> {
        self.probe.map(|(pid, _)| pid)
    }

    pub fn deadline(&self) -> Option<Instant> {
        let probe = self.probe.map_or(self.next_probe, |(_, give_up_at)| give_up_at);
        let sockets = self.checks.needs_sockets().then_some(self.next_try);
        self.checks.probe.as_ref().map(|_| probe).into_iter().chain(sockets).min()
    }

    pub fn on_output(&mut self) {
        self.next_try = self.next_try.min(self.last_try + SOONEST_AFTER_OUTPUT);
    }

    fn after_a_pause(&self) -> Instant {
        Instant::now() + (self.since.elapsed() / 8).clamp(FASTEST, SLOWEST)
    }

    /// `probes` are the process groups that are not the job's own.
    pub fn advance(
        &mut self,
        job: &Program,
        urls: &[LocalUrl],
        probes: &[Pid],
        others: &mut OthersPorts,
    ) -> Vec<Passed> {
        self.advance_probe(job);
        if !is_due(Some(self.next_try)) {
            return Vec::new();
        }
        let has_targets = self.checks.port.is_some() || self.checks.url && !urls.is_empty();
        let listening = if has_targets { self.own_addresses(probes, others) } else { Vec::new() };
        let is_wanted = |address: &&SocketAddr| match self.checks.port {
            Some(WantedPort::Number(port)) => address.port() == port,
            any => any.is_some(),
        };
        let port = listening.iter().find(is_wanted).map(|address| address.port().to_string());
        let url = self.checks.url.then(|| self.ready_url(urls, &listening, others)).flatten();
        self.checks.port.take_if(|_| port.is_some());
        self.checks.url &= url.is_none();
        self.last_try = Instant::now();
        self.next_try =
            if self.pages.is_empty() { self.after_a_pause() } else { self.last_try + FASTEST };
        let (port, url) =
            (port.map(|port| (Condition::Port, port)), url.map(|url| (Condition::Url, url)));
        port.into_iter().chain(url).collect()
    }

    fn own_addresses(&mut self, probes: &[Pid], others: &mut OthersPorts) -> Vec<SocketAddr> {
        let mut processes = self.family.look().to_vec();
        processes.retain(|process| process.group.is_none_or(|group| !probes.contains(&group)));
        let mut own: Vec<_> = ports::listeners(&processes).iter().map(|it| it.address).collect();
        let hides_its_sockets =
            |it: &Process| inspect::descriptors(it.pid).is_none() && it.is_alive();
        if processes.iter().any(hides_its_sockets) {
            own.extend(others.unclaimed());
        }
        own
    }

    /// A job may also name a server that is not its own, such as the backend that it forwards to.
    fn ready_url(
        &mut self,
        urls: &[LocalUrl],
        listening: &[SocketAddr],
        others: &mut OthersPorts,
    ) -> Option<String> {
        let is_own = |url: &LocalUrl| listening.iter().any(|address| address.port() == url.port());
        if self.pages.is_empty() && is_due(Some(self.next_request)) {
            let mut urls: Vec<LocalUrl> = urls.iter().map(|url| url.reaching(listening)).collect();
            let serves_one = urls.iter().any(is_own);
            urls.retain(|url| is_own(url) || !serves_one && others.may_be_published(url.port()));
            self.pages = urls.into_iter().filter_map(PageRequest::send).collect();
        }
        while let Some(answer) = self.pages.first_mut().and_then(PageRequest::answer) {
            let url = self.pages.remove(0).url;
            if answer == Answer::Ready || answer == Answer::Closed && is_own(&url) {
                self.pages.clear();
                return Some(url.to_string());
            }
            self.next_request = Instant::now() + SOONEST_AFTER_REFUSAL;
        }
        None
    }

    fn advance_probe(&mut self, job: &Program) {
        match (&self.checks.probe, &mut self.probe) {
            (_, Some((pid, give_up_at))) if is_due(Some(*give_up_at)) => {
                kill_probe(*pid);
                self.probe_patience = self.probe_patience.saturating_mul(2);
                *give_up_at = Instant::now() + SLOWEST;
            }
            (Some(words), None) if is_due(Some(self.next_probe)) => {
                let started = child::start_probe(words, job).ok();
                self.probe = started.map(|pid| (pid, Instant::now() + self.probe_patience));
                self.probe_status =
                    self.probe_status.or(started.is_none().then_some(exit_status::CANNOT_EXECUTE));
                self.next_probe = self.after_a_pause();
            }
            _ => {}
        }
    }

    pub fn on_exit(&mut self, pid: Pid, exit: Exit) -> Option<Passed> {
        self.probe.take_if(|(probe, _)| *probe == pid)?;
        // What it left in the background would pass for the job's own.
        pid.signal_group(Signal::KILL).ignore("it fails if it left nothing");
        self.next_probe = self.after_a_pause();
        self.probe_status = match exit {
            Exit::Code(0) => None,
            Exit::Code(code) => Some(code),
            Exit::Signal(signal) => Some(signal.shell_status()),
        };
        self.checks.probe.take_if(|_| exit == Exit::Code(0))?;
        Some((Condition::Probe, String::new()))
    }
}

impl Drop for Readiness {
    fn drop(&mut self) {
        self.probe_group().into_iter().for_each(kill_probe);
    }
}

/// Its own group is not enough: `timeout`, common in probes, starts another.
fn kill_probe(probe: Pid) {
    // Held still, it can neither fork nor orphan its children while they are listed.
    probe.signal_group(Signal::STOP).ignore("it may have ended");
    signal_groups(&descendants(probe, Nested::Enter), Signal::KILL);
    probe.signal_group(Signal::KILL).ignore("it may have ended");
}
