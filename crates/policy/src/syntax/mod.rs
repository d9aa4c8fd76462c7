//! Finds the simple commands in bash, PowerShell or cmd text.
//!
//! Only a strict part of each language is *understood*. At anything else the parser notes a doubt
//! and reads on as best it can, so that a command further on can still make a verdict stricter.

mod braces;
mod cmd;
mod compound;
mod grammar;
mod powershell;
mod reader;
mod redirects;
mod words;

use reader::Reader;
use std::ops::Range;

pub const DEEPEST_NESTING: usize = 64;
pub const LONGEST_TEXT: usize = 1 << 20;
/// How much loops and braces may add, which keeps the work linear.
const MOST_EXPANDED: usize = 100_000;

/// The language in which a shell reads its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Bash,
    PowerShell,
    Cmd,
}

impl Dialect {
    /// `shell` is a name or a path. Any shell that is not known is read as bash.
    pub fn of(shell: &str) -> Self {
        match &*crate::names::plain_name(shell) {
            "pwsh" | "powershell" => Self::PowerShell,
            "cmd" => Self::Cmd,
            _ => Self::Bash,
        }
    }

    /// `depth` is how deeply the text is already nested.
    pub fn parse(self, text: &str, depth: usize) -> Script {
        match self {
            Self::Bash => parse(text, depth),
            Self::PowerShell => Reader::read(text, depth, powershell::whole),
            Self::Cmd => Reader::read(text, depth, cmd::whole),
        }
    }

    /// Whether names and paths in its text may mean what they mean on Windows.
    pub(crate) fn may_be_on_windows(self) -> bool {
        cfg!(windows) || self != Self::Bash
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Atom {
    Byte {
        byte: u8,
        quoted: bool,
    },
    Variable {
        /// With its operator, if it has one: `name:-default`.
        name: Box<str>,
        quoted: bool,
    },
    /// A substitution, or any other expansion whose result is not known.
    Unknown {
        quoted: bool,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word(pub Vec<Atom>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Debug, Default)]
pub struct Simple {
    pub source: String,
    pub assignments: Vec<(String, Word)>,
    pub words: Vec<Word>,
    /// The files that it is redirected from and to.
    pub files: Vec<(Access, Word)>,
    /// Its heredocs and here-strings.
    pub inputs: Vec<Word>,
    /// The command that must have succeeded just before it, in the same shell.
    pub after: Option<usize>,
    /// The command whose stdout alone is its stdin.
    pub piped_from: Option<usize>,
    pub is_in_loop: bool,
    /// Its words hold a `for` loop's values in the place of that loop's variable.
    pub is_in_for: bool,
}

#[derive(Debug, Default)]
pub struct Script {
    /// A substitution's commands come before the command that holds it.
    pub commands: Vec<Simple>,
    /// Where each stage of each pipeline lies in the text. Only bash text has them.
    pub pipelines: Vec<Vec<Range<usize>>>,
    /// The first thing that was not understood.
    pub doubt: Option<&'static str>,
    /// Another shell than bash would read it differently.
    pub needs_bash: bool,
    /// It has an operator, a substitution or a compound command.
    pub is_chain: bool,
    pub is_too_deep: bool,
    /// How many atoms loops and braces have added.
    expanded: usize,
    heredocs_opened: usize,
}

/// Reads bash text. `depth` is how deeply the text is already nested.
pub fn parse(text: &str, depth: usize) -> Script {
    let mut script = Script::default();
    Parser::new(text.as_bytes(), &mut script, depth).whole();
    script.is_chain |= script.commands.len() > 1;
    // bash drops the first, and marks its own quoting with the others.
    if text.contains(['\0', '\x01', '\x7f']) {
        script.doubt.get_or_insert("a control character");
    }
    script
}

/// The text of each stage of each pipeline that has several.
pub fn pipelines(text: &str) -> Vec<Vec<&str>> {
    let stage = |place: Range<usize>| text.get(place).unwrap_or_default().trim();
    let all = parse(text, 0).pipelines.into_iter().filter(|stages| stages.len() > 1);
    all.map(|stages| stages.into_iter().map(stage).collect()).collect()
}

struct Parser<'a> {
    text: &'a [u8],
    at: usize,
    script: &'a mut Script,
    depth: usize,
    /// Opened, with their bodies to follow the next line end.
    heredocs: Vec<redirects::Heredoc>,
    after: Option<usize>,
    /// The variable of each enclosing loop; empty for one that has none.
    loops: Vec<String>,
}

impl<'a> Parser<'a> {
    fn new(text: &'a [u8], script: &'a mut Script, depth: usize) -> Self {
        Self { text, at: 0, script, depth, heredocs: Vec::new(), after: None, loops: Vec::new() }
    }

    /// Reads other text as a part of this script.
    fn aside(&mut self, text: &[u8], read: impl FnOnce(&mut Parser)) {
        let pipelines = self.script.pipelines.len();
        let mut inner = Parser::new(text, self.script, self.depth);
        (inner.after, inner.loops) = (self.after, std::mem::take(&mut self.loops));
        inner.nested(read);
        self.loops = inner.loops;
        self.script.pipelines.truncate(pipelines);
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        self.script.is_too_deep |= self.depth >= DEEPEST_NESTING;
        if !self.script.is_too_deep {
            self.depth += 1;
            read(self);
            self.depth -= 1;
        }
        if self.script.is_too_deep {
            self.at = self.text.len();
        }
    }

    fn doubt(&mut self, what: &'static str) {
        self.script.doubt.get_or_insert(what);
    }

    fn may_expand(&mut self, atoms: usize) -> bool {
        self.script.expanded = self.script.expanded.saturating_add(atoms);
        let fits = self.script.expanded <= MOST_EXPANDED;
        if !fits {
            self.doubt("an expansion too large to follow");
        }
        fits
    }

    fn rest(&self) -> &'a [u8] {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn sees(&self, token: &str) -> bool {
        self.rest().starts_with(token.as_bytes())
    }

    fn eat(&mut self, token: &str) -> bool {
        let sees = self.sees(token);
        self.at += if sees { token.len() } else { 0 };
        sees
    }

    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let length = rest.iter().position(|&byte| !is_wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }
}

fn ends_word(byte: u8) -> bool {
    b" \t\n;&|()<>".contains(&byte)
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl Atom {
    pub fn is_bare(&self, wanted: u8) -> bool {
        *self == Self::Byte { byte: wanted, quoted: false }
    }
}

impl Word {
    /// Its text, if it has no expansion. A wildcard counts as text.
    pub fn text(&self) -> Option<String> {
        let byte =
            |atom: &Atom| if let Atom::Byte { byte, .. } = atom { Some(*byte) } else { None };
        let bytes: Option<Vec<u8>> = self.0.iter().map(byte).collect();
        bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// What a copy of it costs.
    fn size(&self) -> usize {
        let size =
            |atom: &Atom| if let Atom::Variable { name, .. } = atom { name.len() } else { 1 };
        self.0.iter().map(size).sum()
    }

    fn push(&mut self, bytes: &[u8], quoted: bool) {
        self.0.extend(bytes.iter().map(|&byte| Atom::Byte { byte, quoted }));
    }
}
