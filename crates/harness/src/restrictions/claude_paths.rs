//! The paths that a `Read(…)` or `Edit(…)` rule of Claude Code covers.

use crate::platform::{Platform, without_verbatim_prefix};
use regex::{Regex, escape};

/// The folders from which a rule may start.
pub struct Anchors<'a> {
    pub cwd: &'a str,
    pub project: &'a str,
    pub settings: Option<&'a str>,
    pub home: Option<&'a str>,
}

/// The rule is as in `.gitignore`. `//` is the root, `~/` the home folder, and `/` the project
/// or the settings' own folder. On Windows, `//c/` is a drive.
pub fn pattern(text: &str, anchors: &Anchors, platform: Platform) -> Option<Regex> {
    let is_windows = platform == Platform::Windows;
    let text = if is_windows { &with_drive(text) } else { text };
    let (roots, rest): (Vec<&str>, &str) = match text.split_once('/') {
        _ if text.starts_with("//") => (vec![""], &text[2..]),
        Some(("~", rest)) => (vec![anchors.home?], rest),
        Some(("", rest)) => ([anchors.project].into_iter().chain(anchors.settings).collect(), rest),
        _ => (vec![anchors.cwd, anchors.project], text.strip_prefix("./").unwrap_or(text)),
    };
    let root = |root: &str| {
        let root = without_verbatim_prefix(root).unwrap_or(root.into());
        let root = root.replace(platform.separators(), "/");
        // A path that begins with its drive has no slash before that.
        let slash = if is_windows && root.is_empty() { "/*" } else { "/" };
        escape(root.trim_end_matches('/')) + slash
    };
    let roots: Vec<String> = roots.into_iter().map(root).collect();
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
    let path = format!("(?:{}){any_depth}{glob}(?:/|$)", roots.join("|"));
    Regex::new(&match is_windows {
        true => format!(r"(?si)^(?:\\\\\?\\)?{}", path.replace('/', r"[/\\]")),
        false => format!("(?s)^{path}"),
    })
    .ok()
}

/// Turns `//c/a` and `C:\a` into `//c:/a`.
fn with_drive(text: &str) -> String {
    let text = text.replace('\\', "/");
    let rest = text.strip_prefix("//").unwrap_or(&text);
    let (first, below) = rest.split_once('/').unwrap_or((rest, ""));
    let letter = if rest == text { first.strip_suffix(':') } else { Some(first) };
    match letter.filter(|it| matches!(it.as_bytes(), [letter] if letter.is_ascii_alphabetic())) {
        Some(letter) => format!("//{letter}:/{below}"),
        None => text,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_for_files_is_read_as_in_gitignore() {
        let anchors = Anchors {
            cwd: "/nowhere",
            project: "/nowhere",
            settings: Some("/settings"),
            home: None,
        };
        for (rule, path, is_covered) in [
            ("./.env", "/nowhere/.env", true),
            ("./.env", "/nowhere/.ENV", false),
            ("./.env", "/nowhere/web/.env", false),
            (".env", "/nowhere/web/.env", true),
            ("*.p[e-f]m", "/nowhere/keys/a.pem", true),
            ("./keys/**", "/nowhere/keys/deep/a", true),
            ("/keys/**/a", "/nowhere/keys/a", true),
            ("//etc/*", "/etc/shadow", true),
            ("./keys", "/nowhere/keystore", false),
        ] {
            let pattern = pattern(rule, &anchors, Platform::Linux);
            assert_eq!(pattern.map(|it| it.is_match(path)), Some(is_covered), "{rule} {path}");
        }
    }

    #[test]
    fn on_windows_it_covers_each_spelling_of_a_path() {
        let (cwd, project, home) = (r"C:\app\web", r"\\?\C:\app", Some(r"C:\Users\Pat"));
        let anchors = Anchors { cwd, project, settings: None, home };
        for (rule, path, is_covered) in [
            ("./.env", r"C:\app\.env", true),
            ("./.env", r"\\?\c:\APP\web/.ENV", true),
            ("./.env", r"C:\app\docs\.env", false),
            ("*.pem", r"C:\app\keys\a.pem", true),
            ("./*.pem", r"C:\app\keys\a.pem", false),
            ("~/.ssh/**", r"C:\Users\Pat\.ssh\id", true),
            ("//c/**/.env", r"C:\other\.env", true),
            ("//c/**/.env", r"D:\other\.env", false),
            ("//d/**", r"D:\other", true),
            ("//**/.env", r"D:\other\.env", true),
            ("//host/share/*", r"\\host\share\a", true),
            (r"D:\keys\**", r"D:\keys\a", true),
            ("c/a", r"C:\a", false),
        ] {
            let pattern = pattern(rule, &anchors, Platform::Windows);
            assert_eq!(pattern.map(|it| it.is_match(path)), Some(is_covered), "{rule} {path}");
        }
    }
}
