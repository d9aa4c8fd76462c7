//! Groups, conditions and loops.

use super::{Atom, Parser, Simple, Word, is_name_byte};

/// Reserved words that are out of place at the start of a command, or whose syntax is not read.
const NOT_UNDERSTOOD: [&str; 13] =
    ["then", "elif", "else", "fi", "do", "done", "esac", "}", "in", "]]", "!", "coproc", "select"];

impl Parser<'_> {
    /// Reads a compound command if one comes next.
    pub(super) fn compound(&mut self) -> bool {
        while NOT_UNDERSTOOD.iter().any(|word| self.eat_word(word)) {
            self.doubt("a reserved word out of place");
        }
        if self.eat_word("function") {
            self.doubt("a function");
            self.skip_blanks();
            self.word();
        } else if self.sees("((") && self.arithmetic() {
            self.doubt("arithmetic");
        } else if self.eat("(") {
            self.block(")");
        } else if self.eat_word("{") {
            self.block("}");
        } else if self.eat_word("if") {
            self.nested(Self::conditional);
        } else if self.eat_word("while") || self.eat_word("until") {
            self.loops.push(String::new());
            self.block("do");
            self.block("done");
            self.loops.pop();
        } else if self.eat_word("for") {
            self.nested(Self::for_loop);
        } else if self.eat_word("case") {
            self.nested(Self::case);
        } else {
            return false;
        }
        true
    }

    pub(super) fn block(&mut self, closer: &'static str) {
        self.nested(|parser| {
            parser.list(&[closer]);
        });
    }

    fn conditional(&mut self) {
        while self.list(&["then"]).is_some() {
            match self.list(&["elif", "else", "fi"]) {
                Some("elif") => continue,
                Some("else") => self.list(&["fi"]),
                _ => None,
            };
            return;
        }
    }

    fn for_loop(&mut self) {
        self.skip_blanks();
        let name = String::from_utf8_lossy(self.take_while(is_name_byte)).into_owned();
        let is_followed_by_blank = matches!(self.peek(), Some(b' ' | b'\t'));
        // One in capitals may steer the shell or a program, as PATH does.
        let is_plain = name.starts_with(|first: char| first.is_ascii_lowercase());
        if !is_plain || self.loops.contains(&name) {
            self.doubt("a loop variable that may be in use");
        } else if !self.heredocs.is_empty() {
            self.doubt("a heredoc that crosses a loop");
        }
        if !is_followed_by_blank || !self.eat_word("in") {
            self.doubt("a `for` loop without a list");
        }
        self.script.needs_bash |= name.ends_with("path");
        let mut values = Vec::new();
        self.skip_blanks();
        while self.sees_start_of_word() {
            let word = self.word();
            values.extend(self.expand(word));
            self.skip_blanks();
        }
        let has_separator = self.eat(";") || self.sees("\n");
        self.skip_lines();
        if !has_separator || !self.eat_word("do") || values.is_empty() {
            self.doubt("a `for` loop without a list");
        }
        let first = self.script.commands.len();
        self.loops.push(name.clone());
        self.list(&["done"]);
        self.loops.pop();
        self.unroll(first, &name, &values);
    }

    /// Puts a copy of the loop's body for each value in the place of the body.
    fn unroll(&mut self, first: usize, name: &str, values: &[Word]) {
        let body = &self.script.commands[first..];
        if body.iter().flat_map(|command| &command.assignments).any(|(other, _)| other == name) {
            return self.doubt("a loop that changes its own variable");
        }
        let longest = values.iter().map(Word::size).max().unwrap_or(0);
        let words = || body.iter().flat_map(Simple::all_words);
        let atoms = words().flat_map(|word| &word.0);
        let uses = atoms.filter(|atom| matches!(atom, Atom::Variable { .. })).count();
        let size = body.iter().map(|command| command.source.len()).chain(words().map(Word::size));
        let size = size.sum::<usize>().saturating_add(uses.saturating_mul(longest));
        if values.is_empty() || !self.may_expand(size.saturating_mul(values.len())) {
            return;
        }
        let body = self.script.commands.split_off(first);
        for value in values {
            let moved_by = self.script.commands.len() - first;
            for mut command in body.iter().cloned() {
                command.all_words_mut().for_each(|word| substitute(word, name, value));
                command.after = command.after.map(|at| if at < first { at } else { at + moved_by });
                self.script.commands.push(command);
            }
        }
    }

    fn case(&mut self) {
        self.doubt("a `case` statement");
        loop {
            // Up to the bracket that ends a pattern.
            while !self.eat(")") {
                self.skip_lines();
                if self.eat_word("esac") || self.peek().is_none() {
                    return;
                } else if self.sees_start_of_word() {
                    self.word();
                } else if !self.sees(")") {
                    self.at += 1;
                }
            }
            if matches!(self.list(&[";;", ";&", "esac"]), Some("esac") | None) {
                return;
            }
        }
    }
}

impl Simple {
    fn all_words(&self) -> impl Iterator<Item = &Word> {
        let assigned = self.assignments.iter().map(|(_, word)| word);
        let files = self.files.iter().map(|(_, word)| word);
        self.words.iter().chain(&self.inputs).chain(assigned).chain(files)
    }

    fn all_words_mut(&mut self) -> impl Iterator<Item = &mut Word> {
        let assigned = self.assignments.iter_mut().map(|(_, word)| word);
        let files = self.files.iter_mut().map(|(_, word)| word);
        self.words.iter_mut().chain(&mut self.inputs).chain(assigned).chain(files)
    }
}

fn substitute(word: &mut Word, variable: &str, value: &Word) {
    // Without quotes, the value would be split and matched against files once more.
    let is_inert = |atom: &Atom| match atom {
        Atom::Byte { byte, quoted } => !quoted || !b" \t\n*?[]\\".contains(byte),
        _ => false,
    };
    let is_whole = || !value.0.is_empty() && value.0.iter().all(is_inert);
    let replace = |atom: Atom| match atom {
        Atom::Variable { name, quoted } if *name == *variable => match quoted || is_whole() {
            true => value.0.clone(),
            // The value stays in sight, since it may name a secret.
            false => [&[Atom::Unknown { quoted }], &value.0[..]].concat(),
        },
        atom => vec![atom],
    };
    word.0 = std::mem::take(&mut word.0).into_iter().flat_map(replace).collect();
}
