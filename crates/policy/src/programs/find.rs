//! `find`, whose operands are an expression.

use super::options::has;
use super::{Effects, Runs};
use crate::Class;
use crate::argument::{Argument, Certainty};

const FLAGS: &str = "( ) ! , -a -and -o -or -not -print -print0 -ls -prune -quit -true -false -empty -depth -xdev -mount \
    -daystart -noleaf -readable -writable -executable -nouser -nogroup --help --version";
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
    effects.uses_folder = true;
    effects.reads.extend_from_slice(&roots);
    let mut is_narrowed = false;
    while let Some(word) = rest.next() {
        let text = word.text.as_str();
        if has(RUNS, text) || has(WRITES, text) {
            effects.escalate(Class::Other, format!("`find {text}` writes or runs something"));
        }
        if has(RUNS, text) {
            let words: Vec<&Argument> =
                rest.by_ref().take_while(|word| !word.is(";") && !word.is("+")).collect();
            let found = |word: &Argument| match &roots[..] {
                [root] if word.is("{}") && !is_narrowed => root.clone(),
                _ if word.text.contains("{}") => {
                    Argument { certainty: Certainty::OneWord, ..word.clone() }
                }
                _ => word.clone(),
            };
            effects.inner.push(Runs::Words(words.into_iter().map(found).collect()).into());
        } else if text == "-delete" && !is_narrowed {
            effects.deletes.extend_from_slice(&roots);
        } else if has(PATHS, text) {
            effects.reads.extend(rest.next().cloned());
        } else if has(VALUES, text) {
            is_narrowed |= !has("-type -maxdepth -mindepth", text);
            if rest.next().is_some_and(|value| value.certainty == Certainty::Anything) {
                effects.escalate(Class::Other, "`find` has a word that could be any action".into());
            }
        } else if !word.is_known() {
            effects.escalate(Class::Other, "`find` has a word that could be any action".into());
        } else if !has(FLAGS, text) {
            effects.raise(Class::Other, format!("`find {text}` is not known to be read-only"));
        }
    }
}
