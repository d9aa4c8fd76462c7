//! Allow and deny rules.

use crate::Part;
use crate::argument::Argument;
use crate::names::{plain_name, system_name, without_extension};
use crate::programs::aliases::cmdlet_of;
use crate::syntax::{self, Dialect, Word};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The first words of a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Prefix(pub(crate) Vec<String>);

/// What an approval is remembered as.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", content = "rule", rename_all = "snake_case")]
pub enum Rule {
    Prefix(Prefix),
    /// A whole command, as written.
    Exact(String),
}

#[derive(Clone, Debug, Default)]
pub struct Rules {
    pub allow: Vec<Rule>,
    pub deny: Vec<Prefix>,
}

pub(crate) enum Ruling<'r> {
    Allowed(&'r Prefix),
    Denied(&'r Prefix),
    None,
}

impl Rules {
    /// The longest match wins, and a tie denies.
    pub(crate) fn on(&self, part: &Part) -> Ruling<'_> {
        let prefixes = self
            .allow
            .iter()
            .filter_map(|rule| if let Rule::Prefix(prefix) = rule { Some(prefix) } else { None });
        let length = |prefix: &&Prefix| prefix.0.len();
        let allow = prefixes.filter(|prefix| prefix.covers(part)).max_by_key(length);
        let is_as_long = |deny: &&Prefix| allow.is_none_or(|allow| length(deny) >= length(&allow));
        let denials = || self.deny.iter().filter(is_as_long);
        match (denials().filter(|deny| deny.catches(part, false)).max_by_key(length), allow) {
            (Some(deny), _) => Ruling::Denied(deny),
            (None, Some(allow)) if !denials().any(|deny| deny.catches(part, true)) => {
                Ruling::Allowed(allow)
            }
            _ => Ruling::None,
        }
    }

    pub(crate) fn allows_exactly(&self, text: &str) -> bool {
        self.allow.iter().any(|rule| matches!(rule, Rule::Exact(exact) if exact == text))
    }
}

impl Prefix {
    /// Whether the command begins with these words, under whatever path its program is named.
    pub fn begins(&self, command: &Part) -> bool {
        self.catches(command, false)
    }

    fn covers(&self, part: &Part) -> bool {
        let is_same = |(position, own): (usize, &String)| {
            let is_program = |word| position == 0 && allows_program(own, word, part.dialect);
            part.words.get(position).is_some_and(|word| word.is(own) || is_program(word))
        };
        self.0.iter().enumerate().all(is_same)
    }

    /// Letter case is ignored. With `perhaps`, whatever an unknown word may be counts too.
    fn catches(&self, part: &Part, perhaps: bool) -> bool {
        let cmdlet =
            |name: &str| cmdlet_of(&plain_name(name)).filter(|_| part.dialect != Dialect::Bash);
        let own_cmdlet = self.0.first().and_then(|name| cmdlet(name));
        for (position, own) in self.0.iter().enumerate() {
            let Some(word) = part.words.get(position) else { return false };
            if perhaps && !word.is_exact() {
                return true;
            }
            // To a Unix program, `-d` and `-D` are two options.
            let is_short_option = own.starts_with('-') && !own.starts_with("--");
            if is_short_option && part.dialect == Dialect::Bash && word.text != *own {
                return false;
            }
            let (own, text) = (folded(own), folded(&word.text));
            let is_same = if position == 0 {
                let name = without_extension(&own);
                name == without_extension(&text)
                    || name == plain_name(&text)
                    || own_cmdlet.is_some() && own_cmdlet == cmdlet(&text)
            } else {
                // A cmdlet's parameter may be cut short, in the rule or in the command.
                let is_cut = |short: &str, whole: &str| {
                    short.len() > 1 && short.starts_with('-') && whole.starts_with(short)
                };
                own == text || own_cmdlet.is_some() && (is_cut(&own, &text) || is_cut(&text, &own))
            };
            if !is_same {
                return false;
            }
        }
        true
    }
}

fn folded(word: &str) -> String {
    word.to_lowercase().replace('\\', "/")
}

/// An allow rule covers no alias, and no path other than its own or a system folder.
fn allows_program(own: &str, program: &Argument, dialect: Dialect) -> bool {
    let written = system_name(program).unwrap_or(&program.text);
    if !program.is_exact() || !dialect.may_be_on_windows() {
        return program.is_exact() && written == own;
    } else if own.contains(['/', '\\']) && !cfg!(windows) {
        return written.replace('\\', "/") == own.replace('\\', "/");
    }
    let (own, written) = (folded(own), folded(written));
    own == written || own == without_extension(&written)
}

impl FromStr for Prefix {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const EXPECTED: &str = "a rule is the first words of one command, such as `git log`, with no wildcard, variable or operator";
        let script = syntax::parse(text, 0);
        let [command] = &script.commands[..] else { return Err(EXPECTED) };
        let is_plain = script.doubt.is_none() && !script.is_chain && command.assignments.is_empty();
        let exact = |word: &Word| {
            Some(Argument::of(word, &|_| None)).filter(Argument::is_exact).map(|word| word.text)
        };
        let words: Option<Vec<String>> = command.words.iter().map(exact).collect();
        // Read as bash, `.\build.ps1` would lose its backslash and never match.
        let separators = |text: &str| {
            text.split('\\').skip(1).filter(|name| name.starts_with(char::is_alphanumeric)).count()
        };
        if words.as_ref().is_some_and(|words| separators(&words.join(" ")) < separators(text)) {
            return Err(
                "a rule needs single quotes around a path with backslashes, or `/` instead",
            );
        }
        words
            .filter(|words| is_plain && command.files.is_empty() && !words.is_empty())
            .map(Self)
            .ok_or(EXPECTED)
    }
}

impl TryFrom<String> for Prefix {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Prefix> for String {
    fn from(prefix: Prefix) -> Self {
        prefix.to_string()
    }
}

impl fmt::Display for Prefix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&crate::quoting::join(self.0.iter().map(String::as_str)))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prefix(prefix) => prefix.fmt(f),
            Self::Exact(text) => f.write_str(text),
        }
    }
}
