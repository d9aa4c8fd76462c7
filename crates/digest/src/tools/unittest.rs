use super::{Role, Rule, Tool};
use crate::counts::{Counts, number};
use crate::diagnostic::{Diagnostic, Frame};
use crate::draft::{Draft, Mention};
use crate::parse::At;
use crate::shape::{fits, parts};
use crate::traces::{locate, python};
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "unittest",
    role: Role::Tests,
    separator: ".",
    rules: &[
        Rule(DOUBLE_RULE, failure),
        Rule("Ran {n} test{} in {w}", summary),
        Rule("{w} ({w})", described),
        Rule("{w} ({w}) ... FAIL", in_progress),
        Rule("{w} ({w}) ... ERROR", in_progress),
    ],
    passes: "{} ... ok",
    name_passed: |name| id(&name),
    // The lines from `Testing` on are those of Django's runner.
    routine: "
        {w} ({w})
        {w} ({w}) ...
        {} ... FAIL
        {} ... ERROR
        {} ... skipped {}
        {} ... expected failure
        ok
        ----------------------------------------------------------------------
        Testing against Django installed in {}
        Importing application {w}
        Found {n} test(s).
        Skipping setup of unused database(s): {}
        {w} test database for alias {}
        Operations to perform:
        Synchronize unmigrated apps: {}
        Apply all migrations: {}
        Synchronizing apps without migrations:
        Creating table{}
        Running deferred SQL...
        Running migrations:
        No migrations to apply.
        Applying {w}... OK
        System check identified no issues {}
    ",
    progress: Some(".FEsxu"),
    counts_python_warnings: true,
    ..Tool::BLANK
};

const DOUBLE_RULE: &str = "======================================================================";

/// `test_a (module.Class) (i=1)` becomes `module.Class.test_a (i=1)`, which runs that test.
fn id(heading: &str) -> String {
    let is_method = |name: &str| name.chars().all(|c| c.is_alphanumeric() || c == '_');
    match parts(heading, "{w} ({w}){}").filter(|it| is_method(it[0])) {
        Some([method, class, case, ..]) if class.ends_with(&format!(".{method}")) => {
            format!("{class}{case}")
        }
        Some([method, class, case, ..]) => format!("{class}.{method}{case}"),
        None => heading.to_owned(),
    }
}

fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let (outcome, heading) = at.ahead(1).split_once(": ")?;
    ["FAIL", "ERROR", "UNEXPECTED SUCCESS"].contains(&outcome).then_some(())?;
    let lines =
        at.block(|line| line.text == DOUBLE_RULE || fits(line.text, "Ran {n} test{} in {w}"));
    let is_rule = |line: &Line| fits(line.text, "----------{}----------");
    let body = lines.iter().take(6).position(is_rule).map_or(&[][..], |rule| &lines[rule + 1..]);
    let is_printed = |line: &Line| is_rule(line) || ["Stdout:", "Stderr:"].contains(&line.text);
    let (body, printed) = body.split_at(body.iter().position(is_printed).unwrap_or(body.len()));
    let name = id(heading);
    let mut diagnostic = Diagnostic::of_test(&name, lines);
    diagnostic.print(printed.iter().filter(|line| !is_printed(line)).map(|line| line.text));
    let trace = python::read(&mut diagnostic, body);
    if texts(body).all(str::is_empty) {
        diagnostic.say(&outcome.to_lowercase());
    }
    let is_named = |frame: &&Frame| {
        let module =
            frame.place.file.rsplit(['/', '\\']).next().and_then(|it| it.strip_suffix(".py"));
        name.split(['.', ' ']).any(|part| Some(part) == module && part != "loader")
    };
    let method = heading.split(' ').next();
    let test =
        trace.iter().find(|it| Some(&*it.function) == method).or(trace.iter().rfind(is_named));
    let file = test.map(|frame| frame.place.file.clone());
    locate(&mut diagnostic, trace, |frame| Some(&frame.place.file) == file.as_ref());
    draft.report(diagnostic);
    at.take(lines.len())
}

/// A test with a docstring has its result after that, on the next line.
fn described(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let description = at.ahead(1).strip_suffix(" ... ok")?;
    (!fits(description, "{w} ({w})"))
        .then(|| draft.run.passed_tests.push((at.line.number, id(at.line.trimmed()))))?;
    at.take(2)
}

fn in_progress(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let name = id(at.line.trimmed().rsplit_once(" ... ")?.0);
    let diagnostic = Diagnostic::of_test(&name, &at.rest[..1]);
    draft.mention(Mention { diagnostic, title: name, is_final: false });
    at.take(1)
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_verdict =
        |text: &str| ["OK", "FAILED", "NO TESTS RAN"].iter().any(|it| text.starts_with(it));
    let last = (1..5).find(|&line| is_verdict(at.ahead(line)))?;
    let mut counts = Counts::default();
    let details = parts(at.ahead(last), "{}({})").map_or("", |it| it[1]);
    for (name, count) in details.split(", ").filter_map(|pair| pair.split_once('=')) {
        match name {
            "failures" | "errors" | "unexpected successes" => counts.failed += number(count),
            _ => counts.skipped += number(count),
        }
    }
    // Each failing subtest is counted, but the total counts only its test.
    let own = draft.run.diagnostics.iter().rev().take(counts.failed as usize);
    let tests = own.filter_map(|it| it.test.as_deref());
    let mut tests: Vec<&str> = tests.map(|it| it.split(' ').next().unwrap_or(it)).collect();
    let failures = tests.len();
    tests.dedup();
    let total = number(at.parts[0]) + (failures - tests.len()) as u64;
    draft.close(counts.out_of(total), at.parts[2]);
    at.take(last + 1)
}
