use super::{Role, Rule, Tool, opens};
use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits, fits_any, parts};
use crate::traces::javascript;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "vitest",
    role: Role::Tests,
    separator: " > ",
    rules: &[
        Rule("RUN  v{n}.{}", opens),
        Rule("DEV  v{n}.{}", opens),
        Rule("RERUN {}", opens),
        Rule("FAIL  {}", failure),
        Rule("⎯{} Un{} ⎯{}", unhandled),
        Rule("→ {}", foretaste),
        Rule("Test Files  {}", summary),
    ],
    passes: "✓ {} {n}ms",
    routine: "
        ✓ {}
        ❯ {}
        × {}
        ↓ {}
        Snapshots  {n} failed
        ⎯{}⎯
        stdout | {}
        stderr | {}
        Coverage enabled with {w}
        Start at {}
        Duration {}
        Errors  {n} error{}
        Type Errors  no errors
        Isolate {}
        at least ~{} faster {}
    ",
    progress: Some("·x-"),
    ..Tool::BLANK
};

fn is_rule(line: &Line) -> bool {
    line.trimmed().starts_with('⎯') || line.trimmed().starts_with("Test Files  ")
}

/// The list of tests has each message, of any number of lines, before the failures give it again.
fn foretaste(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_next = |line: &Line| line.is_blank() || fits_any(line.trimmed(), TOOL.routine);
    draft.is_open().then(|| at.take(at.block(is_next).len()))?
}

/// Tests that failed with one error are named together above it.
fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_heading = |line: &Line| line.trimmed().starts_with("FAIL  ");
    (at.parts[0].contains(" > ") || fits(at.parts[0], "{} [ {} ]")).then_some(())?;
    let headings = at.rest.iter().take_while(|line| is_heading(line)).count();
    let len = headings
        + at.rest[headings..].iter().take_while(|it| !is_rule(it) && !is_heading(it)).count();
    let error: Vec<&str> = texts(&at.rest[headings..len]).take(400).collect();
    for heading in &at.rest[..headings] {
        let name = heading.trimmed()["FAIL".len()..].trim();
        let file = name.split(" > ").next()?.split(" [ ").next()?.rsplit(' ').next()?;
        let mut diagnostic = Diagnostic::over(&at.rest[..len]);
        diagnostic.test = name.contains(" > ").then(|| name.to_owned());
        javascript::read(&mut diagnostic, if draft.is_full() { &[] } else { &error }, file);
        draft.report(diagnostic);
    }
    at.take(len)
}

fn unhandled(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.block(is_rule);
    if at.parts[1] != "handled Errors" {
        let mut diagnostic = Diagnostic::over(lines);
        javascript::read(&mut diagnostic, &texts(&lines[1..]).collect::<Vec<_>>(), "");
        draft.report(diagnostic);
    }
    at.take(lines.len())
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let [tests, ..] = parts(at.ahead(1), "Tests  {}")?;
    let time =
        (2..6).find_map(|line| parts(at.ahead(line), "Duration  {w}{}")).map_or("", |it| it[0]);
    draft.close(Counts::in_words(tests).unwrap_or_default(), time);
    at.take(2)
}
