//! Finding a shell, and giving it text to run with none of the user's start-up files.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use xjob_common::word::Word;
use xjob_common::{Error, Result};
use xjob_policy::Quoting;
use xjob_supervisor::{Program, find_program};
use xjob_sys::os_text;

/// Linux refuses a single argument of 128 KiB.
pub(crate) const LONGEST_ARGUMENT: usize = 100 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Bash,
    Zsh,
    Fish,
    PowerShell,
    Posix,
}

#[derive(Clone)]
pub(crate) struct Shell {
    pub path: PathBuf,
    pub dialect: Dialect,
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
        Ok(Self::at(path))
    }

    /// The one that is named, or else the user's `$SHELL`.
    pub fn of_user(name: Option<&str>) -> Result<Self> {
        let own =
            std::env::var("SHELL").ok().and_then(|shell| locate(&shell)).filter(|_| name.is_none());
        own.map_or_else(|| Self::find(name), |path| Ok(Self::at(path)))
    }

    /// One that a named terminal can have.
    pub fn interactive(name: Option<&str>) -> Result<Self> {
        match Self::of_user(name)? {
            shell if matches!(shell.dialect, Dialect::Bash | Dialect::Zsh | Dialect::Fish) => {
                Ok(shell)
            }
            _ if name.is_none() => Self::find(Some("bash")),
            _ => Err(Error::usage("a named terminal's shell is bash, zsh or fish")),
        }
    }

    pub fn at(path: PathBuf) -> Self {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let dialect = match file.split(['-', '.']).next() {
            Some("bash") => Dialect::Bash,
            Some("zsh") => Dialect::Zsh,
            Some("fish") => Dialect::Fish,
            Some("pwsh") => Dialect::PowerShell,
            _ => Dialect::Posix,
        };
        Self { path, dialect }
    }

    fn quoting(&self) -> Quoting {
        match self.dialect {
            Dialect::Zsh => Quoting::Zsh,
            Dialect::Fish => Quoting::Fish,
            Dialect::Bash | Dialect::PowerShell | Dialect::Posix => Quoting::Posix,
        }
    }

    pub fn quote(&self, word: &OsStr) -> Vec<u8> {
        self.quoting().word(word.as_encoded_bytes())
    }

    pub fn join(&self, words: &[Word]) -> Vec<u8> {
        self.quoting().command(words.iter().map(|word| word.as_encoded_bytes()))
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

    /// `definitions` are read before the text. With no text, the next argument names a file to run.
    /// Returns what must be stored as the job's script.
    pub(crate) fn invoke(
        &self,
        program: &mut Program,
        definitions: Vec<u8>,
        text: Option<Vec<u8>>,
        options: &[String],
    ) -> Result<Option<Vec<u8>>> {
        let (without_profile, run, read_script) = self.manners();
        if let (Some(option), Dialect::Fish | Dialect::PowerShell) = (options.last(), self.dialect)
        {
            let shell = self.path.display();
            return Err(Error::usage(format!("{shell} has no {option}; use bash or zsh for that")));
        }
        let words = |words: &[&str]| words.iter().map(OsString::from).collect::<Vec<_>>();
        program.name = self.path.clone().into();
        program.arguments =
            [words(without_profile), options.iter().map(Into::into).collect()].concat();
        let Some(mut text) = text else { return Ok(None) };
        program.arguments.extend(words(run));
        if self.dialect == Dialect::PowerShell {
            // It would turn a program's every failing status into 1. `exit` would discard the objects
            // that it holds back to size a table.
            text.extend(
                b"\n\nif (-not $?) { $host.SetShouldExit($(if ($LASTEXITCODE) { $LASTEXITCODE } else { 1 })) }",
            );
        }
        let text = os_text::from_bytes(text);
        let (argument, script) = if !definitions.is_empty() {
            // Through `eval`, so that the text is read only once its aliases exist.
            (read_script.into(), Some([&definitions, &b"\neval "[..], &self.quote(&text)].concat()))
        } else if text.len() > LONGEST_ARGUMENT {
            (read_script.into(), Some(text.into_encoded_bytes()))
        } else {
            (text, None)
        };
        program.arguments.push(argument);
        Ok(script)
    }
}

fn locate(name: &str) -> Option<PathBuf> {
    let on = |path: Option<&OsStr>| find_program(name.as_ref(), path, Path::new(""));
    let found = on(std::env::var_os("PATH").as_deref()).or_else(|| on(None))?;
    std::path::absolute(found).ok().filter(|file| file.is_file())
}
