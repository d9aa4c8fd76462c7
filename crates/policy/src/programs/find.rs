//! `find`, whose operands are an expression.

use super::options::{Operands, has};
use super::table::reads;
use super::{Effects, Runs};
use crate::Class;
use crate::argument::{Argument, Certainty};
use std::path::Path;

const FLAGS: &str = "( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -true -false -empty -depth -xdev -mount \
    -daystart -follow -noleaf -nowarn -ignore_readdir_race -readable -writable -executable -nouser -nogroup --help \
    --version";
const VALUES: &str = "-name -iname -path -ipath -wholename -iwholename -regex -iregex -lname -ilname -regextype -type \
    -xtype -size -perm -user -group -uid -gid -links -inum -fstype -maxdepth -mindepth -mtime -atime -ctime -mmin \
    -amin -cmin -used -newermt -newerat -newerct -printf";
const PATHS: &str = "-newer -anewer -cnewer -samefile";
const RUNS: &str = "-exec -execdir -ok -okdir";
const WRITES: &str = "-delete -fprint -fprint0 -fprintf -fls";

pub fn examine(arguments: &[Argument], effects: &mut Effects) {
    let mut rest = arguments.iter().skip_while(|word| has("-H -L -P", &word.text)).peekable();
    let is_root = |word: &&Argument| !word.text.starts_with('-') && !has("( !", &word.text);
    let mut roots: Vec<Argument> = std::iter::from_fn(|| rest.next_if(is_root)).cloned().collect();
    if roots.is_empty() {
        roots.push(Argument::exact("."));
    }
    let has_any = |list| arguments.iter().any(|word| has(list, &word.text));
    let (mut follows_links, has_branches) = (has_any("-L -follow"), has_any("-o -or , ("));
    let (mut is_narrowed, mut skips_links, mut deletes_all) = (false, false, false);
    let (mut is_open, mut is_negated) = (roots.iter().any(Argument::may_hide_option), false);
    while let Some(word) = rest.next() {
        let text = word.text.as_str();
        if has(RUNS, text) {
            let words = command(&mut rest);
            let only_reads = text == "-exec" && is_reader(&words);
            if only_reads {
                (effects.is_chain, follows_links) = (true, follows_links || !skips_links);
            } else {
                effects.escalate(Class::Other, format!("`find {text}` runs another command"));
            }
            let root = roots[0].repeatable();
            let found = |word: &Argument| match word.is("{}") {
                // Like a wildcard, it stands for any number of files below the root.
                true if only_reads => Argument {
                    certainty: root.certainty.max(Certainty::Glob),
                    ..Argument::exact(Path::new(".").join(&root.text).to_string_lossy())
                },
                true if !is_narrowed && roots.len() == 1 => root.clone(),
                _ if word.text.contains("{}") => {
                    Argument { certainty: word.certainty.max(Certainty::OneWord), ..word.clone() }
                }
                _ => word.clone(),
            };
            effects.inner.push(Runs::Words(words.into_iter().map(found).collect()).into());
        } else if has(WRITES, text) {
            effects.escalate(Class::Other, format!("`find {text}` changes files"));
            deletes_all |= text == "-delete" && !is_narrowed;
        } else if has(PATHS, text) {
            effects.reads.extend(rest.next().cloned());
        } else if has(VALUES, text) {
            let Some(value) = rest.next() else { break };
            is_narrowed |= !has("-type -maxdepth -mindepth", text);
            skips_links |= text == "-type" && value.is("f") && !is_negated && !has_branches;
            is_open |= value.certainty == Certainty::Anything
                || value.certainty == Certainty::Glob && value.text.starts_with('-');
        } else if !word.is_exact() {
            is_open = true;
        } else if !has(FLAGS, text) {
            effects.raise(Class::Other, format!("`find {text}` is not known to be harmless"));
        }
        is_negated = has("! -not", text);
    }
    if is_open {
        effects.escalate(Class::Other, "`find` has a word that could be any action".into());
    }
    effects.uses_folder = true;
    effects.deletes.extend(roots.iter().filter(|_| deletes_all).cloned());
    effects.trees.extend(roots.iter().filter(|_| follows_links).cloned());
    effects.reads.extend(roots);
}

/// What `find … | xargs …` does after the pipe, if it only reads what was found, as `-exec` would.
pub fn reading_found(finding: &[Argument], reading: &[Argument]) -> Option<Effects> {
    const PRINTS_MORE: &str = "-printf -ls --help --version";
    const XARGS: super::Program =
        reads("xargs", Operands::Text).flags("-0r --null --no-run-if-empty").values("-nP");
    let ([find, expression @ ..], [xargs, rest @ ..]) = (finding, reading) else { return None };
    let has_any = |list| expression.iter().any(|word| has(list, &word.text));
    let parsed = (find.is("find") && xargs.is("xargs")).then(|| XARGS.parse(rest, true))?;
    let row = super::row(&parsed.operands.first()?.text)?;
    // A name with a space in it becomes several words, of which any may be an option.
    let has_harmless_options = row.writes.is_empty()
        && matches!(row.operands, Operands::Read | Operands::PatternThenRead(_));
    let is_exact = parsed.has("-0 --null") && has_any("-print0") && !has_any("-print");
    let is_plain =
        parsed.unknown.is_none() && !parsed.is_open && !has_any(PRINTS_MORE) && !has_any(RUNS);
    let ends_early = parsed.operands.iter().any(|word| word.is(";") || word.text.contains("{}"));
    if !is_plain
        || ends_early
        || !is_exact && !has_harmless_options
        || !is_reader(&Vec::from_iter(&parsed.operands))
    {
        return None;
    }
    let exec =
        [&[Argument::exact("-exec")], &parsed.operands[..], &["{}", "+"].map(Argument::exact)];
    let mut effects = Effects::new(reading);
    examine(&[expression, &exec.concat()].concat(), &mut effects);
    if !is_exact {
        (effects.trees, effects.splits_names) = (effects.reads.clone(), true);
    }
    Some(effects).filter(|effects| effects.only_reads)
}

/// The words after `-exec`. A `+` ends them only after `{}`.
fn command<'a>(rest: &mut impl Iterator<Item = &'a Argument>) -> Vec<&'a Argument> {
    let mut words: Vec<&Argument> = Vec::new();
    for word in rest {
        if word.is(";") || word.is("+") && words.last().is_some_and(|last| last.text.contains("{}"))
        {
            break;
        }
        words.push(word);
    }
    words
}

/// A word that is not exact could be the `;`, with other actions after it.
fn is_reader(words: &[&Argument]) -> bool {
    let row = words.first().and_then(|name| super::row(&name.text));
    row.is_some_and(|row| row.class == Class::ReadOnly) && words.iter().all(|word| word.is_exact())
}
