use super::{Rule, Tool};
use crate::located;

pub const TOOL: Tool = Tool {
    name: "go build",
    rules: &[
        Rule("vet: {w}.go:{n}:{n}: {}", |draft, at| {
            at.line.text = &at.line.trimmed()["vet: ".len()..];
            located::read(draft, at, |_| true)
        }),
        Rule("{w}.go:{n}:{n}: {}", |draft, at| located::read(draft, at, |_| true)),
    ],
    routine: "
        # {w}
        # {w} [{w}]
        go: downloading {}
    ",
    ..Tool::BLANK
};
