//! PowerShell's statements.
//!
//! These are understood: commands and their redirects, joined by `|`, `&&`, `||`, `;` or a line end;
//! a string, a variable or `(…).Property` at the start of a pipeline; `$env:NAME = 'value'`; and `exit`.
//! An expression becomes a command without words, whose input is its value.

mod filter;
mod words;

use super::reader::{Reader, is_name_character};
use super::{Access, Simple, Word};
use crate::quoting::POWERSHELL_KEYWORDS;
use words::{argument, ends_word, is_quote, string, value, variable};

/// They decide how errors and progress are shown, and never what a command does.
const PREFERENCES: [&str; 2] = ["erroractionpreference", "progresspreference"];

pub fn whole(reader: &mut Reader) {
    statements(reader, None);
}

fn statements(reader: &mut Reader, closer: Option<char>) {
    loop {
        skip_lines(reader);
        let start = reader.at;
        match reader.peek() {
            None if closer.is_some() => return reader.doubt("a bracket that is not closed"),
            next if next == closer => return reader.at += usize::from(next.is_some()),
            Some(';') => {}
            _ if assignment(reader) || exit(reader) => expect_end(reader),
            _ => chain(reader),
        }
        if reader.at == start {
            reader.take();
        }
    }
}

fn skip_blanks(reader: &mut Reader) {
    loop {
        let blanks = reader.take_while(|c| c.is_whitespace() && !"\r\n".contains(c));
        if blanks.contains(|c| c != ' ' && c != '\t') {
            reader.doubt("an unusual space");
        }
        if reader.sees_any("#") {
            let comment = reader.take_while(|c| !"\r\n".contains(c)).to_ascii_lowercase();
            if comment.contains("requires") || comment.contains("signature") {
                reader.doubt("a comment that PowerShell may act on");
            }
        } else if reader.eat("<#") {
            reader.doubt("a block comment");
            reader.at += reader.rest().find("#>").map_or(reader.rest().len(), |end| end + 2);
        } else if blanks.is_empty() || !(reader.eat("`\n") || reader.eat("`\r\n")) {
            return;
        }
    }
}

fn skip_lines(reader: &mut Reader) {
    skip_blanks(reader);
    while reader.eat("\n") || reader.eat("\r") {
        skip_blanks(reader);
    }
}

fn ends_statement(reader: &Reader) -> bool {
    reader.peek().is_none() || reader.sees_any("\r\n;)}")
}

fn ends_command(reader: &Reader) -> bool {
    ends_statement(reader) || reader.sees_any("|&")
}

fn expect_end(reader: &mut Reader) {
    skip_blanks(reader);
    if !ends_statement(reader) {
        reader.doubt("an expression or an operator that is not known");
    }
}

fn assignment(reader: &mut Reader) -> bool {
    let start = reader.at;
    let name =
        if reader.eat("$") { reader.take_while(|c| is_name_character(c) || c == ':') } else { "" };
    let lower = name.to_ascii_lowercase();
    let is_exported =
        lower.strip_prefix("env:").is_some_and(|name| !name.is_empty() && !name.contains(':'));
    reader.take_while(|c| c == ' ');
    if !(is_exported || PREFERENCES.contains(&&*lower)) || !reader.eat("=") {
        reader.at = start;
        return false;
    }
    reader.take_while(|c| c == ' ');
    let mut value = Word::default();
    if !literal(reader, &mut value) {
        reader.doubt("an assignment of something other than a string");
    }
    let (source, assignments) = (reader.since(start).into(), vec![(name.into(), value)]);
    reader.script.commands.push(Simple { source, assignments, ..Simple::default() });
    true
}

fn exit(reader: &mut Reader) -> bool {
    let start = reader.at;
    let is_exit = reader.take_while(is_name_character).eq_ignore_ascii_case("exit");
    if !is_exit || reader.take_while(|c| c == ' ').is_empty() && !ends_statement(reader) {
        reader.at = start;
        return false;
    }
    literal(reader, &mut Word::default());
    true
}

/// Reads a string, a variable or a small whole number, if one comes next.
fn literal(reader: &mut Reader, word: &mut Word) -> bool {
    let start = reader.at;
    match reader.peek() {
        Some('$') => variable(reader, word),
        Some(c) if is_quote(c) => string(reader, word),
        _ => {
            let digits = reader.take_while(|c| c.is_ascii_digit());
            word.push(digits.as_bytes(), true);
            if digits.len() > 9 {
                reader.doubt("an unusual number");
            }
        }
    }
    if !ends_word(reader) && reader.at > start {
        reader.doubt("an expression or an operator that is not known");
    }
    reader.at > start
}

fn chain(reader: &mut Reader) {
    let mut piped_from = None;
    loop {
        stage(reader, piped_from);
        skip_blanks(reader);
        piped_from = if reader.eat("&&") || reader.eat("||") {
            None
        } else if reader.eat("|") {
            Some(reader.script.commands.len().saturating_sub(1))
        } else {
            return expect_end(reader);
        };
        reader.script.is_chain = true;
        skip_lines(reader);
    }
}

fn stage(reader: &mut Reader, piped_from: Option<usize>) {
    let (start, mut simple) = (reader.at, Simple { piped_from, ..Simple::default() });
    let is_called = !reader.rest().starts_with("&&") && reader.eat("&");
    if is_called {
        reader.take_while(|c| c == ' ');
    }
    let mut first = Word::default();
    match reader.peek() {
        _ if ends_command(reader) => return reader.doubt("an operator without a command"),
        Some(c) if is_called && (is_quote(c) || "$({".contains(c)) => {
            value(reader, &mut first);
            if c == '{' || !ends_word(reader) {
                reader.doubt("a command whose name is not known");
            }
            simple.words.push(first);
        }
        Some(c) if is_quote(c) || "$(".contains(c) => {
            expression(reader, &mut first);
            if piped_from.is_some() || !ends_word(reader) {
                reader.doubt("an expression or an operator that is not known");
            }
            simple.inputs.push(first);
        }
        // This is a key in a table, and its value may be a command.
        _ if reader.script.doubt.is_some() && starts_key(reader.rest()) => {
            reader.take_while(|c| c != '=');
            return;
        }
        _ if starts_name(reader.rest()) => {
            name(reader, &mut first);
            let written = reader.since(start).to_ascii_lowercase();
            // What follows a keyword is read as further statements.
            if piped_from.is_none() && POWERSHELL_KEYWORDS.split(' ').any(|it| it == written) {
                return reader.doubt("a keyword such as `if` or `function`");
            }
            simple.words.push(first);
        }
        _ => return skip_unknown(reader),
    }
    arguments(reader, &mut simple);
    simple.source = reader.since(start).trim_end().into();
    reader.script.commands.push(simple);
}

fn starts_key(text: &str) -> bool {
    let rest = text.trim_start_matches(is_name_character);
    rest.len() < text.len() && rest.trim_start_matches(' ').starts_with('=')
}

fn starts_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_alphanumeric() || "_/\\%?`~".contains(c))
        || ["./", ".\\", "../", "..\\"].iter().any(|start| text.starts_with(start))
}

fn name(reader: &mut Reader, word: &mut Word) {
    let start = reader.at;
    words::bare(reader, word);
    let written = reader.since(start);
    let is_plain = !written.starts_with(|c: char| c.is_ascii_digit())
        && written.chars().all(|c| is_name_character(c) || "-./\\:".contains(c));
    if !is_plain && !["%", "?"].contains(&written) || !ends_word(reader) && !reader.sees_any("{") {
        reader.doubt("an unusual command name");
    }
}

fn expression(reader: &mut Reader, word: &mut Word) {
    if literal(reader, word) {
        return;
    }
    group(reader, word);
    while reader.eat(".") {
        if !reader.take_while(is_name_character).starts_with(|c: char| c.is_ascii_alphabetic()) {
            reader.doubt("a property whose name is not known");
        }
    }
}

/// Reads `(…)`, whose value is never known.
fn group(reader: &mut Reader, word: &mut Word) {
    reader.take();
    reader.script.is_chain = true;
    reader.nested(|reader| {
        skip_lines(reader);
        chain(reader);
        if !reader.eat(")") {
            reader.doubt("several statements in brackets");
            statements(reader, Some(')'));
        }
    });
    word.0.push(super::Atom::Unknown { quoted: true });
}

/// Steps over one token, so that the commands after it are still found.
fn skip_unknown(reader: &mut Reader) {
    reader.doubt("an expression or an operator that is not known");
    if reader.sees_any("{@") {
        value(reader, &mut Word::default());
    } else if reader.take().is_some_and(|c| "-.:[".contains(c)) {
        reader.take_while(is_name_character);
    }
}

fn arguments(reader: &mut Reader, simple: &mut Simple) {
    let (mut redirected, mut is_after_dashes) = (String::new(), false);
    loop {
        let end = reader.at;
        skip_blanks(reader);
        let start = reader.at;
        if redirect(reader, simple, &mut redirected) {
            if start == end {
                reader.doubt("a redirect with no space before it");
            }
        } else if ends_command(reader) || simple.words.is_empty() {
            return;
        } else {
            let word = argument(reader, is_after_dashes);
            is_after_dashes |= reader.since(start) == "--";
            if reader.at == start {
                reader.doubt("an operator that is not known");
                reader.take();
            } else {
                simple.words.push(word);
            }
        }
    }
}

/// `redirected` holds the streams that the command has redirected so far.
fn redirect(reader: &mut Reader, simple: &mut Simple, redirected: &mut String) -> bool {
    let stream = match reader.rest().as_bytes() {
        [b'>', ..] => '1',
        [b'1'..=b'6' | b'*', b'>', ..] => reader.take().unwrap_or_default(),
        _ => return false,
    };
    if redirected.contains(stream) {
        reader.doubt("a stream that is redirected twice");
    } else {
        redirected.push(stream);
    }
    if stream == '1' || !reader.eat(">&1") {
        reader.at += if reader.rest().starts_with(">>") { 2 } else { 1 };
        reader.take_while(|c| c == ' ');
        let is_plain = |c: char| c.is_alphabetic() || "$'\"./\\_~".contains(c);
        if !reader.peek().is_some_and(is_plain) {
            reader.doubt("an unusual redirect");
        }
        let mut file = Word::default();
        value(reader, &mut file);
        simple.files.push((Access::Write, file));
    }
    if !ends_word(reader) {
        reader.doubt("an unusual redirect");
    }
    true
}
