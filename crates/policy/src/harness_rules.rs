//! The deny and ask rules of an agent's harness. It applies them only to what its own shell tool
//! is given, so xjob applies them to what it runs for that agent.

use crate::Decision;
use crate::analysis::{Analysis, Part};
use crate::argument::shortened;
use crate::names::plain_name;
use crate::windows_paths::with_slashes;
use regex::Regex;
use std::path::PathBuf;

#[derive(Clone, Debug)]
pub struct HarnessRule {
    /// `Ask` or `Deny`.
    pub decision: Decision,
    pub subject: Subject,
    /// The rule as it was written, and where.
    pub description: String,
}

/// What a rule is matched against.
#[derive(Clone, Debug)]
pub enum Subject {
    /// Each command of a call, as it was written and with its quotes removed.
    Command(Regex),
    /// Each command in the form `{"command":"…"}`.
    Arguments(Regex),
    /// The absolute path of each file whose content is read.
    Read(Regex),
    Write(Regex),
    /// Every command. A rule that cannot be understood might cover any.
    Any,
}

/// The strictest decision of any rule that covers the call, with the reason.
pub fn objection(rules: &[HarnessRule], analysis: &Analysis) -> Option<(Decision, String)> {
    let covering = rules.iter().filter(|rule| {
        matches!(rule.subject, Subject::Any) || analysis.parts.iter().any(|part| rule.covers(part))
    });
    if let Some(rule) = covering.max_by_key(|rule| rule.decision) {
        let verb =
            if rule.decision == Decision::Deny { "denies" } else { "needs a person to allow" };
        return Some((rule.decision, format!("the harness's {} {verb} it", rule.description)));
    }
    let is_unknown = |part: &&Part| part.words.first().is_some_and(|name| !name.is_exact());
    let unknown = analysis.parts.iter().find(is_unknown).map(|part| shortened(&part.command));
    let unread =
        unknown.map(|command| format!("`{command}`")).or(analysis.excess.map(|_| "it".into()));
    let unread = unread.filter(|_| !rules.is_empty())?;
    Some((
        Decision::Ask,
        format!("a rule of the harness might cover {unread}, which cannot be read"),
    ))
}

impl HarnessRule {
    fn covers(&self, part: &Part) -> bool {
        let is_named = |pattern: &Regex, paths: &[PathBuf]| {
            paths.iter().map(|path| path.to_string_lossy()).any(|path| {
                pattern.is_match(&path) || cfg!(windows) && pattern.is_match(&with_slashes(&path))
            })
        };
        match &self.subject {
            Subject::Command(pattern) => forms(part).iter().any(|form| pattern.is_match(form)),
            Subject::Arguments(pattern) => forms(part).iter().any(|form| {
                let escaped = form.replace('\\', r"\\").replace('"', "\\\"");
                pattern.is_match(&format!(r#"{{"command":"{escaped}"}}"#))
            }),
            Subject::Read(pattern) => is_named(pattern, &part.reads),
            Subject::Write(pattern) => is_named(pattern, &part.writes),
            Subject::Any => true,
        }
    }
}

/// A program counts under any path, and in any letter case with or without its extension.
fn forms(part: &Part) -> [String; 4] {
    let words: Vec<&str> = part.words.iter().map(|word| word.text.as_str()).collect();
    let folder = words.first().and_then(|program| program.rfind('/')).map_or(0, |slash| slash + 1);
    let plain = words.join(" ");
    let program = words.first().copied().unwrap_or_default();
    let by_name = plain_name(program) + &plain[program.len()..];
    [part.command.trim().to_owned(), plain[folder..].to_owned(), by_name, plain]
}
