//! A word as a program would get it, as far as that can be known.

use crate::syntax::{Atom, Word};

const LONGEST_REPEATED: usize = 512;
const SECRET_WORDS: [&str; 8] =
    ["KEY", "TOKEN", "SECRET", "PASS", "CREDENTIAL", "AUTH", "COOKIE", "DATABASE_URL"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Certainty {
    Exact,
    /// It has a wildcard, so it stands for the files that match.
    Glob,
    /// One word, with a part that is not known.
    OneWord,
    /// Any number of words.
    Anything,
}

#[derive(Clone, Debug)]
pub struct Argument {
    /// A part that is not known appears as `$…`.
    pub text: String,
    pub certainty: Certainty,
    /// It has a variable whose name suggests a secret.
    pub may_be_secret: bool,
}

impl Argument {
    pub fn exact(text: impl Into<String>) -> Self {
        Self { text: text.into(), certainty: Certainty::Exact, may_be_secret: false }
    }

    pub fn anything() -> Self {
        Self { certainty: Certainty::Anything, ..Self::exact("$…") }
    }

    pub fn of(word: &Word, variable: &dyn Fn(&str) -> Option<String>) -> Self {
        let (mut bytes, mut certainty, mut may_be_secret) = (Vec::new(), Certainty::Exact, false);
        let mut has_open_bracket = false;
        for atom in &word.0 {
            let (name, quoted) = match atom {
                Atom::Byte { byte, quoted } => {
                    bytes.push(*byte);
                    if !quoted && (b"*?".contains(byte) || *byte == b']' && has_open_bracket) {
                        certainty = certainty.max(Certainty::Glob);
                    }
                    has_open_bracket |= atom.is_bare(b'[');
                    continue;
                }
                Atom::Variable { name, quoted } => (&**name, *quoted),
                Atom::Unknown { quoted } => ("…", *quoted),
            };
            // A variable that is known is set, so it needs no default.
            let plain =
                name.split_once(":-").or(name.split_once(":?")).map_or(name, |(name, _)| name);
            match variable(plain)
                .filter(|value| quoted || !value.contains([' ', '\t', '\n', '*', '?', '[']))
            {
                Some(value) => bytes.extend(value.bytes()),
                None => {
                    bytes.extend(format!("${name}").bytes());
                    certainty = certainty.max(if quoted || ["?", "#", "$"].contains(&name) {
                        Certainty::OneWord
                    } else {
                        Certainty::Anything
                    });
                    may_be_secret |= suggests_secret(name);
                }
            }
        }
        Self { text: String::from_utf8_lossy(&bytes).into_owned(), certainty, may_be_secret }
    }

    pub fn is_exact(&self) -> bool {
        self.certainty == Certainty::Exact
    }

    pub fn is_known(&self) -> bool {
        self.certainty <= Certainty::Glob
    }

    pub fn is(&self, text: &str) -> bool {
        self.is_exact() && self.text == text
    }

    /// It is not known, and could turn out to be an option.
    pub fn may_hide_option(&self) -> bool {
        self.certainty == Certainty::Anything
            || !self.is_known() && self.text.starts_with(['$', '*', '?', '['])
    }

    /// For use in many places: one that is long becomes unknown, which keeps the work linear.
    pub fn repeatable(&self) -> Self {
        if self.text.len() > LONGEST_REPEATED { Self::anything() } else { self.clone() }
    }

    /// Its end, such as the value in `--file=x`.
    pub fn with_text(&self, text: &str) -> Self {
        Self { text: text.into(), ..*self }
    }
}

pub fn suggests_secret(name: &str) -> bool {
    let name = name.to_ascii_uppercase();
    SECRET_WORDS.iter().any(|word| name.contains(word))
}

/// For a reason, which should fit on a few lines.
pub fn shortened(text: &str) -> String {
    let kept = text.floor_char_boundary(120);
    if kept < text.len() { format!("{}…", &text[..kept]) } else { text.to_owned() }
}
