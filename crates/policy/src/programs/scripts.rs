//! Operands that are more than a list of files: small programs, tests and destinations.

use super::Effects;
use super::options::{Parsed, has};
use crate::Class;
use crate::argument::Argument;
use std::path::Path;

pub fn printf(parsed: &Parsed, effects: &mut Effects) {
    effects.uses_folder = false;
    // `%n` assigns to a variable.
    if parsed
        .operands
        .first()
        .is_some_and(|format| !format.is_exact() || format.text.split('%').skip(1).any(is_count))
    {
        effects.escalate(Class::Other, "this `printf` format could set a variable".into());
    }
}

fn is_count(conversion: &str) -> bool {
    conversion
        .trim_start_matches(|c: char| !c.is_ascii_alphabetic() || "hjlLtz".contains(c))
        .starts_with('n')
}

pub fn test(parsed: &Parsed, effects: &mut Effects) {
    let compares_numbers =
        effects.words.iter().any(|word| has("-eq -ne -lt -le -gt -ge", &word.text));
    let is_number = |operand: &Argument| operand.is("]]") || operand.text.parse::<i64>().is_ok();
    // `[[` evaluates both sides, and with them any subscript.
    if effects.words[0].is("[[") && compares_numbers && !parsed.operands.iter().all(is_number) {
        effects.escalate(Class::Other, "`[[` evaluates its operands as arithmetic".into());
    }
    effects.guess_paths(&parsed.operands);
}

pub fn cd(parsed: &Parsed, effects: &mut Effects) {
    let to = parsed
        .operands
        .first()
        .filter(|to| !to.is("-"))
        .cloned()
        .unwrap_or_else(Argument::anything);
    effects.uses_folder = false;
    effects.reads.push(to.clone());
    effects.moves_to = Some(to);
}

pub fn date(parsed: &Parsed, effects: &mut Effects) {
    effects.uses_folder = false;
    if !parsed.operands.iter().all(|operand| operand.text.starts_with('+')) {
        effects.escalate(Class::Other, "`date` with this operand sets the clock".into());
    }
}

pub fn copy(parsed: &Parsed, effects: &mut Effects) {
    let target =
        parsed.values("-t --target-directory").last().map(|target| (target, &parsed.operands[..]));
    let Some((target, sources)) = target.or(parsed.operands.split_last()) else { return };
    effects.reads.extend_from_slice(sources);
    effects.writes.push(target.clone());
    // If the target is a folder, each source lands in it under its own name.
    for source in sources.iter().filter(|source| source.is_known()) {
        let name = source.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        let is_hidden_too =
            name == "." || name == ".." || !source.is_exact() && name.starts_with('.');
        let name = if is_hidden_too { ".git" } else { name };
        let path = Path::new(&target.text).join(name);
        let certainty = target.certainty.max(source.certainty);
        effects.writes.push(Argument { certainty, ..target.with_text(&path.to_string_lossy()) });
    }
}

pub fn rename(parsed: &Parsed, effects: &mut Effects) {
    copy(parsed, effects);
    let sources =
        parsed.operands.len().saturating_sub(usize::from(!parsed.has("-t --target-directory")));
    effects.deletes.extend_from_slice(&parsed.operands[..sources]);
}

pub fn jq(parsed: &Parsed, effects: &mut Effects) {
    // `--arg NAME VALUE` leaves two operands, so any of them could be the filter or a file.
    let unsure =
        2 * parsed.options.iter().filter(|(option, _)| option.starts_with("--arg")).count();
    let reaches_out = |operand: &Argument| {
        let is_name = |c: char| c.is_alphanumeric() || "_.$".contains(c);
        let mut names = operand
            .text
            .split(|c| !is_name(c))
            .map(|name| name.split_once('.').map_or(name, |(first, _)| first));
        !operand.is_exact() || names.any(|name| has("env $ENV ENV import include", name))
    };
    if parsed.operands.iter().take(unsure + 1).any(reaches_out) {
        effects
            .raise(Class::Other, "this `jq` filter may read the environment or other files".into());
    }
    effects.guess_paths(parsed.operands.get(1..=unsure).unwrap_or_default());
    effects.reads.extend(parsed.operands.iter().skip(unsure + 1).cloned());
}

pub fn awk(parsed: &Parsed, effects: &mut Effects) {
    let Some((program, files)) = parsed.operands.split_first() else { return };
    let text = program.text.replace("||", "").replace(">=", "");
    let reaches_out = ["system", "getline", "ENVIRON", "ARGV", "SYMTAB", "@", "|"]
        .iter()
        .any(|word| text.contains(word));
    // Before the first `print`, a `>` can only compare.
    let may_redirect = text.find("print").is_some_and(|print| text[print..].contains('>'));
    if !program.is_exact() || reaches_out || may_redirect || text.contains("\\\n") {
        effects.escalate(Class::Other, "this `awk` program may write or run something".into());
    }
    effects.reads.extend_from_slice(files);
}

pub fn sed(parsed: &Parsed, effects: &mut Effects) {
    let mut scripts: Vec<&Argument> = parsed.values("-e --expression").collect();
    let mut files = parsed.operands.iter();
    if scripts.is_empty() {
        scripts.extend(files.next());
    }
    if !scripts.iter().all(|script| script.is_exact() && sed_only_prints(&script.text).is_some()) {
        effects.escalate(Class::Other, "this `sed` script may write or run something".into());
    }
    effects.reads.extend(files.cloned());
}

/// `Some` if each command is one that only edits the stream.
fn sed_only_prints(mut script: &str) -> Option<()> {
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
            | 'z' | '=' => script,
            _ => return None,
        };
    }
}

/// `None` also where versions of sed disagree on the end: at a delimiter inside brackets.
fn after_delimiter(text: &str, delimiter: char, has_brackets: bool) -> Option<&str> {
    let (mut chars, mut open_brackets) = (text.chars(), 0usize);
    loop {
        match chars.next()? {
            c if c == delimiter => return (open_brackets == 0).then_some(chars.as_str()),
            '\n' => return None,
            '\\' if open_brackets == 0 => drop(chars.next()),
            '[' if has_brackets && open_brackets == 0 => {
                open_brackets = 1;
                // A bracket that comes first is a member.
                let rest = chars.as_str().strip_prefix('^').unwrap_or(chars.as_str());
                chars = rest.strip_prefix(']').unwrap_or(chars.as_str()).chars();
            }
            '[' if has_brackets && chars.as_str().starts_with([':', '.', '=']) => {
                open_brackets += 1
            }
            ']' => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
    }
}
