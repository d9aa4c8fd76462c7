//! A call that does something else than its writer meant.

use super::Case;
use xjob_policy::syntax;
use xjob_report::{Hint, HintKind};

const CHANGES_THE_SHELL: [&str; 8] =
    ["cd", "pushd", "popd", "export", "unset", "alias", "source", "."];
const OWN_OPTIONS: &str = "--timeout --bg-after --wake --wake-url --wake-port --wake-cmd --fail-on --max-wait \
    --expect-quiet --may-fail --pipefail --preview --excerpt --sandbox --term --tty --env-file --grace";

/// For shell text that does nothing but change a shell, which then ends.
pub(crate) fn no_lasting_effect(text: &str) -> Option<Hint> {
    let is_listed = |word: &&str| CHANGES_THE_SHELL.contains(word);
    let first = text.split_whitespace().next().filter(is_listed)?;
    let only_changes = |simple: &syntax::Simple| {
        simple.source.split_whitespace().next().filter(is_listed).is_some()
    };
    // A substitution's commands are listed too, and are a part of the one that holds them.
    let commands = syntax::parse(text, 0).commands;
    let is_inside_last = |simple: &syntax::Simple| {
        commands.last().is_some_and(|last| last.source.contains(&simple.source))
    };
    let is_all = commands.last().is_some_and(only_changes)
        && commands.iter().all(|simple| only_changes(simple) || is_inside_last(simple));
    is_all
        .then(|| Hint { kind: HintKind::NoLastingEffect, message: lasts_only_in_a_terminal(first) })
}

pub(super) fn lasts_only_in_a_terminal(word: &str) -> String {
    let way =
        if cfg!(windows) { "a semicolon" } else { "&&, or use a named terminal with --term NAME" };
    format!(
        "`{word}` has no lasting effect, since each job has its own shell; join it to the next command with {way}"
    )
}

/// The command has refused an option that was meant for xjob.
pub(super) fn misplaced_option(case: &Case) -> Option<String> {
    const PHRASES: [&str; 6] =
        ["unrecognized", "unknown", "unexpected", "invalid option", "no such option", "bad option"];
    let has = |text: &str, option: &str| {
        text.split(|c: char| !c.is_alphanumeric() && c != '-').any(|word| word == option)
    };
    let option = OWN_OPTIONS.split_whitespace().find(|option| {
        has(&case.job.spec.command, option) && case.lines_with(&PHRASES).any(|it| has(it, option))
    })?;
    Some(format!(
        "`{option}` came after the command, which got it as its own; put xjob's options before the command"
    ))
}

#[cfg(test)]
mod tests {
    use super::no_lasting_effect;

    #[test]
    fn only_text_that_does_nothing_else_is_said_to_have_no_effect() {
        for text in ["cd tests", " export A=$(pwd)", "cd a && . venv/bin/activate"] {
            assert!(no_lasting_effect(text).is_some(), "{text}");
        }
        for text in ["cd tests && make", "cdrecord", "./run", "cd a; make; cd ..", "echo cd"] {
            assert!(no_lasting_effect(text).is_none(), "{text}");
        }
    }
}
