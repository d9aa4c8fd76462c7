//! Widening a rule to the other ways in which Windows and PowerShell spell a command.

use crate::platform::PROGRAM_ENDINGS;
use regex::escape;

/// Each cmdlet, with the names that PowerShell gives it from the start.
const ALIASES: [&str; 24] = [
    "Add-Content ac",
    "Clear-Content clc",
    "Copy-Item copy cp cpi",
    "Get-ChildItem dir gci ls",
    "Get-Content cat gc type",
    "Get-Item gi",
    "Get-Process gps ps",
    "Invoke-Command icm",
    "Invoke-Expression iex",
    "Invoke-Item ii",
    "Invoke-RestMethod irm",
    "Invoke-WebRequest curl iwr wget",
    "Move-Item mi move mv",
    "New-Item ni",
    "Remove-Item del erase rd ri rm rmdir",
    "Remove-ItemProperty rp",
    "Rename-Item ren rni",
    "Set-Content sc",
    "Set-ItemProperty sp",
    "Set-Location cd chdir sl",
    "Start-Process saps start",
    "Stop-Process kill spps",
    "Stop-Service spsv",
    "Write-Output echo write",
];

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
    let is_it = |name: &str| escape(name).eq_ignore_ascii_case(program);
    match ALIASES.iter().find(|names| names.split(' ').any(is_it)) {
        Some(names) => of_program(&names.replace(' ', "|")),
        None => of_program(program),
    }
}
