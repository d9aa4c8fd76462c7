//! Finding a shell, and giving it text to run with none of the user's start-up files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use xjob_common::{Error, Result};
use xjob_supervisor::{Program, find_program};

/// Linux refuses a single argument of 128 KiB.
const LONGEST_ARGUMENT: usize = 100 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Bash,
    Zsh,
    Fish,
    PowerShell,
    Posix,
}

pub(crate) struct Shell {
    pub path: PathBuf,
    dialect: Dialect,
}

impl Shell {
    /// Looks on the caller's `PATH`, since the job's own may have been emptied.
    pub fn find(name: Option<&str>) -> Result<Self> {
        let path = match name {
            Some(name) => locate(name).ok_or_else(|| {
                Error::usage(format!(
                    "cannot find the shell `{name}`; install it, or give its path"
                ))
            })?,
            None => locate("bash").or_else(|| locate("sh")).unwrap_or_else(|| "/bin/sh".into()),
        };
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let dialect = match file.split(['-', '.']).next() {
            Some("bash") => Dialect::Bash,
            Some("zsh") => Dialect::Zsh,
            Some("fish") => Dialect::Fish,
            Some("pwsh") => Dialect::PowerShell,
            _ => Dialect::Posix,
        };
        Ok(Self { path, dialect })
    }

    pub fn is_bash(&self) -> bool {
        self.dialect == Dialect::Bash
    }

    /// Its flags to read no start-up file, its flags to run text, and text that runs the job's script.
    fn manners(&self) -> (&'static [&'static str], &'static [&'static str], &'static str) {
        // bash reads `~/.bashrc` even for `-c` when its stdin is a socket, as it is under Node.
        match self.dialect {
            Dialect::Bash => (&["--norc"], &["-c", "--"], r#". "$XJOB_DIR/script""#),
            Dialect::Zsh => (&["-f"], &["-c", "--"], r#". "$XJOB_DIR/script""#),
            Dialect::Posix => (&[], &["-c", "--"], r#". "$XJOB_DIR/script""#),
            Dialect::Fish => (&["--no-config"], &["-c"], "source $XJOB_DIR/script $argv"),
            Dialect::PowerShell => (
                &["-NoProfile", "-NonInteractive"],
                &["-Command"],
                r#"Invoke-Expression (Get-Content -Raw "$env:XJOB_DIR/script")"#,
            ),
        }
    }

    /// The program and arguments that run a short helper command, which `option` gave.
    pub fn words_for(&self, text: &str, option: &str) -> Result<Vec<String>> {
        if text.len() > LONGEST_ARGUMENT || text.contains('\0') || text.trim().is_empty() {
            return Err(Error::usage(format!("{option} takes a command of at most 100 KiB")));
        }
        let ((without_profile, run, _), path) = (self.manners(), self.path.to_string_lossy());
        Ok([&[&*path], without_profile, run, &[text]]
            .concat()
            .into_iter()
            .map(String::from)
            .collect())
    }

    /// Returns the text if it is too long for an argument, and must be stored as the job's script.
    pub(super) fn invoke<'t>(
        &self,
        program: &mut Program,
        text: &'t OsStr,
        pipefail: bool,
    ) -> Result<Option<&'t [u8]>> {
        let (without_profile, run, read_script) = self.manners();
        if pipefail && matches!(self.dialect, Dialect::Fish | Dialect::PowerShell) {
            let shell = self.path.display();
            return Err(Error::usage(format!("{shell} has no pipefail; use bash or zsh for that")));
        }
        let pipefail: &[&str] = if pipefail { &["-o", "pipefail"] } else { &[] };
        let is_long = text.len() > LONGEST_ARGUMENT;
        program.name = self.path.clone().into();
        program.arguments =
            [without_profile, pipefail, run].concat().iter().map(Into::into).collect();
        program.arguments.push(if is_long { read_script.into() } else { text.to_owned() });
        Ok(is_long.then_some(text.as_encoded_bytes()))
    }
}

fn locate(name: &str) -> Option<PathBuf> {
    let on = |path: Option<&OsStr>| find_program(name.as_ref(), path, Path::new(""));
    let found = on(std::env::var_os("PATH").as_deref()).or_else(|| on(None))?;
    std::path::absolute(found).ok().filter(|file| file.is_file())
}
