//! The places and the names of a group's members, each said in what the one before leaves unsaid.

use super::Layout;
use crate::diagnostic::{Diagnostic, Place};
use crate::group::Group;
use crate::traces::is_same_file;
use xjob_text::clip;

const LONGEST_NAME: usize = 1_000;
/// A shorter scope is repeated, since that is clearer and costs little.
const LONG_SCOPE: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
struct Name<'n> {
    /// Its class or its suites, with the separator.
    scope: &'n str,
    test: &'n str,
    /// Its parameters.
    case: &'n str,
}

impl<'n> Name<'n> {
    fn of(diagnostic: &'n Diagnostic, separator: &str) -> Self {
        let whole = diagnostic.test.as_deref().unwrap_or_default();
        let is_prose = separator.contains(' ');
        let case = whole.find('[').filter(|_| whole.ends_with(']') && !is_prose);
        let case = case.or_else(|| whole.find([' ', '(']).filter(|_| separator == "."));
        let case = case.or_else(|| whole.find(" (").filter(|_| whole.ends_with(')') && !is_prose));
        let (mut path, case) = whole.split_at(case.unwrap_or(whole.len()));
        if let Some(place) = &diagnostic.place {
            path = without_file(path, &place.file, separator);
        }
        let (scope, test) =
            path.split_at(path.rfind(separator).map_or(0, |at| at + separator.len()));
        Self { scope, test, case }
    }
}

/// The place gives the file, and with it the module or the class that has the file's name.
fn without_file<'n>(name: &'n str, file: &str, separator: &str) -> &'n str {
    let stem = file.rsplit(['/', '\\']).next().and_then(|it| it.rsplit_once('.')).map(|it| it.0);
    let names_files = separator == "." || file.ends_with(".java");
    let mut rest = name;
    while let Some((part, after)) = rest.split_once(separator) {
        if is_same_file(part, file) || names_files && Some(part) == stem {
            return after;
        }
        rest = after;
    }
    if is_same_file(name, file) { "" } else { name }
}

/// One piece of text for each member. A piece that begins a line begins with a newline.
pub fn pieces<'d>(group: &Group<'d>, layout: &Layout) -> Vec<String> {
    let separator = group.run.separator;
    let mut last: Option<(Option<&Place>, Name)> = None;
    let piece = |member: &&'d Diagnostic| {
        let (place, name) = (member.place.as_ref(), Name::of(member, separator));
        let Name { scope, test, case } = name;
        let (last_place, last_name) = last.unwrap_or_default();
        let is_first = last.replace((place, name)).is_none();
        let is_same_place = !is_first && place == last_place;
        let in_same_file =
            place.zip(last_place).filter(|it| it.0.file == it.1.file && it.0.line.is_some());
        let numbers =
            in_same_file.map(|(place, _)| place.to_string()[place.file.len()..].to_owned());
        let whole = || place.map(|it| layout.place(it)).unwrap_or_default();
        let piece = match numbers {
            _ if is_same_place && name == last_name => String::new(),
            _ if is_same_place && (scope, test) == (last_name.scope, last_name.test) => {
                format!(" {}", case.trim_start())
            }
            _ if is_same_place && scope == last_name.scope => {
                format!("{} {test}{case}", if separator.contains(' ') { ";" } else { "," })
            }
            Some(numbers) if member.test.is_none() => format!(", {}", &numbers[1..]),
            numbers => {
                let is_repeated = scope == last_name.scope && scope.len() > LONG_SCOPE;
                let scope = if is_repeated { &format!("…{separator}") } else { scope };
                let line = format!("{} {scope}{test}{case}", numbers.unwrap_or_else(whole));
                Some(format!("\n  {}", line.trim())).filter(|it| it.len() > 3).unwrap_or_default()
            }
        };
        clip(&piece, LONGEST_NAME)
    };
    group.members.iter().map(piece).collect()
}
