use super::{Role, Rule, Tool, recognises};
use crate::counts::{Counts, number};
use crate::diagnostic::{Diagnostic, Severity};
use crate::draft::Draft;
use crate::located;
use crate::parse::At;
use crate::shape::{fits, fits_any, parts};
use crate::traces::java;
use crate::transcript::Line;

pub const TOOL: Tool = Tool {
    name: "maven",
    role: Role::Tests,
    separator: ".",
    rules: &[
        Rule("{} <<< FAILURE!", failure),
        Rule("{} <<< ERROR!", failure),
        Rule("Results :", results),
        Rule("[INFO] Results:", results),
        Rule("[ERROR] Failures:", results),
        Rule("[ERROR] Errors:", results),
        Rule("[ERROR] {w}:[{n},{n}] {}", |draft, at| compiled(draft, at, Severity::Error)),
        Rule("[WARNING] {w}:[{n},{n}] {}", |draft, at| compiled(draft, at, Severity::Warning)),
        Rule("[ERROR] Failed to execute goal {}", goal),
        Rule("[INFO] BUILD {w}", recognises),
        Rule("{}Tests run: {n}, Failures: {n}, Errors: {n}, Skipped: {n}{}", totals),
    ],
    routine: "
        [INFO]
        [INFO] --{}
        [INFO] =={}
        [INFO] Scanning for projects...
        [INFO] Building {}
        [INFO] from {w}pom.xml
        [INFO] Reactor {}
        [INFO] {} ....{} [{}s]
        [INFO] {} SKIPPED
        [INFO] Using {}
        [INFO] Copying {}
        [INFO] skip non existing {}
        [INFO] Compiling {n} source {}
        [INFO] Changes detected {}
        [INFO] Recompiling the module {}
        [INFO] Nothing to compile {}
        [INFO] Surefire report directory: {}
        [INFO] {n} error{}
        [INFO] Total time: {}
        [INFO] Finished at: {}
        [INFO] Final Memory: {}
        [INFO] Download{}
        [ERROR] COMPILATION ERROR :
        [WARNING] COMPILATION WARNING :
        [WARNING] Using platform encoding {}
        [WARNING] File encoding has not been set, {}
        Download{}: {}
        Progress ({n}){}
        {}T E S T S
        -------------------------------------------------------
        Running {w}
        [INFO] Running {}
        {}Tests run: {n}, {}
    ",
    ..Tool::BLANK
};

fn untagged<'t>(line: &Line<'t>) -> &'t str {
    let text = line.trimmed();
    ["[ERROR]", "[WARNING]", "[INFO]"]
        .iter()
        .find_map(|it| text.strip_prefix(it))
        .unwrap_or(text)
        .trim()
}

/// The class and the test's name, from `method(Class)` or `Class.method`.
fn names(heading: &str) -> (&str, String) {
    let last = heading.strip_suffix(')').and_then(|it| it.rsplit_once('('));
    match last.filter(|(method, class)| {
        class.contains('.') && !class.contains(' ') && java::unqualified(method) == *method
    }) {
        Some((method, class)) => (class, format!("{}.{method}", java::unqualified(class))),
        None => {
            let path = heading.split(['(', '[', '{']).next().unwrap_or(heading);
            (path.rsplit_once('.').map_or("", |it| it.0), java::unqualified(heading).to_owned())
        }
    }
}

fn failure(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let heading = untagged(&at.line).split_once(" Time elapsed")?.0.trim_end_matches([' ', '-']);
    (!heading.starts_with("Tests run: ")).then_some(())?;
    let (class, name) = names(heading);
    let lines = &at.rest[..=java::extent(&at.rest[1..])];
    let mut diagnostic = Diagnostic::of_test(&name, lines);
    java::read(&mut diagnostic, &lines[1..], class);
    draft.report(diagnostic);
    at.take(lines.len())
}

const TOTALS: &str = "Tests run: {n}, Failures: {n}, Errors: {n}, Skipped: {n}{}";

/// The closing list repeats the failures, unless their details went only to files.
fn results(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_heading = |line: &Line| line.text == at.line.text;
    let len = at.block(|line| fits(untagged(line), TOTALS) || is_heading(line)).len();
    fits(untagged(at.rest.get(len)?), TOTALS).then_some(())?;
    let has_details = draft.run.found() > draft.counted().failed;
    let mut is_flaky = false;
    for (index, line) in at.rest[..len].iter().enumerate().filter(|_| !has_details) {
        let text = untagged(line);
        is_flaky |= text.starts_with("Flake");
        let entry = text.strip_prefix("Failed tests:").map(str::trim).or_else(|| {
            (line.indent() == 2 || line.text.starts_with("[ERROR]   ")).then_some(text)
        });
        let (name, message) = match entry.filter(|it| !it.is_empty() && !is_flaky) {
            Some(entry) => entry.split_once(' ').unwrap_or((entry, "")),
            None => continue,
        };
        let mut diagnostic =
            Diagnostic::of_test(&names(name.trim_end_matches(':')).1, &at.rest[index..=index]);
        diagnostic.say(message);
        draft.report(diagnostic);
    }
    at.take(len)
}

fn totals(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let [total, failures, errors, skipped, rest, _] = parts(untagged(&at.line), TOTALS)?;
    (!rest.contains("Time elapsed")).then_some(())?;
    let (failed, skipped) = (number(failures) + number(errors), number(skipped));
    draft.close(Counts { failed, skipped, ..Counts::default() }.out_of(number(total)), "");
    at.take(1)
}

fn compiled(draft: &mut Draft, at: &mut At, severity: Severity) -> Option<usize> {
    let (diagnostic, len) = located::diagnostic_at(at, |_| true)?;
    draft.report_once(Diagnostic { severity, ..diagnostic });
    at.take(len)
}

/// Maven's last word, which is news only if no test or compiler has said why.
fn goal(draft: &mut Draft, at: &mut At) -> Option<usize> {
    const ADVICE: &str = "
        -> [Help {n}]
        To see the full stack trace {}
        Re-run Maven using {}
        For more information about the errors {}
        [Help {n}] {}
        After correcting the problems, {}
        mvn <{w}> -rf {}
    ";
    let lines = at.block(|line| !line.text.starts_with("[ERROR]") && line.indent() == 0);
    let is_known =
        ["test failures", "Compilation failure"].iter().any(|it| at.line.text.contains(it));
    if !is_known || !draft.run.has_errors() {
        let mut diagnostic = Diagnostic::over(lines);
        diagnostic.say_all(lines.iter().map(untagged).filter(|text| !fits_any(text, ADVICE)));
        draft.report(diagnostic);
    }
    at.take(lines.len())
}
