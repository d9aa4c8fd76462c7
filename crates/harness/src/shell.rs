//! The shell behind each harness's shell tool.

use crate::Harness;
use crate::platform::Platform;
use xjob_policy::syntax::Dialect;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shell {
    Bash,
    PowerShell,
}

impl Shell {
    /// `None` for a tool that runs no command. Codex calls its tool `Bash` whatever the shell is.
    pub fn of_tool(harness: Harness, tool: &str, platform: Platform) -> Option<Self> {
        let is_powershell = match harness {
            Harness::Claude => tool == "PowerShell",
            Harness::Codex | Harness::Gemini => platform == Platform::Windows,
        };
        let shell = if is_powershell { Self::PowerShell } else { Self::Bash };
        harness.shell_tools().split('|').any(|name| name == tool).then_some(shell)
    }

    /// The shells for whose tools xjob stands in, given its `shell` setting.
    pub fn standing_in(setting: Option<&str>, platform: Platform) -> &'static [Self] {
        match (setting.map(Dialect::of), platform == Platform::Windows) {
            (None | Some(Dialect::PowerShell), true) => &[Self::PowerShell],
            (None | Some(Dialect::Bash), _) => &[Self::Bash],
            _ => &[Self::Bash, Self::PowerShell],
        }
    }

    /// What the policy is told. On Windows, no event says which edition of PowerShell it is.
    pub fn name(self, platform: Platform) -> Option<&'static str> {
        match (self, platform) {
            (Self::Bash, _) => None,
            (Self::PowerShell, Platform::Windows) => Some("powershell"),
            (Self::PowerShell, _) => Some("pwsh"),
        }
    }

    /// Whether a command is sure to mean the same as an argument of xrun. Windows PowerShell drops
    /// an argument's double quotes, and Git Bash rewrites what looks like a path in one.
    pub fn can_be_wrapped(self, platform: Platform) -> bool {
        self == Self::Bash && platform != Platform::Windows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Platform::{Linux, Windows};

    #[test]
    fn a_tools_name_does_not_always_tell_its_shell() {
        for (harness, tool, platform, shell) in [
            (Harness::Claude, "Bash", Windows, Some(Shell::Bash)),
            (Harness::Claude, "PowerShell", Windows, Some(Shell::PowerShell)),
            (Harness::Claude, "PowerShell", Linux, Some(Shell::PowerShell)),
            (Harness::Claude, "Edit", Windows, None),
            (Harness::Codex, "Bash", Linux, Some(Shell::Bash)),
            (Harness::Codex, "Bash", Windows, Some(Shell::PowerShell)),
            (Harness::Codex, "apply_patch", Windows, None),
            (Harness::Gemini, "run_shell_command", Linux, Some(Shell::Bash)),
            (Harness::Gemini, "run_shell_command", Windows, Some(Shell::PowerShell)),
        ] {
            assert_eq!(Shell::of_tool(harness, tool, platform), shell, "{harness:?} {tool}");
        }
    }

    #[test]
    fn xjob_stands_in_for_the_tool_of_its_own_shell() {
        assert_eq!(Shell::standing_in(None, Linux), [Shell::Bash]);
        assert_eq!(Shell::standing_in(None, Windows), [Shell::PowerShell]);
        assert_eq!(Shell::standing_in(Some(r"C:\Git\bash.exe"), Windows), [Shell::Bash]);
        assert_eq!(Shell::standing_in(Some("pwsh"), Linux), [Shell::Bash, Shell::PowerShell]);
    }
}
