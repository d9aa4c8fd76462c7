//! The text of `cmd.exe`.
//!
//! One line of commands and their redirects, joined by `&`, `&&`, `||` or `|`, is understood.
//! cmd expands `%NAME%` before it looks for operators, so no text with a variable is.

use super::reader::{Reader, is_name_character};
use super::{Access, Atom, Simple, Word};

pub fn whole(reader: &mut Reader) {
    if reader.rest().trim_end().contains(['\r', '\n']) {
        reader.doubt("several lines for cmd");
    }
    if reader.rest().contains(['%', '!', '^']) {
        reader.doubt("`%`, `!` or `^`, which cmd expands");
    }
    // A program reads these as a quote within its argument, but cmd does not.
    if reader.rest().contains("\\\"") || reader.rest().contains("\"\"") {
        reader.doubt("a quote that cmd and a program read differently");
    }
    while reader.peek().is_some() {
        command(reader);
        if ["&&", "||", "&", "|"].iter().any(|operator| reader.eat(operator)) {
            reader.script.is_chain = true;
            if reader.rest().trim_start().is_empty() {
                reader.doubt("an operator without a command");
            }
        } else if reader.take().is_some_and(|c| "()".contains(c)) {
            reader.doubt("brackets");
        }
        reader.take_while(|c| " \t\r\n".contains(c));
    }
}

fn ends_command(reader: &Reader) -> bool {
    reader.peek().is_none() || reader.sees_any("&|()\r\n")
}

fn skip_blanks(reader: &mut Reader) {
    reader.take_while(|c| c == ' ' || c == '\t');
}

fn command(reader: &mut Reader) {
    let (start, mut simple) = (reader.at, Simple::default());
    loop {
        skip_blanks(reader);
        if ends_command(reader) {
            break;
        } else if redirect(reader, &mut simple) {
        } else if simple.words.is_empty() {
            simple.words.extend(name(reader));
        } else {
            simple.words.push(word(reader, ""));
        }
    }
    let condition = condition_length(&simple.words);
    if condition > 0 {
        reader.doubt("a keyword such as `if` or `for`");
        simple.words.drain(..condition);
    }
    if simple.words.is_empty() {
        reader.doubt("an operator without a command");
    }
    if !simple.words.is_empty() || !simple.files.is_empty() {
        simple.source = reader.since(start).trim().into();
        reader.script.commands.push(simple);
    }
}

fn name(reader: &mut Reader) -> Option<Word> {
    let start = reader.at;
    reader.take_while(|c| "@,;=/".contains(c));
    let name = word(reader, ",;=/");
    let written = reader.since(start);
    // With quotes, a builtin's name means a program, so only a path may have them.
    let is_path = written.starts_with('"') && written.ends_with('"') && written.contains('\\');
    let is_plain = written.chars().all(|c| is_name_character(c) || "-.\\:".contains(c));
    if !is_path && !is_plain || written.starts_with(':') || reader.sees_any(",;=/") {
        reader.doubt("an unusual command name");
    }
    Some(name).filter(|name| !name.0.is_empty())
}

/// How many words of `if`, `else`, `for` or `do` stand before the command that they run.
fn condition_length(words: &[Word]) -> usize {
    let text = |at: usize| words.get(at).and_then(Word::text).unwrap_or_default().to_lowercase();
    let mut at = 0;
    loop {
        match &*text(at) {
            "do" | "else" | "for" => at += 1,
            "if" => {
                at += 1 + (at + 1..).take_while(|&at| ["/i", "not"].contains(&&*text(at))).count();
                let is_joined =
                    words.get(at).is_some_and(|it| it.0.iter().any(|it| it.is_bare(b'=')));
                let is_test = ["exist", "defined", "errorlevel"].contains(&&*text(at));
                at += if is_joined { 1 } else { 3 - usize::from(is_test) };
            }
            _ => return at.min(words.len()),
        }
    }
}

fn redirect(reader: &mut Reader, simple: &mut Simple) -> bool {
    match reader.rest().as_bytes() {
        [b'<' | b'>', ..] => {}
        [b'0'..=b'9', b'<' | b'>', ..] => reader.at += 1,
        _ => return false,
    }
    if !reader.eat(">&1") && !reader.eat(">&2") {
        let access = if reader.take() == Some('<') { Access::Read } else { Access::Write };
        reader.eat(">");
        skip_blanks(reader);
        let file = word(reader, ",;=");
        if file.0.is_empty() {
            reader.doubt("an unusual redirect");
        }
        simple.files.push((access, file));
    }
    if simple.words.is_empty() || !ends_command(reader) && !reader.sees_any(" \t") {
        reader.doubt("an unusual redirect");
    }
    true
}

/// `delimiters` end the word too, outside quotes.
fn word(reader: &mut Reader, delimiters: &str) -> Word {
    let (mut word, mut is_quoted) = (Word::default(), false);
    while let Some(c) = reader.peek().filter(|c| !"\r\n".contains(*c)) {
        if !is_quoted && (ends_command(reader) || " \t<>".contains(c) || delimiters.contains(c)) {
            break;
        }
        reader.take();
        let after_name = || reader.rest().trim_start_matches(is_name_character);
        match c {
            '"' => is_quoted = !is_quoted,
            '^' if !is_quoted => {
                reader.take().into_iter().for_each(|c| word.push_character(c, true))
            }
            '%' | '!' if after_name().starts_with(c) => {
                let name = format!("env:{}", reader.take_while(is_name_character)).into();
                word.0.push(Atom::Variable { name, quoted: is_quoted });
                reader.take();
            }
            _ => {
                // Some code pages turn such a character into a space, a dash or a quote.
                if !c.is_ascii() && !c.is_alphanumeric() {
                    reader.doubt("an unusual character");
                }
                word.push_character(c, is_quoted);
            }
        }
    }
    // cmd may take a digit at a word's end for the number of a stream.
    let has_digit = matches!(word.0.last(), Some(Atom::Byte { byte: b'0'..=b'9', .. }));
    if is_quoted || has_digit && reader.sees_any("<>") {
        reader.doubt("a word whose end is not clear");
    }
    word
}
