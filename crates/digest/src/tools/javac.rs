use super::{Rule, Tool, sums_up_if_recognised};
use crate::located;

pub const TOOL: Tool = Tool {
    name: "javac",
    rules: &[
        Rule("{}.java:{n}: {}", |draft, at| located::read(draft, at, |it| it.severity().is_some())),
        Rule("{n} error", sums_up_if_recognised),
        Rule("{n} errors", sums_up_if_recognised),
    ],
    routine: "
        {n} warning
        {n} warnings
        Note: Recompile with {}
        Note: Some messages have been simplified; {}
    ",
    ..Tool::BLANK
};
