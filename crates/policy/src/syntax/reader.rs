//! A place in PowerShell or cmd text, with the script that has been found before it.

use super::{DEEPEST_NESTING, Script, Word};

pub struct Reader<'a> {
    text: &'a str,
    pub at: usize,
    depth: usize,
    pub script: Script,
}

impl<'a> Reader<'a> {
    pub fn read(text: &'a str, depth: usize, whole: fn(&mut Self)) -> Script {
        let mut reader = Self { text, at: 0, depth, script: Script::default() };
        whole(&mut reader);
        if text.contains(|c: char| c.is_control() && !"\t\r\n".contains(c)) {
            reader.doubt("a control character");
        }
        reader.script.is_chain |= reader.script.commands.len() > 1;
        reader.script
    }

    pub fn nested(&mut self, read: impl FnOnce(&mut Self)) {
        self.script.is_too_deep |= self.depth >= DEEPEST_NESTING;
        if !self.script.is_too_deep {
            self.depth += 1;
            read(self);
            self.depth -= 1;
        }
        if self.script.is_too_deep {
            self.at = self.text.len();
        }
    }

    pub fn doubt(&mut self, what: &'static str) {
        self.script.doubt.get_or_insert(what);
    }

    pub fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub fn since(&self, start: usize) -> &'a str {
        self.text.get(start..self.at).unwrap_or_default()
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn sees_any(&self, characters: &str) -> bool {
        self.peek().is_some_and(|c| characters.contains(c))
    }

    pub fn take(&mut self) -> Option<char> {
        self.peek().inspect(|c| self.at += c.len_utf8())
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let sees = self.rest().starts_with(token);
        self.at += if sees { token.len() } else { 0 };
        sees
    }

    pub fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let length = rest.find(|c| !is_wanted(c)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }
}

pub fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Word {
    pub(super) fn push_character(&mut self, c: char, quoted: bool) {
        self.push(c.encode_utf8(&mut [0; 4]).as_bytes(), quoted);
    }
}
