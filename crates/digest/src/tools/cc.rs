//! gcc and clang, which only clang's closing count tells apart.

use super::{Rule, Tool, sums_up_if_recognised};
use crate::located::{self, Located};

pub const TOOL: Tool = Tool {
    name: "gcc",
    rules: &[
        Rule("{w}:{n}:{}", |draft, at| located::read(draft, at, is_own)),
        Rule("{n} {} generated.", |draft, at| {
            "clang".clone_into(&mut draft.run.tool);
            sums_up_if_recognised(draft, at)
        }),
    ],
    routine: "
        {w}: In {}:
        {w}: At {}:
        In file included from {}
        from {w}:{n}{}
        compilation terminated.
        cc1{}: {} warnings being treated as errors
        [{}%] Building {}
        [{}%] Built target {w}
        [{}%] Linking {}
        [{n}/{n}] Building {}
        [{n}/{n}] Linking {}
    ",
    ..Tool::BLANK
};

fn is_own(located: &Located) -> bool {
    const SOURCES: [&str; 12] =
        ["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx", "inc", "tcc", "m", "mm"];
    SOURCES.contains(&located.extension()) && located.severity().is_some()
}
