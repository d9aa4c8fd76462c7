use super::{Role, Rule, Tool};
use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits, parts};
use crate::traces::javascript;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "jest",
    role: Role::Tests,
    separator: " › ",
    rules: &[
        Rule("FAIL {}", suite),
        Rule("PASS {}", suite),
        Rule("● {}", failure),
        Rule("Tests: {} total", summary),
    ],
    passes: "
        ✓ {} ({n} ms)
        ✓ {} ({n}ms)
        ✓ {}
        √ {}
    ",
    routine: "
        ✕ {}
        ○ {}
        ✎ {}
        RUNS {}
        Determining test suites to run...
        Summary of all failing tests
        Test Suites: {}
        Snapshots: {}
        Time: {}
        Ran all test suites{}
        ● Console
        console.log
        at {w}.log ({w})
    ",
    has_outline: true,
    ..Tool::BLANK
};

fn suite(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let file = at.parts[0].split(" (").next()?.rsplit(' ').next()?;
    let is_script =
        file.rsplit_once('.').is_some_and(|it| it.1.contains("js") || it.1.contains("ts"));
    is_script.then(|| file.clone_into(&mut draft.context))?;
    draft.run.suites.push((at.line.number, file.to_owned()));
    at.take(1)
}

fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let name = at.parts[0];
    (at.line.indent() == 2 && name != "Console").then_some(())?;
    // A message's own lines may stand at the margin, so only a known line ends the block.
    let is_next = |it: &Line| {
        let text = it.trimmed();
        it.indent() <= 2
            && (["● ", "PASS ", "FAIL ", "RUNS ", "console.", "Test Suites: ", "› "]
                .iter()
                .any(|it| text.starts_with(it))
                || fits(text, "-{}|{}-"))
    };
    let mut is_past_stack = false;
    let lines = at.block(|line| {
        is_past_stack |= line.trimmed().starts_with("at ");
        is_next(line) || is_past_stack && !line.is_blank() && line.indent() <= 2
    });
    let mut diagnostic = Diagnostic::over(lines);
    diagnostic.test = (name != "Test suite failed to run").then(|| name.to_owned());
    javascript::read(&mut diagnostic, &texts(&lines[1..]).collect::<Vec<_>>(), &draft.context);
    // A long run repeats every failure at its end.
    draft.report_once(diagnostic);
    at.take(lines.len())
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let time = (1..3).find_map(|line| parts(at.ahead(line), "Time: {}"));
    let time = time.and_then(|it| it[0].split(',').next()).unwrap_or_default();
    draft.close(Counts::in_words(at.line.text).unwrap_or_default(), &time.replace(' ', ""));
    at.take(1)
}
