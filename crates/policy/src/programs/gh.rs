//! GitHub's client. Only the commands that print what a repository holds are known.

use super::Effects;
use super::options::{Operands, Parsed, Program};
use super::table::reads;
use crate::Class;
use crate::argument::Argument;

#[rustfmt::skip]
const COMMANDS: &[Program] = &[
    reads("pr/view pr/list pr/ls pr/status pr/diff pr/checks issue/view issue/list issue/ls issue/status \
        run/view run/list run/ls run/watch workflow/view workflow/list release/view release/list repo/view \
        label/list", Operands::Custom(stays_on_github))
        .flags("-cv --all --comments --draft --exit-status --fail-fast --log --log-failed --name-only --patch \
            --required --verbose --watch --yaml")
        .values("-ABbHjLlqRSs --assignee --attempt --author --base --branch --color --commit --event --head \
            --interval --job --jq --json --label --limit --milestone --repo --search --state --status --user --workflow")
        .writes("--web"),
];

/// Returns whether it is one of those commands.
pub fn examine(arguments: &[Argument], effects: &mut Effects) -> bool {
    let [object, verb, rest @ ..] = arguments else { return false };
    let known = Program::named(COMMANDS, &format!("{}/{}", object.text, verb.text));
    known
        .map(|row| row.examine(&format!("gh {} {}", object.text, verb.text), rest, effects))
        .is_some()
}

/// A URL or `HOST/OWNER/NAME` would send a request, with whatever it holds, to any host.
fn stays_on_github(parsed: &Parsed, effects: &mut Effects) {
    let names_a_host = |word: &Argument| {
        let is_elsewhere = word.text.contains([':', '@']) || word.text.matches('/').count() > 1;
        !word.is_exact() || is_elsewhere && !word.text.starts_with("https://github.com/")
    };
    let reads_variables =
        |filter: &Argument| !filter.is_exact() || filter.text.to_lowercase().contains("env");
    if parsed.operands.iter().chain(parsed.values("-R --repo")).any(names_a_host) {
        effects.raise(Class::Other, "`gh` may call another host than GitHub".into());
    } else if parsed.values("-q --jq").any(reads_variables) {
        effects.raise(Class::Other, "this `gh` filter may read the environment".into());
    }
}
