//! Words: quoting, variables and substitutions.

use super::{Atom, Parser, Word, ends_word, is_name_byte};

/// What a process substitution stands for.
const PIPE: &[u8] = b"/dev/fd/63";

/// In `${…}`, they only choose or trim text.
const PLAIN_OPERATORS: [&str; 9] = [":-", ":+", ":?", "-", "#", "%", "/", "^", ","];

impl<'a> Parser<'a> {
    pub(super) fn sees_start_of_word(&self) -> bool {
        self.peek().is_some_and(|byte| !ends_word(byte)) || self.sees("<(") || self.sees(">(")
    }

    pub(super) fn word(&mut self) -> Word {
        let (mut word, start, commands) = (Word::default(), self.at, self.script.commands.len());
        // zsh replaces `=name` by a path.
        self.script.needs_bash |=
            self.sees("=") && self.rest().get(1).is_some_and(|&next| is_name_byte(next));
        while let Some(byte) = self.peek().filter(|_| self.sees_start_of_word()) {
            if self.eat("<(") || self.eat(">(") {
                self.script.needs_bash = true;
                self.substitution();
                word.push(PIPE, true);
            } else if self.eat("\\\n") {
                if self.sees_start_of_word() || matches!(self.peek(), Some(b'<' | b'>' | b'(')) {
                    self.doubt("a line break inside a word");
                }
            } else if !self.quotation(&mut word) && !self.expansion(&mut word, false) {
                word.push(&[byte], false);
                self.at += 1;
            }
        }
        let raw = self.text.get(start..self.at).unwrap_or_default();
        if raw.ends_with(b"}") && matches!(self.peek(), Some(b'<' | b'>')) {
            self.doubt("a named descriptor");
        }
        if self.script.commands.len() > commands && word.0.iter().any(|atom| atom.is_bare(b'{')) {
            self.doubt("braces that may repeat a substitution");
        }
        // Empty quotes leave no atom, but they do stop braces and a tilde from expanding.
        let has = |pair: &[u8]| raw.windows(2).any(|window| window == pair);
        if word.0.iter().any(|atom| atom.is_bare(b'{') || atom.is_bare(b'~'))
            && (has(b"''") || has(b"\"\""))
        {
            self.doubt("empty quotes beside an expansion");
        }
        word
    }

    fn quotation(&mut self, word: &mut Word) -> bool {
        if self.eat("\\") {
            match self.peek() {
                Some(byte) => word.push(&[byte], true),
                None => self.doubt("a backslash at the end"),
            }
            self.at = self.text.len().min(self.at + 1);
        } else if self.eat("'") {
            word.push(self.take_while(|byte| byte != b'\''), true);
            self.close("'");
        } else if self.eat("$'") {
            self.script.needs_bash = true;
            self.escaped_text(word);
        } else if self.sees("$\"") {
            self.doubt("a translated string");
            self.at += 1;
        } else if self.eat("\"") {
            self.quoted_text(word, Some(b'"'));
            self.close("\"");
        } else {
            return false;
        }
        true
    }

    fn close(&mut self, closer: &str) {
        if !self.eat(closer) {
            self.doubt("a quote or bracket without an end");
        }
    }

    /// The inside of double quotes or, with no `end`, a heredoc's body.
    pub(super) fn quoted_text(&mut self, word: &mut Word, end: Option<u8>) {
        while let Some(byte) = self.peek().filter(|&byte| Some(byte) != end) {
            if self.expansion(word, true) || self.eat("\\\n") {
                continue;
            }
            let next = self.rest().get(1).copied();
            let escaped = next.filter(|next| byte == b'\\' && b"$`\"\\".contains(next));
            word.push(&[escaped.unwrap_or(byte)], true);
            self.at += 1 + usize::from(escaped.is_some());
        }
    }

    fn escaped_text(&mut self, word: &mut Word) {
        loop {
            word.push(self.take_while(|byte| !b"'\\".contains(&byte)), true);
            if !self.eat("\\") {
                return self.close("'");
            }
            let (radix, most) = if self.eat("x") { (16, 2) } else { (8, 3) };
            let digits =
                self.rest().iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
            let (length, code) =
                digits.fold((0, 0), |(length, code), digit| (length + 1, code * radix + digit));
            let byte = match self.peek() {
                _ if length > 0 || radix == 16 => {
                    u8::try_from(code).ok().filter(|&byte| byte > 1 && byte < 127)
                }
                Some(b'n') => Some(b'\n'),
                Some(b't') => Some(b'\t'),
                Some(b'r') => Some(b'\r'),
                Some(b'e') => Some(0x1b),
                other => other.filter(|byte| b"\\'\"".contains(byte)),
            };
            match byte {
                Some(byte) => word.push(&[byte], true),
                None => self.doubt("an unusual escape in `$'…'`"),
            }
            self.at =
                self.text.len().min(self.at + if radix == 16 { length } else { length.max(1) });
        }
    }

    /// Reads a variable or a substitution if one comes next.
    fn expansion(&mut self, word: &mut Word, quoted: bool) -> bool {
        let variable =
            |name: &[u8]| Atom::Variable { name: String::from_utf8_lossy(name).into(), quoted };
        let (start, mut atom) = (self.at, Atom::Unknown { quoted });
        if self.eat("`") {
            self.backticks();
        } else if !self.eat("$") {
            return false;
        } else if self.sees("((") && self.arithmetic() {
        } else if self.eat("(") {
            self.substitution();
        } else if self.eat("{") {
            if let Some(name) = self.plain_parameter() {
                atom = variable(name);
            } else {
                self.doubt("a `${…}` that may assign or evaluate something");
                self.nested(|parser| parser.substitutions_until(b'}', quoted));
            }
        } else if let Some(byte @ (b'0'..=b'9' | b'?' | b'$' | b'!' | b'#' | b'*' | b'-')) =
            self.peek()
        {
            self.at += 1;
            atom = variable(&[byte]);
        } else if self.eat("@") {
            // Several words, even in quotes.
            atom = Atom::Unknown { quoted: false };
        } else if self.peek().is_some_and(is_name_byte) {
            atom = variable(self.take_while(is_name_byte));
        } else {
            self.script.needs_bash |= matches!(self.peek(), Some(b'=' | b'~' | b'^' | b'+'));
            atom = Atom::Byte { byte: b'$', quoted: true };
        }
        let source = self.text.get(start..self.at).unwrap_or_default();
        if matches!(source, b"$(pwd)" | b"`pwd`") {
            atom = variable(b"PWD");
        }
        // zsh reads a subscript there, and subscripts are evaluated.
        self.script.needs_bash |= self.sees("[");
        let may_go_on = source == b"$" || source.last().is_some_and(|&last| is_name_byte(last));
        if source == b"$" && self.sees("[") || may_go_on && self.sees("\\\n") {
            self.doubt("an unusual use of `$`");
        }
        word.0.push(atom);
        true
    }

    /// After `${`. Reads the rest if it is a name, perhaps with an operator and plain text.
    fn plain_parameter(&mut self) -> Option<&'a [u8]> {
        let start = self.at;
        let is_length = self.eat("#");
        let is_name = self.take_while(is_name_byte).first().is_some_and(|c| !c.is_ascii_digit());
        if !is_length && PLAIN_OPERATORS.iter().any(|operator| self.eat(operator)) {
            self.take_while(|byte| is_name_byte(byte) || b"#%*./-".contains(&byte));
        }
        let inside = self.text.get(start..self.at);
        inside.filter(|_| is_name && self.eat("}"))
    }

    /// After `$(`.
    fn substitution(&mut self) {
        let (outer_heredocs, after, start) =
            (std::mem::take(&mut self.heredocs), self.after, self.at);
        let (pipelines, opened) = (self.script.pipelines.len(), self.script.heredocs_opened);
        self.block(")");
        // bash 5.2 prints a substitution and parses it again, and garbles heredocs in a list.
        if self.script.heredocs_opened > opened && self.script.pipelines.len() > pipelines + 1 {
            self.doubt("a heredoc among other commands in a substitution");
        }
        let has_line_end =
            || self.text.get(start..self.at).is_some_and(|text| text.contains(&b'\n'));
        if !self.heredocs.is_empty() || !outer_heredocs.is_empty() && has_line_end() {
            self.doubt("a heredoc that crosses a substitution");
        }
        (self.heredocs, self.after, self.script.is_chain) = (outer_heredocs, after, true);
    }

    fn backticks(&mut self) {
        let mut inner = Vec::new();
        loop {
            inner.extend(self.take_while(|byte| !b"`\\".contains(&byte)));
            if !self.eat("\\") {
                break;
            }
            self.doubt("a backslash between backticks");
            match self.peek().filter(|byte| b"`\\$".contains(byte)) {
                Some(byte) => {
                    inner.push(byte);
                    self.at += 1;
                }
                None => inner.push(b'\\'),
            }
        }
        self.close("`");
        self.script.is_chain = true;
        self.aside(&inner, |parser| parser.whole());
    }

    /// At `((`. Returns false, having read nothing, if the brackets close apart, as two subshells do.
    pub(super) fn arithmetic(&mut self) -> bool {
        let (inside, mut depth) = (self.rest().get(2..).unwrap_or_default(), 0usize);
        let closes = |byte: &u8| {
            depth += usize::from(*byte == b'(');
            *byte == b')' && depth.checked_sub(1).map(|less| depth = less).is_none()
        };
        // Bounded, or a text full of open brackets would take quadratic time.
        let end = inside.iter().take(4096).position(closes);
        let Some(end) = end.filter(|&end| inside.get(end + 1) == Some(&b')')) else {
            self.doubt("double brackets");
            return false;
        };
        // A name's value is evaluated too, and can hold a substitution.
        if !inside[..end].iter().all(|byte| b"0123456789 +-*()".contains(byte)) {
            self.doubt("arithmetic");
        }
        let levels = inside[..end].iter().scan(self.depth + 2, |level, byte| {
            *level = *level + usize::from(*byte == b'(') - usize::from(*byte == b')');
            Some(*level)
        });
        self.script.is_too_deep |= levels.max() > Some(super::DEEPEST_NESTING);
        self.aside(&inside[..end], |parser| parser.quoted_text(&mut Word::default(), None));
        self.at += end + 4;
        true
    }

    fn substitutions_until(&mut self, closer: u8, quoted: bool) {
        let ignored = &mut Word::default();
        while self.peek().is_some_and(|byte| byte != closer) {
            let is_plain_quote = quoted && self.sees("'");
            if (is_plain_quote || !self.quotation(ignored)) && !self.expansion(ignored, quoted) {
                self.at += 1;
            }
        }
        self.at = self.text.len().min(self.at + 1);
    }
}
