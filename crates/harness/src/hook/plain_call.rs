//! Recognising shell text that calls one program and nothing else.

use xjob_policy::syntax::{self, Atom, Word};

const OWN_TOOLS: [&str; 8] = ["xrun", "xbg", "xcheck", "xlog", "xstop", "xsend", "xgate", "xjob"];
const JUDGING_TOOLS: [&str; 5] = ["xrun", "xbg", "xcheck", "xstop", "xsend"];

pub struct PlainCall {
    /// With quotes removed. A word that the shell would expand is absent.
    words: Vec<Option<String>>,
    /// It has no assignment, and no redirect from or to a file.
    is_bare: bool,
}

impl PlainCall {
    pub fn of(text: &str) -> Option<Self> {
        let script = syntax::parse(text, 0);
        let [simple] = &script.commands[..] else { return None };
        (script.doubt.is_none() && !script.is_chain && !script.is_too_deep).then(|| Self {
            words: simple.words.iter().map(literal).collect(),
            is_bare: simple.assignments.is_empty() && simple.files.is_empty(),
        })
    }

    pub fn word(&self, position: usize) -> Option<&str> {
        self.words.get(position)?.as_deref()
    }

    /// Without its folder.
    pub fn program(&self) -> Option<&str> {
        self.word(0)?.rsplit('/').next()
    }

    pub fn is_own_tool(&self) -> bool {
        self.program().is_some_and(|program| OWN_TOOLS.contains(&program))
    }

    /// All that it does goes through the gate of the tool that it names.
    pub fn judges_itself(&self) -> bool {
        self.is_bare && self.word(0).is_some_and(|program| JUDGING_TOOLS.contains(&program))
    }

    /// It needs no sandbox around it: it only moves the shell, reads jobs, or is a tool that puts
    /// what it runs in the sandbox itself.
    pub fn needs_no_sandbox(&self) -> bool {
        const VERBS: [&str; 16] = [
            "run", "bg", "check", "log", "stop", "send", "context", "export", "config", "doctor",
            "release", "set", "up", "down", "restart", "queues",
        ];
        self.is_bare
            && match self.word(0) {
                Some("xjob") => self.word(1).is_some_and(|verb| VERBS.contains(&verb)),
                Some("xgate") => self
                    .word(1)
                    .is_some_and(|verb| ["check", "pending", "rules", "log"].contains(&verb)),
                program => program.is_some_and(|it| it == "cd" || OWN_TOOLS.contains(&it)),
            }
    }

    pub fn names_owner(&self) -> bool {
        self.words.iter().flatten().any(|word| word == "--owner" || word.starts_with("--owner="))
    }
}

fn literal(word: &Word) -> Option<String> {
    let byte = |atom: &Atom| match atom {
        Atom::Byte { byte, .. } => Some(*byte),
        Atom::Variable { .. } | Atom::Unknown { .. } => None,
    };
    String::from_utf8(word.0.iter().map(byte).collect::<Option<_>>()?).ok()
}
