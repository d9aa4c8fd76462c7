use super::{Rule, Tool};
use crate::diagnostic::{Diagnostic, Place};
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::parts;
use crate::transcript::{Line, texts};

pub const TOOL: Tool = Tool {
    name: "ld",
    rules: &[
        Rule("{}: undefined reference to {}", reference),
        Rule("{}: multiple definition of {}", reference),
        Rule("{w}ld: cannot find {}", whole),
        Rule("ld.{w}: error: {}", whole),
        Rule("Undefined symbols for architecture {w}:", whole),
    ],
    routine: "
        {}: in function `{}':
        collect2: error: ld returned {n} exit status
        {w}: error: linker command failed with exit code {}
    ",
    ..Tool::BLANK
};

fn reference(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let (text, place) = (at.line.trimmed(), at.parts[0]);
    let mut diagnostic = Diagnostic::over(&at.rest[..1]);
    diagnostic.say(&text[place.len() + 2..]);
    // Without debugging information, the place is an offset into a section.
    let place = place.rsplit(": ").next()?.split(":(").next()?;
    diagnostic.place = Some(Place::parse(place).unwrap_or_else(|| Place::whole(place)));
    if let Some([_, function, ..]) =
        at.earlier.last().and_then(|it| parts(it.text, "{}: in function `{}':"))
    {
        diagnostic.source = format!("in {function}");
    }
    draft.report(diagnostic);
    at.take(1)
}

fn whole(draft: &mut Draft, at: &mut At) -> Option<usize> {
    let lines = at.block(|line: &Line| line.indent() == 0 && !line.text.starts_with(">>> "));
    let mut diagnostic = Diagnostic::over(lines);
    diagnostic.say_all(texts(lines));
    draft.report(diagnostic);
    at.take(lines.len())
}
