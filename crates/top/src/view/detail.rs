//! The selected job: how it stands, and its output.

use super::{clip, fitting, put, rule, split, wrap_words};
use crate::app::App;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use unicode_width::UnicodeWidthStr;
use xjob_common::units::{Size, rough_duration};
use xjob_text::Pattern;

pub fn draw(app: &mut App, buffer: &mut Buffer, area: Rect) {
    let (title, rest) = split(area, 1);
    let room = |app: &App| {
        let rows = u16::try_from(notes(app, area.width).len()).unwrap_or(u16::MAX);
        split(rest, rest.height - rows.min(rest.height / 2))
    };
    // Reading may find hints, which take rows from the output.
    let expected = room(app).0;
    app.read_output(expected.height);
    let (text, below) = room(app);
    if text != expected {
        app.read_output(text.height);
    }
    put(buffer, title, heading(app, area.width));
    put(buffer, below, notes(app, area.width));
    let output = &app.output;
    let lines = output.lines.iter().map(|(offset, line)| {
        let is_current = offset.is_some() && *offset == output.current_match;
        marked(line, app.pattern.as_ref(), is_current, output.pan, area.width.into())
    });
    put(buffer, text, lines);
}

fn heading(app: &App, width: u16) -> Option<Line<'static>> {
    let (entry, output) = (app.selected()?, &app.output);
    let report = &entry.report;
    let mut facts = report.brief();
    facts.extend(report.ended_at.map(|_| format!(" after {}", rough_duration(report.duration()))));
    facts.extend(report.open_failure.then_some(", open failure"));
    let size = output.end.0;
    let place = match output.top {
        _ if output.digest_row.is_some() => format!("digest of {}, f shows it all", Size(size)),
        Some(top) => format!("{}% of {}, G follows", top.0 * 100 / size.max(1), Size(size)),
        None if output.shows_screen(&entry.job) => "screen".into(),
        None if size == 0 => "no output".into(),
        None => Size(size).to_string(),
    };
    Some(rule(vec![report.label().bold(), format!("  {facts}  {place}").into()], width))
}

fn notes(app: &App, width: u16) -> Vec<Line<'static>> {
    let Some(report) = app.selected().map(|entry| &entry.report) else { return Vec::new() };
    let mut notes = Vec::from_iter(report.launch_error.clone());
    notes.extend(report.reason.iter().map(|reason| format!("reason: {reason}")));
    let ports = report.port_variables();
    let attempt = (report.attempt.0 > 1).then(|| format!("attempt {}", report.attempt));
    let queue = report.queue.as_ref().map(|queue| format!("queue {queue}"));
    let facts: Vec<String> =
        report.place().into_iter().chain(attempt).chain(queue).chain(ports).collect();
    notes.extend((!facts.is_empty()).then(|| facts.join(", ")));
    let summary = app.output.summary.as_ref().filter(|_| app.output.digest_row.is_none());
    notes.extend(summary.map(|summary| format!("{summary}; f shows the digest")));
    notes.extend(app.output.hints.iter().map(|hint| format!("hint: {hint}")));
    let survivors = report.survivors.iter();
    notes.extend(survivors.map(|it| format!("left running: {} {}", it.pid, clip(&it.command, 60))));
    notes.iter().flat_map(|note| wrap_words(note, width)).map(|row| row.yellow().into()).collect()
}

/// The part of a line that is in view, with its matches marked.
fn marked<'a>(
    line: &'a str,
    pattern: Option<&Pattern>,
    is_current: bool,
    mut pan: usize,
    width: usize,
) -> Line<'a> {
    let matches = pattern.map(|pattern| pattern.find_in(line)).unwrap_or_default();
    if let Some(first) = matches.first().filter(|_| is_current)
        && line[..first.end].width() > width
    {
        pan += line[..first.start].width().saturating_sub(width / 2);
    }
    let mut at = fitting(line, pan).len();
    // Twice the width leaves room for joined characters, which are narrower than their parts.
    let end = at + fitting(&line[at..], 2 * width).len();
    let mut spans = Vec::new();
    for found in matches {
        let (from, to) = (found.start.clamp(at, end), found.end.clamp(at, end));
        if from < to {
            let text = line[from..to].yellow();
            spans.push(line[at..from].into());
            spans.push(if is_current { text.reversed() } else { text.underlined() });
            at = to;
        }
    }
    spans.push(line[at..end].into());
    spans.into()
}
