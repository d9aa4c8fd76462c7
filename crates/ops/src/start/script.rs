//! `--script FILE`: running a file as its `#!` line says, while the policy still reads its text.

use super::command::LONGEST_TEXT;
use super::saved_file;
use crate::shell::{Dialect, Shell};
use std::path::Path;
use xjob_common::recipe::{CommandText, Recipe};
use xjob_common::word::Word;
use xjob_common::{Error, Result};
use xjob_sys::os_text;
use xjob_sys::poll::Source;

const SHELLS: [&str; 7] = ["sh", "bash", "dash", "ash", "ksh", "zsh", "fish"];

/// Makes the file, or `stdin` for `-`, the recipe's command. `--shell` overrules its `#!` line.
pub fn read_script(
    recipe: &mut Recipe,
    path: &Path,
    arguments: Vec<Word>,
    stdin: Source,
) -> Result<()> {
    let text = saved_file::read(path, "script", LONGEST_TEXT, Some(stdin))?;
    let is_file = path != "-" && !path.starts_with("/dev") && path.is_file();
    // The job may run in another folder, and a program may take a leading `-` for an option.
    let must_be_absolute = recipe.cwd.is_some()
        || recipe.term.is_some()
        || path.as_os_str().as_encoded_bytes().starts_with(b"-");
    let name: Word =
        if is_file && must_be_absolute { std::path::absolute(path)?.into() } else { path.into() };
    if cfg!(windows)
        && is_file
        && recipe.shell.is_none()
        && has_ending(path, &["ps1", "cmd", "bat"])
    {
        // Here a file's ending says what runs it.
        let file = std::path::absolute(path)?.into();
        recipe.command = CommandText::Argv([file].into_iter().chain(arguments).collect());
        return Ok(());
    }
    let line = first_line(&text).filter(|_| recipe.shell.is_none());
    match line.as_ref().map(|line| (line, shell_of(line))) {
        // A terminal's own shell cannot take another's options.
        Some((line, shell)) if is_file && (shell.is_none() || recipe.term.is_some()) => {
            let (program, argument) = line.split_once([' ', '\t']).unwrap_or((line, ""));
            let own = [program, argument.trim()].into_iter().filter(|word| !word.is_empty());
            recipe.command =
                CommandText::Argv(own.map(Word::from).chain([name]).chain(arguments).collect());
            return Ok(());
        }
        Some((_, Some((shell, options)))) if recipe.term.is_none() => {
            // Windows has the shell, but not at that path.
            let name = shell.rsplit('/').next().filter(|_| cfg!(windows)).map(String::from);
            (recipe.shell, recipe.shell_options) = (name.or(Some(shell)), options);
        }
        Some(_) => {
            return Err(Error::usage(
                "the script's #! line needs a file to run; save the script and give its path, or give --shell",
            ));
        }
        None => {}
    }
    let is_of_windows = |shell: &String| Shell::at(shell.into()).dialect.is_of_windows();
    let has_no_name = recipe.shell.as_ref().map_or(cfg!(windows), is_of_windows);
    recipe.is_script_file = is_file && recipe.term.is_none() && !has_no_name;
    let name = (recipe.is_script_file || !arguments.is_empty()).then_some(name);
    let (text, parameters) =
        (os_text::from_bytes(text).into(), name.into_iter().chain(arguments).collect());
    recipe.command = CommandText::Shell { text, parameters };
    Ok(())
}

pub(super) fn has_ending(file: &Path, endings: &[&str]) -> bool {
    file.extension().is_some_and(|own| endings.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// zsh and fish tell a script its path in these ways only if they read the file themselves.
pub(super) fn asks_for_its_file(dialect: Dialect, text: &str) -> bool {
    match dialect {
        Dialect::Zsh => text.contains("${(%)"),
        Dialect::Fish => text.contains("(status "),
        Dialect::Bash | Dialect::Posix | Dialect::PowerShell | Dialect::Cmd => false,
    }
}

/// Whether the shell may read the script's own file. It may if that holds just the text that was
/// judged, which one saved with CRLF or a byte order mark does not.
pub(super) fn is_on_disk(recipe: &Recipe, cwd: &Path) -> bool {
    let CommandText::Shell { text, parameters } = &recipe.command else { return false };
    let holds_text = |file: &Word| {
        std::fs::read(cwd.join(file.as_path())).is_ok_and(|saved| saved == text.as_encoded_bytes())
    };
    recipe.is_script_file && parameters.first().is_some_and(holds_text)
}

/// What follows the `#!`.
fn first_line(text: &[u8]) -> Option<String> {
    let line = text.strip_prefix(b"#!")?.split(|&byte| byte == b'\n').next()?;
    Some(String::from_utf8_lossy(line).trim().to_owned()).filter(|line| !line.is_empty())
}

/// The shell and its options, if the line does no more than run a shell on the file.
fn shell_of(line: &str) -> Option<(String, Vec<String>)> {
    let words: Vec<&str> = line.split_whitespace().collect();
    let (["/usr/bin/env" | "/bin/env", "-S", shell, rest @ ..]
    | ["/usr/bin/env" | "/bin/env", shell, rest @ ..]
    | [shell, rest @ ..]) = &words[..]
    else {
        return None;
    };
    let (mut options, mut takes_name) = (Vec::new(), false);
    for &word in rest.iter().filter(|word| !["-", "--"].contains(word)) {
        let letters = if takes_name { word } else { word.strip_prefix('-')? };
        let is_plain = |c: char| c.is_ascii_alphabetic() && (takes_name || !"cis".contains(c));
        letters.chars().all(is_plain).then(|| options.push(word.to_owned()))?;
        takes_name = !takes_name && word.ends_with('o');
    }
    let is_shell = SHELLS.contains(&shell.rsplit('/').next()?);
    (is_shell && !takes_name).then(|| ((*shell).to_owned(), options))
}

#[cfg(test)]
mod tests {
    use super::shell_of;

    #[test]
    fn a_line_names_a_shell_only_if_nothing_else_on_it_can_run() {
        let words =
            |line| shell_of(line).map(|(shell, options)| format!("{shell}:{}", options.join(",")));
        assert_eq!(words("/bin/sh -").as_deref(), Some("/bin/sh:"));
        assert_eq!(
            words("/usr/bin/env -S bash -euo pipefail").as_deref(),
            Some("bash:-euo,pipefail")
        );
        for line in [
            "/usr/bin/env python3",
            "/bin/bash -c",
            "/bin/bash --rcfile x",
            "/bin/sh other",
            "/usr/bin/env A=1 sh",
        ] {
            assert_eq!(words(line), None, "{line}");
        }
    }
}
