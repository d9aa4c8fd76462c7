//! The expansions that need only a word's own text: braces, then a tilde.

use super::{Atom, MOST_EXPANDED, Parser, Word};
use std::ops::Range;

const LONGEST_RANGE: u32 = 1000;
const UNCLEAR: &str = "braces whose expansion is unclear";

impl Parser<'_> {
    pub(super) fn expand(&mut self, word: Word) -> Vec<Word> {
        let unknown = || vec![Word(vec![Atom::Unknown { quoted: false }])];
        if self.script.expanded > MOST_EXPANDED && word.0.iter().any(|atom| atom.is_bare(b'{')) {
            return unknown();
        }
        let (mut waiting, mut done) = (vec![word], Vec::new());
        while let Some(word) = waiting.pop() {
            let Some((place, choices)) = self.first_braces(&word.0) else {
                done.push(self.with_tilde(word));
                continue;
            };
            self.script.needs_bash = true;
            let (before, after) = (&word.0[..place.start], &word.0[place.end..]);
            if !self.may_expand(word.size().saturating_mul(choices.len())) {
                return unknown();
            }
            // A variable's name could run on into a choice, and an empty word would vanish.
            let joins_name = |atom: &Atom| {
                matches!(atom, Atom::Variable { quoted: false, .. } | Atom::Byte { byte: b'$', .. })
            };
            let has_empty =
                before.is_empty() && after.is_empty() && choices.iter().any(Vec::is_empty);
            if has_empty
                || [before]
                    .into_iter()
                    .chain(choices.iter().map(Vec::as_slice))
                    .any(|atoms| atoms.last().is_some_and(joins_name))
            {
                self.doubt(UNCLEAR);
            }
            waiting
                .extend(choices.iter().rev().map(|choice| Word([before, choice, after].concat())));
        }
        done
    }

    fn first_braces(&mut self, atoms: &[Atom]) -> Option<(Range<usize>, Vec<Vec<Atom>>)> {
        let open = atoms.iter().position(|atom| atom.is_bare(b'{'))?;
        let (mut depth, mut choices, mut from) = (0, Vec::new(), open + 1);
        for (at, atom) in atoms.iter().enumerate().skip(from) {
            if atom.is_bare(b'{') {
                depth += 1;
            } else if depth > 0 {
                depth -= usize::from(atom.is_bare(b'}'));
            } else if atom.is_bare(b',') || atom.is_bare(b'}') {
                choices.push(atoms[from..at].to_vec());
                from = at + 1;
                if atom.is_bare(b'}') {
                    let choices =
                        if choices.len() > 1 { Some(choices) } else { numbers(&choices[0]) };
                    if let Some(choices) = choices {
                        return Some((open..from, choices));
                    }
                    break;
                }
            }
        }
        // `{}` and `@{upstream}` are plain text. With a comma or a range about, bash has ways of its own.
        let inside =
            &atoms[open..atoms.iter().rposition(|atom| atom.is_bare(b'}')).unwrap_or(0).max(open)];
        let is_range = |pair: &[Atom]| pair.iter().all(|atom| atom.is_bare(b'.'));
        if inside.iter().any(|atom| atom.is_bare(b',')) || inside.windows(2).any(is_range) {
            self.doubt(UNCLEAR);
        }
        None
    }

    pub(super) fn with_tilde(&mut self, mut word: Word) -> Word {
        let atoms = &mut word.0;
        // In what looks like an assignment, it also expands after `=` and `:`.
        let is_assigned = |pair: &[Atom]| {
            (pair[0].is_bare(b'=') || pair[0].is_bare(b':')) && pair[1].is_bare(b'~')
        };
        let is_option = atoms.first().is_some_and(|first| first.is_bare(b'-'));
        if !is_option && atoms.windows(2).any(is_assigned) {
            self.doubt("a tilde inside a word");
        }
        if atoms.first().is_some_and(|first| first.is_bare(b'~')) {
            atoms[0] = match atoms.get(1).is_none_or(|next| next.is_bare(b'/')) {
                true => Atom::Variable { name: "HOME".into(), quoted: true },
                false => Atom::Unknown { quoted: true },
            };
        }
        word
    }
}

/// The members of a rising range such as `1..5`.
fn numbers(inside: &[Atom]) -> Option<Vec<Vec<Atom>>> {
    let is_bare = |atom: &Atom| matches!(atom, Atom::Byte { quoted: false, .. });
    let text = inside.iter().all(is_bare).then(|| Word(inside.to_vec()).text())??;
    let number = |text: &str| text.parse::<u32>().ok().filter(|number| number.to_string() == text);
    let (first, last) = text.split_once("..")?;
    let (first, last) = (number(first)?, number(last)?);
    let atoms = |number: u32| {
        number.to_string().bytes().map(|byte| Atom::Byte { byte, quoted: false }).collect()
    };
    (last.checked_sub(first)? < LONGEST_RANGE).then(|| (first..=last).map(atoms).collect())
}
