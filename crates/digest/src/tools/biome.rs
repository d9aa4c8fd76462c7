use super::{Rule, Tool};
use crate::counts::Counts;
use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::draft::Draft;
use crate::parse::At;
use crate::snippet::code_line;

pub const TOOL: Tool = Tool {
    name: "biome",
    rules: &[Rule("{w} {}━━", diagnostic), Rule("Found {n} {w}.", found)],
    routine: "Checked {n} file{} in {}",
    ..Tool::BLANK
};

fn diagnostic(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let (place, rule) = (at.parts[0], at.parts[1].split(' ').next()?);
    let (mark, message) = at.ahead(2).split_once(' ')?;
    let severity = match mark {
        "×" | "✖" => Severity::Error,
        "!" | "⚠" | "i" | "ℹ" => Severity::Warning,
        _ => return None,
    };
    let lines = at.indented_block();
    // The last one names only the command.
    if rule.starts_with('━') {
        return at.take(lines.len());
    }
    let mut diagnostic = Diagnostic { severity, ..Diagnostic::over(lines) };
    diagnostic.place = Some(Place::parse(place).unwrap_or_else(|| Place::whole(place)));
    diagnostic.say(&format!("{message} {rule}"));
    for text in lines.iter().skip(3).map(|line| line.trimmed()) {
        match (code_line(text), text.split_once('│')) {
            (_, Some((_, edit))) if edit.starts_with(" - ") || edit.starts_with(" + ") => {
                let code = edit[3..].replace(['·', '→'], " ");
                diagnostic.say(&format!("{} {}", &edit[1..2], code.trim()));
            }
            (Some(quoted), _) if quoted.is_marked && diagnostic.source.is_empty() => {
                quoted.code.trim().clone_into(&mut diagnostic.source);
            }
            (_, Some(_)) => {}
            (_, None) => diagnostic.say(text.trim_start_matches("i ").trim_start_matches("ℹ ")),
        }
    }
    draft.report(diagnostic);
    at.take(lines.len())
}

fn found(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.is_recognised.then(|| draft.count(Counts::in_words(at.line.text).unwrap_or_default()))?;
    at.take(1)
}
