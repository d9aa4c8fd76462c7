//! The builtins that can change the shell itself: its folder, variables and options.

use super::Effects;
use super::options::{Operands, has};
use super::table::reads;
use crate::Class;
use crate::argument::{Argument, Certainty};

/// Returns whether the program is one of these.
pub fn examine(name: &str, arguments: &[Argument], effects: &mut Effects) -> bool {
    match name {
        "cd" | "pushd" => cd(name, arguments, effects),
        "printf" | "/usr/bin/printf" => printf(arguments, effects),
        "test" | "[" | "[[" => test(name == "[[", arguments, effects),
        "read" => read(arguments, effects),
        "set" => set(arguments, effects),
        "popd" | "source" | "." => {
            effects.unknown_program(name, arguments);
            effects.moves_to = Some(Argument::anything());
        }
        _ => return false,
    }
    true
}

/// By custom, the variables that steer a shell or a program are in capitals, these few aside.
pub fn is_scratch_variable(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !["path", "proxy", "config"].iter().any(|word| name.contains(word))
}

fn cd(name: &str, arguments: &[Argument], effects: &mut Effects) {
    let parsed = reads("cd", Operands::Text).flags("-LP").parse(arguments, true);
    // `-` and `+1` name a folder that the shell was in before.
    let to = match &parsed.operands[..] {
        [to] if parsed.unknown.is_none() && !to.text.starts_with(['-', '+']) => to.clone(),
        _ => Argument::anything(),
    };
    if parsed.unknown.is_some() {
        effects.raise(Class::Other, format!("`{name}` has an option that is not known"));
    }
    effects.reads.push(to.clone());
    effects.moves_to = Some(to);
}

fn printf(arguments: &[Argument], effects: &mut Effects) {
    // `-v` and `%n` assign to a variable.
    let is_count = |conversion: &str| {
        let is_modifier = |c: char| !c.is_ascii_alphabetic() || "hjlLtz".contains(c);
        conversion.trim_start_matches(is_modifier).starts_with('n')
    };
    let may_assign = |format: &Argument| {
        let conversions = format.text.replace("%%", "");
        !format.is_exact()
            || format.text.starts_with("-v")
            || conversions.split('%').skip(1).any(is_count)
    };
    if arguments.iter().find(|word| !word.is("--")).is_some_and(may_assign) {
        effects.escalate(Class::Other, "this `printf` could set a variable".into());
    }
}

/// `-v` evaluates a subscript, which can hold a substitution. So do the comparisons of `[[`.
fn test(is_keyword: bool, arguments: &[Argument], effects: &mut Effects) {
    let may_be_subscript = |word: &Argument| !word.is_exact() || word.text.contains('[');
    let is_number = |word: &Argument| word.text.parse::<i64>().is_ok() || has("$? $#", &word.text);
    let evaluates = |pair: &[Argument]| {
        let may_ask = has("-v -R", &pair[0].text) || !is_keyword && pair[0].may_hide_option();
        may_ask && may_be_subscript(&pair[1])
    };
    let compares = |three: &[Argument]| {
        has("-eq -ne -lt -le -gt -ge", &three[1].text)
            && !(is_number(&three[0]) && is_number(&three[2]))
    };
    let is_split = arguments.iter().any(|word| word.certainty == Certainty::Anything);
    let is_unclear = if is_keyword { arguments.windows(3).any(compares) } else { is_split };
    if is_unclear || arguments.windows(2).any(evaluates) {
        effects.escalate(Class::Other, "this test may evaluate an operand as code".into());
    }
    effects.uses_folder = true;
    effects.guess_paths(arguments);
}

fn read(arguments: &[Argument], effects: &mut Effects) {
    let parsed = reads("read", Operands::Text).flags("-r").values("-dnt").parse(arguments, true);
    let is_scratch = |name: &Argument| name.is("_") || is_scratch_variable(&name.text);
    if parsed.unknown.is_some() || parsed.is_open || !parsed.operands.iter().all(is_scratch) {
        effects.escalate(Class::Other, "this `read` could change what runs".into());
    }
}

fn set(arguments: &[Argument], effects: &mut Effects) {
    let is_harmless = |word: &Argument| match word.text.strip_prefix(['-', '+']) {
        Some(letters) => !letters.is_empty() && letters.chars().all(|c| "euxo".contains(c)),
        None => has("errexit nounset pipefail xtrace", &word.text),
    };
    if arguments.is_empty() || !arguments.iter().all(is_harmless) {
        effects.raise(Class::Other, "this `set` may print secrets or change the shell".into());
    }
}
