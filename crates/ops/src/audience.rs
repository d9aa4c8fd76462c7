//! Who reads a call's stdout, and so whether a preview may stand in for the output.
//!
//! An agent that is taken for a script gets what plain bash would give it. A script that is taken
//! for an agent gets corrupt data with status 0. So every doubt here is settled against the agent.

use std::ffi::OsString;
use xjob_common::home::variable;
use xjob_sys::Pid;
use xjob_sys::activity::program_name;
use xjob_sys::inspect::{self, Descriptor, FileIdentity};
use xjob_sys::stdio::{FileKind, Streams};
use xjob_sys::tree::Process;

/// The variables that harnesses give to their commands. A name with no value counts with any.
/// `CLAUDECODE` and `CURSOR_TRACE_ID` are left out, since people's own terminals have them too.
const AGENT_VARIABLES: [(&str, Option<&str>); 19] = [
    ("XJOB_PROFILE", Some("agent")),
    ("AI_AGENT", None),
    ("CLAUDE_CODE_CHILD_SESSION", None),
    ("CLAUDE_CODE_SESSION_ID", None),
    ("CODEX_THREAD_ID", None),
    ("CODEX_CI", None),
    ("GEMINI_CLI", None),
    ("CURSOR_AGENT", None),
    ("OPENCODE", None),
    ("CLINE_ACTIVE", None),
    ("ROO_ACTIVE", None),
    ("AGENT_SESSION_ID", None),
    ("GOOSE_TERMINAL", None),
    ("AGENT", Some("goose")),
    ("AGENT", Some("amp")),
    ("AMP_CURRENT_THREAD_ID", None),
    ("COPILOT_CLI", None),
    ("COPILOT_AGENT", None),
    ("COPILOT_AGENT_SESSION_ID", None),
];
/// A harness that cannot be inspected, or that is a container's first process, is known by name.
const HARNESSES: [&str; 2] = ["claude", "codex"];
/// How the programs that build harnesses' sandboxes call themselves. Claude Code runs its own
/// from a descriptor.
const SANDBOX_LAUNCHERS: [&str; 4] =
    ["bwrap", "codex-linux-sandbox", "apply-seccomp", "/proc/self/fd/3"];
const SHELLS: [&str; 8] = ["bash", "sh", "dash", "zsh", "ash", "ksh", "mksh", "fish"];
/// While a redirect is in force, a shell keeps what it replaced at this descriptor or above.
const FIRST_SAVED: Descriptor = Descriptor(10);

/// Whether a shell has piped, redirected or captured this process's stdout.
pub fn is_diverted() -> bool {
    if cfg!(windows) {
        return is_diverted_on_windows();
    }
    let own = inspect::own_pid();
    let Some(stdout) = inspect::file_at(own, Descriptor::STDOUT) else { return true };
    let (mut sharers, mut reader) = (Vec::new(), None);
    for ancestor in Process::ancestors() {
        match inspect::file_at(ancestor.pid, Descriptor::STDOUT) {
            Some(file) if file == stdout => sharers.push(ancestor),
            Some(_) if Role::of(ancestor.pid) != Role::Program => return true,
            _ => {
                reader = Some(ancestor).filter(|it| Role::of(it.pid) != Role::SandboxLauncher);
                break;
            }
        }
    }
    // A shell that has redirected itself, or has become the command, shows no other stdout.
    let is_read = || has_open(reader.as_ref()?.pid, &stdout);
    let saved = |shell: &Process| saved_outputs(shell.pid).filter(|file| *file != stdout).count();
    let mut shells = sharers.iter().filter(|it| Role::of(it.pid) != Role::Program).peekable();
    match Streams::STANDARD.output.kind() {
        FileKind::Terminal | FileKind::Socket => false,
        FileKind::Other => true,
        FileKind::Pipe if reader.is_none() => false,
        FileKind::Pipe => is_read().map_or_else(|| shells.any(|it| saved(it) > 0), |it| !it),
        FileKind::Regular if is_read() == Some(true) => !is_also_stderr(&sharers, &stdout),
        FileKind::Regular => {
            // One saved descriptor may be stdin, as after `eval … </dev/null`. A redirect of both
            // stdout and stderr saves two.
            shells.peek().is_none()
                || shells.any(|shell| saved(shell) > 1 || is_redirected_subshell(shell.pid))
                || !is_also_stderr(&sharers, &stdout)
                || sharers.last().zip(reader).is_some_and(|(top, parent)| is_orphan(top, &parent))
        }
    }
}

/// Nothing shows what another process has open, but a pipe tells who made it. A shell makes one only
/// to take the output itself. A file may be a redirect.
fn is_diverted_on_windows() -> bool {
    let stdout = Streams::STANDARD.output;
    let is_ancestor = |maker: &Pid| Process::ancestors().any(|it| it.pid == *maker);
    let maker = || stdout.maker().filter(is_ancestor);
    match stdout.kind() {
        FileKind::Terminal => false,
        FileKind::Pipe => maker().is_none_or(|maker| Role::of(maker) != Role::Program),
        FileKind::Socket | FileKind::Regular | FileKind::Other => true,
    }
}

/// If an agent typed this call, the variable by which it is known.
pub fn agent_variable() -> Option<&'static str> {
    let is_typed = |&(name, wanted): &(&str, Option<&str>)| {
        let value = variable(name);
        value.is_some_and(|value| {
            wanted.is_none_or(|wanted| value.eq_ignore_ascii_case(wanted))
                && reaches_harness(&(name.into(), value))
        })
    };
    AGENT_VARIABLES.into_iter().find(is_typed).map(|(name, _)| name)
}

/// Whatever an agent runs inherits its harness's variable. The harness is the first ancestor that
/// was not started with it, and only the harness's own shells and sandbox may lie on the way.
fn reaches_harness(variable: &(OsString, OsString)) -> bool {
    let mut below = None;
    for ancestor in Process::ancestors() {
        let role = Role::of(ancestor.pid);
        let Some(environment) = inspect::environment(ancestor.pid) else {
            return role == Role::SandboxLauncher || is_named(ancestor.pid, &HARNESSES);
        };
        if role == Role::Script || below == Some(Role::ShellOnStdin) && role == Role::Shell {
            return false;
        } else if !environment.contains(variable) {
            return true;
        } else if role == Role::Program {
            return false;
        }
        below = Some(role);
    }
    // The harness cannot be seen from inside its sandbox.
    below == Some(Role::SandboxLauncher)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    /// A shell that runs the text given with `-c`, or is interactive.
    Shell,
    /// A shell that reads commands from stdin: from a harness, or from another shell's pipe.
    ShellOnStdin,
    /// A shell that runs a file.
    Script,
    SandboxLauncher,
    Program,
}

impl Role {
    fn of(pid: Pid) -> Self {
        let words = inspect::arguments(pid);
        let words: Vec<&str> = words.iter().map(|word| word.to_str().unwrap_or("?")).collect();
        let stdin = || inspect::file_at(pid, Descriptor::STDIN);
        let of_windows = cfg!(windows).then(|| Self::of_windows_shell(&program_name(pid), &words));
        match of_windows.flatten().unwrap_or_else(|| Self::by_arguments(&words)) {
            Self::ShellOnStdin if inspect::is_writable(pid, Descriptor::STDIN) => Self::Shell,
            Self::ShellOnStdin if stdin().is_some_and(|file| file.has_path()) => Self::Script,
            role => role,
        }
    }

    /// These run a script in their own process. So text that names one may be running it, and so may
    /// text that cannot be read.
    fn of_windows_shell(name: &str, words: &[&str]) -> Option<Self> {
        let words: Vec<String> = words.iter().skip(1).map(|word| word.to_lowercase()).collect();
        let is_text_flag = |word: &String| match name {
            "cmd" => word.starts_with("/c"),
            _ => word == "-c" || word.len() > 3 && "-command".starts_with(word),
        };
        let names_script =
            |word: &String| [".ps1", ".cmd", ".bat"].iter().any(|it| word.contains(it));
        let has_text =
            words.iter().any(is_text_flag) && words.last().is_some_and(|last| last != "-");
        let role =
            if has_text && !words.iter().any(names_script) { Self::Shell } else { Self::Script };
        ["pwsh", "powershell", "cmd"].contains(&name).then_some(role)
    }

    fn by_arguments(words: &[&str]) -> Self {
        let mut words = words.iter();
        let path = words.next().copied().unwrap_or_default();
        // A login shell's name begins with a dash.
        let name = path.rsplit(std::path::is_separator).next().unwrap_or_default();
        let name = name.trim_start_matches('-').trim_end_matches(std::env::consts::EXE_SUFFIX);
        if SANDBOX_LAUNCHERS.contains(&name) || SANDBOX_LAUNCHERS.contains(&path) {
            return Self::SandboxLauncher;
        } else if !SHELLS.contains(&name) {
            return Self::Program;
        }
        while let Some(&word) = words.next() {
            match word {
                "--command" => return Self::Shell,
                "--rcfile" | "--init-file" | "--init-command" => drop(words.next()),
                _ if word.starts_with("--") => {}
                _ if !word.starts_with(['-', '+']) => return Self::Script,
                _ if word.contains('c') => return Self::Shell,
                _ if word.contains('s') => break,
                _ if word.ends_with(['o', 'O']) => drop(words.next()),
                _ => {}
            }
        }
        Self::ShellOnStdin
    }
}

pub fn is_shell(pid: Pid) -> bool {
    matches!(Role::of(pid), Role::Shell | Role::ShellOnStdin | Role::Script)
}

fn is_named(pid: Pid, names: &[&str]) -> bool {
    names.contains(&program_name(pid).as_str())
}

/// Whether a program has kept the file for itself, and has not merely been given it as a stream.
fn has_open(program: Pid, file: &FileIdentity) -> Option<bool> {
    let own = inspect::descriptors(program)?.into_iter().filter(|&it| it > Descriptor::STDERR);
    // The newest descriptors are the likeliest.
    Some(own.rev().any(|it| inspect::file_at(program, it).as_ref() == Some(file)))
}

fn saved_outputs(shell: Pid) -> impl Iterator<Item = FileIdentity> {
    let all = inspect::descriptors(shell).into_iter().flatten();
    let saved = all.filter(move |&it| it >= FIRST_SAVED && inspect::is_writable(shell, it));
    saved.filter_map(move |it| inspect::file_at(shell, it))
}

/// A harness that reads a file gives it as both streams. The call may have moved its own stderr.
fn is_also_stderr(sharers: &[Process], stdout: &FileIdentity) -> bool {
    let top = sharers.last().map_or_else(inspect::own_pid, |top| top.pid);
    let mut files = inspect::file_at(top, Descriptor::STDERR).into_iter().chain(saved_outputs(top));
    files.any(|file| file == *stdout)
}

/// zsh runs a last `( … ) >file` in its own process and saves nothing, so only its text tells.
fn is_redirected_subshell(shell: Pid) -> bool {
    let text = inspect::arguments(shell).pop().unwrap_or_default();
    text.to_string_lossy().trim_end().rsplit_once(')').is_some_and(|(_, rest)| {
        rest.contains('>') && ![";", "&&", "||", "\n"].iter().any(|next| rest.contains(next))
    })
}

/// The shell that redirected it may have ended, and left it to whoever adopts orphans.
fn is_orphan(process: &Process, parent: &Process) -> bool {
    let has_known_session = [Some(process.pid), parent.session].contains(&process.session);
    let is_init = i32::from(parent.pid) == 1 && !is_named(parent.pid, &HARNESSES);
    !has_known_session || is_init || is_named(parent.pid, &["systemd"])
}

#[cfg(test)]
mod tests {
    use super::Role::{self, *};

    #[test]
    fn a_shell_is_told_from_a_script_by_its_arguments() {
        for (line, role) in [
            ("/bin/bash -c text", Shell),
            ("bash -lc text name", Shell),
            ("bash --noprofile --norc -O extglob -c text", Shell),
            ("zsh -o pipefail -c -l text", Shell),
            ("fish --command text", Shell),
            ("-zsh", ShellOnStdin),
            ("bash --rcfile file -i", ShellOnStdin),
            ("sh -s argument", ShellOnStdin),
            ("/bin/sh ./release", Script),
            ("bash -euo pipefail release -c", Script),
            ("bash -- release", Script),
            ("/usr/bin/bwrap --ro-bind / /", SandboxLauncher),
            ("make -c", Program),
            ("", Program),
        ] {
            assert_eq!(Role::by_arguments(&line.split(' ').collect::<Vec<_>>()), role, "{line}");
        }
    }

    #[test]
    fn a_windows_shell_counts_as_a_script_unless_its_text_shows_otherwise() {
        for (line, role) in [
            ("pwsh -NoProfile -Command xrun test", Some(Shell)),
            ("powershell -c xrun", Some(Shell)),
            ("cmd /d /s /C xrun test", Some(Shell)),
            ("pwsh -Command ./Build.PS1", Some(Script)),
            ("pwsh -File build", Some(Script)),
            ("pwsh -EncodedCommand eAA=", Some(Script)),
            ("pwsh -Command -", Some(Script)),
            ("pwsh", Some(Script)),
            ("cmd /c build.cmd", Some(Script)),
            ("node -c text", None),
        ] {
            let words: Vec<&str> = line.split(' ').collect();
            assert_eq!(Role::of_windows_shell(words[0], &words), role, "{line}");
        }
    }
}
