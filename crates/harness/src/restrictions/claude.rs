//! Claude Code's rules: `Bash(git push *)` and `PowerShell(…)`, and `Read(…)` and `Edit(…)`, which
//! also apply to the commands that name those files.

use super::claude_paths::{self, Anchors};
use super::{
    Restrictions, Written, is_settings, program_and_rest, spellings, starting_with, texts_at,
    tool_and_text,
};
use crate::platform::Platform;
use crate::shell::Shell;
use regex::{Regex, escape};
use std::path::{Path, PathBuf};
use xjob_common::Project;
use xjob_policy::{Decision, Subject};
use xjob_sys::inspect;
use xjob_sys::tree::Process;

/// A hook or a server is started by the harness itself, or through a shell or a launcher.
const NEAREST_ANCESTORS: usize = 3;

/// `shells` are those whose tools the command comes through, or stands in for.
pub(super) fn read(folders: &[PathBuf], cwd: &Path, shells: &[Shell], all: &mut Restrictions) {
    let mut files = Vec::new();
    for folder in folders {
        files.extend(all.files(folder, is_settings));
        files.extend(all.files(&folder.join("managed-settings.d"), |name| name.ends_with(".json")));
    }
    for harness in Process::ancestors().take(NEAREST_ANCESTORS) {
        let words: Vec<String> = inspect::arguments(harness.pid)
            .iter()
            .map(|word| word.to_string_lossy().into())
            .collect();
        let denied = values_of(&words, &["--disallowedTools", "--disallowed-tools"]);
        for rule in denied.into_iter().flat_map(listed) {
            add(all, Decision::Deny, rule, "--disallowedTools", cwd, shells);
        }
        match values_of(&words, &["--settings"]).first() {
            Some(text) if text.trim_start().starts_with('{') => {
                files.push(("--settings".into(), (*text).into()))
            }
            Some(path) => files.extend(all.file(Path::new(path))),
            None => {}
        }
    }
    for (place, text) in files {
        let settings = all.json(&place, &text);
        for (list, decision) in
            [("/permissions/deny", Decision::Deny), ("/permissions/ask", Decision::Ask)]
        {
            texts_at(&settings, list)
                .for_each(|rule| add(all, decision, rule, &place, cwd, shells));
        }
    }
}

fn add(
    all: &mut Restrictions,
    decision: Decision,
    rule: &str,
    place: &str,
    cwd: &Path,
    shells: &[Shell],
) {
    let (tool, text) = tool_and_text(rule);
    let has_powershell = shells.contains(&Shell::PowerShell);
    let subject = match (tool, text) {
        // A user may forbid one shell only to have the agent use the other.
        ("Bash", None | Some("*" | "")) if !shells.contains(&Shell::Bash) => return,
        ("PowerShell", None | Some("*" | "")) if !has_powershell => return,
        ("Bash" | "PowerShell", None | Some("*" | "")) => Some(Subject::Any),
        ("Bash", Some(text)) => commands(text, |program, rest| all.program(program) + rest),
        // On Windows, xrun may give PowerShell a command that came from bash.
        ("PowerShell", Some(text)) if has_powershell || all.platform == Platform::Windows => {
            commands(text, |program, rest| format!("{}(?i:{rest})", spellings::of_cmdlet(program)))
        }
        ("Read", Some(text)) => paths(text, place, cwd, all.platform).map(Subject::Read),
        ("Edit", Some(text)) => paths(text, place, cwd, all.platform).map(Subject::Write),
        _ => return,
    };
    all.add(decision, subject, Written { rule, words: text.unwrap_or_default(), place });
}

/// A `*` stands for any text. At the end, after a space or a colon, it may also stand for nothing.
/// `joined` makes one pattern of those for the first word and for the rest.
fn commands(text: &str, joined: impl Fn(&str, &str) -> String) -> Option<Subject> {
    let pattern = |text: &str| {
        let whole = text.split('*').map(escape).collect::<Vec<_>>().join(".*");
        let (program, rest) = program_and_rest(&whole);
        joined(program, rest)
    };
    match text.strip_suffix(":*").or(text.strip_suffix(" *")) {
        Some(start) => starting_with(&pattern(start)),
        None => Regex::new(&format!("(?s)^{}$", pattern(text))).ok().map(Subject::Command),
    }
}

fn paths(text: &str, place: &str, cwd: &Path, platform: Platform) -> Option<Regex> {
    let home = xjob_sys::user::home().map(|home| home.to_string_lossy().into_owned());
    let anchors = Anchors {
        cwd: &cwd.to_string_lossy(),
        project: &Project::root_of(cwd).ok()?.to_string_lossy(),
        settings: Path::new(place).parent().and_then(Path::to_str),
        home: home.as_deref(),
    };
    claude_paths::pattern(text, &anchors, platform)
}

/// The values of an option that takes every word up to the next option.
fn values_of<'w>(words: &'w [String], names: &[&str]) -> Vec<&'w str> {
    let (mut values, mut is_taking) = (Vec::new(), false);
    for word in words {
        if word.starts_with('-') {
            let (name, value) = word.split_once('=').map_or((&**word, None), |(a, b)| (a, Some(b)));
            is_taking = names.contains(&name);
            values.extend(value.filter(|_| is_taking));
        } else if is_taking {
            values.push(word);
        }
    }
    values
}

/// One word may hold several rules, parted by commas or spaces outside their parentheses.
fn listed(word: &str) -> Vec<&str> {
    let mut depth = 0usize;
    let parts_rules = |c: char| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        depth == 0 && (c == ',' || c == ' ')
    };
    word.split(parts_rules).filter(|rule| !rule.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn covers(rule: &str, command: &str, shell: Shell, platform: Platform) -> bool {
        let mut all = Restrictions::none(platform);
        add(&mut all, Decision::Deny, rule, "settings.json", Path::new("."), &[shell]);
        all.rules.iter().any(|rule| match &rule.subject {
            Subject::Command(pattern) => pattern.is_match(command),
            _ => rule.decision == Decision::Deny,
        })
    }

    #[test]
    fn a_rule_for_commands_goes_by_whole_words() {
        for (rule, command, is_covered) in [
            ("cat:*", "cat", true),
            ("cat:*", "cat a b", true),
            ("cat:*", "catalog", false),
            ("git push *", "git push origin", true),
            ("git * main", "git push origin main", true),
            ("ls*", "lsof", true),
            ("npm run build", "npm run build -- -w", false),
            ("a.b", "axb", false),
        ] {
            let rule = format!("Bash({rule})");
            assert_eq!(
                covers(&rule, command, Shell::Bash, Platform::Linux),
                is_covered,
                "{rule} {command}"
            );
        }
    }

    #[test]
    fn a_rule_for_powershell_covers_aliases_and_any_letter_case() {
        for (rule, command, is_covered) in [
            ("PowerShell(Remove-Item *)", "remove-item a", true),
            ("PowerShell(Remove-Item *)", "DEL a", true),
            ("PowerShell(rm * -Recurse)", "Remove-Item a -recurse", true),
            ("PowerShell(Remove-Item *)", "Remove-ItemProperty a", false),
            ("PowerShell(git push:*)", "git.exe push", true),
            ("Bash(git push:*)", "git.exe push", true),
        ] {
            assert_eq!(
                covers(rule, command, Shell::PowerShell, Platform::Windows),
                is_covered,
                "{rule} {command}"
            );
        }
    }

    #[test]
    fn a_rule_against_one_shell_leaves_the_other() {
        assert!(covers("PowerShell", "ls", Shell::PowerShell, Platform::Windows));
        assert!(!covers("PowerShell", "ls", Shell::Bash, Platform::Windows));
        assert!(!covers("Bash", "ls", Shell::PowerShell, Platform::Windows));
        assert!(covers("PowerShell(rm *)", "rm a", Shell::Bash, Platform::Windows));
        assert!(!covers("PowerShell(rm *)", "rm a", Shell::Bash, Platform::Linux));
    }

    #[test]
    fn rules_are_found_among_the_harnesss_arguments() {
        let words = [
            "claude",
            "--disallowedTools",
            "Edit,Bash(git push *) Read",
            "-p",
            "go",
            "--disallowed-tools=Bash",
        ];
        let words = words.map(String::from);
        let values = values_of(&words, &["--disallowedTools", "--disallowed-tools"]);
        let rules: Vec<&str> = values.into_iter().flat_map(listed).collect();
        assert_eq!(rules, ["Edit", "Bash(git push *)", "Read", "Bash"]);
    }
}
