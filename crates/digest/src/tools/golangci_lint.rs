use super::{Rule, Tool, sums_up_if_recognised};
use crate::located::{self, Located};

pub const TOOL: Tool = Tool {
    name: "golangci-lint",
    rules: &[
        Rule("{w}.go:{n}:{} ({w})", |draft, at| located::read(draft, at, names_a_linter)),
        Rule("{n} issues:", sums_up_if_recognised),
    ],
    routine: "* {w}: {n}",
    ..Tool::BLANK
};

/// The compiler's messages may end in brackets too, but not around one plain word.
fn names_a_linter(located: &Located) -> bool {
    let linter = located.message.rsplit('(').next().unwrap_or_default();
    linter
        .trim_end_matches(')')
        .chars()
        .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_')
}
