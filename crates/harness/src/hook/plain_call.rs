//! Recognising shell text that calls one program and nothing else.

use crate::platform::Platform;
use crate::shell::Shell;
use xjob_policy::syntax::{Atom, Dialect, Word};

const OWN_TOOLS: [&str; 8] = ["xrun", "xbg", "xcheck", "xlog", "xstop", "xsend", "xgate", "xjob"];
const JUDGING_TOOLS: [&str; 5] = ["xrun", "xbg", "xcheck", "xstop", "xsend"];

pub struct PlainCall {
    /// With quotes removed. A word that the shell would expand is absent.
    words: Vec<Option<String>>,
    /// It has no assignment, and no redirect from or to a file.
    is_bare: bool,
    program: Option<String>,
    has_folder: bool,
}

impl PlainCall {
    pub fn of(text: &str, shell: Shell, platform: Platform) -> Option<Self> {
        let dialect = if shell == Shell::Bash { Dialect::Bash } else { Dialect::PowerShell };
        let script = dialect.parse(text, 0);
        let [simple] = &script.commands[..] else { return None };
        if script.doubt.is_some() || script.is_chain || script.is_too_deep {
            return None;
        }
        let words: Vec<_> = simple.words.iter().map(literal).collect();
        let is_bare = simple.assignments.is_empty() && simple.files.is_empty();
        let first = words.first().and_then(Option::as_deref);
        let program = first.map(|word| platform.program(word));
        let has_folder = first.is_some_and(|word| word.contains(platform.separators()));
        Some(Self { words, is_bare, program, has_folder })
    }

    pub fn word(&self, position: usize) -> Option<&str> {
        self.words.get(position)?.as_deref()
    }

    /// Without its folder.
    pub fn program(&self) -> Option<&str> {
        self.program.as_deref()
    }

    /// The program, if it is left to `PATH`.
    fn name(&self) -> Option<&str> {
        self.program().filter(|_| !self.has_folder)
    }

    pub fn is_cd(&self) -> bool {
        self.word(0) == Some("cd")
    }

    pub fn is_own_tool(&self) -> bool {
        self.program().is_some_and(|program| OWN_TOOLS.contains(&program))
    }

    /// All that it does goes through the gate of the tool that it names.
    pub fn judges_itself(&self) -> bool {
        self.is_bare && self.name().is_some_and(|program| JUDGING_TOOLS.contains(&program))
    }

    /// It needs no sandbox around it: it only moves the shell, reads jobs, or is a tool that puts
    /// what it runs in the sandbox itself.
    pub fn needs_no_sandbox(&self) -> bool {
        const VERBS: [&str; 16] = [
            "run", "bg", "check", "log", "stop", "send", "context", "export", "config", "doctor",
            "release", "set", "up", "down", "restart", "queues",
        ];
        self.is_bare
            && match self.name() {
                Some("xjob") => self.word(1).is_some_and(|verb| VERBS.contains(&verb)),
                Some("xgate") => self
                    .word(1)
                    .is_some_and(|verb| ["check", "pending", "rules", "log"].contains(&verb)),
                program => self.is_cd() || program.is_some_and(|it| OWN_TOOLS.contains(&it)),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tool_is_known_by_each_name_that_its_system_runs_it_by() {
        use {Platform::*, Shell::*};
        for (text, shell, platform, is_own, judges_itself) in [
            ("XRun.EXE make", PowerShell, Windows, true, true),
            ("xrun.exe make", Bash, Windows, true, true),
            (r".\xrun.exe make", PowerShell, Windows, true, false),
            (r"& 'C:\my tools\xrun.exe' make", PowerShell, Windows, true, false),
            ("xrun.cmd make", PowerShell, Windows, false, false),
            ("xrun make", PowerShell, Linux, true, true),
            ("XRUN make", PowerShell, Linux, false, false),
            ("xrun.exe make", Bash, Linux, false, false),
        ] {
            let call = PlainCall::of(text, shell, platform).unwrap();
            assert_eq!(
                (call.is_own_tool(), call.judges_itself()),
                (is_own, judges_itself),
                "{text}"
            );
        }
    }

    #[test]
    fn powershell_text_that_could_do_more_is_not_plain() {
        for text in [
            "",
            "'xrun' a",
            "xlog; rm a",
            "xlog\nrm a",
            "xlog\rrm a",
            "xlog | rm",
            "xlog > a",
            "xlog (rm a)",
            "xlog \"$(rm a)\"",
            r"xlog 'a\'; rm a; '\'",
            "xlog 'a\u{2019}; rm a; \u{2018}'",
            "xlog \"a\u{201d}; rm a; \u{201c}\"",
            "xlog --% a",
            "xlog 'open",
        ] {
            let call = PlainCall::of(text, Shell::PowerShell, Platform::Windows);
            assert!(!call.is_some_and(|it| it.needs_no_sandbox()), "{text}");
        }
    }
}
