//! What a command in PowerShell text would do, under each reading of its name.
//!
//! `ls` is a cmdlet on Windows and a program elsewhere. Such a command gets the effects of both.

use super::cmdlet_table::Cmdlet;
use super::cmdlets::{self, Element};
use super::{Effects, Inner, aliases, shells, taint_of, windows};
use crate::Class;
use crate::argument::{Argument, Certainty};
use crate::names::{file_name, system_name};
use crate::syntax::{Atom, Dialect, Simple, Word};

type Variables<'v> = &'v dyn Fn(&str) -> Option<String>;

/// `listed` holds the paths whose files an earlier stage of the pipeline has passed on.
pub fn effects(simple: &Simple, variable: Variables, listed: &mut Vec<Argument>) -> Effects {
    let mut effects = command(simple, variable, listed);
    for (_, file) in &simple.files {
        if !matches!(&file.0[..], [Atom::Variable { name, .. }] if name.eq_ignore_ascii_case("null"))
        {
            effects.write_to(cmdlets::path(&argument(&file.0, variable)));
        }
    }
    let values = simple.inputs.iter().chain(simple.assignments.iter().map(|(_, value)| value));
    effects.notice_secrets(&Vec::from_iter(values.map(|value| Argument::of(value, variable))));
    for (name, value) in &simple.assignments {
        let value = Argument::of(value, variable);
        let exported = name.split_once(':').map(|(_, name)| format!("{name}={}", value.text));
        if let Some(reason) = exported.and_then(|it| taint_of(&[value.with_text(&it)])) {
            effects.escalate(Class::Other, reason);
        }
    }
    effects
}

fn command(simple: &Simple, variable: Variables, listed: &mut Vec<Argument>) -> Effects {
    let Some((first, rest)) = simple.words.split_first() else { return Effects::new(&[]) };
    let mut program = Argument::of(first, variable);
    // As a name, it is an alias and no wildcard.
    if program.text == "?" {
        program.certainty = Certainty::Exact;
    }
    let passed = rest.iter().flat_map(|word| as_passed(word, variable));
    let words: Vec<Argument> = [program.clone()].into_iter().chain(passed).collect();
    let (written, is_piped) = (file_name(&program.text), simple.piped_from.is_some());
    let known = aliases::cmdlet_of(&written);
    let (name, row) = (known.unwrap_or(&written), Cmdlet::named(known.unwrap_or(&written)));
    let is_cmdlet = known.is_some() || row.is_some();
    let mut effects = Effects::new(&words);
    if !is_cmdlet || aliases::may_be_program(&written) || system_name(&program).is_none() {
        effects = super::effects(&words, None, Dialect::PowerShell);
        windows::notice_batch_syntax(&words, &mut effects);
    }
    if !is_piped {
        listed.clear();
    }
    let elements = Vec::from_iter(rest.iter().map(|word| element(word, variable)));
    let values = || elements.iter().flat_map(|element| element.values.clone()).collect::<Vec<_>>();
    match (row, name) {
        (Some(row), _) => row.examine((name, &program.text), &elements, is_piped, &mut effects),
        (None, "invoke-expression") => {
            effects.doubt = Some("`Invoke-Expression`".into());
            let text = |value| Inner::text(value, "pwsh");
            effects.inner.extend(values().into_iter().map(text));
        }
        (None, "start-process") => shells::start(&values(), &mut effects),
        _ => {}
    }
    if is_cmdlet && row.is_none() {
        effects.unknown_program(&program.text, &values());
    }
    match name {
        "get-childitem" | "get-item" => listed.extend_from_slice(&effects.reads),
        // It reads the files that are piped to it, through links too.
        "select-string" => {
            effects.trees.extend_from_slice(listed);
            effects.reads.append(listed);
        }
        _ => {}
    }
    effects.notice_secrets(&words);
    effects
}

/// A leading `~` is the home folder.
fn argument(atoms: &[Atom], variable: Variables) -> Argument {
    let is = |at: usize, wanted: &[u8]| matches!(atoms.get(at), Some(Atom::Byte { byte, .. }) if wanted.contains(byte));
    let mut word = Word(atoms.to_vec());
    if is(0, b"~") && (atoms.len() == 1 || is(1, b"/\\")) {
        word.0[0] = Atom::Variable { name: "HOME".into(), quoted: true };
    }
    Argument::of(&word, variable)
}

fn items(atoms: &[Atom], variable: Variables) -> Vec<Argument> {
    atoms.split(|atom| atom.is_bare(b',')).map(|item| argument(item, variable)).collect()
}

fn is_filter(word: &Word) -> bool {
    word.0.first().is_some_and(|first| first.is_bare(b'{'))
}

/// `--` counts as a parameter, which no row lists.
fn element(word: &Word, variable: Variables) -> Element {
    let is_parameter = matches!(&word.0[..], [dash, Atom::Byte { byte, quoted: false }, ..]
        if dash.is_bare(b'-') && (byte.is_ascii_alphabetic() || *byte == b'-' && word.0.len() == 2));
    if is_filter(word) {
        return Element { parameter: None, values: vec![Argument::anything()], is_filter: true };
    } else if !is_parameter {
        return Element { parameter: None, values: items(&word.0, variable), is_filter: false };
    }
    let mut halves = word.0[1..].splitn(2, |atom| atom.is_bare(b':'));
    let name = argument(halves.next().unwrap_or_default(), variable).text.to_ascii_lowercase();
    let values = halves.next().map(|value| items(value, variable)).unwrap_or_default();
    Element { parameter: Some(name), values, is_filter: false }
}

/// A word as a program gets it. Windows PowerShell drops an empty word and escapes nothing, and
/// versions differ on whether a list is one word, so each of those could be any words.
fn as_passed(word: &Word, variable: Variables) -> Vec<Argument> {
    let mut items = items(&word.0, variable);
    let is_unclear = items.len() > 1 || is_filter(word);
    for item in &mut items {
        let text = &item.text;
        let escapes_its_quote = text.ends_with('\\') && text.contains(char::is_whitespace);
        if is_unclear
            || !item.is_known()
            || text.is_empty()
            || text.contains('"')
            || escapes_its_quote
        {
            item.certainty = Certainty::Anything;
        }
    }
    items
}
