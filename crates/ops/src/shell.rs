//! Finding a shell, and giving it text to run with none of the user's start-up files.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use xjob_common::units::Size;
use xjob_common::word::Word;
use xjob_common::{Error, Result};
use xjob_policy::Quoting;
use xjob_supervisor::{Program, find_program};
use xjob_sys::os_text;

/// Linux refuses a single argument of 128 KiB, and Windows's cmd a line of 8 KiB.
pub(crate) const LONGEST_ARGUMENT: usize = if cfg!(windows) { 7 << 10 } else { 100 << 10 };

/// PowerShell would turn a program's every failing status into 1. Windows PowerShell would also
/// take a program that wrote to a redirected stderr for one that failed. `exit` would discard the
/// objects that are held back to size a table.
const POWERSHELL_STATUS: &str = "if (-not $?) { $host.SetShouldExit($(
    if (Get-Variable LASTEXITCODE -ValueOnly -ErrorAction Ignore) { $LASTEXITCODE }
    elseif (-not $Error) { 1 }
    elseif ($Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { 0 }
    elseif ($Error[0].FullyQualifiedErrorId -eq 'CommandNotFoundException') { 127 }
    else { 1 })) }";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Bash,
    Zsh,
    Fish,
    PowerShell,
    Cmd,
    Posix,
}

impl Dialect {
    pub fn is_of_windows(self) -> bool {
        matches!(self, Self::PowerShell | Self::Cmd)
    }
}

#[derive(Clone)]
pub(crate) struct Shell {
    pub path: PathBuf,
    pub dialect: Dialect,
    /// It runs on a terminal, where its prompts can be answered.
    pub may_prompt: bool,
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
            None if cfg!(windows) => {
                return Self::find(Some("pwsh")).or_else(|_| Self::find(Some("powershell")));
            }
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
        let file = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let dialect = match file.split(['-', '.']).next() {
            Some("bash") => Dialect::Bash,
            Some("zsh") => Dialect::Zsh,
            Some("fish") => Dialect::Fish,
            Some("pwsh" | "powershell") => Dialect::PowerShell,
            Some("cmd") => Dialect::Cmd,
            _ => Dialect::Posix,
        };
        Self { path, dialect, may_prompt: false }
    }

    fn quoting(&self) -> Quoting {
        match self.dialect {
            Dialect::Zsh => Quoting::Zsh,
            Dialect::Fish => Quoting::Fish,
            Dialect::PowerShell => Quoting::PowerShell,
            Dialect::Bash | Dialect::Cmd | Dialect::Posix => Quoting::Posix,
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
                if self.may_prompt { &["-NoProfile"] } else { &["-NoProfile", "-NonInteractive"] },
                &["-Command"],
                r#"& ([scriptblock]::Create([IO.File]::ReadAllText("$env:XJOB_DIR/script")))"#,
            ),
            // It would read a file by other rules than its text, so it is given none.
            Dialect::Cmd => (&["/d"], &["/s", "/c"], ""),
        }
    }

    /// The program and arguments that run a short helper command, which `option` gave.
    pub fn words_for(&self, text: &str, option: &str) -> Result<Vec<String>> {
        if text.len() > LONGEST_ARGUMENT || text.contains('\0') || text.trim().is_empty() {
            let limit = Size(LONGEST_ARGUMENT as u64);
            return Err(Error::usage(format!("{option} takes a command of at most {limit}")));
        }
        self.refuse_for_cmd(text.as_bytes(), &[])?;
        let ((without_profile, run, _), path) = (self.manners(), self.path.to_string_lossy());
        Ok([&[&*path], without_profile, run, &[text]]
            .concat()
            .into_iter()
            .map(String::from)
            .collect())
    }

    /// Whether text of this length cannot be an argument. Git's bash splits its command line by
    /// rules of its own, which drop backslashes.
    pub(crate) fn reads_from_file(&self, length: usize) -> bool {
        length > LONGEST_ARGUMENT || cfg!(windows) && !self.dialect.is_of_windows()
    }

    /// cmd would silently drop all but the first line, and read the parameters as more text.
    fn refuse_for_cmd(&self, text: &[u8], parameters: &[Word]) -> Result<()> {
        let is_one_line = !text.trim_ascii_end().contains(&b'\n') && text.len() <= LONGEST_ARGUMENT;
        match self.dialect != Dialect::Cmd || is_one_line && parameters.is_empty() {
            true => Ok(()),
            false => Err(Error::usage(
                "cmd takes one line of at most 7 KiB, with no parameters; save more as a .cmd file, and run that",
            )),
        }
    }

    /// `parameters` are the text's `$0` and its arguments. `definitions` are read before the text.
    /// With no text, the first parameter names a file to run. Returns what must be stored as the job's script.
    pub(crate) fn invoke(
        &self,
        program: &mut Program,
        definitions: Vec<u8>,
        text: Option<Vec<u8>>,
        options: &[String],
        mut parameters: &[Word],
    ) -> Result<Option<Vec<u8>>> {
        let (without_profile, run, read_script) = self.manners();
        if let (Some(option), Dialect::Fish | Dialect::PowerShell | Dialect::Cmd) =
            (options.last(), self.dialect)
        {
            let shell = self.path.display();
            return Err(Error::usage(format!("{shell} has no {option}; use bash or zsh for that")));
        }
        let words = |words: &[&str]| words.iter().map(OsString::from).collect::<Vec<_>>();
        program.name = self.path.clone().into();
        program.arguments =
            [words(without_profile), options.iter().map(Into::into).collect()].concat();
        let Some(mut text) = text else {
            program.arguments.extend(parameters.iter().map(|word| word.0.clone()));
            return Ok(None);
        };
        self.refuse_for_cmd(&text, parameters)?;
        program.arguments.extend(words(run));
        let mut feed = "";
        if self.dialect == Dialect::PowerShell {
            // It reads stdin only if its own text names `$input`, and a block gets none unless it is fed.
            if names_input(&String::from_utf8_lossy(&text)) {
                feed = "$input | ";
            }
            text.extend(["\n\n", POWERSHELL_STATUS].concat().bytes());
            // It would read any later argument as more text.
            if let [_name, arguments @ ..] = std::mem::take(&mut parameters) {
                let quoted: Vec<Vec<u8>> = arguments.iter().map(|word| self.quote(word)).collect();
                text =
                    [feed.as_bytes(), b"& {\n", &text[..], b"\n} ", &quoted.join(&b' ')].concat();
            }
        }
        let text = os_text::from_bytes(text);
        let (argument, script) = if !definitions.is_empty() {
            // Through `eval`, so that the text is read only once its aliases exist.
            (read_script.into(), Some([&definitions, &b"\neval "[..], &self.quote(&text)].concat()))
        } else if self.reads_from_file(text.len()) {
            ([feed, read_script].concat().into(), Some(text.into_encoded_bytes()))
        } else {
            (text, None)
        };
        program.arguments.push(argument);
        program.arguments.extend(parameters.iter().map(|word| word.0.clone()));
        Ok(script)
    }
}

/// `$inputFile` is another variable, and feeding its text would take stdin from its programs.
fn names_input(text: &str) -> bool {
    let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
    text.to_ascii_lowercase().split("$input").skip(1).any(|rest| !goes_on(rest))
}

fn locate(name: &str) -> Option<PathBuf> {
    let on = |path: Option<&OsStr>| find_program(name.as_ref(), path, Path::new(""));
    let path = if cfg!(windows) { windows_path() } else { std::env::var_os("PATH") };
    let found = on(path.as_deref()).or_else(|| on(None))?;
    std::path::absolute(found).ok().filter(|file| file.is_file())
}

/// Where to look for a shell. Windows's own `bash` only leads into WSL, so Git's comes first.
fn windows_path() -> Option<OsString> {
    let own = std::env::var_os("PATH").unwrap_or_default();
    let git = find_program("git".as_ref(), Some(&own), Path::new(""));
    let of_git =
        git.iter().flat_map(|git| git.ancestors().skip(2).take(2)).map(|top| top.join("bin"));
    let of_git = of_git.filter(|folder| folder.join("bash.exe").is_file());
    let system = std::env::var_os("SystemRoot").map(|root| Path::new(&root).join("System32"));
    let built_in = system.into_iter().flat_map(|it| [it.join(r"WindowsPowerShell\v1.0"), it]);
    std::env::join_paths(of_git.chain(std::env::split_paths(&own)).chain(built_in)).ok()
}
