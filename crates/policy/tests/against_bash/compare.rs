//! Whether what bash did is what the parser saw.

use crate::stubs::{FAILING, HOME, Observed};
use xjob_policy::syntax::{Access, Atom, Script, Simple, Word};

/// All that a verdict may assume about a word.
enum Shape {
    Exact(Vec<u8>),
    /// One word, or with a wildcard several, with this start and end.
    Between {
        start: Vec<u8>,
        end: Vec<u8>,
        repeats: bool,
    },
    Anything,
}

fn shape(word: &Word) -> Shape {
    let (mut pieces, mut repeats) = (vec![Vec::new()], false);
    let bracket = word.0.iter().position(|atom| atom.is_bare(b'['));
    let bracket_end = word.0.iter().rposition(|atom| atom.is_bare(b']'));
    for (at, atom) in word.0.iter().enumerate() {
        let is_in_brackets = bracket.is_some_and(|open| open <= at) && Some(at) <= bracket_end;
        let known = match atom {
            Atom::Variable { quoted: false, .. } | Atom::Unknown { quoted: false } => {
                return Shape::Anything;
            }
            _ if is_in_brackets || atom.is_bare(b'*') || atom.is_bare(b'?') => {
                repeats = true;
                None
            }
            Atom::Variable { name, .. } if &**name == "HOME" => Some(HOME.as_bytes()),
            Atom::Byte { byte, .. } => Some(std::slice::from_ref(byte)),
            _ => None,
        };
        match (known, pieces.last_mut()) {
            (Some(bytes), Some(piece)) => piece.extend(bytes),
            _ => pieces.push(Vec::new()),
        }
    }
    let start = pieces.remove(0);
    match pieces.pop() {
        Some(end) => Shape::Between { start, end, repeats },
        None => Shape::Exact(start),
    }
}

/// The pipe of a process substitution may get any number.
fn without_pipe_numbers(word: &[u8]) -> Vec<u8> {
    let text = String::from_utf8_lossy(word);
    let mut pieces = text.split("/dev/fd/");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, piece| done + "/dev/fd/63" + piece.get(2..).unwrap_or("")).into()
}

fn fits(shapes: &[Shape], words: &[Vec<u8>]) -> bool {
    let Some((shape, later)) = shapes.split_first() else { return words.is_empty() };
    let is_like = |word: &&Vec<u8>| match (shape, without_pipe_numbers(word)) {
        (Shape::Exact(text), word) => word == *text,
        (Shape::Between { start, end, .. }, word) => word.starts_with(start) && word.ends_with(end),
        (Shape::Anything, _) => true,
    };
    let (least, most) = match shape {
        Shape::Anything => (0, usize::MAX),
        Shape::Between { repeats: true, .. } => (1, usize::MAX),
        _ => (1, 1),
    };
    let most = words.iter().take(most).take_while(is_like).count();
    (least..=most).any(|taken| fits(later, &words[taken..]))
}

fn is_run_as(command: &Simple, run: &[Vec<u8>]) -> bool {
    fits(&Vec::from_iter(command.words.iter().map(shape)), run)
}

fn name(command: &Simple) -> Option<String> {
    command.words.first()?.text()
}

fn writes(command: &Simple, file: &Vec<u8>) -> bool {
    let is_named = |word| fits(&[shape(word)], std::slice::from_ref(file));
    command.files.iter().any(|(access, word)| *access == Access::Write && is_named(word))
}

/// With no branch and no failed redirection or expansion, bash reaches every command.
pub fn is_straight(text: &str, observed: &Observed) -> bool {
    let text = text.replace("\\\n", "");
    let has_any = |tokens: &[&str]| tokens.iter().any(|token| text.contains(token));
    let may_skip = has_any(&["&&", "||", "if", "once", "[["]);
    let may_hide_errors = has_any(&["2>", "2<", "&>", "|&"]);
    let may_loop_over_nothing = has_any(&["for"]) && has_any(&["$", "`"]);
    !may_skip && !may_hide_errors && !may_loop_over_nothing && observed.errors.is_empty()
}

pub fn difference(text: &str, script: &Script, observed: &Observed) -> Option<String> {
    let commands = &script.commands;
    let can_run = |command: &&Simple| {
        command.after.is_none_or(|earlier| name(&commands[earlier]).as_deref() != Some(FAILING))
    };
    let is_seen =
        |run: &&Vec<_>| commands.iter().filter(can_run).any(|command| is_run_as(command, run));
    let is_seen_file = |file: &&Vec<u8>| commands.iter().any(|command| writes(command, file));
    // Tests and sums have grammars of their own, and an error there only stops the shell.
    let is_refusal = |line: &&str| {
        (line.contains("syntax error") || line.contains("unexpected EOF"))
            && !text.contains("[[")
            && !text.contains("((")
    };
    if let Some(run) = observed.runs.iter().find(|run| !is_seen(run)) {
        let words = Vec::from_iter(run.iter().map(|word| String::from_utf8_lossy(word)));
        return Some(format!("bash ran {words:?}"));
    } else if let Some(file) = observed.written.iter().find(|file| !is_seen_file(file)) {
        return Some(format!("bash wrote {:?}", String::from_utf8_lossy(file)));
    } else if let Some(line) = observed.errors.lines().find(is_refusal) {
        return Some(format!("bash refused it: {line}"));
    } else if !is_straight(text, observed) {
        return None;
    }
    let is_run = |command: &&Simple| observed.runs.iter().any(|run| is_run_as(command, run));
    let named = || commands.iter().filter(|command| name(command).is_some());
    let most = commands.iter().filter(|command| !command.words.is_empty()).count();
    // A loop over a wildcard runs its body any number of times.
    let is_counted = !commands.iter().any(|command| command.is_in_loop) && !text.contains("for");
    match named().find(|command| !is_run(command)) {
        Some(command) => Some(format!("bash did not run {:?}", command.source)),
        None => (is_counted && !(named().count()..=most).contains(&observed.runs.len()))
            .then(|| format!("bash ran {} commands", observed.runs.len())),
    }
}
