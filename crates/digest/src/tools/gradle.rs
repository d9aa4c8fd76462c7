use super::{Role, Rule, Tool, recognises};
use crate::counts::{Counts, number};
use crate::diagnostic::Diagnostic;
use crate::draft::Draft;
use crate::parse::At;
use crate::traces::java;
use crate::transcript::Line;

pub const TOOL: Tool = Tool {
    name: "gradle",
    role: Role::Tests,
    separator: " > ",
    rules: &[
        Rule("{} > {} FAILED", failure),
        Rule("{n} test{} completed, {}", summary),
        Rule("* What went wrong:", went_wrong),
        Rule("* Try:", advice),
        Rule("Welcome to Gradle {w}!", welcome),
        Rule("> Task :{w}", task),
        Rule(":{w}", task),
        Rule("BUILD SUCCESSFUL{}", recognises),
        Rule("BUILD FAILED{}", recognises),
    ],
    passes: "{} PASSED",
    name_passed: |name| java::unqualified(&name).to_owned(),
    routine: "
        > Task :{}
        > Configure project :{}
        :{w} {w}
        {} > {} SKIPPED
        {} > {} STARTED
        Starting a Gradle Daemon{}
        To honour the JVM settings {}
        Daemon will be stopped {}
        Download{} http{w}
        FAILURE: Build {}
        * Get more help at {w}
        {n} actionable task{}
        Total time: {}
        Deprecated Gradle features were used {}
        You can use '--warning-mode all' {}
        For more on this, please refer to {}
        Consider enabling configuration cache {}
        [Incubating] Problems report is available at: {w}
    ",
    ..Tool::BLANK
};

/// Gradle gives no counts when all tests pass, so only a task's name shows that any ran.
fn task(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let name = at.parts[0].rsplit(':').next()?;
    let is_test = name == "test" || name.ends_with("Test") && !name.starts_with("compile");
    draft.run.has_tests |= is_test;
    at.take(1)
}

fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let name = at.line.trimmed().strip_suffix(" FAILED").filter(|it| !it.starts_with("> Task"))?;
    // Other runners end a line in this word too.
    (draft.is_recognised || draft.run.has_tests || !at.parts[0].contains(' ')).then_some(())?;
    let lines = at.indented_block();
    let class = name.split(" > ").find(|part| part.contains('.')).unwrap_or(at.parts[0]);
    let mut diagnostic = Diagnostic::of_test(java::unqualified(name), lines);
    java::read(&mut diagnostic, &lines[1..], class);
    draft.report(diagnostic);
    at.take(lines.len())
}

fn summary(draft: &mut Draft, at: &mut At) -> Option<usize> {
    draft.close(Counts::in_words(at.parts[2])?.out_of(number(at.parts[0])), "");
    at.take(1)
}

/// It is news only if no test or compiler has said why.
fn went_wrong(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.block(|line| line.text.starts_with("* ") || line.text.starts_with("BUILD "));
    let has = |words: &str| lines.iter().any(|line| line.text.contains(words));
    draft.is_recognised = true;
    if !has("There were failing tests")
        && !has("> Compilation failed")
        && !has("> Compilation error")
    {
        let mut diagnostic = Diagnostic::over(lines);
        diagnostic.say_all(lines[1..].iter().map(Line::trimmed));
        draft.report(diagnostic);
    }
    at.take(lines.len())
}

fn advice(_: &mut Draft, at: &mut At) -> Option<usize> {
    at.take(at.block(Line::is_blank).len())
}

fn welcome(_: &mut Draft, at: &mut At) -> Option<usize> {
    let last =
        at.rest.iter().take(12).position(|it| it.text.starts_with("For more details see "))?;
    at.take(last + 1)
}
