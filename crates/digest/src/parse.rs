//! One pass over the lines, in which each tool takes the blocks that are its own.
//!
//! A block is taken whole, so what a test printed inside it is never read as another run.

use crate::diagnostic::Severity;
use crate::draft::Draft;
use crate::patterns::Matcher;
use crate::run::Run;
use crate::shape::{self, Bytes, Parts};
use crate::tools::{self, Rule, TOOLS};
use crate::transcript::Line;
use crate::{routine, watch};
use std::ops::Range;
use std::time::{Duration, Instant};

/// Output that defeats a parser's look-ahead gets a plain preview, so that the call comes back.
const LONGEST_PARSE: Duration = Duration::from_secs(8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No rule has taken it. It may yet be a routine line.
    Unread,
    /// The tool with this index took it.
    Taken(u8),
    Routine,
    /// It is not the tool's own, whatever it looks like.
    Other,
}

impl Kind {
    /// Whether some tool accounts for the line.
    pub fn is_own(&self) -> bool {
        matches!(self, Self::Taken(_) | Self::Routine)
    }
}

/// A line whose shape a rule has recognised, and the lines around it.
pub struct At<'a, 't> {
    pub parts: Parts<'t>,
    pub line: Line<'t>,
    /// From this line on.
    pub rest: &'a [Line<'t>],
    pub earlier: &'a [Line<'t>],
    kinds: &'a mut [Kind],
    mark: Kind,
}

impl<'a, 't> At<'a, 't> {
    /// This line and those after it, up to the first that `ends` the block.
    pub fn block(&self, mut ends: impl FnMut(&Line<'t>) -> bool) -> &'a [Line<'t>] {
        let len = self.rest[1..].iter().position(&mut ends).map_or(self.rest.len(), |len| len + 1);
        &self.rest[..len]
    }

    /// This line and those after it that are indented further.
    pub fn indented_block(&self) -> &'a [Line<'t>] {
        self.block(|line| !line.is_blank() && line.indent() <= self.line.indent())
    }

    /// The text of a later line, without its indentation.
    pub fn ahead(&self, lines: usize) -> &'t str {
        self.rest.get(lines).map_or("", Line::trimmed)
    }

    /// The lines just before this one that no rule has taken, or the last `most` of them.
    pub fn unread_before(&self, most: usize) -> &'a [Line<'t>] {
        let kinds = self.kinds[..self.earlier.len()].iter().rev().take(most);
        &self.earlier[self.earlier.len() - kinds.take_while(|it| **it == Kind::Unread).count()..]
    }

    pub fn take(&mut self, lines: usize) -> Option<usize> {
        self.set(lines, self.mark)
    }

    /// Goes past lines that belong to someone else.
    pub fn pass_over(&mut self, lines: usize) -> Option<usize> {
        self.set(lines, Kind::Other)
    }

    /// Takes these lines of `earlier`.
    pub fn take_earlier(&mut self, lines: Range<usize>) {
        self.kinds[lines].fill(self.mark);
    }

    pub fn take_last(&mut self, lines: usize) {
        self.take_earlier(self.earlier.len() - lines..self.earlier.len());
    }

    fn set(&mut self, lines: usize, kind: Kind) -> Option<usize> {
        let lines = lines.clamp(1, self.rest.len());
        self.kinds[self.earlier.len()..][..lines].fill(kind);
        Some(lines)
    }
}

pub struct Parsed<'a, 't> {
    pub runs: Vec<Run>,
    /// Those of the latest build.
    pub lines: &'a [Line<'t>],
    pub kinds: Vec<Kind>,
}

/// None unless a tool is recognised, and has done more than list its tests.
pub fn parse<'a, 't>(
    lines: &'a [Line<'t>],
    patterns: &[Matcher],
    has_passed: bool,
) -> Option<Parsed<'a, 't>> {
    let lines = &lines[watch::latest_build(lines)..];
    let mut drafts: Vec<Draft> = TOOLS.iter().map(|tool| Draft::new(tool)).collect();
    let mut own: Vec<Draft> = patterns.iter().map(Matcher::draft).collect();
    let rules = TOOLS.iter().enumerate().flat_map(|(index, tool)| {
        tool.rules.iter().map(move |rule| (Bytes::needed_by(rule.0), index, rule))
    });
    let rules: Vec<_> = rules.collect();
    let mut kinds = vec![Kind::Unread; lines.len()];
    let (mut index, mut open, began) = (0, None, Instant::now());
    while let Some(&line) = lines.get(index) {
        if line.is_blank() {
            index += 1;
            continue;
        }
        let (earlier, rest) = lines.split_at(index);
        let mut at = At {
            parts: Parts::default(),
            line,
            rest,
            earlier,
            kinds: &mut kinds,
            mark: Kind::Routine,
        };
        let (text, bytes) = (line.trimmed(), Bytes::of(line.text));
        let taken = patterns.iter().zip(&mut own).find_map(|(it, own)| it.read(own, &mut at));
        let taken = taken.or_else(|| {
            // While tests run, another tool's lines are what some test printed.
            let of_open = |open| {
                rules.partition_point(|it| it.1 < open)..rules.partition_point(|it| it.1 <= open)
            };
            let rules = rules[open.map_or(0..rules.len(), of_open)].iter();
            rules.filter(|rule| bytes.include(rule.0)).find_map(|&(_, tool, Rule(shape, read))| {
                (at.parts, at.line, at.mark) =
                    (shape::parts(text, shape)?, line, Kind::Taken(tool as u8));
                let taken = read(&mut drafts[tool], &mut at);
                open = drafts[tool].is_open().then_some(tool);
                taken
            })
        });
        if taken.is_some() && began.elapsed() > LONGEST_PARSE {
            return None;
        }
        index += taken.unwrap_or(1);
    }
    if drafts.iter().any(|draft| draft.is_listing) {
        return None;
    }
    drop_guesses(lines, &mut kinds, &mut drafts);
    if !drafts.iter().chain(&own).any(|draft| draft.is_recognised) {
        return None;
    }
    // Lines that name no severity are no errors if the command was content with them.
    for draft in drafts.iter_mut().filter(|draft| draft.is_guess && has_passed) {
        draft.run.diagnostics.iter_mut().for_each(|it| it.severity = Severity::Warning);
    }
    routine::mark(lines, &mut kinds, &mut drafts);
    let drafts = own.into_iter().chain(drafts).filter(|draft| draft.is_recognised);
    let mut runs: Vec<Run> = drafts.map(Draft::finish).collect();
    tools::drop_bystanders(&mut runs);
    Some(Parsed { runs, lines, kinds })
}

/// A few lines like diagnostics, among many that are not, are some program's ordinary output.
/// Lines that a tool took before it was recognised are given back too.
fn drop_guesses(lines: &[Line], kinds: &mut [Kind], drafts: &mut [Draft]) {
    let size_of = |kinds: &[Kind], kind: Kind| -> usize {
        lines.iter().zip(kinds).filter(|it| *it.1 == kind).map(|it| it.0.text.len()).sum()
    };
    for (tool, draft) in drafts.iter_mut().enumerate().filter(|it| it.1.is_guess) {
        draft.is_recognised =
            size_of(kinds, Kind::Taken(tool as u8)) >= size_of(kinds, Kind::Unread);
    }
    for kind in kinds {
        if matches!(*kind, Kind::Taken(tool) if !drafts[usize::from(tool)].is_recognised) {
            *kind = Kind::Unread;
        }
    }
}
