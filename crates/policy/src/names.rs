//! A program's name, apart from its folder, letter case and extension.

use crate::argument::Argument;
use crate::windows_paths::has_drive;

const SYSTEM_FOLDERS: [&str; 4] = ["/bin", "/usr/bin", "/sbin", "/usr/sbin"];
const EXTENSIONS: [&str; 5] = [".exe", ".cmd", ".bat", ".com", ".ps1"];

/// A program's name, unless it is given by a path that anyone could have put a file at.
pub fn system_name(program: &Argument) -> Option<&str> {
    match program.text.rsplit_once('/') {
        _ if !program.is_exact() || program.text.contains('\\') || has_drive(&program.text) => None,
        // On Windows, any user may make `\bin`.
        Some((folder, name)) => {
            (SYSTEM_FOLDERS.contains(&folder) && !cfg!(windows)).then_some(name)
        }
        None => Some(&program.text),
    }
}

/// The program without its folder, in lower case.
pub fn file_name(program: &str) -> String {
    let path = if has_drive(program) { &program[2..] } else { program };
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
}

/// The name under which the tables list a program: `git` for `C:\Git\Git.exe`.
pub fn plain_name(program: &str) -> String {
    without_extension(&file_name(program)).to_owned()
}

/// `name` is in lower case.
pub fn without_extension(name: &str) -> &str {
    EXTENSIONS.iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}
