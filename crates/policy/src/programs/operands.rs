//! What a command does, given its row and its operands.

use super::Effects;
use super::options::{Operands, Parsed, Program};
use crate::Class;
use crate::argument::Argument;
use std::path::{Path, is_separator};

impl Program {
    /// `name` is how a reason calls it.
    pub fn examine(&self, name: &str, arguments: &[Argument], effects: &mut Effects) {
        if matches!(self.operands, Operands::Anything) {
            return;
        }
        let stops_at_operand = matches!(self.operands, Operands::ReadOne | Operands::Script(_));
        let parsed = self.parse(arguments, stops_at_operand);
        self.raise_to_class(name, effects);
        self.examine_options(name, &parsed, grave(effects), effects);
        self.examine_operands(name, &parsed, effects);
    }

    pub(super) fn raise_to_class(&self, name: &str, effects: &mut Effects) {
        match self.class {
            Class::ReadOnly => {}
            Class::Create => effects.raise(Class::Create, format!("`{name}` creates files")),
            class => effects.raise(class, format!("`{name}` is not read-only")),
        }
    }

    pub(super) fn examine_operands(&self, name: &str, parsed: &Parsed, effects: &mut Effects) {
        let grave = grave(effects);
        effects.uses_folder |= !matches!(self.operands, Operands::Refused | Operands::Text);
        let (operands, first_read) = (&parsed.operands, effects.reads.len());
        match self.operands {
            Operands::Refused if !operands.is_empty() => {
                effects.raise(grave, format!("`{name}` with an operand may change something"));
            }
            Operands::Refused | Operands::Text | Operands::Anything => {}
            Operands::ReadOne if operands.len() > 1 || !operands.iter().all(Argument::is_exact) => {
                effects.escalate(grave, format!("`{name}` may write to a second operand"));
                effects.writes.extend_from_slice(operands);
            }
            Operands::Read | Operands::ReadOne => effects.reads.extend_from_slice(operands),
            Operands::PatternThenRead(givers) => {
                let patterns = usize::from(!parsed.has(givers));
                effects.reads.extend(operands.iter().skip(patterns).cloned());
            }
            Operands::Written => effects.writes.extend_from_slice(operands),
            Operands::Deleted => effects.deletes.extend_from_slice(operands),
            Operands::Guessed => effects.guess_paths(operands),
            Operands::Custom(examine) | Operands::Script(examine) => examine(parsed, effects),
        }
        if parsed.has(self.follows) {
            match &effects.reads[first_read..] {
                [] => effects.trees.push(Argument::exact(".")),
                roots => effects.trees.extend_from_slice(roots),
            }
        }
    }

    fn examine_options(&self, name: &str, parsed: &Parsed, grave: Class, effects: &mut Effects) {
        let open = || format!("`{name}` has a word that could be any option");
        if let Some((option, _)) = parsed.options.iter().find(|(option, _)| self.is_writing(option))
        {
            effects.escalate(grave, format!("`{name} {option}` writes or runs something"));
        } else if parsed.is_open && self.class <= Class::Create && !self.writes.is_empty() {
            effects.escalate(grave, open());
        } else if parsed.is_open {
            effects.raise(grave, open());
        } else if let Some(option) = &parsed.unknown {
            effects.raise(grave, format!("`{name} {option}` is not known to be harmless"));
        }
        if parsed.unknown.is_some() {
            let others = parsed.options.iter().filter(|(option, _)| !self.takes_value(option));
            effects.guess_paths(&Vec::from_iter(others.flat_map(|(_, value)| value.clone())));
        }
        for path in parsed.values(self.paths) {
            effects.reads.push(path.clone());
            // Some programs read `-f=x` as `-f x`.
            effects.reads.extend(path.text.strip_prefix('=').map(|text| path.with_text(text)));
        }
    }
}

/// The class of a command that turns out to do more than read.
fn grave(effects: &Effects) -> Class {
    if effects.class == Class::Git { Class::Git } else { Class::Other }
}

pub fn date(parsed: &Parsed, effects: &mut Effects) {
    effects.uses_folder = false;
    if !parsed.operands.iter().all(|operand| operand.text.starts_with('+')) {
        effects.escalate(Class::Other, "`date` with this operand sets the clock".into());
    }
}

/// It compares what two folders hold, links included, even without `-r`.
pub fn diff(parsed: &Parsed, effects: &mut Effects) {
    effects.reads.extend_from_slice(&parsed.operands);
    if !parsed.has("--no-dereference") {
        effects.trees.extend_from_slice(&parsed.operands);
    }
}

/// In a cluster such as `-Lo`, each letter takes a word of its own, so `o` is no value there.
pub fn tree(parsed: &Parsed, effects: &mut Effects) {
    let is_cluster = |word: &&Argument| word.text.starts_with('-') && !word.text.starts_with("--");
    let hides_letter = |word: &Argument| {
        word.text
            .split_once(['L', 'I', 'P'])
            .is_some_and(|(_, rest)| rest.contains(char::is_alphabetic))
    };
    if effects.words.iter().filter(is_cluster).any(hides_letter) {
        effects.escalate(Class::Other, "`tree` may take these letters for options".into());
    }
    effects.reads.extend_from_slice(&parsed.operands);
}

/// Its options are words, so `-ps` is one option and takes no value.
pub fn xxd(parsed: &Parsed, effects: &mut Effects) {
    let is_word = |word: &Argument| {
        word.text.starts_with('-') && word.text.matches(char::is_alphabetic).count() > 1
    };
    let is_one = parsed.operands.len() <= 1 && parsed.operands.iter().all(Argument::is_exact);
    if !is_one || effects.words.iter().any(is_word) {
        effects.escalate(Class::Other, "`xxd` may write to a second operand".into());
    }
    effects.reads.extend_from_slice(&parsed.operands);
}

/// It reads more options from the file that `@name` names.
pub fn strings(parsed: &Parsed, effects: &mut Effects) {
    if effects.words.iter().any(|word| word.text.starts_with('@')) {
        effects.raise(Class::Other, "`strings` takes operands from a file".into());
    }
    effects.reads.extend_from_slice(&parsed.operands);
}

pub fn copy(parsed: &Parsed, effects: &mut Effects) {
    let target =
        parsed.values("-t --target-directory").last().map(|target| (target, &parsed.operands[..]));
    let Some((target, sources)) = target.or(parsed.operands.split_last()) else { return };
    effects.reads.extend_from_slice(sources);
    effects.writes.push(target.clone());
    let (target, is_recursive) = (target.repeatable(), parsed.has("-arR --archive --recursive"));
    // If the target is a folder, each source lands in it under its own name.
    for source in sources.iter().filter(|source| source.is_known()) {
        let name = source
            .text
            .trim_end_matches(is_separator)
            .rsplit(is_separator)
            .next()
            .unwrap_or_default();
        let is_hidden_too =
            name == "." || name == ".." || !source.is_exact() && name.starts_with('.');
        let name = if is_hidden_too { ".git" } else { name };
        let path = Path::new(&target.text).join(name);
        let certainty = target.certainty.max(source.certainty);
        let copy = Argument { certainty, ..target.with_text(&path.to_string_lossy()) };
        // It writes through the links that are there already.
        effects.trees.extend(is_recursive.then(|| copy.clone()));
        effects.writes.push(copy);
    }
}

pub fn rename(parsed: &Parsed, effects: &mut Effects) {
    copy(parsed, effects);
    let sources =
        parsed.operands.len().saturating_sub(usize::from(!parsed.has("-t --target-directory")));
    effects.deletes.extend_from_slice(&parsed.operands[..sources]);
}

pub fn jq(parsed: &Parsed, effects: &mut Effects) {
    effects.reads.extend(parsed.values("--slurpfile --rawfile").cloned());
    let Some((filter, files)) = parsed.operands.split_first() else { return };
    let text = filter.text.as_str();
    let is_name = |c: char| c.is_ascii_alphabetic() || c == '_';
    // After a dot, a name is a field.
    let uses = |name: &&str| {
        text.match_indices(name).any(|(at, _)| {
            !text[..at].ends_with(|c| is_name(c) || c == '.')
                && !text[at + name.len()..].starts_with(is_name)
        })
    };
    if !filter.is_exact() || ["env", "ENV", "import", "include", "modulemeta"].iter().any(uses) {
        effects.raise(Class::Other, "this `jq` filter may read the environment or a file".into());
    }
    effects.reads.extend_from_slice(files);
}
