//! Compiles patterns so that they match inside one line, and can be run over many lines at once.

use crate::{clip, printable};
use memchr::memmem::Finder;
use regex::Regex;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{self, Class, Hir, HirKind, Look};
use std::fmt;
use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError {
    pattern: String,
    cause: String,
}

impl PatternError {
    fn new(pattern: &str, cause: &dyn fmt::Display) -> Self {
        Self { pattern: printable(&clip(pattern, 200)), cause: printable(&cause.to_string()) }
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bad pattern '{}': {}", self.pattern, self.cause)
    }
}

impl std::error::Error for PatternError {}

#[derive(Clone, Copy, Default)]
pub struct Syntax {
    pub fixed: bool,
    pub ignore_case: bool,
    pub word: bool,
}

#[derive(Clone, Debug)]
pub enum Matcher {
    /// Spares the millisecond that compiling a regex takes.
    Literal(Box<Finder<'static>>),
    Regex(Regex),
}

impl Matcher {
    /// Matches what any of `patterns` does, preferring the earlier.
    pub fn new(patterns: &[&str], syntax: Syntax) -> Result<Self, PatternError> {
        let parsed = patterns.iter().map(|pattern| parse(pattern, syntax).map(within_line));
        let mut tree = Hir::alternation(parsed.collect::<Result<_, _>>()?);
        if syntax.word {
            let edges = [Look::WordStartHalfUnicode, Look::WordEndHalfUnicode];
            let [start, end] = edges.map(Hir::look);
            tree = Hir::concat(vec![start, tree, end]);
        }
        if let HirKind::Literal(hir::Literal(bytes)) = tree.kind() {
            return Ok(Self::Literal(Box::new(Finder::new(bytes).into_owned())));
        }
        Regex::new(&tree.to_string()).map(Self::Regex).map_err(|error| {
            let cause = match error {
                regex::Error::CompiledTooBig(_) => "it is too big",
                _ => "it is nested too deeply",
            };
            PatternError::new(&patterns.join("|"), &cause)
        })
    }

    /// The first match that starts at or after `from`. Anchors see the text before it.
    pub fn find(&self, text: &str, from: usize) -> Option<Range<usize>> {
        let rest = text.as_bytes().get(from..)?;
        match self {
            Self::Literal(finder) => {
                finder.find(rest).map(|at| from + at..from + at + finder.needle().len())
            }
            Self::Regex(regex) => regex.find_at(text, from).map(|found| found.range()),
        }
    }

    /// The earliest point at which a match is certain. Cheaper than `find`.
    pub fn first_end(&self, text: &str, from: usize) -> Option<usize> {
        match self {
            Self::Regex(regex) if from <= text.len() => regex.shortest_match_at(text, from),
            _ => self.find(text, from).map(|found| found.end),
        }
    }

    /// A position in the first matching line, of lines that each end with a newline.
    pub fn first_in_lines(&self, lines: &str, from: usize) -> Option<usize> {
        self.first_end(lines, from).filter(|&at| at < lines.len())
    }

    pub fn non_empty_matches<'a>(
        &'a self,
        text: &'a str,
        mut from: usize,
    ) -> impl Iterator<Item = Range<usize>> + 'a {
        std::iter::from_fn(move || {
            loop {
                let found = self.find(text, from)?;
                if !found.is_empty() {
                    from = found.end;
                    return Some(found);
                }
                from = found.end + text.get(found.end..)?.chars().next()?.len_utf8();
            }
        })
    }
}

fn parse(pattern: &str, syntax: Syntax) -> Result<Hir, PatternError> {
    let source = if syntax.fixed { &regex_syntax::escape(pattern) } else { pattern };
    let mut parser = ParserBuilder::new().case_insensitive(syntax.ignore_case).build();
    parser.parse(source).map_err(|error| match &error {
        regex_syntax::Error::Parse(error) => PatternError::new(pattern, error.kind()),
        regex_syntax::Error::Translate(error) => PatternError::new(pattern, error.kind()),
        other => PatternError::new(pattern, other),
    })
}

/// Takes the newline out of everything that could match one, and anchors to lines.
fn within_line(tree: Hir) -> Hir {
    let each = |trees: Vec<Hir>| trees.into_iter().map(within_line).collect();
    match tree.into_kind() {
        HirKind::Empty => Hir::empty(),
        HirKind::Literal(hir::Literal(bytes)) if bytes.contains(&b'\n') => Hir::fail(),
        HirKind::Literal(hir::Literal(bytes)) => Hir::literal(bytes),
        HirKind::Class(Class::Unicode(mut class)) => {
            class.difference(&hir::ClassUnicode::new([hir::ClassUnicodeRange::new('\n', '\n')]));
            Hir::class(Class::Unicode(class))
        }
        HirKind::Class(Class::Bytes(mut class)) => {
            class.difference(&hir::ClassBytes::new([hir::ClassBytesRange::new(b'\n', b'\n')]));
            Hir::class(Class::Bytes(class))
        }
        HirKind::Look(Look::Start) => Hir::look(Look::StartLF),
        HirKind::Look(Look::End) => Hir::look(Look::EndLF),
        HirKind::Look(look) => Hir::look(look),
        HirKind::Repetition(repetition) => {
            let mut sub = within_line(*repetition.sub);
            // Printed without a group, `(a+)?` would come back as the lazy `a+?`.
            if matches!(sub.kind(), HirKind::Repetition(_)) {
                sub = Hir::capture(hir::Capture { index: 1, name: None, sub: Box::new(sub) });
            }
            Hir::repetition(hir::Repetition { sub: Box::new(sub), ..repetition })
        }
        HirKind::Capture(capture) => within_line(*capture.sub),
        HirKind::Concat(trees) => Hir::concat(each(trees)),
        HirKind::Alternation(trees) => Hir::alternation(each(trees)),
    }
}
