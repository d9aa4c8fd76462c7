use super::{Role, Rule, Tool, opens};
use crate::counts::Counts;
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::parts;
use crate::traces::{is_same_file, locate, python};

pub const TOOL: Tool = Tool {
    name: "sympy",
    role: Role::Tests,
    separator: ":",
    rules: &[
        Rule("={} test process starts ={}", opens),
        Rule("________________________________________{}", failure),
        Rule("={}tests finished: {}", summary),
        Rule("tests finished: {}", summary),
    ],
    passes: "
        {w} ok
        {w} ok {}]
    ",
    routine: "
        executable: {}
        architecture: {}
        cache: {}
        ground types: {}
        numpy: {}
        random seed: {}
        hash randomization: {}
        {w}.py[{n}]{}
        test_{w} {w}
        test_{w} {}[{w}]
        test_{w} {} s
        test_{w} {} w
        [OK]
        [FAIL]
        DO *NOT* COMMIT!
    ",
    progress: Some(".FEfXswT"),
    counts_python_warnings: true,
    ..Tool::BLANK
};

fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_rule = |text: &str| text.len() > 40 && text.bytes().all(|byte| byte == b'_');
    let name = at.ahead(1).trim_matches(['_', ' ']);
    let file = name.split(':').next().filter(|it| it.ends_with(".py") && is_rule(at.line.text))?;
    let lines = at.block(|line| is_rule(line.text) || line.text.contains("tests finished: "));
    let mut diagnostic = Diagnostic::of_test(name, lines);
    let trace = python::read(&mut diagnostic, lines.get(2..)?);
    locate(&mut diagnostic, trace, |frame| is_same_file(&frame.place.file, file));
    draft.report(diagnostic);
    at.take(lines.len())
}

/// A long summary runs on to a second line.
fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let len = if at.line.text.contains(" seconds") { 1 } else { 2 };
    let text = (0..len).map(|line| at.ahead(line)).collect::<Vec<_>>().join(" ");
    let time = parts(&text, "{}in {w} seconds{}").map(|it| format!("{}s", it[1]));
    draft.close(Counts::in_words(&text)?, &time.unwrap_or_default());
    at.take(len)
}
