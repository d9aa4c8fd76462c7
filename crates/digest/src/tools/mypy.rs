use super::{Rule, Tool, recognises, sums_up};
use crate::located;

pub const TOOL: Tool = Tool {
    name: "mypy",
    rules: &[
        Rule("{w}.py{}: error: {}", |draft, at| {
            located::read(draft, at, |it| it.severity().is_some())
        }),
        Rule("{w}.py{}: note: {}", |draft, at| located::read(draft, at, |_| true)),
        Rule("Found {n} error{} in {n} file{} ({})", sums_up),
        Rule("Success: no issues found in {n} source file{}", recognises),
    ],
    ..Tool::BLANK
};
