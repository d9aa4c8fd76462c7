//! A JavaScript error as test runners print it: a message, a frame of code and a stack.

use super::{is_own, is_same_file, locate};
use crate::diagnostic::{Diagnostic, Frame, Place};
use crate::shape::{fits_any, parts};
use crate::snippet::code_line;

/// What a diff's own signs already say.
const LEGENDS: &str = "
    @@ {} @@
    Difference:
";

/// From `at function (FILE:LINE:COLUMN)`, or from Vitest's `❯ function FILE:LINE:COLUMN`.
pub fn frame(text: &str) -> Option<Frame> {
    let text = text.trim_end_matches(" {");
    let (function, place) = match text.strip_prefix("at ") {
        Some(call) => parts(call, "{} ({})").map_or(("", call), |it| (it[0], it[1])),
        None => text.strip_prefix("❯ ").map(|it| it.rsplit_once(' ').unwrap_or(("", it)))?,
    };
    let function = function.rsplit_once(" [as ").map_or(function, |it| it.0);
    let function = if function.contains("<anonymous>") { "" } else { function };
    Some(Frame::new(Place::parse(place.trim_start_matches("async "))?, function))
}

fn is_in_stack(text: &str) -> bool {
    frame(text).is_some() || text.starts_with("at ") && text.ends_with([')', '>', '{'])
}

pub fn is_test_file(file: &str) -> bool {
    let mut words = file.split(|c: char| !c.is_alphabetic()).rev().take(4);
    words.any(|word| ["test", "tests", "spec"].contains(&word))
}

/// Fills in a failure from the lines of its error. `file` is the test's, or empty if unknown.
pub fn read(diagnostic: &mut Diagnostic, lines: &[&str], file: &str) {
    let (mut message, mut trace, mut code) = (Vec::new(), Vec::<Frame>::new(), Vec::new());
    let mut is_past_stack = false;
    for (index, &line) in lines.iter().enumerate() {
        let text = line.trim();
        let is_pointer =
            |text: &str| text.contains('^') && text.chars().all(|c| " |^\t".contains(c));
        if is_in_stack(text) {
            is_past_stack = true;
            trace.extend(frame(text));
        } else if let Some(quoted) = code_line(text) {
            if quoted.is_marked || lines.get(index + 1).is_some_and(|next| is_pointer(next)) {
                code.push(quoted);
            }
        } else if !is_past_stack {
            if !is_pointer(text) && !fits_any(text, LEGENDS) {
                message.push(line);
            }
        } else if text.starts_with("[cause]: ") || text.starts_with("Caused by: ") {
            message.push(text);
        }
    }
    diagnostic.say_all(message);
    for quoted in code {
        let is_its = |it: &&mut Frame| is_own(it) && it.place.line == Some(quoted.number);
        match trace.iter_mut().filter(|it| it.source.is_empty()).find(is_its) {
            Some(frame) => quoted.code.trim().clone_into(&mut frame.source),
            None => diagnostic.say(&format!("{} | {}", quoted.number, quoted.code.trim())),
        }
    }
    for frame in &mut trace {
        frame.place.column = None;
        if !file.is_empty() && is_same_file(&frame.place.file, file) {
            file.clone_into(&mut frame.place.file);
        }
    }
    let is_in_test = |frame: &Frame| match file {
        "" => is_own(frame) && is_test_file(&frame.place.file),
        file => frame.place.file == file,
    };
    if !file.is_empty() && !trace.iter().any(is_in_test) {
        trace.push(Frame::new(diagnostic.place.take().unwrap_or_else(|| Place::whole(file)), ""));
    }
    locate(diagnostic, trace, is_in_test);
}
