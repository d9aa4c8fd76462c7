//! The pages that take the place of the jobs: the keys, and a request for approval.

use super::{jobs, put, rule, split, wrap};
use crate::app::Approval;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Stylize;
use ratatui::text::Line;
use xjob_common::time::Timestamp;

const KEYS: [(&str, &str); 19] = [
    ("↑ ↓  k j", "Select a job"),
    ("PgUp PgDn  b Space", "Scroll its output by a page; K and J by a line"),
    ("← →  h l", "Scroll sideways"),
    ("Home End  g G", "Go to the start; follow the end"),
    ("/", "Find a regular expression, from the end"),
    ("n N", "Go to an older match; a newer one"),
    ("Esc", "Clear the search, and follow the end"),
    ("f", "Show the digest of its failures, or its output again"),
    ("u", "Unfold the ended commands that only read, or fold them"),
    ("w", "Show the repository, this project or every project"),
    ("s", "Stop the job and all it started, once confirmed"),
    ("R", "Restart it, once confirmed"),
    ("r", "Release it: the xrun that waits for it hands off"),
    ("a  Enter", "Attach to its terminal; Ctrl-\\ comes back"),
    ("o", "Open its URL in the browser"),
    ("p", "Answer pending approvals"),
    ("q  Ctrl-C", "Quit; the jobs run on"),
    ("", ""),
    ("In STATE", "! is an open failure; +N, processes left running"),
];

/// Starts the later rows of a long line, so that none can pass for a line of its own.
const CONTINUED: &str = "  ↪ ";

pub fn help(buffer: &mut Buffer, area: Rect) {
    let keys =
        KEYS.map(|(key, does)| Line::from(vec![format!("  {key:20}").cyan().bold(), does.into()]));
    put(buffer, area, [rule(vec!["Keys".bold()], area.width)].into_iter().chain(keys));
}

pub fn approval(buffer: &mut Buffer, area: Rect, approval: &mut Approval) {
    let (title, body) = split(area, 1);
    let request = &approval.request;
    let age = jobs::age(Timestamp::now().since(request.asked_at).as_secs());
    let heading = vec![request.id.to_string().bold(), format!("  asked {age} ago").into()];
    put(buffer, title, [rule(heading, area.width)]);

    let mut lines = request.question.describe();
    lines.push(format!("  for owner {}", request.question.owner.as_str()));
    let (width, mut rows) = (area.width.saturating_sub(4), Vec::new());
    for line in &lines {
        let mut pieces = wrap(line, width).into_iter();
        rows.extend(pieces.next().map(Line::from));
        rows.extend(pieces.map(|piece| Line::from(vec![CONTINUED.dim(), piece.into()])));
    }
    let last_page = rows.len().saturating_sub(body.height.into());
    approval.first_row = approval.first_row.min(last_page);
    approval.is_read |= approval.first_row == last_page && body.height > 0 && width > 1;
    put(buffer, body, rows.into_iter().skip(approval.first_row));
}
