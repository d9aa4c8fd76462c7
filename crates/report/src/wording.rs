//! A job's report in words: how it stands, and what to do next.

use crate::{Abridged, JobState, NextStep, Notice, Report, Woke};
use xjob_common::control::Survivor;
use xjob_common::state::{Activity, Stopper};
use xjob_common::units::{Size, rough_duration};
use xjob_text::clip;

const NAMED_PROCESSES: usize = 3;
const LONGEST_MATCH: usize = 300;

impl Report {
    /// A word or two, for a table.
    pub fn brief(&self) -> String {
        match (self.state, self.exit_code, self.signal) {
            (JobState::Pending, ..) => "pending".into(),
            (JobState::Running, ..) => "running".into(),
            (JobState::Exited, Some(code), _) => format!("exited {code}"),
            (JobState::Exited, None, Some(signal)) => format!("killed by {signal}"),
            (JobState::Exited, None, None) => "ended with an unknown status".into(),
            (JobState::TimedOut, ..) => "timed out".into(),
            (JobState::Stopped, ..) if self.stopped_by == Some(Stopper::Memory) => {
                "out of memory".into()
            }
            (JobState::Stopped, ..) => "stopped".into(),
            (JobState::Skipped, ..) => "skipped".into(),
            (JobState::Lost, ..) => "lost".into(),
        }
    }

    /// How the job stands.
    pub fn sentence(&self) -> Notice {
        let (job, time) = (self.label(), rough_duration(self.duration()));
        let reason = self.reason.as_deref().unwrap_or_default();
        let (mut text, next) = match (self.state, &self.launch_error) {
            (_, Some(error)) => (format!("job {job} could not start: {error}"), vec![]),
            (JobState::Pending, _) => {
                let steps = self.way_on().into_iter().chain([self.stop("it")]);
                (format!("job {job} is pending: {reason}"), steps.collect())
            }
            (JobState::Skipped, _) => (format!("job {job} was skipped, since {reason}"), vec![]),
            (JobState::Running, _)
                if self.woke.is_some_and(|it| it.is_ready() || it == Woke::FailMarker) =>
            {
                (format!("job {job} is still running"), vec![self.stop("it")])
            }
            (JobState::Running, _) => {
                let steps = self.way_on().into_iter().chain([self.stop("it")]);
                let text = match self.address().filter(|_| self.activity != Some(Activity::Input)) {
                    Some(address) => {
                        let reasons = self.reasons();
                        format!(
                            "job {job} is still running after {time}, as a server {address}{reasons}"
                        )
                    }
                    None => format!("job {job} {} after {time}{}", self.doing(), self.reasons()),
                };
                (text, steps.collect())
            }
            (JobState::Lost, _) => (
                format!("job {job} is lost: its supervisor was killed"),
                vec![self.stop("what is left of it")],
            ),
            (JobState::Stopped, _) => {
                (format!("job {job} was stopped after {time}{}", self.why_stopped()), vec![])
            }
            (JobState::Exited, _) if self.signal.is_some() => {
                (format!("job {job} was {} after {time}", self.brief()), vec![])
            }
            (JobState::Exited | JobState::TimedOut, _) => {
                (format!("job {job} {} after {time}", self.brief()), vec![])
            }
        };
        if self.attempt.0 > 1 && self.state != JobState::Pending {
            text += &format!(", in attempt {}", self.attempt);
        }
        if self.is_unmet && self.state != JobState::Skipped {
            text += ", before its wake condition was met";
        }
        if let Some(place) = self.place().filter(|_| self.launch_error.is_none()) {
            text += &format!(" [{place}]");
        }
        Notice { text, next }
    }

    /// Where it listens, if it does.
    fn address(&self) -> Option<String> {
        let is_served = |url: &&String| {
            let has_port = |port| url.split('/').any(|part| part.ends_with(&format!(":{port}")));
            self.ports.iter().any(has_port)
        };
        let port = || self.ports.first().map(|port| format!("on port {port}"));
        self.urls.iter().find(is_served).map(|url| format!("at {url}")).or_else(port)
    }

    fn doing(&self) -> &'static str {
        match self.activity {
            Some(Activity::Quiet) => "is still running, but quiet,",
            Some(Activity::Input) => "is waiting for input",
            Some(Activity::Stuck) => "looks stuck",
            Some(Activity::Active) | None => "is still running",
        }
    }

    fn reasons(&self) -> String {
        let probe = self.probe_status.map(|status| format!("its probe last exited {status}"));
        let reasons: Vec<String> = self.reason.clone().into_iter().chain(probe).collect();
        if reasons.is_empty() { String::new() } else { format!(" ({})", reasons.join("; ")) }
    }

    fn why_stopped(&self) -> &'static str {
        match self.stopped_by {
            Some(Stopper::Interrupt) => ", because its caller was interrupted",
            Some(Stopper::OutputClosed) => ", because nobody read its output",
            Some(Stopper::Tie) => ", because the process it was tied to ended",
            Some(Stopper::Signal) => ", by a signal to its supervisor",
            Some(Stopper::Memory) => ", because it used too much memory",
            Some(Stopper::Engine) => ", by its engine",
            Some(Stopper::Request) | None => "",
        }
    }

    /// A server never ends, so waiting for it is no advice.
    fn way_on(&self) -> Option<NextStep> {
        match self.takes_input && self.activity == Some(Activity::Input) {
            true => Some(NextStep::Answer(self.id)),
            false if self.expect_quiet => None,
            false if self.ports.is_empty() => Some(NextStep::Wait(self.id)),
            false => self.is_own.then_some(NextStep::MarkAsServer(self.id)),
        }
    }

    fn stop(&self, what: &'static str) -> NextStep {
        if self.is_own {
            NextStep::Stop { job: self.id, what }
        } else {
            NextStep::LeaveTo(self.owner.clone())
        }
    }

    /// The condition that ended a wait.
    pub fn cause_of_waking(&self) -> Option<String> {
        let line = clip(self.matched.as_deref().unwrap_or_default(), LONGEST_MATCH);
        let ports: Vec<String> = self.ports.iter().map(u16::to_string).collect();
        match self.woke? {
            Woke::Marker => Some(format!("matched: {line}")),
            Woke::FailMarker => Some(format!("--fail-on matched: {line}")),
            Woke::Url => Some(format!("ready at {line}")),
            Woke::Port if ports.is_empty() => Some("it listened on its port".into()),
            Woke::Port => Some(format!("listening on port {}", ports.join(", "))),
            Woke::Probe => Some("the probe passed".into()),
            _ => None,
        }
    }

    pub(crate) fn restart(&self) -> Option<String> {
        let name = self.terminal.as_ref().filter(|_| self.shell_restarted)?;
        Some(format!(
            "the shell of terminal {name} had to be restarted, and has lost its variables"
        ))
    }

    /// For a job whose command has ended, and whose other processes have not.
    pub fn survivors_notice(&self) -> Option<Notice> {
        let text = || format!("job {} left {} running", self.id, processes(&self.survivors));
        (!self.survivors.is_empty()).then(|| Notice { text: text(), next: vec![self.stop("that")] })
    }

    /// What the caller cannot see in the output, and may want to act on.
    pub fn advice(&self) -> Vec<Notice> {
        let (job, mut notices) = (self.id, Vec::new());
        notices.extend(self.first_omitted.clone().map(|lines| Notice {
            text: format!("job {job} wrote {}", Size(self.total_bytes)),
            next: vec![NextStep::ReadLog { job, lines }],
        }));
        notices.extend(self.abridged.map(|abridged| {
            let total = Size(self.total_bytes);
            let (text, next) = match abridged {
                Abridged::Digest { has_failures: true } => {
                    (format!("digest of {total}"), NextStep::ReadFailure(job))
                }
                Abridged::Digest { has_failures: false } => {
                    (format!("digest of {total}"), NextStep::ReadAll(job))
                }
                Abridged::Page { next, size } => (
                    format!("job {job} wrote {total}, and this is its start"),
                    NextStep::ReadPage { job, offset: next, size },
                ),
            };
            Notice { text, next: vec![next] }
        }));
        if self.unmentioned_loss > 0 {
            let lost = Size(self.unmentioned_loss);
            notices.push(
                format!(
                    "{lost} of job {job}'s output was not kept, past --max-log or on a full disk"
                )
                .into(),
            );
        }
        notices.extend(self.survivors_notice());
        notices.extend(self.restart().map(Notice::from));
        notices.extend(self.hints.iter().map(|hint| format!("hint: {}", hint.message).into()));
        notices
    }
}

pub(crate) fn processes(list: &[Survivor]) -> String {
    let name = |process: &Survivor| format!("{} `{}`", process.pid, clip(&process.command, 60));
    let mut names: Vec<String> = list.iter().take(NAMED_PROCESSES).map(name).collect();
    names.extend((list.len() > NAMED_PROCESSES).then(|| "…".into()));
    let noun = if list.len() == 1 { "process" } else { "processes" };
    format!("{} {noun} ({})", list.len(), names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Face;

    fn running() -> Report {
        let report = serde_json::json!({
            "id": "abc1", "owner": "bob", "project": "/p", "command": "make", "cwd": "/p", "state": "running",
            "started_at": "2026-01-01T00:00:00Z", "duration_ms": 15_000, "truncated": false, "total_bytes": 0,
            "dropped_bytes": 0, "unread_bytes": 0, "log": "", "pinned": false, "expect_quiet": false,
            "takes_input": false, "shell_restarted": false, "open_failure": false, "hints": [], "urls": [],
            "ports": [], "survivors": [],
        });
        Report { is_own: true, ..serde_json::from_value(report).unwrap() }
    }

    #[test]
    fn each_face_words_the_same_steps_in_its_own_way() {
        let (sentence, start) = (running().sentence(), "job abc1 is still running after 15s");
        assert_eq!(
            sentence.words(Face::Commands),
            format!("{start}; `xcheck abc1 --wait` waits, `xstop abc1` ends it")
        );
        assert_eq!(
            sentence.words(Face::Tools),
            format!("{start}; check_command with wait waits for it, stop_command ends it")
        );
    }

    #[test]
    fn nobody_is_advised_to_wait_for_a_server_or_to_stop_anothers_job() {
        let report = Report { expect_quiet: true, is_own: false, ..running() };
        assert_eq!(report.sentence().next, [NextStep::LeaveTo(report.owner.clone())]);
    }

    #[test]
    fn an_unknown_status_is_not_called_zero() {
        assert!(Report { state: JobState::Exited, ..running() }.brief().contains("unknown"));
    }
}
