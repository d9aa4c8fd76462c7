//! Where a watcher's latest build begins.

use crate::shape::{Bytes, Shapes};
use crate::transcript::Line;

const BEGINS: &str = "
    {}File change detected. Starting incremental compilation...
    RERUN {}
    [Running '{}']
    [nodemon] restarting due to changes...
    Change detected, executing build...
    Restarting '{}'
";

/// Other watchers say only that a build has ended.
const WAITS: &str = "
    Ran all test suites{} related to changed files.
    {}Press Enter to trigger a test run.
    Watch Usage: Press w to show more.
    {}[mocha] waiting for changes...
";

/// The index of its first line.
pub fn latest_build(lines: &[Line]) -> usize {
    let (begins, waits) = (Shapes::new(BEGINS), Shapes::new(WAITS));
    // A menu of keys follows the line that ends a build.
    let is_menu = |text: &str| text.is_empty() || text.contains("Press ") || text == "Watch Usage";
    let mut has_later_output = false;
    for (index, text) in lines.iter().map(Line::trimmed).enumerate().rev() {
        let bytes = Bytes::of(text);
        if begins.fit(text, bytes) {
            return index;
        }
        if waits.fit(text, bytes) {
            if has_later_output {
                return index + 1;
            }
        } else if !has_later_output {
            has_later_output = !is_menu(text);
        }
    }
    0
}
