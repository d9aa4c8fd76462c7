use super::{Role, Rule, Tool};
use crate::counts::{Counts, number};
use crate::diagnostic::{Diagnostic, Place};
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits, parts};
use crate::traces::javascript;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "node --test",
    role: Role::Tests,
    separator: " > ",
    rules: &[
        Rule("ℹ tests {n}", summary),
        Rule("# tests {n}", summary),
        Rule("test at {}:{n}:{n}", failure),
        Rule("✖ {} ({w}ms)", in_outline),
        Rule("ok {n} - {}", tap_result),
        Rule("not ok {n} - {}", tap_result),
    ],
    // A failure has only the last part of its name, so a pass of that name may be another test's.
    routine: "
        ✔ {}
        TAP version {n}
        # Subtest: {}
        1..{n}
        ✖ {}
        ﹣ {}
        ⚠ {}
        ▶ {} ({w}ms)
    ",
    has_outline: true,
    ..Tool::BLANK
};

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let field = |line: &Line<'_>| parts(line.text, "{w} {w} {w}").is_some();
    let lines = &at.rest[..at.rest.iter().take(9).take_while(|line| field(line)).count()];
    let (mut counts, mut time) = (Counts::default(), None);
    for [_, name, value, ..] in texts(lines).filter_map(|text| parts(text, "{w} {w} {w}")) {
        match name {
            "pass" => counts.passed += number(value),
            "fail" | "cancelled" => counts.failed += number(value),
            "skipped" | "todo" => counts.skipped += number(value),
            "duration_ms" => time = value.split('.').next().map(|ms| format!("{ms}ms")),
            _ => {}
        }
    }
    draft.close(counts, &time?);
    at.take(lines.len())
}

/// Older versions print the error here and again at the end.
fn in_outline(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_parent = at.earlier.iter().rfind(|it| it.trimmed().starts_with(['✖', '✔', '﹣', '▶']));
    let is_parent = is_parent.is_some_and(|it| it.indent() > at.line.indent());
    // A parent that is a test counts as a failure, and a suite does not. The outline has both alike.
    draft.run.maybe_implied += u64::from(is_parent);
    let len = at.indented_block().len();
    if len > 1 && !at.ahead(1).starts_with(['✖', '✔', '﹣', '▶']) {
        at.take(len)
    } else {
        None
    }
}

fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let ([file, line, ..], heading) = (at.parts, at.ahead(1).strip_prefix("✖ ")?);
    let name = parts(heading, "{} ({w}ms)").map_or(heading, |it| it[0]);
    let len = 2 + at.rest[2..].iter().take_while(|it| it.is_blank() || it.indent() > 0).count();
    let mut diagnostic = Diagnostic::of_test(name, &at.rest[..len]);
    diagnostic.place = Some(Place::new(file, line, ""));
    javascript::read(&mut diagnostic, &texts(&at.rest[2..len]).collect::<Vec<_>>(), file);
    report(draft, diagnostic);
    at.take(len)
}

fn tap_result(draft: &mut Draft, at: &mut At) -> Option<usize> {
    (at.ahead(1) == "---").then_some(())?;
    let (name, lines) = (at.parts[1], at.indented_block());
    let depth = at.line.indent() + 2;
    // A value stands on its key's line, or under it.
    let field = |key: &str| -> Vec<&str> {
        let is_key = |it: &Line| it.indent() == depth && it.trimmed().starts_with(key);
        let Some(index) = lines.iter().position(is_key) else { return Vec::new() };
        let under = lines[index + 1..].iter().take_while(|it| it.is_blank() || it.indent() > depth);
        let value = lines[index].trimmed()[key.len()..].trim().trim_matches(['\'', '"']);
        [value].into_iter().filter(|it| !fits(it, "|{}")).chain(under.map(|it| it.text)).collect()
    };
    let is_suite = field("type:") == ["suite"];
    if at.line.trimmed().starts_with("ok") || name.contains(" # TODO") {
        return at.take(lines.len());
    } else if field("failureType:") == ["subtestsFailed"] {
        draft.run.implied += u64::from(!is_suite);
    } else {
        let mut diagnostic = Diagnostic::over(lines);
        diagnostic.test = (!is_suite).then(|| name.to_owned());
        // It is quoted, which doubles the backslashes of a Windows path.
        let place =
            field("location:").first().and_then(|it| Place::parse(&it.replace(r"\\", r"\")));
        diagnostic.place = place.map(|place| Place { column: None, ..place });
        let file = diagnostic.place.as_ref().map(|it| it.file.clone()).unwrap_or_default();
        let stack: Vec<String> =
            field("stack:").iter().map(|it| format!("at {}", it.trim())).collect();
        let error = field("error:").into_iter().chain(stack.iter().map(String::as_str));
        javascript::read(&mut diagnostic, &error.collect::<Vec<_>>(), &file);
        report(draft, diagnostic);
    }
    at.take(lines.len())
}

/// For a file that crashed, the cause is only in its output, which an incomplete digest shows.
fn report(draft: &mut Draft, diagnostic: Diagnostic) {
    if diagnostic.headline().trim_matches('\'') != "test failed" {
        draft.report(diagnostic);
    }
}
