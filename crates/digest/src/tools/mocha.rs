use super::{Role, Rule, Tool};
use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits, fits_any};
use crate::traces::javascript;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "mocha",
    role: Role::Tests,
    separator: " > ",
    rules: &[Rule("{n} passing ({w})", summary), Rule("{n}) {}", failure)],
    passes: "
        ✓ {} ({n}ms)
        ✔ {} ({n}ms)
        ✓ {}
        ✔ {}
    ",
    routine: "
        {n}) {}
        - {}
    ",
    progress: Some("․.,!"),
    has_outline: true,
    ..Tool::BLANK
};

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.block(|line| !fits_any(line.trimmed(), "{n} pending\n{n} failing"));
    let counts = Counts::in_words(&texts(lines).collect::<Vec<_>>().join(" "))?;
    draft.context = if counts.failed > 0 { "failures".into() } else { String::new() };
    draft.close(counts, at.parts[1]);
    at.take(lines.len())
}

/// The failures follow the summary, each under the titles of its suites.
fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    (at.line.indent() == 2 && !draft.context.is_empty()).then_some(())?;
    let titles = at.rest.iter().take(12).position(|line| line.text.ends_with(':'))? + 1;
    let (mut is_past_stack, mut blanks) = (false, 0);
    let lines = at.block(|line| {
        is_past_stack |= line.trimmed().starts_with("at ");
        blanks = if line.is_blank() { blanks + 1 } else { 0 };
        line.indent() == 2 && fits(line.trimmed(), "{n}) {}")
            || blanks == 3
            || is_past_stack && !line.is_blank() && line.indent() < 4
    });
    let inner = lines.get(1..titles)?.iter().map(Line::trimmed);
    let name = [at.parts[1]].into_iter().chain(inner).collect::<Vec<_>>().join(TOOL.separator);
    let mut diagnostic = Diagnostic::of_test(name.trim_end_matches(':'), lines);
    let mut error: Vec<&str> = texts(&lines[titles..]).collect();
    // Mocha adds a diff of its own, though Node's message has the values.
    if let Some(diff) = error.iter().position(|it| it.trim() == "+ expected - actual")
        && error[..diff].iter().any(|it| it.contains("+ actual - expected") || it.contains(" !== "))
    {
        let len = error[diff..].iter().take_while(|it| !it.trim().starts_with("at ")).count();
        error.drain(diff..diff + len);
    }
    javascript::read(&mut diagnostic, &error, "");
    draft.report(diagnostic);
    at.take(lines.len())
}
