//! A row of the table, and reading a command's options against it.

use super::Effects;
use crate::Class;
use crate::argument::Argument;

/// Each list of options is words with spaces between. `-abc` stands for `-a`, `-b` and `-c`, and
/// `-#` for a number such as `-5`.
pub struct Program {
    pub names: &'static str,
    /// What it is when every option is one of those below.
    pub class: Class,
    pub operands: Operands,
    /// Harmless, with no value or only one after `=`.
    pub flags: &'static str,
    /// Harmless, with a value.
    pub values: &'static str,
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
    /// A second would be written.
    ReadOne,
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
    list.split_ascii_whitespace().any(|member| member == word)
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
        Self { names, class, operands, flags: "", values: "", paths: "", writes: "" }
    }

    pub const fn flags(self, flags: &'static str) -> Self {
        Self { flags, ..self }
    }

    pub const fn values(self, values: &'static str) -> Self {
        Self { values, ..self }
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
                    let takes_value = self.takes_value(&name);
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

    fn takes_value(&self, option: &str) -> bool {
        lists(self.values, option) || lists(self.paths, option)
    }

    fn option(
        &self,
        name: String,
        joined: Option<Argument>,
        rest: &mut std::slice::Iter<Argument>,
        parsed: &mut Parsed,
    ) {
        let takes_value = self.takes_value(&name);
        if !takes_value && !lists(self.flags, &name) && !has("--help --version", &name) {
            parsed.unknown.get_or_insert_with(|| name.clone());
        }
        let value = joined.or_else(|| takes_value.then(|| rest.next().cloned()).flatten());
        parsed.is_open |= value
            .as_ref()
            .is_some_and(|value| value.certainty == crate::argument::Certainty::Anything);
        parsed.options.push((name, value));
    }

    /// A long option may be cut short.
    fn is_writing(&self, option: &str) -> bool {
        let is_cut_short = || {
            !lists(self.flags, option)
                && !self.takes_value(option)
                && self.writes.split_ascii_whitespace().any(|whole| whole.starts_with(option))
        };
        lists(self.writes, option) || option.starts_with("--") && is_cut_short()
    }

    /// `name` is how a reason calls it.
    pub fn examine(&self, name: &str, arguments: &[Argument], effects: &mut Effects) {
        if matches!(self.operands, Operands::Anything) {
            return;
        }
        let parsed = self.parse(arguments, false);
        let grave = if effects.class == Class::Git { Class::Git } else { Class::Other };
        match self.class {
            Class::ReadOnly => {}
            Class::Create => effects.raise(Class::Create, format!("`{name}` creates files")),
            class => effects.raise(class, format!("`{name}` is not read-only")),
        }
        if let Some((option, _)) = parsed.options.iter().find(|(option, _)| self.is_writing(option))
        {
            effects.escalate(grave, format!("`{name} {option}` writes or runs something"));
        } else if parsed.is_open && self.class <= Class::Create && !self.writes.is_empty() {
            effects.escalate(grave, format!("`{name}` has a word that could be any option"));
        } else if parsed.is_open {
            effects.raise(grave, format!("`{name}` has a word that could be any option"));
        } else if let Some(option) = &parsed.unknown {
            effects.raise(grave, format!("`{name} {option}` is not known to be read-only"));
        }
        if parsed.unknown.is_some() {
            effects.guess_paths(
                &parsed
                    .options
                    .iter()
                    .filter(|(option, _)| !self.takes_value(option))
                    .flat_map(|(_, value)| value.clone())
                    .collect::<Vec<_>>(),
            );
        }
        effects.reads.extend(parsed.values(self.paths).cloned());
        effects.uses_folder |= !matches!(self.operands, Operands::Refused | Operands::Text);
        let operands = &parsed.operands;
        match self.operands {
            Operands::Refused if !operands.is_empty() => {
                effects.raise(grave, format!("`{name}` with an operand may change something"));
            }
            Operands::Refused | Operands::Text | Operands::Anything => {}
            Operands::ReadOne if operands.len() > 1 || !operands.iter().all(Argument::is_exact) => {
                effects.escalate(grave, format!("`{name}` writes to its second operand"));
                effects.writes.extend_from_slice(operands);
            }
            Operands::Read | Operands::ReadOne => effects.reads.extend_from_slice(operands),
            Operands::PatternThenRead(givers) => {
                effects
                    .reads
                    .extend(operands.iter().skip(usize::from(!parsed.has(givers))).cloned());
            }
            Operands::Written => effects.writes.extend_from_slice(operands),
            Operands::Deleted => effects.deletes.extend_from_slice(operands),
            Operands::Guessed => effects.guess_paths(operands),
            Operands::Custom(examine) => examine(&parsed, effects),
        }
    }
}
