//! The user's own description of a tool that no parser knows.

use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::parse::At;
use crate::run::Draft;
use crate::tools::{Role, Tool};
use regex::Regex;

const GROUPS: [&str; 5] = ["file", "line", "column", "message", "test"];

#[derive(Clone, Debug)]
pub struct Pattern {
    name: String,
    regex: Regex,
}

impl Pattern {
    /// The error says what is wrong with the regex.
    pub fn new(name: &str, regex: &str) -> Result<Self, String> {
        let regex = Regex::new(regex).map_err(|error| error.to_string())?;
        let known = GROUPS.join(", ");
        if let Some(group) = regex.capture_names().flatten().find(|it| !GROUPS.contains(it)) {
            return Err(format!("it has a group named {group}; the groups are {known}"));
        }
        if regex.capture_names().flatten().next().is_none() {
            return Err(format!("it has no named group; write (?<NAME>…) for any of {known}"));
        }
        Ok(Self { name: name.to_owned(), regex })
    }

    pub(crate) fn draft(&self) -> Draft {
        let has_tests = self.regex.capture_names().any(|name| name == Some("test"));
        let role = if has_tests { Role::Tests } else { Role::Checks };
        let mut draft = Draft::new(&Tool { role, ..Tool::BLANK });
        draft.run.tool.clone_from(&self.name);
        draft
    }

    pub(crate) fn read(&self, draft: &mut Draft, at: &mut At) -> Option<usize> {
        let found = self.regex.captures(at.line.text)?;
        let group =
            |name| found.name(name).map(|it| it.as_str().trim()).filter(|it| !it.is_empty());
        let number = |name| group(name).unwrap_or_default();
        let block = at.block(|it| it.indent() <= at.line.indent() || self.regex.is_match(it.text));
        let mut diagnostic = Diagnostic::over(block);
        diagnostic.test = group("test").map(str::to_owned);
        diagnostic.place = group("file").map(|it| Place::new(it, number("line"), number("column")));
        diagnostic.say(number("message"));
        diagnostic.say_all(block[1..].iter().map(|line| line.text));
        if diagnostic.test.is_none() && crate::located::is_warning(diagnostic.headline()) {
            diagnostic.severity = Severity::Warning;
        }
        draft.report(diagnostic);
        at.take(block.len())
    }
}
