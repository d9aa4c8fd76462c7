use super::{Role, Rule, Tool};
use crate::counts::Counts;
use crate::diagnostic::{Diagnostic, Frame, Place};
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits, fits_any, parts};
use crate::traces::locate;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "go test",
    role: Role::Tests,
    separator: "/",
    rules: &[
        Rule("--- FAIL: {w} ({w})", failure),
        Rule("=== RUN {}", |draft, _| {
            draft.is_verbose = true;
            None
        }),
        Rule("panic: {}", panic),
        Rule("ok  \t{w}\t{}", package_passed),
        Rule("FAIL\t{}", package_failed),
    ],
    passes: "--- PASS: {w} ({w})",
    routine: "
        === {w} {}
        --- SKIP: {w} ({w})
        ?   \t{w}\t[no test files]
        PASS
        FAIL
        testing: warning: no tests to run
        go: downloading {}
    ",
    ..Tool::BLANK
};

const ENTRY: &str = "{w}.go:{n}:{}";
/// How far before its result a test's lines are sought.
const LONGEST_TEST: usize = 2_000;

fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let name = at.parts[0];
    if name.starts_with("Example") && at.ahead(1) == "got:" {
        return example(draft, at);
    }
    let after = at.block(|it| {
        !it.is_blank() && it.indent() <= at.line.indent()
            || fits(it.trimmed(), "--- {w}: {w} ({w})")
    });
    let mut lines =
        if draft.is_verbose && !draft.is_full() { streamed(at, name) } else { Vec::new() };
    lines.extend(after);
    let mut diagnostic = Diagnostic::of_test(name, &lines);
    lines.retain(|line| line.number != at.line.number);
    explain(&mut diagnostic, &lines);
    // A parent fails because its subtest did.
    let is_parent = |it: &Diagnostic| {
        let parent = it.test.as_deref().and_then(|it| name.strip_prefix(it));
        it.message.is_empty() && parent.is_some_and(|rest| rest.starts_with('/'))
    };
    draft.run.diagnostics.pop_if(|last| is_parent(last));
    draft.report(diagnostic);
    at.take(after.len())
}

/// What an example printed, and what it should have, stand at the margin.
fn example(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.block(|line| fits_any(line.text, "FAIL\n--- {w}: {w} ({w})\n=== {}"));
    let mut diagnostic = Diagnostic::of_test(at.parts[0], lines);
    diagnostic.say_all(texts(&lines[1..]));
    draft.report(diagnostic);
    at.take(lines.len())
}

/// With `-v` a test's lines come before its result, after each line that names it.
fn streamed<'t>(at: &mut At<'_, 't>, name: &str) -> Vec<Line<'t>> {
    let (mut lines, mut end) = (Vec::new(), at.earlier.len());
    for (index, line) in at.earlier.iter().enumerate().rev().take(LONGEST_TEST) {
        let text = line.trimmed();
        if let Some([event, test, ..]) = parts(text, "=== {w} {}") {
            if test.trim() == name {
                at.take_earlier(index..end);
                lines.splice(..0, at.earlier[index + 1..end].iter().copied());
                if event == "RUN" {
                    break;
                }
            }
            end = index;
        } else if let Some([_, test, ..]) = parts(text, "--- {w}: {w} ({w})") {
            if test == name {
                break;
            }
            end = index;
        }
    }
    lines
}

/// `t.Log` and `t.Error` print alike, so the last entry stands first: a fatal one ends the test.
fn explain(diagnostic: &mut Diagnostic, lines: &[Line]) {
    const COMPLAINTS: [&str; 7] =
        ["expected", "want", "got", "error", "fail", "should", "mismatch"];
    diagnostic.print(lines.iter().filter(|it| it.indent() == 0).map(|it| it.text));
    let lines: Vec<Line> = lines.iter().filter(|it| it.indent() > 0).copied().collect();
    let entries = lines.chunk_by(|_, next| !fits(next.trimmed(), ENTRY));
    let entries: Vec<_> =
        entries.filter_map(|it| Some((parts(it[0].trimmed(), ENTRY)?, &it[1..]))).collect();
    let complains = |text: &str| {
        let text = text.to_lowercase();
        text.is_empty() || COMPLAINTS.iter().any(|word| text.contains(word))
    };
    let main = entries.iter().rposition(|it| complains(it.0[2])).or(entries.len().checked_sub(1));
    let Some(main) = main else { return diagnostic.say_all(lines.iter().map(Line::trimmed)) };
    let ([file, line, text, ..], more) = entries[main];
    diagnostic.place = Some(Place::new(&format!("{file}.go"), line, ""));
    diagnostic.say(text);
    // testify gives the place again, and the test's name.
    let is_new = |it: &&Line| !fits_any(it.trimmed(), "Error Trace:{}\nTest:{}\n{w}.go:{n}");
    let more = more.iter().filter(is_new).map(|it| it.text.replace('\t', " "));
    diagnostic.say_all(more.collect::<Vec<_>>().iter().map(String::as_str));
    for (_, ([other_file, line, text, ..], more)) in
        entries.iter().enumerate().filter(|it| it.0 != main)
    {
        let other_file =
            if *other_file == file { String::new() } else { format!("{other_file}.go") };
        let entry = format!("{other_file}:{line}:{text}");
        if complains(text) {
            diagnostic.say(&entry);
            diagnostic.say_all(more.iter().filter(is_new).map(Line::trimmed));
        } else {
            diagnostic.print([entry.as_str()].into_iter().chain(more.iter().map(|it| it.text)));
        }
    }
}

fn panic(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines =
        at.block(|line| line.text.starts_with("FAIL\t") || line.text.starts_with("panic: "));
    at.ahead(lines.len()).starts_with("FAIL\t").then_some(())?;
    let frame = |pair: &[Line]| {
        let place = pair[1].text.strip_prefix('\t')?.split(" +0x").next()?;
        let call = pair[0].text.rsplit_once('(').map_or("", |it| it.0);
        Some(Frame::new(Place::parse(place)?, call.rsplit('.').next()?))
    };
    let stacks = lines.split(|line| line.text.starts_with("goroutine "));
    let mut stacks = stacks.map(|stack| stack.windows(2).filter_map(frame).collect::<Vec<_>>());
    let is_in_test = |frame: &Frame| frame.place.file.ends_with("_test.go");
    let first = stacks.clone().nth(1).filter(|_| !at.parts[0].starts_with("test timed out"));
    let trace = first.or_else(|| stacks.find(|it| it.iter().any(is_in_test))).unwrap_or_default();
    let follows_failure = |it: &mut Diagnostic| it.log_lines.end().0 + 1 >= at.line.number.0;
    let mut diagnostic = draft.run.diagnostics.pop_if(follows_failure).unwrap_or_else(|| {
        let running = parts(at.ahead(2), "{w} ({w})").map(|it| it[0].to_owned());
        let test =
            running.or(trace.iter().rfind(|it| is_in_test(it)).map(|it| it.function.clone()));
        Diagnostic { test, ..Diagnostic::over(lines) }
    });
    diagnostic.log_lines = *diagnostic.log_lines.start()..=lines[lines.len() - 1].number;
    let headline = at.line.text.split(" [recovered").next()?;
    diagnostic.message.insert(0, headline.to_owned());
    locate(&mut diagnostic, trace, is_in_test);
    draft.report(diagnostic);
    at.take(lines.len())
}

fn package_passed(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_name = |line: &Line| fits_any(line.text, "Test{w}\nBenchmark{w}\nExample{}\nFuzz{w}");
    draft.is_listing |= at.earlier.last().is_some_and(|it| is_name(it) && !it.text.contains(' '));
    count(draft, at, Counts { passed: 1, ..Counts::default() });
    if at.line.text.contains("coverage: ") { at.pass_over(1) } else { at.take(1) }
}

/// A package that failed with no test to show for it leaves the digest incomplete.
fn package_failed(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let last_package = draft.run.suites.last().map(|suite| suite.0);
    let last_failure = draft.run.diagnostics.last().map(|it| *it.log_lines.end());
    let is_explained = at.line.text.ends_with(" failed]") || last_failure > last_package;
    count(draft, at, Counts { failed: 1, ..Counts::default() });
    draft.run.implied += u64::from(is_explained);
    if is_explained { at.take(1) } else { at.pass_over(1) }
}

fn count(draft: &mut Draft, at: &At, packages: Counts) {
    let package = at.parts[0].split(['\t', ' ']).next().unwrap_or_default();
    draft.run.suites.push((at.line.number, package.to_owned()));
    (draft.run.counts_packages, draft.run.has_tests) = (true, true);
    draft.count(packages);
}
