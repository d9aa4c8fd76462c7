//! Python's own tracebacks.

use crate::diagnostic::{Diagnostic, Frame, Place};
use crate::shape::{fits, parts};
use crate::transcript::{Line, texts};

const HEADING: &str = "{}Traceback (most recent call last):";

pub fn frame(text: &str) -> Option<Frame> {
    let [file, line, rest, ..] = parts(text, "File \"{}\", line {n}{}")?;
    Some(Frame::new(Place::new(file, line, ""), rest.trim_start_matches(", in ")))
}

pub fn is_chaining(text: &str) -> bool {
    text.starts_with("During handling of the above exception")
        || text.starts_with("The above exception was the direct cause")
}

/// Gives the failure the last exception as its message, and returns its frames from the deepest.
pub fn read(diagnostic: &mut Diagnostic, lines: &[Line]) -> Vec<Frame> {
    if lines.iter().any(|line| fits(line.trimmed(), "+ Exception Group {}")) {
        return read_group(diagnostic, lines);
    }
    let start = lines.iter().rposition(|line| line.indent() == 0 && fits(line.text, HEADING));
    let (earlier, last) = start.map_or((&[][..], lines), |at| (&lines[..at], &lines[at + 1..]));
    let (trace, exception) = split(last);
    diagnostic.say_all(texts(exception).filter(|text| !text.starts_with("? ")));
    if let Some(link) = earlier.iter().position(|line| is_chaining(line.text)) {
        let first = earlier.iter().position(|line| fits(line.text, HEADING)).map_or(0, |at| at + 1);
        let (trace, cause) = split(earlier.get(first..link).unwrap_or_default());
        add_cause(diagnostic, cause.first().map_or("", |line| line.text), &trace);
    }
    trace
}

/// A group's traceback stands behind a bar, and so does that of each exception in it.
fn read_group(diagnostic: &mut Diagnostic, lines: &[Line]) -> Vec<Frame> {
    let inner = lines
        .iter()
        .filter(|it| it.trimmed().starts_with("| "))
        .map(|it| Line { text: &it.trimmed()[2..], ..*it });
    let inner: Vec<Line> = inner.filter(|line| !fits(line.text, HEADING)).collect();
    diagnostic.say_all(inner.iter().filter(|line| line.indent() == 0).map(|line| line.text));
    split(&inner).0
}

/// The exception that the reported one was raised from.
pub fn add_cause(diagnostic: &mut Diagnostic, cause: &str, trace: &[Frame]) {
    if !cause.is_empty() && cause != diagnostic.headline() {
        let own = trace.iter().find(|frame| super::is_own(frame));
        let place = own.map(|frame| format!(" ({})", frame.place)).unwrap_or_default();
        diagnostic.say(&format!("caused by {cause}{place}"));
    }
}

/// A traceback's frames from the deepest, and the lines of its exception.
fn split<'a, 't>(lines: &'a [Line<'t>]) -> (Vec<Frame>, &'a [Line<'t>]) {
    let len = lines.iter().take_while(|line| line.indent() > 0 || line.is_blank()).count();
    let mut trace: Vec<Frame> = Vec::new();
    for text in lines[..len].iter().map(Line::trimmed) {
        match (frame(text), trace.last_mut()) {
            (Some(frame), _) => trace.push(frame),
            (None, Some(last)) if last.source.is_empty() => text.clone_into(&mut last.source),
            (None, _) => {}
        }
    }
    trace.reverse();
    (trace, &lines[len..])
}
