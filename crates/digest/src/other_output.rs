//! The lines that no tool accounts for: debugging prints, tables, and other commands' output.

use crate::parse::Kind;
use crate::transcript::Line;
use std::ops::RangeInclusive;
use xjob_text::LineNumber;

/// Up to this many bytes are shown. More would be paid for on every run of a noisy suite.
const SHORT: usize = 800;

#[derive(Clone, Debug, Default)]
pub struct Stretch {
    /// From its first line to its last. A tool's own lines may lie between.
    pub lines: Option<RangeInclusive<LineNumber>>,
    pub count: u64,
    /// All of it, if it is short.
    pub text: String,
    is_long: bool,
}

impl Stretch {
    pub fn is_short(&self) -> bool {
        !self.is_long
    }

    pub fn join(&mut self, later: &Self) {
        later.lines.iter().for_each(|lines| self.extend_to(lines.clone(), later.count));
    }

    fn extend_to(&mut self, lines: RangeInclusive<LineNumber>, count: u64) {
        self.count += count;
        self.lines = Some(*self.lines.as_ref().unwrap_or(&lines).start()..=*lines.end());
    }

    fn add(&mut self, line: &Line) {
        self.extend_to(line.number..=line.number, 1);
        self.is_long |= self.text.len() + line.text.len() >= SHORT;
        if !self.is_long {
            self.text.extend([line.text, "\n"]);
        }
    }
}

/// What stands before the tools' first line, among their lines, and after their last.
pub fn stretches(lines: &[Line], kinds: &[Kind], first_unread: LineNumber) -> [Stretch; 3] {
    let first = kinds.iter().position(Kind::is_own).unwrap_or(0);
    let last = kinds.iter().rposition(Kind::is_own).unwrap_or(0);
    let mut stretches = <[Stretch; 3]>::default();
    let mut expected = None;
    for (index, (line, kind)) in lines.iter().zip(kinds).enumerate() {
        let next = expected.replace(line.number + 1).map(|it: LineNumber| it.max(first_unread));
        let stretch = &mut stretches[usize::from(index > first) + usize::from(index > last)];
        // The middle of a huge log is not read.
        if let Some(skipped) = next.filter(|&next| next < line.number) {
            stretch.extend_to(skipped..=LineNumber(line.number.0 - 1), line.number.0 - skipped.0);
            stretch.is_long = true;
        }
        if !kind.is_own() && !line.is_blank() && line.number >= first_unread {
            stretch.add(line);
        }
    }
    stretches
}
