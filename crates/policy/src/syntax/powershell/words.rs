//! The arguments of a PowerShell command.
//!
//! A parameter is a word that starts with a bare dash and a letter. A list is one word with bare
//! commas. A script block that only compares is a bare `{}`. A variable keeps its `env:`.

use super::{ends_command, filter, group, statements};
use crate::quoting::{DASHES, SINGLE_QUOTES};
use crate::syntax::reader::{Reader, is_name_character};
use crate::syntax::{Atom, Word};

const DOUBLE_QUOTES: [char; 4] = ['"', '\u{201c}', '\u{201d}', '\u{201e}'];

pub fn is_quote(c: char) -> bool {
    SINGLE_QUOTES.contains(&c) || DOUBLE_QUOTES.contains(&c)
}

pub fn ends_word(reader: &Reader) -> bool {
    ends_command(reader) || reader.peek().is_some_and(char::is_whitespace)
}

/// After a `--`, PowerShell takes each parameter for a string.
pub fn argument(reader: &mut Reader, is_after_dashes: bool) -> Word {
    let mut word = Word::default();
    if starts_parameter(reader.rest()) {
        let name = reader.take_while(|c| is_name_character(c) || "-=/+%".contains(c));
        word.push(name.as_bytes(), is_after_dashes);
        if !name[1..].starts_with(|c: char| c.is_ascii_alphabetic()) {
            reader.doubt("an unusual parameter");
        }
        if !is_after_dashes && reader.eat(":") {
            word.push(b":", false);
            list_item(reader, &mut word);
        } else if !ends_word(reader) {
            // PowerShell splits `-a.b` in two, and takes `-a'b'` for a string.
            reader.doubt("an unusual parameter");
            bare(reader, &mut word);
        }
    } else {
        value(reader, &mut word);
    }
    while reader.eat(",") {
        if word.0.is_empty() {
            reader.doubt("a list that starts with nothing");
        }
        word.push(b",", false);
        reader.take_while(|c| c == ' ');
        list_item(reader, &mut word);
    }
    if !ends_word(reader) {
        reader.doubt("a word that PowerShell may split");
    }
    // It stops PowerShell's own reading of a program's arguments, even when it is quoted.
    if word.0.len() == 3 && word.text().as_deref() == Some("--%") {
        reader.doubt("`--%`");
    }
    word
}

fn starts_parameter(text: &str) -> bool {
    text.strip_prefix('-')
        .is_some_and(|name| name.starts_with(|c: char| c.is_alphabetic() || "_?".contains(c)))
}

fn list_item(reader: &mut Reader, word: &mut Word) {
    let start = reader.at;
    value(reader, word);
    let written = reader.since(start);
    if written.is_empty() || written.starts_with(['-', '#', '{']) {
        reader.doubt("an unusual item in a list");
    }
}

pub fn value(reader: &mut Reader, word: &mut Word) {
    let start = reader.at;
    match reader.peek() {
        Some(c) if is_quote(c) => string(reader, word),
        Some('$') => {
            variable(reader, word);
            if reader.sees_any("/\\") {
                bare(reader, word);
            }
        }
        Some('(') => {
            reader.doubt("an expression as an argument");
            group(reader, word);
        }
        Some('{') => block(reader, word),
        Some('@') => {
            reader.doubt("a table, a here-string or splatting");
            reader.take();
            if reader.sees_any("'\"") {
                here_string(reader, word);
            } else {
                reader.take_while(is_name_character);
                word.0.push(Atom::Unknown { quoted: false });
            }
        }
        _ => {
            bare(reader, word);
            // PowerShell has tokens that start in these ways, and reads quotes after them differently.
            let (written, opens) = (reader.since(start), |c| is_quote(c) || c == '$');
            if written.starts_with(']')
                || written.strip_prefix(['.', '-']).is_some_and(|rest| rest.starts_with(opens))
                || written.starts_with(':') && written.contains(opens)
                || written == "--" && !ends_word(reader)
            {
                reader.doubt("a word that PowerShell may split");
            }
        }
    }
    // In a bare word with a variable, PowerShell may take a quoted `{0}` for that variable's place.
    let written = reader.since(start);
    if !written.starts_with(|c| is_quote(c) || c == '{')
        && written.contains('$')
        && written.contains(['{', '}'])
    {
        reader.doubt("a word with both a variable and a brace");
    }
}

fn block(reader: &mut Reader, word: &mut Word) {
    if let Some(length) = filter::length(reader.rest()) {
        word.push(b"{}", false);
        reader.at += length;
    } else {
        reader.doubt("a script block that does more than compare");
        reader.take();
        reader.nested(|reader| statements(reader, Some('}')));
        word.0.push(Atom::Unknown { quoted: true });
    }
}

/// Reads a word that starts without a quote. Strings and variables may follow within it.
pub fn bare(reader: &mut Reader, word: &mut Word) {
    while let Some(c) = reader.peek().filter(|c| !ends_word(reader) && !",({<>".contains(*c)) {
        if is_quote(c) {
            string(reader, word);
        } else if c == '$' {
            variable(reader, word);
        } else if reader.eat("`") {
            reader.doubt("a backtick outside a string");
            let escaped = reader.take().filter(|c| !"\r\n".contains(*c));
            escaped.into_iter().for_each(|c| word.push_character(c, true));
        } else {
            if !c.is_ascii() && !c.is_alphanumeric() {
                reader.doubt("a typographic dash or another unusual character");
            }
            word.push_character(if DASHES.contains(&c) { '-' } else { c }, false);
            reader.take();
        }
    }
}

pub fn string(reader: &mut Reader, word: &mut Word) {
    let (start, is_single) = (reader.at, reader.take().is_some_and(|c| SINGLE_QUOTES.contains(&c)));
    let quotes: &[char] = if is_single { &SINGLE_QUOTES } else { &DOUBLE_QUOTES };
    loop {
        match reader.peek() {
            None => return reader.doubt("a string that is not closed"),
            Some(c) if quotes.contains(&c) => {
                reader.take();
                if !reader.peek().is_some_and(|next| quotes.contains(&next)) {
                    break;
                }
                copy(reader, word);
            }
            _ if is_single => copy(reader, word),
            _ => expand(reader, word),
        }
    }
    if reader.since(start).contains(&quotes[1..]) {
        reader.doubt("a typographic quote");
    }
}

fn here_string(reader: &mut Reader, word: &mut Word) {
    let is_single = reader.take() == Some('\'');
    while reader.peek().is_some() && !reader.eat(if is_single { "\n'@" } else { "\n\"@" }) {
        if is_single { copy(reader, word) } else { expand(reader, word) }
    }
}

fn copy(reader: &mut Reader, word: &mut Word) {
    reader.take().into_iter().for_each(|c| word.push_character(c, true));
}

/// Reads one character, escape or variable between double quotes.
fn expand(reader: &mut Reader, word: &mut Word) {
    let is_lone_dollar = ["$\"", "$ "].iter().any(|lone| reader.rest().starts_with(lone));
    if reader.sees_any("$") && !is_lone_dollar {
        return variable(reader, word);
    } else if reader.eat("`") {
        let control = [("n", b"\n"), ("r", b"\r"), ("t", b"\t")];
        if let Some((_, byte)) = control.iter().find(|(letter, _)| reader.eat(letter)) {
            return word.push(*byte, true);
        } else if !reader.sees_any("`\"$") {
            reader.doubt("an unusual escape");
        }
    }
    copy(reader, word);
}

pub fn variable(reader: &mut Reader, word: &mut Word) {
    reader.take();
    let start = reader.at;
    if reader.sees_any("(") {
        reader.doubt("a subexpression");
        return group(reader, word);
    }
    let mut name = reader.take_while(is_name_character);
    if name.eq_ignore_ascii_case("env") && reader.eat(":") {
        name = reader.take_while(is_name_character);
    }
    // Any other drive before a colon is read too, so `$c:x` is the content of a file.
    let goes_on = reader.peek().is_some_and(|c| ":?".contains(c) || !c.is_ascii());
    if name.is_empty() || goes_on {
        reader.doubt("an unusual variable");
    }
    word.0.push(Atom::Variable { name: reader.since(start).into(), quoted: true });
}
