use super::{Role, Rule, Tool, opens};
use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits, fits_any, parts};
use crate::snippet::code_line;
use crate::traces::javascript;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "bun test",
    role: Role::Tests,
    separator: " > ",
    rules: &[
        Rule("bun test v{n}.{}", opens),
        Rule("{w}:", file),
        Rule("(fail) {}", failure),
        Rule("✗ {}", |draft, at| if draft.is_open() { failure(draft, at) } else { None }),
        Rule("# Unhandled error between tests", unhandled),
        Rule("{n} tests failed:", repeated),
        Rule("{n} tests skipped:", repeated),
        Rule("{n} pass", summary),
    ],
    passes: "
        (pass) {} [{w}s]
        (pass) {}
        ✓ {} [{w}s]
        ✓ {}
    ",
    routine: "
        (skip) {}
        (todo) {}
        » {}
    ",
    ..Tool::BLANK
};

fn file(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let file = at.parts[0];
    (file.contains('.') && javascript::is_test_file(file))
        .then(|| file.clone_into(&mut draft.context))?;
    draft.run.suites.push((at.line.number, file.to_owned()));
    at.take(1)
}

/// The error stands before the line that names its test.
fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let name = parts(at.parts[0], "{} [{w}s]").map_or(at.parts[0], |it| it[0]);
    let before = at.unread_before(1_000);
    let is_result =
        |line: &Line| fits_any(line.text, TOOL.passes) || fits_any(line.text, TOOL.routine);
    let before = &before[before.iter().rposition(is_result).map_or(0, |at| at + 1)..];
    let is_error = |line: &Line| fits_any(line.text, "error: {}\n{w}Error: {}\nError: {}");
    let error = before.iter().rposition(is_error).unwrap_or(before.len());
    let is_code = |line: &&Line| code_line(line.text).is_some() || line.trimmed() == "^";
    let start = error - before[..error].iter().rev().take_while(is_code).count();
    let after = at.block(|line| !line.trimmed().starts_with("^ "));
    let lines = [&before[start..], after].concat();
    let mut diagnostic = Diagnostic::of_test(name, &lines);
    let error = lines.iter().filter(|it| it.number != at.line.number);
    let error = error.map(|it| it.text.trim_start_matches("error: "));
    javascript::read(&mut diagnostic, &error.collect::<Vec<_>>(), &draft.context);
    draft.report(diagnostic);
    at.take_last(before.len() - start);
    at.take(after.len())
}

/// It counts as one failing test.
fn unhandled(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let mut rules = 0;
    let lines = at.block(|line| {
        let is_past = rules == 2;
        rules += usize::from(fits(line.text, "---{}---"));
        is_past
    });
    let mut diagnostic = Diagnostic::of_test(&draft.context, lines);
    let error: Vec<&str> = texts(&lines[1..]).filter(|it| !it.starts_with("---")).collect();
    javascript::read(&mut diagnostic, &error, &draft.context);
    draft.report(diagnostic);
    at.take(lines.len())
}

fn repeated(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.is_recognised.then(|| at.take(at.block(Line::is_blank).len()))?
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let last = (1..9).find(|&line| fits(at.ahead(line), "Ran {n} test{} across {}"))?;
    let counts = (0..last).map(|line| at.ahead(line)).filter(|it| !it.contains(" error"));
    let time = parts(at.ahead(last), "{}[{w}]").map_or("", |it| it[1]);
    draft.close(Counts::in_words(&counts.collect::<Vec<_>>().join(" "))?, time);
    at.take(last + 1)
}
