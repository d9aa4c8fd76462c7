//! Diagnostics that begin with their place, as in `file:line:column: message`.

use crate::diagnostic::{Diagnostic, Place, Severity};
use crate::draft::Draft;
use crate::parse::At;
use crate::shape::{fits_any, parts};
use crate::snippet;
use crate::transcript::Line;

/// The longest come first, since a shorter one fits their lines too.
const SPELLINGS: [&str; 5] = [
    "{w}:{n}:{n}:{}",
    "{w}:{n}:{n} {}",
    "{w}({n},{n}): {}",
    "{w}:[{n},{n}] {}",
    "[{w}:{n}:{n}] {}",
];

pub struct Located<'t> {
    pub place: Place,
    pub message: &'t str,
}

impl<'t> Located<'t> {
    pub fn parse(text: &'t str) -> Option<Self> {
        // Build tools put a tag before the compiler's lines.
        let text =
            parts(text, "[{w}] {}").filter(|it| !it[0].contains(':')).map_or(text, |it| it[1]);
        let word = text.split(' ').next()?;
        if !word.contains([':', '(']) {
            return None;
        }
        let with_column = SPELLINGS.iter().find_map(|shape| parts(text, shape));
        let [file, line, column, message, ..] = with_column.or_else(|| {
            let [file, line, message, ..] =
                parts(text, "{w}:{n}: {}").or_else(|| parts(text, "{w}({n}): {}"))?;
            Some([file, line, "", message, "", ""])
        })?;
        let message = message.trim_start_matches([' ', '-', ':']);
        (is_file(file) && !message.is_empty())
            .then(|| Self { place: Place::new(file, line, column), message })
    }

    fn extension(&self) -> &str {
        self.place.file.rsplit_once('.').map_or("", |it| it.1)
    }

    /// The severity that the message begins with, and the rest of it.
    pub fn severity(&self) -> Option<(Severity, &'t str)> {
        let (word, rest) = self.message.split_once([':', ' '])?;
        let rest = rest.trim_start();
        match word {
            "error" => Some((Severity::Error, rest)),
            "fatal" => Some((Severity::Error, rest.strip_prefix("error: ")?)),
            "warning" => Some((Severity::Warning, rest)),
            _ => None,
        }
    }

    pub fn is_in_c(&self) -> bool {
        const SOURCES: &str = "c h cc cpp cxx hh hpp hxx inc tcc m mm";
        SOURCES.split(' ').any(|it| it == self.extension())
    }

    /// Whether it adds to that diagnostic. Most linters' notes stand by themselves.
    fn is_note_on(&self, first: &Self) -> bool {
        let is_same_line =
            (&self.place.file, self.place.line) == (&first.place.file, first.place.line);
        self.message.starts_with("note: ")
            && (first.is_in_c() || is_same_line && first.extension().starts_with("py"))
    }
}

/// Not a time, an address or a URL.
fn is_file(text: &str) -> bool {
    let name = text.rsplit(['/', '\\']).next().unwrap_or(text);
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(char::is_alphabetic) && extension.chars().all(char::is_alphanumeric)
    });
    (has_extension || name.ends_with("file")) && !text.contains("//") && !text.starts_with('(')
}

pub fn is_warning(message: &str) -> bool {
    let word = message.split([':', ' ']).next().unwrap_or_default();
    ["warning", "note", "info", "hint", "suggestion"].iter().any(|it| word.eq_ignore_ascii_case(it))
}

/// Reports the diagnostic that begins at this line, if `is_own` says that it is the tool's.
pub fn read(draft: &mut Draft, at: &mut At, is_own: impl Fn(&Located) -> bool) -> Option<usize> {
    let (diagnostic, lines) = diagnostic_at(at, is_own)?;
    draft.report(diagnostic);
    at.take(lines)
}

/// The diagnostic with its source line and its notes, and how many lines it takes.
pub fn diagnostic_at(at: &At, is_own: impl Fn(&Located) -> bool) -> Option<(Diagnostic, usize)> {
    let located = Located::parse(at.line.trimmed()).filter(is_own)?;
    let block = &at.rest[..extent(at.rest, &located)];
    let mut diagnostic = Diagnostic::over(block);
    let guess = if is_warning(located.message) { Severity::Warning } else { Severity::Error };
    let (severity, message) = located.severity().unwrap_or((guess, located.message));
    diagnostic.severity = severity;
    diagnostic.say(message);
    for (index, line) in block.iter().enumerate().skip(1) {
        let is_pointed_at = block.get(index + 1).is_some_and(|next| is_pointer(next.text));
        let code = snippet::code_line(line.text).map(|it| it.code);
        if let Some(note) = Located::parse(line.trimmed()).filter(|it| it.is_note_on(&located)) {
            let is_elsewhere = note.place.line != located.place.line;
            let place = if is_elsewhere { format!(" ({})", note.place) } else { String::new() };
            diagnostic.say(&format!("{}{place}", note.message));
        } else if is_pointed_at && diagnostic.source.is_empty() {
            diagnostic.source = code.unwrap_or(line.text).trim().to_owned();
        } else if is_pointed_at || code.is_some() {
            let code = code.unwrap_or(line.text).trim();
            let is_of_system =
                diagnostic.message.last().is_some_and(|note| note.contains(" (/usr/"));
            if code != diagnostic.source && !is_of_system {
                diagnostic.say(&format!("| {code}"));
            }
        } else if let Some(under) = line.trimmed().strip_prefix('|') {
            let label = under.trim_matches([' ', '|']);
            if !label.is_empty() && !is_pointer(label) {
                diagnostic.say(&format!("^ {label}"));
            }
        } else if !is_pointer(line.text) && !is_inclusion(line) {
            diagnostic.say(line.trimmed());
        }
    }
    diagnostic.place = Some(located.place);
    Some((diagnostic, block.len()))
}

/// A C compiler says how it came to a header before it speaks of it.
fn is_inclusion(line: &Line) -> bool {
    fits_any(line.trimmed(), "In file included from {}\nfrom {w}:{n}{w}")
}

/// A row of marks under a part of the source.
pub fn is_pointer(text: &str) -> bool {
    text.contains(['^', '~']) && text.chars().all(|c| " \t|^~".contains(c))
}

/// How many lines belong to the diagnostic on the first.
fn extent(lines: &[Line], first: &Located) -> usize {
    let mut len = 1;
    while let Some(line) = lines.get(len) {
        let points_within = |ahead: usize| {
            let mut next = lines[len..].iter().take(ahead);
            next.any(|line| is_pointer(line.text))
        };
        let belongs = match Located::parse(line.trimmed()) {
            Some(next) => next.is_note_on(first),
            None if line.is_blank() => points_within(3),
            None if is_inclusion(line) => {
                let next = lines[len..].iter().take(20).find(|line| !is_inclusion(line));
                next.and_then(|line| Located::parse(line.text))
                    .is_some_and(|it| it.is_note_on(first))
            }
            None => line.indent() > lines[0].indent() || points_within(3),
        };
        if !belongs {
            break;
        }
        len += 1;
    }
    len
}
