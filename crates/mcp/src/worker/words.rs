//! Reports as replies. Some clients show a model only the text and others only the structured
//! part, so each says everything.

use crate::Wording;
use crate::exchange::{Reply, Rider};
use serde_json::{Value, json};
use xjob_common::control::Survivor;
use xjob_common::state::Activity;
use xjob_common::units::{Size, rough_duration};
use xjob_common::{Error, ErrorKind, Result};
use xjob_ops::Report;
use xjob_ops::events::Event;
use xjob_ops::report::JobState;
use xjob_ops::show::Shown;
use xjob_ops::stop::Stopped;
use xjob_text::{clip, printable};

const LONGEST_FIELD: usize = 500;
const MOST_PROCESSES: usize = 10;

pub fn job(shown: &Shown, wording: Wording) -> Reply {
    let notes = notes(shown, wording);
    let output = shown.report.output.as_deref().unwrap_or_default().trim_end_matches('\n');
    // The notes come first, so that no line of output can pass for one.
    let text = match output {
        "" => notes.join("\n"),
        _ => format!("{}\noutput:\n{output}", notes.join("\n")),
    };
    Reply { text, structured: with_notes(bounded(&shown.report), &notes) }
}

pub fn event(event: &Event, wording: Wording) -> Rider {
    let (report, notes) = (&event.shown.report, notes(&event.shown, wording));
    let mut lines = vec![format!("event [{}] of `{}`", event.kind(), command(report))];
    lines.extend_from_slice(&notes);
    lines.extend(report.output.iter().flat_map(|it| it.lines()).map(|line| format!("  | {line}")));
    let mut event = json!(event.json());
    event["job"] = with_notes(bounded(report), &notes);
    Rider::Event { text: lines.join("\n"), event }
}

pub fn stopped(stopped: Stopped, wording: Wording) -> Result<Reply> {
    if !stopped.remaining.is_empty() {
        let (id, left) = (stopped.id, processes(&stopped.remaining));
        let message =
            format!("could not end {left} of job {id}: another user's, or stuck in the kernel");
        return Err(Error::new(ErrorKind::Busy, message));
    }
    let report = stopped.report?;
    let rest = match report.state {
        JobState::Lost => "every process still tied to it was ended, but others may remain",
        _ if stopped.had_processes => "nothing of it is left",
        _ => "it had already ended",
    };
    let mut notes = vec![format!("{}; {rest}", status(&report, wording))];
    notes.extend(restart(&report));
    Ok(Reply { text: notes.join("\n"), structured: with_notes(bounded(&report), &notes) })
}

pub fn listing(reports: &[Report], notes: Vec<String>, wording: Wording) -> Reply {
    let row = |report: &Report| {
        let mut facts = vec![status(report, wording)];
        facts.extend(report.open_failure.then(|| "open failure".into()));
        facts.extend(report.urls.first().filter(|_| report.ended_at.is_none()).cloned());
        facts.extend(
            (report.unread_bytes > 0).then(|| format!("{} unread", Size(report.unread_bytes))),
        );
        format!("{}: {}", printable(&clip(&facts.join(", "), LONGEST_FIELD)), command(report))
    };
    let rows: Vec<String> = reports.iter().map(row).collect();
    let mut reply = Reply {
        text: if rows.is_empty() { "no such jobs in this project".into() } else { rows.join("\n") },
        structured: json!({ "jobs": reports.iter().map(bounded).collect::<Vec<_>>() }),
    };
    notes.iter().for_each(|note| reply.carry(Rider::Note(printable(note))));
    reply
}

fn command(report: &Report) -> String {
    printable(&clip(report.command.trim(), 80))
}

fn status(report: &Report, wording: Wording) -> String {
    let state = match report.activity {
        Some(Activity::Quiet) => "running, but quiet,".into(),
        Some(Activity::Input) => "waiting for input".into(),
        Some(Activity::Stuck) => "running, but looks stuck,".into(),
        Some(Activity::Active) | None => (wording.state)(report),
    };
    format!("job {} {state} after {}", report.label(), rough_duration(report.duration()))
}

/// How the job stands, and what to call next.
fn notes(shown: &Shown, wording: Wording) -> Vec<String> {
    let report = &shown.report;
    let mut notes = vec![status(report, wording)];
    notes.extend(report.launch_error.iter().map(|error| format!("it could not start: {error}")));
    notes.extend((wording.cause_of_waking)(report));
    notes.extend(shown.is_unmet.then(|| "it ended before its wake condition was met".into()));
    notes.extend(report.reason.clone());
    let whose = report.if_own("stop_command ends that");
    let next = match report.state {
        JobState::Running if report.takes_input && report.activity == Some(Activity::Input) => {
            Some("send_input answers it")
        }
        JobState::Running | JobState::Lost if !report.is_own => Some(&*whose),
        JobState::Running if report.expect_quiet => Some("stop_command ends it"),
        JobState::Running => Some("check_command with wait waits for it; stop_command ends it"),
        JobState::Lost => Some("its supervisor was killed; stop_command ends what is left of it"),
        JobState::Exited | JobState::TimedOut | JobState::Stopped => None,
    };
    notes.extend(next.map(String::from));
    notes.extend(shown.first_omitted.iter().map(|omitted| {
        let (total, first, last) = (Size(report.total_bytes), omitted.start(), omitted.end());
        format!("it wrote {total}; for the rest, give read_command_output a search, or lines {first}:{last}")
    }));
    if !report.survivors.is_empty() {
        notes.push(format!("it left {} running; {whose}", processes(&report.survivors)));
    }
    notes.extend(restart(report));
    notes.extend(report.hints.iter().map(|hint| format!("hint: {}", hint.message)));
    notes.iter().map(|note| printable(&clip(note, LONGEST_FIELD))).collect()
}

fn restart(report: &Report) -> Option<String> {
    let note = "its terminal's shell had to be restarted, and has lost its variables";
    report.shell_restarted.then(|| note.into())
}

fn processes(list: &[Survivor]) -> String {
    let first = list.first().map(|process| clip(&process.command, 60)).unwrap_or_default();
    match list.len() {
        1 => format!("`{first}`"),
        count => format!("{count} processes, such as `{first}`,"),
    }
}

/// The job report, with the fields that can be of any length cut short.
fn bounded(report: &Report) -> Value {
    let mut report = report.clone();
    report.survivors.truncate(MOST_PROCESSES);
    let commands = report.survivors.iter_mut().map(|process| &mut process.command);
    for text in commands.chain([&mut report.command]).chain(&mut report.matched) {
        *text = clip(text, LONGEST_FIELD);
    }
    json!(report)
}

fn with_notes(mut report: Value, notes: &[String]) -> Value {
    report["notes"] = notes.into();
    report
}
