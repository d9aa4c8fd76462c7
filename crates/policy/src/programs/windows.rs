//! cmd's builtins and the programs of Windows, whose switches start with a slash.

use super::options::{Operands, Parsed, Program, has};
use super::table::{changes, reads};
use super::{Effects, operands, shells, taint_of};
use crate::Class;
use crate::argument::{Argument, Certainty};
use crate::names::{file_name, plain_name};
use crate::syntax::{Access, Dialect, Simple};
use crate::windows_paths::{has_drive, with_slashes};

const BUILTINS: &str = "assoc break call cd chdir cls color copy date del dir dpath echo endlocal erase exit ftype goto \
    keys md mkdir mklink move path pause popd prompt pushd rd rem ren rename rmdir set setlocal shift start time \
    title type ver verify vol";

/// Unix has other programs of these names, which may be on a Windows `PATH` too.
const ALSO_ON_UNIX: &str = "expand find sort tree";

/// In these rows, `flags` are whole switches in lower case. A switch that ends in a colon has a value.
#[rustfmt::skip]
const BUILTIN_ROWS: &[Program] = &[
    reads("echo cls ver exit popd", Operands::Anything),
    reads("dir", Operands::Read).flags("a a: a-d ad b d l n o o: o-d od on p q s t: w x").follows("-s"),
    reads("type", Operands::Read),
    reads("cd chdir pushd", Operands::Custom(enter)).flags("d"),
    Program::new("md mkdir", Class::Create, Operands::Written),
    changes("del erase rd rmdir", Operands::Deleted).flags("f q s"),
    changes("copy", Operands::Custom(operands::copy)).flags("b y"),
    changes("move ren rename", Operands::Custom(operands::rename)).flags("y"),
];

#[rustfmt::skip]
const PROGRAMS: &[Program] = &[
    reads("findstr", Operands::PatternThenRead("-c")).flags("b c: e i l m n o p r s v x").follows("-s"),
    reads("find", Operands::PatternThenRead("")).flags("c i n v"),
    reads("sort tree where", Operands::Read),
    reads("tasklist", Operands::Refused).flags("nh v"),
    changes("expand", Operands::Written),
];

/// What a command in cmd text would do.
pub fn effects_in_cmd(simple: &Simple) -> Effects {
    let argument = |word| Argument::of(word, &|_| None);
    let words: Vec<Argument> = simple.words.iter().map(argument).collect();
    let mut effects = Effects::new(&words);
    match words.split_first() {
        Some((program, rest)) if is_builtin(&program.text) => builtin(program, rest, &mut effects),
        _ => effects = super::effects(&words, None, Dialect::Cmd),
    }
    for (access, file) in &simple.files {
        match (access, argument(file)) {
            (_, file) if file.text.eq_ignore_ascii_case("nul") => {}
            (Access::Read, file) => effects.reads.push(file),
            (Access::Write, file) => effects.write_to(file),
        }
    }
    effects
}

pub fn is_builtin(program: &str) -> bool {
    has(BUILTINS, &plain_name(program))
}

fn builtin(program: &Argument, arguments: &[Argument], effects: &mut Effects) {
    let name = plain_name(&program.text);
    if !program.text.eq_ignore_ascii_case(&name) {
        effects.escalate(Class::Other, format!("`{}` could be any program", program.text));
    }
    let sets_one = matches!(arguments, [only] if only.text.contains('='));
    match (Program::named(BUILTIN_ROWS, &name), &*name) {
        (Some(row), _) => {
            // A builtin splits its words at these too, unless they are quoted.
            let pieces = |word: &Argument| -> Vec<Argument> {
                let pieces = word.text.split([',', ';', '=', '+']).filter(|it| *it != word.text);
                pieces.map(|piece| word.with_text(piece)).chain([word.clone()]).collect()
            };
            examine_row(row, &name, &Vec::from_iter(arguments.iter().flat_map(pieces)), effects);
        }
        (None, "set") if sets_one => {
            taint_of(arguments).into_iter().for_each(|why| effects.escalate(Class::Other, why));
        }
        (None, "call" | "start") => shells::start(arguments, effects),
        (None, _) => effects.unknown_program(&name, arguments),
    }
}

/// Adds what the Windows program of this name would do. Returns whether that is its only reading.
pub fn examine(name: &str, arguments: &[Argument], effects: &mut Effects) -> bool {
    let Some(row) = Program::named(PROGRAMS, name) else { return false };
    examine_row(row, name, arguments, effects);
    if name == "find" {
        effects.reads_content = Some(true);
    }
    !has(ALSO_ON_UNIX, name)
}

fn examine_row(row: &Program, name: &str, arguments: &[Argument], effects: &mut Effects) {
    if matches!(row.operands, Operands::Anything) {
        return;
    }
    let mut parsed = Parsed::default();
    for word in arguments {
        let starts: &[char] = if name == "findstr" { &['/', '-'] } else { &['/'] };
        let Some(switches) = word.text.strip_prefix(starts).map(str::to_ascii_lowercase) else {
            parsed.is_open |= !word.is_known();
            let path = word.with_text(&with_slashes(&word.text));
            let has_wildcard = path.text.contains(['*', '?']);
            let least = if has_wildcard { Certainty::Glob } else { Certainty::Exact };
            parsed.operands.push(Argument { certainty: word.certainty.max(least), ..path });
            continue;
        };
        let switches = switches.split_inclusive(':').next().unwrap_or_default();
        let option = |switch: &str| format!("-{}", switch.trim_end_matches(':'));
        parsed.options.extend(switches.split('/').map(|switch| (option(switch), None)));
        if !word.is_known()
            || switches.is_empty()
            || !switches.split('/').all(|it| has(row.flags, it))
        {
            effects.escalate(
                Class::Other,
                format!("`{name} {}` is not known to be harmless", word.text),
            );
        }
    }
    row.raise_to_class(name, effects);
    if parsed.is_open {
        effects.raise(Class::Other, format!("`{name}` has a word that could be any option"));
    }
    row.examine_operands(name, &parsed, effects);
}

fn enter(parsed: &Parsed, effects: &mut Effects) {
    let to = match &parsed.operands[..] {
        [] => return,
        [to] => to.clone(),
        _ => Argument::anything(),
    };
    effects.reads.push(to.clone());
    effects.moves_to = Some(to);
}

/// Whether it formats a drive or changes the machine's registry. Projects have a `format` too.
pub fn is_dangerous(name: &str, arguments: &[Argument]) -> bool {
    let mut words = arguments.iter().map(|word| word.text.to_ascii_lowercase());
    match name {
        "format" => words.any(|word| has_drive(&word) && word.len() <= 3),
        "reg" => {
            words.next().is_some_and(|verb| has("add delete", &verb))
                && words.any(|key| key.starts_with("hklm") || key.starts_with("hkey_local_machine"))
        }
        _ => false,
    }
}

/// A program such as `npm` is a batch file, and cmd reads the arguments of one as its own text.
pub fn notice_batch_syntax(words: &[Argument], effects: &mut Effects) {
    let is_syntax = |word: &Argument| {
        let is_quoted = word.text.contains(' ');
        word.text.contains('"')
            || word.text.matches('%').count() > 1
            || !is_quoted && word.text.contains(['&', '|', '<', '>'])
    };
    let name = words.first().map(|program| file_name(&program.text)).unwrap_or_default();
    let may_be_batch =
        effects.class == Class::Other || name.ends_with(".cmd") || name.ends_with(".bat");
    if may_be_batch && words.iter().any(is_syntax) {
        effects
            .escalate(Class::Other, "a batch file would read one of its words as cmd text".into());
    }
}
