//! Drawing. All text reaches the picture through [`put`], which escapes control characters.

mod detail;
mod dialogs;
mod jobs;

use crate::app::{App, Mode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use std::path::Path;
use unicode_width::UnicodeWidthChar;
use xjob_ops::list::Scope;
use xjob_text::printable;

const KEYS: &str =
    "↑↓ move  s stop  r release  a attach  / find  o open  p approve  ? keys  q quit";
const SEARCH_KEYS: &str = "n older match  N newer match  / find  Esc clear  ? keys  q quit";

pub fn draw(app: &mut App, buffer: &mut Buffer) {
    let (heading, rest) = split(buffer.area, 1);
    let (body, footer) = split(rest, rest.height.saturating_sub(1));
    put(buffer, heading, [summary(app)]);
    match &mut app.mode {
        Mode::Help => dialogs::help(buffer, body),
        Mode::Approving(approval) => dialogs::approval(buffer, body, approval),
        _ if app.snapshot.entries.is_empty() => {
            let words = match app.snapshot.folded {
                0 => "No jobs yet. xrun and xbg start them.",
                _ => "Every job so far has only read. u unfolds them.",
            };
            put(buffer, body, ["".into(), words.into()]);
        }
        _ => {
            let wanted = u16::try_from(app.snapshot.entries.len() + 1).unwrap_or(u16::MAX);
            let (list, below) = split(body, wanted.min((body.height * 2 / 5).max(2)));
            jobs::draw(app, buffer, list);
            detail::draw(app, buffer, below);
        }
    }
    let line = last_line(app);
    // A long notice grows upwards, since its end often says what to do.
    let rows = match &app.notice {
        Some(notice) => {
            wrap_words(notice, footer.width).into_iter().map(|it| it.bold().into()).collect()
        }
        None => vec![line],
    };
    let extra = u16::try_from(rows.len() - 1).unwrap_or(u16::MAX).min(body.height / 2);
    let area = Rect { y: footer.y - extra, height: footer.height + extra, ..footer };
    area.positions().for_each(|position| buffer[position].reset());
    put(buffer, area, rows);
}

fn summary(app: &App) -> Line<'static> {
    let (running, failures) = (app.snapshot.running, app.snapshot.open_failures);
    let counted = |count: usize, one: &str, many: &str| match count {
        0 => String::new(),
        _ => format!("  {count} {}", if count == 1 { one } else { many }),
    };
    let place = match (app.snapshot.filter.scope, app.caller.project_root()) {
        (Scope::Project, Ok(root)) => format!("only {}", from_home(root)),
        (Scope::Repository, Ok(root)) if app.snapshot.worktrees.are_several() => {
            format!("every worktree of {}", from_home(root))
        }
        (Scope::Repository, Ok(root)) => from_home(root),
        _ => "every project".into(),
    };
    let requests = app.snapshot.requests.len();
    Line::from(vec![
        "xjob top".bold(),
        format!("  {running} running").into(),
        counted(app.snapshot.pending, "pending", "pending").into(),
        counted(failures, "open failure", "open failures").red(),
        counted(requests, "approval waits (p)", "approvals wait (p)").yellow().bold(),
        counted(app.snapshot.unreadable, "unreadable job", "unreadable jobs").red(),
        counted(app.snapshot.folded, "read folded (u)", "reads folded (u)").dim(),
        format!("  {place}").dim(),
    ])
}

fn from_home(path: &Path) -> String {
    let below = xjob_sys::user::home().and_then(|home| path.strip_prefix(home).ok());
    below.map_or(path.into(), |below| Path::new("~").join(below)).display().to_string()
}

fn last_line(app: &App) -> Line<'static> {
    match &app.mode {
        Mode::Browsing if app.pattern.is_some() => legend(SEARCH_KEYS),
        Mode::Browsing => legend(KEYS),
        Mode::Help => legend("Esc back"),
        Mode::Typing(text) => Line::from(vec![format!("/{text}").into(), " ".reversed()]),
        Mode::Stopping(_, label) => {
            format!("Stop job {label} and all it started? [y] yes, [n] no").yellow().bold().into()
        }
        Mode::Restarting(_, label) => {
            format!("Run job {label} again? [y] yes, [n] no").yellow().bold().into()
        }
        Mode::Approving(approval) if !approval.is_read => {
            legend("↓ read on, to approve  n reject  p next  Esc back")
        }
        Mode::Approving(approval) if approval.request.question.remember.is_some() => {
            legend("y once  r remember for owner  a remember always  n reject  p next  Esc back")
        }
        Mode::Approving(_) => legend("y once  n reject  p next  Esc back"),
    }
}

fn legend(keys: &'static str) -> Line<'static> {
    let pairs = keys.split("  ").filter_map(|pair| pair.split_once(' '));
    pairs.flat_map(|(key, does)| [key.cyan().bold(), format!(" {does}  ").into()]).collect()
}

/// The first rows, and the rest.
fn split(area: Rect, rows: u16) -> (Rect, Rect) {
    let rows = rows.min(area.height);
    (Rect { height: rows, ..area }, Rect { y: area.y + rows, height: area.height - rows, ..area })
}

/// A line to a row. What does not fit is cut.
fn put<'a>(buffer: &mut Buffer, area: Rect, lines: impl IntoIterator<Item = Line<'a>>) {
    for (y, mut line) in (area.top()..area.bottom()).zip(lines) {
        line.spans.iter_mut().for_each(|span| span.content = printable(&span.content).into());
        buffer.set_line(area.x, y, &line, area.width);
    }
}

fn rule(title: Vec<Span<'static>>, width: u16) -> Line<'static> {
    let rest = format!(" {}", "─".repeat(width.into()));
    ["── ".dim()].into_iter().chain(title).chain([rest.dim()]).collect()
}

/// The longest start of `text` that takes at most `columns`. A control character counts as one.
fn fitting(text: &str, columns: usize) -> &str {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(1);
        used > columns
    });
    overflow.map_or(text, |(at, _)| &text[..at])
}

/// At most `columns` wide, and ending with `…` if anything was left out.
fn clip(text: &str, columns: usize) -> String {
    match columns.checked_sub(1) {
        _ if fitting(text, columns).len() == text.len() => text.to_owned(),
        Some(kept) => format!("{}…", fitting(text, kept)),
        None => String::new(),
    }
}

fn wrap_words(text: &str, width: u16) -> Vec<String> {
    let mut rows: Vec<String> = Vec::new();
    for word in printable(text).split(' ') {
        let cells = |text: &str| Span::raw(text).width();
        match rows.last_mut().filter(|row| cells(row) + cells(word) < width.into()) {
            Some(row) => row.extend([" ", word]),
            None => rows.extend(wrap(word, width)),
        }
    }
    rows
}

/// Rows that join up to the whole text, with every space kept.
fn wrap(text: &str, width: u16) -> Vec<String> {
    let (mut rows, mut row, mut used) = (Vec::new(), String::new(), 0);
    for c in printable(text).chars() {
        let cells = Span::raw(&*c.encode_utf8(&mut [0; 4])).width();
        if used + cells > width.into() {
            rows.push(std::mem::take(&mut row));
            used = 0;
        }
        row.push(c);
        used += cells;
    }
    rows.push(row);
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_clipped_by_its_columns() {
        assert_eq!(
            [6, 5, 4, 0].map(|columns| clip("漢字語", columns)),
            ["漢字語", "漢字…", "漢…", ""]
        );
        assert_eq!(clip("e\u{301}e\u{301}", 2), "e\u{301}e\u{301}");
    }
}
