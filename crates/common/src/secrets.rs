//! Which variables are secrets.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use xjob_sys::inspect;
use xjob_sys::os_text::is_same_variable;
use xjob_sys::tree::Process;
use xjob_text::Secrets;

const SHORTEST_VALUE: usize = 8;
/// This keeps the work linear in text that is nothing but `A=A=A=`.
const LONGEST_ASSIGNED: usize = 4096;

/// The variables that the user has named as secrets, beyond those that their names give away.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct SecretNames(Vec<String>);

impl SecretNames {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        Self(names.into_iter().collect())
    }

    pub fn include(&mut self, others: Self) {
        self.0.extend(others.0);
        self.0.sort_unstable();
        self.0.dedup();
    }

    pub fn is_secret(&self, name: &OsStr, value: &OsStr) -> bool {
        let bytes = value.as_encoded_bytes();
        self.0.iter().any(|named| is_same_variable(name, named.as_ref()))
            || suggests_secret(&name.as_encoded_bytes().to_ascii_uppercase())
                && value.to_string_lossy().chars().count() >= SHORTEST_VALUE
                && !bytes.iter().all(u8::is_ascii_lowercase)
                && !is_path(value)
    }

    pub fn values_in(&self, variables: impl IntoIterator<Item = (OsString, OsString)>) -> Secrets {
        let mut secrets = Secrets::default();
        for (name, value) in variables {
            if self.is_secret(&name, &value) {
                secrets.add(value.as_encoded_bytes());
            }
        }
        secrets
    }

    /// The caller's own secrets, those among `variables`, and those that `command` assigns.
    pub fn of_call(&self, variables: &[(OsString, OsString)], command: &str) -> Secrets {
        let given = std::env::vars_os().chain(variables.iter().cloned());
        self.values_in(given.chain(assignments(command)))
    }
}

/// A process's command line, without the `known` secrets or those of its own environment.
pub fn masked_command(process: &Process, known: &Secrets) -> String {
    let (command, own) = (process.command(), inspect::environment(process.pid).unwrap_or_default());
    let mut secrets = SecretNames::default().of_call(&own, &command);
    secrets.include(known);
    secrets.mask(&command)
}

fn suggests_secret(name: &[u8]) -> bool {
    let has = |word: &&str| name.windows(word.len()).any(|part| part == word.as_bytes());
    name.ends_with(b"_KEY") || ["TOKEN", "SECRET", "PASSWORD"].iter().any(has)
}

fn is_path(value: &OsStr) -> bool {
    let (text, path) = (value.to_string_lossy(), Path::new(value));
    // One key in 64 begins with a slash when it is written in base64.
    let is_base64 = text.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c))
        && text.contains(char::is_uppercase);
    let top = path.ancestors().filter(|above| above.parent().is_some()).last();
    ["~/", "./", "../"].iter().any(|start| text.starts_with(start))
        || text.starts_with('/') && !is_base64
        || cfg!(windows) && path.is_absolute()
        || text.contains(['/', '.']) && top.is_some_and(Path::exists)
}

/// The `NAME=VALUE` words in shell text, at any depth of quoting, whose values are written out.
/// Only upper-case names count, since `tokenizer=NAME` is as likely an option as a variable.
/// PowerShell's `$env:Name = VALUE` is always a variable.
pub fn assignments(text: &str) -> impl Iterator<Item = (OsString, OsString)> {
    let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    text.match_indices('=').filter_map(move |(at, _)| {
        let (start, rest) = (&text[..at], &text[at + 1..]);
        let plain = || (&start[start.trim_end_matches(is_in_name).len()..], rest);
        let (name, rest) =
            powershell_variable(start).map_or_else(plain, |it| (it, rest.trim_start()));
        (!name.is_empty()).then_some(())?;
        // The quote may be around the value, or around the whole word.
        let opener = rest.strip_prefix(['\'', '"']).map(|inside| (rest.chars().next(), inside));
        let (quote, rest) = opener.unwrap_or((None, rest));
        let ends =
            |c: char| quote.map_or(c.is_whitespace() || "'\";&|<>)".contains(c), |it| c == it);
        let value = rest[..rest.floor_char_boundary(LONGEST_ASSIGNED)].split(ends).next()?;
        (quote == Some('\'') || !value.contains(['$', '`'])).then(|| (name.into(), value.into()))
    })
}

/// The name in the `$env:NAME` with which the text ends.
fn powershell_variable(text: &str) -> Option<&str> {
    let text = text.trim_end_matches([' ', '\t', '}']);
    let before = text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let (sign, drive) = before.split_at_checked(before.len().checked_sub("env:".len())?)?;
    (drive.eq_ignore_ascii_case("env:") && sign.trim_end_matches('{').ends_with('$'))
        .then(|| &text[before.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_known_by_its_name_and_its_value() {
        let names = SecretNames(vec!["PIN".into()]);
        for (name, value, is_secret) in [
            ("DEPLOY_TOKEN", "made-up-5521", true),
            ("SECRET_SALT", "12345678", true),
            ("db_password", "Password", true),
            ("MAPS_KEY", "/MadeUp+Key/In/Base64", true),
            ("PIN", "4417", true),
            ("KEYBOARD", "made-up-5521", false),
            ("DEPLOY_TOKEN", "short-7", false),
            ("DB_PASSWORD", "postgres", false),
            ("TOKEN_FILE", "/nowhere/token", false),
            ("SSH_KEY", "~/.ssh/id_ed25519", false),
            ("SIGNING_KEY", "/usr/Signing", false),
            ("SECRET_FILE", "src/lib.rs", false),
        ] {
            assert_eq!(names.is_secret(name.as_ref(), value.as_ref()), is_secret, "{name}={value}");
        }
    }

    #[test]
    fn assignments_are_found_in_shell_text() {
        let text = r#"A=1 B='x $y' sh -c "C=2; D=$E" --flag=3 F="p q"|G="#;
        let found: Vec<String> = assignments(text)
            .map(|(name, value)| format!("{}:{}", name.display(), value.display()))
            .collect();
        assert_eq!(found, ["A:1", "B:x $y", "C:2", "F:p q", "G:"]);
        let text = r#"$env:Api_Token = 'a b'; ${Env:B}="c"; $c = 'd'; $env:D = $c"#;
        let expected = [("Api_Token".into(), "a b".into()), ("B".into(), "c".into())];
        assert_eq!(Vec::from_iter(assignments(text)), expected);
    }
}
