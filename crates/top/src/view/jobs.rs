//! The table of jobs.

use super::{clip, put};
use crate::app::App;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use xjob_common::state::Activity;
use xjob_common::time::Timestamp;
use xjob_ops::list::Scope;
use xjob_report::{JobState, Report};
use xjob_text::printable;

const HEADING: [&str; 7] = ["ID", "NAME", "STATE", "AGE", "URL", "PROJECT", "COMMAND"];
const STATE: usize = 2;
const PROJECT: usize = 5;
const COMMAND: usize = 6;

pub fn draw(app: &App, buffer: &mut Buffer, area: Rect) {
    let entries = &app.snapshot.entries;
    let room = usize::from(area.height.saturating_sub(1));
    let first = app.position.saturating_sub(room / 2).min(entries.len().saturating_sub(room));
    let in_view = entries.iter().skip(first).take(room);
    let mut rows: Vec<_> = in_view.map(|entry| cells(app, &entry.report, area.width)).collect();
    let mut heading = HEADING;
    if app.snapshot.filter.scope == Scope::Repository {
        heading[PROJECT] = "WORKTREE";
    }
    // A column with nothing in it is left out.
    let widths: [usize; 7] = std::array::from_fn(|column| {
        let widest = rows.iter().map(|row| Span::raw(&row[column]).width()).max();
        widest.filter(|&width| width > 0).map_or(0, |width| width.max(heading[column].len()))
    });
    let taken: usize = widths[..COMMAND].iter().filter(|&&it| it > 0).map(|it| it + 2).sum();
    let left = usize::from(area.width).saturating_sub(taken + 2);
    rows.iter_mut().for_each(|row| row[COMMAND] = clip(&row[COMMAND], left));
    let padded = |row: [&str; 7]| -> Vec<Span> {
        let pad = |(text, width): (&str, usize)| match width {
            0 => Span::default(),
            _ => {
                format!("{text}{}", " ".repeat((width + 2).saturating_sub(Span::raw(text).width())))
                    .into()
            }
        };
        row.into_iter().zip(widths).map(pad).collect()
    };
    let mut lines = vec![Line::from_iter(["  ".into()].into_iter().chain(padded(heading))).dim()];
    for (position, row) in (first..).zip(&rows) {
        let mut spans = padded(row.each_ref().map(String::as_str));
        let mark = match position {
            _ if position == app.position => "> ",
            _ if position == first && first > 0 => "↑ ",
            _ if position + 1 == first + room && position + 1 < entries.len() => "↓ ",
            _ => "  ",
        };
        let mut style = Style::new();
        if position == app.position {
            style = style.reversed();
            spans.push(" ".repeat(area.width.into()).into());
        } else {
            spans[STATE].style = colour(&entries[position].report).into();
        }
        spans.insert(0, mark.into());
        lines.push(Line::from(spans).style(style));
    }
    put(buffer, area, lines);
}

fn cells(app: &App, report: &Report, width: u16) -> [String; 7] {
    let mut state = match report.activity {
        None | Some(Activity::Active) => report.brief(),
        Some(activity) => activity.word().into(),
    };
    state.extend(report.open_failure.then_some(" !"));
    state.extend((!report.survivors.is_empty()).then(|| format!(" +{}", report.survivors.len())));
    let is_up = report.ended_at.is_none() || !report.ports.is_empty();
    let url = report.urls.first().filter(|_| is_up);
    let url = url.map(|url| url.trim_start_matches("http://").trim_end_matches('/').to_owned());
    let port = || report.port().map(|port| format!("port {port}"));
    let worktrees = &app.snapshot.worktrees;
    let project = match app.snapshot.filter.scope {
        Scope::Project => None,
        Scope::Repository => worktrees.get(&report.project).filter(|_| worktrees.are_several()),
        Scope::Everywhere => report.project.as_str().rsplit(std::path::is_separator).next(),
    };
    // Of a pending job, what it waits for matters more than its command.
    let reason = report.reason.as_ref().filter(|_| report.state == JobState::Pending);
    let what = &reason
        .map_or(report.command.trim().into(), |it| format!("[{it}] {}", report.command.trim()));
    let short = |text: &str| clip(&printable(text), usize::from(width / 5).max(8));
    [
        report.id.to_string(),
        report
            .name
            .iter()
            .chain(&report.terminal)
            .next()
            .map(|name| short(&name.to_string()))
            .unwrap_or_default(),
        state,
        age(Timestamp::now().since(report.started_at).as_secs()),
        short(&url.or_else(port).unwrap_or_default()),
        short(project.unwrap_or_default()),
        printable(&clip(what, width.into())),
    ]
}

/// One unit only, so that a list of older jobs seldom changes.
pub fn age(seconds: u64) -> String {
    match seconds {
        0..60 => format!("{seconds}s"),
        60..3600 => format!("{}m", seconds / 60),
        3600..86400 => format!("{}h", seconds / 3600),
        _ => format!("{}d", seconds / 86400),
    }
}

fn colour(report: &Report) -> Color {
    match report.activity {
        _ if report.open_failure => Color::Red,
        Some(Activity::Active) => Color::Green,
        Some(_) => Color::Yellow,
        None => Color::Reset,
    }
}
