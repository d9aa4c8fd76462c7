//! One run of the command, as it is watched: its output, its wake conditions, its silence, its
//! memory and its timeout.

use crate::activity::ActivityWatch;
use crate::capture::Capture;
use crate::clients::Asker;
use crate::markers::{MarkerWatch, Wakes};
use crate::memory::MemoryWatch;
use crate::readiness::{OthersPorts, Passed, Readiness};
use crate::{Plan, Program, Timeout};
use std::time::{Duration, Instant};
use xjob_common::control::Checks;
use xjob_common::spec::Spec;
use xjob_sys::StatusCode;
use xjob_sys::activity::Input;
use xjob_sys::pipe;
use xjob_sys::poll::{earliest, is_due};
use xjob_sys::{Exit, Pid};
use xjob_text::{LocalUrl, UrlScanner};

/// How long a URL at the very end of the output is given to grow.
const UNFINISHED_URL_SILENCE: Duration = Duration::from_millis(20);

/// A port, URL or probe condition that came true, and the client that asked for it. That is absent
/// for the conditions that the job was started with.
pub type Finding = (Option<Asker>, Passed);

pub struct Attempt {
    pub capture: Capture,
    pub activity: ActivityWatch,
    pub others_ports: OthersPorts,
    readiness: Vec<Readiness>,
    timeout: Option<(Instant, Timeout)>,
    flush_urls_at: Option<Instant>,
    memory: Option<Box<MemoryWatch>>,
    /// The most that the samples of any attempt have shown.
    pub peak_memory: u64,
    began: Instant,
}

impl Attempt {
    /// It watches nothing until [`Self::begin`].
    pub fn new(capture: Capture, plan: &Plan) -> Self {
        Self {
            capture,
            activity: ActivityWatch::new(plan.silences, None),
            others_ports: OthersPorts::Unlisted { due: None },
            readiness: Vec::new(),
            timeout: None,
            flush_urls_at: None,
            memory: None,
            peak_memory: 0,
            began: Instant::now(),
        }
    }

    pub fn begin(
        &mut self,
        plan: &Plan,
        spec: &Spec,
        outputs: Vec<pipe::Reader>,
        input: Option<Input>,
        others_ports: OthersPorts,
    ) {
        let mut markers = MarkerWatch::new(plan.markers.clone(), plan.wake.clone());
        if spec.expect_quiet {
            markers.repeat(Wakes::Recoveries);
        }
        self.capture.attach(markers, outputs);
        (self.activity, self.others_ports) =
            (ActivityWatch::new(plan.silences, input), others_ports);
        self.began = Instant::now();
        if spec.remote.is_none() {
            self.arm(plan.timeout);
            self.memory = spec.max_memory.map(|limit| MemoryWatch::new(limit).into());
        }
    }

    /// For a remote command that has started. The far side keeps a timeout that nothing can lift.
    pub fn restart_clocks(&mut self, plan: &Plan) {
        self.began = Instant::now();
        self.activity.restart();
        self.arm(plan.timeout.filter(|timeout| timeout.foreground_only));
    }

    fn arm(&mut self, timeout: Option<Timeout>) {
        self.timeout = timeout.and_then(|it| Some((self.began.checked_add(it.after)?, it)));
    }

    /// For one that another will follow. Returns how long it has lasted.
    pub fn end(&mut self) -> Duration {
        self.disarm_markers();
        (self.timeout, self.capture.urls) = (None, UrlScanner::default());
        self.began.elapsed()
    }

    /// Call it once the command no longer runs unasked to end.
    pub fn stop_checking(&mut self) {
        self.cancel_checks(|_| true);
        self.memory = None;
    }

    /// Samples its memory, if that is due.
    pub fn is_out_of_memory(&mut self) -> bool {
        let Some(memory) = &mut self.memory else { return false };
        let is_exceeded = memory.is_exceeded();
        self.peak_memory = self.peak_memory.max(memory.peak);
        is_exceeded
    }

    /// The looks at a silence are left out, since whether they matter is the workload's to say.
    pub fn deadline(&self) -> Option<Instant> {
        let own = [
            self.timeout.map(|(at, _)| at),
            self.flush_urls_at,
            self.memory.as_deref().map(MemoryWatch::deadline),
            self.capture.deadline(),
            self.others_ports.deadline(),
        ];
        earliest(self.readiness.iter().map(Readiness::deadline).chain(own))
    }

    /// True once, when the timeout has run out.
    pub fn take_timeout(&mut self) -> bool {
        self.timeout.take_if(|(at, _)| is_due(Some(*at))).is_some()
    }

    pub fn lift_timeout(&mut self) {
        self.timeout = None;
    }

    pub fn lift_foreground_timeout(&mut self) {
        self.timeout.take_if(|(_, timeout)| timeout.foreground_only);
    }

    pub fn on_output(&mut self) {
        self.activity.restart();
        self.readiness.iter_mut().for_each(Readiness::on_output);
        let is_unfinished = self.capture.urls.has_unfinished();
        self.flush_urls_at = is_unfinished.then(|| Instant::now() + UNFINISHED_URL_SILENCE);
    }

    pub fn on_silence(&mut self) {
        if self.flush_urls_at.take_if(|at| is_due(Some(*at))).is_some() {
            self.capture.urls.flush();
        }
    }

    /// Tests the last line of the output, which may have no end. Call it once the command has ended.
    pub fn finish_output(&mut self) {
        self.capture.markers.test_unfinished();
        self.capture.urls.flush();
    }

    /// What survivors print meets no condition.
    pub fn disarm_markers(&mut self) {
        self.capture.markers = MarkerWatch::new(None, Vec::new());
    }

    /// Whether some condition that the job was started with has yet to be met.
    pub fn is_armed(&self) -> bool {
        let is_unmet = |readiness: &Readiness| readiness.asker.is_none() && !readiness.is_over();
        self.capture.markers.is_armed() || self.readiness.iter().any(is_unmet)
    }

    /// The job's processes are those below `root`.
    pub fn add_checks(&mut self, asker: Option<Asker>, checks: Checks, root: Pid) {
        if checks.needs_sockets() {
            self.others_ports.list();
        }
        self.readiness.extend((!checks.is_empty()).then(|| Readiness::new(asker, checks, root)));
    }

    /// Also kills their probes.
    pub fn cancel_checks(&mut self, is_cancelled: impl Fn(Option<Asker>) -> bool) {
        self.readiness.retain(|readiness| !is_cancelled(readiness.asker));
    }

    pub fn has_checks(&self) -> bool {
        !self.readiness.is_empty()
    }

    pub fn probe_groups(&self) -> impl Iterator<Item = Pid> {
        self.readiness.iter().filter_map(Readiness::probe_group)
    }

    pub fn probe_status(&self) -> Option<StatusCode> {
        self.readiness.iter().find_map(|readiness| readiness.probe_status)
    }

    /// `foreign` are the process groups below the root that are not the command's, probes aside.
    pub fn try_checks(
        &mut self,
        program: &Program,
        urls: &[LocalUrl],
        foreign: &[Pid],
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for position in 0..self.readiness.len() {
            let others: Vec<Pid> = self.probe_groups().chain(foreign.iter().copied()).collect();
            let readiness = &mut self.readiness[position];
            let passed = readiness.advance(program, urls, &others, &mut self.others_ports);
            findings.extend(passed.into_iter().map(|passed| (readiness.asker, passed)));
        }
        self.readiness.retain(|readiness| !readiness.is_over());
        findings
    }

    /// A child that is not the command is an orphan, or a probe.
    pub fn on_child_exit(&mut self, pid: Pid, exit: Exit) -> Option<Finding> {
        self.readiness.iter_mut().find_map(|it| Some((it.asker, it.on_exit(pid, exit)?)))
    }
}
