//! Redirections and heredocs.

use super::{Access, Atom, Parser, Simple, Word};

/// Longer ones come first.
const OPERATORS: [&str; 12] =
    ["&>>", "&>", "<<<", "<<-", "<<", "<&", "<>", "<", ">>", ">&", ">|", ">"];

pub struct Heredoc {
    delimiter: Vec<u8>,
    is_quoted: bool,
    strips_tabs: bool,
    pub command: usize,
}

impl Parser<'_> {
    /// Reads a redirection if one comes next.
    pub(super) fn redirect(&mut self, command: &mut Simple) -> bool {
        let start = self.at;
        let descriptor = self.take_while(|byte| byte.is_ascii_digit());
        let digits = descriptor.len();
        let is_ahead =
            |operator: &&str| self.sees(operator) && (digits == 0 || !operator.starts_with('&'));
        let operator = OPERATORS.into_iter().find(is_ahead).filter(|_| !self.sees_start_of_word());
        let Some(operator) = operator else {
            self.at = start;
            return false;
        };
        self.at += operator.len();
        self.script.needs_bash |= operator.starts_with('&') || operator == "<<<";
        if digits > 1 {
            self.doubt("a descriptor above 9");
        }
        // bash ends the token at the dash, and reads what follows as another word.
        self.skip_blanks();
        if operator.ends_with('&') && self.eat("-") {
            if self.sees_start_of_word() {
                self.doubt("a word joined to a closed descriptor");
            }
            return true;
        } else if !self.sees_start_of_word() {
            self.doubt("a redirection without a target");
            return true;
        }
        let target_start = self.at;
        let target = self.word();
        let is_number = target
            .text()
            .is_some_and(|text| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()));
        if is_number && matches!(self.peek(), Some(b'<' | b'>')) {
            self.doubt("a number between two redirections");
        }
        // `/dev/stdout` would then open, for writing, a file that was only to be read.
        let is_output = |number: &[u8]| matches!(number, b"1" | b"2");
        let is_to_output = is_output(descriptor) || digits == 0 && operator == ">&";
        let is_from_input = match operator {
            "<&" | ">&" => is_number && !target.text().is_some_and(|to| is_output(to.as_bytes())),
            _ => operator == "<",
        };
        if is_to_output && is_from_input {
            self.doubt("output sent to a descriptor that may be for reading");
        }
        match operator {
            "<<" | "<<-" => self.open_heredoc(&target, target_start, operator == "<<-"),
            "<<<" => command.inputs.push(target),
            "<&" | ">&" if is_number => {}
            _ => {
                // bash expands the name after `>&` twice.
                if operator.ends_with('&') && target.text().as_deref() != Some("/dev/null") {
                    self.doubt("a file after `>&`");
                }
                let access = if operator == "<" { Access::Read } else { Access::Write };
                command.files.extend(self.expand(target).into_iter().map(|file| (access, file)));
            }
        }
        true
    }

    fn open_heredoc(&mut self, target: &Word, start: usize, strips_tabs: bool) {
        let raw = self.text.get(start..self.at).unwrap_or_default();
        if raw.iter().any(|byte| b"$`\n".contains(byte)) {
            self.doubt("an unusual heredoc delimiter");
        }
        let byte =
            |atom: &Atom| if let Atom::Byte { byte, .. } = atom { Some(*byte) } else { None };
        let delimiter = target.0.iter().filter_map(byte).collect();
        let is_quoted = raw.iter().any(|byte| b"'\"\\".contains(byte));
        self.script.heredocs_opened += 1;
        self.heredocs.push(Heredoc { delimiter, is_quoted, strips_tabs, command: usize::MAX });
    }

    /// Call it just after a line end.
    pub(super) fn heredoc_bodies(&mut self) {
        for heredoc in std::mem::take(&mut self.heredocs) {
            let (body, mut input) = (self.heredoc_body(&heredoc), Word::default());
            if heredoc.is_quoted {
                input.push(body, true);
            } else {
                let after = self.after.take();
                self.aside(body, |parser| parser.quoted_text(&mut input, None));
                self.after = after;
            }
            if let Some(command) = self.script.commands.get_mut(heredoc.command) {
                command.inputs.push(input);
            }
        }
    }
}

impl<'a> Parser<'a> {
    fn heredoc_body(&mut self, heredoc: &Heredoc) -> &'a [u8] {
        let body = self.rest();
        loop {
            let length = body.len() - self.rest().len();
            if self.peek().is_none() {
                self.doubt("a heredoc without an end");
                return body;
            }
            self.take_while(|byte| heredoc.strips_tabs && byte == b'\t');
            let line = self.take_while(|byte| byte != b'\n');
            self.eat("\n");
            if line == heredoc.delimiter {
                return &body[..length];
            }
            // Joined lines can spell the delimiter, and in a substitution `EOF)` can end the body.
            let is_joined = !heredoc.is_quoted && line.ends_with(b"\\");
            if is_joined
                || self.depth > 0 && line.starts_with(&heredoc.delimiter) && line.contains(&b')')
            {
                self.doubt("a heredoc whose end is unclear");
            }
        }
    }
}
