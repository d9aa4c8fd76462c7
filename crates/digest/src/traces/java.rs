//! The JVM's stack traces.

use super::locate;
use crate::diagnostic::{Diagnostic, Frame, Place};
use crate::shape::{fits, parts};
use crate::transcript::Line;

const LIBRARIES: [&str; 12] = [
    "java.",
    "javax.",
    "jdk.",
    "sun.",
    "com.sun.",
    "kotlin.",
    "junit.",
    "org.junit.",
    "org.testng.",
    "org.gradle.",
    "org.apache.maven.",
    "org.mockito.",
];

/// How many of these lines are one exception's message and its stack.
pub fn extent(lines: &[Line]) -> usize {
    const LONGEST_MESSAGE: usize = 60;
    let is_foreign =
        |line: &Line| line.text.contains("Time elapsed") || line.text.starts_with("[INFO]");
    let mut len = 0;
    loop {
        let mut ahead = lines[len..].iter().take(LONGEST_MESSAGE).take_while(|it| !is_foreign(it));
        let Some(message) = ahead.position(is_in_stack) else {
            let rest = lines[len..].iter().take_while(|it| !it.is_blank() && !is_foreign(it));
            return len + rest.take(LONGEST_MESSAGE).count();
        };
        len += message + lines[len + message..].iter().take_while(|it| is_in_stack(it)).count();
        let next = lines.get(len).map_or("", Line::trimmed);
        if !next.starts_with("Caused by: ") && !next.starts_with("Suppressed: ") {
            return len;
        }
    }
}

fn is_in_stack(line: &Line) -> bool {
    fits(line.trimmed(), "at {w}({}") || fits(line.trimmed(), "... {n} {}")
}

/// Without its package, as in `AssertionError: expected 1`.
pub fn unqualified(text: &str) -> &str {
    let end = text.find([':', ';', ' ', '[', '(']).unwrap_or(text.len());
    let packages = text[..end].split_inclusive('.').take_while(|part| {
        part.ends_with('.') && part.starts_with(|c: char| c.is_ascii_lowercase())
    });
    &text[packages.map(str::len).sum()..]
}

/// Fills in a failure of a test in `class`.
pub fn read(diagnostic: &mut Diagnostic, lines: &[Line], class: &str) {
    let simple = unqualified(class).split(['$', '.', ' ']).next().unwrap_or_default();
    let (mut trace, mut message, mut cause) = (Vec::new(), Vec::new(), None);
    let mut deepest = Vec::new();
    for line in lines.iter().filter(|line| !line.is_blank()) {
        let text = line.trimmed();
        if let Some([method, place, ..]) = parts(text, "at {w}({})") {
            let method = method.rsplit('/').next().unwrap_or(method);
            let frames = if cause.is_some() { &mut deepest } else { &mut trace };
            frames.extend(Place::parse(place).map(|place| Frame::new(place, method)));
        } else if let Some(text) = text.strip_prefix("Caused by: ") {
            (cause, deepest) = (Some(unqualified(text)), Vec::new());
        } else if let Some([exception, file, number, ..]) =
            parts(text, "{w} at {w}:{n}").filter(|_| message.is_empty())
        {
            message.push(unqualified(exception));
            trace.push(Frame::new(Place::new(file, number, ""), class));
        } else if trace.is_empty() && cause.is_none() && !is_in_stack(line) {
            message.push(if message.is_empty() { unqualified(text) } else { line.text });
        }
    }
    diagnostic.say_all(message);
    let is_its_own =
        |frame: &Frame| unqualified(&frame.function).split(['$', '.']).next() == Some(simple);
    // The test's frame gives the package, where the runner named only the class.
    let qualified = trace.iter().find(|it| is_its_own(it)).map_or(class, |it| &it.function);
    let package = qualified[..qualified.len() - unqualified(qualified).len()].to_owned();
    let project: String = package.split_inclusive('.').take(2).collect();
    let is_in_project = |frame: &Frame| {
        let is_library =
            |start: &&str| frame.function.starts_with(start) && !package.starts_with(start);
        frame.function.starts_with(&project) && !LIBRARIES.iter().any(is_library)
    };
    if let Some(cause) = cause {
        let place =
            deepest.iter().find(|it| is_in_project(it)).map(|it| format!(" ({})", it.place));
        diagnostic.say(&format!("caused by {cause}{}", place.unwrap_or_default()));
    }
    trace.retain(is_in_project);
    // A test may be inherited, and then it stands in its parent's file.
    let file =
        trace.iter().find(|it| is_its_own(it)).or(trace.last()).map(|it| it.place.file.clone());
    for frame in &mut trace {
        frame.function = frame.function.rsplit('.').next().unwrap_or_default().to_owned();
    }
    locate(diagnostic, trace, |frame| Some(&frame.place.file) == file.as_ref());
}
