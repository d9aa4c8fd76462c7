//! Source code as tools quote it, with line numbers in a gutter and labels under it.

use crate::diagnostic::{Diagnostic, Place};
use crate::parse::At;
use crate::shape::{fits_any, parts};
use crate::transcript::Line;

/// Notes about the lint and not about the code.
const ROUTINE_NOTES: &str = "
    help: for further information visit {}
    help: to override `{}
    note: `#[{}]`{} on by default
    note: `{}` implied by `{}`
    note: this error originates in the macro {}
    note: this warning originates in the macro {}
    note: the full name for the type has been written to {}
    note: consider using `--verbose` {}
";

pub struct CodeLine<'t> {
    pub number: u32,
    pub code: &'t str,
    /// It has a `>` before its number.
    pub is_marked: bool,
}

/// From a line like `> 12 | code`.
pub fn code_line(text: &str) -> Option<CodeLine<'_>> {
    let text = text.trim_ascii_start();
    let unmarked = text.strip_prefix('>').map(str::trim_ascii_start);
    let rest = unmarked.unwrap_or(text);
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let code = rest[digits..].trim_ascii_start().strip_prefix(['|', '│'])?;
    Some(CodeLine { number: rest[..digits].parse().ok()?, code, is_marked: unmarked.is_some() })
}

/// Whether a line of a message quotes code, which differs from place to place for one cause.
pub fn is_quotation(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    text.starts_with("| ")
        || rest.len() < text.len() && rest.starts_with(" | ")
        || edit(text).is_some()
}

/// A line that a suggestion adds, removes or changes.
fn edit(text: &str) -> Option<(char, &str)> {
    let rest = text.trim_ascii_start().trim_start_matches(|c: char| c.is_ascii_digit());
    let mut chars = rest.trim_ascii_start().chars();
    let sign = chars.next().filter(|sign| "+-~".contains(*sign))?;
    Some((sign, chars.as_str().strip_prefix(' ')?.trim()))
}

/// The diagnostic whose message is followed by `--> FILE:LINE:COLUMN`, and how many lines it takes.
pub fn diagnostic_at(at: &At, message: &str) -> Option<(Diagnostic, usize)> {
    let arrow = (1..4).take_while(|&it| !at.ahead(it).is_empty());
    let arrow = arrow.into_iter().find(|&it| at.ahead(it).starts_with("--> "))?;
    let begins_another =
        |line: &Line| line.text.starts_with("error") || line.text.starts_with("warning");
    if at.rest[1..arrow].iter().any(begins_another) {
        return None;
    }
    let block = at.block(|line| line.is_blank() || begins_another(line));
    let mut diagnostic = Diagnostic::over(block);
    let place = &at.ahead(arrow)["--> ".len()..];
    diagnostic.place = Some(Place::parse(place).unwrap_or_else(|| Place::whole(place)));
    diagnostic.say(message);
    block[1..arrow].iter().for_each(|line| diagnostic.say(line.trimmed()));
    condense(&mut diagnostic, &block[arrow + 1..]);
    Some((diagnostic, block.len()))
}

/// Keeps the labels, the notes and the suggestions, with the lines of code that they speak of.
pub fn condense(diagnostic: &mut Diagnostic, lines: &[Line]) {
    let own_line = diagnostic.place.as_ref().and_then(|place| place.line);
    let (mut is_first_snippet, mut is_own_line) = (true, false);
    for (index, line) in lines.iter().enumerate() {
        let (text, next) = (line.trimmed(), lines.get(index + 1).map_or("", Line::trimmed));
        if let Some(CodeLine { number, code, .. }) = code_line(text) {
            let code = code.trim_start_matches([' ', '/', '|']);
            is_own_line = is_first_snippet && Some(number) == own_line;
            if is_own_line {
                code.clone_into(&mut diagnostic.source);
            } else if next.strip_prefix('|').is_some_and(|under| {
                if is_first_snippet { !label(under).is_empty() } else { !under.is_empty() }
            }) {
                diagnostic.say(&format!("{number} | {code}"));
            }
        } else if let Some(under) = text.strip_prefix('|') {
            match (label(under), diagnostic.message.last_mut()) {
                ("", _) => {}
                (label, Some(code)) if !is_own_line && is_quotation(code) => {
                    code.extend([" ← ", label])
                }
                (label, _) => diagnostic.say(&format!("^ {label}")),
            }
        } else if let Some([place, ..]) = parts(text, "--> {}").or_else(|| parts(text, "::: {}")) {
            is_first_snippet = false;
            if !place.starts_with("/rustc/") {
                diagnostic.say(&format!("| in {place}"));
            }
        } else if let Some((sign, code)) = edit(text) {
            if sign != '-' || code != diagnostic.source || edit(next).is_none() {
                diagnostic.say(&format!("{sign} {code}"));
            }
        } else if text != "..." {
            let note = text.trim_start_matches("= ");
            is_first_snippet = false;
            if !fits_any(note, ROUTINE_NOTES) {
                diagnostic.say(note);
            }
        }
    }
}

/// The words that follow the marks under a line of code.
fn label(under: &str) -> &str {
    let is_marks = |word: &str| word.chars().all(|c| "|_^-+~/".contains(c));
    let mut rest = under.trim_ascii_start();
    while let Some(word) = rest.split(' ').next().filter(|it| !it.is_empty() && is_marks(it)) {
        rest = rest[word.len()..].trim_ascii_start();
    }
    rest
}
