//! The user's own description of a tool that no parser knows.

use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::draft::Draft;
use crate::parse::At;
use crate::tools::{Role, Tool};
use regex::Regex;
use regex_syntax::hir::{Hir, HirKind};
use serde::{Deserialize, Serialize};
use std::io;

const GROUPS: [&str; 5] = ["file", "line", "column", "message", "test"];

/// It is compiled only for a digest, since every call reads the settings.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    pub name: String,
    pub regex: String,
}

impl Pattern {
    /// The error says what is wrong with the regex.
    pub fn new(name: &str, regex: &str) -> Result<Self, String> {
        let parsed = regex_syntax::parse(regex).map_err(|error| {
            let text = error.to_string();
            text.lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned()
        })?;
        let (groups, known) = (group_names(&parsed), GROUPS.join(", "));
        if let Some(group) = groups.iter().find(|it| !GROUPS.contains(it)) {
            return Err(format!("it has a group named {group}; the groups are {known}"));
        } else if groups.is_empty() {
            return Err(format!("it has no named group; write (?<NAME>…) for any of {known}"));
        }
        Ok(Self { name: xjob_text::printable(name), regex: regex.to_owned() })
    }

    pub(crate) fn compile(&self) -> io::Result<Matcher<'_>> {
        let failure = |error| io::Error::other(format!("the pattern {}: {error}", self.name));
        Ok(Matcher { name: &self.name, regex: Regex::new(&self.regex).map_err(failure)? })
    }
}

fn group_names(regex: &Hir) -> Vec<&str> {
    let own = if let HirKind::Capture(group) = regex.kind() { group.name.as_deref() } else { None };
    own.into_iter().chain(regex.kind().subs().iter().flat_map(group_names)).collect()
}

pub struct Matcher<'p> {
    name: &'p str,
    regex: Regex,
}

impl Matcher<'_> {
    pub fn draft(&self) -> Draft {
        let has_tests = self.regex.capture_names().any(|name| name == Some("test"));
        let role = if has_tests { Role::Tests } else { Role::Checks };
        let mut draft = Draft::new(&Tool { role, ..Tool::BLANK });
        self.name.clone_into(&mut draft.run.tool);
        draft
    }

    /// The lines that are indented under a match are the rest of its message.
    pub fn read(&self, draft: &mut Draft, at: &mut At) -> Option<usize> {
        let found = self.regex.captures(at.line.text)?;
        let text = |name| found.name(name).map_or("", |it| it.as_str().trim());
        let group = |name| Some(text(name)).filter(|it| !it.is_empty());
        let block = at.block(|it| it.indent() <= at.line.indent() || self.regex.is_match(it.text));
        let mut diagnostic = Diagnostic::over(block);
        diagnostic.test = group("test").map(str::to_owned);
        diagnostic.place = group("file").map(|it| Place::new(it, text("line"), text("column")));
        diagnostic.say(text("message"));
        diagnostic.say_all(block[1..].iter().map(|line| line.text));
        if diagnostic.test.is_none() && crate::located::is_warning(diagnostic.headline()) {
            diagnostic.severity = Severity::Warning;
        }
        draft.report(diagnostic);
        at.take(block.len())
    }
}
