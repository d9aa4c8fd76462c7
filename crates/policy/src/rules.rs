//! Allow and deny rules.

use crate::argument::Argument;
use crate::programs::system_name;
use crate::syntax::{self, Word};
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
    pub(crate) fn on(&self, words: &[Argument]) -> Ruling<'_> {
        let prefixes = self
            .allow
            .iter()
            .filter_map(|rule| if let Rule::Prefix(prefix) = rule { Some(prefix) } else { None });
        let length = |prefix: &&Prefix| prefix.0.len();
        let allow = prefixes.filter(|prefix| prefix.covers(words)).max_by_key(length);
        let is_as_long = |deny: &&Prefix| allow.is_none_or(|allow| length(deny) >= length(&allow));
        let denials = || self.deny.iter().filter(is_as_long);
        match (denials().filter(|deny| deny.catches(words, false)).max_by_key(length), allow) {
            (Some(deny), _) => Ruling::Denied(deny),
            (None, Some(allow)) if !denials().any(|deny| deny.catches(words, true)) => {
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
    pub fn begins(&self, command: &crate::Part) -> bool {
        self.catches(&command.words, false)
    }

    fn covers(&self, words: &[Argument]) -> bool {
        let is_same = |(position, own): (usize, &String)| {
            let word = words.get(position);
            word.is_some_and(|word| word.is(own) || position == 0 && system_name(word) == Some(own))
        };
        self.0.iter().enumerate().all(is_same)
    }

    /// A program counts under any path. With `perhaps`, so does whatever an unknown word may be.
    fn catches(&self, words: &[Argument], perhaps: bool) -> bool {
        for (position, own) in self.0.iter().enumerate() {
            let Some(word) = words.get(position) else { return false };
            if perhaps && !word.is_exact() {
                return true;
            } else if word.text != *own
                && (position > 0 || word.text.rsplit('/').next() != Some(own))
            {
                return false;
            }
        }
        true
    }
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
