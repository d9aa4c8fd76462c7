//! Lists, pipelines and simple commands.

use super::{Parser, Simple, Word, ends_word, is_name_byte};

impl Parser<'_> {
    pub(super) fn whole(&mut self) {
        self.list(&[]);
        if !self.heredocs.is_empty() {
            self.doubt("a heredoc without an end");
        }
    }

    /// Reads up to and including one of `closers`, and returns that.
    pub(super) fn list(&mut self, closers: &[&'static str]) -> Option<&'static str> {
        let mut is_empty = true;
        loop {
            self.skip_lines();
            if let Some(closer) = self.closer_ahead(closers) {
                if is_empty {
                    self.doubt("an empty block");
                }
                self.at += closer.len();
                return Some(closer);
            } else if self.peek().is_none() {
                if !closers.is_empty() {
                    self.doubt("a block without an end");
                }
                return None;
            }
            let start = self.at;
            self.and_or();
            (is_empty, self.after) = (false, None);
            let is_at_end = matches!(self.peek(), None | Some(b'\n'));
            if self.sees(";&") && self.closer_ahead(closers).is_none() {
                self.doubt("a syntax error");
            }
            if self.eat("&") {
                self.script.is_chain = true;
            } else if !is_at_end && self.closer_ahead(closers).is_none() && !self.eat(";") {
                self.doubt("a syntax error");
                self.at = self.at.max(start + 1);
            }
        }
    }

    fn closer_ahead(&self, closers: &[&'static str]) -> Option<&'static str> {
        let is_ahead = |closer: &&str| match closer.bytes().all(ends_word) {
            true => self.sees(closer),
            false => self.sees_word(closer),
        };
        closers.iter().copied().find(is_ahead)
    }

    pub(super) fn sees_word(&self, word: &str) -> bool {
        let rest = self.rest().strip_prefix(word.as_bytes());
        rest.is_some_and(|rest| first_after_continuations(rest).is_none_or(ends_word))
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        self.skip_blanks();
        self.sees_word(word) && self.eat(word)
    }

    /// Also skips a comment, but not its line end.
    pub(super) fn skip_blanks(&mut self) {
        // bash joins the lines first, so `&`, a continuation and `>` are one operator.
        let last = self.at.checked_sub(1).and_then(|at| self.text.get(at));
        if self.sees("\\\n")
            && last.is_some_and(|last| b"(<>;&|".contains(last))
            && first_after_continuations(self.rest()).is_some_and(|next| b"(<>;&|-".contains(&next))
        {
            self.doubt("a line break inside an operator");
        }
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.sees("#") {
            self.take_while(|byte| byte != b'\n');
        }
    }

    pub(super) fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            self.heredoc_bodies();
            self.skip_blanks();
        }
    }

    fn and_or(&mut self) {
        let mut may_be_skipped = false;
        loop {
            self.pipeline();
            self.after = self.after.filter(|_| !may_be_skipped);
            may_be_skipped = self.eat("||");
            if !may_be_skipped && !self.eat("&&") {
                return;
            }
            self.after = self.after.filter(|_| !may_be_skipped);
            self.script.is_chain = true;
            self.skip_lines();
        }
    }

    /// Leaves in `after` what must have succeeded if the pipeline has.
    fn pipeline(&mut self) {
        let mut is_negated = false;
        loop {
            if self.eat_word("!") {
                is_negated = true;
            } else if self.eat_word("time") {
                self.script.needs_bash = true;
                self.eat_word("-p");
            } else {
                break;
            }
        }
        let (before, mut stages, mut writer) = (self.after, Vec::new(), None);
        loop {
            let (start, first) = (self.at, self.script.commands.len());
            self.command();
            let is_lone = self.script.commands.len() == first + 1;
            if let Some(command) = self.script.commands.last_mut().filter(|_| is_lone) {
                command.piped_from = command.piped_from.or(writer);
            }
            stages.push(start..self.at);
            self.skip_blanks();
            if self.sees("||") || !self.eat("|") {
                break;
            }
            let has_errors_too = self.eat("&");
            self.script.needs_bash |= has_errors_too;
            writer = (is_lone && !has_errors_too).then_some(first);
            (self.script.is_chain, self.after) = (true, before);
            self.skip_lines();
        }
        if is_negated {
            self.after = None;
        } else if stages.len() > 1 {
            // Each stage is a shell of its own.
            self.after = before;
        }
        self.script.pipelines.push(stages);
    }

    fn command(&mut self) {
        if self.compound() {
            (self.script.is_chain, self.after) = (true, None);
            self.simple(true);
            self.after = None;
        } else {
            self.simple(false);
        }
    }

    /// After a compound command, only its redirections.
    fn simple(&mut self, only_redirects: bool) {
        self.skip_blanks();
        let (start, mut end) = (self.at, self.at);
        let is_in_for = self.loops.iter().any(|variable| !variable.is_empty());
        let mut command =
            Simple { is_in_loop: !self.loops.is_empty(), is_in_for, ..Simple::default() };
        let (heredocs_before, mut has_name) = (self.heredocs.len(), false);
        loop {
            if self.redirect(&mut command) {
            } else if only_redirects || !self.sees_start_of_word() {
                break;
            } else if let Some(name) = (!has_name).then(|| self.assigned_name()).flatten() {
                command.assignments.push((name, self.word()));
            } else {
                has_name = true;
                let word = self.word();
                command.words.extend(self.expand(word));
            }
            end = self.at;
            self.skip_blanks();
        }
        if end == start {
            if !only_redirects {
                self.doubt("a missing command");
            }
            return;
        }
        if command.words.first().and_then(Word::text).as_deref() == Some("[[") {
            self.script.needs_bash = true;
            // In quotes, the brackets would not end it.
            if !self.text.get(start..end).is_some_and(|source| source.ends_with(b" ]]"))
                || command.words.last().and_then(Word::text).as_deref() != Some("]]")
            {
                self.doubt("a `[[` test with operators");
            }
        }
        let index = self.script.commands.len();
        self.heredocs.iter_mut().skip(heredocs_before).for_each(|heredoc| heredoc.command = index);
        command.source =
            String::from_utf8_lossy(&self.text[start..end.min(self.text.len())]).into();
        command.after = self.after.replace(index);
        self.script.commands.push(command);
    }

    /// Reads `NAME=` if that comes next.
    fn assigned_name(&mut self) -> Option<String> {
        let start = self.at;
        let name = self.take_while(is_name_byte);
        let is_name = name.first().is_some_and(|first| !first.is_ascii_digit());
        if is_name && self.sees("[") {
            self.doubt("an array");
            self.take_while(|byte| is_name_byte(byte) || b"[]".contains(&byte));
        }
        if is_name && (self.eat("=") || self.eat("+=")) {
            return Some(String::from_utf8_lossy(name).into_owned());
        }
        self.at = start;
        None
    }
}

fn first_after_continuations(mut text: &[u8]) -> Option<u8> {
    while let Some(rest) = text.strip_prefix(b"\\\n") {
        text = rest;
    }
    text.first().copied()
}
