//! A job's report in words: how it stands, and what to call next.

use crate::console::Console;
use std::io;
use xjob_common::control::Survivor;
use xjob_common::state::{Activity, Stopper};
use xjob_common::units::{Size, rough_duration};
use xjob_ops::Report;
use xjob_ops::report::{JobState, Woke};
use xjob_ops::show::Shown;
use xjob_text::clip;

const NAMED_PROCESSES: usize = 3;
const LONGEST_MATCH: usize = 300;

/// A word or two, for a table.
pub fn brief(report: &Report) -> String {
    match (report.state, report.exit_code, report.signal) {
        (JobState::Running, ..) => "running".into(),
        (JobState::Exited, None, Some(signal)) => format!("killed by {signal}"),
        (JobState::Exited, code, _) => format!("exited {}", code.unwrap_or_default()),
        (JobState::TimedOut, ..) => "timed out".into(),
        (JobState::Stopped, ..) => "stopped".into(),
        (JobState::Lost, ..) => "lost".into(),
    }
}

pub fn sentence(report: &Report) -> String {
    let (id, job) = (report.id, report.label());
    let time = rough_duration(report.duration());
    if let Some(error) = &report.launch_error {
        return format!("job {job} could not start: {error}");
    }
    let stop = report.if_own(format!("`xstop {id}` ends it"));
    match report.state {
        JobState::Running
            if report.woke.is_some_and(|woke| woke.is_ready() || woke == Woke::FailMarker) =>
        {
            format!("job {job} is still running; {stop}")
        }
        JobState::Running => {
            let doing = match report.activity {
                Some(Activity::Quiet) => "is still running, but quiet,",
                Some(Activity::Input) => "is waiting for input",
                Some(Activity::Stuck) => "looks stuck",
                Some(Activity::Active) | None => "is still running",
            };
            let probe = report.probe_status.map(|status| format!("its probe last exited {status}"));
            let reasons: Vec<String> = report.reason.clone().into_iter().chain(probe).collect();
            let why = if reasons.is_empty() {
                String::new()
            } else {
                format!(" ({})", reasons.join("; "))
            };
            let next = if report.expect_quiet {
                String::new()
            } else {
                format!("`xcheck {id} --wait` waits, ")
            };
            let asks = report.takes_input && report.activity == Some(Activity::Input);
            let next = if asks { format!("`xsend {id} TEXT` answers, ") } else { next };
            format!("job {job} {doing} after {time}{why}; {next}{stop}")
        }
        JobState::Lost => format!(
            "job {job} is lost: its supervisor was killed; {}",
            report.if_own(format!("`xstop {id}` ends what is left of it"))
        ),
        JobState::Stopped => {
            let why = match report.stopped_by {
                Some(Stopper::Interrupt) => ", because its caller was interrupted",
                Some(Stopper::OutputClosed) => ", because nobody read its output",
                Some(Stopper::Tie) => ", because the process it was tied to ended",
                Some(Stopper::Signal) => ", by a signal to its supervisor",
                Some(Stopper::Request) | None => "",
            };
            format!("job {job} was stopped after {time}{why}")
        }
        JobState::Exited if report.exit_code.is_none() => {
            format!("job {job} was {} after {time}", brief(report))
        }
        JobState::Exited | JobState::TimedOut => {
            format!("job {job} {} after {time}", brief(report))
        }
    }
}

pub fn processes(list: &[Survivor]) -> String {
    let name = |process: &Survivor| format!("{} `{}`", process.pid, clip(&process.command, 60));
    let mut names: Vec<String> = list.iter().take(NAMED_PROCESSES).map(name).collect();
    names.extend((list.len() > NAMED_PROCESSES).then(|| "…".into()));
    let noun = if list.len() == 1 { "process" } else { "processes" };
    format!("{} {noun} ({})", list.len(), names.join(", "))
}

/// The report with `--json`, and otherwise its preview.
pub fn print(console: &mut Console, shown: &Shown) -> io::Result<()> {
    match console.is_json {
        true => console.json(&shown.report)?,
        false => console.print(shown.report.output.as_deref().unwrap_or_default())?,
    }
    console.flush()
}

/// The condition that ended a wait.
pub fn cause_of_waking(report: &Report) -> Option<String> {
    let line = clip(report.matched.as_deref().unwrap_or_default(), LONGEST_MATCH);
    let ports: Vec<String> = report.ports.iter().map(u16::to_string).collect();
    match report.woke? {
        Woke::Marker => Some(format!("matched: {line}")),
        Woke::FailMarker => Some(format!("--fail-on matched: {line}")),
        Woke::Url => Some(format!("ready at {line}")),
        Woke::Port if ports.is_empty() => Some("it listened on its port".into()),
        Woke::Port => Some(format!("listening on port {}", ports.join(", "))),
        Woke::Probe => Some("the probe passed".into()),
        _ => None,
    }
}

pub fn restart(report: &Report) -> Option<String> {
    let name = report.terminal.as_ref().filter(|_| report.shell_restarted)?;
    Some(format!("the shell of terminal {name} had to be restarted, and has lost its variables"))
}

/// What the caller may want to do next.
pub fn advice(shown: &Shown) -> Vec<String> {
    let (report, id) = (&shown.report, shown.report.id);
    let mut lines = Vec::new();
    if let Some(omitted) = &shown.first_omitted {
        let (total, first, last) = (Size(report.total_bytes), omitted.start(), omitted.end());
        lines.push(format!(
            "job {id} wrote {total}; for the rest: `xlog {id} --lines {first}:{last}`, or `xlog {id} --grep RE`"
        ));
    }
    if !report.survivors.is_empty() {
        let left = processes(&report.survivors);
        lines.push(format!(
            "job {id} left {left} running; {}",
            report.if_own(format!("`xstop {id}` ends that"))
        ));
    }
    lines.extend(restart(report));
    lines.extend(report.hints.iter().map(|hint| format!("hint: {}", hint.message)));
    lines
}

/// The notices that go with a report. Without `with_state`, only what the caller cannot see.
pub fn tell(console: &mut Console, shown: &Shown, with_state: bool) {
    let report = &shown.report;
    cause_of_waking(report).into_iter().for_each(|cause| console.notice(cause));
    if shown.is_unmet {
        console.notice(format_args!("{}, before its wake condition was met", sentence(report)));
    } else if with_state {
        console.notice(sentence(report));
    }
    advice(shown).into_iter().for_each(|advice| console.notice(advice));
}
