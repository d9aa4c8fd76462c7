//! A row of the table, and reading a command's options against it.

use super::Effects;
use crate::Class;
use crate::argument::{Argument, Certainty};

/// Each list of options is words with spaces between. `-abc` stands for `-a`, `-b` and `-c`, and
/// `-#` for a number such as `-5`.
pub struct Program {
    pub names: &'static str,
    /// What it is when every option is one of those below.
    pub class: Class,
    pub operands: Operands,
    /// Harmless, with no value or only one after `=`.
    pub flags: &'static str,
    /// Harmless letters with a value that is optional, and so never the next word: `-uno`.
    pub joined: &'static str,
    /// Harmless, with a value.
    pub values: &'static str,
    /// Harmless, with two values, of which the second counts.
    pub pairs: &'static str,
    /// Harmless flags that make it follow the links in a folder.
    pub follows: &'static str,
    /// Their value is a file to read.
    pub paths: &'static str,
    /// Known to write or to run something, so that no allow rule covers them.
    pub writes: &'static str,
}

#[derive(Clone, Copy)]
pub enum Operands {
    /// An operand would make it change something.
    Refused,
    Text,
    /// Text, and it has no option that could do harm.
    Anything,
    Read,
    /// A second would be written, and some versions take a later option for one.
    ReadOne,
    /// A program in a language of its own, and then files. No option comes after it.
    Script(fn(&Parsed, &mut Effects)),
    /// A pattern and then files, unless one of these options gives the pattern.
    PatternThenRead(&'static str),
    Written,
    Deleted,
    /// Whichever of them look like paths.
    Guessed,
    Custom(fn(&Parsed, &mut Effects)),
}

#[derive(Default)]
pub struct Parsed {
    /// Each with its value, if it has one.
    pub options: Vec<(String, Option<Argument>)>,
    pub operands: Vec<Argument>,
    /// The first option that the row does not list, or word that could be one.
    pub unknown: Option<String>,
    /// A word that is not known could be any option.
    pub is_open: bool,
}

pub fn has(list: &str, word: &str) -> bool {
    list.contains(word) && list.split_ascii_whitespace().any(|member| member == word)
}

fn lists(list: &str, option: &str) -> bool {
    match option.strip_prefix('-').filter(|letter| !letter.starts_with('-')) {
        Some(letter) => list
            .split_ascii_whitespace()
            .any(|group| !group.starts_with("--") && group[1..].contains(letter)),
        None => has(list, option),
    }
}

impl Parsed {
    pub fn has(&self, list: &str) -> bool {
        self.options.iter().any(|(option, _)| lists(list, option))
    }

    pub fn values<'p>(&'p self, list: &'p str) -> impl Iterator<Item = &'p Argument> {
        self.options.iter().filter(|(option, _)| lists(list, option)).flat_map(|(_, value)| value)
    }
}

impl Program {
    pub const fn new(names: &'static str, class: Class, operands: Operands) -> Self {
        Self {
            names,
            class,
            operands,
            flags: "",
            joined: "",
            values: "",
            pairs: "",
            follows: "",
            paths: "",
            writes: "",
        }
    }

    pub const fn flags(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    pub const fn values(self, values: &'static str) -> Self {
        Self { values, ..self }
    }

    pub const fn joined(self, joined: &'static str) -> Self {
        Self { joined, ..self }
    }

    pub const fn pairs(self, pairs: &'static str) -> Self {
        Self { pairs, ..self }
    }

    pub const fn follows(self, follows: &'static str) -> Self {
        Self { follows, ..self }
    }

    pub const fn paths(self, paths: &'static str) -> Self {
        Self { paths, ..self }
    }

    pub const fn writes(self, writes: &'static str) -> Self {
        Self { writes, ..self }
    }

    pub fn named(table: &'static [Self], name: &str) -> Option<&'static Self> {
        table.iter().find(|program| has(program.names, name))
    }

    /// With `stops_at_operand`, all from the first operand on are operands, as for `timeout`.
    pub fn parse(&self, arguments: &[Argument], stops_at_operand: bool) -> Parsed {
        let (mut parsed, mut rest) = (Parsed::default(), arguments.iter());
        while let Some(argument) = rest.next() {
            let text = argument.text.as_str();
            parsed.is_open |= argument.may_hide_option();
            if argument.is("--") {
                break;
            } else if !text.starts_with('-') || text == "-" {
                parsed.operands.push(argument.clone());
                if stops_at_operand {
                    break;
                }
            } else if text.starts_with("--") {
                let (name, value) =
                    text.split_once('=').map_or((text, None), |(name, value)| (name, Some(value)));
                parsed.is_open |= !argument.is_exact() && name.contains(['$', '*', '?', '[']);
                self.option(
                    name.into(),
                    value.map(|value| argument.with_text(value)),
                    &mut rest,
                    &mut parsed,
                );
            } else {
                for (at, letter) in text.char_indices().skip(1) {
                    parsed.is_open |= !argument.is_exact() && "$*?[".contains(letter);
                    let is_number = letter.is_ascii_digit() && lists(self.flags, "-#");
                    let name = format!("-{}", if is_number { '#' } else { letter });
                    let takes_value = self.takes_value(&name) || lists(self.joined, &name);
                    let joined = Some(&text[at + letter.len_utf8()..])
                        .filter(|value| takes_value && !value.is_empty());
                    self.option(
                        name,
                        joined.map(|value| argument.with_text(value)),
                        &mut rest,
                        &mut parsed,
                    );
                    if takes_value {
                        break;
                    }
                }
            }
        }
        parsed.operands.extend(rest.cloned());
        parsed
    }

    pub(super) fn takes_value(&self, option: &str) -> bool {
        [self.values, self.paths, self.pairs].iter().any(|list| lists(list, option))
    }

    fn option(
        &self,
        name: String,
        joined: Option<Argument>,
        rest: &mut std::slice::Iter<Argument>,
        parsed: &mut Parsed,
    ) {
        let takes_value = self.takes_value(&name);
        let flags = [self.flags, self.joined, self.follows, "--help --version"];
        if !takes_value && !flags.iter().any(|list| lists(list, &name)) {
            parsed.unknown.get_or_insert_with(|| name.clone());
        }
        parsed.is_open |=
            joined.as_ref().is_some_and(|value| value.certainty == Certainty::Anything);
        let words =
            usize::from(takes_value && joined.is_none()) + usize::from(lists(self.pairs, &name));
        let mut value = joined;
        for word in rest.take(words) {
            // If a version of the program takes no value here, this word is an option to it.
            let option = word.text.split('=').next().filter(|option| option.starts_with('-'));
            let option =
                option.map(|whole| whole.get(..2).filter(|&short| short != "--").unwrap_or(whole));
            parsed.is_open |= matches!(word.certainty, Certainty::Glob | Certainty::Anything)
                || option.is_some_and(|option| option.len() > 1 && self.is_writing(option));
            value = Some(word.clone());
        }
        parsed.options.push((name, value));
    }

    /// A long option may be cut short.
    pub(super) fn is_writing(&self, option: &str) -> bool {
        let is_cut_short = || {
            !lists(self.flags, option)
                && !self.takes_value(option)
                && self.writes.split_ascii_whitespace().any(|whole| whole.starts_with(option))
        };
        lists(self.writes, option) || option.starts_with("--") && is_cut_short()
    }
}
