//! git: its own options, and the commands that only read.

use super::Effects;
use super::options::Operands::{self, *};
use super::options::{Parsed, Program, has};
use super::table::reads;
use crate::Class;
use crate::argument::{Argument, suggests_secret};
use std::path::Path;

const GIT: Program = reads("git", Text)
    .flags("-Pv --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects")
    .values("-c --config-env --namespace")
    .paths("-C --git-dir --work-tree");

const fn changes(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::Git, operands)
}

/// Their second word says what they do. A row names both, with `/` between.
const HAVE_OBJECTS: &str = "bisect config notes reflog remote stash submodule worktree";
/// Other keys can hold credentials.
const PLAIN_KEYS: &str = "user core init branch remote pull push fetch merge diff commit color";

#[rustfmt::skip]
const HISTORY: Program = reads("log show diff rev-list diff-tree diff-index diff-files whatchanged range-diff", Read)
    .flags("-abcDEFgimpPrRstuwWz# --abbrev --abbrev-commit --all --all-match --ancestry-path --author-date-order \
        --binary --boundary --branches --cached --cc --check --cherry --cherry-mark --cherry-pick --children --color \
        --color-moved --color-words --compact-summary --count --date-order --decorate --dirstat --exit-code \
        --extended-regexp --find-copies --find-copies-harder --find-renames --first-parent --fixed-strings --follow \
        --format --full-diff --full-history --full-index --function-context --graph --histogram --ignore-all-space \
        --ignore-blank-lines --ignore-cr-at-eol --ignore-space-at-eol --ignore-space-change --ignore-submodules \
        --invert-grep --left-only --left-right --max-parents --merge --merge-base --merges --min-parents --minimal \
        --name-only --name-status --no-abbrev --no-color --no-commit-id --no-decorate --no-ext-diff --no-index \
        --no-merges --no-notes --no-patch --no-prefix --no-renames --no-textconv --no-walk --not --notes --numstat \
        --objects --oneline --parents --patch --patch-with-stat --patience --perl-regexp --pickaxe-all \
        --pickaxe-regex --pretty --quiet --raw --reflog --regexp-ignore-case --relative --relative-date --remotes \
        --reverse --right-only --root --shortstat --simplify-by-decoration --source --staged --stat \
        --submodule --summary --tags --text --topo-order --unified --walk-reflogs --word-diff")
    .joined("-BCMU")
    .values("-GILnS --after --author --before --committer --date --diff-algorithm --diff-filter --exclude --grep \
        --max-count --since --skip --stat-width --until --word-diff-regex")
    .writes("--output --ext-diff --textconv --show-signature");

#[rustfmt::skip]
const COMMANDS: &[Program] = &[
    // History
    HISTORY,
    Program { names: "stash/list stash/show reflog/show", ..HISTORY },
    Program { names: "reflog", operands: Custom(reflog), ..HISTORY },
    reads("shortlog", Read)
        .flags("-cens# --all --email --no-merges --numbered --summary").joined("-w")
        .values("--after --author --before --group --since --until").writes(HISTORY.writes),
    reads("blame annotate", Read)
        .flags("-bceflnpstw --abbrev --incremental --line-porcelain --porcelain --root --show-email --show-name \
            --show-number").joined("-CM")
        .values("-L --date --ignore-rev --since").paths("--ignore-revs-file").writes(HISTORY.writes),

    // Files
    reads("status", Read)
        .flags("-bsvz --ahead-behind --branch --ignore-submodules --ignored --long --no-renames --null --porcelain \
            --renames --short --show-stash --untracked-files --verbose").joined("-u"),
    reads("ls-files", Read)
        .flags("-cdfikmostuvz --abbrev --cached --deduplicate --deleted --directory --eol --error-unmatch \
            --exclude-standard --full-name --ignored --modified --no-empty-directory --others --recurse-submodules \
            --stage --unmerged")
        .values("-x --exclude --format").paths("-X --exclude-from"),
    reads("ls-tree", Read).flags("-dlrtz --abbrev --full-name --full-tree --long --name-only --name-status --object-only")
        .values("--format"),
    reads("cat-file", Text).flags("-epst --batch --batch-check").writes("--textconv --filters"),
    reads("check-ignore check-attr", Read).flags("-anqvz --all --no-index --non-matching --quiet --verbose"),
    reads("grep", PatternThenRead("-ef"))
        .flags("-acEFGhHiIlLnopPqrvwWz# --all-match --and --break --cached --color --column --count \
            --extended-regexp --files-with-matches --files-without-match --fixed-strings --full-name \
            --function-context --heading --ignore-case --invert-match --line-number --name-only --no-color --not \
            --null --only-matching --or --perl-regexp --quiet --recurse-submodules --show-function --untracked \
            --word-regexp")
        .values("-ABCem --after-context --before-context --context --max-count --max-depth").paths("-f")
        .writes("-O --open-files-in-pager --textconv"),

    // Names
    reads("rev-parse", Text)
        .flags("-q --abbrev-ref --absolute-git-dir --all --branches --git-common-dir --git-dir --git-path \
            --is-bare-repository --is-inside-git-dir --is-inside-work-tree --is-shallow-repository --path-format \
            --quiet --short --show-cdup --show-prefix --show-superproject-working-tree --show-toplevel --symbolic \
            --symbolic-full-name --tags --verify"),
    reads("describe", Text).flags("--abbrev --all --always --contains --dirty --exact-match --first-parent --long --tags")
        .values("--exclude --match"),
    reads("merge-base", Text).flags("-a --all --fork-point --independent --is-ancestor --octopus"),
    reads("name-rev show-ref", Text)
        .flags("-dqs --all --always --branches --dereference --hash --head --heads --name-only --quiet --tags --verify"),
    reads("for-each-ref", Text).flags("--color --contains --merged --no-contains --no-merged")
        .values("--count --exclude --format --points-at --sort"),
    reads("symbolic-ref", Custom(symbolic_ref)).flags("-q --quiet --short"),
    reads("branch", Custom(listing))
        .flags("-ailrv --abbrev --all --color --column --contains --list --merged --no-abbrev --no-color \
            --no-contains --no-merged --remotes --show-current --verbose")
        .values("--format --points-at --sort"),
    reads("tag", Custom(listing)).flags("-il --column --contains --list --merged --no-contains --no-merged").joined("-n")
        .values("--format --points-at --sort").paths("-F --file"),

    // The repository
    reads("remote", Refused).flags("-v --verbose"),
    reads("remote/get-url", Text).flags("--all --push"),
    reads("config config/get", Custom(config))
        .flags("--all --bool --get --get-all --global --int --local --show-origin --show-scope"),
    reads("worktree/list submodule/status notes/list notes/show bisect/log", Text)
        .flags("-v --cached --porcelain --recursive"),
    reads("count-objects cherry show-branch version", Text).flags("-avH --all --human-readable --verbose"),

    // Not read-only, and with options or operands that run something
    changes("fetch pull push ls-remote init", Guessed).writes("--upload-pack --receive-pack --exec --template"),
    changes("clone", Guessed).writes("-cu --config --template --upload-pack"),
    changes("archive", Guessed).writes("-o --exec --output"),
    changes("rebase", Guessed).writes("-x --exec"),
    changes("difftool mergetool", Guessed).writes("-xt --extcmd --tool"),
    changes("bisect/run submodule/foreach filter-branch", Custom(runs_commands)),
    changes("commit merge", Guessed).values("-m --message").paths("-F --file"),
];

pub fn examine(arguments: &[Argument], effects: &mut Effects) {
    (effects.class, effects.uses_folder) = (Class::Git, true);
    effects.reason = Some("it is a git command".into());
    let own = GIT.parse(arguments, true);
    // `git -C sub push` is `git push` to a rule.
    effects.words.splice(1.., own.operands.iter().cloned());
    let steers = own.has("-c --config-env --git-dir --work-tree") || own.values("-C").count() > 1;
    if steers || own.unknown.is_some() || own.is_open {
        effects.escalate(Class::Git, "`git` has an option that can change what runs".into());
    }
    effects.reads.extend(own.values(GIT.paths).cloned());
    let Some((verb, rest)) = own.operands.split_first() else { return };
    if own.has("--help") || rest.iter().any(|word| word.is("--help")) {
        effects.raise(Class::Git, "`git --help` starts a viewer".into());
    }
    let with_object = rest.split_first().filter(|_| has(HAVE_OBJECTS, &verb.text));
    let with_object = with_object.and_then(|(object, rest)| {
        let name = format!("{}/{}", verb.text, object.text);
        Some((Program::named(COMMANDS, &name)?, name.replace('/', " "), rest))
    });
    let row = Program::named(COMMANDS, &verb.text).filter(|_| !verb.text.contains('/'));
    let alone = || (row.unwrap_or(const { &changes("", Guessed) }), verb.text.clone(), rest);
    let ((command, name, rest), first_path) =
        (with_object.unwrap_or_else(alone), effects.reads.len());
    command.examine(&format!("git {name}"), rest, effects);
    if let Some(folder) = own.values("-C").next().map(Argument::repeatable) {
        for path in
            effects.reads[first_path..].iter_mut().filter(|path| !path.text.starts_with('/'))
        {
            path.text = Path::new(&folder.text).join(&path.text).to_string_lossy().into();
            path.certainty = path.certainty.max(folder.certainty);
        }
    }
}

/// With an operand, they make a branch or a tag, unless an option says to list.
fn listing(parsed: &Parsed, effects: &mut Effects) {
    if !parsed.operands.is_empty()
        && !parsed.has("-l --list --contains --no-contains --merged --no-merged")
    {
        effects.raise(Class::Git, "it makes or changes a branch or a tag".into());
    }
}

fn reflog(parsed: &Parsed, effects: &mut Effects) {
    if !parsed.operands.iter().all(|operand| operand.is("HEAD")) {
        effects.raise(Class::Git, "`git reflog` with this operand may change the log".into());
    }
}

fn symbolic_ref(parsed: &Parsed, effects: &mut Effects) {
    if parsed.operands.len() > 1 || !parsed.operands.iter().all(Argument::is_exact) {
        effects.raise(Class::Git, "`git symbolic-ref` with two names changes the first".into());
    }
}

fn runs_commands(_: &Parsed, effects: &mut Effects) {
    effects.escalate(Class::Git, "it has git run other commands".into());
}

fn config(parsed: &Parsed, effects: &mut Effects) {
    let is_plain = |key: &Argument| {
        let group = key.text.split_once('.').map(|(group, _)| group);
        key.is_exact()
            && group.is_some_and(|group| has(PLAIN_KEYS, group))
            && !suggests_secret(&key.text)
    };
    match &parsed.operands[..] {
        [key] if is_plain(key) => {}
        [_] | [] => effects.raise(Class::Git, "`git config` may show a credential".into()),
        _ => effects.escalate(Class::Git, "`git config` with a value steers later commands".into()),
    }
}
