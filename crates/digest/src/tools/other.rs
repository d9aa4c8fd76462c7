//! Any other tool that prints `file:line: message`.

use super::{Rule, Tool};
use crate::diagnostic::Severity;
use crate::draft::Draft;
use crate::located::{self, Located};
use crate::parse::At;
use crate::shape::fits;

pub const TOOL: Tool = Tool { name: "diagnostics", rules: &[Rule("{}:{}", read)], ..Tool::BLANK };

fn read(draft: &mut Draft, at: &mut At) -> Option<usize> {
    // An indented place is a frame of some trace, and Python's warnings are a program's own output.
    let is_own =
        |it: &Located| !fits(it.message, "{w}Warning:{}") && !it.message.starts_with("in ");
    let located = (at.line.indent() == 0).then(|| Located::parse(at.line.text))??;
    let is_sure = located.severity().is_some_and(|it| it.0 == Severity::Error);
    let is_guess = !is_sure && (draft.is_guess || !draft.is_recognised);
    let len = located::read(draft, at, is_own)?;
    draft.is_guess = is_guess;
    Some(len)
}
