//! The command lines of `pwsh`, `powershell` and `cmd`, and what starts a program from them.

use super::options::has;
use super::wrappers::joined;
use super::{Effects, Inner, Runs};
use crate::Class;
use crate::argument::{Argument, Certainty};
use crate::quoting::DASHES;

/// Each of PowerShell's harmless options, with its shortest form and the number of its values.
const OPTIONS: [(&str, &str, usize); 7] = [
    ("noprofile", "nop", 0),
    ("nologo", "nol", 0),
    ("noninteractive", "noni", 0),
    ("executionpolicy", "ex", 1),
    ("ep", "ep", 1),
    ("outputformat", "o", 1),
    ("inputformat", "inp", 1),
];

/// Returns whether the program is one of these. `input` is the text of its heredoc.
pub fn examine(
    name: &str,
    arguments: &[Argument],
    input: Option<&Argument>,
    effects: &mut Effects,
) -> bool {
    let text = match name {
        "pwsh" | "powershell" => powershell_text(name, arguments, effects),
        "cmd" => cmd_text(arguments, effects),
        _ => return false,
    };
    let text = text.filter(|text| !text.is("-")).or(input.cloned());
    effects.unknown_program(name, if text.is_some() { &[] } else { arguments });
    effects.inner.extend(text.map(|text| Inner::text(text, name)));
    true
}

fn powershell_text(name: &str, arguments: &[Argument], effects: &mut Effects) -> Option<Argument> {
    let unknown = || Some(format!("an option of `{name}` that is not known"));
    let (mut rest, mut first_operand) = (arguments, None);
    while let Some((word, after)) = rest.split_first() {
        let option = word.text.trim().strip_prefix(|c| c == '/' || DASHES.contains(&c));
        let Some(option) = option.filter(|it| !it.contains('/')) else {
            if effects.doubt.is_none() && word.is_exact() {
                // pwsh takes it for a file, and Windows PowerShell takes it for text.
                return (name == "powershell").then(|| joined(rest));
            }
            // It may be the value of an option that is not known.
            (effects.doubt, first_operand, rest) = (unknown(), first_operand.or(Some(rest)), after);
            continue;
        };
        let option = option.trim_start_matches(DASHES).to_ascii_lowercase();
        let is = |whole: &str, shortest: &str| {
            whole.starts_with(&option) && option.starts_with(shortest)
        };
        let known = OPTIONS.iter().find(|(whole, shortest, _)| is(whole, shortest));
        let (values, after) = after.split_at(known.map_or(0, |known| known.2).min(after.len()));
        if is("command", "c") {
            return Some(joined(after));
        } else if is("file", "f") || is("version", "v") && after.is_empty() {
            return None;
        } else if known.is_none() || !values.iter().all(Argument::is_exact) {
            effects.doubt = unknown();
        }
        rest = after;
    }
    first_operand.map(joined)
}

fn cmd_text(arguments: &[Argument], effects: &mut Effects) -> Option<Argument> {
    // Git Bash needs `//c` to pass `/c`.
    let switch = |word: &Argument| word.text.to_ascii_lowercase().replace("//", "/");
    let is_harmless = |word: &&Argument| has("/d /q /s /e:on /v:off", &switch(word));
    let rest = &arguments[arguments.iter().take_while(is_harmless).count()..];
    if !rest.is_empty() && !has("/c /k", &switch(&rest[0])) {
        effects.doubt = Some("an option of `cmd` that is not known".into());
    }
    let is_start = |word: &Argument| ["/c", "/k", "/r"].iter().any(|it| switch(word).contains(it));
    let (start, words) = rest[rest.iter().position(is_start)?..].split_first()?;
    let attached =
        start.text.get(2..).filter(|text| !text.is_empty() && !start.text.starts_with("//"));
    let words = [Vec::from_iter(attached.map(Argument::exact)), words.to_vec()].concat();
    // The caller quotes a word that has a space, and cmd strips the quotes if they come first.
    let has_space = |word: &Argument| word.text.contains([' ', '\t']);
    let requoted = |(at, word): (usize, &Argument)| match at > 0 && has_space(word) {
        true => word.with_text(&format!("\"{}\"", word.text)),
        false => word.clone(),
    };
    let mut text = joined(&Vec::from_iter(words.iter().enumerate().map(requoted)));
    let is_unclear = |word: &Argument| word.text.is_empty() || word.text.contains('"');
    if words.iter().any(is_unclear) || words.len() > 1 && has_space(&words[0]) {
        text.certainty = Certainty::Anything;
    }
    Some(text)
}

/// `Start-Process`, `start` and `call` are not understood, but what they run can be denied.
pub fn start(arguments: &[Argument], effects: &mut Effects) {
    effects.doubt = Some("a command that starts another".into());
    effects.raise(Class::Other, "it starts another command".into());
    if arguments.iter().any(|word| word.text.eq_ignore_ascii_case("runas")) {
        effects.escalate(Class::Dangerous, "it runs a command as an administrator".into());
    }
    let is_own = |word: &&Argument| word.text.is_empty() || word.text.rfind('/') == Some(0);
    let mut rest = arguments.iter().skip_while(is_own);
    let program = rest.next().cloned();
    let split = rest.flat_map(|list| list.text.split_whitespace().map(|word| list.with_text(word)));
    effects.inner.push(Runs::Words(program.into_iter().chain(split).collect()).into());
}
