//! Claude Code's rules: `Bash(git push *)`, and `Read(…)` and `Edit(…)`, which also apply to the
//! commands that name those files.

use super::{Restrictions, Written, is_settings, starting_with, texts_at, tool_and_text};
use regex::{Regex, escape};
use std::path::{Path, PathBuf};
use xjob_common::Project;
use xjob_policy::{Decision, Subject};
use xjob_sys::inspect;
use xjob_sys::tree::Process;

/// A hook or a server is started by the harness itself, or through a shell or a launcher.
const NEAREST_ANCESTORS: usize = 3;

pub(super) fn read(folders: &[PathBuf], cwd: &Path, all: &mut Restrictions) {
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
            add(all, Decision::Deny, rule, "--disallowedTools", cwd);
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
            texts_at(&settings, list).for_each(|rule| add(all, decision, rule, &place, cwd));
        }
    }
}

fn add(all: &mut Restrictions, decision: Decision, rule: &str, place: &str, cwd: &Path) {
    let (tool, text) = tool_and_text(rule);
    let subject = match (tool, text) {
        ("Bash", None | Some("*" | "")) => Some(Subject::Any),
        ("Bash", Some(text)) => commands(text),
        ("Read", Some(text)) => paths(text, place, cwd).map(Subject::Read),
        ("Edit", Some(text)) => paths(text, place, cwd).map(Subject::Write),
        _ => return,
    };
    all.add(decision, subject, Written { rule, words: text.unwrap_or_default(), place });
}

/// A `*` stands for any text. At the end, after a space or a colon, it may also stand for nothing.
fn commands(text: &str) -> Option<Subject> {
    let pattern = |text: &str| text.split('*').map(escape).collect::<Vec<_>>().join(".*");
    match text.strip_suffix(":*").or(text.strip_suffix(" *")) {
        Some(start) => starting_with(&pattern(start)),
        None => Regex::new(&format!("(?s)^{}$", pattern(text))).ok().map(Subject::Command),
    }
}

/// The pattern is as in `.gitignore`. `//` is the root, `~/` the home folder, and `/` the project
/// or the settings' own folder.
fn paths(text: &str, place: &str, cwd: &Path) -> Option<Regex> {
    let (project, settings_folder) = (Project::root_of(cwd).ok()?, Path::new(place).parent());
    let home = std::env::home_dir();
    let (roots, rest): (Vec<&Path>, &str) = match text.split_once('/') {
        _ if text.starts_with("//") => (vec![Path::new("")], &text[2..]),
        Some(("~", rest)) => (vec![home.as_deref()?], rest),
        Some(("", rest)) => ([project].into_iter().chain(settings_folder).collect(), rest),
        _ => (vec![cwd, project], text.strip_prefix("./").unwrap_or(text)),
    };
    let roots: Vec<String> =
        roots.iter().map(|root| escape(root.to_string_lossy().trim_end_matches('/'))).collect();
    let rest = rest.trim_end_matches("/**").trim_end_matches('/');
    let any_depth = if text.trim_end_matches('/').contains('/') { "" } else { "(?:.*/)?" };
    let glob = escape(rest)
        .replace(r"\*\*/", "(?:.*/)?")
        .replace(r"\*\*", ".*")
        .replace(r"\*", "[^/]*")
        .replace(r"\?", "[^/]")
        .replace(r"\[!", "[^")
        .replace(r"\[", "[")
        .replace(r"\]", "]")
        .replace(r"\-", "-");
    Regex::new(&format!("(?s)^(?:{})/{any_depth}{glob}(?:/|$)", roots.join("|"))).ok()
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
            let Some(Subject::Command(pattern)) = commands(rule) else { panic!("{rule}") };
            assert_eq!(pattern.is_match(command), is_covered, "{rule} {command}");
        }
    }

    #[test]
    fn a_rule_for_files_is_read_as_in_gitignore() {
        for (rule, path, is_covered) in [
            ("./.env", "/nowhere/.env", true),
            ("./.env", "/nowhere/web/.env", false),
            (".env", "/nowhere/web/.env", true),
            ("*.p[e-f]m", "/nowhere/keys/a.pem", true),
            ("./keys/**", "/nowhere/keys/deep/a", true),
            ("/keys/**/a", "/nowhere/keys/a", true),
            ("//etc/*", "/etc/shadow", true),
            ("./keys", "/nowhere/keystore", false),
        ] {
            let pattern = paths(rule, "/settings/settings.json", Path::new("/nowhere"));
            assert_eq!(pattern.map(|it| it.is_match(path)), Some(is_covered), "{rule} {path}");
        }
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
