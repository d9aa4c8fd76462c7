//! Whether a sed script does no more than edit the stream.

use super::Effects;
use super::options::Parsed;
use crate::Class;
use crate::argument::Argument;

pub fn examine(parsed: &Parsed, effects: &mut Effects) {
    let mut scripts: Vec<&Argument> = parsed.values("-e --expression").collect();
    let mut files = parsed.operands.iter();
    if scripts.is_empty() {
        scripts.extend(files.next());
    }
    // Without these letters, no reading of it could write, run or read anything.
    let is_inert = scripts.iter().all(|script| !script.text.contains(['w', 'W', 'e', 'r', 'R']));
    let is_harmless = |script: &&Argument| is_inert || only_edits(&script.text).is_some();
    if !scripts.iter().all(|script| script.is_exact() && is_harmless(script)) {
        effects.escalate(Class::Other, "this `sed` script may write or run something".into());
    }
    effects.reads.extend(files.cloned());
}

/// `Some` if each command is one that only edits the stream.
fn only_edits(mut script: &str) -> Option<()> {
    loop {
        script =
            script.trim_start_matches(|c: char| c.is_ascii_digit() || " \t\n;,$~+!{}".contains(c));
        let mut chars = script.chars();
        let Some(command) = chars.next() else { return Some(()) };
        script = chars.as_str();
        script = match command {
            '/' => after_delimiter(script, '/', true)?.trim_start_matches(['I', 'M']),
            's' | 'y' => {
                let delimiter =
                    chars.next().filter(|c| c.is_ascii_punctuation() && !"\\[]".contains(*c))?;
                let replacement = after_delimiter(chars.as_str(), delimiter, command == 's')?;
                let flags = after_delimiter(replacement, delimiter, false)?;
                let rest =
                    flags.trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM".contains(c));
                (rest.is_empty() || rest.starts_with([';', '\n', '}', ' '])).then_some(rest)?
            }
            ':' | 'b' | 't' | 'T' => {
                let rest = script
                    .trim_start_matches(' ')
                    .trim_start_matches(|c: char| c.is_ascii_alphanumeric());
                (rest.is_empty() || rest.starts_with([';', '\n', '}'])).then_some(rest)?
            }
            'p' | 'P' | 'd' | 'D' | 'n' | 'N' | 'g' | 'G' | 'h' | 'H' | 'x' | 'l' | 'q' | 'Q'
            | 'z' | 'F' | '=' => script,
            // Their text runs to the end of the line.
            'a' | 'i' | 'c' if !script.contains('\n') && !script.ends_with('\\') => "",
            _ => return None,
        };
    }
}

/// `None` also where versions disagree on the end, as at a delimiter inside brackets.
pub fn after_delimiter(text: &str, delimiter: char, has_brackets: bool) -> Option<&str> {
    let (mut chars, mut is_in_brackets) = (text.chars(), false);
    loop {
        match chars.next()? {
            c if c == delimiter => return (!is_in_brackets).then_some(chars.as_str()),
            '\n' => return None,
            '\\' if !is_in_brackets => drop(chars.next().filter(|&c| c != '\n')?),
            '[' if has_brackets && !is_in_brackets => {
                is_in_brackets = true;
                // A bracket that comes first is a member.
                let rest = chars.as_str().strip_prefix('^').unwrap_or(chars.as_str());
                chars = rest.strip_prefix(']').unwrap_or(chars.as_str()).chars();
            }
            '[' if is_in_brackets && chars.as_str().starts_with([':', '.', '=']) => {
                let name = chars.as_str().strip_prefix(':').filter(|_| delimiter != ':')?;
                let rest = name.trim_start_matches(|c: char| c.is_ascii_lowercase());
                chars = rest.strip_prefix(":]")?.chars();
            }
            ']' => is_in_brackets = false,
            _ => {}
        }
    }
}
