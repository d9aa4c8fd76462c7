//! Reports as replies. Some clients show a model only the text and others only the structured
//! part, so each says everything.

use crate::exchange::{Reply, Rider};
use serde_json::{Value, json};
use xjob_common::git::Repository;
use xjob_common::units::Size;
use xjob_common::{Error, ErrorKind, Result};
use xjob_report::{Event, Face, Report, Stopped, Woke};
use xjob_text::{clip, printable};

const LONGEST_FIELD: usize = 500;
const MOST_PROCESSES: usize = 10;

pub fn job(report: &Report) -> Reply {
    let mut notes = notes(report);
    // The conversation may have moved to another of them than the server stands in.
    let repository = Repository::at(report.project.as_str().as_ref());
    if repository.is_some_and(|repository| repository.worktrees().len() > 1) {
        notes.push(printable(&format!(
            "its folder is {}; cwd chooses another worktree",
            report.cwd
        )));
    }
    // The notes come first, so that no line of output can pass for one.
    let text = match report.output.as_deref().unwrap_or_default().trim_end_matches('\n') {
        "" => notes.join("\n"),
        output => format!("{}\noutput:\n{output}", notes.join("\n")),
    };
    Reply { text, structured: with_notes(bounded(report), &notes) }
}

pub fn event(event: &Event) -> Rider {
    let mut structured = json!(event);
    structured["job"] = with_notes(bounded(&event.job), &notes(&event.job));
    Rider::Event {
        text: format!("event {}", event.lines(Face::Tools).join("\n")),
        event: structured,
    }
}

pub fn stopped(stopped: Stopped) -> Result<Reply> {
    let notes: Vec<String> = stopped.sentences().iter().map(|line| printable(line)).collect();
    if !stopped.has_worked() {
        return Err(Error::new(ErrorKind::Busy, notes.join("; ")));
    }
    Ok(Reply { text: notes.join("\n"), structured: with_notes(bounded(&stopped.report?), &notes) })
}

pub fn listing(reports: &[Report], notes: Vec<String>) -> Reply {
    let row = |report: &Report| {
        let mut facts = vec![report.sentence().text];
        facts.extend(report.open_failure.then(|| "open failure".into()));
        facts.extend(report.urls.first().filter(|_| report.ended_at.is_none()).cloned());
        facts.extend(ports(report));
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
    notes.iter().for_each(|text| reply.carry(note(text)));
    reply
}

pub fn note(text: &str) -> Rider {
    Rider::Note(printable(text))
}

fn ports(report: &Report) -> Option<String> {
    let ports = report.port_variables();
    Some(ports.collect::<Vec<_>>().join(" "))
        .filter(|it| !it.is_empty() && report.ended_at.is_none())
}

fn command(report: &Report) -> String {
    printable(&clip(report.command.trim(), 80))
}

/// How the job stands, and what to call next.
fn notes(report: &Report) -> Vec<String> {
    let mut notes = vec![report.sentence()];
    notes.extend(report.cause_of_waking().map(Into::into));
    notes.extend(ports(report).map(|ports| format!("its ports: {ports}").into()));
    notes.extend(report.advice());
    notes.iter_mut().for_each(|note| note.text = clip(&note.text, LONGEST_FIELD));
    notes.iter().map(|note| printable(&note.words(Face::Tools))).collect()
}

/// The job report without what is empty or usual, since a model pays for each byte. The fields that
/// can be of any length are cut short.
fn bounded(report: &Report) -> Value {
    let mut report = report.clone();
    report.survivors.truncate(MOST_PROCESSES);
    let commands = report.survivors.iter_mut().map(|process| &mut process.command);
    for text in commands.chain([&mut report.command]).chain(&mut report.matched) {
        *text = clip(text, LONGEST_FIELD);
    }
    let is_usual = |name: &str| match name {
        "attempt" => report.attempt.0 == 1,
        "log" | "usage" | "supervisor_pid" | "project" | "started_at" | "ended_at" => true,
        "owner" => report.is_own,
        "cwd" => report.cwd == report.project.as_str(),
        "pid" => report.ended_at.is_some(),
        "woke" => report.woke == Some(Woke::Exit),
        "total_bytes" => !report.truncated,
        _ => false,
    };
    let mut all = json!(report);
    // The output has the diagnostics and says how many are new.
    if let Some(digest) = all["digest"].as_object_mut() {
        digest.retain(|name, value| {
            !["diagnostics", "new", "fixed"].contains(&&**name) && !value.is_null()
        });
    }
    if let Some(fields) = all.as_object_mut() {
        fields.retain(|name, value| {
            let is_empty = [json!(null), json!(false), json!([]), json!({})].contains(value)
                || *value == 0 && name.ends_with("_bytes");
            !is_empty && !is_usual(name)
        });
    }
    all
}

fn with_notes(mut report: Value, notes: &[String]) -> Value {
    report["notes"] = notes.into();
    report
}
