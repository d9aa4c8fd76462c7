use super::{Role, Rule, Tool, mentions, opens};
use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::{Draft, Mention};
use crate::parse::At;
use crate::shape::{fits, parts};
use crate::traces::rust;
use crate::transcript::Line;

pub const TOOL: Tool = Tool {
    name: "cargo test",
    role: Role::Tests,
    rules: &[
        Rule("Running {} ({w})", program),
        Rule("running {n} test", opens),
        Rule("running {n} tests", opens),
        Rule("test {} - should panic ... FAILED", mentions),
        Rule("test {} ... FAILED", mentions),
        Rule("{w} --- FAILED", mentions),
        Rule(HEADING, captured),
        Rule(rust::PANIC, uncaptured),
        Rule("failures:", list),
        Rule("successes:", successes),
        Rule("test result: {w}. {n} passed; {}", summary),
        Rule("error: {w} failed, to rerun pass {}", ended),
    ],
    passes: "
        test {} - should panic ... ok
        test {} ... ok
    ",
    routine: "
        test {} ... ignored{}
        test {} ...
        test {} has been running for over {n} seconds
        ok
        FAILED
        error: {n} target{} failed:
        `-{}`
        all doctests ran in {}
    ",
    progress: Some(".iF"),
    ..Tool::BLANK
};

const HEADING: &str = "---- {} stdout ----";

fn program(draft: &mut Draft, at: &mut At) -> Option<usize> {
    // The file's name ends in a hash of its build.
    let name = at.parts[1].rsplit(['/', '\\']).next()?.split('-').next()?;
    draft.run.suites.push((at.line.number, format!("{name} {}", at.parts[0])));
    at.take(1)
}

/// Whether the closing list begins here. A test may print `failures:` too.
fn is_list(lines: &[Line]) -> bool {
    let is_name = |line: &&Line| line.indent() == 4;
    let names = lines.iter().skip(1).take_while(is_name).count();
    let after = lines.get(names + 2).map_or("test result: ", |line| line.text);
    ["failures:", "successes:"].contains(&lines[0].text)
        && (names > 0 || lines[0].text == "failures:")
        && (after.starts_with("test result: ") || after == "failures:" || fits(after, HEADING))
}

fn captured(draft: &mut Draft, at: &mut At) -> Option<usize> {
    // A run that the test printed ends at its own summary.
    let (mut len, mut depth) = (1, 0_u32);
    while let Some(line) = at.rest.get(len) {
        if fits(line.text, "running {n} test{}") {
            depth += 1;
        } else if line.text.starts_with("test result: ") {
            let Some(less) = depth.checked_sub(1) else { break };
            depth = less;
        } else if depth == 0 && (fits(line.text, HEADING) || is_list(&at.rest[len..])) {
            break;
        }
        len += 1;
    }
    let mut diagnostic = Diagnostic::of_test(at.parts[0], &at.rest[..len]);
    rust::read(&mut diagnostic, &at.rest[1..len]);
    if draft.context == "successes" {
        return at.pass_over(len);
    }
    draft.report(diagnostic);
    at.take(len)
}

/// With `--nocapture` a panic is printed at once, even by a test that is meant to panic.
fn uncaptured(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let ends = |it: &Line| {
        it.is_blank() || it.text.starts_with("test ") || ["FAILED", "ok"].contains(&it.text)
    };
    let lines = at.block(ends);
    let mut diagnostic = Diagnostic::of_test(at.parts[0], lines);
    rust::read(&mut diagnostic, lines);
    draft.hold(diagnostic);
    at.take(lines.len())
}

fn list(draft: &mut Draft, at: &mut At) -> Option<usize> {
    is_list(at.rest).then_some(())?;
    draft.context.clear();
    let lines = at.block(|line| line.indent() != 4);
    for (index, line) in lines.iter().enumerate().skip(1) {
        let diagnostic = Diagnostic::of_test(line.trimmed(), &lines[index..=index]);
        draft.mention(Mention { diagnostic, title: line.trimmed().to_owned(), is_final: true });
    }
    at.take(lines.len())
}

/// With `--show-output`, the tests that passed have sections too.
fn successes(draft: &mut Draft, at: &mut At) -> Option<usize> {
    "successes".clone_into(&mut draft.context);
    at.take(at.block(|line| line.indent() != 4).len())
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let time = parts(at.line.text, "{}; finished in {w}").map_or("", |it| it[1]);
    draft.context.clear();
    draft.close(Counts::in_words(at.line.text)?, time);
    at.take(1)
}

fn ended(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.abandon();
    at.take(1)
}
