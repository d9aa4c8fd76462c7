//! gcc and clang, which only clang's closing count tells apart.

use super::{Rule, Tool, sums_up_if_recognised};
use crate::diagnostic::{Frame, Place};
use crate::draft::Draft;
use crate::located::{self, Located};
use crate::parse::At;

pub const TOOL: Tool = Tool {
    name: "gcc",
    rules: &[
        Rule("{w}:{n}:{n}:   {}", instantiation),
        Rule("{w}:{n}:{}", diagnostic),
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
    located.is_in_c() && located.severity().is_some()
}

/// The steps from the project's code into a template come before the error in it.
fn instantiation(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let [file, line, _, step, ..] = at.parts;
    if step == "required from here" {
        draft.context = format!("{file}:{line}");
    }
    at.take(at.block(|line| line.indent() == 0).len())
}

fn diagnostic(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let (mut diagnostic, len) = located::diagnostic_at(at, is_own)?;
    diagnostic.caller =
        Place::parse(&std::mem::take(&mut draft.context)).map(|it| Frame::new(it, ""));
    draft.report(diagnostic);
    at.take(len)
}
