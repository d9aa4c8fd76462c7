//! Programs that run another command.

use super::options::{Operands, Parsed, Program, has};
use super::table::reads;
use super::{Effects, Inner, Runs, taint_of};
use crate::Class;
use crate::argument::{Argument, Certainty};

const fn runs(names: &'static str) -> Program {
    reads(names, Operands::Text)
}

/// They add nothing of their own, so a verdict looks through them.
#[rustfmt::skip]
const TRANSPARENT: &[Program] = &[
    runs("env").flags("-i --ignore-environment").values("-uS --unset --split-string").paths("-C --chdir"),
    runs("timeout").flags("-v --foreground --preserve-status --verbose").values("-ks --kill-after --signal"),
    runs("nice").flags("-#").values("-n --adjustment"),
    runs("nohup builtin"),
    runs("exec").values("-a"),
    runs("command").flags("-pvV"),
    runs("time").flags("-pv --portability --verbose").values("-fo --format --output"),
    runs("stdbuf").values("-ioe --input --output --error"),
];

/// They are not read-only themselves, and what they run can only make a verdict stricter.
#[rustfmt::skip]
const OPAQUE: &[Program] = &[
    runs("sudo doas pkexec run0").values("-CDghpRTUu --user --group"),
    runs("xargs").joined("-eil").values("-adEIJLnPs --arg-file --delimiter --max-args --max-chars --max-procs"),
    runs("setsid busybox unbuffer"),
    runs("ionice").values("-cn"),
    runs("strace ltrace").values("-eops"),
    runs("flock chroot taskset chrt").values("-wE"),
    runs("watch parallel").values("-nj --interval --jobs"),
];

const SHELL: Program = runs("sh bash dash zsh ksh ash fish su").values("-oO --rcfile --init-file");

/// Returns whether the program is one of these.
pub fn examine(
    name: &str,
    arguments: &[Argument],
    input: Option<&Argument>,
    effects: &mut Effects,
) -> bool {
    if let Some(program) = Program::named(TRANSPARENT, name) {
        look_through(name, program.parse(arguments, true), effects);
        return true;
    }
    let inner = if let Some(program) = Program::named(OPAQUE, name) {
        opaque(name, program.parse(arguments, true).operands)
    } else if has(SHELL.names, name) {
        // `+e` is an option too.
        let dashed = |word: &Argument| match word.text.strip_prefix('+') {
            Some(letters) => word.with_text(&format!("-{letters}")),
            None => word.clone(),
        };
        let parsed = SHELL.parse(&Vec::from_iter(arguments.iter().map(dashed)), name != "su");
        let text = match &parsed.operands[..] {
            [.., text] if name == "su" && parsed.has("-c") => Some(text.clone()),
            [text, ..] if parsed.has("-c") => Some(text.clone()),
            _ => input.cloned(),
        };
        text.map(Runs::Text)
    } else if name == "eval" {
        Some(Runs::Text(joined(arguments)))
    } else if name == "trap" {
        arguments.iter().find(|text| !text.text.starts_with('-')).cloned().map(Runs::Text)
    } else {
        return false;
    };
    effects.unknown_program(name, if inner.is_some() { &[] } else { arguments });
    let shell = has(SHELL.names, name).then(|| Argument::exact(name));
    effects.inner.extend(inner.map(|runs| Inner { shell, ..runs.into() }));
    if name == "eval" {
        effects.moves_to = Some(Argument::anything());
    }
    true
}

pub fn joined(words: &[Argument]) -> Argument {
    let text = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
    let certainty = words.iter().map(|word| word.certainty).max().unwrap_or(Certainty::Exact);
    Argument { certainty, ..Argument::exact(text) }
}

fn opaque(name: &str, mut words: Vec<Argument>) -> Option<Runs> {
    let own = match name {
        "flock" | "chroot" | "taskset" | "chrt" => 1,
        _ => words.iter().take_while(|word| word.text.contains('=')).count(),
    };
    words.drain(..own.min(words.len()));
    match name {
        _ if words.is_empty() => None,
        "watch" | "parallel" => Some(Runs::Text(joined(&words))),
        "flock" if words[0].is("-c") => Some(Runs::Text(joined(&words[1..]))),
        "xargs" => Some(Runs::Words([words, vec![Argument::anything()]].concat())),
        _ => Some(Runs::Words(words)),
    }
}

fn look_through(name: &str, parsed: Parsed, effects: &mut Effects) {
    effects.is_wrapper = true;
    if name == "command" && parsed.has("-vV") {
        effects.is_wrapper = false;
        return;
    }
    let own = match name {
        "timeout" => parsed.operands.len().min(1),
        "env" => parsed
            .operands
            .iter()
            .take_while(|word| word.text.contains('=') || word.is("-"))
            .count(),
        _ => 0,
    };
    let (own, words) = parsed.operands.split_at(own);
    let split_text = parsed.values("-S --split-string").next().filter(|_| name == "env");
    if parsed.unknown.is_some()
        || parsed.is_open
        || split_text.is_some()
        || !own.iter().all(Argument::is_exact)
    {
        effects.doubt = Some(format!("an option of `{name}` that is not known"));
    }
    let is_env = name == "env";
    if parsed.has("-ao --output") && has("time exec", name) {
        effects.escalate(Class::Other, format!("`{name}` writes a file or renames its command"));
    }
    let runs = match (split_text, words) {
        (Some(text), _) => Runs::Text(joined(&[std::slice::from_ref(text), words].concat())),
        (None, []) => {
            effects.is_wrapper = false;
            if is_env && !parsed.has("--help --version") {
                effects.raise(Class::Other, "`env` may print secrets".into());
            }
            return;
        }
        (None, words) => Runs::Words(words.to_vec()),
    };
    if has("command builtin", name) {
        let runs_any = |list| words.iter().any(|word| has(list, &word.text));
        effects.moves_to = runs_any("cd pushd popd eval source .").then(Argument::anything);
        if runs_any("read") {
            effects.doubt = Some(format!("`read` behind `{name}`"));
        }
    }
    let folder = parsed.values("-C --chdir").last().cloned();
    effects.inner.push(Inner { folder, taint: taint_of(own).filter(|_| is_env), ..runs.into() });
}
