//! git: its own options, and the commands that only read.

use super::Effects;
use super::options::Operands::{self, *};
use super::options::{Parsed, Program, has};
use super::table::reads;
use crate::Class;
use crate::argument::Argument;

const GIT: Program = reads("git", Text)
    .flags("-P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects")
    .values("-c --config-env --namespace")
    .paths("-C --git-dir --work-tree");

const fn changes(names: &'static str, operands: Operands) -> Program {
    Program::new(names, Class::Git, operands)
}

#[rustfmt::skip]
const HISTORY: Program = reads("log show diff shortlog rev-list diff-tree diff-index diff-files whatchanged", Read)
    .flags("-abcEFgiMCpPrRsuUwWz# --abbrev --abbrev-commit --all --branches --cached --check --color --color-words --compact-summary --count --date-order --decorate --diff-filter --dirstat --exit-code --find-renames --first-parent --follow --format --full-history --graph --ignore-all-space --ignore-space-change --left-right --merge-base --merges --name-only --name-status --no-color --no-commit-id --no-decorate --no-ext-diff --no-index --no-merges --no-patch --no-renames --numstat --oneline --patch --pretty --quiet --raw --relative --remotes --reverse --shortstat --staged --stat --summary --tags --topo-order --unified --word-diff")
    .values("-GLnS --after --author --before --committer --date --grep --max-count --since --skip --until")
    .writes("--output --ext-diff --textconv --show-signature");

#[rustfmt::skip]
const COMMANDS: &[Program] = &[
    HISTORY,
    reads("status", Read).flags("-bsuvzno --ahead-behind --branch --ignored --long --porcelain --short --show-stash --untracked-files"),
    reads("blame annotate", Read).flags("-CMelnpstw --line-porcelain --porcelain").values("-L --date"),
    reads("ls-files", Read).flags("-cdikmostuvz --cached --deleted --error-unmatch --exclude-standard --full-name --ignored --modified --others --stage --unmerged"),
    reads("ls-tree", Read).flags("-dlrtz --full-tree --long --name-only"),
    reads("cat-file", Text).flags("-epst").writes("--textconv --filters"),
    reads("rev-parse", Text).flags("-q --abbrev-ref --git-dir --git-common-dir --is-inside-work-tree --quiet --short --show-prefix --show-toplevel --symbolic-full-name --verify"),
    reads("describe", Text).flags("--abbrev --all --always --contains --dirty --exact-match --long --tags").values("--match"),
    reads("merge-base name-rev show-ref for-each-ref count-objects cherry version", Text).flags("-v --all --count --format --heads --is-ancestor --name-only --sort --tags"),
    reads("check-ignore", Read).flags("-qv --verbose"),
    reads("grep", PatternThenRead("-ef")).flags("-cEFhHiIlLnoPqvw --cached --count --ignore-case --line-number --untracked").values("-ABCe").paths("-f").writes("-O --open-files-in-pager --textconv"),
    reads("branch", Custom(listing)).flags("-alrv --all --color --contains --list --merged --no-color --no-merged --remotes --show-current --verbose").values("--format --points-at --sort"),
    reads("tag", Custom(listing)).flags("-ln# --contains --list --merged --no-merged").values("--format --points-at --sort"),
    reads("remote", Refused).flags("-v --verbose"),
    reads("config", Custom(config)).flags("--get --get-all --local --show-origin"),
    reads("remote-get-url worktree-list submodule-status", Text).flags("--all --porcelain --push"),
    Program { names: "stash-list stash-show reflog-show", ..HISTORY },
    Program { names: "reflog", operands: Refused, ..HISTORY },

    changes("fetch pull push clone ls-remote archive", Guessed).writes("--upload-pack --receive-pack --exec --config --template --output"),
    changes("rebase", Guessed).writes("-x --exec"),
    changes("difftool mergetool", Guessed).writes("-xt --extcmd --tool"),
    changes("commit tag merge", Guessed).values("-m --message").paths("-F --file"),
];

pub fn examine(arguments: &[Argument], effects: &mut Effects) {
    (effects.class, effects.uses_folder) = (Class::Git, true);
    effects.reason = Some("it is a git command".into());
    let own = GIT.parse(arguments, true);
    // `git -C sub push` is `git push` to a rule.
    effects.words.splice(1.., own.operands.iter().cloned());
    let steers = own.has("-c --config-env --git-dir --work-tree") || own.values("-C").count() > 1;
    if steers || own.unknown.is_some() || own.is_open {
        effects.escalate(Class::Git, "git has options of its own that can change what runs".into());
    }
    effects.reads.extend(own.values(GIT.paths).cloned());
    let Some((verb, rest)) = own.operands.split_first() else { return };
    if own.has("--help") || rest.iter().any(|word| word.is("--help")) {
        effects.raise(Class::Git, "`git --help` starts a viewer".into());
    }
    let with_object =
        rest.split_first().filter(|_| has("stash remote worktree submodule reflog", &verb.text));
    let with_object = with_object.and_then(|(object, rest)| {
        Some((Program::named(COMMANDS, &format!("{}-{}", verb.text, object.text))?, rest))
    });
    let is_joined = has(
        "stash remote worktree submodule reflog",
        verb.text.split('-').next().unwrap_or_default(),
    ) && verb.text.contains('-');
    let alone = || Some((Program::named(COMMANDS, &verb.text).filter(|_| !is_joined)?, rest));
    let (name, first_path) = (format!("git {}", verb.text), effects.reads.len());
    match with_object.or_else(alone) {
        Some((command, rest)) => command.examine(&name, rest, effects),
        None => changes("", Guessed).examine(&name, rest, effects),
    }
    if let Some(folder) = own.values("-C").next() {
        for path in
            effects.reads[first_path..].iter_mut().filter(|path| !path.text.starts_with('/'))
        {
            path.text = format!("{}/{}", folder.text, path.text);
        }
    }
}

/// With an operand, they make a branch or a tag, unless an option says to list.
fn listing(parsed: &Parsed, effects: &mut Effects) {
    if !parsed.operands.is_empty() && !parsed.has("-l --list --contains --merged --no-merged") {
        effects.raise(Class::Git, "with a name, it makes a branch or a tag".into());
    }
}

fn config(parsed: &Parsed, effects: &mut Effects) {
    match &parsed.operands[..] {
        // Other keys can hold credentials.
        [key]
            if ["user.", "core.", "init.", "branch."]
                .iter()
                .any(|group| key.text.starts_with(group))
                && key.is_exact() => {}
        [_] | [] => effects.raise(Class::Git, "`git config` may show a credential".into()),
        _ => effects.escalate(Class::Git, "`git config` with a value steers later commands".into()),
    }
}
