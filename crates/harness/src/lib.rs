//! Agent harnesses: answering their hooks, and editing their settings so that they call xjob.

pub mod conversation;
pub mod hook;
mod platform;
mod restrictions;
pub mod setup;
mod shell;

pub use restrictions::Restrictions;

use std::path::{Path, PathBuf};
use xjob_common::home::variable;
use xjob_common::units::Delay;
use xjob_common::{Context, Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harness {
    Claude,
    Codex,
    Gemini,
}

impl Harness {
    pub const NAMES: [&str; 3] = ["claude", "codex", "gemini"];
    const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Gemini];

    /// The harness that introduces itself to an MCP server by this name.
    pub fn of_mcp_client(name: &str) -> Option<Self> {
        let name = name.to_ascii_lowercase();
        let starts = ["claude-code", "codex", "gemini-cli"];
        Self::ALL
            .into_iter()
            .zip(starts)
            .find(|(_, start)| name.starts_with(start))
            .map(|(it, _)| it)
    }

    /// How long one MCP call may wait, so that it returns before the harness gives it up.
    pub fn longest_wait(self) -> Delay {
        match self {
            Self::Claude => Delay::Never,
            // Setup gives it an hour.
            Self::Codex => Delay::seconds(59 * 60),
            // It has ten minutes unless its settings say more, and the server cannot see those.
            Self::Gemini => Delay::seconds(9 * 60),
        }
    }

    fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The event that comes before a tool runs.
    fn tool_event(self) -> &'static str {
        match self {
            Self::Claude | Self::Codex => "PreToolUse",
            Self::Gemini => "BeforeTool",
        }
    }

    /// Where a project's settings are, or else the user's.
    fn settings_folder(self, project: Option<&Path>) -> Result<PathBuf> {
        let name = format!(".{}", self.name());
        let moved = match self {
            Self::Claude => variable("CLAUDE_CONFIG_DIR").map(PathBuf::from),
            Self::Codex => variable("CODEX_HOME").map(PathBuf::from),
            Self::Gemini => variable("GEMINI_CLI_HOME").map(|home| Path::new(&home).join(&name)),
        };
        let usual = || Some(xjob_sys::user::home()?.join(&name));
        let home = if cfg!(windows) { "USERPROFILE" } else { "HOME" };
        let unknown = || {
            Error::usage(format!("your home folder is not known; set {home}, or give --project"))
        };
        project.map(|project| project.join(&name)).or(moved).or_else(usual).ok_or_else(unknown)
    }

    /// The tools that run commands, as a hook's matcher.
    fn shell_tools(self) -> &'static str {
        match self {
            Self::Claude => "Bash|PowerShell",
            Self::Codex => "Bash",
            Self::Gemini => "run_shell_command",
        }
    }
}

impl std::str::FromStr for Harness {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_named = |harness: &Self| harness.name().eq_ignore_ascii_case(text);
        Self::ALL.into_iter().find(is_named).ok_or("expected claude, codex or gemini")
    }
}

fn own_program() -> Result<PathBuf> {
    std::env::current_exe().context(ErrorKind::Io, || "cannot find this program's own file".into())
}

fn as_text(path: PathBuf) -> Result<String> {
    path.into_os_string().into_string().map_err(|path| {
        Error::usage(format!("{} is not UTF-8, so JSON cannot hold it; move it", path.display()))
    })
}
