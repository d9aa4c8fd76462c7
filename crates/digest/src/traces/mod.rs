//! Stack traces, which the test runners of one language share.

pub mod java;
pub mod javascript;
pub mod python;
pub mod rust;

use crate::diagnostic::{Diagnostic, Frame};

const MOST_FRAMES: usize = 3;

/// Parts of the paths at which libraries and runtimes are installed.
const LIBRARIES: [&str; 12] = [
    "site-packages/",
    "dist-packages/",
    "/lib/python",
    "node_modules/",
    "/rustc/",
    "/.cargo/",
    "/rustlib/",
    "/pkg/mod/",
    "/src/testing/",
    "/src/runtime/",
    "/src/time/",
    "_testmain.go",
];

pub fn is_own(frame: &Frame) -> bool {
    let file = frame.place.file.replace('\\', "/");
    !["<", "node:", "internal/", "native"].iter().any(|start| file.starts_with(start))
        && !LIBRARIES.iter().any(|part| file.contains(part))
}

/// Whether two paths name one file, where either may be relative.
pub fn is_same_file(one: &str, other: &str) -> bool {
    let ends =
        |long: &str, short| long.strip_suffix(short).is_some_and(|it| it.ends_with(['/', '\\']));
    one == other || ends(one, other) || ends(other, one)
}

/// Gives a failure its place and its frames, from a trace that begins with the deepest.
pub fn locate(diagnostic: &mut Diagnostic, trace: Vec<Frame>, is_in_test: impl Fn(&Frame) -> bool) {
    let in_test = trace.iter().position(&is_in_test);
    let index = in_test.or_else(|| trace.iter().position(is_own)).unwrap_or(0);
    let Some(frame) = trace.get(index) else { return };
    let outermost = trace.iter().rfind(|it| is_in_test(it));
    diagnostic.caller = outermost.filter(|it| it.place.line != frame.place.line).cloned();
    // Without the test's own frame, those further out say how the code came to be called.
    let others = if in_test.is_some() { &trace[..index] } else { &trace[index + 1..] };
    for other in others.iter().filter(|it| is_own(it) && it.place != frame.place) {
        if diagnostic.frames.len() < MOST_FRAMES && !diagnostic.frames.contains(other) {
            diagnostic.frames.push(other.clone());
        }
    }
    let origin = if in_test.is_some() { diagnostic.frames.first() } else { Some(frame) };
    diagnostic.origin = origin.map(|frame| frame.place.clone());
    diagnostic.place = Some(frame.place.clone());
    diagnostic.source.clone_from(&frame.source);
    // A bare `assert` says nothing but its own code.
    if diagnostic.message == ["AssertionError"] && !trace[0].source.is_empty() {
        diagnostic.message = vec![format!("AssertionError: {}", trace[0].source)];
        diagnostic.source.retain(|_| index > 0);
    }
}
