//! Joins the diagnostics that have one cause.

use crate::diagnostic::{Diagnostic, Severity};
use crate::digest::Digest;
use crate::run::Run;
use crate::snippet::is_quotation;
use std::collections::HashMap;

pub struct Group<'d> {
    pub run: &'d Run,
    /// Never empty.
    pub members: Vec<&'d Diagnostic>,
    /// Some are cases of one test, whose messages have other numbers than the first.
    pub numbers_vary: bool,
}

impl Group<'_> {
    pub fn severity(&self) -> Severity {
        self.members[0].severity
    }

    /// Puts the members of one file together, and within it those of one place.
    fn gather_places(&mut self) {
        let (mut files, mut places) = (HashMap::new(), HashMap::new());
        for (index, member) in self.members.iter().enumerate() {
            files.entry(member.place.as_ref().map(|place| &place.file)).or_insert(index);
            places.entry(&member.place).or_insert(index);
        }
        self.members
            .sort_by_key(|it| (files[&it.place.as_ref().map(|it| &it.file)], places[&it.place]));
    }
}

impl Digest {
    /// Errors come first, and otherwise the order is the log's.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let mut groups: Vec<Group> = Vec::new();
        for run in &self.runs {
            let (mut by_cause, mut by_place) = (HashMap::new(), HashMap::new());
            for diagnostic in &run.diagnostics {
                let cause = cause(diagnostic);
                let has_line = diagnostic.place.as_ref().is_some_and(|it| it.line.is_some());
                let likeness = (diagnostic.test.is_some() && has_line).then(|| {
                    (
                        &diagnostic.place,
                        &diagnostic.origin,
                        cause.replace(|c: char| c.is_ascii_digit(), ""),
                    )
                });
                let key = (diagnostic.severity, &diagnostic.origin, cause);
                let same = by_cause.get(&key).copied();
                let index = same.or(by_place.get(&likeness).copied()).unwrap_or_else(|| {
                    groups.push(Group { run, members: Vec::new(), numbers_vary: false });
                    by_cause.insert(key, groups.len() - 1);
                    groups.len() - 1
                });
                let group = &mut groups[index];
                group.numbers_vary |= same.is_none() && !group.members.is_empty();
                group.members.push(diagnostic);
                if likeness.is_some() {
                    by_place.entry(likeness).or_insert(index);
                }
            }
        }
        groups.iter_mut().for_each(Group::gather_places);
        groups.sort_by_key(|group| (group.severity(), *group.members[0].log_lines.start()));
        groups
    }
}

/// The message, without what differs by chance.
fn cause(diagnostic: &Diagnostic) -> String {
    let is_of_cause = |line: &&String| diagnostic.test.is_some() || !is_quotation(line);
    let mut cause = String::new();
    for line in diagnostic.message.iter().filter(is_of_cause) {
        let mut pieces = line.split("0x");
        cause.extend(pieces.next());
        cause.extend(pieces.map(|it| it.trim_start_matches(|c: char| c.is_ascii_hexdigit())));
        cause.push('\n');
    }
    cause
}
