//! Writing words so that a shell reads them back unchanged.

const RESERVED: [&str; 17] = [
    "case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for", "function", "if", "in",
    "select", "then", "time", "until", "while",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Posix,
    /// It expands a word such as `=ls`.
    Zsh,
    /// It expands `%self`, and reads a backslash inside single quotes.
    Fish,
}

impl Quoting {
    /// A plain word stays bare, so that it is easy to read and can be an alias.
    pub fn word(self, word: &[u8]) -> Vec<u8> {
        let is_plain = |c: char| c.is_alphanumeric() || "%+,-./:=@_".contains(c);
        let is_expanded = self != Self::Posix && matches!(word.first(), Some(b'=' | b'%'));
        match str::from_utf8(word) {
            Ok(text) if !text.is_empty() && text.chars().all(is_plain) && !is_expanded => {
                word.into()
            }
            _ => self.quoted(word),
        }
    }

    fn quoted(self, word: &[u8]) -> Vec<u8> {
        let escaped = word.iter().flat_map(|byte| match (byte, self) {
            (b'\'', _) => br"'\''",
            (b'\\', Self::Fish) => br"\\".as_slice(),
            _ => std::slice::from_ref(byte),
        });
        b"'".iter().chain(escaped).chain(b"'").copied().collect()
    }

    /// A program and its arguments. The first word must not pass for an assignment or a keyword.
    pub fn command<'w>(self, words: impl IntoIterator<Item = &'w [u8]>) -> Vec<u8> {
        let quote = |(position, word): (usize, &[u8])| {
            let is_syntax = word.contains(&b'=') || RESERVED.iter().any(|it| it.as_bytes() == word);
            if position == 0 && is_syntax { self.quoted(word) } else { self.word(word) }
        };
        words.into_iter().enumerate().map(quote).collect::<Vec<_>>().join(&b' ')
    }
}

/// One word as a POSIX shell would read it back.
pub fn quote(word: &str) -> String {
    String::from_utf8_lossy(&Quoting::Posix.word(word.as_bytes())).into_owned()
}

/// A program and its arguments as a POSIX shell would read them back.
pub fn join<'w>(words: impl IntoIterator<Item = &'w str>) -> String {
    String::from_utf8_lossy(&Quoting::Posix.command(words.into_iter().map(str::as_bytes)))
        .into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_shell_would_change_is_quoted() {
        assert_eq!(
            join(["git", "--format=%h", "café", "", "it's", "a b"]),
            r"git --format=%h café '' 'it'\''s' 'a b'"
        );
        assert_eq!(join(["A=1", "B=2", "time"]), "'A=1' B=2 time");
        assert_eq!(join(["time", "ls"]), "'time' ls");
    }

    #[test]
    fn each_shell_has_its_own_dangers() {
        assert_eq!(Quoting::Zsh.word(b"=ls"), b"'=ls'");
        assert_eq!(Quoting::Fish.word(br"a\"), br"'a\\'");
        assert_eq!(Quoting::Posix.word(br"a\"), br"'a\'");
        assert_eq!(Quoting::Posix.word(b"caf\xe9"), b"'caf\xe9'");
    }
}
