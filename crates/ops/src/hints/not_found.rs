//! A command that was not found: the project's own copy, or the name that was probably meant.

use super::Case;
use std::path::{Path, PathBuf, is_separator};
use xjob_common::spelling;
use xjob_sys::files::{is_executable, program_files};
use xjob_text::clip;

/// Where package managers put a project's own programs.
const LOCAL_FOLDERS: [&str; 10] = [
    "",
    "node_modules/.bin",
    ".venv/bin",
    "venv/bin",
    ".venv/Scripts",
    "venv/Scripts",
    "vendor/bin",
    "bin",
    "target/release",
    "target/debug",
];
const OWN_TOOLS: [&str; 8] = ["xrun", "xbg", "xcheck", "xlog", "xstop", "xsend", "xgate", "xjob"];
const SHELL_WORDS: [&str; 6] = ["cd", "export", "source", ".", "set", "alias"];

pub fn command(case: &Case) -> Option<String> {
    let name = case.output.lines().rev().find_map(|line| missing_name(case, line))?;
    let shown = clip(name, 60);
    let is_argv = case.job.status().end().is_some_and(|end| end.launch_error.is_some());
    if is_argv && SHELL_WORDS.contains(&name) {
        let advice = super::misuse::lasts_only_in_a_terminal(name);
        return Some(format!(
            "`{name}` is shell syntax, so quote the whole command as one; {advice}"
        ));
    } else if is_argv && name.contains([' ', '=']) {
        return Some(format!(
            "`{shown}` is shell syntax, and several operands run without a shell; quote the whole command as one"
        ));
    }
    let file = Path::new(name).file_name()?.to_str()?;
    if case.job.spec.is_in_container() {
        return Some(match OWN_TOOLS.contains(&file) {
            true => "xjob's tools do not work inside its sandbox; call them from outside".into(),
            false => format!(
                "`{shown}` is not in its container; install it there, or give another --image"
            ),
        });
    }
    if let Some(local) = local_copy(case, file) {
        return Some(format!("the project has its own `{file}`; run it as {}", case.shown(&local)));
    }
    let (folders, place): (Vec<PathBuf>, _) = match name.rsplit_once(is_separator) {
        Some((folder, _)) => (vec![case.cwd().join(format!("{folder}/"))], "does not exist"),
        None => (std::env::split_paths(&std::env::var_os("PATH")?).collect(), "is not on PATH"),
    };
    Some(match near_name(file, &folders) {
        Some(near) => {
            let folder = name.strip_suffix(file).unwrap_or_default();
            format!("`{shown}` {place}; did you mean `{folder}{near}`?")
        }
        None if name.contains(is_separator) => {
            format!("`{shown}` {place}; check it from {}", case.cwd().display())
        }
        None => format!("`{shown}` {place}; install it, or give its path"),
    })
}

/// The name in a shell's complaint, such as `bash: line 1: NAME: command not found`.
fn missing_name<'l>(case: &Case, line: &'l str) -> Option<&'l str> {
    let has_shell_status = case.job.status().exit_status() == 127;
    let before = |ending: &str| line.strip_suffix(ending)?.rsplit(": ").next();
    let after = |start: &str| line.split_once(start).map(|(_, name)| name);
    let name = before(": command not found")
        .or_else(|| after("command not found: "))
        .or_else(|| after("Unknown command: ").filter(|_| line.starts_with("fish")))
        .or_else(|| Some(line.split_once("' is not recognized as ")?.0.rsplit_once('\'')?.1))
        .or_else(|| before(": not found").filter(|_| has_shell_status || line.contains("sh: ")))
        .or_else(|| before(": No such file or directory").filter(|_| has_shell_status))?;
    Some(name.trim_matches(['\'', '‘', '’'])).filter(|name| !name.is_empty())
}

fn local_copy(case: &Case, name: &str) -> Option<PathBuf> {
    let above =
        case.cwd().ancestors().skip(1).take_while(|above| above.starts_with(case.project()));
    let folders = std::iter::once(case.cwd()).chain(above);
    let places =
        folders.flat_map(|folder| LOCAL_FOLDERS.map(|local| folder.join(local).join(name)));
    places.flat_map(program_files).find(|place| is_executable(place))
}

fn near_name(name: &str, folders: &[PathBuf]) -> Option<String> {
    let entries = folders.iter().flat_map(std::fs::read_dir).flatten().flatten();
    let without_ending = |file: PathBuf| match cfg!(windows) {
        true => file.file_stem().filter(|_| is_executable(&file))?.to_str().map(String::from),
        false => file.file_name()?.to_str().map(String::from),
    };
    let mut names: Vec<String> = entries.filter_map(|entry| without_ending(entry.path())).collect();
    names.sort_unstable();
    names.retain(|other| other != name);
    // A slip of the fingers, or a missing version, is likelier than any other name as close.
    let letters = |word: &str| {
        let mut letters: Vec<char> = word.chars().collect();
        letters.sort_unstable();
        letters
    };
    let is_versioned =
        |other: &str| other.strip_prefix(name).is_some_and(|end| end.parse::<u8>().is_ok());
    let all = || names.iter().map(String::as_str);
    let likely = all().filter(|other| letters(other) == letters(name) || is_versioned(other));
    spelling::near(name, likely).or_else(|| spelling::near(name, all())).map(String::from)
}
