//! ESLint's default format, which other linters have taken up.

use super::{Rule, Tool, sums_up_if_recognised};
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::draft::Draft;
use crate::parse::At;

pub const TOOL: Tool = Tool {
    name: "eslint",
    rules: &[Rule("{n}:{n}{}", problem), Rule("✖ {n} problem{} ({})", sums_up_if_recognised)],
    ..Tool::BLANK
};

fn problem(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let [line, column, rest, ..] = at.parts;
    let (severity, message) = rest.split_once(' ')?.1.trim_start().split_once(' ')?;
    let severity = match severity {
        "error" | "✖" => Severity::Error,
        "warning" | "⚠" => Severity::Warning,
        _ => return None,
    };
    if let [heading] = at.unread_before(1) {
        (heading.indent() == 0 && !heading.is_blank()).then_some(())?;
        heading.text.clone_into(&mut draft.context);
        at.take_last(1);
    }
    let mut diagnostic = Diagnostic { severity, ..Diagnostic::over(&at.rest[..1]) };
    diagnostic.place =
        Some(Place::new(&draft.context, line, column)).filter(|it| !it.file.is_empty());
    // The columns are padded to the width of the file's longest message.
    diagnostic.say(&message.split_whitespace().collect::<Vec<_>>().join(" "));
    draft.report(diagnostic);
    at.take(1)
}
