//! Writing a hook's call so that the harness starts it, and knowing such a call again.

use crate::Harness;
use crate::hook::PlainCall;
use crate::platform::Platform;
use crate::shell::Shell;
use xjob_policy::{Quoting, join};

/// PowerShell would turn the status that blocks a command into one that lets it run. To a POSIX
/// shell this is a bare `exit`, so a project's settings still work on other systems.
const PASS_STATUS_ON: &str = "; exit $LASTEXITCODE";
/// Or else a program that has been moved would pass for a hook with no objection.
const FAIL_IF_MISSING: &str = "$LASTEXITCODE = 1; ";

#[derive(Debug, PartialEq, Eq)]
pub struct Launch {
    pub command: String,
    /// With any, `command` is a program, and no shell reads it.
    pub arguments: Vec<String>,
}

impl Launch {
    pub fn of(program: &str, arguments: &[&str], harness: Harness, platform: Platform) -> Self {
        let words = [&[program], arguments].concat();
        match (platform, harness) {
            // Its shell for hooks is Git Bash or PowerShell, and no quoting suits both.
            (Platform::Windows, Harness::Claude) => Self {
                command: program.into(),
                arguments: arguments.iter().map(|&word| word.into()).collect(),
            },
            (Platform::Windows, Harness::Codex | Harness::Gemini) => {
                let call = Quoting::PowerShell.command(words.into_iter().map(str::as_bytes));
                let is_path = program.contains(platform.separators());
                let start = if is_path { FAIL_IF_MISSING } else { "" };
                Self::text(format!("{start}{}{PASS_STATUS_ON}", String::from_utf8_lossy(&call)))
            }
            _ => Self::text(join(words)),
        }
    }

    pub fn text(command: String) -> Self {
        Self { command, arguments: Vec::new() }
    }

    /// Whether it is one of xjob's hooks, wherever xjob was installed then, and on whatever system.
    pub fn is_own(&self) -> bool {
        // Its spellings include those of the other systems.
        let platform = Platform::Windows;
        if let Some(verb) = self.arguments.first() {
            return platform.program(&self.command) == "xjob" && verb == "hook";
        }
        let text = self.command.strip_prefix(FAIL_IF_MISSING).unwrap_or(&self.command);
        let text = text.strip_suffix(PASS_STATUS_ON).unwrap_or(text);
        let mut calls = [Shell::Bash, Shell::PowerShell]
            .into_iter()
            .filter_map(|shell| PlainCall::of(text, shell, platform));
        calls.any(|call| call.program() == Some("xjob") && call.word(1) == Some("hook"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: &str = r"C:\Users\Pat O'Neil\xjob.exe";

    #[test]
    fn on_windows_a_path_is_given_to_no_shell_or_quoted_for_powershell() {
        let launch = |program, it| Launch::of(program, &["hook", "--wrap"], it, Platform::Windows);
        let direct = launch(PROGRAM, Harness::Claude);
        assert_eq!(
            (&*direct.command, direct.arguments),
            (PROGRAM, vec!["hook".into(), "--wrap".into()])
        );
        let text =
            r"$LASTEXITCODE = 1; & 'C:\Users\Pat O''Neil\xjob.exe' hook --wrap; exit $LASTEXITCODE";
        assert_eq!(launch(PROGRAM, Harness::Codex), Launch::text(text.into()));
        assert_eq!(launch("xjob", Harness::Gemini).command, "xjob hook --wrap; exit $LASTEXITCODE");
    }

    #[test]
    fn every_form_is_known_again_and_no_other_programs() {
        for platform in [Platform::Linux, Platform::Windows] {
            for harness in Harness::ALL {
                let is_own =
                    |program, verb| Launch::of(program, &[verb], harness, platform).is_own();
                for program in [PROGRAM, "xjob", "/opt/my tools/xjob"] {
                    assert!(is_own(program, "hook"), "{platform:?} {harness:?} {program}");
                    assert!(!is_own(program, "gc"), "{platform:?} {harness:?} {program}");
                }
                assert!(!is_own(r"C:\xjob\audit.exe", "hook"));
            }
        }
        assert!(!Launch::text("xjob hook codex; audit; exit $LASTEXITCODE".into()).is_own());
    }
}
