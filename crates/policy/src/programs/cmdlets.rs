//! What a cmdlet does, given its row and its parameters.

use super::Effects;
use super::cmdlet_table::{Cmdlet, Paths};
use super::operands;
use super::options::{Parsed, has};
use crate::Class;
use crate::argument::{Argument, Certainty};
use crate::windows_paths::{has_drive, with_slashes};

/// Every cmdlet has them. Those that store into a variable are left out.
const COMMON_VALUES: &str = "erroraction ea warningaction outbuffer ob";
const PATHS: &str = "path literalpath filepath";

/// One word after a cmdlet's name.
pub struct Element {
    /// In lower case and without its dash. It has values only when it is written `-Name:value`.
    pub parameter: Option<String>,
    pub values: Vec<Argument>,
    /// It is a script block that only compares.
    pub is_filter: bool,
}

/// Each parameter by its full name, with its values.
struct Bound<'e>(Vec<(&'static str, &'e [Argument])>);

impl<'e> Bound<'e> {
    fn has(&self, list: &str) -> bool {
        self.0.iter().any(|(name, _)| has(list, name))
    }

    fn values(&self, list: &'static str) -> impl Iterator<Item = &'e Argument> {
        self.0.iter().filter(|(name, _)| has(list, name)).flat_map(|(_, values)| *values)
    }

    fn paths(&self, list: &'static str) -> Vec<Argument> {
        self.values(list).map(path).collect()
    }
}

/// A value as a cmdlet or a redirect reads it. Quotes do not turn its wildcards off.
pub fn path(value: &Argument) -> Argument {
    let text = with_slashes(&value.text);
    let after_drive = if has_drive(&text) { &text[2..] } else { &text };
    // A colon names a provider such as `env:` or `HKLM:`, and a backtick escapes in a pattern.
    let certainty = if after_drive.contains([':', '`']) || text.starts_with('~') || text.is_empty()
    {
        Certainty::OneWord
    } else if text.contains(['*', '?', '[']) {
        Certainty::Glob
    } else {
        Certainty::Exact
    };
    Argument { text, certainty: certainty.max(value.certainty), ..*value }
}

impl Cmdlet {
    /// `name` is the cmdlet's own name, and `written` is how a reason calls it.
    pub fn examine(
        &self,
        (name, written): (&str, &str),
        elements: &[Element],
        is_piped: bool,
        effects: &mut Effects,
    ) {
        match self.class {
            Class::ReadOnly => {}
            Class::Create => effects.raise(Class::Create, format!("`{written}` creates files")),
            class => effects.raise(class, format!("`{written}` is not read-only")),
        }
        let bound = self.bind(written, elements, effects);
        let is_kind =
            |kind: &str| bound.values("itemtype type").any(|it| it.text.eq_ignore_ascii_case(kind));
        let leads_away =
            |it: &Argument| !it.is_known() || it.text.contains(['/', '\\']) || it.is("..");
        let objection = match name {
            // `ForEach-Object Delete` calls that method of each object.
            "foreach-object" if !elements.iter().all(|it| it.is_filter) => "may call a method",
            "new-item" if is_kind("directory") => "",
            "new-item" if bound.has("force") => "may empty a file",
            "new-item" if bound.has("itemtype type") && !is_kind("file") => "may make a link",
            "get-command" if is_piped || bound.values("name").any(leads_away) => "may load a file",
            _ if bound.values("filter").any(leads_away) => "has a filter that may leave its folder",
            _ => "",
        };
        if !objection.is_empty() {
            effects.escalate(Class::Other, format!("`{written}` {objection}"));
        }
        // Select-String searches piped text. The others take it for paths, or for what to write.
        let takes_piped =
            self.class == Class::Create || self.paths == Paths::Moved || !bound.has(PATHS);
        self.use_paths(&bound, is_piped && takes_piped && name != "select-string", effects);
    }

    fn bind<'e>(&self, written: &str, elements: &'e [Element], effects: &mut Effects) -> Bound<'e> {
        let (mut bound, mut unnamed) = (Bound(Vec::new()), Vec::new());
        let mut rest = elements.iter().peekable();
        while let Some(element) = rest.next() {
            let Some(short) = &element.parameter else {
                unnamed.push(&element.values[..]);
                continue;
            };
            let Some(name) = self.parameter(short) else {
                effects.escalate(
                    Class::Other,
                    format!("`{written} -{short}` is not known to be harmless"),
                );
                unnamed.push(&element.values[..]);
                continue;
            };
            let takes_next = element.values.is_empty() && !has(self.switches, name);
            let next = rest.next_if(|next| takes_next && next.parameter.is_none());
            bound.0.push((name, &next.unwrap_or(element).values));
        }
        let is_taken = |name: &&str| bound.has(if has(PATHS, name) { PATHS } else { name });
        let open: Vec<&str> = self.positions.split(' ').filter(|name| !is_taken(name)).collect();
        // A value too many counts as a path, which is the strictest reading.
        let names = open.into_iter().chain(std::iter::repeat("path"));
        bound.0.extend(names.zip(unnamed.into_iter().filter(|values| !values.is_empty())));
        bound
    }

    /// A parameter may be cut short as long as only one starts that way.
    fn parameter(&self, short: &str) -> Option<&'static str> {
        let literal = if self.paths == Paths::Unused { "" } else { "literalpath" };
        let lists = [self.positions, self.switches, self.values, literal, COMMON_VALUES];
        let names = lists.into_iter().flat_map(str::split_ascii_whitespace);
        match names.filter(|name| name.starts_with(short)).collect::<Vec<_>>()[..] {
            [only] => Some(only),
            ref several => several.iter().copied().find(|&name| name == short),
        }
    }

    fn use_paths(&self, bound: &Bound, has_piped_paths: bool, effects: &mut Effects) {
        let mut paths = bound.paths(PATHS);
        paths.extend(has_piped_paths.then(Argument::anything));
        effects.uses_folder |= self.paths != Paths::Unused;
        let is_registry = |path: &Argument| path.text.to_ascii_lowercase().starts_with("hklm:");
        if self.class > Class::ReadOnly && paths.iter().any(is_registry) {
            effects.escalate(Class::Dangerous, "it changes the machine's registry".into());
        }
        match self.paths {
            Paths::Unused => {}
            Paths::Read => effects.reads.extend(paths),
            Paths::Listed => {
                paths.extend(paths.is_empty().then(|| Argument::exact(".")));
                // Windows PowerShell follows the links that it meets.
                effects.trees.extend(paths.iter().filter(|_| bound.has("recurse depth")).cloned());
                effects.reads.extend(paths);
                effects.reads_content = Some(false);
            }
            Paths::Entered => {
                // `-` and `+` name a folder that the shell was in before.
                let to = paths.pop().filter(|to| paths.is_empty() && !has("- +", &to.text));
                let to = to.unwrap_or_else(Argument::anything);
                effects.reads.push(to.clone());
                effects.moves_to = Some(to);
            }
            Paths::Written => effects.writes.extend(paths),
            Paths::Deleted => effects.deletes.extend(paths),
            Paths::Copied | Paths::Moved => {
                let mut targets = bound.paths("destination newname");
                paths.push(targets.pop().unwrap_or_else(|| Argument::exact(".")));
                effects.writes.extend(targets);
                let options = Vec::from_iter(bound.has("recurse").then(|| ("-r".into(), None)));
                let act =
                    if self.paths == Paths::Copied { operands::copy } else { operands::rename };
                act(&Parsed { options, operands: paths, ..Parsed::default() }, effects);
            }
        }
    }
}
