use super::{Rule, Tool, recognises};
use crate::counts::{Counts, number};
use crate::diagnostic::{Diagnostic, Severity};
use crate::draft::Draft;
use crate::parse::At;
use crate::{located, snippet};

pub const TOOL: Tool = Tool {
    name: "rustc",
    rules: &[
        Rule("error: could not compile {} due to {n} previous error{}", gave_up),
        Rule("error: aborting due to {n} previous error{}", gave_up),
        Rule("error: linking with {} failed: {}", linking),
        Rule("error: {}", |draft, at| snippet(draft, at, Severity::Error, at.parts[0])),
        Rule("error[{}", |draft, at| {
            snippet(draft, at, Severity::Error, &at.parts[0].replacen("]:", ":", 1))
        }),
        Rule("warning: {}", |draft, at| snippet(draft, at, Severity::Warning, at.parts[0])),
        Rule("{w}.rs:{}", |draft, at| {
            located::read(draft, at, |it| {
                it.message.starts_with("error") || it.severity().is_some()
            })
        }),
        Rule("Finished {} target(s) in {}", recognises),
    ],
    routine: "
        Compiling {w} v{}
        Checking {w} v{}
        Documenting {w} v{}
        Fresh {w} v{}
        Dirty {w} v{}
        Downloading crates ...
        Downloaded {}
        Updating {} index
        Locking {n} package{}
        Adding {w} v{}
        Blocking waiting for file lock {}
        Running `{}`
        Running {} ({w})
        Doc-tests {w}
        warning: `{w}` ({}) generated {n} warning{}
        warning: {n} warning{} emitted
        warning: build failed, waiting for other jobs to finish...
        Some errors have detailed explanations: {}
        For more information about {} error, try `rustc --explain {}
        error: command `{}` exited with code {n}
    ",
    ..Tool::BLANK
};

fn snippet(draft: &mut Draft, at: &mut At, severity: Severity, message: &str) -> Option<usize> {
    let (diagnostic, len) = snippet::diagnostic_at(at, message)?;
    let file = &diagnostic.place.as_ref()?.file;
    (file.ends_with(".rs") || file.ends_with(".toml")).then_some(())?;
    if at.rest[..len].iter().any(|line| line.text.contains("clippy")) {
        "clippy".clone_into(&mut draft.run.tool);
    }
    draft.report(Diagnostic { severity, ..diagnostic });
    at.take(len)
}

/// Cargo counts an error for each target that has it, and prints it once.
fn gave_up(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let said = number(at.parts.iter().find(|it| number(it) > 0)?);
    let counted = draft.counted().failed;
    let found = draft.run.with_severity(Severity::Error).count() as u64 + draft.run.unlisted;
    let failed = found.clamp(said.max(counted), said + counted) - counted;
    draft.count(Counts { failed, ..Counts::default() });
    at.take(1)
}

fn linking(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.indented_block();
    let mut diagnostic = Diagnostic::over(lines);
    diagnostic.say(&at.line.trimmed()["error: ".len()..]);
    let notes = lines[1..].iter().map(|line| line.trimmed().trim_start_matches("= note: ").trim());
    // The linker's command line is long, and says nothing of the cause.
    diagnostic.say_all(notes.filter(|note| *note != "|" && !note.contains("\" \"")));
    draft.report(diagnostic);
    at.take(lines.len())
}
