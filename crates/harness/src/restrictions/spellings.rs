//! Widening a rule to the other ways in which Windows and PowerShell spell a command.

use crate::platform::PROGRAM_ENDINGS;
use regex::escape;
use xjob_policy::names_of_cmdlet;

/// `program` is the pattern for a command's first word. The result also takes it with a folder or
/// an ending, and in any letter case.
pub fn of_program(program: &str) -> String {
    let endings = PROGRAM_ENDINGS.join("|");
    let bare = program.to_ascii_lowercase();
    let program =
        bare.strip_suffix(r"\.exe").and_then(|it| program.get(..it.len())).unwrap_or(program);
    format!(r"(?:[^ ]*[/\\])?(?i:(?:{program})(?:\.(?:{endings}))?)")
}

/// The same, and also its aliases.
pub fn of_cmdlet(program: &str) -> String {
    match names_of_cmdlet(&program.replace('\\', "").to_ascii_lowercase()) {
        Some(names) => of_program(&names.map(escape).collect::<Vec<_>>().join("|")),
        None => of_program(program),
    }
}
