use super::{Rule, Tool, sums_up, sums_up_if_recognised};
use crate::diagnostic::{Diagnostic, Place};
use crate::draft::Draft;
use crate::located;
use crate::parse::At;
use crate::shape::parts;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "tsc",
    rules: &[
        Rule("{}({n},{n}): error TS{}", plain),
        Rule("{}:{n}:{n} - error TS{}", pretty),
        Rule("error TS{n}: {}", placeless),
        Rule("{}Found {n} error{}. Watching for file changes.", sums_up),
        Rule("Found {n} error{}", sums_up_if_recognised),
        Rule("Errors  Files", |_, at| at.take(at.indented_block().len())),
    ],
    routine: "
        {}Starting compilation in watch mode...
        {}File change detected. Starting incremental compilation...
    ",
    ..Tool::BLANK
};

fn begin(at: &At, lines: &[Line]) -> Diagnostic {
    let [file, line, column, message, ..] = at.parts;
    let mut diagnostic = Diagnostic::over(lines);
    diagnostic.place = Some(Place::new(file, line, column));
    diagnostic.say(&format!("TS{message}"));
    diagnostic
}

fn plain(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.block(|line| line.indent() <= at.line.indent());
    let mut diagnostic = begin(at, lines);
    diagnostic.say_all(texts(&lines[1..]));
    draft.report(diagnostic);
    at.take(lines.len())
}

/// The message is followed by its source, and by related places with theirs.
fn pretty(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let is_source = |line: &Line| {
        parts(line.trimmed(), "{n} {}").is_some() || line.trimmed().parse::<u32>().is_ok()
    };
    let lines = at.block(|line| !line.is_blank() && line.indent() == 0 && !is_source(line));
    let mut diagnostic = begin(at, lines);
    for line in lines[1..].iter().filter(|line| !located::is_pointer(line.text)) {
        match parts(line.trimmed(), "{n} {}") {
            Some([_, code, ..]) if diagnostic.source.is_empty() => {
                code.trim().clone_into(&mut diagnostic.source)
            }
            Some(_) => {}
            None => diagnostic.say(line.trimmed()),
        }
    }
    draft.report(diagnostic);
    at.take(lines.len())
}

fn placeless(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.block(|line| line.indent() == 0);
    let mut diagnostic = Diagnostic::over(lines);
    diagnostic.say_all(texts(lines).map(|text| text.trim_start_matches("error ")));
    draft.report(diagnostic);
    at.take(lines.len())
}
