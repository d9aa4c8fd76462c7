//! `--login`: what the user's profile sets up, without what it prints.
//!
//! The profile is read by an interactive shell of its own, which reports its variables, functions
//! and aliases. The job is then an ordinary shell that is given those, since an interactive one
//! would ignore TERM, read the job's input, and write into its output.

use crate::shell::{Dialect, Shell};
use std::ffi::OsString;
use std::io::{self, Read};
use std::process::{Command, Stdio};
use xjob_common::units::Delay;
use xjob_common::{Context, Error, ErrorKind, Result};
use xjob_supervisor::Program;
use xjob_sys::poll::{Poll, Pollable, is_due};
use xjob_sys::{Ignore, Pid, Signal, os_text};

/// Stands between the chatter, the variables and the definitions, and after them.
const DIVIDER: &[u8] = b"\0\0xjob\0\0";
const LARGEST_REPORT: u64 = 64 << 20;

pub(super) struct Profile {
    pub variables: Vec<(OsString, OsString)>,
    /// Shell text that defines its functions and aliases.
    pub definitions: Vec<u8>,
}

pub(super) fn slow_profile(patience: Delay, more: &str) -> Error {
    let message = format!(
        "the shell's profile took longer than {patience}; speed it up, or raise shell_start_timeout{more}"
    );
    Error::new(ErrorKind::Busy, message)
}

pub(super) fn read_profile(
    shell: &Shell,
    surroundings: &Program,
    patience: Delay,
) -> Result<Profile> {
    let (first, definitions) = match shell.dialect {
        Dialect::Bash => (
            "grep -qs bashrc ~/.bash_profile ~/.bash_login ~/.profile || { [[ -r ~/.bashrc ]] && . ~/.bashrc; }",
            "echo shopt -s extglob expand_aliases; builtin declare -f; builtin alias -p",
        ),
        Dialect::Zsh => {
            ("", "echo unalias -a; typeset -p fpath; builtin functions; builtin alias -L")
        }
        Dialect::Fish => (
            "",
            "echo set fish_function_path (string escape -- $fish_function_path)
            for name in (functions -n)
                string match -q \"$__fish_data_dir/*\" (functions -D $name); or functions $name
            end",
        ),
        Dialect::Posix | Dialect::PowerShell | Dialect::Cmd => ("", ""),
    };
    let divider = r"printf '\0\0xjob\0\0'";
    let text = format!("{first}\n{divider}\ncommand env -0\n{divider}\n{definitions}\n{divider}");
    let mut command = surroundings.command(&shell.path);
    // Or it would take the caller's terminal.
    xjob_sys::pty::start_session(&mut command, false);
    command.args(["-l", "-i", "-c", &text]).stdin(Stdio::null()).stderr(Stdio::null());
    let attempt = || format!("cannot read the profile of {}", shell.path.display());
    let report = run(command, patience)
        .context(ErrorKind::Io, attempt)?
        .ok_or_else(|| slow_profile(patience, ""))?;
    let [_, variables, definitions, _] = parts(&report)[..] else {
        return Err(Error::new(
            ErrorKind::Io,
            format!("{}: it exits, or starts another shell", attempt()),
        ));
    };
    let variable = |entry: &[u8]| {
        let (name, value) = entry.split_at(entry.iter().position(|&byte| byte == b'=')?);
        let is_its_own = [&b"_"[..], b"PWD", b"OLDPWD", b"SHLVL"].contains(&name);
        (!is_its_own).then(|| (os_text::from_bytes(name), os_text::from_bytes(&value[1..])))
    };
    Ok(Profile {
        variables: variables.split(|&byte| byte == 0).filter_map(variable).collect(),
        definitions: definitions.into(),
    })
}

fn parts(mut report: &[u8]) -> Vec<&[u8]> {
    let mut parts = Vec::new();
    while let Some(at) = report.windows(DIVIDER.len()).position(|window| window == DIVIDER) {
        parts.push(&report[..at]);
        report = &report[at + DIVIDER.len()..];
    }
    parts.push(report);
    parts
}

/// `None` if it takes too long. A daemon that the profile starts may keep the pipe open.
fn run(mut command: Command, patience: Delay) -> io::Result<Option<Vec<u8>>> {
    let (deadline, (mut output, stdout)) = (patience.deadline(), xjob_sys::pipe::from_child()?);
    let (mut child, mut report) = (command.stdout(stdout).spawn()?, Vec::new());
    // It holds this process's copy of the shell's end.
    drop(command);
    let is_whole = loop {
        let room = LARGEST_REPORT - report.len() as u64;
        if output.by_ref().take(room).read_to_end(&mut report).is_ok() || parts(&report).len() > 3 {
            break true;
        } else if is_due(deadline) {
            Pid::of(&child).signal_group(Signal::KILL).ignore("it may have ended");
            break false;
        }
        let mut poll = Poll::new();
        poll.readable((), output.source());
        poll.wait(deadline)?;
    };
    // Its logout script is not worth waiting for.
    child.kill().ignore("it may have ended");
    child.wait()?;
    Ok(is_whole.then_some(report))
}
