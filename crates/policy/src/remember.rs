//! What to offer to remember: a prefix where that is safe, and otherwise the exact command.

use crate::analysis::{Analysis, Class, Part};
use crate::names::plain_name;
use crate::programs::is_cmdlet;
use crate::syntax::Dialect;
use crate::{Prefix, Rule};

/// Alone, they would allow anything. With a script or a module, they are one command.
const INTERPRETERS: &str = "sh bash dash zsh fish pwsh ksh python py node nodejs deno bun ruby perl php lua java rscript tsx ts-node source .";
/// Their first operand says what they do.
const HAVE_VERBS: &str = "git npm pnpm yarn npx bunx cargo rustup go docker podman kubectl helm pip uv uvx poetry pipx \
    conda bundle gem composer dotnet gh apt apt-get brew systemctl terraform aws gcloud az winget choco scoop xjob xgate";
/// Their second does too.
const HAVE_OBJECTS: &str = "run run-script exec dlx x compose container image pip tool pr issue repo stash remote worktree submodule";
/// Their operands are all that matters, so their name says too little.
const ONLY_EXACTLY: &str = "rm mv ln rmdir unlink shred truncate tee install rsync scp ssh curl wget nc kill pkill killall \
    env printenv eval exec xargs find awk gawk sed watch parallel trap alias export set xsend \
    powershell cmd wsl call mklink robocopy xcopy reg taskkill rename";

fn is_in(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|member| member == word)
}

pub fn rule_for(analysis: &Analysis) -> Option<Rule> {
    let is_beyond_rules = |part: &Part| part.class == Class::Dangerous || part.outside.is_some();
    if analysis.doubt.is_some()
        || analysis.excess.is_some()
        || analysis.parts.iter().any(is_beyond_rules)
    {
        return None;
    }
    let mut parts = analysis.parts.iter().filter(|part| !part.is_wrapper || !part.is_coverable);
    let only = parts
        .next()
        .filter(|part| !analysis.is_chain && part.is_coverable && parts.next().is_none());
    only.and_then(prefix_of).map(Rule::Prefix).or_else(|| analysis.exact.clone().map(Rule::Exact))
}

fn prefix_of(part: &Part) -> Option<Prefix> {
    let words: Vec<&str> =
        part.words.iter().map_while(|word| word.is_exact().then_some(&*word.text)).collect();
    let name = &*plain_name(&part.words.first()?.text);
    // A cmdlet's parameters come in any order, so its first words say too little.
    if part.dialect != Dialect::Bash && part.class != Class::Create && is_cmdlet(name) {
        return None;
    }
    let family = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let is_operand = |position: usize| {
        words.get(position).is_some_and(|word| !word.is_empty() && !word.starts_with('-'))
    };
    let is_verb = |position: usize| {
        is_operand(position)
            && words[position].chars().all(|c| c.is_ascii_alphanumeric() || "-_:".contains(c))
    };
    let has_object = words.get(1).is_some_and(|verb| is_in(HAVE_OBJECTS, verb));
    let length = if is_in(ONLY_EXACTLY, name) {
        return None;
    } else if is_in(INTERPRETERS, family) || is_in(INTERPRETERS, name) {
        if words.get(1) == Some(&"-m") || has_object { 3 } else { 2 }
    } else if is_in(HAVE_VERBS, family) {
        if has_object { 3 } else { 2 }
    } else if part.class == Class::Other && is_verb(1) && name != "xstop" {
        2
    } else {
        1
    };
    // The last word must narrow it: `npm run` or `uv run python` would allow anything.
    let last = words.get(length - 1)?;
    let is_open = is_in(
        INTERPRETERS,
        plain_name(last).trim_end_matches(|c: char| c.is_ascii_digit() || c == '.'),
    );
    let narrows = length == 1 || is_operand(length - 1) && !is_open && *last != "eval";
    narrows.then(|| Prefix(words[..length].iter().map(|&word| word.to_owned()).collect()))
}
