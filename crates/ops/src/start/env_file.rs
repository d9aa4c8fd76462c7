//! Reading a `.env` file as Compose, node's dotenv and python-dotenv do where they agree.
//!
//! Where they differ, a value stays as it is written or is refused. `${NAME}` is the exception, since
//! two of them expand it and nobody writes it to mean itself.

use super::environment::Variables;
use super::saved_file;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use xjob_common::spec::Ports;
use xjob_common::{Error, Result};
use xjob_sys::poll::Source;

/// It bounds the file, and all of its values together once they are expanded.
const LARGEST: usize = 1 << 20;

pub(super) struct EnvFile {
    path: PathBuf,
    text: String,
}

impl EnvFile {
    pub fn read(path: &Path, stdin: Option<Source>) -> Result<Self> {
        let bytes = saved_file::read(path, "environment file", LARGEST, stdin)?;
        let text =
            String::from_utf8(bytes).ok().filter(|text| !text.contains('\0')).ok_or_else(|| {
                Error::usage(format!("{}: it is not UTF-8 text; save it as that", path.display()))
            })?;
        Ok(Self { path: path.into(), text })
    }

    /// `${NAME}` gives one of the job's `ports` whatever the file sets, so that a URL follows it.
    pub fn variables(&self, ports: &Ports) -> Result<Variables> {
        // The message gives the line's number and not its text, which may be a secret.
        let refuse =
            |(line, problem)| Error::usage(format!("{}:{line}: {problem}", self.path.display()));
        let pairs = parse(&self.text, ports, &|name| std::env::var(name).ok()).map_err(refuse)?;
        Ok(pairs.into_iter().map(|(name, value)| (name.into(), value.into())).collect())
    }
}

type Problem = &'static str;
type Lookup<'a> = &'a dyn Fn(&str) -> Option<String>;

/// An error comes with the number of its line.
fn parse(
    text: &str,
    ports: &Ports,
    outer: Lookup,
) -> Result<Vec<(String, String)>, (usize, Problem)> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    let (mut latest, mut room, mut rest) = (HashMap::<&str, usize>::new(), LARGEST, text);
    loop {
        rest = rest.trim_start();
        if rest.is_empty() {
            return Ok(pairs);
        } else if rest.starts_with('#') {
            rest = split_line(rest).1;
            continue;
        }
        let before = &text[..text.len() - rest.len()];
        let fail = |problem| (before.matches('\n').count() + 1, problem);
        let lookup = |name: &str| {
            let in_file = || latest.get(name).map(|&at| pairs[at].1.clone());
            ports.get(name).map(u16::to_string).or_else(in_file).or_else(|| outer(name))
        };
        let (name, written) = assignment(rest).map_err(fail)?;
        let value;
        (value, rest) = read_value(written, &lookup, room).map_err(fail)?;
        room = room.saturating_sub(value.len());
        latest.insert(name, pairs.len());
        pairs.push((name.into(), value));
    }
}

fn split_line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The name, and all that follows its `=`.
fn assignment(text: &str) -> Result<(&str, &str), Problem> {
    const EXPECTED: Problem = "expected NAME=VALUE";
    let (before, _) = split_line(text).0.split_once('=').ok_or(EXPECTED)?;
    let (["export", name] | [name]) = before.split_whitespace().collect::<Vec<_>>()[..] else {
        return Err(EXPECTED);
    };
    let is_name = name.chars().all(|c| is_name_character(c) || ".-".contains(c));
    is_name.then(|| (name, &text[before.len() + 1..])).ok_or(EXPECTED)
}

/// The value, and the text after its last line.
fn read_value<'t>(
    text: &'t str,
    lookup: Lookup,
    room: usize,
) -> Result<(String, &'t str), Problem> {
    let trimmed = text.trim_start_matches([' ', '\t']);
    let Some(quote) = trimmed.chars().next().filter(|c| "'\"".contains(*c)) else {
        let (line, rest) = split_line(text);
        let comment = line.match_indices('#').find(|(at, _)| line[..*at].ends_with([' ', '\t']));
        let written = comment.map_or(line, |(at, _)| &line[..at]).trim();
        return Ok((expand(written, false, lookup, room)?, rest));
    };
    let mut is_escaped = false;
    let closes = |c: char| {
        let closes = c == quote && !is_escaped;
        is_escaped = c == '\\' && quote == '"' && !is_escaped;
        closes
    };
    let (written, after) = trimmed[1..].split_once(closes).ok_or("its quote is never closed")?;
    let (after, rest) = split_line(after);
    if !after.trim().is_empty() && !after.trim_start().starts_with('#') {
        return Err("text follows the closing quote; put the quotes around the whole value");
    }
    Ok((if quote == '"' { expand(written, true, lookup, room)? } else { written.into() }, rest))
}

fn expand(
    mut text: &str,
    has_escapes: bool,
    lookup: Lookup,
    room: usize,
) -> Result<String, Problem> {
    let mut value = String::new();
    while let Some(at) = text.find(['$', '\\']).filter(|_| value.len() <= room) {
        value.push_str(&text[..at]);
        let (mark, after) = text[at..].split_at(1);
        let (part, rest) = match (mark, after.chars().next()) {
            ("\\", Some('n')) if has_escapes => ("\n".into(), &after[1..]),
            ("\\", Some('r')) if has_escapes => ("\r".into(), &after[1..]),
            ("\\", Some(c @ ('"' | '\\' | '$'))) if has_escapes => (c.into(), &after[1..]),
            ("$", Some('$')) => ("$$".into(), &after[1..]),
            ("$", Some('{')) => substitute(&after[1..], lookup)?,
            ("$", _)
                if after
                    .split(|c| !is_name_character(c))
                    .next()
                    .is_some_and(|name| !name.is_empty() && lookup(name).is_some()) =>
            {
                return Err(
                    "$NAME names a variable; write ${NAME} for its value, or put the text in single quotes",
                );
            }
            _ => (mark.into(), after),
        };
        value.push_str(&part);
        text = rest;
    }
    value.push_str(text);
    (value.len() <= room).then_some(value).ok_or("the values come to more than 1 MiB; shorten them")
}

/// `text` follows a `${`. Returns the value, and what follows the `}`.
fn substitute<'t>(text: &'t str, lookup: Lookup) -> Result<(String, &'t str), Problem> {
    const EXPECTED: Problem =
        "expected ${NAME} or ${NAME:-default}; single quotes keep the text as it is";
    let (inside, rest) =
        text.split_once('}').filter(|(it, _)| !it.contains("${")).ok_or(EXPECTED)?;
    let (name, default) = inside.split_once(":-").map_or((inside, None), |(it, or)| (it, Some(or)));
    if name.is_empty() || !name.chars().all(is_name_character) {
        return Err(EXPECTED);
    }
    let value =
        lookup(name).filter(|it| default.is_none() || !it.is_empty()).or(default.map(Into::into));
    Ok((
        value.ok_or(
            "the variable in ${…} is not set; set it, or write ${NAME:-} for an empty value",
        )?,
        rest,
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn last_value(text: &str) -> Result<String, usize> {
        let outer = |name: &str| (name == "HOME").then(|| "/home/a".into());
        parse(text, &Ports::new(), &outer)
            .map(|mut pairs| pairs.pop().unwrap().1)
            .map_err(|(line, _)| line)
    }

    #[test]
    fn a_value_is_the_rest_of_its_line_or_what_its_quotes_hold() {
        for (text, value) in [
            (r#"A={"k": "it's"}"#, r#"{"k": "it's"}"#),
            ("export A = two  words # a note", "two  words"),
            (r"A=C:\new\dir", r"C:\new\dir"),
            ("A=a#b", "a#b"),
            ("A=#fff", "#fff"),
            ("A= # nothing", ""),
            ("A=", ""),
            ("A=a=b", "a=b"),
            ("A='x\n# y ${HOME}\\' # z", "x\n# y ${HOME}\\"),
            (r#"A="a\n\"b\" \d \${HOME}""#, "a\n\"b\" \\d ${HOME}"),
            ("A=pa$$HOME$1$x$", "pa$$HOME$1$x$"),
            ("B=b\nA=${B}${HOME}${C:-c}", "b/home/ac"),
        ] {
            assert_eq!(last_value(text).as_deref(), Ok(value), "{text}");
        }
    }

    #[test]
    fn what_the_other_readers_disagree_on_is_refused_with_its_line() {
        for bad in [
            "A",
            "A B=1",
            "=1",
            "A=\"x",
            "A='x'y",
            "A=$HOME/x",
            "A=${UNSET}",
            "A=${HOME",
            "A=${B:?x}",
        ] {
            assert_eq!(last_value(&format!("# {bad}\nB='\n'\n\n{bad}\n")), Err(5), "{bad}");
        }
    }

    #[test]
    fn values_that_double_are_refused_at_the_limit() {
        assert_eq!(last_value(&format!("A=x\n{}", "A=${A}${A}\n".repeat(60))), Err(21));
    }
}
