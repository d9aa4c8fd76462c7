use super::{Rule, Tool, recognises, sums_up_if_recognised};
use crate::counts::{Counts, number};
use crate::draft::Draft;
use crate::located::{self, Located};
use crate::parse::At;
use crate::snippet;

pub const TOOL: Tool = Tool {
    name: "ruff",
    rules: &[
        Rule("{w} {}", full),
        Rule("{w}.py{}:{n}:{n}: {}", concise),
        Rule("Found {n} error{} ({n} fixed, {n} remaining).", |draft, at| {
            draft.close(Counts { failed: number(at.parts[3]), ..Counts::default() }, "");
            at.pass_over(1)
        }),
        Rule("Found {n} error{}.", sums_up_if_recognised),
        Rule("All checks passed!", recognises),
    ],
    ..Tool::BLANK
};

/// A rule's code, like `F401`.
fn is_code(word: &str) -> bool {
    let digits = word.trim_start_matches(|c: char| c.is_ascii_uppercase());
    word == "invalid-syntax:" || digits.len() < word.len() && digits.parse::<u16>().is_ok()
}

fn full(draft: &mut Draft, at: &mut At) -> Option<usize> {
    is_code(at.parts[0]).then_some(())?;
    let (diagnostic, len) = snippet::diagnostic_at(at, at.line.text)?;
    draft.report(diagnostic);
    at.take(len)
}

/// flake8 prints the same, and has no summary.
fn concise(draft: &mut Draft, at: &mut At) -> Option<usize> {
    located::read(draft, at, |it: &Located| it.message.split(' ').next().is_some_and(is_code))
}
