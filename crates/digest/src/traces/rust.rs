//! What a Rust test prints as it fails: its own output, then a panic or a returned error.

use super::is_own;
use crate::diagnostic::{Diagnostic, Frame, Place};
use crate::shape::{fits, fits_any, parts};
use crate::transcript::{Line, texts};

pub const PANIC: &str = "thread '{}'{} panicked at {}";
const MOST_FRAMES: usize = 3;

const ROUTINE: &str = "
    note: run with `RUST_BACKTRACE={}
    note: Some details are omitted, {}
    Test executable failed {}
    stderr:
    stdout:
";

pub fn read(diagnostic: &mut Diagnostic, lines: &[Line]) {
    let lines: Vec<Line> =
        lines.iter().filter(|it| !fits_any(it.trimmed(), ROUTINE)).copied().collect();
    let is_panic = |line: &Line| fits(line.trimmed(), PANIC);
    // The first panic is the cause, even if another thread then passed it on.
    let start = lines.iter().position(is_panic);
    let start = start.or_else(|| lines.iter().rposition(|it| it.trimmed().starts_with("Error: ")));
    let (printed, failure) = lines.split_at(start.unwrap_or(0));
    diagnostic.print(texts(printed));
    let Some([_, _, place, ..]) = failure.first().and_then(|it| parts(it.trimmed(), PANIC)) else {
        return diagnostic.say_all(texts(failure));
    };
    let rest = &failure[1..];
    let end = rest.iter().position(|it| is_panic(it) || it.trimmed() == "stack backtrace:");
    let (message, after) = rest.split_at(end.unwrap_or(rest.len()));
    // Before Rust 1.73, the message stood before the place.
    let (said, place) = place.rsplit_once("', ").unwrap_or(("", place));
    diagnostic.say(said.trim_start_matches('\''));
    diagnostic.say_all(texts(message));
    diagnostic.place = Place::parse(place.trim_end_matches(':')).map(without_column);
    for pair in after.windows(2) {
        let function = parts(pair[0].trimmed(), "{n}: {}").map(|it| it[1]);
        let place = pair[1].trimmed().strip_prefix("at ").and_then(Place::parse);
        if let Some((function, place)) = function.zip(place) {
            let frame =
                Frame::new(without_column(place), function.rsplit("::").next().unwrap_or(""));
            let is_new =
                Some(&frame.place) != diagnostic.place.as_ref() && !function.ends_with('}');
            if is_own(&frame) && is_new && diagnostic.frames.len() < MOST_FRAMES {
                diagnostic.frames.push(frame);
            }
        }
    }
}

fn without_column(place: Place) -> Place {
    Place { column: None, ..place }
}
